"""Whatever release 0.1.0 pickled loads, and nothing of it is lost.

That release wrote `data/version-1.pickle`, which has an object of every class. Never write it again with a later one.
"""

import dataclasses
import io
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import kcol
from kcol._course_pickle import state_of_version_1
from kcol._lazy import Result
from support import ROOT, bits, spheres_on


class Stored:
    """What a pickle holds for an object of kcol's, read without any of kcol's code."""

    state: dict[str, Any]

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.state = state


class StateReader(pickle.Unpickler):
    """Reads each object of kcol's as a `Stored` of the same class name."""

    def find_class(self, module: str, name: str) -> Any:
        """Leave other classes, and the one enumeration, as they are."""
        is_stored = (module == "kcol" and name != "Feature") or (module, name) == ("kcol.game", "Course")
        return type(name, (Stored,), {}) if is_stored else super().find_class(module, name)


def answers(mesh: kcol.Mesh) -> list[bytes]:
    """Return results that depend on the triangles, the attributes, the thickness, the surfaces and the octree."""
    spheres = spheres_on(mesh, 200)
    contacts = mesh.contacts(spheres, "moving", spheres[:, :3] - 5)
    return bits(contacts) + bits(mesh.response(contacts)) + bits(mesh.contacts(spheres, "still", game=True))


def assert_mesh_is_whole(mesh: kcol.Mesh, state: dict[str, Any]) -> None:
    assert state["version"] == 1
    fields = state["surfaces"]
    surfaces = fields and (kcol.BySlope if "up" in fields else kcol.ByType)(**fields)
    settings = {"thickness": state["thickness"], "surfaces": surfaces}
    if "kcl" in state:
        expected = kcol.Mesh.from_bytes(state["kcl"], dialect=state["dialect"], **settings)
    else:
        corners = np.frombuffer(state["corners"], "<f4").reshape(-1, 3, 3)
        attributes = np.frombuffer(state["attributes"], "<u2")
        expected = kcol.Mesh(corners, None, attributes, wii_types=state["wii_types"], **settings)
    for name in (
        "dialect",
        "models",
        "prism_count",
        "wii_types",
        "thickness",
        "sphere_radius",
        "triangles",
        "attributes",
    ):
        np.testing.assert_equal(getattr(mesh, name), getattr(expected, name), name)
    assert answers(mesh) == answers(expected)

    origin = state["origin"]
    assert mesh.path == (origin["path"] and Path(origin["path"]))
    assert mesh.warnings == origin["warnings"]
    for loaded, stored in zip(mesh.names, origin["names"], strict=True):
        assert {field: getattr(loaded, field) for field in stored} == stored


def assert_course_is_whole(course: kcol.game.Course, state: dict[str, Any]) -> None:
    now = course.__getstate__()
    own, others = now["meshes"]
    meshes = (own, *(mesh for _, mesh in others))
    assert_whole((meshes, now["attributes"]), (state["meshes"], state["attributes"]))
    assert course.log == state["log"]
    squares = [(tuple(each["center"]), each["half_width"]) for each in state["objects"]]
    assert [(each.center, each.half_width) for each in course.objects] == squares
    assert course.save_state() == state_of_version_1({**state, "meshes": meshes})


def assert_whole(loaded: Any, stored: Any) -> None:
    if isinstance(loaded, kcol.game.Course):
        assert_course_is_whole(loaded, stored.state)
    elif isinstance(stored, Stored):
        assert type(loaded) is getattr(kcol, type(stored).__name__)
        if isinstance(loaded, kcol.Mesh):
            assert_mesh_is_whole(loaded, stored.state)
            return
        # Loading skips __init__, so a field that was added since would be missing.
        names = loaded.__getstate__() if isinstance(loaded, Result) else (it.name for it in dataclasses.fields(loaded))
        assert [name for name in names if not hasattr(loaded, name)] == []
        for name, value in stored.state.items():
            assert_whole(getattr(loaded, name), value)
    elif isinstance(stored, dict):
        assert list(loaded) == list(stored)
        assert_whole(list(loaded.values()), list(stored.values()))
    elif isinstance(stored, list | tuple):
        assert type(loaded) is type(stored)
        for pair in zip(loaded, stored, strict=True):
            assert_whole(*pair)
    elif isinstance(stored, np.ndarray):
        assert (loaded.dtype, loaded.shape, loaded.tobytes()) == (stored.dtype, stored.shape, stored.tobytes())
    else:
        np.testing.assert_equal(loaded, stored)


def load_whole(path: Path) -> dict[str, Any]:
    data = path.read_bytes()
    loaded: dict[str, Any] = pickle.loads(data)
    assert_whole(loaded, StateReader(io.BytesIO(data)).load())
    return loaded


@pytest.mark.parametrize("release", ["8995793", "9dbc412"])
def test_a_sample_pickle_loads_whole(samples: Path, release: str) -> None:
    loaded = load_whole(samples / f"released/{release}.pickle")
    assert {kcol.Mesh, kcol.Contacts, kcol.Responses, kcol.Hits, kcol.Slides} <= set(map(type, loaded.values()))


def test_a_pickle_of_every_class_loads_whole_and_can_be_used() -> None:
    loaded = load_whole(ROOT / "data/version-1.pickle")
    contacts = loaded["contacts"]
    assert contacts.counts.tolist() == [1, 2, 0]
    assert contacts.of(0).depth.tolist() == [10]
    assert loaded["kcl"].response(contacts).floor.found.tolist() == [True, True, False]
    assert loaded["hits"].found.tolist() == [True, True, False]
    assert kcol.Mesh.from_bytes(loaded["built"].data).prism_count == 2
    assert str(loaded["finding"]).startswith("warning: degenerate: prism 2")
