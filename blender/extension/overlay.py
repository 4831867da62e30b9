"""Drawing the KMP and the chosen finding over the 3D view. They are not objects, so no exporter picks them up."""

from typing import Any

import blf
import bpy
import gpu
import numpy as np
from bpy.types import Context, SpaceView3D
from bpy_extras.view3d_utils import location_3d_to_region_2d
from gpu_extras.batch import batch_for_shader

from . import track
from .findings import report_of
from .guides import Color, Guide, guides
from .settings import settings_of
from .space import Points, from_metres, to_blender

FINDING = (0.1, 1.0, 1.0, 1.0)
# Half the width of the cross on a finding, in metres.
CROSS_RADIUS = 1.0
LINE_WIDTH = 2
FONT, FONT_SIZE = 0, 11

_handlers: list[Any] = []


def register() -> None:
    """Start drawing."""
    _handlers.append(SpaceView3D.draw_handler_add(_draw_lines, (), "WINDOW", "POST_VIEW"))
    _handlers.append(SpaceView3D.draw_handler_add(_draw_labels, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    """Stop drawing."""
    while _handlers:
        SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")


def shown_guides(context: Context) -> list[Guide]:
    """Find what is to be drawn of the KMP."""
    settings = settings_of(context)
    is_wanted = settings.is_wii and (settings.show_routes or settings.show_checkpoints or settings.show_respawns)
    kmp = track.read_kmp(settings) if is_wanted else ""
    return [] if isinstance(kmp, str) else guides(kmp, settings)


def _has_overlays(context: Context) -> bool:
    return isinstance(context.space_data, SpaceView3D) and context.space_data.overlay.show_overlays


def _draw_lines() -> None:
    context = bpy.context
    if not _has_overlays(context):
        return
    for guide in shown_guides(context):
        _stroke(context, guide.color, to_blender(context, guide.lines))
    if (place := report_of(context).chosen) is not None:
        arms = np.eye(3, dtype=np.float32)[:, None] * np.array([[-1], [1]]) * from_metres(context, CROSS_RADIUS)
        _stroke(context, FINDING, (to_blender(context, place.positions)[:, None, None] + arms).astype(np.float32))


def _stroke(context: Context, color: Color, lines: Points) -> None:
    if lines.size == 0:
        return
    shader: Any = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")  # type: ignore[func-returns-value]
    shader.bind()
    shader.uniform_float("viewportSize", (context.region.width, context.region.height))
    shader.uniform_float("lineWidth", LINE_WIDTH * context.preferences.system.ui_scale)
    shader.uniform_float("color", color)
    gpu.state.blend_set("ALPHA")
    batch_for_shader(shader, "LINES", {"pos": np.ascontiguousarray(lines.reshape(-1, 3))}).draw(shader)
    gpu.state.blend_set("NONE")


def _draw_labels() -> None:
    context: Any = bpy.context
    if not (_has_overlays(context) and settings_of(context).show_numbers):
        return
    blf.size(FONT, FONT_SIZE * context.preferences.system.ui_scale)
    for guide in shown_guides(context):
        blf.color(FONT, *guide.color)
        points = to_blender(context, np.reshape(list(guide.labels.values()), (-1, 3))).tolist()
        for index, point in zip(guide.labels, points, strict=True):
            if (pixel := location_3d_to_region_2d(context.region, context.region_data, point)) is not None:
                blf.position(FONT, pixel.x + LINE_WIDTH, pixel.y + LINE_WIDTH, 0)
                blf.draw(FONT, str(index))
