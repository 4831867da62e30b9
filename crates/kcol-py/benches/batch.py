"""Time one batch of spheres in Python beside `kcol bench` on the same spheres, on one thread each.

Build both for release first: `cargo build --release` and `pip install .`.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

import kcol

# As many as `kcol bench` makes.
PASSES = 5


def scattered(mesh: kcol.Mesh, count: int) -> NDArray[np.float32]:
    """Return unrelated spheres over the mesh's faces. About half of them touch their face."""
    random = np.random.default_rng(1)
    prisms = random.choice(np.flatnonzero(~np.isnan(mesh.normals[:, 0])), count)
    on_face = np.einsum("nc,ncx->nx", random.dirichlet([1, 1, 1], count), mesh.triangles[prisms])
    radius = random.uniform(20, 90, (count, 1))
    centers = on_face + mesh.normals[prisms] * radius * random.uniform(0.5, 1.5, (count, 1))
    return np.hstack([centers, radius]).astype(np.float32)


def in_rust(program: Path, course: Path, queries: Path, game: bool) -> tuple[float, int]:
    """Return the best time for a sphere in nanoseconds, and the number of contacts."""
    command: list[str | Path] = [program, "bench", course, "--queries", queries, "--threads", "1", "--json"]
    report = json.loads(subprocess.check_output([*command, "--game"] if game else command))
    batch = report["workloads"][0]
    return batch["ns_per_sphere"], batch["contacts"]


def in_python(mesh: kcol.Mesh, spheres: ArrayLike, previous: ArrayLike, game: bool, keep: bool) -> tuple[float, int]:
    """As `in_rust`. Results that are kept make every pass write to fresh memory."""
    times, results = [], []
    for _ in range(PASSES + 2 * keep):
        start = time.perf_counter_ns()
        results.append(mesh.contacts(spheres, "moving", previous, game=game))
        if not keep:
            del results[:-1]
        times.append(time.perf_counter_ns() - start)
    # The passes left out are those that may have had a spare buffer.
    return min(times[-PASSES:]) / results[-1].counts.size, len(results[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("course", type=Path)
    parser.add_argument("--kcol", type=Path, default="target/release/kcol", help="the command to compare with")
    parser.add_argument("--spheres", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=3, help="how often the sides take turns")
    parser.add_argument("--game", action="store_true", help="use the game's rules")
    arguments = parser.parse_args()

    kcol.set_threads(1)
    mesh, game = kcol.Mesh.open(arguments.course), arguments.game
    spheres = scattered(mesh, arguments.spheres)
    previous, wide = spheres[:, :3].copy(), spheres.astype(np.float64)
    timings = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        queries = Path(folder, "spheres.f32")
        spheres.astype("<f4").tofile(queries)
        for _ in range(arguments.rounds):
            timings["Rust"].append(in_rust(arguments.kcol, arguments.course, queries, game))
            timings["Python"].append(in_python(mesh, spheres, previous, game, keep=False))
            timings["Python, every result kept"].append(in_python(mesh, spheres, previous, game, keep=True))
            timings["Python, from float64"].append(in_python(mesh, wide, wide[:, :3], game, keep=False))

    print(f"{mesh}, {len(spheres)} spheres, {'game' if game else 'default'} rules")
    rust_ns, rust_contacts = min(timings["Rust"])
    for name, rounds in timings.items():
        ns, contacts = min(rounds)
        print(f"{name:<26}{contacts:>10} contacts{ns:>8.1f} ns a sphere{ns / rust_ns:>7.2f}x")
        if contacts != rust_contacts:
            raise SystemExit("the two sides disagree; build both from the same commit")


if __name__ == "__main__":
    main()
