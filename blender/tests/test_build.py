"""What a build takes from the scene, and where it puts it."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import kcol
from support import (
    CLIFF,
    ROOT,
    activate,
    add,
    blender,
    build,
    floor,
    module,
    new_collection,
    report,
    settings,
    write_track,
)

ROAD = "road_F0000"


def faces_up(mesh: kcol.Mesh) -> bool:
    return bool(np.allclose(mesh.normals, [0, 1, 0]))


@pytest.mark.parametrize(
    ("system", "unit_scale", "units_per_metre", "scale"),
    [("METRIC", 1, 100, 100), ("METRIC", 0.5, 100, 50), ("NONE", 0.5, 100, 100), ("METRIC", 1, 1, 1)],
)
def test_units_and_up(system: str, unit_scale: float, units_per_metre: float, scale: float, tmp_path: Path) -> None:
    add("Road", (floor(), ROAD)).location = (1, -2, 3)
    blender.context.scene.unit_settings.system = system
    blender.context.scene.unit_settings.scale_length = unit_scale
    settings().units_per_metre = units_per_metre
    built = build(tmp_path)
    assert np.allclose(built.bounds / scale, [[1, 13, 2], [41, 13, 42]])
    assert faces_up(built)


def test_only_the_collection_and_those_inside_it_count(tmp_path: Path) -> None:
    add("Road", (floor(), ROAD))
    add("Inner", (floor(40), ROAD), into=new_collection("Inner", settings().collection))
    add("Scenery", (floor(80), ROAD), into=new_collection("Scenery"))
    settings().collection.objects.link(blender.data.objects.new("Empty", None))
    assert build(tmp_path).bounds[:, 0] == pytest.approx([0, 8000], abs=0.01)


@pytest.mark.parametrize("way", ["eye", "monitor", "collection's eye", "collection's monitor", "excluded", "all"])
def test_hidden_objects_count_with_their_modifiers_and_stay_hidden(way: str, tmp_path: Path) -> None:
    add("Road", (floor(), ROAD))
    inner = new_collection("Boundaries", settings().collection)
    fall = add("Fall", (floor(z=1), "fall_F0010"), into=inner)
    layer = blender.context.view_layer.layer_collection.children["Collision"].children["Boundaries"]
    fall.hide_set(way in ("eye", "all"))
    fall.hide_viewport = way in ("monitor", "all")
    layer.hide_viewport = way in ("collection's eye", "all")
    inner.hide_viewport = way in ("collection's monitor", "all")
    layer.exclude = way in ("excluded", "all")
    fall.modifiers.new("Array", "ARRAY").count = 3
    fall.location.x = 100

    def state() -> Any:
        flags = [fall.hide_get(), fall.hide_viewport, layer.hide_viewport, inner.hide_viewport, layer.exclude]
        return flags, blender.data.collections.keys(), fall.visible_get()

    before = state()
    built = build(tmp_path)
    assert built.attributes.tolist() == [0x10] * 6 + [0] * 2
    assert built.bounds[1, 0] == pytest.approx(22000)
    assert state() == before
    assert not fall.visible_get()


def test_an_object_that_a_driver_disables_counts(tmp_path: Path) -> None:
    add("Road", (floor(), ROAD))
    fall = add("Fall", (floor(z=1), "fall_F0010"))
    curve = fall.driver_add("hide_viewport")
    curve.driver.expression = "1"
    blender.context.view_layer.update()
    assert build(tmp_path).attributes.tolist() == [0x10, 0x10, 0, 0]
    assert fall.hide_viewport
    assert not curve.mute


def test_mirrored_objects_keep_their_fronts(tmp_path: Path) -> None:
    add("Scaled", (floor(), ROAD)).scale.x = -1
    add("Twice", (floor(40), ROAD)).scale = (-1, -1, 1)
    add("Modified", (floor(80), ROAD)).modifiers.new("Mirror", "MIRROR")
    child = add("Child", (floor(120), ROAD))
    child.parent = blender.data.objects["Scaled"]
    built = build(tmp_path)
    assert built.prism_count == 10
    assert built.bounds[:, 0] == pytest.approx([-16000, 12000])
    assert faces_up(built)


def test_instances_count_under_the_names_of_their_originals(tmp_path: Path) -> None:
    parts = blender.data.collections.new("Parts")
    add("OFFROAD_03_F0003", (floor(), ""), into=parts).hide_viewport = True
    for sign in (1, -1):
        instance = blender.data.objects.new("Instance", None)
        instance.instance_type, instance.instance_collection, instance.scale.x = "COLLECTION", parts, sign
        settings().collection.objects.link(instance)
    built = build(tmp_path)
    assert built.attributes.tolist() == [3] * 4
    assert built.bounds[:, 0] == pytest.approx([-4000, 4000])
    assert faces_up(built)


@pytest.mark.parametrize("slots", [0, 2])
def test_a_curve_with_faces_counts_once(slots: int, tmp_path: Path) -> None:
    add("Road", (floor(), ROAD))
    curve = blender.data.curves.new("Fence", "CURVE")
    curve.extrude = 2
    points = curve.splines.new("POLY").points
    points.add(1)
    points[1].co = (40, 0, 0, 1)
    fence = blender.data.objects.new("Fence", curve)
    settings().collection.objects.link(fence)
    for slot in range(slots):
        curve.materials.append(blender.data.materials[ROAD])
        fence.active_material_index = slot
    activate(fence)
    blender.context.window_manager.kcol_picker.hex = "000C"
    blender.ops.kcol.assign()
    assert build(tmp_path).attributes.tolist() == [0x0C, 0x0C, 0, 0]


def test_an_edit_counts_before_edit_mode_is_left(tmp_path: Path) -> None:
    activate(add("Road", (floor(), ROAD)))
    blender.ops.object.mode_set(mode="EDIT")
    blender.ops.mesh.select_all(action="SELECT")
    blender.ops.mesh.subdivide()
    assert build(tmp_path).prism_count == 8
    assert blender.context.mode == "EDIT_MESH"


def test_a_build_goes_into_the_track_with_bean_corners_softened(tmp_path: Path) -> None:
    add("Road", (floor(), ROAD), (CLIFF, "cliff_F000C"))
    track = write_track(tmp_path)
    kmp = kcol.Kmp.open(track)
    blender.ops.kcol.build()
    assert 0x800C in kcol.Mesh.open(track).attributes
    assert "bean_corner" not in [place.kind for place in kcol.Mesh.open(track).check().places]
    assert kcol.Kmp.open(track) == kmp
    assert b"the visible model" in track.read_bytes()
    assert report().build_notes.startswith("Built 4 prisms into track.szs\nSoftened bean corners: ")

    settings().bean_corners = "keep"
    blender.ops.kcol.build()
    assert kcol.Mesh.open(track).attributes.tolist() == [0, 0, 0x0C, 0x0C]
    assert "set Bean Corners to Soften" in report().build_notes


def test_a_stray_vertex_is_named_with_its_cure_and_can_be_dropped(tmp_path: Path) -> None:
    add("Road", (floor(), ROAD), (floor(40), ROAD), (floor(80), ROAD)).data.vertices[-1].co.x = 1e8
    with pytest.raises(RuntimeError, match=r"stray triangles?; .* \(Drop Slivers\)"):
        build(tmp_path)
    settings().drop_slivers = True
    assert build(tmp_path).bounds[1, 0] == pytest.approx(12000)


def test_save_as_leaves_the_track_alone_and_may_be_relative(tmp_path: Path) -> None:
    add("Road", (floor(), ROAD))
    old = write_track(tmp_path).read_bytes()
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    settings().track, settings().output = "//track.szs", "//new.szs"
    blender.ops.kcol.build()
    assert (tmp_path / "track.szs").read_bytes() == old
    assert kcol.Mesh.open(tmp_path / "new.szs").prism_count == 2


def test_a_relative_path_that_was_saved_on_windows_works(tmp_path: Path) -> None:
    add("Road", (floor(), ROAD))
    (tmp_path / "コース").mkdir()
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    settings().track = r"//コース\course.kcl"
    blender.ops.kcol.build()
    assert kcol.Mesh.open(tmp_path / "コース/course.kcl").prism_count == 2


@pytest.mark.parametrize("path", ["//course.kcl", "course.kcl", r"C:\tracks\course.kcl", "~old.kcl"])
def test_nothing_is_built_into_the_working_folder(path: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    add("Road", (floor(), ROAD))
    settings().track = path
    with pytest.raises(RuntimeError, match=r"^Error: The path "):
        blender.ops.kcol.build()
    assert list(tmp_path.iterdir()) == []
    blender.ops.kcol.check()
    assert path in report().check_notes


def question() -> Any:
    return module("jobs").question(blender.context)


@pytest.mark.parametrize("change", ["import", "game"])
def test_a_build_asks_again_for_another_model_or_scale(change: str, tmp_path: Path) -> None:
    add("Road", (floor(), ROAD))
    build(tmp_path)
    assert question() is None
    if change == "import":
        blender.data.collections.remove(settings().collection)
        blender.ops.kcol.import_track(filepath=str(ROOT / "data/demo.kcl"))
    else:
        settings().game = "ds"
    assert "course.kcl" in question()[0]


def test_save_as_asks_before_it_loses_edits_to_its_archive(tmp_path: Path) -> None:
    add("Road", (floor(), ROAD))
    write_track(tmp_path)
    settings().output = str(tmp_path / "new.szs")
    blender.ops.kcol.build()
    assert question() is None
    os.utime(tmp_path / "new.szs", (0, 0))
    assert question()[0] == "Replace all of new.szs with a copy of track.szs?"


def test_the_first_build_over_a_file_asks(tmp_path: Path) -> None:
    add("Road", (floor(), ROAD))
    write_track(tmp_path)
    title, message = question()
    assert "track.szs" in title
    assert "the new one is 4,000" in message
    blender.ops.kcol.build()
    assert question() is None
    settings().output = str(tmp_path / "new.szs")
    assert question() is None
    (tmp_path / "new.szs").write_bytes(b"something else")
    assert "holds no KCL" in question()[1]


def test_what_is_missing_or_damaged_gets_a_message(tmp_path: Path) -> None:
    def refusal() -> str:
        with pytest.raises(RuntimeError) as error:
            blender.ops.kcol.build()
        assert "Traceback" not in str(error.value)
        return str(error.value)

    assert "Choose the track" in refusal()
    track = tmp_path / "track.szs"
    settings().track = f'"{track}"'
    assert "Choose the collection" in refusal()
    settings().collection = new_collection("Collision")
    assert "has no faces" in refusal()
    add("Road", (floor(), ROAD))
    assert f"{track}: " in refusal()
    track.write_bytes(b"Yaz0, but no more")
    assert "track.szs" in refusal()
    assert track.read_bytes() == b"Yaz0, but no more"


@pytest.mark.parametrize("way", ["eye", "monitor"])
def test_an_object_that_was_hidden_in_edit_mode_counts_with_its_edits(way: str, tmp_path: Path) -> None:
    road = add("Road", (floor(), ROAD))
    activate(road)
    blender.ops.object.mode_set(mode="EDIT")
    blender.ops.mesh.select_all(action="SELECT")
    blender.ops.mesh.subdivide()
    road.hide_set(way == "eye")
    road.hide_viewport = way == "monitor"
    assert build(tmp_path).prism_count == 8
    assert not road.visible_get()
