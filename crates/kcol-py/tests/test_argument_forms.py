"""Every form of an argument gives what NumPy's conversion of them gives."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

import kcol
from kcol._lazy import Result
from support import bits, joined, spheres_on

Call = Callable[[kcol.Mesh, Any, Any, Any], Any]

# Each takes spheres, their centres, and other points.
CALLS: dict[str, Call] = {
    "still": lambda mesh, spheres, _, __: mesh.contacts(spheres, "still", mask="kart"),
    "moving": lambda mesh, spheres, _, points: mesh.contacts(spheres, "moving", points, mask=~1),
    "game": lambda mesh, spheres, _, points: mesh.contacts(spheres, "moving", points, game=True, group=20),
    "cache": lambda mesh, spheres, _, __: mesh.contacts(spheres, "overlap", game=True, cache=spheres),
    "response": lambda mesh, spheres, _, __: mesh.response(mesh.contacts(spheres, "overlap")),
    "ray": lambda mesh, _, centers, points: mesh.ray(centers, points, two_sided=True),
    "ray_all": lambda mesh, _, centers, points: mesh.ray_all(centers, direction=points),
    "is_blocked": lambda mesh, _, centers, points: mesh.is_blocked(centers, points),
    "sweep": lambda mesh, spheres, _, points: mesh.sweep(spheres, points, mask=0xFFFF),
    "slide": lambda mesh, spheres, _, points: mesh.slide(spheres, points),
    "nearest": lambda mesh, _, __, points: mesh.nearest(points),
}

PLAIN_FORMS: dict[str, Callable[[NDArray[np.float64]], Any]] = {
    "float32": lambda array: array.astype(np.float32),
    "float64": np.copy,
    "int64": lambda array: array.astype(np.int64),
    "floats": lambda array: array.tolist(),
    "ints": lambda array: array.astype(np.int64).tolist(),
    "scalars": lambda array: tuple(array) if array.ndim == 1 else [list(row) for row in array.astype(np.float32)],
}


@dataclasses.dataclass
class NotPlain:
    """An argument that only NumPy can read."""

    value: Any

    def __array__(self, dtype: Any = None, copy: Any = None) -> NDArray[Any]:
        return np.asarray(self.value)


def described(result: Any) -> object:
    """Return all that a program can see of a result."""
    if isinstance(result, np.ndarray):
        return type(result), result.dtype, result.shape, result.flags.writeable, result.tobytes()
    if isinstance(result, Result):
        return type(result), {name: described(value) for name, value in result.__getstate__().items()}
    return result


def arguments(mesh: kcol.Mesh, count: int) -> list[NDArray[np.float64]]:
    random = np.random.default_rng(3)
    spheres = spheres_on(mesh, count) + random.uniform(0, 1, (count, 4))
    return [spheres, spheres[:, :3].copy(), spheres[:, :3] + random.uniform(-90, 90, (count, 3))]


@pytest.mark.parametrize("call", CALLS)
def test_plain_arguments_give_what_converted_ones_do(demo: kcol.Mesh, call: str) -> None:
    arrays = arguments(demo, 20)
    for form in PLAIN_FORMS.values():
        for rows in *range(20), slice(1), slice(None):
            given = [form(array[rows]) for array in arrays]
            assert described(CALLS[call](demo, *given)) == described(CALLS[call](demo, *map(NotPlain, given)))


@pytest.mark.parametrize("call", ["still", "moving", "cache", "response", "ray", "is_blocked", "sweep", "slide"])
def test_lone_calls_give_what_a_batch_does(demo: kcol.Mesh, call: str) -> None:
    arrays = arguments(demo, 300)
    whole = CALLS[call](demo, *arrays)
    # The offsets of contacts count from the start of each call.
    first = 1 if isinstance(whole, kcol.Contacts) else 0
    assert joined(CALLS[call](demo, *row) for row in zip(*arrays, strict=True))[first:] == bits(whole)[first:]


def test_a_result_is_frozen_and_makes_each_field_once(corner: kcol.Mesh) -> None:
    slide = corner.slide([200, 80, 100, 50], [200, -40, 200])
    assert slide.floor.normal is slide.floor.normal
    assert repr(slide).startswith("Slides(position=array([")
    with pytest.raises(AttributeError, match="cannot be changed"):
        slide.position = np.zeros(3, np.float32)


def test_ragged_rows_and_boolean_masks_are_refused(corner: kcol.Mesh) -> None:
    ragged: Any
    for ragged in [[1.0] * 4, [1.0] * 3], [[1.0] * 4, 1.0], [1.0, 1.0, 1.0, [1.0]], [[], [1.0] * 4]:
        with pytest.raises(ValueError, match="equally long"):
            corner.contacts(ragged, "still")
    with pytest.raises(TypeError, match="must hold integers"):
        corner.contacts([30, 40, 100, 50], "still", mask=True)
