"""Bodies, objects, events, rollback, and the queries that see them."""

import copy
import multiprocessing
import pickle
from collections.abc import Callable

import numpy as np
import pytest

import kcol
from support import FLOOR, bits, joined, lets_other_threads_run

CUBE = kcol.Mesh.cuboid([1, 1, 1])
ALL = 0xFFFFFFFF


def crowd(count: int) -> kcol.World:
    random = np.random.default_rng(1)
    world = kcol.World(FLOOR)
    world.add_bodies(
        0.3, random.uniform([-20, 0, -20], [20, 2, 20], (count, 3)), velocity=random.normal(size=(count, 3))
    )
    return world


def played(world: kcol.World, frames: int = 10) -> list[bytes]:
    for _ in range(frames):
        world.bodies.velocity[:, 1] -= 1
        world.advance(0.1)
    state = world.bodies.position, world.bodies.velocity, world.outcomes.push, world.outcomes.floor
    return [part for array in state for part in bits(array)]


def test_an_empty_world_steps() -> None:
    world = kcol.World(FLOOR)
    assert (len(world.step().events), len(world.bodies), world.bodies.position.shape) == (0, 0, (0, 3))
    assert world.outcomes.floor.normal.shape == (0, 3)
    assert world.add_bodies(1, []).shape == world.contacts([]).depth.shape == (0,)
    world.teleport([], [])


BODY_COLUMNS = {
    "velocity": ([0, 0, 0], [1, 2, 3]),
    "rotation": ([0, 0, 0, 1], [0, 1, 0, 0]),
    "mass": (1, np.inf),
    "bounce": (0, 0.5),
    "mask": (ALL, 5),
    "layers": (ALL, 6),
    "layer_mask": (ALL, 7),
    "kind": (kcol.Kind.SOLID, kcol.Kind.GHOST),
    "motion": (kcol.Motion.SWEPT, kcol.Motion.DISCRETE),
    "up": ([np.nan] * 3, [0, 0, 1]),
    "owner": (0, 2**32 + 1),
    "user_data": (0, 2**64 - 1),
}
OBJECT_COLUMNS = {
    **{name: BODY_COLUMNS[name] for name in ("velocity", "rotation", "layers", "layer_mask", "user_data")},
    "scale": (1, 2),
    "stretch": ([1, 1, 1], [1, -2, 3]),
    "angular_velocity": ([0, 0, 0], [4, 5, 6]),
}


@pytest.mark.parametrize(
    ("table", "add", "what", "columns"),
    [("bodies", "add_body", 1, BODY_COLUMNS), ("objects", "add_object", CUBE, OBJECT_COLUMNS)],
)
def test_each_column_has_its_default_and_keeps_what_it_is_given(
    table: str, add: str, what: object, columns: dict[str, tuple[object, object]]
) -> None:
    given = {name: value for name, (_, value) in columns.items()}
    world = kcol.World(FLOOR)
    getattr(world, add)(what, [0, 9, 0])
    getattr(world, add)(what, [9, 9, 0], **given)
    getattr(world, table).set(getattr(world, add)(what, [18, 9, 0]), **given)
    world.step()
    for name, (default, value) in columns.items():
        np.testing.assert_equal(getattr(getattr(world, table), name).tolist(), [default, value, value], name)


def test_what_is_written_in_place_counts_and_what_is_kept_stays() -> None:
    world, path = kcol.World(FLOOR), []
    world.add_body(0.5, [0, 2, 0])
    for _ in range(3):
        world.bodies.position[0] += [1, -1, 0]
        path.append(world.bodies.position)
        world.step()
    assert np.array(path)[:, 0].tolist() == [[1, 1, 0], [2, 0, 0], [3, -0.5, 0]]
    assert world.bodies.position.tolist() == [[3, 0.5, 0]]
    with pytest.raises(ValueError, match="read-only"):
        path[0][0] = 0
    outcomes = world.outcomes
    assert (outcomes.grounded.tolist(), outcomes.push.tolist(), outcomes.types.tolist()) == ([True], [[0, 1, 0]], [1])
    assert (outcomes.floor.normal.tolist(), outcomes.wall.found.tolist()) == ([[0, 1, 0]], [False])

    assert not np.any([outcomes.squeezed, outcomes.stopped_short, outcomes.velocity_change.any(axis=1)])

    world.bodies.position[0, 0] = 7
    world.add_body(0.5, [0, 9, 0])
    assert (world.bodies.position[0, 0], len(world.outcomes.grounded)) == (7, 2)


def test_ids_outlast_rows() -> None:
    world = kcol.World(FLOOR)
    first, second, third = world.add_bodies(0.5, [[0, 1, 0], [2, 1, 0], [4, 1, 0]])
    world.remove_bodies(first)
    fourth = world.add_body(0.5, [6, 1, 0])
    assert world.bodies.id.tolist() == [third, second, fourth]
    assert world.bodies.position[world.bodies.row([second, third]), 0].tolist() == [2, 4]
    assert world.bodies.has(np.array([first, second, 0], np.uint64)).tolist() == [False, True, False]
    assert fourth in world.bodies
    with pytest.raises(ValueError, match="removed"):
        world.remove_bodies([second, first])
    with pytest.raises(ValueError, match="no body"):
        world.remove_bodies(world.add_objects(CUBE, np.zeros((2, 3)))[1])
    assert len(world.bodies) == 3


def test_bodies_hit_each_other_by_their_hitboxes() -> None:
    world = kcol.World(FLOOR)
    dumbbell = world.add_body([[-1, 0, 0, 0.5], [1, 0, 0, 0.5]], [0, 5, 0], velocity=[2, 0, 0])
    ball = world.add_body(0.5, [2.5, 5, 0])
    assert world.advance(0.3).pairs == 1
    assert world.bodies.velocity[:, 0].tolist() == [1, 1]
    contacts = world.contacts([dumbbell, ball])
    assert (contacts.body.tolist(), contacts.prism.tolist()) == ([ball, dumbbell], [-1, -1])
    assert (contacts.hitbox.tolist(), contacts.body_hitbox.tolist()) == ([1, 0], [0, 1])
    world.set_shape(dumbbell, 0.1)
    world.step()
    assert len(world.contacts(ball)) == 0


def test_an_object_carries_unless_it_is_teleported() -> None:
    world = kcol.World(FLOOR)
    lift = world.add_object(CUBE, [0, 1, 0], stretch=[4, 1, 4])
    rider = world.add_body(0.5, [0, 1.9, 0])
    world.step()
    world.objects.position[0, 0] += 1
    world.advance(0.5)
    assert (world.bodies.position.tolist(), world.outcomes.floor.object.tolist()) == ([[1, 2, 0]], [lift])
    assert world.objects.velocity.tolist() == world.outcomes.carried_velocity.tolist() == [[2, 0, 0]]
    world.teleport_objects(lift, [20, 1, 0])
    world.step()
    assert world.bodies.position.tolist() == [[1, 2, 0]]
    world.teleport(rider, [0, -9, 0])
    world.remove_objects(lift)
    world.step()
    assert (world.bodies.position.tolist(), len(world.objects)) == ([[0, -9, 0]], 0)


def test_triggers_and_zones_report_once() -> None:
    world = kcol.World(FLOOR)
    coin = world.add_body(0.5, [3, 1, 0], kind=kcol.Kind.TRIGGER)
    pool = world.add_object(pickle.loads(pickle.dumps(CUBE.as_zone())), [6, 1, 0])
    runner = world.add_body(0.5, [0, 1, 0], velocity=[1, 0, 0])
    log: list[tuple[object, ...]] = []
    for _ in range(9):
        events = world.advance(1).events
        log += zip(events.entered, events.body, events.trigger, events.zone, strict=True)
    assert log == [(entered, runner, *place) for place in [(coin, 0), (0, pool)] for entered in (True, False)]


def test_queries_see_their_targets() -> None:
    world = kcol.World(FLOOR)
    near, far = ids = world.add_bodies(0.5, [[0, 1, 0], [3, 1, 0]], layers=[1, 2])
    crate = world.add_object(CUBE, [6, 1, 0], layers=4)
    sight = [-3, 1, 0], [9, 1, 0]
    hits = world.ray(*sight, targets=kcol.Targets(exclude=np.array([0, near, far], np.uint64)))
    assert (hits.body.tolist(), hits.distance.tolist()) == ([near, far, near], [2.5, 5.5, 2.5])
    assert hits.found.all()
    assert world.ray(*sight, targets=kcol.Targets(bodies=2)).body == far
    assert world.ray(*sight, targets=kcol.Targets(bodies=0)).object == crate
    assert not world.is_blocked(*sight, targets=kcol.Targets(bodies=0, objects=~4))
    every = world.ray_all(*sight)
    assert (every.body[:2].tolist(), every.first(every.body == 0).object.item()) == ([near, far], crate)
    assert world.overlaps([0, 1, 0, 3, 1, 0, 2], mask=0).body.tolist() == ids.tolist()
    assert world.nearest(world.bodies.position, mask=0, targets=kcol.Targets(objects=0, exclude=ids)).body[0] == far
    assert world.slide([-3, 1, 0, 0.5], [9, 1, 0]).wall.body == near
    assert world.push_out([-0.5, 1, 0, 0.5]).position.tolist() == [-1, 1, 0]
    miss = world.ray([0, 9, 0], [1, 9, 0])
    assert (bool(miss), int(miss.body), int(miss.object), int(miss.prism), bool(np.isnan(miss.t))) == (
        False,
        0,
        0,
        -1,
        True,
    )


def test_fans_equal_lone_rays() -> None:
    world = crowd(300)
    world.step()
    position, ids = world.bodies.position, world.bodies.id
    fan = np.random.default_rng(2).normal(size=(4, 3)) * [1, 0.1, 1]
    hits = world.ray(position[:, None], direction=fan, length=9, targets=kcol.Targets(exclude=ids[:, None]))
    lone = (
        world.ray(start, direction=direction, length=9, targets=kcol.Targets(exclude=own))
        for start, own in zip(position, ids, strict=True)
        for direction in fan
    )
    assert bits(hits) == joined(lone)
    assert np.count_nonzero(hits.body) > 100


def test_the_course_and_up_can_be_replaced() -> None:
    world = kcol.World(FLOOR)
    world.add_body(0.5, [0.9, 0, 0])
    world.course, world.up = CUBE, (2, 0, 0)
    world.step()
    assert (world.course, world.up, world.outcomes.floor.normal.tolist()) == (CUBE, (1, 0, 0), [[1, 0, 0]])


def test_a_copy_and_a_rollback_replay_to_the_bit() -> None:
    world = crowd(300)
    played(world)
    world.bodies.velocity[:, 0] = 3
    saved, forks = world.copy(), [copy.copy(world), copy.deepcopy(world)]
    expected = played(world)
    assert [played(fork) for fork in forks] == [expected] * 2
    for _ in range(2):
        world.remove_bodies(world.bodies.id[:9])
        world.course = CUBE
        world.bodies.mass[:] = 5
        world.restore(saved)
        assert (played(world), world.course) == (expected, FLOOR)


def played_crowd() -> list[bytes]:
    world = crowd(2000)
    world.add_object(CUBE, scale=5)
    return played(world, 3)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_no_step_depends_on_threads_or_on_a_fork() -> None:
    expected = played_crowd()
    with multiprocessing.Pool(1, kcol.set_threads, [3]) as pool:
        assert pool.apply_async(played_crowd).get(timeout=120) == expected


def test_other_threads_run_during_a_step() -> None:
    world = crowd(5000)
    assert lets_other_threads_run(lambda: world.advance(0.1))


def write_a_wrong_kind(world: kcol.World) -> None:
    world.bodies.kind[0] = 9
    try:
        world.step()
    finally:
        world.bodies.kind[0] = 0


@pytest.mark.parametrize(
    ("call", "error", "cure"),
    [
        (lambda _: kcol.World("level.glb"), TypeError, "Mesh.open"),  # type: ignore[arg-type]
        (lambda world: world.add_body(0, [0, 0, 0]), ValueError, "more than 0"),
        (lambda world: world.add_bodies([1, 2], np.zeros((2, 3))), ValueError, "one radius"),
        (lambda world: world.add_body(1, np.zeros((2, 3))), ValueError, "just one"),
        (lambda world: world.add_body(1, [0, 0, 0], speed=1), TypeError, "any of position, velocity"),
        (lambda world: world.add_bodies(1, np.zeros((2, 3)), mass=[1, 2, 3]), ValueError, "give one value"),
        (lambda world: world.add_body(1, [0, 0, 0], kind="ghost"), ValueError, "kcol.Kind.GHOST"),
        (lambda world: world.add_body(1, [0, 0, 0], rotation=[0, 0, 0]), ValueError, "quaternion"),
        (lambda world: world.teleport(1, [0, 0, 0]), ValueError, "for a row"),
        (lambda world: world.contacts(0), ValueError, "leave out 0"),
        (lambda world: world.ray([0, 0, 0], [1, 1, 1], targets=5), TypeError, "kcol.Targets"),
        (lambda world: setattr(world.bodies, "positions", 0), AttributeError, "positions"),
        (lambda world: world.restore(None), TypeError, "World.copy"),
        (lambda world: world.advance(None), TypeError, "dt"),
        (write_a_wrong_kind, ValueError, "kcol.Kind.SOLID"),
        (pickle.dumps, TypeError, "make a new one"),
    ],
)
def test_wrong_input_changes_nothing(call: Callable[[kcol.World], object], error: type[Exception], cure: str) -> None:
    world = crowd(5)
    with pytest.raises(error, match=cure):
        call(world)
    assert played(world) == played(crowd(5))


def test_a_character_that_is_added_with_a_position_starts_there() -> None:
    world = kcol.World(kcol.Mesh.cuboid([20, 1, 20]))
    world.add_object(kcol.Mesh.cuboid([1, 9, 20]), [3, 0, 0])
    world.add_character(kcol.Character(0.4, 1.8, [0, 0.5, 0]), position=[6, 0.5, 0])
    world.step()
    assert world.bodies.position.tolist() == [[6, 0.5, 0]]


def test_a_replay_gives_out_the_same_ids() -> None:
    world = kcol.World(kcol.Mesh.cuboid([20, 1, 20]))
    saved = world.copy()
    first = world.add_body(1, [0, 2, 0])
    world.restore(saved)
    assert first not in world.bodies
    assert world.add_body(1, [5, 2, 0]) == first
