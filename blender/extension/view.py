"""Bringing faces and places before the author."""

from collections.abc import Iterator
from typing import Any, cast

import bmesh
import bpy
import numpy as np
from bpy.types import Context, LayerCollection, Mesh, Object, SpaceView3D

from .base import leave_mode
from .course import Faces
from .evaluated import numbered_faces, read_pieces
from .space import Points, from_metres

# A view of less than this many metres around a place would not show where on the track it is.
MIN_RADIUS = 10
# No track is this many metres long, so a point that is further from the first is a stray.
MAX_DISTANCE = 10_000
# From this many radii away, a sphere fits in a view with Blender's default lens.
DISTANCE_IN_RADII = 2.5


def select(context: Context, faces: Faces) -> bool:
    """Select the faces that some evaluated triangles come from, in Edit Mode, and say whether all are still there.

    Where a triangle comes from no face that can be edited, as in a curve or an instance, only its object is selected.
    """
    leave_mode(context)
    for each in context.selected_objects:
        each.select_set(False)
    owners = [each for each in context.scene.objects if each.name_full in faces]
    is_whole = len(owners) == len(faces)
    to_edit: dict[Object, set[int]] = {}
    for owner in owners:
        _reveal(context, owner)
        owner.select_set(True)
        context.view_layer.objects.active = owner
        face_of = _faces_by_triangle(context, owner)
        found = [face_of.get(key) for key in _keys(faces[owner.name_full])]
        is_whole &= None not in found
        if indices := {index for index in found if index is not None and index >= 0}:
            to_edit[owner] = indices
    if to_edit:
        _edit(context, to_edit)
    return is_whole


def frame(context: Context, points: Points) -> None:
    """Aim the 3D views at some points, without turning them."""
    points = points[np.linalg.norm(points - points[:1], axis=1) < from_metres(context, MAX_DISTANCE)]
    if len(points) == 0:
        return
    low, high = points.min(axis=0), points.max(axis=0)
    radius = max(float(np.linalg.norm(high - low)) / 2, from_metres(context, MIN_RADIUS))
    for space in _views(context):
        view = space.region_3d
        if view.view_perspective == "CAMERA":
            view.view_perspective = "PERSP"
        view.view_location = ((low + high) / 2).tolist()
        view.view_distance = DISTANCE_IN_RADII * radius
        # A track is often longer than Blender's default view is deep. Moving both ends keeps the depth's precision.
        if (growth := 2 * view.view_distance / space.clip_end) > 1:
            space.clip_start *= growth
            space.clip_end *= growth


def _views(context: Context) -> Iterator[SpaceView3D]:
    for window in context.window_manager.windows:
        yield from (cast(SpaceView3D, area.spaces.active) for area in window.screen.areas if area.type == "VIEW_3D")


def _keys(corners: Points) -> list[bytes]:
    return [triangle.tobytes() for triangle in corners]


def _faces_by_triangle(context: Context, owner: Object) -> dict[bytes, int]:
    if isinstance(owner.data, Mesh) and owner.library is None and owner.data.library is None:
        with numbered_faces(owner.data):
            pieces = read_pieces(context, [owner])
    else:
        pieces = read_pieces(context, [owner])
    return {key: face for piece in pieces for key, face in zip(_keys(piece.corners), piece.faces.tolist(), strict=True)}


def _edit(context: Context, faces: dict[Object, set[int]]) -> None:
    context.view_layer.objects.active = next(iter(faces))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_mode(type="FACE")
    bpy.ops.mesh.select_all(action="DESELECT")
    for owner, indices in faces.items():
        mesh = cast(Mesh, owner.data)
        edited = bmesh.from_edit_mesh(mesh)
        edited.faces.ensure_lookup_table()
        for index in indices:
            edited.faces[index].hide_set(False)
            edited.faces[index].select_set(True)
        bmesh.update_edit_mesh(mesh)


def _reveal(context: Context, target: Object) -> None:
    """Make an object visible and selectable, along with the collections on one way down to it."""
    layer: Any = context.view_layer.layer_collection
    while target.name not in layer.collection.objects:
        layer = next(child for child in layer.children if target.name in child.collection.all_objects)
        _reveal_layer(layer)
    target.hide_viewport = target.hide_select = False
    target.hide_set(False)
    for space in _views(context):
        if space.local_view is not None:
            target.local_view_set(space, True)


def _reveal_layer(layer: LayerCollection) -> None:
    # Setting this passes it on to the collections inside, even if it does not change.
    if layer.exclude:
        layer.exclude = False
    layer.hide_viewport = layer.collection.hide_viewport = layer.collection.hide_select = False
