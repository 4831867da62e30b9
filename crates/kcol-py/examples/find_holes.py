"""Search a course for floors that the game lets a sphere fall through, on a local Dask cluster.

It samples, as any search of your own would. `Mesh.check` finds holes by geometry instead.
"""

import argparse
from pathlib import Path

import numpy as np
from dask.distributed import Client, LocalCluster
from numpy.typing import NDArray

import kcol

TASKS = 16
SAMPLES = 64
RADIUS = 50.0


def search(mesh: kcol.Mesh, prisms: NDArray[np.intp]) -> list[int]:
    """Press spheres into these prisms, and return those that the default rules feel but the game's do not."""
    weights = np.random.default_rng(1).dirichlet([1, 1, 1], SAMPLES)
    centers = weights @ mesh.triangles[prisms] + mesh.normals[prisms, np.newaxis] * RADIUS / 2
    spheres = np.insert(centers.reshape(-1, 3), 3, RADIUS, axis=1)
    target = np.repeat(prisms, SAMPLES)

    def touching_target(game: bool) -> NDArray[np.intp]:
        contacts = mesh.contacts(spheres, "still", game=game)
        return contacts.query.compress(contacts.prism == target[contacts.query])

    missed = np.setdiff1d(touching_target(game=False), touching_target(game=True))
    return [int(prism) for prism in np.unique(target[missed])]


def find_holes(mesh: kcol.Mesh, workers: int) -> list[int]:
    """Search every floor on `workers` processes, or with none in this one."""
    floors = np.flatnonzero(np.uint32(kcol.parse_mask("floors")) >> (mesh.attributes & 31) & 1)
    if workers == 0:
        return search(mesh, floors)
    # To use other machines, give Client the address of their scheduler instead.
    cluster = LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        client.run(kcol.set_threads, 1)
        shared = client.scatter(mesh, broadcast=True)  # Sent once to each worker, not with each task.
        tasks = [client.submit(search, shared, part) for part in np.array_split(floors, TASKS)]
        return [prism for found in client.gather(tasks) for prism in found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("course", type=Path)
    parser.add_argument("--workers", type=int, default=2, help="0 searches in this process")
    arguments = parser.parse_args()

    holes = find_holes(kcol.Mesh.open(arguments.course), arguments.workers)
    print(f"{len(holes)} floor prism(s) with holes:", *holes)


if __name__ == "__main__":
    main()
