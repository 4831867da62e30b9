"""Writing archives, comparing courses and counting types."""

import pickle
import struct
from pathlib import Path

import pytest

import kcol
from support import ROAD, TRIANGLES, VERTICES


def u8_archive(kcl: bytes) -> bytes:
    """Return an archive of `course.kcl` and, after it, `notes`."""
    names = b"\0course.kcl\0notes\0".ljust(28, b"\0")
    nodes = struct.pack(">9I", 1 << 24, 0, 3, 1, 0x60, len(kcl), 12, 0x60 + len(kcl), 4)
    return struct.pack(">4I16x", 0x55AA382D, 0x20, 0x40, 0x60) + nodes + names + kcl + b"kept"


def test_a_build_goes_into_an_archive_in_its_dialect(corner: kcol.Mesh, tmp_path: Path) -> None:
    track, copy = tmp_path / "track.arc", tmp_path / "copy.arc"
    old = u8_archive(corner.build(dialect="3ds", scale=2).data)
    track.write_bytes(old)
    with pytest.raises(ValueError, match="build in 3ds"):
        corner.build(into=track, dialect="wii")
    with pytest.raises(ValueError, match="names an archive"):
        corner.build(track)
    kcol.Mesh.open(track).build(copy, scale=0.5)
    assert track.read_bytes() == old
    assert not corner.diff(kcol.Mesh.open(copy))

    built = corner.build(into=track, thickness=7)
    assert "had thickness 30" in built.warnings[0]
    assert kcol.Mesh.open(track).dialect == "3ds"
    assert track.read_bytes().endswith(b"kept")
    assert track.read_bytes() == kcol.replace_kcl(old, built.data)
    assert track.read_bytes() == kcol.replace_kcl(old, built.data, member="course.kcl")
    with pytest.raises(ValueError, match="not a KCL"):
        kcol.replace_kcl(old, built.data, member="notes")


def test_a_model_in_metres_and_a_stale_mesh_do_not_reach_the_archive(corner: kcol.Mesh, tmp_path: Path) -> None:
    track = tmp_path / "track.arc"
    track.write_bytes(u8_archive(corner.build().data))
    stale = kcol.Mesh.open(track)
    text = b"v 0 0 0\nv 0 0 7\nv 7 0 0\nf 1 2 3"
    with pytest.raises(ValueError, match="metres"):
        kcol.Mesh.from_bytes(text).build(into=track)
    kcol.Mesh.from_bytes(text).build(into=track, scale=1)
    pickle.loads(pickle.dumps(kcol.Mesh.from_bytes(text, scale=1))).build(into=track)
    with pytest.raises(OSError, match="changed since it was read"):
        stale.fix(track)
    assert kcol.Mesh.open(track).prism_count == 1


def test_mario_kart_8s_archive_is_written_from_nothing(corner: kcol.Mesh, tmp_path: Path) -> None:
    corner.build(tmp_path / "course_kcl.szs", dialect="deluxe")
    assert (tmp_path / "course_kcl.szs").read_bytes().startswith(b"Yaz0")
    assert not corner.diff(kcol.Mesh.open(tmp_path / "course_kcl.szs"))


def test_a_diff_names_what_changed(corner: kcol.Mesh) -> None:
    edited = kcol.Mesh([*VERTICES[:3], [0, 730, 0]], TRIANGLES[::-1], [0x802C, ROAD], wii_types=True)
    diff = corner.diff(edited)
    assert repr(diff) == "<kcol.Diff: 0 added, 0 removed, 1 moved, 1 changed, 1 unchanged>"
    assert (diff.moved[0].before.prism, diff.moved[0].after.prism, diff.moved[0].distance) == (1, 0, 30)
    assert pickle.loads(pickle.dumps(diff)) == diff
    assert not corner.diff(edited, tolerance=31).moved

    wall = edited.count_types()[1]
    assert (wall.name, wall.soft, wall.variants) == ("wall", 1, [kcol.VariantCount(number=1, name="rock", prisms=1)])
