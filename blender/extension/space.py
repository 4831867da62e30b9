"""Blender's coordinates and the game's. Blender has z up and its own unit, and the game has y up."""

from typing import TypeAlias

import numpy as np
from bpy.types import Context
from numpy.typing import ArrayLike, NDArray

from .settings import settings_of

Points: TypeAlias = NDArray[np.float32]


def to_game(context: Context, points: ArrayLike) -> Points:
    """Convert an array whose last axis is x, y, z."""
    x, y, z = np.moveaxis(np.asarray(points, np.float64) * _scale(context), -1, 0)
    return np.stack([x, z, 0 - y], axis=-1).astype(np.float32)


def to_blender(context: Context, points: ArrayLike) -> Points:
    """Undo `to_game`."""
    x, y, z = np.moveaxis(np.asarray(points, np.float64) / _scale(context), -1, 0)
    return np.stack([x, 0 - z, y], axis=-1).astype(np.float32)


def from_metres(context: Context, length: float) -> float:
    """Convert a length to Blender's units."""
    units = context.scene.unit_settings
    # A scene with no system of units keeps its unit scale, but does not use it.
    return length if units.system == "NONE" else length / units.scale_length


def _scale(context: Context) -> float:
    """Count the game's units in one of Blender's."""
    return settings_of(context).units_per_metre / from_metres(context, 1)
