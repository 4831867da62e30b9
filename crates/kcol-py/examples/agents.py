"""Step thousands of agents that see by fans of rays, as a learning environment does, and plot their paths.

Each must cross an arena to a goal, past pillars and the others. A fixed policy stands in for a learned one. Each worker
of a local Dask cluster runs a world of its own. Lengths are in metres.
"""

import argparse
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from dask.distributed import Client, LocalCluster
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

import kcol

Floats = NDArray[np.floating]

DT, GRAVITY = 0.1, 10.0
RADIUS, SPEED, TURN_RATE = 0.3, 4.0, 3.0
FAN, SIGHT = np.linspace(-1.0, 1.0, 9), 4.0

LENGTH, WIDTH = 120.0, 70.0
GOAL_X, GOAL_DEPTH = 55.0, 10.0
PILLARS = np.array([(x, 1, z + x % 20 / 2 - 2.5) for x in range(-20, 41, 10) for z in range(-30, 31, 10)])
PILLAR_SIZE = np.array([3.0, 2.0, 4.0])

PLOTTED_AGENTS = 150


def make_arena() -> kcol.Mesh:
    """Return a room with pillars in it. The room is a box whose faces are turned inward."""
    room = kcol.Mesh.cuboid([LENGTH, 4, WIDTH]).triangles[:, ::-1] + np.array([0, 2, 0])
    pillar = kcol.Mesh.cuboid(PILLAR_SIZE).triangles
    return kcol.Mesh(np.concatenate([room, *(pillar + middle for middle in PILLARS)]))


def directions(angles: Floats) -> Floats:
    """Return the level unit vectors that are these angles from +x towards +z."""
    return np.stack([np.cos(angles), np.zeros_like(angles), np.sin(angles)], axis=-1)


class Environment:
    """Agents in one world. One that reaches the goal is rewarded, and starts again."""

    def __init__(self, arena: kcol.Mesh, agents: int, seed: int) -> None:
        """Scatter the agents over the arena's near end."""
        self.random = np.random.default_rng(seed)
        self.world = kcol.World(arena)
        self.world.add_object(kcol.Mesh.cuboid([GOAL_DEPTH, 4, WIDTH]).as_zone(), [GOAL_X, 2, 0])
        self.world.add_bodies(RADIUS, self.starts(agents))
        self.heading = self.random.uniform(-np.pi, np.pi, agents)

    def starts(self, count: int) -> Floats:
        """Return places on the floor before the first pillars."""
        return self.random.uniform([1 - LENGTH / 2, RADIUS, 1 - WIDTH / 2], [-25, RADIUS, WIDTH / 2 - 1], (count, 3))

    def observe(self) -> kcol.Hits:
        """Cast every agent's fan in one call. A ray sees the arena and every agent but its own."""
        bodies = self.world.bodies
        fans = directions(self.heading[:, np.newaxis] + FAN)
        others = kcol.Targets(exclude=bodies.id[:, np.newaxis])
        return self.world.ray(bodies.position[:, np.newaxis], direction=fans, length=SIGHT, targets=others)

    def step(self, turn: Floats, throttle: Floats) -> NDArray[np.bool_]:
        """Take each agent's action, and return which have reached the goal."""
        bodies = self.world.bodies
        self.heading += turn * TURN_RATE * DT
        bodies.velocity[:, ::2] = directions(self.heading)[:, ::2] * (throttle * SPEED)[:, np.newaxis]
        bodies.velocity[:, 1] -= GRAVITY * DT
        events = self.world.advance(DT).events
        arrivals = events.body[events.entered]
        self.world.teleport(arrivals, self.starts(len(arrivals)))
        return np.isin(bodies.id, arrivals)


def policy(heading: Floats, hits: kcol.Hits) -> tuple[Floats, Floats]:
    """Turn towards the ray that is clearest and nearest to +x, and slow down behind what is straight ahead."""
    clear = np.where(hits.found, hits.t, 1.0)
    best = np.argmax(clear + 0.5 * np.cos(heading[:, np.newaxis] + FAN), axis=1)
    return FAN[best], np.clip(2 * clear[:, len(FAN) // 2], 0.3, 1.0)


class Run(NamedTuple):
    """What happened in one world."""

    paths: Floats
    """For each step, the x and z of the plotted agents. They are NaN once an agent has arrived."""
    arrivals: int
    sightings: int
    """How many rays hit another agent."""
    seconds: float


def run(arena: kcol.Mesh, agents: int, steps: int, seed: int) -> Run:
    """Run one world. A world cannot be pickled, so it is made where it runs."""
    environment, start = Environment(arena, agents, seed), time.perf_counter()
    paths, arrivals, sightings = [], np.zeros(agents, int), 0
    for _ in range(steps):
        hits = environment.observe()
        arrivals += environment.step(*policy(environment.heading, hits))
        sightings += int(np.count_nonzero(hits.body))
        places = np.where(arrivals[:, np.newaxis] > 0, np.nan, environment.world.bodies.position[:, ::2])
        paths.append(places[:PLOTTED_AGENTS].copy())
    return Run(np.array(paths), int(arrivals.sum()), sightings, time.perf_counter() - start)


def run_all(arena: kcol.Mesh, agents: int, steps: int, worlds: int, is_local: bool) -> list[Run]:
    """Run each world on a worker of its own, or else all in this process."""
    if is_local:
        return [run(arena, agents, steps, seed) for seed in range(worlds)]
    # To use other machines, give Client the address of their scheduler instead.
    cluster = LocalCluster(n_workers=worlds, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        client.run(kcol.set_threads, 1)
        shared = client.scatter(arena, broadcast=True)
        workers = enumerate(client.nthreads())
        tasks = [client.submit(run, shared, agents, steps, seed, workers=[worker]) for seed, worker in workers]
        return list(client.gather(tasks))


def plot(paths: Floats, agents: int, file: Path) -> None:
    figure = Figure(figsize=(8, 5), layout="constrained")
    axes = figure.subplots()
    axes.axvspan(GOAL_X - GOAL_DEPTH / 2, GOAL_X + GOAL_DEPTH / 2, color="tab:green", alpha=0.2, linewidth=0)
    axes.text(GOAL_X, 0, "goal", horizontalalignment="center")
    for x, _, z in PILLARS - PILLAR_SIZE / 2:
        axes.add_patch(Rectangle((x, z), PILLAR_SIZE[0], PILLAR_SIZE[2], color="dimgray", linewidth=0))
    axes.plot(paths[..., 0], paths[..., 1], color="tab:blue", linewidth=0.6, alpha=0.5)
    axes.plot(*paths[0].T, ".", color="tab:orange", markersize=4)
    axes.set(xlim=(-LENGTH / 2, LENGTH / 2), ylim=(-WIDTH / 2, WIDTH / 2), xlabel="x (m)", ylabel="z (m)", aspect=1)
    axes.set_title(f"The first crossings of {paths.shape[1]} of {agents:,} agents, each from a dot")
    figure.savefig(file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path, help="where to save the plot of the first world")
    parser.add_argument("--agents", type=int, default=2000, help="in each world")
    parser.add_argument("--steps", type=int, default=500)
    parser.add_argument("--worlds", type=int, default=2)
    parser.add_argument("--local", action="store_true", help="run the worlds in this process, with no cluster")
    arguments = parser.parse_args()

    runs = run_all(make_arena(), arguments.agents, arguments.steps, arguments.worlds, arguments.local)
    for seed, each in enumerate(runs):
        rate = arguments.agents * arguments.steps / each.seconds
        print(f"world {seed}: {each.arrivals} arrivals, {each.sightings} sightings; {rate:,.0f} agent steps a second")
    plot(runs[0].paths, arguments.agents, arguments.picture)


if __name__ == "__main__":
    main()
