"""The fields of an attribute, and their names."""

import operator
from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np

from . import _arguments, _native

# Each field's lowest bit, and how many values it has.
_FIELDS = {
    "type": (0, 32),
    "variant": (5, 8),
    "light": (8, 8),
    "wheel_depth": (11, 4),
    "trickable": (13, 2),
    "reject": (14, 2),
    "soft": (15, 2),
}


@dataclass(frozen=True, kw_only=True)
class Attribute:
    """One of Mario Kart Wii's attributes, by field. `int` gives its number.

    >>> import kcol
    >>> hex(kcol.Attribute(type=0x0C, variant=3, soft=True))
    '0x806c'
    """

    type: int = 0
    """The type of surface, from 0 to 31."""
    variant: int = 0
    """The type's variant, from 0 to 7. For a cannon trigger it is the index of the target in the KMP."""
    light: int = 0
    """Which of the track's lights shines on a kart there, from 0 to 7."""
    wheel_depth: int = 0
    """How far a kart's wheels sink in, from 0 to 3."""
    trickable: bool = False
    """Whether a kart can do a trick off it."""
    reject: bool = False
    """Whether it is a road that turns a kart away."""
    soft: bool = False
    """Whether it is a wall that pushes a kart without counting as a hit."""

    def __post_init__(self) -> None:
        for name, (_, count) in _FIELDS.items():
            if getattr(self, name) not in range(count):
                raise ValueError(f"{name} is {getattr(self, name)!r}; give a whole number from 0 to {count - 1}")

    @classmethod
    def from_number(cls, attribute: SupportsIndex) -> "Attribute":
        """Take a 16-bit number apart."""
        number = _checked(attribute)
        values: dict[str, Any] = {}
        for name, (shift, count) in _FIELDS.items():
            value = (number >> shift) % count
            values[name] = bool(value) if count == 2 else value
        return cls(**values)

    def __index__(self) -> int:
        return sum(int(getattr(self, name)) << shift for name, (shift, _) in _FIELDS.items())


def type_name(attribute: SupportsIndex) -> str:
    """Return Mario Kart Wii's name for the type of an attribute, which is its low five bits."""
    return _native.type_name(_checked(attribute))


def variant_names(attribute: SupportsIndex) -> list[str]:
    """Return the names of the variants of an attribute's type, from 0, as far as they are known."""
    return _native.variant_names(_checked(attribute))


def type_color(attribute: SupportsIndex) -> tuple[int, int, int]:
    """Return the sRGB colour, from 0 to 255, that maps and exports give the type of an attribute."""
    return _native.type_color(_checked(attribute))


def material_name(attribute: SupportsIndex, *, wii_types: bool = True) -> str:
    """Return a name that gives a model's faces this attribute: "road_F0060", or "COL_0060" without Wii types."""
    return _native.material_name(_checked(attribute), bool(wii_types))


def _checked(attribute: SupportsIndex) -> int:
    return int(_arguments.integers("attribute", operator.index(attribute), np.uint16))
