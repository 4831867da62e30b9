"""Time lone calls in Python beside the same calls in Rust, with the sides taking turns.

Build the package for release first, with `pip install .`. Cargo builds the Rust side, which is `calls.rs`.
"""

import argparse
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from batch import scattered

import kcol

KART_SPHERES = 20

# What is read of the results that have no prism and normal.
READ_FIELDS = {"slide": ("position", "grounded"), "check": ("push", "floor")}


class Kart(NamedTuple):
    """A kart's spheres with their previous centres, and the arguments for its first sphere alone."""

    spheres: Any
    all_previous: Any
    sphere: Any
    previous: Any
    center: Any
    end: Any


FORMS: dict[str, Callable[[Any], Any]] = {
    "float32": lambda array: array.copy(),
    "float64": lambda array: array.astype(np.float64),
    "lists": lambda array: array.tolist(),
}


def make_karts(mesh: kcol.Mesh, count: int) -> list[Kart]:
    """Return karts over the mesh's faces, each of which has just moved forward and down."""
    random = np.random.default_rng(2)
    karts = []
    for first in scattered(mesh, count):
        spheres = np.tile(first, (KART_SPHERES, 1))
        spheres[1:, :3] += random.uniform(-60, 60, (KART_SPHERES - 1, 3))
        step = (random.uniform(-80, 80, 3) * [1, 0, 1] - [0, 60, 0]).astype(np.float32)
        previous = spheres[:, :3] - step
        karts.append(Kart(spheres, previous, first, previous[0], first[:3], first[:3] + step))
    return karts


def calls(mesh: kcol.Mesh) -> dict[str, tuple[Callable[[Kart], Any], Callable[[Any], int]]]:
    """Return each kind of call, and how to count the contacts or hits in its result."""
    course = kcol.game.Course(mesh)
    return {
        "sphere": (lambda kart: mesh.contacts(kart.sphere, "moving", kart.previous), len),
        "sphere, game": (lambda kart: mesh.contacts(kart.sphere, "moving", kart.previous, game=True), len),
        "kart": (lambda kart: mesh.contacts(kart.spheres, "moving", kart.all_previous, group=KART_SPHERES), len),
        "kart, game": (
            lambda kart: mesh.contacts(kart.spheres, "moving", kart.all_previous, game=True, group=KART_SPHERES),
            len,
        ),
        "ray": (lambda kart: mesh.ray(kart.center, kart.end), bool),
        "sweep": (lambda kart: mesh.sweep(kart.sphere, kart.end), bool),
        "slide": (lambda kart: mesh.slide(kart.sphere, kart.end), lambda slide: bool(slide.grounded)),
        "check": (lambda kart: course.check(kart.sphere, kart.previous, mask="kart", logged=True), bool),
    }


def in_python(call: Callable[[Kart], Any], karts: list[Kart]) -> float:
    """Return the nanoseconds for a call. They include the loop, and freeing the result."""
    start = time.perf_counter_ns()
    for kart in karts:
        _result = call(kart)
    return (time.perf_counter_ns() - start) / len(karts)


def kept_in_python(call: Callable[[Kart], Any], karts: list[Kart]) -> float:
    """As `in_python`, for a caller that keeps every result, so that no memory is reused."""
    start = time.perf_counter_ns()
    results = [call(kart) for kart in karts]
    del results
    return (time.perf_counter_ns() - start) / len(karts)


def read_in_python(call: Callable[[Kart], Any], fields: tuple[str, str], karts: list[Kart]) -> float:
    """As `in_python`, for a caller that reads two of each result's fields."""
    read = attrgetter(*fields)
    start = time.perf_counter_ns()
    for kart in karts:
        if (result := call(kart)) is not None:
            read(result)
    return (time.perf_counter_ns() - start) / len(karts)


def in_rust(rust: subprocess.Popen[str], name: str) -> list[int]:
    """Return the nanoseconds for a call, and the number of contacts or hits."""
    assert rust.stdin is not None
    assert rust.stdout is not None
    print(name, file=rust.stdin, flush=True)
    return [int(field) for field in rust.stdout.readline().split()]


def compare(mesh: kcol.Mesh, karts: list[Kart], rust: subprocess.Popen[str], rounds: int) -> None:
    given = {name: [Kart(*map(convert, kart)) for kart in karts] for name, convert in FORMS.items()}
    print(f"{'call':<14}{'contacts':>9}{'Rust, µs':>10}" + "".join(f"{name:>10}" for name in [*FORMS, "kept", "read"]))
    for name, (call, count) in calls(mesh).items():
        contacts = sum(count(call(kart)) for kart in karts)
        times: dict[str, list[float]] = defaultdict(list)
        for _ in range(rounds):
            rust_ns, rust_contacts = in_rust(rust, name)
            if contacts != rust_contacts:
                raise SystemExit("the two sides disagree; build both from the same commit")
            times["Rust"].append(rust_ns)
            for form in FORMS:
                times[form].append(in_python(call, given[form]))
            times["kept"].append(kept_in_python(call, given["float32"]))
            times["read"].append(read_in_python(call, READ_FIELDS.get(name, ("prism", "normal")), given["float32"]))
        base = min(times.pop("Rust"))
        extras = "".join(f"{(min(column) - base) / 1000:>+10.2f}" for column in times.values())
        print(f"{name:<14}{contacts:>9}{base / 1000:>10.2f}{extras}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("course", type=Path)
    parser.add_argument("--calls", type=int, default=1000, help="how many different calls make a pass")
    parser.add_argument("--rounds", type=int, default=50, help="how often the sides take turns")
    arguments = parser.parse_args()

    mesh = kcol.Mesh.open(arguments.course)
    karts = make_karts(mesh, arguments.calls)
    print(f"{mesh}, {len(karts)} calls of each kind; the last columns are what Python adds, in µs")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "karts.f32")
        rows = [np.concatenate([kart.spheres, kart.all_previous, kart.end], axis=None) for kart in karts]
        np.array(rows, "<f4").tofile(path)
        command = ["cargo", "bench", "--quiet", "-p", "kcol-py", "--bench", "calls", "--", arguments.course.resolve()]
        with subprocess.Popen([*command, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as rust:
            compare(mesh, karts, rust, arguments.rounds)


if __name__ == "__main__":
    main()
