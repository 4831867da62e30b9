"""The list of what a check found, and the places that the author has marked as intended."""

import json
from collections.abc import Sequence
from typing import Annotated, Any, cast

import bpy
import numpy as np
from bpy.props import BoolProperty, CollectionProperty, FloatVectorProperty, IntProperty, StringProperty
from bpy.types import Context, PropertyGroup

from . import view
from .base import Action, properties
from .course import Faces
from .space import Points, to_blender

# The extension's own kind of finding, for faces that have no type. It cannot be marked.
NO_TYPE = "no_type"


@properties
class Place(PropertyGroup):
    """A row of the list: findings of one kind that are next to each other."""

    kind: Annotated[str, StringProperty()]
    objects: Annotated[str, StringProperty(description="The names of the objects at fault")]
    message: Annotated[str, StringProperty()]
    cure: Annotated[str, StringProperty()]
    count: Annotated[int, IntProperty(description="The number of findings")]
    is_error: Annotated[bool, BoolProperty()]
    is_pressing: Annotated[bool, BoolProperty(description="Whether it would spoil a race in the built track")]
    is_intended: Annotated[bool, BoolProperty()]
    is_stale: Annotated[bool, BoolProperty(description="Whether its faces have changed since the check")]
    # Blender has no property for an array of any length, so these are the bytes of arrays, in hex.
    stored_positions: Annotated[str, StringProperty()]
    stored_faces: Annotated[str, StringProperty()]

    @property
    def positions(self) -> Points:
        """Where its findings are, in the game's coordinates."""
        return _unpack(self.stored_positions).reshape(-1, 3)

    @property
    def faces(self) -> Faces:
        """Its triangles. A fault of the KMP has none."""
        return {name: _unpack(text).reshape(-1, 3, 3) for name, text in json.loads(self.stored_faces).items()}

    @property
    def needs_attention(self) -> bool:
        """Whether it is listed even without Show All."""
        return self.is_pressing and not self.is_intended

    def locate(self, positions: Points, faces: Faces) -> None:
        """Store where it is."""
        self.count = len(positions)
        self.objects = ", ".join(faces)
        self.stored_positions = _pack(positions)
        self.stored_faces = json.dumps({name: _pack(corners) for name, corners in faces.items()})


def _pack(points: Points) -> str:
    return points.astype("<f4").tobytes().hex()


def _unpack(text: str) -> Points:
    return np.frombuffer(bytes.fromhex(text), "<f4")


@properties
class Mark(PropertyGroup):
    """Says that a place is as its author meant it. It names no face, so it outlives edits and checks."""

    kind: Annotated[str, StringProperty()]
    position: Annotated[Sequence[float], FloatVectorProperty(description="In the game's coordinates")]


def _show_chosen(report: Any, _: Context) -> None:
    if report.chosen is not None:
        # It needs a step of its own in the history. Otherwise Undo would miss the first edit to the faces.
        bpy.ops.kcol.show_place("EXEC_DEFAULT", True)  # type: ignore[attr-defined]


@properties
class Report(PropertyGroup):
    """What the last check and the last build found. It is saved in the scene's file."""

    is_checked: Annotated[bool, BoolProperty()]
    places: Annotated[Any, CollectionProperty(type=Place)]
    index: Annotated[int, IntProperty(name="Finding", default=-1, update=_show_chosen)]
    show_all: Annotated[
        bool,
        BoolProperty(name="Show All", description="List what is intended, out of reach, or mended by a build, too"),
    ]
    marks: Annotated[Any, CollectionProperty(type=Mark)]
    check_notes: Annotated[str, StringProperty(description="The check's warnings, a line each")]
    build_notes: Annotated[str, StringProperty(description="What the build did, and its warnings, a line each")]

    @property
    def chosen(self) -> Place | None:
        """The active row."""
        return self.places[self.index] if 0 <= self.index < len(self.places) else None


def report_of(context: Context) -> Report:
    """Get the current scene's report."""
    return cast(Report, context.scene.kcol_report)


class ShowPlace(Action):
    """Select this place's faces, and bring it into view"""

    bl_idname = "kcol.show_place"
    bl_label = "Show"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return report_of(context).chosen is not None

    def run(self, context: Context) -> None:
        place = report_of(context).chosen
        faces = place.faces
        if faces:
            place.is_stale = not view.select(context, faces)
        corners = [each.reshape(-1, 3) for each in faces.values()]
        view.frame(context, np.concatenate([to_blender(context, place.positions), *corners]))


class ToggleIntended(Action):
    """Mark this place as intended, so that later checks keep quiet about it, or take its mark away"""

    bl_idname = "kcol.toggle_intended"
    bl_label = "Intended"

    @classmethod
    def poll(cls, context: Context) -> bool:
        place = report_of(context).chosen
        return place is not None and place.kind != NO_TYPE

    def run(self, context: Context) -> None:
        report = report_of(context)
        place = report.places[report.index]
        if place.is_intended:
            _remove_nearest_mark(report, place)
        else:
            mark = report.marks.add()
            mark.kind, mark.position = place.kind, place.positions[0]
        place.is_intended = not place.is_intended


def _remove_nearest_mark(report: Report, place: Place) -> None:
    distances = {
        index: np.linalg.norm(place.positions - mark.position, axis=1).min()
        for index, mark in enumerate(report.marks)
        if mark.kind == place.kind
    }
    if distances:
        report.marks.remove(min(distances, key=lambda index: distances[index]))


@properties
class RemoveMark(Action):
    """Remove this mark, so that the next check reports its place again"""

    bl_idname = "kcol.remove_mark"
    bl_label = "Remove Mark"
    bl_options = {"UNDO", "INTERNAL"}

    index: Annotated[int, IntProperty()]

    def run(self, context: Context) -> None:
        report_of(context).marks.remove(self.index)


CLASSES = (Place, Mark, Report, ShowPlace, ToggleIntended, RemoveMark)
