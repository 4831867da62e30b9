"""The triangles that objects have once their modifiers, instances and transforms are applied."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Context, DepsgraphObjectInstance, FCurve, Mesh, Object
from numpy.typing import NDArray

from .space import Points

Indices = NDArray[np.int32]

FACE_NUMBER = "kcol_face_number"


@dataclass(frozen=True)
class Piece:
    """An object's evaluated mesh, or one of its instances."""

    owner: Object
    """The object that the author can select."""
    name: str
    """The owner's name, or that of the object which it is an instance of."""
    corners: Points
    """Each triangle's corners in the world, of shape `(n, 3, 3)`."""
    materials: list[str]
    """The name of each slot's material, which is empty if there is none."""
    slots: Indices
    """Each triangle's index in `materials`."""
    faces: Indices
    """Each triangle's face in the owner's own mesh, within `numbered_faces`. Otherwise, or if it has none, -1."""


def read_pieces(context: Context, objects: Iterable[Object]) -> list[Piece]:
    """Evaluate objects, whether or not they are hidden. Blender must be in Object Mode."""
    wanted = set(objects)
    pieces = []
    with _shown(context, wanted):
        for instance in context.evaluated_depsgraph_get().object_instances:
            owner = (instance.parent if instance.is_instance else instance.object).original
            # A curve or a text that has faces comes a second time, as a mesh.
            if owner in wanted and instance.object.type == "MESH":
                pieces.append(_read(owner, instance))
    # Blender's order depends on what is hidden, and a build must not.
    return sorted(pieces, key=lambda piece: piece.owner.name_full)


@contextmanager
def numbered_faces(mesh: Mesh) -> Iterator[None]:
    """Give each face its number for a while, in an attribute, which modifiers pass on to the faces that they make."""
    attribute: Any = mesh.attributes.new(FACE_NUMBER, "INT", "FACE")
    try:
        # They count from 1, since a face that comes from elsewhere gets 0.
        attribute.data.foreach_set("value", np.arange(1, len(mesh.polygons) + 1, dtype=np.int32))
        mesh.update_tag()
        yield
    finally:
        mesh.attributes.remove(mesh.attributes[FACE_NUMBER])


def _read(owner: Object, instance: DepsgraphObjectInstance) -> Piece:
    evaluated, matrix = instance.object, np.array(instance.matrix_world)
    mesh: Any = evaluated.data
    vertices = _column(mesh.vertices, "co", np.float32, 3).reshape(-1, 3)
    triangles = _column(mesh.loop_triangles, "vertices", np.int32, 3).reshape(-1, 3)
    polygons = _column(mesh.loop_triangle_polygons, "value", np.int32)
    # A mirroring transform turns the triangles inside out, though Blender draws them with their fronts outward.
    if np.linalg.det(matrix[:3, :3]) < 0:
        triangles = triangles[:, [0, 2, 1]]
    corners = (vertices @ matrix[:3, :3].T + matrix[:3, 3]).astype(np.float32)[triangles]

    materials = [slot.material.name if slot.material else "" for slot in evaluated.material_slots] or [""]
    slots = _face_attribute(mesh, "material_index")[polygons].clip(0, len(materials) - 1)
    faces = _face_attribute(mesh, FACE_NUMBER)[polygons] - 1
    return Piece(owner, evaluated.name, corners, materials, slots, faces)


def _column(items: Any, name: str, dtype: type[np.generic], width: int = 1) -> NDArray[Any]:
    values = np.empty(len(items) * width, dtype)
    items.foreach_get(name, values)
    return values


def _face_attribute(mesh: Mesh, name: str) -> Indices:
    attribute: Any = mesh.attributes.get(name)
    if attribute is None or attribute.domain != "FACE":
        return np.zeros(len(mesh.polygons), np.int32)
    return _column(attribute.data, "value", np.int32)


@contextmanager
def _shown(context: Context, objects: set[Object]) -> Iterator[None]:
    """Show objects for a while, since Blender evaluates only what is visible."""
    with ExitStack() as undo:
        context.view_layer.update()
        if hidden := [each for each in objects if not each.visible_get()]:
            # An object is visible if any of its collections is, so the author's own can stay as they are.
            visible = bpy.data.collections.new("kcol")
            undo.callback(bpy.data.collections.remove, visible)
            context.scene.collection.children.link(visible)
            for each in hidden:
                visible.objects.link(each)
            for each in [each for each in hidden if each.hide_get()]:
                each.hide_set(False)
                undo.callback(each.hide_set, True)
        for item in {*objects, *_instanced(objects)}:
            if item.hide_viewport:
                # A driver would disable it again.
                if (driver := _visibility_driver(item)) is not None and not driver.mute:
                    driver.mute = True
                    undo.callback(setattr, driver, "mute", False)
                item.hide_viewport = False
                undo.callback(setattr, item, "hide_viewport", True)
        yield


def _visibility_driver(item: Object | Collection) -> FCurve | None:
    animation = item.animation_data if isinstance(item, Object) else None
    return None if animation is None else animation.drivers.find("hide_viewport")


def _instanced(objects: Iterable[Object]) -> Iterator[Object | Collection]:
    """Find the collections that objects are instances of, and all that is in them."""
    for collection in {each.instance_collection for each in objects if each.instance_type == "COLLECTION"}:
        if collection is not None:
            yield from (collection, *collection.children_recursive, *collection.all_objects)
            yield from _instanced(collection.all_objects)
