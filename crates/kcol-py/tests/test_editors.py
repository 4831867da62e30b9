"""What an editor such as Blender needs: names, attributes by field, a welded mesh and a KMP's points."""

import struct
from pathlib import Path

import numpy as np
import pytest

import kcol
from support import ROOT

CORNERS = [[[0, height, 0], [0, height, 700], [700, height, 0]] for height in (0, 100, 200)]


def test_names_give_attributes_as_in_a_file(tmp_path: Path) -> None:
    names = [("WALL_0C_F000C", "_00_F0000"), ("Sky", ""), ("Lawn", "grass_F0003")]
    model = kcol.Mesh.from_named(CORNERS, names, [2, 1, 0])
    assert (model.attributes.tolist(), model.wii_types) == ([3, 0, 0x0C], True)
    assert [name.matched for name in model.names] == [True, False, True]
    assert kcol.Mesh.from_named(CORNERS, names, [2, 1, 0], skip_unflagged=True).attributes.tolist() == [3, 0x0C]
    (tmp_path / "names.flag").write_text("Sky = 0x0010")
    assert kcol.Mesh.from_named(CORNERS, names, [2, 1, 0], flags=tmp_path / "names.flag").attributes[1] == 0x10


@pytest.mark.parametrize("indices", [[0, 0], [0, 0, 1]])
def test_each_triangle_needs_one_of_the_names(indices: list[int]) -> None:
    with pytest.raises(ValueError, match="each of the 3 triangles one index among the 1 names"):
        kcol.Mesh.from_named(CORNERS, [("Road", "")], indices)


@pytest.mark.parametrize("wii_types", [True, False])
def test_every_attribute_comes_back_from_its_materials_name(wii_types: bool) -> None:
    numbers = np.arange(1 << 16)
    names = [("", kcol.material_name(number, wii_types=wii_types)) for number in numbers]
    assert (kcol.Mesh.from_named(np.zeros((len(names), 3, 3)), names, numbers).attributes == numbers).all()


def test_an_attribute_is_taken_apart_and_put_together() -> None:
    wall = kcol.Attribute(type=0x0C, variant=3, light=2, wheel_depth=1, soft=True)
    assert (int(wall), kcol.Attribute.from_number(0x8A6C)) == (0x8A6C, wall)
    assert [int(kcol.Attribute.from_number(1 << bit)) for bit in range(16)] == [1 << bit for bit in range(16)]
    assert (kcol.type_name(wall), kcol.variant_names(wall)[wall.variant]) == ("wall", "wood")
    assert kcol.type_color(wall) == kcol.type_color(0x0C) != kcol.type_color(0)
    with pytest.raises(ValueError, match="from 0 to 7"):
        kcol.Attribute(variant=8)


def test_a_welded_kcl_is_the_same_course_with_its_models_vertices(demo: kcol.Mesh) -> None:
    welded = demo.weld()
    assert not demo.diff(kcol.Mesh(welded.vertices, welded.triangles, welded.attributes))
    assert len(welded.vertices) == len(kcol.Mesh.open(ROOT / "data/demo.obj").weld().vertices)
    assert kcol.Mesh([CORNERS[0], [[0, 0, 0]] * 3]).weld().degenerate == [1]


def test_a_kmp_has_its_points_and_their_links(tmp_path: Path) -> None:
    checkpoints = struct.pack(">4sHH4f4B4f4B", b"CKPT", 2, 0, 1, 2, 3, 4, 0, 0, 255, 1, 5, 6, 7, 8, 0, 255, 0, 255)
    group = struct.pack(">4sHH14B2x", b"CKPH", 1, 0, 0, 2, *[0] * 12)
    respawn = struct.pack(">4sHH6f4x", b"JGPT", 1, 0, 1, 2, 3, 0, 90, 0)
    data = struct.pack(">4sIHH4I", b"RKMD", 136, 3, 28, 2520, 0, 48, 72) + checkpoints + group + respawn
    kmp = kcol.Kmp.from_bytes(data)
    assert kmp.checkpoints == [
        kcol.Checkpoint(ends=((1, 2), (3, 4)), respawn=0, key=0, next=[1]),
        kcol.Checkpoint(ends=((5, 6), (7, 8)), respawn=0, key=None, next=[0]),
    ]
    assert (kmp.respawns[0].position, kmp.enemy_route) == ((1, 2, 3), [])
    assert kmp.respawns[0].forward == pytest.approx((1, 0, 0), abs=1e-6)
    (tmp_path / "course.kmp").write_bytes(data)
    assert kcol.Kmp.open(tmp_path / "course.kmp") == kmp
    with pytest.raises(ValueError, match="not a KMP"):
        kcol.Kmp.open(ROOT / "data/demo.kcl")
