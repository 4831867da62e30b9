"""The mesh, through which everything is done."""

import os
import pickle
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _native, _play, _surfaces
from ._arguments import Floats, read_only
from ._compare import Diff, TypeCount
from ._play import AttributeEdit, CheckReport, Fixed
from ._reports import Built, Exported, Name, Welded, make
from ._results import Contacts, Responses
from ._scene import Scene
from ._surfaces import BySlope, ByType

AnyPath: TypeAlias = str | os.PathLike[str]

# Raise this whenever the state changes its meaning, and go on reading the older ones.
PICKLE_VERSION = 2

RULES = ("overlap", "still", "moving")


class Mesh(Scene):
    """Triangles that are ready for queries. A mesh never changes, so threads can share it, and it can be pickled.

    `Scene` says how queries take points, spheres, capsules and masks.
    """

    _engine: _native.Mesh

    def __init__(
        self,
        vertices: ArrayLike,
        triangles: ArrayLike | None = None,
        attributes: ArrayLike = 0,
        *,
        wii_types: bool = False,
        thickness: float | None = None,
        surfaces: ByType | BySlope | None = None,
        two_sided: bool | None = None,
    ) -> None:
        """Make a mesh of triangles that run counter-clockwise seen from the front.

        Args:
            vertices: Points, of shape `(v, 3)`. Without `triangles`, each triangle's corners, of shape `(n, 3, 3)`.
            triangles: Indices into `vertices`, of shape `(n, 3)`.
            attributes: A 16-bit number for each triangle, or one for all.
            wii_types: Whether the attributes have Mario Kart Wii's meanings.
            thickness: How deep behind a face the default rules still find a sphere. By default it is 0.
            surfaces: What is a floor or a wall. By default it is `ByType()` with Wii types, and else `BySlope()`.
            two_sided: Whether every cast and move meets the backs of faces too. By default they do not.
        """
        if isinstance(vertices, str | bytes | os.PathLike):
            raise TypeError("Mesh takes arrays; for a file, use Mesh.open or Mesh.from_bytes")
        self._prepare(_from_arrays(vertices, triangles, attributes, wii_types), thickness, surfaces, two_sided)

    @classmethod
    def open(
        cls,
        path: AnyPath,
        *,
        dialect: str | None = None,
        flags: AnyPath | None = None,
        prefer: str | None = None,
        skip_unflagged: bool = False,
        scale: float | None = None,
        up: Literal["y", "z"] = "y",
        thickness: float | None = None,
        surfaces: ByType | BySlope | None = None,
        two_sided: bool | None = None,
    ) -> "Mesh":
        """Open a KCL, an archive that holds one, an OBJ or a glTF. The mesh keeps no hold on the file.

        Args:
            path: The file. One such as "track.szs/name.kcl" chooses a file in an archive.
            dialect: A KCL's dialect, such as "wii", or its game, "odyssey" or "deluxe". By default its bytes tell.
            flags: A flag file. By default a model uses the one of the same name beside it, and a KCL uses none.
            prefer: "group" or "material": which name wins where a face's names give different attributes.
            skip_unflagged: Whether to leave out a model's faces that no name gives an attribute.
            scale: What a model's coordinates are multiplied by, such as 100 for one in metres.
            up: The axis that points up in a model. With "z" it is turned, so that y does.
            thickness: As for `Mesh`. By default a KCL has its own.
            surfaces: As for `Mesh`.
            two_sided: As for `Mesh`. By default only a glTF's open sheets whose material is `doubleSided` are.

        Raises:
            OSError: If a file cannot be read.
            ValueError: If it is damaged, or in no known format.
        """
        source = _native.Source.open(path, (dialect, flags, prefer, skip_unflagged))
        mesh = cls.__new__(cls)
        mesh._prepare(source.placed(scale, up), thickness, surfaces, two_sided)
        return mesh

    @classmethod
    def from_bytes(
        cls,
        data: bytes | bytearray | memoryview,
        *,
        dialect: str | None = None,
        flags: AnyPath | None = None,
        prefer: str | None = None,
        skip_unflagged: bool = False,
        scale: float | None = None,
        up: Literal["y", "z"] = "y",
        thickness: float | None = None,
        surfaces: ByType | BySlope | None = None,
        two_sided: bool | None = None,
    ) -> "Mesh":
        """Decode the contents of any file that `open` takes, with the same options."""
        data = data if isinstance(data, bytes) else memoryview(data).tobytes()
        source = _native.Source.from_bytes(data, (dialect, flags, prefer, skip_unflagged))
        mesh = cls.__new__(cls)
        mesh._prepare(source.placed(scale, up), thickness, surfaces, two_sided)
        return mesh

    @classmethod
    def from_named(
        cls,
        corners: ArrayLike,
        names: Iterable[tuple[str, str]],
        name_indices: ArrayLike,
        *,
        flags: AnyPath | None = None,
        prefer: str | None = None,
        skip_unflagged: bool = False,
        thickness: float | None = None,
        surfaces: ByType | BySlope | None = None,
        two_sided: bool | None = None,
    ) -> "Mesh":
        """Make a model whose names give its attributes, as they do in a file.

        Args:
            corners: Each triangle's corners, of shape `(n, 3, 3)`.
            names: Pairs of a group, such as an object in Blender, and a material. Either may be empty.
            name_indices: Each triangle's index in `names`.
            flags: A flag file.
            prefer: As for `open`.
            skip_unflagged: As for `open`. The triangles that remain keep their order.
            thickness: As for `Mesh`.
            surfaces: As for `Mesh`.
            two_sided: As for `Mesh`.
        """
        points = _arguments.floats("corners", corners, 3)
        if points.shape[1:] != (3, 3) and points.size > 0:
            raise ValueError(f"corners has shape {points.shape}, but it must be (n, 3, 3)")
        pairs = [(group, material) for group, material in names]
        indices = _arguments.integers("name_indices", name_indices, np.uint32)
        source = _native.Source.from_named(points, pairs, indices, (None, flags, prefer, skip_unflagged))
        mesh = cls.__new__(cls)
        mesh._prepare(source, thickness, surfaces, two_sided)
        return mesh

    @classmethod
    def cuboid(cls, size: ArrayLike) -> "Mesh":
        """Make a closed box around the origin, with these lengths along x, y and z."""
        mesh = cls.__new__(cls)
        mesh._prepare(_native.Source.cuboid(_arguments.point("size", size)), None, None, None)
        return mesh

    def as_zone(self) -> "Mesh":
        """Return the same with no solid type. As an object in a world, a closed one reports who enters and leaves."""
        zone = self._like(self._source, is_zone=True)
        zone._origin = self._origin
        return zone

    def select(self, wanted: Callable[[Name], object]) -> "Mesh":
        """Return the triangles of a model whose names are wanted, numbered anew. It is an error if there are none."""
        return self._like(self._source.select([bool(wanted(name)) for name in self.names]), self._is_zone)

    def split(self) -> dict[str, "Mesh"]:
        """Return a mesh for each of a model's groups, which are a glTF's nodes. Anything but a model has none."""
        return {group: self._like(part, self._is_zone) for group, part in self._source.split().items()}

    def with_origin(self, origin: ArrayLike) -> "Mesh":
        """Return a model moved so that this is its origin. An object turns about that, as a door does on its hinge."""
        return self._like(self._source.with_origin(_arguments.point("origin", origin)), self._is_zone)

    def _prepare(
        self,
        source: _native.Source,
        thickness: float | None,
        surfaces: ByType | BySlope | None,
        two_sided: bool | None,
        is_zone: bool = False,
    ) -> None:
        self._source = source
        self._surfaces = None if surfaces is None else _surfaces.plain(surfaces)
        self._two_sided = None if two_sided is None else bool(two_sided)
        self._is_zone = is_zone
        self._engine = _native.Mesh(source, thickness, self._surfaces, self._two_sided, is_zone)
        self._origin: dict[str, Any] = {"path": source.path(), "names": source.names(), "warnings": source.warnings()}

    def _like(self, source: _native.Source, is_zone: bool) -> "Mesh":
        """Prepare a part of this mesh, or a changed copy, with the same settings."""
        mesh = type(self).__new__(type(self))
        mesh._prepare(source, self.thickness, _surfaces.from_plain(self._surfaces), self._two_sided, is_zone)
        # A source that was unpickled has no path and no warnings of its own.
        mesh._origin = {**self._origin, "names": source.names()}
        return mesh

    @property
    def path(self) -> Path | None:
        """The file that it came from, if any."""
        return None if self._origin["path"] is None else Path(self._origin["path"])

    @property
    def names(self) -> list[Name]:
        """What each of a model's names became, in order of first use."""
        return [Name(**name) for name in self._origin["names"]]

    @property
    def warnings(self) -> list[str]:
        """What the user should know about the file, though it could be read."""
        return list(self._origin["warnings"])

    @property
    def dialect(self) -> str | None:
        """A KCL's dialect, or None if it is not a KCL."""
        return self._source.dialect()

    @property
    def game(self) -> str | None:
        """As `dialect`, but "odyssey" or "deluxe" in place of "switch"."""
        return self._source.game()

    @property
    def models(self) -> int:
        """The number of models, which is 1 except in version 2 KCLs."""
        return self._source.models()

    @property
    def sphere_radius(self) -> float | None:
        """The largest radius that the game's rules allow, if it is a KCL that stores one."""
        return self._source.sphere_radius()

    @property
    def wii_types(self) -> bool:
        """Whether the attributes have Mario Kart Wii's meanings."""
        return self._source.wii_types()

    @property
    def thickness(self) -> float:
        """How deep behind a face the default rules still find a sphere."""
        return self._engine.thickness()

    @property
    def prism_count(self) -> int:
        """The number of prisms or triangles, degenerate ones included."""
        return self._engine.prism_count()

    @property
    def bounds(self) -> Floats:
        """The lowest and highest corner of the box around its triangles, of shape `(2, 3)`. With none it is NaN."""
        return self._engine.bounds()

    @cached_property
    def triangles(self) -> Floats:
        """Each prism's corners, of shape `(n, 3, 3)`. A degenerate one's are NaN."""
        return read_only(self._engine.corners().reshape(-1, 3, 3))

    @cached_property
    def normals(self) -> Floats:
        """Each prism's normal, of shape `(n, 3)`. A degenerate one's is NaN."""
        return read_only(self._engine.normals())

    @cached_property
    def attributes(self) -> NDArray[np.uint16]:
        """Each prism's attribute. The low five bits are its type."""
        return read_only(self._engine.attributes())

    @cached_property
    def two_sided(self) -> NDArray[np.bool_]:
        """Whether casts and moves meet the back of each prism's face too."""
        return read_only(self._engine.two_sided())

    def contacts(
        self,
        spheres: ArrayLike,
        rule: Literal["overlap", "still", "moving"],
        previous: ArrayLike | None = None,
        *,
        mask: ArrayLike = "all",
        game: bool = False,
        group: int = 1,
        cache: ArrayLike | None = None,
    ) -> Contacts:
        """Find what spheres touch.

        Args:
            spheres: The spheres. A point is one of radius 0.
            rule: "overlap" for all that is near, "still" to push out a sphere with no previous centre, or
                "moving" to push one out frame by frame.
            previous: For "moving", where each centre was before. A sphere with three NaNs here gets "still".
            mask: The types that count.
            game: Whether to answer as Mario Kart Wii does, faults included. A model is first built into a KCL.
            group: Says that each so many spheres lie close together, as a kart's do. Under the default rules this
                changes only the speed. Under the game's, each group goes through the game's cache.
            cache: For the game's rules, the sphere that fills the cache for each group. By default it is the one
                around the group.
        """
        if not isinstance(rule, str) or rule not in RULES:
            raise ValueError(f"rule is {rule!r}; give 'overlap', 'still' or 'moving'")
        if (rule == "moving") != (previous is not None):
            raise ValueError("the rule 'moving' needs previous centres, and no other rule takes them")
        if cache is not None and not game:
            raise ValueError("only the game's rules have a cache to fill; add game=True, or leave cache out")
        group = _arguments.count("group", group)
        overlap = rule == "overlap"
        return Contacts(_native.contacts(self._engine, spheres, overlap, previous, mask, bool(game), group, cache))

    def response(self, contacts: Contacts) -> Responses:
        """Add each sphere's contacts up to one push, floor and wall. To free a sphere, prefer `push_out`.

        Contacts that were found under the game's rules are added up as the game does it.
        """
        if not isinstance(contacts, Contacts):
            raise TypeError(f"contacts must be what Mesh.contacts returned, but it is a {type(contacts).__name__}")
        return Responses(_native.response(self._engine, contacts._native_fields()))

    def contact_points(self, contacts: Contacts, spheres: ArrayLike) -> Floats:
        """Find where each contact's sphere touches its triangle, given the spheres that were asked about."""
        centers = _arguments.floats("spheres", spheres, 4)[..., :3]
        if _arguments.common_shape([("contacts", contacts.shape), ("spheres", centers.shape[:-1])]) != contacts.shape:
            raise ValueError(f"spheres has more queries than the contacts' {contacts.shape}; give those asked about")
        centers = _arguments.broadcast(centers, (*contacts.shape, 3)).reshape(-1, 3)
        return self.nearest_on(contacts.prism, centers[contacts.query])

    def nearest_on(self, prisms: ArrayLike, points: ArrayLike) -> Floats:
        """Find the point of each prism's triangle that is nearest to a point, or NaN if there is no such triangle."""
        return _native.nearest_on(self._engine, _arguments.integers("prisms", prisms, np.uint32, minimum=-1), points)

    def build(
        self,
        path: AnyPath | None = None,
        *,
        into: AnyPath | None = None,
        dialect: str | None = None,
        scale: float | None = None,
        up: Literal["y", "z"] = "y",
        thickness: float | None = None,
        radius: float | None = None,
        leaf_size: int | None = None,
        tolerance: float | None = None,
        lower_walls: float = 0.0,
        fix: bool = False,
        bean_corners: Literal["soften", "lower", "keep"] | None = None,
        lower_by: float = 30.0,
        horizontal_walls: Literal["keep", "drop", "road"] = "keep",
        drop_slivers: bool = False,
        drop_undersides: bool = False,
        move: ArrayLike = (0, 0, 0),
        edits: Iterable[AttributeEdit] = (),
    ) -> Built:
        """Build a KCL, and check it for holes. Lengths are in the units of the finished file.

        Args:
            path: Where to save it, if anywhere. After a failure, whatever was there is left as it was. If it ends
                in an archive's extension, such as ".szs", it is a copy of the mesh's own archive with the new KCL.
                Mario Kart 8's "course_kcl.szs" needs no such archive.
            into: An archive whose KCL to replace, as in "track.szs" or "track.szs/name.kcl". It is rewritten, unless
                there is a `path` to save the result at.
            dialect: The dialect to write, or for the Switch the game: "odyssey" or "deluxe". By default a KCL keeps its
                own, and a model gets "wii". In an archive it is the one that was there, and another is an error.
            scale: What every coordinate is multiplied by. A model that seems to be in metres goes into an archive only
                if it is given one, which may be 1.
            up: The axis that points up in the mesh. Within Blender it is "z".
            thickness: How far prisms extend behind their faces. By default a KCL rebuilt in its own dialect keeps its
                own, as does a Mario Kart 8 file in its other dialect. Anything else gets that of the KCL that it
                replaces in an archive, or else the dialect's usual one.
            radius: The largest sphere that the game may ask about. It defaults as the thickness does.
            leaf_size: The most prisms that a leaf should list. Fewer make look-ups faster and the file larger.
            tolerance: How far a corner may move so that prisms can share positions and normals.
            lower_walls: How far to sink every steep wall, to hide top edges that poke through a road.
            fix: Whether to go on as `fix` does, which softens bean corners. Any of the options below implies it.
            bean_corners: As for `fix`.
            lower_by: As for `fix`.
            horizontal_walls: As for `fix`.
            drop_slivers: As for `fix`.
            drop_undersides: As for `fix`.
            move: As for `fix`.
            edits: As for `fix`.

        Raises:
            OSError: If the file cannot be written, or is an archive that has changed since it was read.
            ValueError: If an option is not valid, the dialect cannot hold the course, or `path` has another format's
                extension or is a file that the mesh was read from. A KCL may replace the KCL that it was built from.
                Also if the archive's game would misread the course's units or its attributes.
        """
        options: dict[str, object] = {"dialect": dialect, "up": up}
        numbers = {
            "scale": scale,
            "thickness": thickness,
            "radius": radius,
            "tolerance": tolerance,
            "lower_walls": lower_walls,
        }
        for name, number in numbers.items():
            if number is not None:
                options[name] = float(_arguments.lengths(name, number))
        if leaf_size is not None:
            options["leaf_size"] = _arguments.count("leaf_size", leaf_size)
        cures = _play.cure_fields(
            bean_corners or "soften", lower_by, horizontal_walls, drop_slivers, drop_undersides, move, edits
        )
        # A scale of 1 moves nothing, but says that the model is not in metres.
        source = self._source.placed(1.0, "y") if scale == 1 else self._source
        return make(Built, _native.build(source, path, into, options, cures, fix or bean_corners is not None))

    def check(
        self,
        *,
        kmp: AnyPath | bytes | None = None,
        scale: float | None = None,
        up: Literal["y", "z"] = "y",
        intended: AnyPath | bytes | Iterable[tuple[str, ArrayLike]] | None = None,
    ) -> CheckReport:
        """Find holes, faulty triangles and what else spoils a race, as `kcol check` does, grouped by place.

        Args:
            kmp: The course's KMP, as a path or its contents. By default it is the one in the archive or beside the
                file. A pickled mesh has none.
            scale: What a model's coordinates are multiplied by, as in its build.
            up: The axis that points up in a model, as in its build.
            intended: The places that are as you meant them: pairs of a kind and a finding's position, or a CSV file of
                them, as a path or its contents. By default it is the `.intended.csv` file beside the course.
        """
        marks: object = intended
        if isinstance(intended, Iterable) and not isinstance(intended, str | bytes):
            marks = [(kind, _play.points("a mark's position", position, (3,))) for kind, position in intended]
        return make(CheckReport, _native.check(self._source.placed(scale, up), kmp, marks))

    def fix(
        self,
        path: AnyPath | None = None,
        *,
        bean_corners: Literal["soften", "lower", "keep"] = "soften",
        lower_by: float = 30.0,
        horizontal_walls: Literal["keep", "drop", "road"] = "keep",
        drop_slivers: bool = False,
        drop_undersides: bool = False,
        move: ArrayLike = (0, 0, 0),
        edits: Iterable[AttributeEdit] = (),
        kmp: AnyPath | bytes | None = None,
    ) -> Fixed:
        """Make a copy of a KCL with a new octree and no bean corners, and check it. Other prisms keep their bits.

        Args:
            path: Where to save it, if anywhere, as for `build`.
            bean_corners: What to do with the walls that are bean corners.
            lower_by: How far "lower" sinks them.
            horizontal_walls: What to do with walls that face up.
            drop_slivers: Whether to drop slivers, degenerate prisms, and strays that reach far beyond the course.
            drop_undersides: Whether to drop every road that faces down.
            move: How far to move a bare KCL. The course's model and KMP must then be moved too.
            edits: Bits to set or clear, in order, before anything else is done.
            kmp: As for `check`.

        Raises:
            OSError: If a file cannot be read or written.
            ValueError: If the mesh is a model, or an option is not valid.
        """
        cures = _play.cure_fields(bean_corners, lower_by, horizontal_walls, drop_slivers, drop_undersides, move, edits)
        return make(Fixed, _native.fix(self._source, path, cures, kmp))

    def export(self, path: AnyPath) -> Exported:
        """Write an OBJ that builds back into the same course, and beside it an MTL that colours it by type."""
        fields = _native.export(self._source, path)
        return make(Exported, {**fields, "copies": len(fields["copies"])})

    def weld(self) -> Welded:
        """Return the vertices and triangles that `export` would write."""
        vertices, triangles, attributes, degenerate = _native.weld(self._source)
        return Welded(vertices=vertices, triangles=triangles, attributes=attributes, degenerate=degenerate)

    def diff(self, other: "Mesh", *, tolerance: float | None = None) -> Diff:
        """Find the triangles that `other` adds, removes, moves or gives another attribute, whatever their order.

        Args:
            other: The second course.
            tolerance: How far apart two corners may be and still count as the same. The default is 0.1.
        """
        if not isinstance(other, Mesh):
            raise TypeError(f"other is a {type(other).__name__}; give a Mesh, such as Mesh.open(path)")
        return make(Diff, _native.diff(self._source, other._source, tolerance))

    def count_types(self) -> list[TypeCount]:
        """Count the prisms of each type, with its variants and its trickable, reject and soft bits."""
        return make(list[TypeCount], _native.count_types(self._source))

    def __repr__(self) -> str:
        origin = "" if self.path is None else f" from {str(self.path)!r}"
        kind = "triangle(s)" if self.dialect is None else f"{self.dialect} prism(s)"
        return f"<kcol.Mesh: {self.prism_count} {kind}{origin}>"

    def __getstate__(self) -> dict[str, Any]:
        # Only built-in types, so that neither the version of NumPy nor the byte order matters to the reader.
        state = {"version": PICKLE_VERSION, "thickness": self.thickness, "surfaces": self._surfaces}
        state |= {"two_sided": self._two_sided, "is_zone": self._is_zone}
        if self.dialect is not None:
            content: dict[str, Any] = {"kcl": self._source.to_kcl(), "dialect": self.dialect, "game": self.game}
        else:
            corners = self._source.corners().astype("<f4")
            attributes = self.attributes.astype("<u2")
            content = {"corners": corners.tobytes(), "attributes": attributes.tobytes(), "wii_types": self.wii_types}
            content["has_scale"] = self._source.has_scale()
            indices, double_sided, are_stray = self._source.labels()
            content["name_indices"] = indices.astype("<u4").tobytes()
            content |= {"double_sided": double_sided.tobytes(), "has_stray_wii_names": are_stray}
        return {**state, **content, "origin": self._origin, "inputs": self._source.inputs()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] > PICKLE_VERSION:
            raise pickle.UnpicklingError(f"a later kcol than this one, {_native.VERSION}, pickled this mesh; upgrade")
        if "kcl" in state:
            source = _native.Source.from_bytes(state["kcl"], (state.get("game", state["dialect"]), None, None, False))
        else:
            corners = np.frombuffer(state["corners"], "<f4").reshape(-1, 3, 3)
            source = _from_arrays(corners, None, np.frombuffer(state["attributes"], "<u2"), state["wii_types"])
            source = source.placed(1.0 if state.get("has_scale") else None, "y")
        # Version 1 has the list of names, but not which triangle has which.
        if "name_indices" in state:
            indices = np.frombuffer(state["name_indices"], "<u4").astype(np.uint32)
            names = state["origin"]["names"]
            source = source.with_labels(names, indices, state["double_sided"], state["has_stray_wii_names"])
        # A copy must no more write over the files that it came from than the original may.
        if "inputs" in state:
            source = source.with_inputs(*state["inputs"])
        surfaces = _surfaces.from_plain(state["surfaces"])
        self._prepare(source, state["thickness"], surfaces, state.get("two_sided"), state.get("is_zone", False))
        self._origin = state["origin"]


def mesh_engine(name: str, mesh: Mesh) -> _native.Mesh:
    """Return the native half of the argument `name`."""
    if not isinstance(mesh, Mesh):
        raise TypeError(f"{name} must be a kcol.Mesh, but it is {mesh!r}; for a file, use Mesh.open")
    return mesh._engine


def _from_arrays(
    vertices: ArrayLike, triangles: ArrayLike | None, attributes: ArrayLike, wii_types: bool
) -> _native.Source:
    points = _arguments.floats("vertices", vertices, 3)
    indices = None if triangles is None else _arguments.integers("triangles", triangles, np.uint32)
    if indices is None:
        if points.shape[1:] != (3, 3) and points.size > 0:
            raise ValueError(f"vertices has shape {points.shape}; give triangles too, or corners of shape (n, 3, 3)")
    elif points.ndim != 2:
        raise ValueError(f"vertices has shape {points.shape}, but with triangles it must be (v, 3)")
    elif indices.shape[1:] != (3,) and indices.size > 0:
        raise ValueError(f"triangles has shape {indices.shape}, but it must be (n, 3); split any larger faces first")

    types = _arguments.integers("attributes", attributes, np.uint16)
    if types.ndim > 1:
        raise ValueError(f"attributes has shape {types.shape}; give one for each triangle, or one for all")
    if types.ndim == 0:
        types = _arguments.broadcast(types, (len(points if indices is None else indices),))
    return _native.Source.from_arrays(points, indices, types, bool(wii_types))
