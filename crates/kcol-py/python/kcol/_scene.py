"""The queries that a mesh and a world both answer."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _native
from ._arguments import Ids
from ._results import AllHits, AllTouches, Contacts, DeepestContacts, Hits, Nearest, Slides, Touches

# What casts start from.
POINTS, SPHERES = False, True

ALL_LAYERS = 0xFFFFFFFF


@dataclass(frozen=True, kw_only=True)
class Targets:
    """The objects and bodies of a world that a query may meet. It always meets the course, and never a trigger."""

    objects: int = ALL_LAYERS
    """It meets the objects that are on any of these layers."""
    bodies: int = ALL_LAYERS
    """It meets the bodies that are on any of these layers. With 0 it meets only meshes."""
    exclude: ArrayLike = 0
    """The id of a body to leave out, such as the one that is looking, or 0. An array has one for each query."""


def plain_targets(targets: Targets) -> tuple[int, int, Ids]:
    """Check the fields, and return them as the native module takes them."""
    if not isinstance(targets, Targets):
        raise TypeError(f"targets must be a kcol.Targets, but it is {targets!r}")
    objects, bodies = (
        int(_arguments.one(name, _arguments.layers(name, getattr(targets, name)))) for name in ("objects", "bodies")
    )
    return objects, bodies, _arguments.ids("exclude", targets.exclude)


class Names(NamedTuple):
    """The names of what some queries met. Each is "" for a miss, a body, or a triangle that has no name."""

    group: NDArray[np.str_]
    """The OBJ group or object, or the glTF node."""
    material: NDArray[np.str_]
    """The material."""


class Scene:
    """A `Mesh` or a `World`.

    A point is x, y, z and a sphere is x, y, z, radius. A capsule is the two ends of its axis and then its radius,
    which makes seven numbers. Each query takes one, or an array with those as its last axis, and broadcasts its
    arguments against each other. A mask is a number, names such as "road,wall", or an array with a number for each
    query. A query with a NaN or a negative radius touches nothing.
    """

    _engine: _native.Mesh | _native.World

    def ray(
        self,
        start: ArrayLike,
        end: ArrayLike | None = None,
        *,
        direction: ArrayLike | None = None,
        length: ArrayLike | None = None,
        mask: ArrayLike | None = None,
        targets: Targets | None = None,
        two_sided: bool = False,
    ) -> Hits:
        """Find the first hit of each ray.

        Args:
            start: Where the rays start.
            end: Where they end. Give this or a direction.
            direction: Which way they go. It need not be a unit vector.
            length: How far they go in that direction. By default they have no end.
            mask: The types that count. By default they are the solid ones.
            targets: In a world, the objects and bodies that count. By default they all do.
            two_sided: Whether they hit the backs of faces too.
        """
        arguments = POINTS, start, end, direction, length, mask, targets, two_sided
        return Hits(_native.cast(self._engine, arguments))

    def ray_all(
        self,
        start: ArrayLike,
        end: ArrayLike | None = None,
        *,
        direction: ArrayLike | None = None,
        length: ArrayLike | None = None,
        mask: ArrayLike | None = None,
        targets: Targets | None = None,
        two_sided: bool = False,
    ) -> AllHits:
        """Find every triangle and hitbox that each ray hits. The arguments are those of `ray`."""
        arguments = POINTS, start, end, direction, length, mask, targets, two_sided
        return AllHits(_native.cast_all(self._engine, arguments))

    def is_blocked(
        self,
        start: ArrayLike,
        end: ArrayLike | None = None,
        *,
        direction: ArrayLike | None = None,
        length: ArrayLike | None = None,
        mask: ArrayLike | None = None,
        targets: Targets | None = None,
        two_sided: bool = False,
    ) -> NDArray[np.bool_]:
        """Say whether `ray` would hit anything. This is faster, and is all that a line of sight needs."""
        arguments = POINTS, start, end, direction, length, mask, targets, two_sided
        return _native.is_blocked(self._engine, arguments)

    def sweep(
        self,
        spheres: ArrayLike,
        end: ArrayLike | None = None,
        *,
        direction: ArrayLike | None = None,
        length: ArrayLike | None = None,
        mask: ArrayLike | None = None,
        targets: Targets | None = None,
        two_sided: bool = False,
    ) -> Hits:
        """Find the first hit of each sphere or capsule as its centre moves. The other arguments are those of `ray`."""
        arguments = SPHERES, spheres, end, direction, length, mask, targets, two_sided
        return Hits(_native.cast(self._engine, arguments))

    def sweep_all(
        self,
        spheres: ArrayLike,
        end: ArrayLike | None = None,
        *,
        direction: ArrayLike | None = None,
        length: ArrayLike | None = None,
        mask: ArrayLike | None = None,
        targets: Targets | None = None,
        two_sided: bool = False,
    ) -> AllHits:
        """Find all that each moving sphere or capsule hits. The arguments are those of `sweep`."""
        arguments = SPHERES, spheres, end, direction, length, mask, targets, two_sided
        return AllHits(_native.cast_all(self._engine, arguments))

    def slide(
        self,
        spheres: ArrayLike,
        end: ArrayLike,
        *,
        mask: ArrayLike | None = None,
        targets: Targets | None = None,
        two_sided: bool = False,
    ) -> Slides:
        """Move each sphere or capsule as near to its end as it can get by sliding. Only what is solid stops it.

        Any other types in `mask` that it passes through are reported in `types`.
        """
        return Slides(_native.slide(self._engine, (SPHERES, spheres, end, None, None, mask, targets, two_sided)))

    def push_out(self, spheres: ArrayLike, *, mask: ArrayLike | None = None, targets: Targets | None = None) -> Slides:
        """Move each sphere or capsule to the nearest place where it overlaps nothing solid."""
        return Slides(_native.push_out(self._engine, spheres, mask, targets))

    def overlaps(
        self, spheres: ArrayLike, *, mask: ArrayLike | None = None, targets: Targets | None = None
    ) -> AllTouches:
        """Find every triangle and hitbox that each sphere or capsule overlaps, from either side of a face."""
        return AllTouches(_native.overlaps(self._engine, spheres, mask, targets))

    def nearest(
        self,
        points: ArrayLike,
        *,
        limit: ArrayLike | None = None,
        mask: ArrayLike | None = None,
        targets: Targets | None = None,
    ) -> Nearest:
        """Find what is nearest to each point, sphere or capsule, or else what it is deepest in.

        With a `limit`, only what is less than that from the shape's surface counts. A small one makes it faster.
        """
        return Nearest(_native.nearest(self._engine, points, limit, mask, targets))

    def names_of(self, result: Hits | AllHits | Touches | AllTouches | Contacts | DeepestContacts) -> Names:
        """Find the group and the material of each triangle in the result of one of this scene's queries."""
        if not isinstance(result, Hits | AllHits | Touches | AllTouches | Contacts | DeepestContacts):
            raise TypeError(f"result must be hits, touches or contacts, but it is a {type(result).__name__}")
        prisms = _arguments.integers("prism", result.prism, np.uint32, minimum=-1)
        objects = _arguments.broadcast(_arguments.ids("object", getattr(result, "object", 0)), prisms.shape)
        distinct, indices = _native.names_of(self._engine, prisms, objects)
        groups, materials = np.array(distinct, np.str_).reshape(-1, 2).T
        return Names(groups[indices], materials[indices])


def engine_of(scene: Scene) -> _native.Mesh | _native.World:
    """Return the native half of a scene."""
    if not isinstance(scene, Scene):
        raise TypeError(f"scene must be a kcol.Mesh or a kcol.World, but it is {scene!r}")
    return scene._engine
