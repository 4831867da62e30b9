"""Undo in Edit Mode, whose steps hold only the mesh unless the extension asks for more."""

from pathlib import Path

from support import activate, add, blender, build, check, choose, floor, report

# A script's call has no step in the history without these.
AS_A_BUTTON = ("EXEC_DEFAULT", True)


def leave_edit_mode_and_undo_that() -> None:
    blender.ops.object.editmode_toggle(*AS_A_BUTTON)
    blender.ops.ed.undo()
    assert blender.context.mode == "EDIT_MESH"


def test_undoing_a_later_step_keeps_an_attribute(tmp_path: Path) -> None:
    activate(add("Road", (floor(), "road_F0000")))
    add("Grass", (floor(40), "off-road_F0003"))
    blender.ops.ed.undo_push()
    blender.ops.object.editmode_toggle(*AS_A_BUTTON)
    blender.ops.mesh.select_all(action="SELECT")
    blender.context.window_manager.kcol_picker.hex = "0003"
    blender.ops.kcol.assign(*AS_A_BUTTON)
    leave_edit_mode_and_undo_that()
    assert build(tmp_path).attributes.tolist() == [3] * 4


def test_undoing_a_later_step_keeps_a_mark() -> None:
    add("Road", (floor(z=-5), "road_F0000"))
    check()
    blender.ops.ed.undo_push()
    choose("below_zero")
    blender.ops.kcol.toggle_intended(*AS_A_BUTTON)
    leave_edit_mode_and_undo_that()
    assert len(report().marks) == 1
    blender.ops.ed.undo()
    assert len(report().marks) == 0
