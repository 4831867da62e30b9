"""Where a Mario Kart Wii course's KMP puts karts."""

import os
from dataclasses import dataclass
from pathlib import Path

from . import _native
from ._reports import make


@dataclass(frozen=True, kw_only=True)
class KmpPose:
    """A start, a respawn or a cannon's target."""

    position: tuple[float, float, float]
    """Where it is."""
    rotation: tuple[float, float, float]
    """Its turns about x, y and z, in degrees, which are made in that order. Before them it faces +z."""
    forward: tuple[float, float, float]
    """The unit direction that it faces."""


@dataclass(frozen=True, kw_only=True)
class Waypoint:
    """One point of the route of computer drivers, or of items."""

    position: tuple[float, float, float]
    """Where it is."""
    width: float
    """How far drivers or items may stray from it, on the KMP's own scale."""
    next: list[int]
    """The indices of the points that follow it. There are several at a fork."""


@dataclass(frozen=True, kw_only=True)
class Checkpoint:
    """A line across the road. It has no height."""

    ends: tuple[tuple[float, float], tuple[float, float]]
    """The x and z of its left end, and then of its right."""
    respawn: int
    """The index of the respawn for a kart that falls here. From 128 up, the game keeps the last respawn."""
    key: int | None
    """Its number if it is a key checkpoint, which a lap must pass in order. The lap line has 0."""
    next: list[int]
    """The indices of the checkpoints that follow it."""


@dataclass(frozen=True, kw_only=True)
class Kmp:
    """The starts, routes, checkpoints, respawns and cannon targets of a course, in the file's order."""

    starts: list[KmpPose]
    """The front of a race's grid, or each player's start in a battle."""
    enemy_route: list[Waypoint]
    """The points that computer drivers follow, with every branch."""
    item_route: list[Waypoint]
    """The points that shells and Bullet Bills follow."""
    checkpoints: list[Checkpoint]
    """The checkpoints. An arena has none."""
    respawns: list[KmpPose]
    """Where karts are put back after a fall."""
    cannon_targets: list[KmpPose]
    """Where cannons shoot karts to. A cannon trigger's variant is an index into these."""

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> "Kmp":
        """Read a KMP file, or the course's one in an archive.

        Raises:
            OSError: If the file cannot be read.
            ValueError: If it is damaged, or is an archive with no KMP.
        """
        return make(cls, _native.read_kmp(Path(path)))

    @classmethod
    def from_bytes(cls, data: bytes | bytearray | memoryview) -> "Kmp":
        """Decode the contents of any file that `open` takes."""
        return make(cls, _native.read_kmp(bytes(memoryview(data))))
