"""A course with bodies and moving meshes on it."""

from typing import NoReturn

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments, _native
from ._arguments import Floats, Ids
from ._character import Character, CharacterInWorld
from ._copy import Copyable
from ._mesh import Mesh, mesh_engine
from ._outcomes import Outcomes, StepReport
from ._results import AllTouches
from ._scene import Scene
from ._tables import Bodies, Objects


class World(Scene, Copyable):
    """One static mesh, bodies that are spheres or characters, and kinematic meshes called objects.

    It is a collision layer, not a rigid-body solver: there is no friction, and you apply gravity. It answers the same
    queries as a mesh, which see bodies and objects where the last step left them. Threads may query one world at
    once, but not while another changes it.
    """

    _engine: _native.World
    _OWN_ATTRIBUTES = ("_engine", "_course", "_bodies", "_objects", "_outcomes")

    def __init__(self, course: Mesh) -> None:
        """Make a world with nothing on `course`."""
        self._adopt(_native.World(mesh_engine("course", course)), course)

    def _adopt(self, engine: _native.World, course: Mesh) -> None:
        self._engine = engine
        self._course = course
        self._bodies = Bodies(engine.body_ids, engine.load_bodies, engine.store_bodies)
        self._objects = Objects(engine.object_ids, engine.load_objects, engine.store_objects)
        self._outcomes = Outcomes(engine)

    @property
    def bodies(self) -> Bodies:
        """Its bodies, as arrays: `world.bodies.velocity[:, 1] -= gravity * dt`."""
        return self._bodies

    @property
    def objects(self) -> Objects:
        """Its objects, as arrays."""
        return self._objects

    @property
    def outcomes(self) -> Outcomes:
        """What the last step did to each body, in the rows of `bodies`."""
        return self._outcomes

    @property
    def course(self) -> Mesh:
        """The static mesh. If it is replaced, the next step pushes out the bodies that overlap the new one."""
        return self._course

    @course.setter
    def course(self, course: Mesh) -> None:
        self._engine.set_course(mesh_engine("course", course))
        self._course = course

    @property
    def up(self) -> tuple[float, float, float]:
        """The unit direction away from gravity. Unless it has been set, it is the course's, or else +y."""
        x, y, z = self._engine.up()
        return x, y, z

    @up.setter
    def up(self, up: ArrayLike) -> None:
        self._engine.set_up(_arguments.direction("up", up))

    def step(self) -> StepReport:
        """Take each body from where the last step left it towards its `position`, and correct that and its velocity."""
        self._begin_change()
        return StepReport(self._engine.step(None))

    def advance(self, dt: float) -> StepReport:
        """Move each body by its velocity for the time `dt`, and step. Objects get the velocities of their moves.

        A `dt` that is not finite and above 0 moves no body.
        """
        dt = _arguments.number("dt", dt)
        self._begin_change()
        return StepReport(self._engine.step(dt))

    def contacts(self, bodies: ArrayLike) -> AllTouches:
        """List what each of these bodies touched in the last step: triangles, and then other bodies."""
        return AllTouches(self._engine.contacts(self._bodies._known(bodies)))

    def add_bodies(self, shape: ArrayLike, position: ArrayLike, **columns: ArrayLike) -> Ids:
        """Add a body at each position, and return their ids. If one overlaps something, the next steps push it out.

        Args:
            shape: The radius of a ball, or hitboxes of shape `(k, 4)`, which are spheres around the body's origin.
            position: Points, in an array of any shape.
            columns: Any other columns of `Bodies`, with one value for all or one for each.
        """
        position = _arguments.points("position", position)
        arrays = self._bodies._filled({"position": position, **columns}, position.shape[:-1])
        self._begin_change(self._bodies)
        return self._engine.add_bodies(_hitboxes(shape), position.size // 3, arrays).reshape(position.shape[:-1])

    def add_body(self, shape: ArrayLike, position: ArrayLike, **columns: ArrayLike) -> int:
        """Add one body as `add_bodies` does, and return its id."""
        return int(self.add_bodies(shape, _arguments.point("position", position), **columns))

    def add_character(self, character: Character, **columns: ArrayLike) -> int:
        """Add a copy of a character as a body, and return its id. Move it as any body, and a step has it walk there.

        `columns` are those of `Bodies`, such as `mass`. With a `position`, it starts there.
        """
        if not isinstance(character, Character):
            raise TypeError(f"character must be a kcol.Character, but it is {character!r}")
        arrays = self._bodies._filled(columns, ())
        character._write_back()
        self._begin_change(self._bodies)
        body = self._engine.add_character(character._engine, arrays)
        if "position" in arrays:
            # The next step would otherwise have it walk there from where the original stands.
            self.teleport(body, arrays["position"])
        return body

    def character(self, body: int) -> CharacterInWorld:
        """Return the settings and the report of a body that is a character. They follow it from step to step."""
        known = int(_arguments.one("body", _arguments.ids("body", body)))
        return CharacterInWorld(_native.Character.in_world(self._engine, known), self._bodies)

    def set_shape(self, bodies: ArrayLike, shape: ArrayLike) -> None:
        """Give bodies another shape, as `add_bodies` takes it."""
        self._engine.set_shape(self._bodies._known(bodies), _hitboxes(shape))

    def teleport(self, bodies: ArrayLike, position: ArrayLike) -> None:
        """Put bodies at these positions without testing the way there."""
        ids = self._bodies._known(bodies)
        positions = self._bodies._filled({"position": position}, ids.shape)["position"]
        self._begin_change()
        self._engine.teleport_bodies(ids, positions)

    def remove_bodies(self, bodies: ArrayLike) -> None:
        """Remove one body or many. The next step reports them as leaving their triggers and zones."""
        ids = self._bodies._known(bodies)
        self._begin_change(self._bodies)
        self._engine.remove_bodies(ids)

    def add_objects(self, mesh: Mesh, position: ArrayLike, **columns: ArrayLike) -> Ids:
        """Add an object at each position, all of which share one mesh, and return their ids.

        A closed mesh has an inside, which bodies leave. One from `Mesh.as_zone` reports them as events instead.
        `columns` are any others of `Objects`, with one value for all or one for each.
        """
        engine, position = mesh_engine("mesh", mesh), _arguments.points("position", position)
        arrays = self._objects._filled({"position": position, **columns}, position.shape[:-1])
        self._begin_change(self._objects)
        return self._engine.add_objects(engine, position.size // 3, arrays).reshape(position.shape[:-1])

    def add_object(self, mesh: Mesh, position: ArrayLike = (0, 0, 0), **columns: ArrayLike) -> int:
        """Add one object as `add_objects` does, and return its id."""
        return int(self.add_objects(mesh, _arguments.point("position", position), **columns))

    def teleport_objects(self, objects: ArrayLike, position: ArrayLike) -> None:
        """Put objects at these positions. They take no rider along, and push nothing on the way."""
        ids = self._objects._known(objects)
        positions = self._objects._filled({"position": position}, ids.shape)["position"]
        self._begin_change()
        self._engine.teleport_objects(ids, positions)

    def remove_objects(self, objects: ArrayLike) -> None:
        """Remove one object or many."""
        ids = self._objects._known(objects)
        self._begin_change(self._objects)
        self._engine.remove_objects(ids)

    def copy(self) -> "World":
        """Return a world in the same state, which replays to the same bits and events. The two share their meshes."""
        self._write_back()
        fork = object.__new__(type(self))
        vars(fork).update(vars(self))
        fork._adopt(self._engine.copy(), self._course)
        return fork

    def restore(self, saved: "World") -> None:
        """Roll back to the state of `saved`, which stays as it is and can be restored again."""
        if not isinstance(saved, World):
            raise TypeError(f"saved must be what World.copy returned, but it is {saved!r}")
        if saved is self:
            return
        saved._write_back()
        self._engine.restore(saved._engine)
        for table in self._bodies, self._objects:
            table._retire()
            table._forget_ids()
        self._outcomes._forget()
        self._course = saved._course

    def __reduce__(self) -> NoReturn:
        raise TypeError("a world cannot be pickled; send its meshes and arrays, and make a new one from those")

    def __repr__(self) -> str:
        return f"<kcol.World: {len(self._bodies)} bodies and {len(self._objects)} objects on {self._course!r}>"

    def _write_back(self) -> None:
        self._bodies._write_back()
        self._objects._write_back()

    def _begin_change(self, resized: Bodies | Objects | None = None) -> None:
        """Give the engine what has been written, and drop all that a change makes stale."""
        self._bodies._hand_over()
        self._objects._hand_over()
        self._outcomes._forget()
        if resized is not None:
            resized._forget_ids()


def _hitboxes(shape: ArrayLike) -> Floats:
    numbers = _arguments.lengths("shape", shape)
    if numbers.ndim == 0:
        return np.array([0, 0, 0, numbers], np.float32)
    if numbers.ndim != 2 or numbers.shape[1] != 4:
        raise ValueError(f"shape has shape {numbers.shape}; give one radius, or rows of x, y, z, radius")
    return numbers
