"""The materials that hold attributes in their names, and show them as colours."""

from typing import Any

import bpy
from bpy.types import Material
from mathutils import Color

import kcol

SOLID = kcol.parse_mask("solid")
INVISIBLE = kcol.parse_mask("invisible-wall,invisible-wall-2,half-pipe-invisible-wall")
SEE_THROUGH_ALPHA = 0.3


def is_solid(attribute: int) -> bool:
    """Say whether one of Mario Kart Wii's attributes is a floor or a wall."""
    return _is_in(SOLID, attribute)


def material_for(attribute: int, wii_types: bool) -> Material:
    """Find or make the material for an attribute."""
    name = kcol.material_name(attribute, wii_types=wii_types)
    if name in bpy.data.materials:
        return bpy.data.materials[name]

    red, green, blue = (channel / 255 for channel in kcol.type_color(attribute))
    color = Color((red, green, blue)).from_srgb_to_scene_linear()
    # Triggers and invisible walls are often large, and would hide the road.
    is_see_through = wii_types and (not is_solid(attribute) or _is_in(INVISIBLE, attribute))
    material = bpy.data.materials.new(name)
    material.diffuse_color = (color.r, color.g, color.b, SEE_THROUGH_ALPHA if is_see_through else 1)
    # From Blender 5.0 a new material has nodes, which Material Preview shows in place of that colour.
    nodes: Any = material.node_tree.nodes if material.node_tree else []
    for node in nodes:
        if node.type == "BSDF_PRINCIPLED":
            node.inputs["Base Color"].default_value = material.diffuse_color
    return material


def _is_in(mask: int, attribute: int) -> bool:
    return bool(mask >> kcol.Attribute.from_number(attribute).type & 1)
