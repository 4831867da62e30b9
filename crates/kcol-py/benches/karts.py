"""Time frames of a world of karts in Python beside the same frames in Rust, with the sides taking turns.

A frame reads which karts are grounded, sets every rotation and velocity, and advances the world. Build the package for
release first, with `pip install .`. Cargo builds the Rust side, which is `karts.rs`.
"""

import argparse
import math
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import kcol

Floats = NDArray[np.float32]

# As in `karts.rs`.
GRAVITY, SPEED, TURN = 1.3, 40.0, (0.01, 0.99995)

SPACING = 1000.0
# The karts drive in circles, which stay within this many cells of where they start.
MARGIN = 6

# The race's kart: sixteen spheres for its body, and four wheels.
BODY = [(x, y, z, radius) for y, radius in ((0, 45), (47, 30)) for z in (-60, -20, 20, 60) for x in (-25, 25)]
WHEELS = [(x, -30, z, 20) for z in (-55, 55) for x in (-45, 45)]


def make_scene(karts: int) -> dict[str, Floats]:
    """Return rolling ground, and karts on a grid above it that face every way."""
    side = math.isqrt(karts - 1) + 1
    x, z = np.mgrid[-MARGIN : side + MARGIN, -MARGIN : side + MARGIN] * SPACING
    points = np.stack([x, 60 * np.sin(x / 2300) * np.cos(z / 1700), z], axis=-1)
    a, b, c, d = points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]
    half_angle, zeros = np.random.default_rng(1).uniform(0, np.pi, karts), np.zeros(karts)
    arrays = {
        "terrain": np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3),
        "shape": np.array(BODY + WHEELS),
        "position": points[MARGIN:-MARGIN, MARGIN:-MARGIN].reshape(-1, 3)[:karts] + np.array([0, 60, 0]),
        "rotation": np.stack([zeros, np.sin(half_angle), zeros, np.cos(half_angle)], axis=-1),
    }
    return {name: array.astype(np.float32) for name, array in arrays.items()}


def drive(world: kcol.World) -> int:
    """Steer every kart, and return how many are grounded."""
    rotation, velocity = world.bodies.rotation, world.bodies.velocity
    sin, cos = rotation[:, 1], rotation[:, 3]
    sin, cos = sin * TURN[1] + cos * TURN[0], cos * TURN[1] - sin * TURN[0]
    rotation[:, 1], rotation[:, 3] = sin, cos
    velocity[:, 0] = sin * cos * (2 * SPEED)
    velocity[:, 1] -= GRAVITY
    velocity[:, 2] = (cos * cos - sin * sin) * SPEED
    return int(np.count_nonzero(world.outcomes.grounded))


def in_python(world: kcol.World, frames: int) -> list[int]:
    """Return what `karts.rs` prints."""
    start, contacts, grounded = time.perf_counter_ns(), 0, 0
    for _ in range(frames):
        grounded += drive(world)
        contacts += world.advance(1.0).contacts
    elapsed = time.perf_counter_ns() - start
    return [elapsed // frames, contacts, grounded, int(world.bodies.position.view(np.uint32).sum(dtype=np.uint64))]


def compare(world: kcol.World, rust: "subprocess.Popen[str]", rounds: int, frames: int) -> None:
    assert rust.stdin
    assert rust.stdout
    times, contacts = [], 0
    for _ in range(rounds):
        print(frames, file=rust.stdin, flush=True)
        rust_ns, *rust_counts = map(int, rust.stdout.readline().split())
        python_ns, *counts = in_python(world, frames)
        if counts != rust_counts:
            raise SystemExit("the two sides disagree; build both from the same commit")
        times.append((rust_ns / 1000, python_ns / 1000, python_ns / rust_ns))
        contacts += counts[0]
    contacts //= rounds * frames
    rust_us, python_us, ratio = map(statistics.median, zip(*times, strict=True))
    print(f"{len(world.bodies)} karts, {kcol.get_threads()} thread(s), {contacts} contacts a frame")
    print(f"medians: Rust {rust_us:.0f} us a frame, Python {python_us:.0f} us, ratio {ratio:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--karts", type=int, default=10_000)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=60, help="how often the sides take turns")
    parser.add_argument("--frames", type=int, default=10, help="the frames in each turn")
    arguments = parser.parse_args()

    kcol.set_threads(arguments.threads)
    scene = make_scene(arguments.karts)
    world = kcol.World(kcol.Mesh(scene["terrain"]))
    world.add_bodies(scene["shape"], scene["position"], rotation=scene["rotation"])
    with tempfile.TemporaryDirectory() as folder:
        for name, array in scene.items():
            array.tofile(Path(folder, name))
        command = ["cargo", "bench", "--quiet", "-p", "kcol-py", "--bench", "karts", "--", folder]
        pipe = subprocess.PIPE
        with subprocess.Popen([*command, str(arguments.threads)], stdin=pipe, stdout=pipe, text=True) as rust:
            compare(world, rust, arguments.rounds, arguments.frames)


if __name__ == "__main__":
    main()
