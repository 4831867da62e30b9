"""The two buttons: Check and Build."""

from typing import Any

import numpy as np
from bpy.types import Context, Event

import kcol

from . import track
from .base import Action
from .course import Course, read_course
from .findings import NO_TYPE, Place, report_of
from .settings import Settings, settings_of
from .space import Points, to_game
from .wording import count, reword


class Check(Action):
    """Find what in the collection would spoil a race"""

    bl_idname = "kcol.check"
    bl_label = "Check"

    def run(self, context: Context) -> None:
        settings, report = settings_of(context), report_of(context)
        course = read_course(context)
        notes = course.mesh.warnings
        mesh, kmp = course.mesh, None
        if not settings.is_wii:
            # A flag file or a name such as `road_F0000` would have it checked by Mario Kart Wii's rules.
            mesh = kcol.Mesh(to_game(context, course.typed.corners), attributes=mesh.attributes)
        elif isinstance(reason := track.read_kmp(settings), str):
            notes.append(f"routes and checkpoints were not checked, since there is no KMP: {reason}")
        else:
            kmp = track.kmp_path(settings)
        marks = [(mark.kind, tuple(mark.position)) for mark in report.marks]
        found = mesh.check(kmp=kmp, scale=1, intended=marks)

        report.index = -1
        report.places.clear()
        for name, corners in course.untyped.by_object().items():
            _list_untyped(report.places.add(), context, name, corners)
        for place in found.places:
            _list_place(report.places.add(), settings, course, place)
        report.check_notes = "\n".join(map(reword, notes + found.warnings))
        report.is_checked = True
        self.report({"INFO"}, f"{count(sum(row.needs_attention for row in report.places), 'place')} to look at")


def _list_untyped(row: Place, context: Context, name: str, corners: Points) -> None:
    row.kind = NO_TYPE
    row.message = "No name gives these faces a type, so they are left out"
    row.cure = "Assign a type, move the object out of the collection, or tick Skip Faces with No Type"
    row.is_error = row.is_pressing = not settings_of(context).skip_untyped
    row.locate(to_game(context, corners.mean(axis=1)), {name: corners})


def _list_place(row: Place, settings: Settings, course: Course, place: kcol.Place) -> None:
    row.kind = place.kind
    row.message = reword(place.findings[0].message)
    row.cure = reword(place.findings[0].cure)
    row.is_error = place.severity == "error"
    row.is_pressing = row.is_error or place.reachable
    row.is_intended = place.intended
    is_mended = {"bean_corner": settings.bean_corners != "keep", "sliver": settings.drop_slivers}
    if is_mended.get(place.kind):
        row.is_pressing = False
        row.cure = "Build mends this in the track"
    # A fault of the KMP has no name, since its triangle is only the nearest floor.
    of_faces = [finding for finding in place.findings if finding.name is not None or not settings.is_wii]
    triangles = np.array([finding.prism for finding in of_faces], np.intp)
    positions = np.array([finding.position for finding in place.findings], np.float32)
    row.locate(positions, course.typed.take(triangles).by_object())


class Build(Action):
    """Build the collection into the track"""

    bl_idname = "kcol.build"
    bl_label = "Build"

    def invoke(self, context: Context, event: Event) -> set[Any]:
        try:
            asked = question(context)
        except (OSError, ValueError):
            # The build meets the same fault before it writes anything, and reports it.
            asked = None
        if asked is None:
            return self.execute(context)
        title, message = asked
        return context.window_manager.invoke_confirm(
            self, event, title=title, message=message, confirm_text="Replace", icon="WARNING"
        )

    def run(self, context: Context) -> None:
        settings, report = settings_of(context), report_of(context)
        report.build_notes = ""
        path = track.destination(settings)
        course = read_course(context)
        if (untyped := course.untyped.by_object()) and not settings.skip_untyped:
            others = f" and {count(len(untyped) - 1, 'other object')}" if len(untyped) > 1 else ""
            raise ValueError(
                f"faces of {next(iter(untyped))}{others} have no type; Check lists them. "
                "Assign a type, or tick Skip Faces with No Type"
            )
        built = track.build(settings, course.mesh)
        settings.replaced = _at_stake(settings)

        summary = f"Built {count(built.prism_count, 'prism')} into {path.name}"
        changes = [f"{change.action}: {count(len(change.prisms), 'triangle')}" for change in built.changes]
        warnings = course.mesh.warnings + built.warnings
        report.build_notes = "\n".join([summary, *map(reword, changes + warnings)])
        if warnings:
            self.report({"WARNING"}, f"{summary}, with {count(len(warnings), 'warning')}")
        else:
            self.report({"INFO"}, summary)


def question(context: Context) -> tuple[str, str] | None:
    """Ask before the first build over a file. The two widths show up a wrong scale or a wrong track."""
    settings = settings_of(context)
    path = track.destination(settings)
    if not track.file_of(path).exists() or _at_stake(settings) == settings.replaced:
        return None
    new = _width(read_course(context).mesh)
    try:
        message = f"Its KCL is {_width(kcol.Mesh.open(path)):,.0f} units wide, and the new one is {new:,.0f}."
    except (OSError, ValueError):
        message = "It holds no KCL that can be read."
    if (original := track.copied_archive(settings)) is not None:
        return f"Replace all of {path.name} with a copy of {original.name}?", message
    return f"Replace the collision in {path.name}?", message


def _at_stake(settings: Settings) -> str:
    """Identify what a build replaces. A copy replaces a whole archive, with any edits since the last build."""
    path = track.destination(settings)
    return str(path) if track.copied_archive(settings) is None else f"{path} {path.stat().st_mtime_ns}"


def _width(mesh: kcol.Mesh) -> float:
    low, high = mesh.bounds
    return float((high - low).max())


CLASSES = (Check, Build)
