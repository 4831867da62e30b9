"""Pickles, processes and threads."""

import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import kcol
from support import ROAD, TRIANGLES, VERTICES, WALL, bits, lets_other_threads_run, spheres_on


def answers(mesh: kcol.Mesh, count: int = 6000) -> list[bytes]:
    """Use each kind of work that is spread over threads."""
    spheres = spheres_on(mesh, count)
    contacts, ends = mesh.contacts(spheres, "still"), spheres[:, :3] - 100
    game = mesh.contacts(spheres, "moving", ends, game=True)
    results = contacts, game, mesh.response(contacts), mesh.sweep(spheres, ends), mesh.nearest(ends[:500])
    return [part for result in results for part in bits(result)]


def round_trip(mesh: kcol.Mesh) -> kcol.Mesh:
    again = pickle.loads(pickle.dumps(mesh))
    assert isinstance(again, kcol.Mesh)
    for name in "path", "dialect", "models", "wii_types", "thickness", "sphere_radius", "names", "warnings":
        assert getattr(again, name) == getattr(mesh, name), name
    assert bits(again.triangles) + bits(again.attributes) == bits(mesh.triangles) + bits(mesh.attributes)
    return again


def test_a_pickle_carries_a_kcl_with_its_octree_and_flags(holed: Path, tmp_path: Path) -> None:
    flags = tmp_path / "ice.flag"
    flags.write_text("0x0000 = 0x0005\n")
    mesh = kcol.Mesh.open(holed, flags=flags, thickness=12, surfaces=kcol.ByType(floor="wall"))
    assert ROAD in kcol.Mesh.open(holed).attributes
    holed.unlink()
    flags.unlink()
    again = round_trip(mesh)
    assert ROAD not in again.attributes
    assert answers(again) == answers(mesh)
    assert again.check().findings == mesh.check().findings


def test_a_pickle_carries_a_model_with_its_degenerate_triangles() -> None:
    surfaces = kcol.BySlope(up=(1, 0, 0), max_degrees=30, solid="wall")
    mesh = kcol.Mesh(VERTICES, [*TRIANGLES, [1, 1, 2]], [ROAD, WALL, 7], wii_types=True, thickness=9, surfaces=surfaces)
    again = round_trip(mesh)
    assert answers(again) == answers(mesh)
    assert again.check().findings == mesh.check().findings != []


def test_every_real_file_survives_pickling(samples: Path) -> None:
    paths = [path for path in sorted(samples.glob("courses/*/*")) if path.suffix not in (".kmp", ".flag")]
    assert len(paths) > 40
    for path in paths:
        try:
            mesh = kcol.Mesh.open(path)
        except ValueError:
            assert path.suffix == ".arc", "only an archive with several KCLs may need a choice"
            continue
        again = round_trip(mesh)
        if mesh.dialect and mesh.prism_count:
            assert answers(again, 300) == answers(mesh, 300), path


def test_the_first_versions_pickle_still_reads(corner: kcol.Mesh) -> None:
    state = {
        "version": 1,
        "thickness": 5.0,
        "surfaces": {"up": (0.0, 0.0, 1.0), "max_degrees": 50.0, "solid": 1, "one_way": 0},
        "corners": corner.triangles.astype("<f4").tobytes(),
        "attributes": b"\x00\x00\x0c\x00",
        "wii_types": True,
        "origin": {"path": None, "names": [], "warnings": []},
    }
    mesh = kcol.Mesh.__new__(kcol.Mesh)
    mesh.__setstate__(state)
    assert (mesh.thickness, mesh.attributes.tolist()) == (5, [ROAD, WALL])
    assert pickle.dumps(mesh, protocol=2).startswith(b"\x80\x02ckcol\nMesh\n")
    with pytest.raises(pickle.UnpicklingError, match="upgrade"):
        mesh.__setstate__({**state, "version": 1000})


def test_results_can_be_pickled(demo: kcol.Mesh) -> None:
    spheres = spheres_on(demo, 6000)
    contacts = demo.contacts(spheres, "overlap")
    for result in contacts, demo.response(contacts), demo.slide(spheres[:9], spheres[:9, :3] - 50):
        assert bits(pickle.loads(pickle.dumps(result))) == bits(result)
    assert bits(demo.response(pickle.loads(pickle.dumps(contacts)))) == bits(demo.response(contacts))


def everything(mesh: kcol.Mesh) -> tuple[list[bytes], bytes, list[kcol.Finding]]:
    return answers(mesh), mesh.build().data, mesh.check().findings


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_child_works_after_its_parent_has_used_threads(demo: kcol.Mesh, method: str) -> None:
    expected = everything(demo)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(everything, (demo,)).get(timeout=120) == expected


def test_no_answer_depends_on_threads(demo: kcol.Mesh) -> None:
    expected = answers(demo)
    try:
        for count in 1, 3:
            kcol.set_threads(count)
            assert kcol.get_threads() == count
            with ThreadPoolExecutor(3) as callers:
                assert list(callers.map(answers, [demo] * 3)) == [expected] * 3
    finally:
        kcol.set_threads(None)


def test_other_threads_run_during_a_query(demo: kcol.Mesh) -> None:
    # The arguments are ready for the engine, since NumPy would release the GIL while it converted them.
    spheres = np.tile(spheres_on(demo, 1000), (200, 1))
    assert lets_other_threads_run(lambda: demo.contacts(spheres, "still"))
