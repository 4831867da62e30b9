"""Turns what users give into the contiguous arrays that the native module takes, or says what is wrong with it."""

import functools
import operator
import sys
from collections.abc import Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

Shape: TypeAlias = tuple[int, ...]
Floats: TypeAlias = NDArray[np.float32]
Scalar = TypeVar("Scalar", bound=np.generic)

COLUMNS = {3: "x, y, z", 4: "x, y, z, radius"}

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


def floats(name: str, value: ArrayLike, width: int) -> Floats:
    """Convert points, if `width` is 3, or spheres, if it is 4, in an array of any shape."""
    array = _numbers(name, value, "fiu", "numbers")
    if array.shape == (0,):
        array = array.reshape(0, width)
    if array.shape[-1:] != (width,):
        raise ValueError(f"{name} has shape {array.shape}, but its last axis must be {width} long: {COLUMNS[width]}")
    return _contiguous(array, np.float32)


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
    # Python's `~mask` is negative.
    return integers(name, value, np.uint32, minimum=-(2**32))


def count(name: str, value: int, maximum: int = sys.maxsize) -> int:
    """Check a whole number that must be at least 1."""
    number = operator.index(value)
    if not 1 <= number <= maximum:
        raise ValueError(f"{name} is {number}; give {'1 or more' if number < 1 else f'at most {maximum}'}")
    return number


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
