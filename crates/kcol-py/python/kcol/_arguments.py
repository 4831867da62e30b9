"""Turns what users give into the contiguous arrays that the native module takes, or says what is wrong with it."""

import functools
import math
import operator
import sys
from collections.abc import Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

Shape: TypeAlias = tuple[int, ...]
Floats: TypeAlias = NDArray[np.float32]
Ids: TypeAlias = NDArray[np.uint64]
Point: TypeAlias = tuple[float, float, float]
Scalar = TypeVar("Scalar", bound=np.generic)

COLUMNS = {3: "x, y, z", 4: "x, y, z, radius", 7: "a capsule's two ends and its radius"}

# The upper half of an id counts how often its slot has been used, from 1.
MIN_ID = 2**32

# Parsing names takes longer than a query does, and a program uses only a few.
parse_mask = functools.lru_cache(_native.parse_mask)


def _numbers(name: str, value: ArrayLike, kinds: str, wanted: str) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} is no array; give rows that are all equally long") from error
    if array.dtype.kind not in kinds and array.size > 0:
        found = f"an array of {array.dtype}" if array.ndim else repr(value)
        raise TypeError(f"{name} must hold {wanted}, but it is {found}")
    return array


def _contiguous(array: NDArray[Any], dtype: type[Scalar]) -> NDArray[Scalar]:
    array = np.asarray(array, dtype, order="C")
    return array if array.flags.aligned else array.copy()


def floats(name: str, value: ArrayLike, width: int | Sequence[int]) -> Floats:
    """Convert an array of any shape, whose last axis has this length or one of these, as in `COLUMNS`."""
    widths = [width] if isinstance(width, int) else width
    array = _numbers(name, value, "fiu", "numbers")
    if array.shape == (0,):
        array = array.reshape(0, widths[0])
    if array.ndim == 0 or array.shape[-1] not in widths:
        wanted = "; or ".join(f"{each} long: {COLUMNS[each]}" for each in widths)
        raise ValueError(f"{name} has shape {array.shape}, but its last axis must be {wanted}")
    return _contiguous(array, np.float32)


def points(name: str, value: ArrayLike) -> Floats:
    """Convert points or vectors in an array of any shape."""
    return floats(name, value, 3)


def point(name: str, value: ArrayLike) -> Point:
    """Convert just one."""
    array = points(name, value)
    if array.ndim != 1:
        raise ValueError(f"{name} has shape {array.shape}; give just one x, y, z")
    x, y, z = array.tolist()
    return x, y, z


def direction(name: str, value: ArrayLike) -> Point:
    """Convert one vector that is finite and not zero."""
    array = points(name, value)
    if array.ndim != 1 or not 0 < math.hypot(*array) < math.inf:
        raise ValueError(f"{name} is {value!r}; give one direction, such as (0, 0, 1)")
    return point(name, array)


def one(name: str, array: NDArray[Scalar]) -> NDArray[Scalar]:
    """Check that a converted argument is a single number."""
    if array.ndim != 0:
        raise ValueError(f"{name} has shape {array.shape}; give just one number")
    return array


def number(name: str, value: float) -> float:
    """Convert a single number."""
    return value if isinstance(value, float) else float(one(name, lengths(name, value)))


def lengths(name: str, value: ArrayLike) -> Floats:
    """Convert an array of any shape. A number too large for `float32` becomes infinite."""
    with np.errstate(over="ignore"):
        return _contiguous(_numbers(name, value, "fiu", "numbers"), np.float32)


def integers(name: str, value: ArrayLike, dtype: type[Scalar], minimum: int = 0) -> NDArray[Scalar]:
    """Convert to an unsigned type. Negative numbers, down to `minimum`, wrap around."""
    array = _numbers(name, value, "iu", "integers")
    maximum = 256 ** np.dtype(dtype).itemsize - 1
    if array.dtype != dtype and array.size > 0:
        for extreme in int(array.min()), int(array.max()):
            if not minimum <= extreme <= maximum:
                raise ValueError(f"{name} has the number {extreme}; give numbers from 0 to {maximum}")
    return _contiguous(array.astype(dtype, copy=False), dtype)


def masks(value: ArrayLike, name: str = "mask") -> NDArray[np.uint32]:
    """Convert names, a number or an array of numbers."""
    if isinstance(value, str):
        return np.array(parse_mask(value), np.uint32)
    return layers(name, value)


def layers(name: str, value: ArrayLike) -> NDArray[np.uint32]:
    """Convert sets of 32 bits."""
    # Python's `~mask` is negative.
    return integers(name, value, np.uint32, minimum=-(2**32))


def ids(name: str, value: ArrayLike) -> Ids:
    """Convert the ids of bodies or objects, among which 0 stands for none."""
    array = integers(name, value, np.uint64)
    if (too_small := array[(array > 0) & (array < MIN_ID)]).size > 0:
        raise ValueError(f"{name} has {too_small[0]}, which is no id; for a row, give world.bodies.id[row] or the like")
    return array


def count(name: str, value: int, maximum: int = sys.maxsize) -> int:
    """Check a whole number that must be at least 1."""
    whole = operator.index(value)
    if not 1 <= whole <= maximum:
        raise ValueError(f"{name} is {whole}; give {'1 or more' if whole < 1 else f'at most {maximum}'}")
    return whole


def common_shape(shapes: Sequence[tuple[str, Sequence[int]]]) -> Shape:
    """Return the shape of the queries, given each argument's name and its shape without its coordinates."""
    distinct = {tuple(shape) for _, shape in shapes if shape}
    try:
        return distinct.pop() if len(distinct) == 1 else np.broadcast_shapes(*distinct)
    except ValueError:
        found = ", ".join(f"{name} has {tuple(shape)}" for name, shape in shapes if shape)
        raise ValueError(f"the numbers of queries do not match: {found}; give one, or one for each query") from None


def broadcast(array: NDArray[Scalar], shape: Shape) -> NDArray[Scalar]:
    """Repeat an array to fill `shape`."""
    return array if array.shape == shape else np.broadcast_to(array, shape).copy()


def read_only(array: NDArray[Scalar]) -> NDArray[Scalar]:
    """Forbid writes to an array, and return it."""
    array.setflags(write=False)
    return array
