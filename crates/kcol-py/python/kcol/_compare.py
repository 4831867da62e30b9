"""What comparing two courses and counting one's types report."""

from dataclasses import dataclass, field

from ._arguments import Point


@dataclass(frozen=True, kw_only=True)
class Face:
    """One triangle of a course."""

    prism: int
    """Its index in its own course."""
    attribute: int
    """Its attribute."""
    corners: tuple[Point, Point, Point]
    """Its corners, counter-clockwise seen from the front."""


@dataclass(frozen=True, kw_only=True)
class FacePair:
    """One triangle in both courses."""

    before: Face
    """As it is in the first."""
    after: Face
    """As it is in the second, with its corners in the same order as in `before`."""
    distance: float
    """The farthest that a corner has moved."""


@dataclass(frozen=True, kw_only=True)
class Diff:
    """What differs between two courses. It is true if anything does."""

    added: list[Face]
    """The triangles that only the second course has."""
    removed: list[Face]
    """The triangles that only the first course has."""
    moved: list[FacePair]
    """The triangles that are elsewhere, or have another shape."""
    changed: list[FacePair]
    """The triangles that have another attribute. One that has also moved is in both lists."""
    unchanged: int
    """The number of triangles that are the same in both."""

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.moved or self.changed)

    def __repr__(self) -> str:
        counts = ", ".join(f"{len(getattr(self, kind))} {kind}" for kind in ("added", "removed", "moved", "changed"))
        return f"<kcol.Diff: {counts}, {self.unchanged} unchanged>"


@dataclass(frozen=True, kw_only=True)
class VariantCount:
    """The prisms of one variant of a type."""

    number: int = field(metadata={"key": "variant"})
    """The variant, which is bits 5 to 7 of the attribute."""
    name: str | None
    """Its name, where one is known."""
    prisms: int
    """The number of prisms."""


@dataclass(frozen=True, kw_only=True)
class TypeCount:
    """The prisms of one type. Without Mario Kart Wii's types it is those of one attribute, with no further detail."""

    number: int = field(metadata={"key": "type"})
    """The type, or else the whole attribute."""
    name: str | None
    """The type's name."""
    prisms: int
    """The number of prisms, degenerate ones included."""
    variants: list[VariantCount]
    """The variants in use, in order."""
    trickable: int
    """How many have bit 13, which lets a kart do a trick off them."""
    reject: int
    """How many have bit 14, which makes a road turn a kart away."""
    soft: int
    """How many have bit 15, which makes a wall soft."""
