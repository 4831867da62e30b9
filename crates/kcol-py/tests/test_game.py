"""The game's collision layer."""

import copy
import pickle
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pytest

import kcol
from kcol.game import Course
from support import ROOT

BALL = [100, 40, 100, 50]
IDENTITY = np.eye(3, 4)
DETAILS: dict[str, Literal["full", "push", "types"]] = {"f": "full", "p": "push", "t": "types"}


def floats(fields: Iterable[str]) -> list[float]:
    return [float(field) for field in fields]


def check(course: Course, letters: str, fields: list[str]) -> Iterator[Any]:
    collision = course.check(
        floats(fields[:4]),
        floats(fields[4:7]) if fields[4] else None,
        mask=int(fields[7], 16),
        detail=DETAILS[letters.strip("cls")],
        cached="c" in letters,
        logged="l" in letters,
        separate_soft_walls="s" in letters,
    )
    yield collision is not None
    if collision is not None:
        yield collision.types
        yield from () if "t" in letters else collision.push
        yield from collision.floor or ()
        yield from (*collision.wall, collision.crease) if collision.wall else ()
        yield from collision.ride or ()
        yield from collision.soft_wall or ()
        yield from course.log if "l" in letters else ()


def results(calls: Path, courses: Path, between: Callable[[Course], Course]) -> Iterator[list[Any]]:
    """Make each call on what `between` makes of the course, and yield the fields of its row that are not empty."""
    first, *rows = [line.split(",") for line in calls.read_text().splitlines()]
    course = Course(kcol.Mesh.open(courses / first[1]))
    for call, *fields in rows:
        course = between(course)
        if call == "frame":
            course.begin_frame()
        elif call == "add":
            margin, scale, *matrix = floats(fields[1:])
            beside = calls.parent / fields[0]
            mesh = kcol.Mesh.open(beside if beside.exists() else courses / fields[0])
            index = course.add_object(mesh, np.reshape(matrix, (3, 4)), margin=margin, scale=scale)
            yield [course.objects[index].center, course.objects[index].half_width]
        elif call == "move":
            moved = np.reshape(floats(fields[2:14]), (3, 4))
            course.move_object(int(fields[0]), moved, floats(fields[14:]), scale=float(fields[1]))
            yield list(kcol.game.inverse(moved))
        elif call == "enable":
            course.set_object_enabled(int(fields[0]), fields[1] == "1")
        elif call == "fill":
            course.fill_caches(floats(fields[:4]), int(fields[4], 16))
            yield [len(course.cached_prisms), *(len(each.cached_prisms) for each in course.objects)]
        elif call == "deepest":
            deepest = course.deepest(int(fields[0], 16))
            yield [] if deepest is None else [deepest]
        else:
            yield list(check(course, fields[0], fields[1:]))


def recorded_numbers(row: str) -> list[float]:
    fields = row.split(",")[1:]
    if len(fields) != 26:
        return floats(filter(None, fields))
    log = [entry.split(":") for entry in fields[-1].split()]
    entries = [number for attribute, depth in log for number in (int(attribute, 16), float(depth))]
    return [1, int(fields[1], 16), *floats(filter(None, fields[2:-1])), *entries]


def assert_replays(stem: Path, courses: Path, between: Callable[[Course], Course] = lambda course: course) -> None:
    recorded = stem.with_suffix(".results.csv").read_text().splitlines()
    for found, row in zip(results(stem.with_suffix(".calls.csv"), courses, between), recorded, strict=True):
        numbers = np.hstack([[], *found]).astype(np.float32)
        assert numbers.tobytes() == np.array(recorded_numbers(row), np.float32).tobytes(), row


def test_the_demos_calls_give_the_librarys_bits() -> None:
    assert_replays(ROOT / "data/demo", ROOT / "data")


@pytest.mark.parametrize(
    "name",
    ["platforms", "race-hellish", "objects/one-pose-a-frame", "objects/disabled-object", "objects/lakitu-log"],
)
def test_the_recorded_calls_are_reproduced_to_the_bit(samples: Path, name: str) -> None:
    assert_replays(samples / "game-calls" / name, samples / "courses/wii")


def ride_depth(course: Course) -> int | None:
    collision = course.check(BALL, mask="floors", logged=True)
    assert collision is not None
    assert tuple(np.add(*collision.push_box, dtype=np.float32)) == collision.push
    assert collision.soft_push_box == ((0, 0, 0), (0, 0, 0))
    return None if collision.ride is None else round(collision.ride.depth)


def test_an_objects_switches_are_saved_and_pickled(corner: kcol.Mesh) -> None:
    course = Course(corner)
    bridge = course.add_object(corner, IDENTITY, margin=0)
    course.add_object(corner, IDENTITY + np.eye(3, 4, 3) * 9000, margin=0)
    raised = course.add_object_mesh(bridge, corner, IDENTITY + np.eye(3, 4, 2) * [0, 0, 0, 5])
    assert ride_depth(course) == 10
    course.use_object_mesh(bridge, raised)
    course.begin_paused_frame()
    state = course.save_state()
    assert ride_depth(course) == ride_depth(pickle.loads(pickle.dumps(course))) == 15
    course.set_object_enabled(bridge, False)
    assert ride_depth(course) is None
    course.load_state(state)
    assert ride_depth(course) == 15
    course.begin_frame()
    assert ride_depth(course) == 10


def test_the_log_has_origins_and_can_be_edited(corner: kcol.Mesh) -> None:
    course = Course(corner)
    course.add_object(corner, IDENTITY, margin=0)
    ride_depth(course)
    course.set_log(1, 0x2000, 1.5)
    course.push_log(0x0C, 2.5)
    assert course.log[1:] == [(0x2000, 1.5), (0x0C, 2.5)]
    assert course.log_origins == [(0, None), (0, 0), None]
    course.clear_log()
    assert course.log == []


def test_a_copy_goes_its_own_way(corner: kcol.Mesh) -> None:
    course = Course(corner)
    course.fill_caches([100, 40, 100, 250])
    forks = [course.copy(), copy.copy(course), copy.deepcopy(course)]
    course.fill_caches([100, 40, 100, 250], 0)
    assert course.check(BALL, cached=True) is None
    assert all(fork.check(BALL, cached=True, logged=True) for fork in forks)
    assert course.log == []


def restored(course: Course) -> Course:
    """Return what unpickling would, without the cost of preparing the meshes again."""
    fork = Course.__new__(Course)
    fork.__setstate__(course.__getstate__())
    return fork


def test_a_courses_pickle_has_its_whole_state() -> None:
    assert_replays(ROOT / "data/demo", ROOT / "data", restored)


class Race(Course):
    """A user's own kind of course."""

    laps: list[int]


def test_pickles_and_deep_copies_keep_a_subclass_and_its_attributes(corner: kcol.Mesh) -> None:
    race = Race(corner)
    race.laps = [1]
    race.add_object(corner, IDENTITY, margin=0)
    race.fill_caches([100, 40, 100, 250])
    collision = race.check(BALL, [np.nan] * 3, cached=True, logged=True)
    assert collision is not None
    assert pickle.loads(pickle.dumps(collision)) == collision
    for fork in pickle.loads(pickle.dumps(race)), copy.deepcopy(race):
        assert (type(fork), fork.laps, fork.log, fork.objects) == (Race, [1], race.log, race.objects)
        assert fork.laps is not race.laps
        assert fork.check(BALL, cached=True) == collision


def test_the_first_version_of_a_courses_pickle_is_read(corner: kcol.Mesh) -> None:
    fill = [100.0, 40.0, 100.0, 250.0], 0xFFFFFFFF
    level, raised = ([[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, y], [0.0, 0.0, 1.0, 0.0]] for y in (0.0, 5.0))
    square = {"center": [350.0, 350.0], "half_width": 350.0}
    lift = {**square, "pose": (level, 1.0), "pending_pose": (raised, 1.0), "velocity": [0.0, 5.0, 0.0], "fill": fill}
    state = {"version": 1, "meshes": (corner, corner), "attributes": {}, "fill": fill, "objects": [lift]}
    state |= {"search": (fill[0], [0]), "log": [(12, 3.0)]}
    course = Course.__new__(Course)
    course.__setstate__(state)
    assert (course.log, course.cached_prisms, course.objects) == ([(12, 3)], [0, 1], [((350, 350), 350, [0, 1])])
    collision = course.check(BALL, cached=True)
    assert collision is not None
    assert collision.ride is not None
    assert (round(collision.ride.depth), collision.ride.velocity) == (15, (0, 5, 0))

    with pytest.raises(pickle.UnpicklingError, match="upgrade"):
        course.__setstate__({**state, "version": 3})
    damages: list[dict[str, Any]] = [{"search": (fill[0], [1])}, {"search": (fill[0], [0, 0])}, {"objects": []}]
    for damage in damages:
        with pytest.raises(ValueError, match=r"does not match|damaged"):
            course.__setstate__({**state, **damage})


def test_the_first_version_is_read_for_a_mesh_with_only_degenerate_triangles() -> None:
    nothing = kcol.Mesh(np.zeros((1, 3, 3)))
    state = {"version": 1, "meshes": (nothing,), "attributes": {}, "fill": None, "objects": [], "search": None}
    course = Course.__new__(Course)
    course.__setstate__({**state, "log": [(12, 3.0)]})
    assert course.log == [(12, 3)]


def test_bad_arguments_are_named(corner: kcol.Mesh) -> None:
    course: Any = Course(corner)
    cases: list[tuple[type[Exception], str, Callable[[], object]]] = [
        (TypeError, "use Mesh.open", lambda: course.add_object("a.kcl", IDENTITY, margin=0)),
        (ValueError, "3 rows of 4", lambda: course.add_object(corner, np.eye(4), margin=0)),
        (ValueError, "no inverse", lambda: course.add_object(corner, IDENTITY * 0, margin=0)),
        (ValueError, "scale is 0", lambda: course.add_object(corner, IDENTITY, margin=0, scale=0)),
        (IndexError, "no object 0", lambda: course.move_object(0, IDENTITY, [0, 0, 0])),
        (IndexError, "no object -1", lambda: course.move_object(-1, IDENTITY, [0, 0, 0])),
        (IndexError, "no object 0", lambda: course.set_object_enabled(0, True)),
        (IndexError, "no object 0", lambda: course.use_object_mesh(0, 0)),
        (IndexError, "no log entry 0", lambda: course.set_log(0, 0, 0)),
        (ValueError, "attribute is 65536", lambda: course.push_log(0x10000, 0)),
        (ValueError, "attribute is -1", lambda: course.set_log(0, -1, 0)),
        (ValueError, "not a course's state", lambda: course.load_state(b"")),
        (ValueError, "give only one", lambda: course.check([BALL, BALL])),
        (ValueError, "give one number", lambda: course.check(BALL, mask=[1, 2])),
        (ValueError, "detail is", lambda: course.check(BALL, detail="all")),
    ]
    for error, message, call in cases:
        with pytest.raises(error, match=message):
            call()
