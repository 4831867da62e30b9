"""Contacts and responses."""

import csv
import gc
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import kcol
from support import ROAD, WALL, bits, joined, spheres_on


def test_one_sphere_in_a_corner(corner: kcol.Mesh) -> None:
    contacts = corner.contacts([30, 40, 100, 50], "still")
    assert (len(contacts), contacts.shape, contacts.offsets.tolist()) == (2, (), [0, 2])
    assert contacts.prism.tolist() == [0, 1]
    assert contacts.depth.tolist() == [10, 20]
    assert contacts.normal.tolist() == [[0, 1, 0], [1, 0, 0]]
    assert contacts.attribute.tolist() == [ROAD, WALL]
    assert contacts.feature.tolist() == [kcol.Feature.FACE] * 2
    assert repr(contacts) == "<kcol.Contacts: 2 for 1 sphere(s), prism=[0, 1], depth=[10., 20.]>"


def test_the_rules_differ_at_a_rim_and_behind_a_face(corner: kcol.Mesh) -> None:
    beside, behind = [100, 10, -30, 50], [100, -10, 100, 50]
    assert corner.contacts([beside, behind], "overlap").feature.tolist() == [kcol.Feature.EDGE, kcol.Feature.FACE]
    assert corner.contacts([beside, behind], "still").counts.tolist() == [0, 1]
    assert corner.contacts(behind, "moving", [[100, 60, 100], [100, -60, 100]]).counts.tolist() == [1, 0]


def test_results_follow_the_shape_of_the_queries(corner: kcol.Mesh) -> None:
    spheres = [[[30, 40, 100, 50], [100, 90, 100, 50]], [[100, 40, 100, 50], [30, 100, 100, 50]]]
    contacts = corner.contacts(spheres, "still")
    assert contacts.counts.tolist() == [[2, 0], [1, 1]]
    assert contacts.query.tolist() == [0, 0, 2, 3]
    assert [contacts.of(index).prism.tolist() for index in (0, 1, -1)] == [[0, 1], [], [1]]
    with pytest.raises(IndexError):
        contacts.of(4)

    response = corner.response(contacts)
    assert response.push.tolist() == [[[20, 10, 0], [0, 0, 0]], [[0, 10, 0], [20, 0, 0]]]
    assert response.types.tolist() == [[1 << ROAD | 1 << WALL, 0], [1 << ROAD, 1 << WALL]]
    assert response.floor.prism.tolist() == [[0, -1], [0, -1]]
    assert response.wall.found.tolist() == [[True, False], [False, True]]
    assert response.wall.normal[0, 0].tolist() == [1, 0, 0]
    np.testing.assert_equal(response.floor.depth, [[10, np.nan], [10, np.nan]])


@pytest.mark.parametrize("mask", ["wall", "0x1000", 1 << WALL, ~(1 << ROAD), np.uint32(1 << WALL), [1 << WALL]])
def test_masks_come_in_several_forms(corner: kcol.Mesh, mask: Any) -> None:
    assert corner.contacts([30, 40, 100, 50], "still", mask=mask).prism.tolist() == [1]


@pytest.mark.parametrize("game", [False, True])
@pytest.mark.parametrize("is_mixed", [False, True])
def test_a_batch_is_its_spheres_one_by_one(demo: kcol.Mesh, game: bool, is_mixed: bool) -> None:
    spheres, random = spheres_on(demo, 5000), np.random.default_rng(2)
    previous = spheres[:, :3] + random.uniform(-50, 50, (5000, 3))
    is_still = random.random(5000) < 0.5 * is_mixed
    previous[is_still] = np.nan
    masks = random.choice([kcol.parse_mask(name) for name in ["kart", "floors", "walls"][: 1 + 2 * is_mixed]], 5000)

    batch = demo.contacts(spheres, "moving", previous, mask=masks, game=game)
    alone = [
        demo.contacts(sphere, "still" if still else "moving", None if still else before, mask=mask, game=game)
        for sphere, still, before, mask in zip(spheres, is_still, previous, masks, strict=True)
    ]
    assert len(batch) > 4096
    assert batch.counts.tolist() == [len(contacts) for contacts in alone]
    assert bits(batch)[1:] == joined(alone)[1:]
    assert bits(demo.response(batch)) == joined([demo.response(contacts) for contacts in alone])


@pytest.mark.parametrize("count", [0, 7, 6007])
def test_groups_and_caches_that_reach_change_no_answer(demo: kcol.Mesh, count: int) -> None:
    bounds = spheres_on(demo, -(-count // 5))
    spheres = np.repeat(bounds, 5, axis=0)[:count] + np.random.default_rng(2).uniform(-15, 15, (count, 4))
    bounds[:, 3] = 200
    assert bits(demo.contacts(spheres, "overlap", group=5)) == bits(demo.contacts(spheres, "overlap"))

    def touched(**options: Any) -> list[tuple[int, int]]:
        contacts = demo.contacts(spheres, "moving", spheres[:, :3], game=True, **options)
        in_front = contacts.depth < spheres[contacts.query, 3]
        return sorted(zip(contacts.query[in_front], contacts.prism[in_front], strict=True))

    assert touched(group=5, cache=bounds) == touched(group=5) == touched()


def test_groups_under_the_games_rules_may_mix_masks(corner: kcol.Mesh) -> None:
    contacts = corner.contacts([30, 40, 100, 50], "still", mask=[1 << ROAD, 1 << WALL], game=True, group=2)
    assert (contacts.prism.tolist(), contacts.counts.tolist()) == ([0, 1], [1, 1])
    assert corner.response(contacts.of(1)).push.tolist() == [20, 0, 0]


def test_only_the_games_contacts_are_added_up_by_axis() -> None:
    wedge = kcol.Mesh([[0, 0, 0], [0, 0, 700], [700, 0, 0], [700, 350, 0]], [[0, 1, 2], [0, 3, 1]])
    for game, push in (False, [32, 5, 0]), (True, [4, -4, 0]):
        contacts = wedge.contacts([180, 45, 100, 50], "still", game=game)
        for same in contacts, contacts.of(0), pickle.loads(pickle.dumps(contacts)):
            assert wedge.response(same).push.round().tolist() == push


def test_the_games_cache_overflows_and_serves_only_what_is_inside() -> None:
    pile = kcol.Mesh([[[0, y / 10, 0], [0, y / 10, 700], [700, y / 10, 0]] for y in range(300)])
    sphere, around, elsewhere = [100, 40, 100, 50], [100, 40, 100, 200], [400, 40, 100, 200]
    contacts = pile.contacts([sphere] * 4, "still", mask=[1, 2, 1, 1], game=True, group=2, cache=[around, elsewhere])
    assert contacts.counts.tolist() == [255, 0, 300, 300]


@pytest.mark.parametrize("game", [False, True])
def test_a_sphere_that_is_not_valid_touches_nothing(corner: kcol.Mesh, game: bool) -> None:
    spheres = np.array([[np.nan, 40, 100, 50], [100, 40, 100, np.inf], [100, 40, 100, -50], [100, 40, 100, 50]])
    assert corner.contacts(spheres, "overlap", game=game).counts.tolist() == [0, 0, 0, 1]


def test_large_results_stay_intact_while_buffers_are_reused(demo: kcol.Mesh) -> None:
    contacts = demo.contacts(spheres_on(demo, 8000), "overlap")
    depth, expected = contacts.depth, contacts.depth.copy()
    assert not depth.flags.contiguous, "it should be a view of the engine's buffer"
    del contacts
    gc.collect()
    for seed in range(2, 6):
        demo.contacts(spheres_on(demo, 8000, seed), "overlap")
    assert bits(depth) == bits(expected)
    with pytest.raises(ValueError, match="WRITEABLE"):
        depth.setflags(write=True)


def test_a_buffer_is_reused_once_its_arrays_are_gone(demo: kcol.Mesh) -> None:
    spheres = spheres_on(demo, 8000)
    addresses = [demo.contacts(spheres, "overlap").prism.ctypes.data for _ in range(4)]
    assert addresses[-1] == addresses[-2]


def test_a_response_needs_whole_contacts(corner: kcol.Mesh) -> None:
    contacts = corner.contacts([30, 40, 100, 50], "still")
    with pytest.raises(ValueError, match="do not match"):
        corner.response(kcol.Contacts({**contacts.__getstate__(), "depth": contacts.depth[:1]}))


@pytest.mark.parametrize("course", ["desert", "hellish-mario-circuit", "hover-small"])
def test_the_recorded_contacts_bit_for_bit(samples: Path, course: str) -> None:
    def read(kind: str) -> list[list[str]]:
        return list(csv.reader((samples / f"vectors/{course}.{kind}.csv").read_text().splitlines()))[1:]

    queries, recorded = read("queries"), np.array(read("contacts"), np.float64)
    numbers = np.array([[cell or "nan" for cell in row[:7]] for row in queries], np.float64)
    masks = [int(row[7], 0) for row in queries]
    mesh = kcol.Mesh.open(samples / f"courses/wii/{course}.kcl")
    contacts = mesh.contacts(numbers[:, :4], "moving", numbers[:, 4:], mask=masks, game=True)

    assert len(contacts) == len(recorded) > 500
    np.testing.assert_equal(
        np.column_stack([contacts.query, contacts.prism, contacts.attribute]), recorded[:, [0, 1, 6]]
    )
    assert bits(np.column_stack([contacts.depth, contacts.normal])) == bits(recorded[:, 2:6].astype(np.float32))
