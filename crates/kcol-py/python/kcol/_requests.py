"""Converters for the native module, which calls one when it cannot read the arguments of a call as they are.

Each says what is wrong with them, or returns them in the same order, converted and broadcast to one shape.
"""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import COLUMNS, broadcast, broadcast_masks, broadcast_rows, common_shape, count, floats, lengths, masks

Arguments: TypeAlias = tuple[object, ...]

RULES = ("overlap", "still", "moving")


def contacts(
    spheres: ArrayLike,
    rule: str,
    previous: ArrayLike | None,
    mask: ArrayLike,
    game: bool,
    group: int,
    cache: ArrayLike | None,
) -> Arguments:
    """Convert the arguments of `Mesh.contacts`."""
    if not isinstance(rule, str) or rule not in RULES:
        raise ValueError(f"rule is {rule!r}; give 'overlap', 'still' or 'moving'")
    if (rule == "moving") != (previous is not None):
        raise ValueError("the rule 'moving' needs previous centres, and no other rule takes them")
    if cache is not None and not game:
        raise ValueError("only the game's rules have a cache to fill; add game=True, or leave cache out")
    now = floats("spheres", spheres, 4)
    types = masks(mask)
    group = count("group", group)
    before = None if previous is None else floats("previous", previous, 3)
    shape = common_shape(spheres=now.shape[:-1], previous=() if before is None else before.shape[:-1], mask=types.shape)

    bounds = None if cache is None else floats("cache", cache, 4).reshape(-1, 4)
    groups = -(-math.prod(shape) // group)
    if bounds is not None and len(bounds) != groups:
        raise ValueError(
            f"cache has {len(bounds)} sphere(s), but there are {groups} group(s) of {group}; give one each"
        )
    before = None if before is None else broadcast_rows(before, shape)
    return broadcast_rows(now, shape), rule, before, broadcast_masks(types, shape), bool(game), group, bounds


def response(*arrays: NDArray[Any]) -> Arguments:
    """Align the arrays of some contacts, which unpickled ones may not be."""
    return tuple(np.require(array, requirements="A") for array in arrays)


def casts(
    width: int,
    starts: ArrayLike,
    end: ArrayLike | None,
    direction: ArrayLike | None,
    length: ArrayLike | None,
    mask: ArrayLike,
    two_sided: bool,
) -> Arguments:
    """Convert the arguments for rays from points, if `width` is 3, or for sweeps of spheres, if it is 4."""
    name = "start" if width == 3 else "spheres"
    first = floats(name, starts, width)
    shapes = {name: first.shape[:-1]}
    if end is not None and direction is None and length is None:
        last = floats("end", end, 3)
        shapes["end"] = last.shape[:-1]
    elif end is None and direction is not None:
        last = floats("direction", direction, 3)
        shapes["direction"] = last.shape[:-1]
    else:
        raise TypeError("give either an end, or a direction and optionally a length")
    reach = None if length is None else lengths("length", length)
    types = masks(mask)
    shape = common_shape(**shapes, length=() if reach is None else reach.shape, mask=types.shape)
    last = broadcast_rows(last, shape)
    way = (last, None, None) if direction is None else (None, last, None if reach is None else broadcast(reach, shape))
    return width, broadcast_rows(first, shape), *way, broadcast_masks(types, shape), bool(two_sided)


def nearest(points: ArrayLike, mask: ArrayLike) -> Arguments:
    """Convert the arguments of `Mesh.nearest`."""
    points = floats("points", points, 3)
    types = masks(mask)
    shape = common_shape(points=points.shape[:-1], mask=types.shape)
    return broadcast_rows(points, shape), broadcast_masks(types, shape)


def one_row(name: str, value: ArrayLike, width: int) -> ArrayLike:
    """Convert one point or sphere for `game.Course`."""
    array = floats(name, value, width)
    if array.ndim != 1:
        raise ValueError(f"{name} has shape {array.shape}; give only one {COLUMNS[width]}")
    return array


def one_matrix(value: ArrayLike) -> ArrayLike:
    """Convert an object's matrix."""
    if np.shape(value) != (3, 4):
        raise ValueError(f"matrix has shape {np.shape(value)}; give 3 rows of 4, each ending with its translation")
    return floats("matrix", value, 4)


def one_mask(value: ArrayLike) -> int:
    """Convert one mask for `game.Course`."""
    mask = masks(value)
    if mask.ndim != 0:
        raise ValueError(f"mask has shape {mask.shape}; give one number, or names")
    return int(mask)
