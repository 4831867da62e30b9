"""Levels as an editor saves them: their names, parts and sides, each of which must survive a pickle."""

import json
import pickle
from collections.abc import Callable

import numpy as np
import pytest

import kcol
from support import FLOOR, ROOT

Copier = Callable[[kcol.Mesh], kcol.Mesh]
GLTF = (ROOT / "data/level.gltf").read_text(encoding="utf-8")


@pytest.fixture(params=["as it is", "pickled"])
def kept(request: pytest.FixtureRequest) -> Copier:
    return lambda mesh: pickle.loads(pickle.dumps(mesh)) if request.param == "pickled" else mesh


def level_with_a_sheet(wood: str = "Wood") -> bytes:
    """Return the level with every material double-sided, and with the wall cut down to its face towards -x."""
    gltf = json.loads(GLTF.replace("Wood", wood))
    for material in gltf["materials"]:
        material["doubleSided"] = True
    gltf["accessors"].append(gltf["accessors"][-1] | {"count": 6})
    gltf["meshes"].append({"primitives": [gltf["meshes"][1]["primitives"][0] | {"indices": 2}]})
    gltf["nodes"][-1]["mesh"] = 3
    return json.dumps(gltf).encode()


def test_hits_have_names(kept: Copier) -> None:
    level = kept(kcol.Mesh.from_bytes(GLTF.encode()))
    names = level.names_of(level.ray([[0, 9, 0], [11, 9, 0], [99, 9, 0]], direction=[0, -1, 0]))
    assert (names.group.tolist(), names.material.tolist()) == (["Yard", "Beam", ""], ["Grass", "Wood", ""])
    assert level.names_of(level.contacts([0.5, 0.1, 0, 0.2], "still")).material.tolist() == ["Grass"]
    assert level.names_of(level.overlaps([99, 0, 0, 1])).group.shape == (0,)
    assert FLOOR.names_of(FLOOR.nearest([0, 1, 0])).material == ""


def test_a_level_comes_apart_into_objects(kept: Copier) -> None:
    level = kept(kcol.Mesh.open(ROOT / "data/level.gltf", thickness=0.25))
    parts = level.split()
    assert sorted(parts) == sorted(name.group for name in level.names)
    door = kept(parts["Wall"].with_origin([15, 0, -2]))
    assert (door.bounds.tolist(), door.thickness, door.path) == ([[0, -1, 0], [1, 4, 4]], 0.25, level.path)

    world = kcol.World(kept(level.select(lambda name: name.group != "Wall")))
    world.add_object(door, [20, 0, -2])
    hits = world.ray([[15.5, 9, 0], [20.5, 9, 0], [13.5, 9, 0]], direction=[0, -1, 0])
    assert world.names_of(hits).group.tolist() == ["", "Wall", "Deck"]
    with pytest.raises(ValueError, match="no triangle"):
        level.select(lambda _: False)


@pytest.mark.parametrize(("two_sided", "count"), [(None, 2), (False, 0), (True, 74)])
def test_only_open_sheets_are_two_sided_unless_it_is_set(kept: Copier, two_sided: bool | None, count: int) -> None:
    level = kept(kcol.Mesh.from_bytes(level_with_a_sheet(), two_sided=two_sided))
    assert np.count_nonzero(level.two_sided) == count
    for mesh in level, level.split()["Wall"]:
        assert mesh.is_blocked([16, 3, 0], [14, 3, 0]) == (count > 0)


def test_arrays_and_kcls_can_be_two_sided(kept: Copier) -> None:
    assert kept(kcol.Mesh(FLOOR.triangles, two_sided=True)).is_blocked([0, -1, 0], [0, 1, 0])
    assert kept(kcol.Mesh.open(ROOT / "data/demo.kcl", two_sided=True)).two_sided.all()


def test_one_stray_name_gives_a_level_no_wii_types(kept: Copier) -> None:
    # With Mario Kart Wii's types, this one would not be solid.
    level = kept(kcol.Mesh.from_bytes(level_with_a_sheet("Bldg_F1012")))
    assert level.wii_types
    assert level.push_out([9, 1, 0, 0.5]).grounded
    assert not kcol.Mesh(level.triangles, None, level.attributes, wii_types=True).push_out([9, 1, 0, 0.5]).grounded


def test_a_cuboid_is_solid_and_a_zone_is_not(kept: Copier) -> None:
    cuboid = kcol.Mesh.cuboid([2, 4, 6])
    assert kept(cuboid).bounds.tolist() == [[-1, -2, -3], [1, 2, 3]]
    zone, drop = kept(cuboid.as_zone()), ([0, 9, 0], [0, 0, 0])
    assert cuboid.is_blocked(*drop)
    assert not zone.is_blocked(*drop)
    assert zone.is_blocked(*drop, mask="all")
    assert not zone.nearest([0, 9, 0])
    with pytest.raises(ValueError, match="above 0"):
        kcol.Mesh.cuboid([1, 0, 1])


def test_damaged_names_are_refused() -> None:
    state = kcol.Mesh.from_bytes(GLTF.encode()).__getstate__()
    for indices in state["name_indices"][4:], b"\xff" * len(state["name_indices"]):
        with pytest.raises(ValueError, match="open the model again"):
            kcol.Mesh.__new__(kcol.Mesh).__setstate__(state | {"name_indices": indices})
