"""The chosen collection as a mesh of kcol's, with the way back from its triangles to Blender's objects."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from bpy.types import Context
from numpy.typing import ArrayLike, NDArray

import kcol

from .base import object_mode
from .evaluated import read_pieces
from .settings import absolute, settings_of
from .space import Points, to_game

Faces: TypeAlias = dict[str, Points]
"""Triangles by their object's name. They are known by their corners, since an edit gives faces other numbers."""


@dataclass(frozen=True)
class Triangles:
    """Some of a collection's triangles."""

    corners: Points
    """Their corners in Blender's world."""
    owners: NDArray[np.object_]
    """The name of each one's object."""

    def by_object(self) -> Faces:
        """Group them."""
        return {name: self.corners[self.owners == name] for name in dict.fromkeys(self.owners)}

    def take(self, which: ArrayLike) -> "Triangles":
        """Choose some of them, by their indices or by a boolean for each."""
        chosen = np.asarray(which)
        return Triangles(self.corners[chosen], self.owners[chosen])


@dataclass(frozen=True)
class Course:
    """The collision model."""

    mesh: kcol.Mesh
    """The triangles that have a type, in the game's units."""
    typed: Triangles
    """The same triangles, in the same order."""
    untyped: Triangles
    """Those to which no name gives a type."""


def read_course(context: Context) -> Course:
    """Evaluate the chosen collection. The scene is left as it was."""
    settings = settings_of(context)
    if settings.collection is None:
        raise ValueError("choose the collection that holds the collision model")
    with object_mode(context):
        pieces = read_pieces(context, settings.collection.all_objects)
    if not any(len(piece.corners) for piece in pieces):
        raise ValueError(f"the collection {settings.collection.name} has no faces; move the collision model into it")

    pairs: list[tuple[str, str]] = []
    indices_by_piece = []
    for piece in pieces:
        used, among_used = np.unique(piece.slots, return_inverse=True)
        indices_by_piece.append(len(pairs) + among_used)
        pairs += [(piece.name, piece.materials[slot]) for slot in used]
    indices = np.concatenate(indices_by_piece)
    names = resolve(context, pairs)
    is_typed = np.array([name.matched and name.attribute is not None for name in names])[indices]
    is_untyped = np.array([not name.matched for name in names])[indices]
    if not is_typed.any():
        raise ValueError(f"no face in {settings.collection.name} has a type; select some, and press Assign")

    owners = np.array([piece.owner.name_full for piece in pieces], object)
    triangles = Triangles(
        np.concatenate([piece.corners for piece in pieces]), owners.repeat([len(piece.corners) for piece in pieces])
    )
    corners = to_game(context, triangles.corners)
    mesh = kcol.Mesh.from_named(corners, pairs, indices, flags=absolute(settings.flags), skip_unflagged=True)
    return Course(mesh, triangles.take(is_typed), triangles.take(is_untyped))


def resolve(context: Context, pairs: list[tuple[str, str]]) -> list[kcol.Name]:
    """Find the attribute that each pair of an object's name and a material's would give a face."""
    flags = absolute(settings_of(context).flags)
    model = kcol.Mesh.from_named(np.zeros((len(pairs), 3, 3)), pairs, np.arange(len(pairs)), flags=flags)
    names = {(name.group, name.material): name for name in model.names}
    return [names[pair] for pair in pairs]
