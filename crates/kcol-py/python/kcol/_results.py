"""What queries return. Below, `...` is the shape of the queries, which is `()` for a single one."""

import enum
import operator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Floats, Ids, Shape
from ._lazy import Field, Nested, Result


class Feature(enum.IntEnum):
    """The part of a triangle that a sphere touches."""

    FACE = 0
    EDGE = 1
    CORNER = 2


class _Lists(Result):
    """A list for each query, laid end to end in the rows of the arrays. Its length is the number of rows."""

    shape = Field[Shape]()
    """The shape of the queries. They are numbered in C order."""
    offsets: Field[NDArray[Any]]

    @property
    def counts(self) -> NDArray[np.intp]:
        """How many rows each query has, in the shape of the queries."""
        return np.diff(self.offsets).astype(np.intp).reshape(self.shape)

    @property
    def query(self) -> NDArray[np.intp]:
        """The number of each row's query."""
        return np.repeat(np.arange(len(self.offsets) - 1), self.counts.ravel())

    def __len__(self) -> int:
        return int(self.offsets[-1])


class Contacts(_Lists):
    """Every contact of some spheres: the first sphere's, then the second's, and so on. Its length is their number.

    The arrays are read-only, and may be strided views of one buffer that lives for as long as any of them does.
    """

    game = Field[bool]()
    """Whether they were found under the game's rules."""
    offsets = Field[NDArray[np.uint32]]()
    """Where each sphere's contacts start, and last, where they all end."""
    prism = Field[NDArray[np.uint32]]()
    """The prism that is touched."""
    depth = Field[Floats]()
    """How far the sphere must move along the normal to come free."""
    normal = Field[Floats]()
    """The face's normal, at an edge or corner too. Its shape is `(n, 3)`."""
    attribute = Field[NDArray[np.uint16]]()
    """The prism's attribute. The low five bits are its type."""
    feature = Field[NDArray[np.uint8]]()
    """The `Feature` that is touched."""

    def of(self, query: SupportsIndex) -> "Contacts":
        """Return the contacts of the sphere with this number. A negative one counts from the end."""
        index = operator.index(query)
        spheres = len(self.offsets) - 1
        if not -spheres <= index < spheres:
            raise IndexError(f"there is no sphere {index} among these {spheres}")
        start, end = self.offsets[index % spheres :][:2]
        columns = {
            name: getattr(self, name)[start:end] for name in ("prism", "depth", "normal", "attribute", "feature")
        }
        columns["offsets"] = np.array([0, end - start], np.uint32)
        for array in columns.values():
            array.setflags(write=False)
        return Contacts({"shape": (), "game": self.game, **columns})

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Version 0.1.0 did not pickle the rules.
        self.__dict__.update({"game": False, **state})

    def _native_fields(self) -> _native.ContactFields:
        if isinstance(fields := self.__dict__.get("_fields"), _native.ContactFields):
            return fields
        arrays: list[NDArray[Any]] = [self.offsets, self.prism, self.depth, self.normal, self.attribute]
        return _native.ContactFields(
            self.shape, self.game, *(np.require(array, requirements=["C", "A"]) for array in arrays)
        )

    def __repr__(self) -> str:
        prism, depth = (np.array2string(it, threshold=8, separator=", ") for it in (self.prism, self.depth))
        return f"<kcol.Contacts: {len(self)} for {len(self.offsets) - 1} sphere(s), prism={prism}, depth={depth}>"


# The value of each field where there is no answer.
MISSES: dict[str, NDArray[Any]] = {
    "prism": np.array(-1, np.int32),
    "attribute": np.array(0, np.uint16),
    **dict.fromkeys(("body", "object"), np.array(0, np.uint64)),
    **dict.fromkeys(("hitbox", "body_hitbox"), np.array(0, np.uint32)),
    **dict.fromkeys(("t", "distance", "depth"), np.array(np.nan, np.float32)),
    **dict.fromkeys(("point", "normal"), np.full(3, np.nan, np.float32)),
}


def _missing(name: str, shape: Shape) -> NDArray[Any]:
    return np.full(shape + MISSES[name].shape, MISSES[name])


class _Triangles(Result):
    """Answers that may each name a triangle."""

    prism = Field[NDArray[np.int32]]()
    """The prism, in the course or in its object's mesh, or -1 where there is none."""
    attribute = Field[NDArray[np.uint16]]()
    """The prism's attribute, or 0 where there is none."""
    normal = Field[Floats]()
    """The unit direction in which the shape comes free, or for a ray the normal of the side hit. It adds an axis."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Version 0.1.0 had fewer fields, and they cannot be worked out from the rest.
        added = {name: _missing(name, state["prism"].shape) for name in self._names() if name not in state}
        self.__dict__.update(added | state)


class _Parts(_Triangles):
    """Answers that may each name a triangle or a body's hitbox."""

    point = Field[Floats]()
    """The point touched. It adds an axis."""
    object = Field[Ids]()
    """In a world, the id of the object that has the prism. Otherwise it is 0."""
    body = Field[Ids]()
    """In a world, the id of the body that was met. Otherwise it is 0."""
    body_hitbox = Field[NDArray[np.uint32]]()
    """Which of that body's hitboxes was met."""


class _Hit(_Parts):
    t = Field[Floats]()
    """The fraction of the way, from 0 to 1. On an infinite cast, it counts in lengths of the direction."""
    distance = Field[Floats]()
    """How far the ray, or the shape's centre, has gone."""


class _Touch(_Parts):
    depth = Field[Floats]()
    """How far the shape is in, which is negative if they are apart. After a move, how far it would have gone in."""
    hitbox = Field[NDArray[np.uint32]]()
    """Which of its own hitboxes touches, if it is a body."""


class _Optional(_Parts):
    """An answer that some queries lack. There, `prism` is -1, every float is NaN, and any other number is 0."""

    @property
    def found(self) -> NDArray[np.bool_]:
        """Where there is an answer."""
        found: NDArray[np.bool_] = (self.prism >= 0) | (self.body != 0)
        return found

    def __bool__(self) -> bool:
        """Say whether a single query has an answer. As for an array, this is an error for several."""
        return bool(self.prism >= 0 or self.body)


class Hits(_Optional, _Hit):
    """Where rays or moving shapes first meet something. For a miss, `found` is false and every float is NaN."""


class AllHits(_Lists, _Hit):
    """Every hit of some casts: the first cast's, nearest first, then the second's. Its length is their number."""

    offsets = Field[NDArray[np.intp]]()
    """Where each query's rows start, and last, where they all end."""

    def first(self, where: ArrayLike = True) -> Hits:
        """Return each cast's first hit among those that `where` accepts. It has a boolean for each hit."""
        accepted = np.asarray(where)
        if accepted.dtype != np.bool_ or accepted.shape not in ((), (len(self),)):
            raise ValueError(f"where must have a boolean for each of the {len(self)} hits")
        rows = np.flatnonzero(np.broadcast_to(accepted, len(self)))
        queries, firsts = np.unique(self.query[rows], return_index=True)
        columns = {}
        for name in Hits._names():
            column = _missing(name, (len(self.offsets) - 1,))
            column[queries] = getattr(self, name)[rows[firsts]]
            columns[name] = column.reshape(self.shape + column.shape[1:])
        return Hits(columns)


class Touches(_Optional, _Touch):
    """Where each shape or body touches a floor, a wall or a ceiling. Where there is none, `found` is false."""


class AllTouches(_Lists, _Touch):
    """All that some shapes or bodies touch: the first one's, then the second's. Its length is their number."""

    offsets = Field[NDArray[np.intp]]()
    """Where each query's rows start, and last, where they all end."""


class Nearest(Touches):
    """What is nearest to some points or shapes. Where there is nothing, `found` is false."""

    distance = Field[Floats]()
    """How far apart they are, which is 0 if they overlap."""


class DeepestContacts(_Triangles):
    """Each sphere's deepest contact with a floor, or with a wall. Where there is none, `found` is false."""

    depth = Field[Floats]()
    """How far the sphere must move along the normal, which is the face's, to come free."""

    @property
    def found(self) -> NDArray[np.bool_]:
        """Where there is a contact."""
        return self.prism >= 0

    def __bool__(self) -> bool:
        """Say whether a single sphere has one. As for an array, this is an error for several."""
        return bool(self.found)


class Responses(Result):
    """What each sphere's contacts add up to."""

    push = Field[Floats]()
    """How to move the sphere to free it. Its shape is `(..., 3)`."""
    types = Field[NDArray[np.uint32]]()
    """The mask of every type touched, solid or not."""
    floor = Nested(DeepestContacts)
    """The deepest contact with a floor."""
    wall = Nested(DeepestContacts)
    """The deepest contact with a wall."""


class Slides(Result):
    """Where spheres or capsules have slid, or been pushed, to."""

    position = Field[Floats]()
    """The centre. Its shape is `(..., 3)`."""
    grounded = Field[NDArray[np.bool_]]()
    """Whether it ends on a floor."""
    floor = Nested(Touches)
    """The nearest floor that it ends touching."""
    wall = Nested(Touches)
    """The nearest wall that it ends touching."""
    types = Field[NDArray[np.uint32]]()
    """The mask of the types that it ends touching, and of those in the query's mask that it passed through."""
    squeezed = Field[NDArray[np.bool_]]()
    """Whether it still overlaps something, because there is no room for it."""
    stopped_short = Field[NDArray[np.bool_]]()
    """Whether it gave up before it was as near to its end as it could get."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Version 0.1.0 pickled none of these, and its floors and walls are `Hits`.
        added = {"types": np.uint32, "squeezed": np.bool_, "stopped_short": np.bool_}
        self.__dict__.update({name: np.zeros_like(state["grounded"], dtype) for name, dtype in added.items()} | state)
