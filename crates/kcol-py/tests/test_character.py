"""Characters, on their own and in a world."""

import copy
import pickle
from collections.abc import Callable

import numpy as np
import pytest

import kcol
from support import FLOOR, ROOT

LEVEL = kcol.Mesh.open(ROOT / "data/level.gltf")


def walked(hero: kcol.Character, scene: kcol.Scene, frames: int = 40) -> list[float]:
    for _ in range(frames):
        hero.walk(scene, [0.1, -0.1, 0])
    return [round(axis, 2) for axis in hero.position.tolist()]


def test_the_defaults_are_the_engines() -> None:
    hero = kcol.Character(0.5, 2, np.array([1, 2, 3]))
    assert (hero.radius, hero.height, hero.step_height, hero.max_slope, hero.up) == (0.5, 2, 0.375, None, None)
    assert (hero.mask, hero.targets) == (0xFFFFFFFF, kcol.Targets())
    assert (hero.position.tolist(), hero.velocity.tolist(), hero.grounded) == ([1, 2, 3], [0, 0, 0], False)
    assert not hero.floor
    assert len(hero.hits) == 0


def test_it_climbs_only_the_steps_that_it_may() -> None:
    hero = kcol.Character(0.4, 1.8, [0, 0, 0])
    short = hero.copy()
    short.step_height = 0.1
    assert walked(hero, LEVEL) == [4, 0.75, 0]
    assert LEVEL.names_of(hero.floor).group == "Landing"
    assert walked(short, LEVEL)[1] == 0
    assert set(LEVEL.names_of(short.walls).group) == {"Step1"}


def test_what_is_written_in_place_counts_and_what_is_kept_stays() -> None:
    hero, path = kcol.Character(0.4, 1.8, [0, 0, 0]), []
    hero.position[1] = 2
    for _ in range(3):
        hero.velocity[1] -= 1
        hero.walk(FLOOR, hero.velocity)
        path.append(hero.position)
    assert [point[1] for point in path] == [1, 0, 0]
    assert (hero.velocity[1], hero.grounded, hero.squeezed, hero.stopped_short) == (0, True, False, False)
    with pytest.raises(ValueError, match="read-only"):
        path[0][1] = 5
    hero.position += np.array([1, 0, 0])
    assert copy.copy(hero).position.tolist() == copy.deepcopy(hero).position.tolist() == [1, 0, 0]


def test_it_crouches_under_a_beam() -> None:
    hero = kcol.Character(0.4, 1.8, [8, 0.75, 0])
    assert hero.set_height(LEVEL, 1)
    assert walked(hero, LEVEL, 30) == [11, 0.75, 0]
    assert (hero.set_height(LEVEL, 1.8), hero.height) == (False, 1)
    hero.walk(LEVEL, [0, 1, 0])
    assert LEVEL.names_of(hero.ceiling).group == "Beam"


def test_its_up_slope_and_mask() -> None:
    hero = kcol.Character(0.4, 1.8, [0, 3, 0])
    hero.up = (0, 1, 1)
    for hero.max_slope in 30, 60:
        hero.walk(FLOOR, [0, -4, 0])
        assert hero.grounded == (hero.max_slope == 60)
    hero.mask = "wall"
    hero.walk(FLOOR, [0, -4, 0])
    assert (hero.grounded, hero.up, hero.mask) == (False, (0, 1, 1), kcol.parse_mask("wall"))


def test_it_walks_in_a_world_that_is_unaware_of_it() -> None:
    world = kcol.World(FLOOR)
    boulder = world.add_body(1, [3, 1, 0])
    hero = kcol.Character(0.4, 1.8, [0, 0, 0])
    assert walked(hero, world) == [1.6, 0, 0]
    assert hero.walls.body.tolist() == [boulder]
    hero.targets = kcol.Targets(exclude=boulder)
    assert walked(hero, world) == [5.6, 0, 0]


def test_one_in_a_world_follows_its_body_through_a_rollback_and_its_removal() -> None:
    world = kcol.World(LEVEL)
    body = world.add_character(kcol.Character(0.4, 1.8, [0, 0, 0]), mass=80)
    hero, saved = world.character(body), world.copy()
    hero.step_height = 0.5
    assert hero.set_height(1)
    for _ in range(40):
        world.bodies.velocity = [1, -1, 0]
        world.advance(0.1)
    np.testing.assert_allclose(world.bodies.position, [[4, 0.75, 0]], atol=0.01)
    assert (hero.grounded, hero.height, hero.step_height, world.bodies.mass[0]) == (True, 1, 0.5, 80)
    assert world.names_of(hero.floor).group == "Landing"
    world.restore(saved)
    assert (hero.grounded, round(hero.height, 3)) == (False, 1.8)
    world.remove_bodies(body)
    with pytest.raises(ValueError, match="removed"):
        hero.set_height(2)
    with pytest.raises(ValueError, match="no character"):
        world.character(world.add_body(1, [0, 0, 0]))


@pytest.mark.parametrize(
    ("call", "error", "cure"),
    [
        (lambda _: kcol.Character(0.4, 0.5, [0, 0, 0]), ValueError, "height"),
        (lambda _: kcol.Character(-1, 2, [0, 0, 0]), ValueError, "more than 0"),
        (lambda _: kcol.Character(0.4, 1.8, [0, 0]), ValueError, "x, y, z"),
        (lambda hero: hero.walk([0, 0, 0], FLOOR), TypeError, "kcol.Mesh or a kcol.World"),
        (lambda hero: hero.walk(FLOOR, np.zeros((2, 3))), ValueError, "add them to a World"),
        (lambda hero: setattr(hero, "position", np.zeros((2, 3))), ValueError, "give one value"),
        (lambda hero: setattr(hero, "up", [0, 0, 0]), ValueError, "give one direction"),
        (lambda hero: setattr(hero, "step_height", "high"), TypeError, "numbers"),
        (pickle.dumps, TypeError, "make a new one"),
    ],
)
def test_wrong_input(call: Callable[[kcol.Character], object], error: type[Exception], cure: str) -> None:
    hero = kcol.Character(0.4, 1.8, [0, 0, 0])
    with pytest.raises(error, match=cure):
        call(hero)
    hero.walk(FLOOR, [np.nan, 0, 0])
    assert walked(hero, FLOOR) == [4, 0, 0]
