"""Mario Kart Wii's whole collision layer, to the bit, for simulators.

Input is rounded to float32, and every float that comes back is exactly a float32.
"""

import math
import pickle
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._copy import Copyable
from ._course_pickle import state_of_version_1
from ._mesh import Mesh, mesh_engine

__all__ = ["Collision", "Course", "Deepest", "LogEntry", "Object", "Origin", "PushBox", "Ride", "SoftWall", "inverse"]

_Vector: TypeAlias = tuple[float, float, float]

# Raise this whenever the state changes its meaning, and go on reading the older ones.
_PICKLE_VERSION = 2

_MAX_ATTRIBUTE = 0xFFFF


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


class PushBox(NamedTuple):
    """The least and the greatest of some pushes on each axis, both starting from 0. Their sum is the game's push."""

    min: _Vector
    max: _Vector


# A collision that an earlier version pickled has no boxes.
_UNKNOWN_BOX = PushBox((math.nan,) * 3, (math.nan,) * 3)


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
    push_box: PushBox = _UNKNOWN_BOX
    """The two parts of `push`, which a simulator needs to merge an object of its own into the check."""
    soft_push_box: PushBox = _UNKNOWN_BOX
    """The same for the soft wall's push."""


class LogEntry(NamedTuple):
    """One contact in the log."""

    attribute: int
    depth: float


class Origin(NamedTuple):
    """The prism that gave a log entry, and its object, which is None for the course's own mesh."""

    prism: int
    object: int | None


class Object(NamedTuple):
    """What the game keeps for an object."""

    center: tuple[float, float]
    """The x and z of the centre of the square within which it is found."""
    half_width: float
    """Half of that square's width."""
    cached_prisms: list[int]
    """The prisms in its cache."""


class Course(Copyable):
    """A course and its mesh objects, with all that the game remembers between checks: poses, caches and the log.

    Each method takes one sphere or point, since each call can change the answers of the next. A mask is a number, or
    names such as "road,wall". A matrix has three rows, each ending with its translation. A course can be copied
    and pickled with its whole state.
    """

    _OWN_ATTRIBUTES = ("_state", "_meshes")

    def __init__(self, mesh: Mesh) -> None:
        """Make a course with no objects, an empty cache and an empty log. A model is first built into a KCL."""
        self._state = _native.Course(mesh_engine("mesh", mesh))
        # For pickling: the course's mesh, and then each of the others with its object.
        self._meshes: tuple[Mesh, tuple[tuple[int, Mesh], ...]] = (mesh, ())

    def add_object(self, mesh: Mesh, matrix: ArrayLike, *, margin: float, scale: float = 1.0) -> int:
        """Add an object with no velocity, and return its index.

        It will only ever be found within a square around this pose, so `margin` must allow for all its travel.
        """
        index = self._state.add_object(mesh_engine("mesh", mesh), matrix, scale, margin)
        self._keep(index, mesh)
        return index

    def move_object(self, index: int, matrix: ArrayLike, velocity: ArrayLike, *, scale: float = 1.0) -> None:
        """Move an object. The velocity counts at once, but the matrix and scale wait until a check reaches it.

        If a check has reached it already, they wait for the next frame.
        """
        self._state.move_object(index, matrix, scale, velocity)

    def set_object_enabled(self, index: int, enabled: bool) -> None:
        """Switch an object on or off. One that is off is found by no later search."""
        self._state.set_object_enabled(index, enabled)

    def add_object_mesh(self, index: int, mesh: Mesh, matrix: ArrayLike, *, scale: float = 1.0) -> int:
        """Give an object a further mesh to switch to, and return its index among that object's. The first is 0.

        Each mesh has its own cache and its own pose, which is this one until it takes up the object's.
        """
        mesh_index = self._state.add_object_mesh(index, mesh_engine("mesh", mesh), matrix, scale)
        self._keep(index, mesh)
        return mesh_index

    def use_object_mesh(self, index: int, mesh_index: int) -> None:
        """Switch an object to one of its meshes, which takes up the object's pose as after a move."""
        self._state.use_object_mesh(index, mesh_index)

    def begin_frame(self) -> None:
        """Begin a frame, in which each object can take up one new pose. This forgets which objects were nearby."""
        self._state.begin_frame()

    def begin_paused_frame(self) -> None:
        """Begin a frame in which the race's timer stands still, so that no object takes up a second pose."""
        self._state.begin_paused_frame()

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
            logged: Whether to empty the log, and then write each contact to it. An uncached "push" check does not
                empty it.
            separate_soft_walls: Whether contacts whose attribute has bit 15 count only towards `soft_wall`.
        """
        return self._state.check(sphere, previous, mask, detail, (cached, logged, separate_soft_walls))

    @property
    def log(self) -> list[LogEntry]:
        """A copy of the log, which `set_log` edits. Each contact beyond 64 overwrote the last."""
        return self._state.log()

    @property
    def log_origins(self) -> list[Origin | None]:
        """Where each entry of the log came from. It is None for one that `push_log` added."""
        return self._state.log_origins()

    def push_log(self, attribute: int, depth: float) -> None:
        """Add an entry of the simulator's own to the log. If the log is full, this overwrites the last."""
        self._state.push_log(_attribute(attribute), depth)

    def set_log(self, index: int, attribute: int, depth: float) -> None:
        """Replace an entry of the log, which keeps its origin."""
        self._state.set_log(index, _attribute(attribute), depth)

    def clear_log(self) -> None:
        """Empty the log."""
        self._state.clear_log()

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

    def save_state(self) -> bytes:
        """Return all that it remembers, but for its meshes."""
        return self._state.save_state()

    def load_state(self, state: bytes) -> None:
        """Take up a saved state. The course must have been given the same meshes in the same order, at any poses."""
        self._state.load_state(bytes(memoryview(state)))

    def copy(self) -> "Course":
        """Return a course in the same state. The two share only their meshes."""
        fork = object.__new__(type(self))
        fork.__dict__.update(self.__dict__, _state=self._state.copy())
        return fork

    def __getstate__(self) -> dict[str, Any]:
        state = {"version": _PICKLE_VERSION, "meshes": self._meshes, "attributes": self._other_attributes()}
        return {**state, "state": self.save_state()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] > _PICKLE_VERSION:
            raise pickle.UnpicklingError(f"a later kcol than this one, {_native.VERSION}, pickled this course; upgrade")
        if state["version"] == 1:
            mesh, *objects = state["meshes"]
            state = {**state, "meshes": (mesh, tuple(enumerate(objects))), "state": state_of_version_1(state)}
        self.__dict__.update(state["attributes"])
        course, others = self._meshes = state["meshes"]
        self._state = _native.Course(mesh_engine("mesh", course))
        # Any pose will do, since the state has the true ones.
        object_count = 0
        for index, mesh in others:
            if index < object_count:
                self._state.add_object_mesh(index, mesh_engine("mesh", mesh), np.eye(3, 4), 1.0)
            else:
                object_count = self._state.add_object(mesh_engine("mesh", mesh), np.eye(3, 4), 1.0, 0.0) + 1
        self._state.load_state(state["state"])

    def _keep(self, index: int, mesh: Mesh) -> None:
        course, others = self._meshes
        self._meshes = (course, (*others, (index, mesh)))


def inverse(matrix: ArrayLike) -> NDArray[np.float32]:
    """Return the inverse of an object's matrix, with the game's rounding."""
    return _native.inverse(matrix)


def _attribute(attribute: int) -> int:
    if not 0 <= attribute <= _MAX_ATTRIBUTE:
        raise ValueError(f"attribute is {attribute}; give a number from 0 to {_MAX_ATTRIBUTE}")
    return attribute
