"""Small arrays are reused, but no program can tell."""

import warnings
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest

import kcol

CALLS = 100


def point_below(mesh: kcol.Mesh, x: int) -> Any:
    return mesh.ray([x, 50, 100], [x, -50, 100]).point


@pytest.mark.parametrize("hold", [lambda array: array, lambda array: array[:2], memoryview, np.nditer, np.ndarray.view])
def test_an_array_that_can_be_reached_keeps_its_values(corner: kcol.Mesh, hold: Callable[[Any], Any]) -> None:
    held = [hold(point_below(corner, x)) for x in range(1, CALLS)]
    assert [float(next(iter(each))) for each in held] == list(range(1, CALLS))


def test_a_weak_reference_never_sees_another_result(corner: kcol.Mesh) -> None:
    # The callback makes a query while the array is being freed.
    reference = weakref.ref(point_below(corner, 500), lambda _: point_below(corner, 1))
    for x in range(1, CALLS):
        point_below(corner, x)
        array = reference()
        assert array is None or array[0] == 500
        del array
    assert reference() is None


CHANGES: dict[str, Callable[[Any], object]] = {
    "shape": lambda array: setattr(array, "shape", (3, 1)),
    "dtype": lambda array: setattr(array, "dtype", np.int32),
    "strides": lambda array: setattr(array, "strides", (0,)),
    "size": lambda array: array.resize(1, refcheck=False),
    "flags": lambda array: array.setflags(write=False),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_array_does_not_come_back(corner: kcol.Mesh, change: str) -> None:
    for x in range(1, CALLS):
        point = point_below(corner, x)
        assert (point.tolist(), point.dtype, point.flags.writeable) == ([x, 0, 100], np.float32, True)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)
            CHANGES[change](point)
