"""The scene of a cluster."""

import os
from typing import Any, Literal, Mapping, Optional, Sequence, Union, cast

from numpy.typing import ArrayLike

from ._connection import Connection
from ._datasets import serialize
from ._errors import InputError
from ._values import Json, Path, camel_keys, check_array, check_colors, check_indices, convert, given, list_paths

ROOT = "root"
"""The id of the group that holds everything."""

_PRIMITIVES = {3: "triangles", 2: "lines", 1: "points"}


class Scene:
    """Keywords are the keys of scene files, in snake case: `point_size=4`. `as` is written `as_`."""

    def __init__(self, connection: Connection) -> None:
        self._call = connection.call

    def open(self, inputs: Union[Path, Sequence[Path]], **style: Any) -> list[str]:
        """Adds files as the commands do, and gives the ids of the new top nodes."""
        parameters = given(inputs=list_paths(inputs, "inputs"), style=given(**style), folder=os.getcwd())
        return list(self._call("open", parameters))

    def add(self, node: Optional[Mapping[str, Any]] = None, *, parent: str = ROOT, **keys: Any) -> str:
        """Adds a node, written as in a scene file or as keywords, and gives its id."""
        if not isinstance(node, (Mapping, type(None))):
            raise InputError(f'"node" must be a dict, and not a {type(node).__name__}. See open and add_dataset.')
        return str(self._call("add", given(node={**(node or {}), **given(**keys)}, parent=parent, folder=os.getcwd())))

    def add_mesh(
        self,
        positions: ArrayLike,
        indices: Optional[ArrayLike] = None,
        *,
        primitive: Optional[Literal["triangles", "lines", "points"]] = None,
        normals: Optional[ArrayLike] = None,
        colors: Optional[ArrayLike] = None,
        scalars: Optional[ArrayLike] = None,
        scalar_name: str = "scalars",
        parent: str = ROOT,
        **style: Any,
    ) -> str:
        """Adds n x 3 positions, with 3, 2 or 1 indices a row for triangles, lines or points. Gives the node's id."""
        arrays = {"positions": convert(check_array("positions", positions, (None, 3)), "float32", "float64")}
        count = len(arrays["positions"])
        if primitive not in (None, *_PRIMITIVES.values()):
            raise InputError(f'"primitive" must be "triangles", "lines" or "points", and not {primitive!r}.')
        shown: Optional[str] = primitive
        if indices is not None:
            corners = arrays["indices"] = check_indices(indices)
            shown = _PRIMITIVES[corners.shape[1]] if corners.ndim == 2 else primitive
            if primitive not in (None, shown):
                raise InputError(f'"indices" of the shape {corners.shape} make {shown}, and not {primitive}.')
        if normals is not None:
            arrays["normals"] = convert(check_array("normals", normals, (count, 3)), "float32")
        if colors is not None:
            arrays["colors"] = check_colors(colors, count)
        if scalars is not None:
            arrays["scalars"] = convert(check_array("scalars", scalars, (count,), (count, 1)), "float32", "float64")
        parameters = given(primitive=shown, scalar_name=str(scalar_name), parent=parent, style=given(**style))
        return str(self._call("addMesh", parameters, arrays))

    def add_volume(
        self,
        samples: ArrayLike,
        *,
        spacing: ArrayLike = (1, 1, 1),
        origin: ArrayLike = (0, 0, 0),
        parent: str = ROOT,
        **style: Any,
    ) -> str:
        """Adds `samples[z, y, x]`, in which NaN is empty space. `spacing` and `origin` are x, y and z."""
        array = check_array("samples", samples, (None, None, None))
        if array.size == 0:
            raise InputError(f'"samples" is empty: its shape is {array.shape}.')
        volume = given(
            dims=array.shape[::-1],
            spacing=convert(check_array("spacing", spacing, (3,)), "float64"),
            origin=convert(check_array("origin", origin, (3,)), "float64"),
        )
        arrays = {"samples": convert(array, "uint8", "int16", "uint16", "float32")}
        return str(self._call("addVolume", given(volume=volume, parent=parent, style=given(**style)), arrays))

    def add_dataset(self, dataset: object, *, parent: str = ROOT, **style: Any) -> str:
        """Adds a VTK or PyVista data set with all its arrays and blocks, and gives the node's id."""
        return str(self._call("addDataSet", given(parent=parent, style=given(**style)), serialize(dataset)))

    def set(self, node: str, /, **state: Any) -> None:
        """Changes keys of a node. None takes a key back to its default."""
        self._call("set", {"id": node, "state": camel_keys(state)})

    def set_part(self, node: str, key: str, /, **style: Any) -> None:
        """Changes one entry of a node's `parts`. With no keywords, it removes the entry."""
        self._call("setPart", {"id": node, "key": key, "style": camel_keys(style) or None})

    def configure(self, **settings: Any) -> None:
        """Changes settings of the scene, as `set` does those of a node."""
        self._call("configure", {"settings": camel_keys(settings)})

    def move(self, node: str, parent: str, index: Optional[int] = None) -> None:
        self._call("move", given(id=node, parent=parent, index=index))

    def remove(self, node: str) -> None:
        """Takes out a node and all below it."""
        self._call("remove", {"id": node})

    @property
    def step_count(self) -> int:
        return int(self._call("stepCount"))

    def snapshot(self) -> Json:
        """The `nodes`, `settings` and `version` of the scene as it is now."""
        return cast(Json, self._call("snapshot"))

    def bounds(self) -> Json:
        """The `min` and `max` of the box around all that shows."""
        return cast(Json, self._call("bounds"))

    def inspect(self, node: str) -> Json:
        """A node's counts, arrays and parts, and a volume's histogram and transfer function."""
        return cast(Json, self._call("inspect", {"id": node}))

    def save(self, path: Path) -> None:
        """Writes a scene file. Nodes made from arrays or data sets cannot be saved."""
        self._call("saveScene", {"path": os.path.abspath(path)})
