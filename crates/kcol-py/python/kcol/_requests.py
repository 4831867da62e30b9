"""Checks the arguments of queries, and broadcasts them to one shape."""

import math
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from ._arguments import Shape, broadcast, broadcast_masks, broadcast_rows, common_shape, count, floats, lengths, masks

RULES = ("overlap", "still", "moving")


def contacts(
    spheres: ArrayLike,
    rule: str,
    previous: ArrayLike | None,
    mask: ArrayLike,
    game: bool,
    group: int,
    cache: ArrayLike | None,
) -> tuple[Shape, dict[str, Any]]:
    """Return the shape of the queries, and the request for their contacts."""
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
    return shape, {
        "spheres": broadcast_rows(now, shape),
        "overlap": rule == "overlap",
        "previous": None if before is None else broadcast_rows(before, shape),
        "masks": broadcast_masks(types, shape),
        "game": bool(game),
        "group": group,
        "cache": bounds,
    }


class Way(NamedTuple):
    """Where casts go: to an end, or in a direction for a length."""

    end: ArrayLike | None
    direction: ArrayLike | None = None
    length: ArrayLike | None = None


def casts(starts: ArrayLike, way: Way, mask: ArrayLike, two_sided: bool, *, rays: bool) -> tuple[Shape, dict[str, Any]]:
    """Return the shape of the queries, and the request for rays from points or for sweeps of spheres."""
    name, width = ("start", 3) if rays else ("spheres", 4)
    first = floats(name, starts, width)
    shapes = {name: first.shape[:-1]}
    if way.end is not None and way.direction is None and way.length is None:
        last = floats("end", way.end, 3)
        length = None
        shapes["end"] = last.shape[:-1]
    elif way.end is None and way.direction is not None:
        last = floats("direction", way.direction, 3)
        length = lengths("length", math.inf if way.length is None else way.length)
        shapes.update(direction=last.shape[:-1], length=length.shape)
    else:
        raise TypeError("give either an end, or a direction and optionally a length")
    types = masks(mask)
    shape = common_shape(**shapes, mask=types.shape)
    return shape, {
        "rays": rays,
        "starts": broadcast_rows(first, shape),
        "ends": broadcast_rows(last, shape),
        "lengths": None if length is None else broadcast(length, shape),
        "masks": broadcast_masks(types, shape),
        "two_sided": bool(two_sided),
    }
