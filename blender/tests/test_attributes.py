"""The picker, and the names that give attributes."""

from pathlib import Path
from typing import Any

import bmesh
import pytest

from support import activate, add, blender, build, check, choose, floor, report, settings


@pytest.fixture
def picker() -> Any:
    picker = blender.context.window_manager.kcol_picker
    picker.hex = "0"
    return picker


def test_names_and_the_number_agree(picker: Any) -> None:
    picker.type, picker.variant, picker.soft = "wall", "wood", True
    assert picker.hex == "806C"
    picker.hex = "0x3230"
    assert (picker.type, picker.variant, picker.light, picker.wheel_depth) == ("fall-boundary", "water", 2, 2)
    assert (picker.trickable, picker.reject, picker.soft) == (True, False, False)
    picker.hex = "12345"
    assert picker.hex == "3230"


def test_objects_are_given_an_attribute(picker: Any, tmp_path: Path) -> None:
    activate(add("Lawn", (floor(), "grass"), (floor(40), "road_F0000")))
    add("Road", (floor(80), "road_F0000"))
    picker.type, picker.trickable = "off-road", True
    blender.ops.kcol.assign()
    assert build(tmp_path).attributes.tolist() == [0x2003] * 4 + [0] * 2


def test_only_the_selected_faces_are_given_it_and_it_can_be_picked_again(picker: Any, tmp_path: Path) -> None:
    road = add("ROAD_00_F0060", (floor(), ""), (floor(40), ""))
    activate(road)
    blender.ops.object.mode_set(mode="EDIT")
    blender.ops.mesh.select_all(action="DESELECT")
    with pytest.raises(RuntimeError, match="Select the faces"):
        blender.ops.kcol.assign()
    list(bmesh.from_edit_mesh(road.data).faces)[1].select_set(True)
    blender.ops.kcol.pick()
    assert picker.hex == "0060"
    picker.type, picker.variant = "boost-ramp", "one-flip"
    blender.ops.kcol.assign()
    picker.hex = "0"
    blender.ops.kcol.pick()
    assert picker.hex == "0027"
    assert build(tmp_path).attributes.tolist() == [0x60, 0x60, 0x27, 0x27]
    assert blender.context.mode == "EDIT_MESH"


def test_mkw_utilities_names_win_over_its_stale_colours(tmp_path: Path) -> None:
    add("OFFROAD_03_F0003.001", (floor(), "_00_F0000"))
    assert build(tmp_path).attributes.tolist() == [3, 3]
    assert "Names disagree: object `OFFROAD_03_F0003.001`" in report().build_notes
    assert "--" not in report().build_notes


def test_a_flag_file_gives_attributes_and_drops_faces(tmp_path: Path) -> None:
    add("Ground", (floor(z=90), "sky"), (floor(z=-5), "sand"))
    (tmp_path / "names.flag").write_text("sand = 0x0002\nsky = -1\n")
    settings().flags = str(tmp_path / "names.flag")
    assert build(tmp_path).attributes.tolist() == [2, 2]
    check()
    assert choose("below_zero").faces["Ground"][..., 2].max() == -5


def test_faces_with_no_type_are_an_error_until_they_are_skipped(tmp_path: Path) -> None:
    add("Cutter", (floor(z=50), "Material"))
    with pytest.raises(RuntimeError, match="No face in Collision has a type"):
        check()
    add("Road", (floor(), "road_F0000"))
    assert check()[0] == "no_type"
    assert choose("no_type").objects == "Cutter"
    assert not blender.ops.kcol.toggle_intended.poll()
    with pytest.raises(RuntimeError, match="Faces of Cutter have no type"):
        build(tmp_path)
    assert not (tmp_path / "course.kcl").exists()
    settings().skip_untyped = True
    assert "no_type" not in check()
    assert build(tmp_path).prism_count == 2
