"""A world's bodies and objects, as tables with a row for each."""

import enum
from collections.abc import Callable
from functools import partial
from typing import ClassVar, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments
from ._arguments import Floats, Ids, Shape
from ._columns import Arrays, Column, Columns, Load, Store


class Kind(enum.IntEnum):
    """How a body takes part in collisions."""

    SOLID = 0
    """It collides with everything."""
    GHOST = 1
    """It passes through other bodies."""
    TRIGGER = 2
    """It collides with nothing, and reports the bodies that enter and leave it."""


class Motion(enum.IntEnum):
    """How the path of a body's move is tested."""

    SWEPT = 0
    """It passes through nothing at any speed."""
    DISCRETE = 1
    """A move longer than its diameter is tested only near its end, so its cost is bounded."""


def _choices(choices: type[enum.IntEnum], name: str, value: ArrayLike) -> NDArray[np.uint8]:
    codes = np.asarray(value)
    if codes.size > 0 and (codes.dtype.kind not in "iu" or codes.min() < 0 or codes.max() >= len(choices)):
        names = ", ".join(f"kcol.{choices.__name__}.{choice.name}" for choice in choices)
        raise ValueError(f"{name} has a value that is none of {names}; give one of those")
    return np.asarray(codes, np.uint8)


def _rotations(name: str, value: ArrayLike) -> Floats:
    array = _arguments.lengths(name, value)
    if array.shape[-1:] != (4,):
        raise ValueError(f"{name} has shape {array.shape}, but its last axis must be a quaternion: x, y, z, w")
    return array


def _masks(name: str, value: ArrayLike) -> NDArray[np.uint32]:
    return _arguments.masks(value, name)


def _user_data(name: str, value: ArrayLike) -> NDArray[np.uint64]:
    return _arguments.integers(name, value, np.uint64)


class Table(Columns):
    """Rows in the order that they were added, except that removing one moves the last into its place."""

    __slots__ = ("_ids", "_load_ids", "_order")

    _NOUN: ClassVar[str]
    _ids: Ids | None
    _order: NDArray[np.intp] | None

    def __init__(self, load_ids: Callable[[], Ids], load: Load, store: Store) -> None:
        """Use `World.bodies` and `World.objects` to get these."""
        super().__init__(load, store)
        self._load_ids = load_ids
        self._forget_ids()

    @property
    def id(self) -> Ids:
        """Each row's id, which is never 0. A copy of the world has the same, and only a rollback lets one be reused."""
        if self._ids is None:
            self._ids = _arguments.read_only(self._load_ids())
        return self._ids

    def row(self, ids: ArrayLike) -> NDArray[np.intp]:
        """Find the row of each id. It is an error if one is 0, or has been removed."""
        wanted = _arguments.ids("ids", ids)
        rows, are_known = self._search(wanted)
        if not are_known.all():
            unknown = wanted[~are_known].flat[0]
            raise ValueError(f"this world has no {self._NOUN} {unknown}; leave out 0 and those that were removed")
        return rows

    def has(self, ids: ArrayLike) -> NDArray[np.bool_]:
        """Say whether each id has a row."""
        return self._search(_arguments.ids("ids", ids))[1]

    def set(self, ids: ArrayLike, **columns: ArrayLike) -> None:
        """Write to the rows of these ids, as in `set(door, position=(0, 2, 0))`."""
        rows = self.row(ids)
        for name, values in self._filled(columns, rows.shape).items():
            getattr(self, name)[rows] = values

    def __len__(self) -> int:
        return len(self.id)

    def __contains__(self, id: int) -> bool:
        return bool(self.has(id))

    def __reduce__(self) -> NoReturn:
        raise TypeError("a table cannot be copied or pickled; use World.copy, or copy its columns")

    def __repr__(self) -> str:
        return f"<kcol.{type(self).__name__}: {len(self)}>"

    def _forget_ids(self) -> None:
        self._ids = self._order = None

    def _search(self, ids: Ids) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        if len(self) == 0:
            return np.zeros(ids.shape, np.intp), np.zeros(ids.shape, np.bool_)
        if self._order is None:
            self._order = np.argsort(self.id)
        rows = self._order.take(np.searchsorted(self.id, ids, sorter=self._order), mode="clip")
        return rows, self.id[rows] == ids

    def _known(self, ids: ArrayLike) -> Ids:
        """Convert ids, all of which must have rows."""
        return np.asarray(self.id[self.row(ids)], order="C")

    def _filled(self, columns: dict[str, ArrayLike], shape: Shape) -> Arrays:
        """Convert values for rows of this shape."""
        return {name: self._column(name).filled(value, shape).copy() for name, value in columns.items()}


class Bodies(Table):
    """A world's bodies. Each column is an array to read or write, and the next step takes what was written.

    After a step, or anything else that changes the world, read a column again. The old array is then read-only.
    """

    __slots__ = ()

    _NOUN = "body"

    position = Column(_arguments.points, 3)
    """Where its origin is. A step takes a change as a move from where the last one left it, and corrects that."""
    velocity = Column(_arguments.points, 3)
    """Its velocity, besides that of what carries it. A step corrects it, and only `advance` moves the body by it."""
    rotation = Column(_rotations, 4)
    """A quaternion x, y, z, w. A step never changes it."""
    mass = Column(_arguments.lengths)
    """How it shares a push with another body: 1 by default. Other bodies cannot move an infinite mass."""
    bounce = Column(_arguments.lengths)
    """Its restitution, from 0, the default, to 1."""
    mask = Column(_masks)
    """The types that it touches: all by default. Only the solid ones push it."""
    layers = Column(_arguments.layers)
    """A bit for each layer that it is on: all by default."""
    layer_mask = Column(_arguments.layers)
    """A bit for each layer that it collides with: all by default. Two meet if each is on a layer of the other's."""
    kind = Column(partial(_choices, Kind))
    """Its `Kind`: solid by default."""
    motion = Column(partial(_choices, Motion))
    """Its `Motion`: swept by default."""
    up = Column(_arguments.points, 3)
    """Its own direction away from gravity. By default it is three NaNs, which stand for the world's."""
    owner = Column(_arguments.ids)
    """A body that it never meets, such as the one that has fired it, or 0."""
    user_data = Column(_user_data)
    """A 64-bit number for your own use."""


class Objects(Table):
    """A world's kinematic meshes, whose columns are used as those of `Bodies` are."""

    __slots__ = ()

    _NOUN = "object"

    position = Column(_arguments.points, 3)
    """Where its mesh's origin is. A step takes a change as a move, which carries and pushes bodies."""
    rotation = Column(_rotations, 4)
    """A quaternion x, y, z, w."""
    scale = Column(_arguments.lengths)
    """Its uniform scale."""
    stretch = Column(_arguments.points, 3)
    """A further scale along each of its own axes. A negative one mirrors it."""
    velocity = Column(_arguments.points, 3)
    """What it passes on to bodies. `advance` takes it from the move, and for `step` you set it."""
    angular_velocity = Column(_arguments.points, 3)
    """Likewise: the axis, times radians per unit of time."""
    layers = Column(_arguments.layers)
    """As for a body."""
    layer_mask = Column(_arguments.layers)
    """As for a body."""
    user_data = Column(_user_data)
    """A 64-bit number for your own use."""
