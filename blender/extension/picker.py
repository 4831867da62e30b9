"""Choosing an attribute by name, and giving it to faces."""

import re
from dataclasses import replace
from typing import Annotated, Any, cast

import bmesh
import numpy as np
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Material, Mesh, Object, PropertyGroup

import kcol

from .base import Action, properties
from .course import resolve
from .materials import material_for
from .settings import settings_of
from .wording import title

TYPES = [(kcol.type_name(number), f"{title(kcol.type_name(number))} ({number:02X})", "") for number in range(32)]


def _variants_of(wii_type: int) -> list[tuple[str, str, str]]:
    names = dict(enumerate(kcol.variant_names(wii_type)))
    return [(names.get(n, str(n)), title(names.get(n, f"variant {n}")), f"Variant {n}") for n in range(8)]


# Blender keeps no copy of a menu that changes, so its items must live here.
VARIANTS = [_variants_of(number) for number in range(32)]


def _field(name: str) -> dict[str, Any]:
    """Make a property a view of one field of the picker's number."""

    def read(picker: "Picker") -> Any:
        return getattr(kcol.Attribute.from_number(picker.number), name)

    def write(picker: "Picker", value: Any) -> None:
        picker.number = int(replace(kcol.Attribute.from_number(picker.number), **{name: value}))

    return {"name": title(name), "get": read, "set": write}


def _variant_items(picker: Any, _: Context | None) -> list[tuple[str, str, str]]:
    return VARIANTS[kcol.Attribute.from_number(picker.number).type]


def _read_hex(picker: Any) -> str:
    return f"{picker.number:04X}"


def _write_hex(picker: Any, text: str) -> None:
    # As in Blender's own fields, text that is no number leaves the old one showing.
    if digits := re.fullmatch(r"(?:0x)?([0-9a-f]{1,4})", text.strip().lower()):
        picker.number = int(digits[1], 16)


@properties
class Picker(PropertyGroup):
    """The attribute that Assign gives."""

    number: Annotated[int, IntProperty(min=0, max=0xFFFF)]
    hex: Annotated[str, StringProperty(name="Attribute", description="In hex", get=_read_hex, set=_write_hex)]
    type: Annotated[str, EnumProperty(items=TYPES, **_field("type"))]
    variant: Annotated[str, EnumProperty(items=_variant_items, **_field("variant"))]
    light: Annotated[int, IntProperty(description="The light that shines on a kart", min=0, max=7, **_field("light"))]
    wheel_depth: Annotated[int, IntProperty(description="How far wheels sink", min=0, max=3, **_field("wheel_depth"))]
    trickable: Annotated[bool, BoolProperty(description="A kart can do a trick off it", **_field("trickable"))]
    reject: Annotated[bool, BoolProperty(description="This road turns a kart away", **_field("reject"))]
    soft: Annotated[bool, BoolProperty(description="This wall pushes a kart without a hit", **_field("soft"))]


def picker_of(context: Context) -> Picker:
    """Get the picker, which all scenes share."""
    return cast(Picker, context.window_manager.kcol_picker)


class Assign(Action):
    """Give this attribute to the selected faces, or in Object Mode to the selected objects"""

    bl_idname = "kcol.assign"
    bl_label = "Assign"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.mode in ("OBJECT", "EDIT_MESH")

    def run(self, context: Context) -> None:
        if context.mode == "EDIT_MESH":
            objects = [each for each in context.objects_in_mode_unique_data if cast(Mesh, each.data).total_face_sel]
        else:
            objects = [each for each in context.selected_editable_objects if _takes_materials(each)]
        if not objects:
            raise ValueError("select the faces, or the objects, that are to get this attribute")
        material = material_for(picker_of(context).number, settings_of(context).is_wii)
        for each in objects:
            _assign(each, material)


class Pick(Action):
    """Show the attribute of the selected face, or in Object Mode that of the active material"""

    bl_idname = "kcol.pick"
    bl_label = "Pick"
    bl_options = set()

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.active_object is not None

    def run(self, context: Context) -> None:
        active = context.active_object
        index = _selected_slot(cast(Mesh, active.data)) if context.mode == "EDIT_MESH" else active.active_material_index
        slots = [slot.name for slot in active.material_slots] or [""]
        (name,) = resolve(context, [(active.name, slots[min(index or 0, len(slots) - 1)])])
        if not name.matched or name.attribute is None:
            raise ValueError("this has no type yet; choose one, and press Assign")
        picker_of(context).number = name.attribute


def _takes_materials(target: Object) -> bool:
    return target.type in ("MESH", "CURVE", "SURFACE", "FONT") and target.data.library is None


def _assign(target: Object, material: Material) -> None:
    mesh = target.data
    if not isinstance(mesh, Mesh):
        target.active_material = material
        # Its splines or letters may be in any slot.
        for each in target.material_slots:
            each.material = material
    elif mesh.is_editmode:
        # The faces that are not selected need a slot to stay in.
        if not mesh.materials:
            mesh.materials.append(None)
        slot = _slot_for(target, material)
        for face in bmesh.from_edit_mesh(mesh).faces:
            if face.select:
                face.material_index = slot
        bmesh.update_edit_mesh(mesh)
    else:
        mesh.polygons.foreach_set("material_index", np.full(len(mesh.polygons), _slot_for(target, material), np.int32))
        mesh.update()


def _slot_for(target: Object, material: Material) -> int:
    """Make a material the active one, in a new slot if it has none."""
    if material.name not in target.material_slots:
        cast(Mesh, target.data).materials.append(material)
    target.active_material_index = target.material_slots.find(material.name)
    return target.active_material_index


def _selected_slot(mesh: Mesh) -> int:
    edited = bmesh.from_edit_mesh(mesh)
    for face in (edited.faces.active, *edited.faces):
        if face is not None and face.select:
            return face.material_index
    raise ValueError("select a face to take the attribute from")


CLASSES = (Picker, Assign, Pick)
