"""The script of `crates/kcol/tests/pinned_scene.rs` gives the same bits here."""

import numpy as np
from numpy.typing import ArrayLike

import kcol
from support import ROOT

COURSE = kcol.Mesh(
    [
        [[-9, 0, -9], [-9, 0, 9], [9, 0, 9]],
        [[-9, 0, -9], [9, 0, 9], [9, 0, -9]],
        [[2, 0, -3], [2, 0, 3], [8, 2, 3]],
        [[2, 0, -3], [8, 2, 3], [8, 2, -3]],
    ]
)


def assert_pinned(name: str, *numbers: ArrayLike) -> None:
    lines = (ROOT / "data/pinned-scene.tsv").read_text(encoding="utf-8").splitlines()
    pinned = np.array(dict(line.split("\t") for line in lines)[name].split(), np.float32)
    found = np.array([number for part in numbers for number in np.ravel(part)], np.float32)
    assert found.tobytes() == pinned.tobytes(), f"{name} is {found}, and not {pinned}"


def assert_hit_is_pinned(name: str, hit: kcol.Hits) -> None:
    assert_pinned(name, *([hit.t, hit.distance, hit.point, hit.normal] if hit else []))


def test_queries() -> None:
    ball, sunk = [0, 1, 0.1, 0.3], [2.1, 0.2, 0.3, 0.5]
    for scene in COURSE, kcol.World(COURSE):
        assert_hit_is_pinned("mesh/ray", scene.ray([3, 5, 0.3], [4, -1, 0.7]))
        assert_hit_is_pinned("mesh/miss", scene.ray([3, 5, 0.3], [4, 6, 0.7]))
        assert_hit_is_pinned("mesh/sphere", scene.sweep(ball, [7, 0.7, 0.2]))
        assert_hit_is_pinned("mesh/capsule", scene.sweep([3, 4, 0, 4, 5, 1, 0.3], [5, -1, 0.2]))
        nearest = scene.nearest([4, 3, 0.3])
        assert_pinned("mesh/nearest", nearest.depth, nearest.point, nearest.normal)
        assert_pinned("mesh/overlaps", scene.overlaps(sunk).depth)
        assert_pinned("mesh/push-out", scene.push_out(sunk).position)
        assert_pinned("mesh/slide", scene.slide(ball, [7, 0.7, 0.2]).position)


def test_a_character() -> None:
    hero = kcol.Character(0.4, 1.8, [0, 1, 0])
    for _ in range(60):
        hero.walk(COURSE, [0.1, -0.1, 0.02])
    assert_pinned("character", hero.position, hero.grounded)


def test_a_world_and_its_replay() -> None:
    world = kcol.World(COURSE)
    lift = world.add_object(kcol.Mesh.cuboid([2, 0.5, 2]), [-4, 0.25, 0])
    world.add_object(kcol.Mesh.cuboid([1, 4, 4]).as_zone(), [1, 1, 0])
    world.add_body(0.5, [-1, 2, 0.1], velocity=[3, 0, 0], bounce=0.5)
    crate = world.add_body(0.5, [1.5, 0.5, 0], mass=2)
    rider = world.add_character(kcol.Character(0.4, 1.8, [-4, 0.5, 0]))

    def play(frames: range) -> list[tuple[int, bool, bool]]:
        log = []
        for frame in frames:
            world.objects.set(lift, position=[-4, 0.25 + frame / 128, frame / 64])
            world.bodies.velocity[:, 1] -= 0.25
            events = world.advance(1 / 64).events
            log += [(frame, entered, body == crate) for entered, body in zip(events.entered, events.body, strict=True)]
        return log

    first_half, saved = play(range(1, 49)), world.copy()
    for _ in range(2):
        assert_pinned("world/events", first_half + play(range(49, 97)))
        bodies = world.bodies
        for row, name in enumerate(["world/ball", "world/crate", "world/rider"]):
            assert_pinned(name, bodies.position[row], bodies.velocity[row], world.outcomes.grounded[row])
        sight = [-8, 2, 1.4], [8, 2, 1.4]
        assert_hit_is_pinned("world/ray", world.ray(*sight))
        assert_hit_is_pinned("world/past", world.ray(*sight, targets=kcol.Targets(exclude=rider)))
        world.restore(saved)
