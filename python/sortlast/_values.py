"""From Python's values to the JSON and the arrays that the library takes."""

import math
import os
import re
from typing import Any, Mapping, Optional, Sequence, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError

Path = Union[str, "os.PathLike[str]"]
Array = NDArray[Any]
Json = dict[str, Any]


def to_json(value: Any, name: str) -> Any:
    """Plain lists, dicts and numbers. `name` is the key that an error blames."""
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f'"{name}" must be finite, and is {value}.')
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return {str(key): to_json(item, str(key)) for key, item in value.items()}
    if isinstance(value, (list, tuple, range)):
        return [to_json(item, name) for item in value]
    raise InputError(f'"{name}" cannot be a {type(value).__name__}.')


def camel_keys(keywords: Mapping[str, Any]) -> Json:
    """`point_size` becomes `pointSize`, and `as_` becomes `as`."""
    return {re.sub("_(.?)", lambda match: match[1].upper(), key): value for key, value in keywords.items()}


def given(**keywords: Any) -> Json:
    """The options that are not None, under the library's names."""
    return camel_keys({key: value for key, value in keywords.items() if value is not None})


def list_paths(paths: Union[Path, Sequence[Path]], name: str) -> list[Path]:
    listed = list(paths) if isinstance(paths, (list, tuple)) else [paths]
    for path in listed:
        if not isinstance(path, (str, os.PathLike)):
            raise InputError(f'"{name}" must be a path or a list of paths, and not a {type(path).__name__}.')
    return listed


def check_array(name: str, value: ArrayLike, *shapes: tuple[Optional[int], ...], whole: bool = False) -> Array:
    """Refuses all but real numbers in one of the shapes, in which None is any length. Masked values become NaN."""
    try:
        array = np.asanyarray(value)
    except (ValueError, TypeError) as error:
        raise InputError(f'"{name}" is not an array: {error}') from None
    if array.dtype.kind not in ("iu" if whole else "biuf"):
        raise InputError(f'"{name}" must hold {"whole" if whole else "real"} numbers, and not {array.dtype}.')
    if not any(_fits(array.shape, shape) for shape in shapes):
        wanted = " or ".join(map(_describe_shape, shapes))
        raise InputError(f'"{name}" must have the shape {wanted}, and not {_describe_shape(array.shape)}.')
    if np.any(getattr(array, "mask", False)):
        if whole:
            raise InputError(f'"{name}" cannot have masked values.')
        return np.where(getattr(array, "mask"), np.nan, np.asarray(array))
    return np.asarray(array)


def convert(array: Array, *types: str) -> Array:
    """Contiguous, little-endian, and of the last of `types` unless it has one of them."""
    name = array.dtype.name if array.dtype.name in types else types[-1]
    return np.ascontiguousarray(array, np.dtype(name).newbyteorder("<"))


def check_indices(value: ArrayLike) -> Array:
    indices = check_array("indices", value, (None, 3), (None, 2), (None, 1), (None,), whole=True)
    for index in (indices.min(initial=0), indices.max(initial=0)):
        if not 0 <= index < 2**32:
            raise InputError(f'"indices" holds {index}, which is no vertex.')
    return convert(indices, "uint32")


def check_colors(value: ArrayLike, count: int) -> Array:
    colors = check_array("colors", value, (count, 3), (count, 4))
    top = 255 if colors.dtype.kind in "iu" else 1
    if not np.all((colors >= 0) & (colors <= top)):
        raise InputError(f'"colors" of type {colors.dtype} must run from 0 to {top}.')
    rgba = np.full((count, 4), 255, np.uint8)
    rgba[:, :colors.shape[1]] = np.rint(colors * (255 / top))
    return rgba


def _fits(shape: tuple[int, ...], wanted: tuple[Optional[int], ...]) -> bool:
    return len(shape) == len(wanted) and all(want in (None, size) for size, want in zip(shape, wanted))


def _describe_shape(shape: Sequence[Optional[int]]) -> str:
    return f"({', '.join('n' if size is None else str(size) for size in shape)})"
