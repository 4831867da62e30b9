"""kcol in Blender: import, check and build the collision of Mario Kart tracks.

The package `kcol`, whose wheel is inside the extension, does all that concerns collision. These modules only carry
meshes and findings between it and Blender.
"""

import bpy

from . import findings, importer, jobs, overlay, panels, picker, settings

CLASSES = (*settings.CLASSES, *picker.CLASSES, *findings.CLASSES, *importer.CLASSES, *jobs.CLASSES, *panels.CLASSES)

POINTERS = (
    (bpy.types.Scene, "kcol", settings.Settings),
    (bpy.types.Scene, "kcol_report", findings.Report),
    (bpy.types.WindowManager, "kcol_picker", picker.Picker),
)


def register() -> None:
    """Add the extension to Blender."""
    for each in CLASSES:
        bpy.utils.register_class(each)
    for owner, name, group in POINTERS:
        setattr(owner, name, bpy.props.PointerProperty(type=group))  # type: ignore[func-returns-value]
    bpy.types.TOPBAR_MT_file_import.append(importer.draw_menu_item)
    overlay.register()


def unregister() -> None:
    """Undo `register`."""
    overlay.unregister()
    bpy.types.TOPBAR_MT_file_import.remove(importer.draw_menu_item)
    for owner, name, _ in POINTERS:
        delattr(owner, name)
    for each in reversed(CLASSES):
        bpy.utils.unregister_class(each)
