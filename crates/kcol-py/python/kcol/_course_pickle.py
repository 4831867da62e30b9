"""Reads the first version of a course's pickle, which held the state as built-in values."""

import struct
from collections.abc import Sequence
from typing import Any

from . import _native
from ._mesh import Mesh

_LOG_SLOTS = 64
_NO_INDEX = 0xFFFFFFFF
_PRISM_COUNT = slice(8, 12)


def state_of_version_1(pickled: dict[str, Any]) -> bytes:
    """Return the same state in version 1 of the format that `Course.load_state` takes."""
    course, *meshes = pickled["meshes"]
    objects, log = pickled["objects"], pickled["log"]
    sphere, found = pickled["search"] or ([0] * 4, [])
    parts = [b"KCGS", _integers(1), _cache(course, pickled["fill"])]
    parts += [_integers(pickled["search"] is not None), _floats(*sphere), _integers(len(found), len(log))]
    # That version did not keep where an entry came from.
    parts += [_integers(attribute) + _floats(depth) + _integers(_NO_INDEX, _NO_INDEX) for attribute, depth in log]
    parts += [_integers(0, 0, 0, 0)] * (_LOG_SLOTS - len(log))
    parts += [_integers(*found, *[0] * (len(objects) - len(found)))]
    for each in objects:
        parts += [_floats(*each["center"], each["half_width"]), _pose(*each["pending_pose"] or each["pose"])]
        # It is on, no check has reached it in this frame, and it uses its only mesh.
        parts += [_floats(*each["velocity"]), _integers(1, 0, 1, 0)]
    parts += [_pose(*each["pose"]) + _cache(mesh, each["fill"]) for each, mesh in zip(objects, meshes, strict=False)]
    return b"".join(parts)


def _cache(mesh: Mesh, fill: tuple[Sequence[float], int] | None) -> bytes:
    bound, mask = fill or ([0] * 4, 0)
    # The count is taken from a fresh state, since a model with only degenerate triangles builds to no prisms.
    prism_count = _native.Course(mesh._engine).save_state()[_PRISM_COUNT]
    return prism_count + _integers(fill is not None) + _floats(*bound) + _integers(mask)


def _pose(matrix: Sequence[Sequence[float]], scale: float) -> bytes:
    return b"".join(_floats(*row) for row in matrix) + _floats(scale)


def _integers(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)


def _floats(*numbers: float) -> bytes:
    return struct.pack(f"<{len(numbers)}f", *numbers)
