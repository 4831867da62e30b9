"""Mario Kart Wii's whole collision layer, to the bit, for simulators.

Input is rounded to float32, and every float that comes back is exactly a float32.
"""

import copy
import pickle
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._mesh import Mesh

__all__ = ["Collision", "Course", "Deepest", "LogEntry", "Object", "Ride", "SoftWall", "inverse"]

_Vector: TypeAlias = tuple[float, float, float]

# Raise this whenever the state changes its meaning, and go on reading the older ones.
_PICKLE_VERSION = 1


class Deepest(NamedTuple):
    """The deepest of a check's floors, or of its walls. The normal is in the course's frame."""

    depth: float
    normal: _Vector


class Ride(NamedTuple):
    """The object that a sphere stands on: the depth of its floor, and its velocity."""

    depth: float
    velocity: _Vector


class SoftWall(NamedTuple):
    """The depth and normal of the deepest soft wall, and the push of them all."""

    depth: float
    normal: _Vector
    push: _Vector


class Collision(NamedTuple):
    """What a sphere met on the course and its objects. Whatever the check did not ask for is zero or None."""

    types: int
    """The mask of every type touched, solid or not."""
    push: _Vector
    """How to move the sphere to free it. The soft walls' push is no part of it."""
    floor: Deepest | None
    """The deepest floor."""
    wall: Deepest | None
    """The deepest wall."""
    crease: float
    """How sharply two walls of one mesh meet: from 0 for one wall, to 1 for a right angle or more."""
    ride: Ride | None
    """The object with the deepest floor, even if the course's own floor is deeper."""
    soft_wall: SoftWall | None
    """The contacts that `separate_soft_walls` set aside."""


class LogEntry(NamedTuple):
    """One contact in the log."""

    attribute: int
    depth: float


class Object(NamedTuple):
    """What the game keeps for an object."""

    center: tuple[float, float]
    """The x and z of the centre of the square within which it is found."""
    half_width: float
    """Half of that square's width."""
    cached_prisms: list[int]
    """The prisms in its cache."""


class Course:
    """A course and its mesh objects, with all that the game remembers between checks: poses, caches and the log.

    Each method takes one sphere or point, since each call can change the answers of the next. A mask is a number, or
    names such as "road,wall". A matrix has three rows, each ending with its translation. A course can be copied
    and pickled with its whole state.
    """

    def __init__(self, mesh: Mesh) -> None:
        """Make a course with no objects, an empty cache and an empty log. A model is first built into a KCL."""
        self._state = _native.Course(_engine(mesh))
        # The course's mesh and then each object's, for pickling.
        self._meshes: tuple[Mesh, ...] = (mesh,)

    def add_object(self, mesh: Mesh, matrix: ArrayLike, *, margin: float, scale: float = 1.0) -> int:
        """Add an object with no velocity, and return its index.

        It will only ever be found within a square around this pose, so `margin` must allow for all its travel.
        """
        index = self._state.add_object(_engine(mesh), matrix, scale, margin)
        self._meshes += (mesh,)
        return index

    def move_object(self, index: int, matrix: ArrayLike, velocity: ArrayLike, *, scale: float = 1.0) -> None:
        """Move an object. The velocity counts at once, but the matrix and scale wait until a check reaches it."""
        self._state.move_object(index, matrix, scale, velocity)

    def begin_frame(self) -> None:
        """Begin a frame. This forgets which objects were nearby, and keeps the caches and the log."""
        self._state.begin_frame()

    def fill_caches(self, bound: ArrayLike, mask: int | str = "all") -> None:
        """Fill the caches of the course and the nearby objects with the prisms that the sphere `bound` overlaps."""
        self._state.fill_caches(bound, mask)

    def check(
        self,
        sphere: ArrayLike,
        previous: ArrayLike | None = None,
        *,
        mask: int | str = "all",
        detail: Literal["full", "push", "types"] = "full",
        cached: bool = False,
        logged: bool = False,
        separate_soft_walls: bool = False,
    ) -> Collision | None:
        """Try a sphere against the course and then the nearby objects. It is None if none of them gave a contact.

        Args:
            sphere: Its x, y, z and radius.
            previous: Its previous centre. Three NaNs, or a y of positive infinity, also mean that there is none.
            mask: The types that count.
            detail: "push" leaves out the floor, wall, crease and ride, and "types" leaves out all but the types.
            cached: Whether to go through the caches. A mesh whose cache is empty then gives no contact.
            logged: Whether to empty the log, and then write each contact to it.
            separate_soft_walls: Whether contacts whose attribute has bit 15 count only towards `soft_wall`.
        """
        return self._state.check(sphere, previous, mask, detail, (cached, logged, separate_soft_walls))

    @property
    def log(self) -> list[LogEntry]:
        """The contacts of the latest logged check. Each one beyond 64 overwrote the last."""
        return self._state.log()

    def deepest(self, mask: int | str) -> int | None:
        """Return the index of the log's deepest entry with a type in `mask`, if any. The first wins a tie."""
        return self._state.deepest(mask)

    @property
    def cached_prisms(self) -> list[int]:
        """The prisms in the course's own cache, in the order that they are tried."""
        return self._state.cached_prisms()

    @property
    def objects(self) -> list[Object]:
        """The objects, in the order that they were added."""
        return self._state.objects()

    def copy(self) -> "Course":
        """Return a course in the same state. The two share only their meshes."""
        fork = object.__new__(type(self))
        fork.__dict__.update(self.__dict__, _state=self._state.copy())
        return fork

    def __copy__(self) -> "Course":
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> "Course":
        fork = memo[id(self)] = self.copy()
        fork.__dict__.update(copy.deepcopy(self._other_attributes(), memo))
        return fork

    def __getstate__(self) -> dict[str, Any]:
        state = {"version": _PICKLE_VERSION, "meshes": self._meshes, "attributes": self._other_attributes()}
        return {**state, **self._state.snapshot()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] > _PICKLE_VERSION:
            raise pickle.UnpicklingError(f"a later kcol than this one, {_native.VERSION}, pickled this course; upgrade")
        self.__dict__.update(state["attributes"])
        self._meshes = state["meshes"]
        course, *objects = map(_engine, self._meshes)
        self._state = _native.Course.restore(course, objects, state)

    def _other_attributes(self) -> dict[str, Any]:
        """Return those that the user or a subclass has set."""
        return {name: value for name, value in vars(self).items() if name not in ("_state", "_meshes")}


def inverse(matrix: ArrayLike) -> NDArray[np.float32]:
    """Return the inverse of an object's matrix, with the game's rounding."""
    return _native.inverse(matrix)


def _engine(mesh: Mesh) -> _native.Mesh:
    if not isinstance(mesh, Mesh):
        raise TypeError(f"mesh must be a kcol.Mesh, but it is {mesh!r}; for a file, use Mesh.open")
    return mesh._engine
