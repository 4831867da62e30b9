"""Upright capsules that walk."""

from typing import NoReturn

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments, _native
from ._columns import Column, Columns
from ._copy import Copyable
from ._results import AllTouches, Touches
from ._scene import Scene, Targets, engine_of, plain_targets


class _Walker:
    """A character's settings, and what its last move met."""

    __slots__ = ()

    _engine: _native.Character

    @property
    def radius(self) -> float:
        """Its radius."""
        return self._engine.size()[0]

    @property
    def height(self) -> float:
        """Its whole height."""
        return self._engine.size()[1]

    @property
    def step_height(self) -> float:
        """The highest step that it takes, up or down: three quarters of its radius by default."""
        return float(self._engine.settings()["step_height"])

    @step_height.setter
    def step_height(self, height: float) -> None:
        self._set(step_height=_arguments.number("step_height", height))

    @property
    def max_slope(self) -> float | None:
        """The steepest floor, in degrees up to 89. With None, the default, it is the mesh's, or else 50."""
        degrees: float | None = self._engine.settings()["max_slope"]
        return degrees

    @max_slope.setter
    def max_slope(self, degrees: float | None) -> None:
        self._set(max_slope=None if degrees is None else _arguments.number("max_slope", degrees))

    @property
    def up(self) -> tuple[float, float, float] | None:
        """The direction from its feet to its head. With None, the default, it is the scene's, or else +y."""
        up: tuple[float, float, float] | None = self._engine.settings()["up"]
        return up

    @up.setter
    def up(self, up: ArrayLike | None) -> None:
        self._set(up=None if up is None else _arguments.direction("up", up))

    @property
    def mask(self) -> int:
        """The types that it touches: all by default. Only the solid ones stop it. It can be set by names."""
        return int(self._engine.settings()["mask"])

    @mask.setter
    def mask(self, mask: int | str) -> None:
        self._set(mask=int(_arguments.one("mask", _arguments.masks(mask))))

    @property
    def grounded(self) -> bool:
        """Whether the last move left it standing on something, so that it can jump."""
        return self._engine.flags()[0]

    @property
    def squeezed(self) -> bool:
        """Whether the last move left it overlapping something, because there was no room."""
        return self._engine.flags()[1]

    @property
    def stopped_short(self) -> bool:
        """Whether the last move gave up before its end, because it met too many faces."""
        return self._engine.flags()[2]

    @property
    def floor(self) -> Touches:
        """What it stands on. This is false if there is nothing."""
        return Touches(self._engine.floor())

    @property
    def ceiling(self) -> Touches:
        """The ceiling that the last move ended against. This is false if there is none."""
        return Touches(self._engine.ceiling())

    @property
    def walls(self) -> AllTouches:
        """The walls that the last move ended against."""
        return AllTouches(self._engine.walls())

    @property
    def hits(self) -> AllTouches:
        """All that the last move touched, in the order met. This includes triangles that are not solid."""
        return AllTouches(self._engine.hits())

    def _set(self, **settings: object) -> None:
        self._engine.set_settings(self._engine.settings() | settings)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a character cannot be pickled; send its size and position, and make a new one from those")


class Character(_Walker, Columns, Copyable):
    """An upright capsule that walks on floors, climbs steps and slides along walls. You own gravity and jumping.

    `position` and `velocity` are arrays to read or write. A move makes new ones, and leaves the old ones read-only.
    """

    __slots__ = ("__dict__", "_engine")

    position = Column(_arguments.points, 3)
    """Its feet, which are the capsule's lowest point. Changing this teleports it."""
    velocity = Column(_arguments.points, 3)
    """A move clips this against what it ends touching, and never moves by it."""

    def __init__(self, radius: float, height: float, position: ArrayLike) -> None:
        """Make a character of this radius and whole height, with its feet at `position`.

        Raises:
            ValueError: Unless all are finite, the radius is above 0, and the height is at least twice the radius.
        """
        size = _arguments.number("radius", radius), _arguments.number("height", height)
        self._engine = _native.Character(*size, _arguments.point("position", position))
        super().__init__(self._engine.load, self._engine.store)

    @property
    def targets(self) -> Targets:
        """The objects and bodies that it meets when it walks in a world: all by default."""
        objects, bodies, exclude = self._engine.settings()["targets"]
        return Targets(objects=objects, bodies=bodies, exclude=exclude)

    @targets.setter
    def targets(self, targets: Targets) -> None:
        objects, bodies, exclude = plain_targets(targets)
        self._set(targets=(objects, bodies, int(_arguments.one("exclude", exclude))))

    def walk(self, scene: Scene, displacement: ArrayLike) -> None:
        """Move by `displacement`, as far as a mesh or a world allows. It first leaves anything that it overlaps.

        On the ground it follows slopes and steps, and ignores the downward part. A displacement that rises from the
        ground is a jump. If the displacement or the position is not finite, nothing changes.
        """
        self._hand_over()
        self._engine.walk(engine_of(scene), displacement)

    def set_height(self, scene: Scene, height: float) -> bool:
        """Change its whole height, with its feet where they are. With no room to grow, it stays and returns False."""
        self._write_back()
        return self._engine.set_height(engine_of(scene), _arguments.number("height", height))

    def copy(self) -> "Character":
        """Return a character in the same state, which makes the same moves to the bit."""
        self._write_back()
        fork = object.__new__(type(self))
        fork._engine = self._engine.copy()
        Columns.__init__(fork, fork._engine.load, fork._engine.store)
        vars(fork).update(vars(self))
        return fork

    def __repr__(self) -> str:
        position = np.array2string(self.position, separator=", ")
        return f"<kcol.Character: radius {self.radius:g}, height {self.height:g}, at {position}>"


class CharacterInWorld(_Walker):
    """The settings and the report of a character that is one of a world's bodies. That body has its position."""

    __slots__ = ("_bodies", "_engine")

    def __init__(self, engine: _native.Character, bodies: Columns) -> None:
        """Use `World.character` to get one."""
        self._engine = engine
        self._bodies = bodies

    def set_height(self, height: float) -> bool:
        """Change its whole height, with its feet where they are. With no room to grow, it stays and returns False."""
        self._bodies._write_back()
        return self._engine.set_height_in_world(_arguments.number("height", height))
