"""The kcol tab of the 3D view's sidebar."""

import textwrap
from typing import Any

from bpy.types import Context, Panel, UILayout, UIList

from . import track
from .findings import Place, RemoveMark, Report, ShowPlace, ToggleIntended, report_of
from .importer import Import
from .jobs import Build, Check
from .picker import Assign, Pick, picker_of
from .settings import settings_of
from .wording import count, reword, title

# At an interface scale of 1, in pixels.
LETTER_WIDTH, MARGINS = 6.2, 55


def _paragraphs(layout: UILayout | None, context: Context, text: str) -> None:
    """Draw lines of text. Blender's labels do not wrap."""
    letters = (context.region.width / context.preferences.system.ui_scale - MARGINS) / LETTER_WIDTH
    for paragraph in text.splitlines():
        column = layout.column(align=True)
        column.scale_y = 0.8
        for line in textwrap.wrap(paragraph, max(int(letters), 10)):
            column.label(text=line, translate=False)


def _form(layout: UILayout | None) -> UILayout:
    column = layout.column()
    column.use_property_split = True
    column.use_property_decorate = False
    return column


class SidebarPanel(Panel):
    """A panel of the tab."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "kcol"


class TrackPanel(SidebarPanel):
    """The model, the track, and the two buttons."""

    bl_idname = "KCOL_PT_track"
    bl_label = "Track"

    def draw(self, context: Context) -> None:
        settings = settings_of(context)
        if settings.collection is None:
            self.layout.operator(Import.bl_idname, icon="IMPORT")
        form = _form(self.layout)
        form.prop(settings, "collection")
        form.prop(settings, "track")
        buttons = self.layout.row(align=True)
        buttons.scale_y = 1.4
        buttons.operator(Check.bl_idname, icon="VIEWZOOM")
        buttons.operator(Build.bl_idname, icon="EXPORT")
        if notes := report_of(context).build_notes:
            _paragraphs(self.layout.box(), context, notes)


class OptionsPanel(SidebarPanel):
    """The settings that most tracks leave alone."""

    bl_idname = "KCOL_PT_options"
    bl_label = "Options"
    bl_parent_id = TrackPanel.bl_idname
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        settings = settings_of(context)
        form = _form(self.layout)
        for name in ("game", "units_per_metre", "output", "flags"):
            form.prop(settings, name)
        if settings.is_wii:
            form.prop(settings, "kmp")
            form.prop(settings, "bean_corners")
        self.layout.prop(settings, "drop_slivers")
        self.layout.prop(settings, "skip_untyped")


class AttributePanel(SidebarPanel):
    """The picker."""

    bl_idname = "KCOL_PT_attribute"
    bl_label = "Attribute"

    def draw(self, context: Context) -> None:
        picker = picker_of(context)
        form = _form(self.layout)
        if settings_of(context).is_wii:
            for name in ("type", "variant", "light", "wheel_depth"):
                form.prop(picker, name)
            bits = self.layout.row(align=True)
            for name in ("trickable", "reject", "soft"):
                bits.prop(picker, name, toggle=True)
        row = self.layout.row(align=True)
        row.prop(picker, "hex", text="")
        row.operator(Pick.bl_idname, icon="EYEDROPPER")
        row.operator(Assign.bl_idname)


class PlaceList(UIList):
    """The findings, a row for each place."""

    bl_idname = "KCOL_UL_places"

    def draw_item(  # type: ignore[override]
        self, context: Context, layout: UILayout, report: Report, place: Place, _icon: int, _owner: Any, _name: str
    ) -> None:
        row = layout.split(factor=0.72)
        row.active = place.needs_attention
        icon: Any = "CHECKMARK" if place.is_intended else "CANCEL" if place.is_error else "ERROR"
        row.label(text=title(place.kind) + (f" ({place.count})" if place.count > 1 else ""), icon=icon)
        row.label(text=place.objects or "KMP", translate=False)

    def filter_items(self, context: Context, data: Any, property: str) -> Any:
        report: Report = data
        wanted = self.filter_name.lower()

        def is_listed(place: Place) -> bool:
            is_match = wanted in f"{title(place.kind)} {place.objects}".lower()
            return is_match and (report.show_all or place.needs_attention)

        return [self.bitflag_filter_item if is_listed(place) else 0 for place in report.places], []


class FindingsPanel(SidebarPanel):
    """What the last check found."""

    bl_idname = "KCOL_PT_findings"
    bl_label = "Findings"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return report_of(context).is_checked

    def draw(self, context: Context) -> None:
        report = report_of(context)
        pressing = sum(place.needs_attention for place in report.places)
        row = self.layout.row()
        row.label(text=f"{count(pressing, 'place')} to look at")
        row.prop(report, "show_all", text=f"Show All {len(report.places)}")
        self.layout.template_list(PlaceList.bl_idname, "", report, "places", report, "index", rows=6)
        if (place := report.chosen) is not None:
            box = self.layout.box()
            if place.is_stale:
                box.label(text="Changed since the check", icon="INFO")
            _paragraphs(box, context, f"{place.message}.\n{place.cure}.")
            icon: Any = "CHECKBOX_HLT" if place.is_intended else "CHECKBOX_DEHLT"
            buttons = box.row(align=True)
            buttons.operator(ShowPlace.bl_idname, icon="RESTRICT_SELECT_OFF")
            buttons.operator(ToggleIntended.bl_idname, icon=icon, depress=place.is_intended)
        _paragraphs(self.layout, context, report.check_notes)


class MarksPanel(SidebarPanel):
    """The places that are marked as intended."""

    bl_idname = "KCOL_PT_marks"
    bl_label = "Marks"
    bl_parent_id = FindingsPanel.bl_idname
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return len(report_of(context).marks) > 0

    def draw(self, context: Context) -> None:
        for index, mark in enumerate(report_of(context).marks):
            row = self.layout.row()
            row.label(text="{} at {:.0f}, {:.0f}, {:.0f}".format(title(mark.kind), *mark.position))
            button: Any = row.operator(RemoveMark.bl_idname, text="", icon="X", emboss=False)
            button.index = index


class KmpPanel(SidebarPanel):
    """Which parts of the KMP are drawn."""

    bl_idname = "KCOL_PT_kmp"
    bl_label = "KMP"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return settings_of(context).is_wii

    def draw(self, context: Context) -> None:
        settings = settings_of(context)
        if isinstance(reason := track.read_kmp(settings), str):
            _paragraphs(self.layout, context, reword(reason))
            return
        grid = self.layout.grid_flow(row_major=True, columns=2, align=True)
        for name in ("show_routes", "show_checkpoints", "show_respawns", "show_numbers"):
            grid.prop(settings, name, toggle=True)


CLASSES = (TrackPanel, OptionsPanel, AttributePanel, PlaceList, FindingsPanel, MarksPanel, KmpPanel)
