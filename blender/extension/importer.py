"""Importing a KCL, or the one in a track."""

from pathlib import Path
from typing import Annotated, Any

import bpy
import numpy as np
from bpy.props import StringProperty
from bpy.types import Context, Event, Menu, Object
from numpy.typing import NDArray

import kcol

from .base import Action, leave_mode, properties
from .materials import is_solid, material_for
from .settings import settings_of
from .space import Points, to_blender
from .view import frame
from .wording import count, reword


@properties
class Import(Action):
    """Import a KCL, or the one in a track, as a new collection"""

    bl_idname = "kcol.import_track"
    bl_label = "Import Collision"

    filepath: Annotated[str, StringProperty(subtype="FILE_PATH", options={"HIDDEN"})]
    filter_glob: Annotated[str, StringProperty(default="*.kcl;*.szs;*.arc;*.carc;*.narc;*.sarc", options={"HIDDEN"})]
    member: Annotated[
        str,
        StringProperty(
            name="KCL", description="Its name in the archive. By default it is the course's", options={"SKIP_SAVE"}
        ),
    ]

    def invoke(self, context: Context, event: Event) -> set[Any]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Context) -> None:
        path = Path(bpy.path.abspath(self.filepath), self.member).absolute()
        mesh = kcol.Mesh.open(path)
        if mesh.game is None:
            raise ValueError(f"{path} is a model, and not a KCL; import it with Blender's own importer")
        welded = mesh.weld()

        leave_mode(context)
        collection = bpy.data.collections.new(path.stem)
        context.scene.collection.children.link(collection)
        settings = settings_of(context)
        # A later import is there to be looked at, and must not change what a build replaces.
        if settings.collection is None:
            settings.collection = collection
        if settings.collection == collection and not settings.track:
            settings.track = str(path)
            if settings.game != mesh.game:
                settings.game = mesh.game

        vertices = to_blender(context, welded.vertices)
        for name, attributes in _parts(path.stem, welded, mesh.wii_types).items():
            chosen = np.isin(welded.attributes, attributes)
            part = _new_object(name, vertices, welded.triangles[chosen], welded.attributes[chosen], mesh.wii_types)
            collection.objects.link(part)
        frame(context, vertices)

        self.report({"INFO"}, f"Imported {count(len(welded.triangles), 'triangle')}")
        left_out = [f"left out {count(len(welded.degenerate), 'degenerate prism')}"] if welded.degenerate else []
        for warning in mesh.warnings + left_out:
            self.report({"WARNING"}, reword(warning))


def _parts(name: str, welded: kcol.Welded, wii_types: bool) -> dict[str, list[int]]:
    """Share the attributes among objects. All that is solid stays in one piece, and any other type can be hidden."""
    parts: dict[str, list[int]] = {}
    for attribute in np.unique(welded.attributes).tolist():
        part = name if not wii_types or is_solid(attribute) else kcol.type_name(attribute)
        parts.setdefault(part, []).append(attribute)
    return parts


def _new_object(
    name: str, vertices: Points, triangles: NDArray[np.uint32], attributes: NDArray[np.uint16], wii_types: bool
) -> Object:
    used_vertices, corners = np.unique(triangles, return_inverse=True)
    used_attributes, slots = np.unique(attributes, return_inverse=True)
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(vertices[used_vertices].tolist(), [], corners.reshape(-1, 3).tolist())
    for attribute in used_attributes.tolist():
        mesh.materials.append(material_for(attribute, wii_types))
    mesh.polygons.foreach_set("material_index", slots.astype(np.int32))
    return bpy.data.objects.new(name, mesh)


def draw_menu_item(menu: Menu, _: Context) -> None:
    """Add the operator to File > Import."""
    menu.layout.operator(Import.bl_idname, text="KCL or Track (.kcl, .szs)")


CLASSES = (Import,)
