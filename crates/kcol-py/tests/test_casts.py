"""Rays, sweeps, sliding and nearest points."""

import pickle
from collections.abc import Callable

import numpy as np
import pytest

import kcol
from support import ROAD, WALL, bits, joined, spheres_on


def test_rays_hit_or_say_that_they_miss(corner: kcol.Mesh) -> None:
    start, ends = [100, 100, 100], np.array([[100, -300, 100], [-100, 100, 100], [100, 300, 100], [np.nan, 0, 0]])
    hits = corner.ray(start, ends)
    assert hits.found.tolist() == corner.is_blocked(start, ends).tolist() == [True, True, False, False]
    assert hits.prism.tolist() == [0, 1, -1, -1]
    assert hits.attribute.tolist() == [ROAD, WALL, 0, 0]
    np.testing.assert_equal(hits.t, [0.25, 0.5, np.nan, np.nan])
    np.testing.assert_equal(hits.point[1:3], [[0, 100, 100], [np.nan] * 3])
    assert hits.normal[:2].tolist() == [[0, 1, 0], [1, 0, 0]]


def test_one_ray_is_true_if_it_hits(corner: kcol.Mesh) -> None:
    below, above = (100, -50, 100), (100, 50, 100)
    hit = corner.ray(above, below)
    assert (bool(hit), float(hit.t), hit.point.shape) == (True, 0.5, (3,))
    assert not corner.ray(below, above)
    assert not corner.ray(above, below, mask="wall")
    assert corner.ray(below, above, two_sided=True).normal.tolist() == [0, -1, 0]


def test_a_sweep_stops_a_radius_short(corner: kcol.Mesh) -> None:
    hit = corner.sweep([100, 105, 100, 5], [100, -95, 100])
    assert (float(hit.t), hit.point.tolist()) == (0.5, [100, 0, 100])


def test_casts_by_direction_have_any_length(corner: kcol.Mesh) -> None:
    start = [100, 40, 100]
    hits = corner.ray(start, direction=[3, -4, 0], length=[49, 100, 1e300, np.inf, -1, np.nan])
    np.testing.assert_equal(hits.distance, [np.nan, 50, 50, 50, np.nan, np.nan])
    np.testing.assert_equal(hits.t[1:4], [0.5, 10, 10])
    assert corner.is_blocked(start, direction=[[0, -1, 0], [0, 1, 0], [0, 0, 0]]).tolist() == [True, False, False]
    assert corner.sweep([*start, 5], direction=[0, -9, 0]).distance == 35
    assert bits(pickle.loads(pickle.dumps(hits))) == bits(hits)


def test_a_cast_takes_an_end_or_a_direction(corner: kcol.Mesh) -> None:
    point = [1, 2, 3]
    for end, direction, length in (None, None, None), (point, point, None), (point, None, 5), (None, None, 5):
        with pytest.raises(TypeError, match="either an end"):
            corner.ray(point, end, direction=direction, length=length)


def test_all_hits_come_in_order_and_can_be_filtered(corner: kcol.Mesh) -> None:
    house = kcol.Mesh([corner.triangles[0] + [0, y, 0] for y in (0, 300, 100)], attributes=[7, 8, 9])
    starts = [[[100, 400, 100], [100, -5, 100], [100, 50, 100]]]
    hits = house.ray_all(starts, direction=[0, -1, 0])
    assert (len(hits), hits.counts.tolist(), hits.query.tolist()) == (4, [[3, 0, 1]], [0, 0, 0, 2])
    assert (hits.prism.tolist(), hits.distance.tolist()) == ([1, 2, 0, 0], [100, 300, 400, 50])
    assert hits.first(hits.attribute == 9).prism.tolist() == [[2, -1, -1]]
    assert not house.ray_all([0, -1, 0], [0, -2, 0]).first()
    with pytest.raises(ValueError, match="each of the 4 hits"):
        hits.first(hits.prism)


def test_the_first_of_all_hits_is_the_hit(demo: kcol.Mesh) -> None:
    spheres = spheres_on(demo, 600)
    directions = np.random.default_rng(3).normal(size=(600, 3))
    hits = demo.sweep_all(spheres, direction=directions)
    assert len(hits) > 600
    assert bits(hits.first()) == bits(demo.sweep(spheres, direction=directions))


def test_contact_points(corner: kcol.Mesh) -> None:
    spheres = [[300, 900, 100, 50], [30, 40, 100, 50], [200, 10, -20, 50]]
    contacts = corner.contacts(spheres, "overlap")
    assert corner.contact_points(contacts, spheres).round(3).tolist() == [[30, 0, 100], [0, 40, 100], [200, 0, 0]]
    with pytest.raises(ValueError, match="more queries"):
        corner.contact_points(contacts.of(1), spheres)


def test_a_slide_ends_in_the_corner(corner: kcol.Mesh) -> None:
    slide = corner.slide([200, 80, 100, 50], [-100, -40, 200])
    assert slide.position.round().tolist() == [50, 50, 200]
    assert (bool(slide.grounded), int(slide.floor.prism), int(slide.wall.prism)) == (True, 0, 1)


def test_a_trigger_is_hit_only_by_its_mask_and_stops_no_slide(corner: kcol.Mesh) -> None:
    trigger = kcol.Mesh(corner.triangles, attributes=0x18, wii_types=True)
    sphere, end = [200, 80, 100, 50], [200, -90, 100]
    for mask, is_met in (None, False), ("all", True):
        assert bool(trigger.sweep(sphere, end, mask=mask)) == bool(trigger.ray(sphere[:3], end, mask=mask)) == is_met
        assert (
            len(trigger.sweep_all(sphere, end, mask=mask)) == trigger.is_blocked(sphere[:3], end, mask=mask) == is_met
        )
        slide = trigger.slide(sphere, end, mask=mask)
        assert (slide.position.tolist(), int(slide.types)) == (end, is_met << 0x18)


def test_push_out_frees_spheres_from_a_sharp_corner() -> None:
    wedge = kcol.Mesh([[0, 0, 0], [0, 0, 700], [700, 0, 0], [700, 350, 0]], [[0, 1, 2], [0, 3, 1]])
    freed = wedge.push_out([[180, 45, 100, 50], [400, 90, 100, 50]])
    assert freed.position.round().tolist() == [[212, 50, 100], [400, 90, 100]]
    assert (freed.floor.prism.tolist(), freed.wall.prism.tolist()) == ([0, -1], [1, -1])
    assert not freed.squeezed.any()
    assert not freed.stopped_short.any()
    assert wedge.push_out([180, 45, 100, 50], mask=0).position.tolist() == [180, 45, 100]


def test_nearest_points(corner: kcol.Mesh) -> None:
    nearest = corner.nearest([30, 40, 100], mask=[0xFFFFFFFF, 1 << ROAD, 0])
    assert nearest.prism.tolist() == [1, 0, -1]
    np.testing.assert_equal(nearest.distance, [30, 40, np.nan])
    np.testing.assert_equal(nearest.point.round(3), [[0, 40, 100], [30, 0, 100], [np.nan] * 3])
    np.testing.assert_equal(corner.nearest_on(nearest.prism, [30, 40, 100]), nearest.point)


@pytest.mark.parametrize("name", ["ray", "is_blocked", "sweep", "slide", "nearest"])
def test_many_queries_are_those_queries_one_by_one(demo: kcol.Mesh, name: str) -> None:
    spheres, random = spheres_on(demo, 1200), np.random.default_rng(2)
    ends = spheres[:, :3] + random.uniform(-300, 300, (1200, 3))
    masks = random.choice([kcol.parse_mask("all"), kcol.parse_mask("floors")], 1200)
    starts = spheres if name in ("sweep", "slide") else spheres[:, :3]
    arrays = [ends] if name == "nearest" else [starts, ends]
    query: Callable[..., object] = getattr(demo, name)
    alone = [query(*rows, mask=mask) for *rows, mask in zip(*arrays, masks, strict=True)]
    assert bits(query(*arrays, mask=masks)) == joined(alone)
    assert len({tuple(bits(answer)) for answer in alone}) > 1


def test_capsules_in_every_form_and_query(corner: kcol.Mesh) -> None:
    log, sunk = [100, 90, 100, 200, 60, 100, 20], [100, 50, 100, 200, 10, 100, 20]
    for capsule in log, np.array(log), np.array(log, np.float32), np.array([log, log], np.float64):
        np.testing.assert_allclose(corner.sweep(capsule, direction=[0, -1, 0]).distance, 40, atol=0.02)
    assert corner.sweep_all(log, direction=[0, -1, 0]).prism.tolist() == [0]
    assert (corner.nearest(log).distance.item(), corner.nearest(sunk).depth.item()) == (40, 10)
    assert corner.push_out(sunk).position.round(1).tolist() == [150, 40, 100]
    assert corner.slide(log, [150, 0, 300]).position.round(1).tolist() == [150, 35, 300]
    with pytest.raises(ValueError, match="or 7 long"):
        corner.sweep(log[:6], [0, 0, 0])


def test_nearest_within_a_limit(corner: kcol.Mesh) -> None:
    assert corner.nearest([30, 40, 100], limit=[29, 31, np.inf, -1, np.nan]).prism.tolist() == [-1, 1, 1, -1, -1]
    assert kcol.World(corner).nearest([30, 40, 100, 10], limit=21).distance == 20


def test_overlaps(corner: kcol.Mesh) -> None:
    touches = corner.overlaps([[30, 40, 100, 50], [300, 300, 100, 50], [100, -40, 100, 50]])
    assert (touches.counts.tolist(), touches.query.tolist(), touches.prism.tolist()) == (
        [2, 0, 1],
        [0, 0, 2],
        [0, 1, 0],
    )
    assert (touches.depth.tolist(), touches.normal[2].tolist()) == ([10, 20, 10], [0, -1, 0])
    assert corner.overlaps([30, 40, 100, 50], mask="wall").prism.tolist() == [1]
