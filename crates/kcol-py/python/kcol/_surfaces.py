"""Surface types, and what they mean to a body."""

from dataclasses import dataclass
from typing import Any

from . import _arguments, _native


def parse_mask(text: str) -> int:
    """Return the mask for a number such as "0xEAF8BDFF", or for names such as "road,wall".

    Besides each type's name there are "all", "kart", "solid", "floors", "walls" and "one-way".
    """
    return _native.parse_mask(text)


@dataclass(frozen=True, kw_only=True)
class ByType:
    """Floors and walls are told by their types. The defaults are Mario Kart Wii's.

    Each field is a mask. Only `solid` types push a body out, and a sphere that moves along the normal of a `one_way`
    type does not touch it.
    """

    floor: int | str = "floors"
    wall: int | str = "walls"
    solid: int | str = "solid"
    one_way: int | str = "one-way"


@dataclass(frozen=True, kw_only=True)
class BySlope:
    """A floor faces within `max_degrees` of `up`, and any other face is a wall. The masks are as in `ByType`."""

    up: tuple[float, float, float] = (0.0, 1.0, 0.0)
    max_degrees: float = 50.0
    solid: int | str = "all"
    one_way: int | str = 0


def plain(surfaces: ByType | BySlope) -> dict[str, Any]:
    """Check the fields, and return them as built-in values under the names that the native module uses."""
    if not isinstance(surfaces, ByType | BySlope):
        raise TypeError(f"surfaces must be a kcol.ByType or a kcol.BySlope, but it is {surfaces!r}")

    def masks(*names: str) -> dict[str, Any]:
        return {name: int(_arguments.one(name, _arguments.masks(getattr(surfaces, name), name))) for name in names}

    if isinstance(surfaces, ByType):
        return masks("floor", "wall", "solid", "one_way")
    up = _arguments.direction("up", surfaces.up)
    max_degrees = _arguments.number("max_degrees", surfaces.max_degrees)
    if not 0 <= max_degrees <= 180:
        raise ValueError(f"max_degrees is {max_degrees}; give an angle from 0 to 180")
    return {"up": up, "max_degrees": float(max_degrees), **masks("solid", "one_way")}


def from_plain(fields: dict[str, Any] | None) -> ByType | BySlope | None:
    """Undo `plain`."""
    return None if fields is None else (BySlope if "up" in fields else ByType)(**fields)
