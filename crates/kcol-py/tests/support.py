"""What the tests share, besides fixtures."""

import sys
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import kcol
from kcol._lazy import Result

ROOT = Path(__file__).resolve().parents[3]

ROAD, WALL = 0x00, 0x0C
# A floor at y = 0, and a wall at x = 0 that faces +x.
VERTICES = [[0, 0, 0], [0, 0, 700], [700, 0, 0], [0, 700, 0]]
TRIANGLES = [[0, 1, 2], [0, 3, 1]]

FLOOR = kcol.Mesh([[[-99, 0, -99], [0, 0, 99], [99, 0, -99]]])


def spheres_on(mesh: kcol.Mesh, count: int, seed: int = 1) -> NDArray[np.float32]:
    """Return spheres that nearly all touch the mesh, some from behind a face."""
    random = np.random.default_rng(seed)
    prisms = random.choice(np.flatnonzero(~np.isnan(mesh.normals[:, 0])), count)
    centers = mesh.triangles[prisms, 0] + random.uniform(-40, 40, (count, 3))
    return np.array(np.insert(centers, 3, random.uniform(20, 90, count), axis=1), np.float32)


def bits(result: object) -> list[bytes]:
    """Return every array in a result as bytes, so that results compare exactly, NaNs included."""
    if isinstance(result, Result):
        return [part for value in result.__getstate__().values() for part in bits(value)]
    return [result.tobytes()] if isinstance(result, np.ndarray) else []


def joined(results: Iterable[object]) -> list[bytes]:
    """Return the `bits` of several results, as if one call had given them."""
    return [b"".join(parts) for parts in zip(*map(bits, results), strict=True)]


def lets_other_threads_run(call: Callable[[], object]) -> bool:
    """Say whether a call releases the GIL."""
    may_run, has_run = threading.Event(), threading.Event()

    def run() -> None:
        may_run.wait()
        has_run.set()

    other, interval = threading.Thread(target=run), sys.getswitchinterval()
    other.start()
    # Now only a call that gives up the GIL lets the other thread in.
    sys.setswitchinterval(1000)
    try:
        may_run.set()
        for _ in range(20):
            call()
            if has_run.is_set():
                return True
        return False
    finally:
        sys.setswitchinterval(interval)
        other.join()
