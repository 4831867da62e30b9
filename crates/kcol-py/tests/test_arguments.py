"""What is accepted, and what is raised for the rest."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

import kcol
from support import TRIANGLES, VERTICES, bits

SPHERE, POINT = [30, 40, 100, 50], [30, 90, 100]

LAYOUTS: dict[str, Callable[[NDArray[np.float32]], Any]] = {
    "list": lambda array: array.tolist(),
    "float64": lambda array: array.astype(np.float64),
    "int": lambda array: array.astype(np.int16),
    "big-endian": lambda array: array.astype(">f4"),
    "fortran": np.asfortranarray,
    "strided": lambda array: np.repeat(array, 2, axis=1)[:, ::2],
    "reversed": lambda array: array[::-1].copy()[::-1],
    "unaligned": lambda array: np.frombuffer(b"x" + array.tobytes(), np.float32, offset=1).reshape(array.shape),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_gives_the_same_answer(corner: kcol.Mesh, layout: str) -> None:
    spheres = np.array([SPHERE, [100, 90, 100, 50], [100, 20, 100, 30]], np.float32)
    contacts = corner.contacts(LAYOUTS[layout](spheres), "still")
    assert contacts.depth.tolist() == [10, 20, 10]
    assert bits(contacts) == bits(corner.contacts(spheres, "still"))


def test_no_queries_give_no_answers(corner: kcol.Mesh) -> None:
    contacts = corner.contacts([], "moving", [], mask=[])
    assert (contacts.offsets.tolist(), contacts.normal.shape) == ([0], (0, 3))
    assert corner.response(contacts).push.shape == corner.ray([], POINT).point.shape == (0, 3)
    assert corner.slide([], []).position.shape == corner.nearest_on([], []).shape == (0, 3)


def test_a_mesh_may_be_empty() -> None:
    for mesh in kcol.Mesh([]), kcol.Mesh([], []):
        assert (mesh.triangles.shape, len(mesh.contacts(SPHERE, "overlap"))) == ((0, 3, 3), 0)
        assert np.isnan(mesh.bounds).all()


def test_masks_and_types_have_names() -> None:
    assert (kcol.parse_mask("kart"), kcol.parse_mask("road, wall")) == (0xEAF8BDFF, 0x1001)
    assert kcol.type_name(np.uint16(0x200C)) == "wall"


MISTAKES: list[tuple[type[Exception], str, Callable[[Any], object]]] = [
    (ValueError, r"spheres has shape \(3,\).*radius", lambda mesh: mesh.contacts(POINT, "still")),
    (ValueError, "equally long", lambda mesh: mesh.contacts([SPHERE, POINT], "still")),
    (TypeError, "spheres must hold numbers", lambda mesh: mesh.contacts(None, "still")),
    (TypeError, "complex", lambda mesh: mesh.contacts(np.array(SPHERE) * 1j, "still")),
    (ValueError, "rule is 'resting'", lambda mesh: mesh.contacts(SPHERE, "resting")),
    (ValueError, "needs previous", lambda mesh: mesh.contacts(SPHERE, "moving")),
    (ValueError, "no other rule", lambda mesh: mesh.contacts(SPHERE, "still", POINT)),
    (ValueError, r"previous has \(3,\)", lambda mesh: mesh.contacts([SPHERE] * 2, "moving", [POINT] * 3)),
    (ValueError, "`lava` is no mask", lambda mesh: mesh.contacts(SPHERE, "still", mask="lava")),
    (ValueError, "mask has the number 4294967296", lambda mesh: mesh.contacts(SPHERE, "still", mask=2**32)),
    (TypeError, "mask must hold integers", lambda mesh: mesh.contacts(SPHERE, "still", mask=1.0)),
    (ValueError, "group is 0", lambda mesh: mesh.contacts(SPHERE, "still", group=0)),
    (ValueError, "game=True", lambda mesh: mesh.contacts(SPHERE, "still", cache=SPHERE)),
    (ValueError, "2 group", lambda mesh: mesh.contacts([SPHERE] * 2, "still", game=True, cache=SPHERE)),
    (TypeError, "Mesh.contacts", lambda mesh: mesh.response(SPHERE)),
    (ValueError, "start has shape", lambda mesh: mesh.ray(SPHERE, POINT)),
    (ValueError, "ambiguous", lambda mesh: bool(mesh.ray([POINT] * 2, POINT))),
    (ValueError, "is not a dialect", lambda mesh: mesh.build(dialect="n64")),
    (ValueError, "the scale is 0", lambda mesh: mesh.build(scale=0)),
    (TypeError, "scale", lambda mesh: mesh.build(scale="big")),
    (ValueError, "up is 'x'", lambda mesh: mesh.build(up="x")),
    (ValueError, "give triangles too", lambda _: kcol.Mesh(VERTICES)),
    (ValueError, "split any larger faces", lambda _: kcol.Mesh(VERTICES, [[0, 1, 2, 3]])),
    (ValueError, "uses vertex 4", lambda _: kcol.Mesh(VERTICES, [[0, 1, 4]])),
    (ValueError, "triangles has the number -1", lambda _: kcol.Mesh(VERTICES, [[0, 1, -1]])),
    (TypeError, "triangles must hold integers", lambda _: kcol.Mesh(VERTICES, [[0, 1, 2.5]])),
    (ValueError, "2 triangles but 3 attributes", lambda _: kcol.Mesh(VERTICES, TRIANGLES, [0, 0, 0])),
    (ValueError, "attributes has the number 65536", lambda _: kcol.Mesh(VERTICES, TRIANGLES, 65536)),
    (ValueError, "thickness is -1", lambda _: kcol.Mesh(VERTICES, TRIANGLES, thickness=-1)),
    (ValueError, "one direction", lambda _: kcol.Mesh([], surfaces=kcol.BySlope(up=(0, 0, 0)))),
    (ValueError, "floor has shape", lambda _: kcol.Mesh([], surfaces=kcol.ByType(floor=[1, 2]))),  # type: ignore[arg-type]
    (TypeError, "max_degrees", lambda _: kcol.Mesh([], surfaces=kcol.BySlope(max_degrees="5"))),  # type: ignore[arg-type]
    (TypeError, "use World.copy", lambda _: copy.deepcopy(kcol.World(kcol.Mesh([])).bodies)),
    (ValueError, "max_degrees is nan", lambda _: kcol.Mesh([], surfaces=kcol.BySlope(max_degrees=np.nan))),
    (TypeError, "Mesh.open", lambda _: kcol.Mesh("course.kcl")),
    (ValueError, "count is 0", lambda _: kcol.set_threads(0)),
]


@pytest.mark.parametrize(("error", "message", "mistake"), MISTAKES, ids=[message for _, message, _ in MISTAKES])
def test_a_mistake_is_named(
    corner: kcol.Mesh, error: type[Exception], message: str, mistake: Callable[[Any], object]
) -> None:
    with pytest.raises(error, match=message):
        mistake(corner)
