"""What opening, building, checking and exporting report. Prisms and triangles count from 0."""

from dataclasses import dataclass, field, fields
from functools import cache
from typing import TypeVar, cast, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

Report = TypeVar("Report")


def make(kind: type[Report], value: object) -> Report:
    """Make a report, and the reports within it, from the dicts and lists that the engine gives."""
    if isinstance(value, dict):
        known = _fields_of(cast(type, kind))
        value = kind(**{name: make(hint, value[key]) for name, key, hint in known if key in value})
    elif isinstance(value, list):
        container = tuple if get_origin(kind) is tuple else list
        item = get_args(kind)[0]
        value = container(make(item, each) for each in value)
    return cast(Report, value)


@cache
def _fields_of(kind: type) -> list[tuple[str, str, type]]:
    """List each field's name, the engine's name for it, and its type."""
    hints = get_type_hints(kind)
    return [(each.name, each.metadata.get("key", each.name), hints[each.name]) for each in fields(kind)]


@dataclass(frozen=True, kw_only=True)
class Name:
    """The triangles of a model that share a group and a material, and the attribute that those names gave them.

    For a KCL opened with a flag file, it is the prisms that had one attribute, and `group` is that number in hex.
    """

    group: str
    """The OBJ group or object, or the glTF node."""
    material: str
    """The material."""
    triangles: int
    """How many triangles have these names."""
    attribute: int | None
    """Their attribute, or None if the flag file drops them."""
    rule: str
    """Where the attribute came from, in words for people."""

    @property
    def matched(self) -> bool:
        """Whether anything gave them an attribute, or dropped them. If not, they get 0 or are skipped as unflagged."""
        return self.rule != "no match"


@dataclass(frozen=True, kw_only=True)
class FixChange:
    """One thing that `Mesh.fix` or `Mesh.build` did to some prisms."""

    action: str
    """What was done, such as "softened bean corners"."""
    prisms: list[int]
    """The prisms or triangles, by their indices in the file that was opened."""


@dataclass(frozen=True, kw_only=True)
class Built:
    """A finished KCL file, and what happened on the way to it."""

    data: bytes = field(repr=False)
    """The file's contents."""
    prism_count: int
    """The number of prisms. In version 2 a triangle has one in each model that can reach it."""
    models: int
    """The number of models."""
    degenerate: list[int]
    """The triangles that have no area or are too thin for the dialect. Nothing can touch them."""
    needles: list[int]
    """The triangles that are so thin that a stored corner is out of place."""
    tolerance: float
    """How far a corner was allowed to move."""
    warnings: list[str]
    """What the author should know, a sentence each."""
    changes: tuple[FixChange, ...] = ()
    """What was done to some of the triangles and not to all, in order."""


@dataclass(frozen=True, kw_only=True)
class Exported:
    """What an export wrote."""

    triangles: int
    """The number of triangles."""
    degenerate: list[int]
    """The prisms that were left out, since they have no triangle."""
    warnings: list[str]
    """What the author should know, a sentence each."""
    copies: int = 0
    """How many prisms were left out as copies. A triangle on the border of a KCL's models has a prism in each."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Welded:
    """A mesh that can be edited, in which neighbouring triangles share their vertices."""

    vertices: NDArray[np.float32]
    """Points, of shape `(v, 3)`."""
    triangles: NDArray[np.uint32]
    """Indices into `vertices`, of shape `(n, 3)`. No two have the same three, which Blender would not keep."""
    attributes: NDArray[np.uint16]
    """Each triangle's attribute."""
    degenerate: list[int]
    """The prisms that were left out, since they have no triangle."""


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One thing that is wrong with a course, or may be. It prints as one line."""

    kind: str
    """Such as "hole", "degenerate", "phantom", "face_down_road", "crowded_leaf" or "exposed_wall_edge"."""
    severity: str
    """Either "error", if it breaks the course, or "warning"."""
    prism: int
    """The prism, or in a model the triangle. For a fault in a KMP, it is the nearest floor."""
    position: tuple[float, float, float]
    """Where it is. If there is a radius, this is the centre of a sphere that shows it."""
    radius: float | None = None
    """That sphere's radius."""
    previous: tuple[float, float, float] | None = None
    """That sphere's previous centre, if it takes the moving rule to show it."""
    message: str
    """What is wrong."""
    cure: str
    """What an author can do about it."""
    floor: int | None = None
    """The floor that the wall hangs from, for a bean corner."""
    name: str | None = None
    """The model's object and material, where they are known."""

    def __str__(self) -> str:
        position = ",".join(f"{axis:g}" for axis in self.position)
        return f"{self.severity}: {self.kind}: prism {self.prism} at {position}: {self.message}; {self.cure}"
