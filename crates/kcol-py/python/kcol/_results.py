"""What queries return. Below, `...` is the shape of the queries, which is `()` for a single one."""

import enum
import operator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Floats, Shape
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


class _Optional(Result):
    """An answer that some queries lack. There, `prism` is -1, every float is NaN, and an attribute is 0."""

    prism = Field[NDArray[np.int32]]()
    """The prism, or -1 where there is none."""

    @property
    def found(self) -> NDArray[np.bool_]:
        """Where there is an answer."""
        return self.prism >= 0

    def __bool__(self) -> bool:
        """Say whether a single query has an answer. As for an array, this is an error for several."""
        return bool(self.found)


class Hits(_Optional):
    """Where rays or moving spheres first meet a triangle. For a miss, `found` is false and every float is NaN."""

    t = Field[Floats]()
    """The fraction of the way, from 0 to 1. On an infinite cast, it counts in lengths of the direction."""
    point = Field[Floats]()
    """The point touched. Its shape is `(..., 3)`."""
    normal = Field[Floats]()
    """The direction from that point to the sphere's centre. For a ray, it is the normal of the side that was hit."""
    attribute = Field[NDArray[np.uint16]]()
    """The prism's attribute, or 0 for a miss."""
    distance = Field[Floats]()
    """How far the ray, or the sphere's centre, has gone."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Version 0.1.0 pickled no distances, and they cannot be worked out from the rest.
        self.__dict__.update({"distance": np.full_like(state["t"], np.nan), **state})


class AllHits(_Lists):
    """Every hit of some casts: the first cast's, nearest first, then the second's. Its length is their number."""

    offsets = Field[NDArray[np.intp]]()
    """Where each cast's hits start, and last, where they all end."""
    prism = Field[NDArray[np.int32]]()
    """The prism that is hit."""
    t = Field[Floats]()
    """The fraction of the way, from 0 to 1. On an infinite cast, it counts in lengths of the direction."""
    distance = Field[Floats]()
    """How far the ray, or the sphere's centre, has gone."""
    point = Field[Floats]()
    """The point touched. Its shape is `(n, 3)`."""
    normal = Field[Floats]()
    """As in `Hits`. Its shape is `(n, 3)`."""
    attribute = Field[NDArray[np.uint16]]()
    """The prism's attribute."""

    def first(self, where: ArrayLike = True) -> Hits:
        """Return each cast's first hit among those that `where` accepts. It has a boolean for each hit."""
        accepted = np.asarray(where)
        if accepted.dtype != np.bool_ or accepted.shape not in ((), (len(self),)):
            raise ValueError(f"where must have a boolean for each of the {len(self)} hits")
        rows = np.flatnonzero(np.broadcast_to(accepted, len(self)))
        queries, firsts = np.unique(self.query[rows], return_index=True)
        misses = {"prism": -1, "t": np.nan, "distance": np.nan, "point": np.nan, "normal": np.nan, "attribute": 0}
        columns = {}
        for name, miss in misses.items():
            values = getattr(self, name)
            column = np.full((len(self.offsets) - 1, *values.shape[1:]), miss, values.dtype)
            column[queries] = values[rows[firsts]]
            columns[name] = column.reshape(self.shape + values.shape[1:])
        return Hits(columns)


class Nearest(_Optional):
    """The points of a mesh that are nearest to some positions. Where there is none, `found` is false."""

    point = Field[Floats]()
    """The point. Its shape is `(..., 3)`."""
    distance = Field[Floats]()
    """How far it is from the position."""


class Deepest(_Optional):
    """Each sphere's deepest contact with a floor, or with a wall. Where there is none, `found` is false."""

    depth = Field[Floats]()
    """How far the sphere must move along the normal to come free."""
    normal = Field[Floats]()
    """The face's normal. Its shape is `(..., 3)`."""
    attribute = Field[NDArray[np.uint16]]()
    """The prism's attribute, or 0 where there is none."""


class Touches(_Optional):
    """Where each sphere ends touching a floor, or a wall. Where there is none, `found` is false."""

    depth = Field[Floats]()
    """How far the sphere would have gone in, along the normal."""
    point = Field[Floats]()
    """The point touched. Its shape is `(..., 3)`."""
    normal = Field[Floats]()
    """The direction from that point to the sphere's centre."""
    attribute = Field[NDArray[np.uint16]]()
    """The prism's attribute, or 0 where there is none."""


class Responses(Result):
    """What each sphere's contacts add up to."""

    push = Field[Floats]()
    """How to move the sphere to free it. Its shape is `(..., 3)`."""
    types = Field[NDArray[np.uint32]]()
    """The mask of every type touched, solid or not."""
    floor = Nested(Deepest)
    """The deepest contact with a floor."""
    wall = Nested(Deepest)
    """The deepest contact with a wall."""


class Slides(Result):
    """Where spheres have slid, or been pushed, to."""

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
