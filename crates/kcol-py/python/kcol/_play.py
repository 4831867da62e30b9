"""What checking and fixing take and report."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from numpy import uint16
from numpy.typing import ArrayLike

from . import _arguments
from ._reports import Built, Finding, FixChange


@dataclass(frozen=True, kw_only=True)
class Place:
    """Findings of one kind that are next to each other, such as all the walls along one rim."""

    kind: str
    """The kind of all its findings."""
    severity: str
    """The severity of all its findings."""
    reachable: bool
    """Whether a kart can get there, and would meet the fault."""
    findings: list[Finding]
    """Its findings, of which there is at least one. The first is the best to show."""
    intended: bool = False
    """Whether the author has marked it as intended."""


@dataclass(frozen=True, kw_only=True)
class CheckReport:
    """What `Mesh.check` found."""

    places: list[Place]
    """Errors are first, then what a kart can reach, with the most harmful kinds first. Intended places are last."""
    used_kmp: bool
    """Whether there was a KMP. Without one, karts start on every road."""
    warnings: list[str]
    """What could not be checked and why, a sentence each."""

    @property
    def findings(self) -> list[Finding]:
        """The findings of all the places."""
        return [finding for place in self.places for finding in place.findings]


@dataclass(frozen=True, kw_only=True)
class AttributeEdit:
    """Bits for `Mesh.fix` to set and to clear in the attributes of some prisms."""

    set: int = 0
    """The bits to set."""
    clear: int = 0
    """The bits to clear. They are cleared first, so that a field can be replaced."""
    types: int | str = "all"
    """The mask of the types that it applies to."""
    region: ArrayLike | None = None
    """Two opposite corners of a box, before any move. It then applies only to prisms whose centroid is inside."""


@dataclass(frozen=True, kw_only=True)
class Fixed:
    """A mended KCL, and a report of what was done."""

    built: Built
    """The new KCL, in the dialect of the old one."""
    changes: list[FixChange]
    """What was changed, in order. Every other prism has the bits that it had."""
    report: CheckReport
    """What `Mesh.check` finds in the new KCL."""
    added: list[Finding]
    """The findings of `report` that the old KCL did not have."""
    warnings: list[str]
    """What the author should know, a sentence each."""


def points(name: str, value: ArrayLike, shape: tuple[int, ...]) -> object:
    """Convert a fixed number of points to nested lists."""
    array = _arguments.floats(name, value, 3)
    if array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}; give one of shape {shape}")
    return array.tolist()


def edit_fields(edit: AttributeEdit) -> dict[str, Any]:
    return {
        "set": _arguments.integers("set", edit.set, uint16).item(),
        "clear": _arguments.integers("clear", edit.clear, uint16).item(),
        "types": _arguments.masks(edit.types, "types").item(),
        "region": None if edit.region is None else points("region", edit.region, (2, 3)),
    }


def cure_fields(
    bean_corners: str,
    lower_by: float,
    horizontal_walls: str,
    drop_slivers: bool,
    drop_undersides: bool,
    move: ArrayLike,
    edits: Iterable[AttributeEdit],
) -> dict[str, Any]:
    return {
        "bean_corners": bean_corners,
        "lower_by": lower_by,
        "horizontal_walls": horizontal_walls,
        "drop_slivers": drop_slivers,
        "drop_undersides": drop_undersides,
        "move": points("move", move, (3,)),
        "edits": [edit_fields(edit) for edit in edits],
    }
