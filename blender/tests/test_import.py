"""Importing a KCL or a track."""

import shutil
from pathlib import Path

import pytest

import kcol
from support import ROOT, archive, blender, build, settings, write_track

DEMO = ROOT / "data/demo.kcl"
TRIANGLE = [[0, 0, 0], [0, 0, 700], [700, 0, 0]]


@pytest.mark.parametrize("unit_scale", [1, 0.01])
def test_an_import_is_welded_and_builds_back_into_the_same_course(unit_scale: float, tmp_path: Path) -> None:
    blender.context.scene.unit_settings.scale_length = unit_scale
    blender.ops.kcol.import_track(filepath=str(DEMO))
    demo, meshes = kcol.Mesh.open(DEMO), [each.data for each in settings().collection.objects]
    assert sum(len(mesh.polygons) for mesh in meshes) == demo.prism_count
    assert sum(len(mesh.vertices) for mesh in meshes) < demo.prism_count
    assert not any(mesh.validate() for mesh in meshes)
    highest = max(vertex.co.z for mesh in meshes for vertex in mesh.vertices)
    assert highest * 100 * unit_scale == pytest.approx(demo.bounds[1, 1], abs=0.1)
    settings().bean_corners = "keep"
    assert not demo.diff(build(tmp_path))


def test_types_have_colours_and_triggers_have_objects_of_their_own(tmp_path: Path) -> None:
    corners = [TRIANGLE, TRIANGLE[::-1], TRIANGLE]
    kcol.Mesh(corners, attributes=[0x0C, 0x800C, 0x30], wii_types=True).build(tmp_path / "fence.kcl")
    blender.ops.kcol.import_track(filepath=str(tmp_path / "fence.kcl"))
    materials = {each.name: each.material_slots.keys() for each in settings().collection.objects}
    assert materials == {"fence": ["wall_F000C", "wall_F800C"], "fall-boundary": ["fall-boundary_F0030"]}
    assert not blender.data.meshes["fence"].validate()
    red, green, blue, alpha = blender.data.materials["wall_F000C"].diffuse_color
    assert red > 5 * max(green, blue)
    assert alpha == 1 > blender.data.materials["fall-boundary_F0030"].diffuse_color[3]


def test_only_the_first_import_chooses_the_collection_and_the_track(tmp_path: Path) -> None:
    track = write_track(tmp_path)
    settings().track = ""
    blender.ops.kcol.import_track(filepath=str(track))
    materials = len(blender.data.materials)
    blender.ops.kcol.import_track(filepath=str(DEMO))
    assert (settings().collection.name, settings().track) == ("track", str(track))
    assert len(blender.data.materials) == materials


def test_a_script_can_import_from_the_working_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    shutil.copy(DEMO, tmp_path)
    blender.ops.kcol.import_track(filepath="demo.kcl")
    assert settings().track == str(tmp_path / "demo.kcl")


def test_another_game_keeps_its_dialect_scale_and_header(tmp_path: Path) -> None:
    kcol.Mesh([TRIANGLE], attributes=0x41).build(tmp_path / "old.kcl", dialect="deluxe", thickness=17, radius=20)
    shutil.copy(tmp_path / "old.kcl", tmp_path / "course.kcl")
    blender.ops.kcol.import_track(filepath=str(tmp_path / "course.kcl"))
    assert (settings().game, settings().units_per_metre) == ("deluxe", 10)
    assert blender.data.objects["course"].material_slots.keys() == ["COL_0041"]
    new = build(tmp_path)
    assert (new.game, new.thickness, new.sphere_radius) == ("deluxe", 17, 20)
    assert not new.diff(kcol.Mesh.open(tmp_path / "old.kcl"))
    settings().game = "wii"
    with pytest.raises(RuntimeError, match="for another game"):
        build(tmp_path)


def test_a_kcl_is_chosen_among_several_and_built_back(tmp_path: Path) -> None:
    kcl, path = kcol.Mesh([TRIANGLE], wii_types=True).build().data, tmp_path / "objects.szs"
    path.write_bytes(archive({"door.kcl": kcl, "lift.kcl": kcl}))
    with pytest.raises(RuntimeError, match=r"lift\.kcl"):
        blender.ops.kcol.import_track(filepath=str(path))
    blender.ops.kcol.import_track(filepath=str(path), member="lift.kcl")
    blender.data.objects["lift"].location.z = 2
    blender.ops.kcol.build()
    assert [kcol.Mesh.open(path / name).bounds[0, 1] for name in ("door.kcl", "lift.kcl")] == [0, 200]


@pytest.mark.parametrize(("name", "message"), [("missing.kcl", "missing.kcl: "), ("demo.obj", "is a model")])
def test_a_wrong_file_gets_a_message_and_changes_nothing(name: str, message: str) -> None:
    with pytest.raises(RuntimeError, match=message) as error:
        blender.ops.kcol.import_track(filepath=str(ROOT / "data" / name))
    assert "Traceback" not in str(error.value)
    assert len(blender.data.collections) == 0
