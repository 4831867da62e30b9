"""Opening, building, checking and exporting."""

import errno
import pickle
from pathlib import Path

import numpy as np
import pytest

import kcol
from support import ROAD, ROOT, TRIANGLES, VERTICES, WALL, bits


def test_a_mesh_gives_its_triangles_back() -> None:
    mesh = kcol.Mesh(VERTICES, [*TRIANGLES, [0, 0, 1]], [ROAD, WALL, 7])
    np.testing.assert_equal(mesh.triangles, [*np.array(VERTICES)[TRIANGLES], np.full((3, 3), np.nan)])
    np.testing.assert_equal(mesh.normals, [[0, 1, 0], [1, 0, 0], [np.nan] * 3])
    assert (mesh.attributes.tolist(), mesh.bounds.tolist()) == ([ROAD, WALL, 7], [[0, 0, 0], [700, 700, 700]])
    assert (mesh.dialect, mesh.path, mesh.sphere_radius, mesh.thickness, mesh.wii_types) == (None, None, None, 0, False)
    assert repr(mesh) == "<kcol.Mesh: 3 triangle(s)>"


def test_settings_change_answers() -> None:
    sunk, cornered = [100, -80, 100, 50], [30, 40, 100, 50]
    assert len(kcol.Mesh(VERTICES, TRIANGLES).contacts(sunk, "still")) == 0
    assert len(kcol.Mesh(VERTICES, TRIANGLES, thickness=100).contacts(sunk, "still")) == 1
    for surfaces, floor in (None, 0), (kcol.BySlope(up=(1, 0, 0)), 1), (kcol.ByType(floor="wall"), 1):
        mesh = kcol.Mesh(VERTICES, TRIANGLES, [ROAD, WALL], surfaces=surfaces)
        assert mesh.response(mesh.contacts(cornered, "still")).floor.prism == floor


def test_a_file_and_its_bytes_are_the_same_mesh(demo: kcol.Mesh) -> None:
    assert (demo.path, demo.dialect, demo.models, demo.wii_types) == (ROOT / "data/demo.kcl", "wii", 1, True)
    assert repr(demo) == f"<kcol.Mesh: {demo.prism_count} wii prism(s) from {str(demo.path)!r}>"
    again = kcol.Mesh.from_bytes(bytearray((ROOT / "data/demo.kcl").read_bytes()))
    assert bits(again.triangles) == bits(demo.triangles)


def test_a_missing_file_is_named(corner: kcol.Mesh, tmp_path: Path) -> None:
    missing = tmp_path / "no folder" / "kürs.kcl"
    for call in kcol.Mesh.open, corner.build, corner.export:
        with pytest.raises(FileNotFoundError) as caught:
            call(missing)
        assert (caught.value.errno, caught.value.filename) == (errno.ENOENT, str(missing))
    with pytest.raises((IsADirectoryError, PermissionError)):
        kcol.Mesh.open(tmp_path)


def test_a_damaged_file_gets_the_librarys_message(tmp_path: Path) -> None:
    path = tmp_path / "cut.kcl"
    path.write_bytes((ROOT / "data/demo.kcl").read_bytes()[:5000])
    with pytest.raises(ValueError, match=r"cut\.kcl: byte 0x"):
        kcol.Mesh.open(path)


def test_a_model_reports_its_names(tmp_path: Path) -> None:
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 0 0 700\nv 700 0 0\ng ice\nf 1 2 3\ng other\nf 1 3 2\n")
    (tmp_path / "b.flag").write_text("ice = 0x0005\n")
    mesh = kcol.Mesh.open(tmp_path / "a.obj", flags=tmp_path / "b.flag")
    assert [(name.group, name.triangles, name.attribute) for name in mesh.names] == [("ice", 1, 5), ("other", 1, 0)]
    assert "`other`" in mesh.warnings[0]


def test_build_saves_and_reports(tmp_path: Path) -> None:
    model = kcol.Mesh([[0, 0, 0], [7, 0, 0], [0, 7, 0]], [[0, 0, 1], [0, 1, 2]])
    built = model.build(tmp_path / "a.kcl", scale=100, up="z", radius=120, thickness=40)
    assert (built.prism_count, built.degenerate, len(built.warnings)) == (1, [0], 1)
    assert built.data == (tmp_path / "a.kcl").read_bytes()
    course = kcol.Mesh.from_bytes(built.data)
    assert (course.sphere_radius, course.thickness, course.normals.tolist()) == (120, 40, [[0, 1, 0]])
    assert course.bounds.round().tolist() == [[0, 0, -700], [700, 0, 0]]


def test_a_kcl_keeps_its_dialect_and_its_game(corner: kcol.Mesh) -> None:
    for dialect in "ds", "gc", "odyssey", "deluxe":
        data = corner.build(dialect=dialect).data
        assert (kcol.Mesh.from_bytes(data).game, kcol.Mesh.from_bytes(data).build().data) == (dialect, data)
    named = pickle.loads(pickle.dumps(kcol.Mesh.from_bytes(data, dialect="odyssey")))
    assert (named.dialect, named.game) == ("switch", "odyssey")
    with pytest.raises(ValueError, match="odyssey or deluxe"):
        corner.build(dialect="switch")


def test_a_model_is_opened_at_its_scale_and_with_its_up() -> None:
    text = b"v 0 0 0\nv 7 0 0\nv 0 7 0\nf 1 2 3"
    data = kcol.Mesh.from_bytes(text).build(scale=100, up="z").data
    assert not kcol.Mesh.from_bytes(text, scale=100, up="z").diff(kcol.Mesh.from_bytes(data))
    with pytest.raises(ValueError, match="already in the game's units"):
        kcol.Mesh.from_bytes(data, scale=100)


def test_a_build_takes_the_options_of_a_fix(corner: kcol.Mesh) -> None:
    edits = [kcol.AttributeEdit(set=0x2000, types="road")]
    built = corner.build(move=(0, 5, 0), edits=edits)
    fixed = kcol.Mesh.from_bytes(corner.build().data).fix(move=(0, 5, 0), edits=edits)
    assert (built.data, list(built.changes)) == (fixed.built.data, fixed.changes)
    assert built.changes[0] == kcol.FixChange(action="set 0x2000", prisms=[0])


def test_an_export_opens_as_the_same_course(demo: kcol.Mesh, tmp_path: Path) -> None:
    exported = demo.export(tmp_path / "a.obj")
    assert exported == kcol.Exported(triangles=demo.prism_count, degenerate=[], warnings=[])
    again = kcol.Mesh.open(tmp_path / "a.obj")
    np.testing.assert_equal(again.attributes, demo.attributes)
    np.testing.assert_allclose(again.triangles, demo.triangles, atol=0.1)


def test_check_finds_holes_that_a_rebuild_mends(holed: Path) -> None:
    broken = kcol.Mesh.open(holed)
    mended, hole = kcol.Mesh.from_bytes(broken.build().data), broken.check().findings[0]
    assert str(hole).startswith(f"error: hole: prism {hole.prism} at ")
    assert hole.radius is not None
    sphere, previous = [*hole.position, hole.radius], hole.previous or [np.nan] * 3
    assert hole.prism not in broken.contacts(sphere, "moving", previous, game=True).prism
    assert hole.prism in mended.contacts(sphere, "moving", previous, game=True).prism
    assert all(finding.severity == "warning" for finding in mended.check().findings)


def test_options_choose_among_a_faces_names() -> None:
    model = b"v 0 0 0\nv 0 0 9\nv 9 0 0\ng sky\nf 1 2 3\ng wall_F000C\nusemtl road_F0020\nf 1 2 3"
    mesh = kcol.Mesh.from_bytes(model, prefer="group", skip_unflagged=True)
    assert list(mesh.attributes) == [0x0C]
    with pytest.raises(ValueError, match="group or material"):
        kcol.Mesh.from_bytes(model, prefer="colour")
