"""Packs a rank's arrays into the one buffer that formats/stream/index.ts reads."""

import json
import struct
from typing import Any, Mapping, Optional

import numpy as np
from numpy.typing import ArrayLike

from ._errors import InputError
from ._values import Array, Json, check_array, convert, to_json

Fields = Optional[Mapping[str, ArrayLike]]

_BYTES_MAX = 1 << 30
_TYPES = ("int8", "uint8", "int16", "uint16", "int32", "uint32", "float32", "float64")
# VTK's number for each kind of cell, and its corners.
_CELLS = {
    "vertex": (1, 1),
    "line": (3, 2),
    "triangle": (5, 3),
    "quad": (9, 4),
    "tetra": (10, 4),
    "hexahedron": (12, 8),
    "wedge": (13, 6),
    "pyramid": (14, 5),
}


class _Packer:
    def __init__(self) -> None:
        self._arrays: list[Array] = []
        self._fields: list[Json] = []
        self._size = 0

    def add(self, array: Array) -> Json:
        self._arrays.append(array.reshape(-1).view(np.uint8))
        self._size += array.nbytes
        return {"type": array.dtype.name, "start": self._size - array.nbytes, "length": array.size}

    def add_fields(self, on: str, fields: Fields, shape: tuple[int, ...]) -> None:
        for name, values in _check_mapping(f"{on[:-1]}_data", fields).items():
            array = convert(check_array(name, values, shape, (*shape, None)), *_TYPES)
            components = array.shape[-1] if array.ndim > len(shape) else 1
            field = {"name": str(name), "on": on, "components": components, **self.add(array)}
            if components == 1 and name != "vtkGhostType" and not any("role" in other for other in self._fields):
                field["role"] = "scalars"
            self._fields.append(field)

    def add_lattice_fields(self, shape: tuple[int, ...], point_data: Fields, cell_data: Fields) -> None:
        self.add_fields("points", point_data, shape)
        self.add_fields("cells", cell_data, tuple(max(size - 1, 1) for size in shape))

    def finish(self, **header: Any) -> bytes:
        text = json.dumps(to_json({**header, "fields": self._fields}, "piece")).encode()
        size = 4 + len(text) + self._size
        if size > _BYTES_MAX:
            raise InputError(f"A rank's piece may have at most {_BYTES_MAX} bytes, and this has {size}.")
        return b"".join([struct.pack("<I", len(text)), text, *(array.data for array in self._arrays)])


def _check_mapping(name: str, value: Fields) -> Mapping[str, ArrayLike]:
    if not isinstance(value, (Mapping, type(None))):
        raise InputError(f'"{name}" must be a dict of arrays, and not a {type(value).__name__}.')
    return value or {}


def pack_image(
    point_data: Fields, cell_data: Fields, offset: ArrayLike, origin: ArrayLike, spacing: ArrayLike
) -> Optional[bytes]:
    """None, here and below, if the piece is empty."""
    fields = _check_mapping("point_data", point_data) or _check_mapping("cell_data", cell_data)
    if not fields:
        raise InputError('An image needs an array in "point_data" or "cell_data".')
    name, first = next(iter(fields.items()))
    shape = check_array(name, first, (None,) * 3, (None,) * 4).shape[:3]
    if 0 in shape:
        return None
    shape = shape if point_data else tuple(size + 1 for size in shape)
    packer = _Packer()
    packer.add_lattice_fields(shape, point_data, cell_data)
    return packer.finish(
        kind="image",
        dims=shape[::-1],
        offset=check_array("offset", offset, (3,), whole=True),
        origin=convert(check_array("origin", origin, (3,)), "float64"),
        spacing=convert(check_array("spacing", spacing, (3,)), "float64"),
    )


def pack_grid(positions: ArrayLike, point_data: Fields, cell_data: Fields) -> Optional[bytes]:
    points = convert(check_array("positions", positions, (None, None, None, 3)), "float32", "float64")
    if points.size == 0:
        return None
    packer = _Packer()
    packer.add_lattice_fields(points.shape[:3], point_data, cell_data)
    return packer.finish(kind="grid", dims=points.shape[2::-1], points=packer.add(points))


def pack_mesh(positions: ArrayLike, cells: Fields, point_data: Fields, cell_data: Fields) -> Optional[bytes]:
    points = convert(check_array("positions", positions, (None, 3)), "float32", "float64")
    if len(points) == 0:
        return None
    packer = _Packer()
    blocks, cell_count = [], 0
    for kind, rows in _check_mapping("cells", cells).items():
        if kind not in _CELLS:
            raise InputError(f'"cells" has the unknown kind "{kind}"; choose from {", ".join(_CELLS)}.')
        number, corners = _CELLS[kind]
        indices = check_array(kind, rows, (None, corners), whole=True)
        for index in (indices.min(initial=0), indices.max(initial=0)):
            if not 0 <= index < len(points):
                raise InputError(f'"{kind}" holds {index}, and there are {len(points)} positions.')
        blocks.append({"type": number, "corners": corners, "indices": packer.add(convert(indices, "uint32"))})
        cell_count += len(indices)
    if cell_count == 0:
        return None
    packer.add_fields("points", point_data, (len(points),))
    packer.add_fields("cells", cell_data, (cell_count,))
    return packer.finish(kind="mesh", points=packer.add(points), cells=blocks)
