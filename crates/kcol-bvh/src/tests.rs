//! Every traversal against a plain loop over the boxes.

use fastrand::Rng;
use fearless_simd::{Level, dispatch};
use kcol_core::{Aabb, Vec3};

use crate::{AnyHitTraversal, BoxPacket, Bvh, PACKET_LEN, Pairs, Segment, SegmentPacket, TraversalScratch};

fn point(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 100.0
}

/// Trees of every small size and a few larger: scattered, all in one place, and with prisms split in two.
fn for_each_tree(mut test: impl FnMut(&[(u32, Aabb)], &Bvh, &mut Rng)) {
    let mut rng = Rng::with_seed(1);
    for len in (0..40).chain([100, 700, 3000]) {
        for (spread, boxes_per_prism) in [(1.0, 1), (0.0, 1), (1.0, 2)] {
            let mut bounds = || Aabb::around(point(&mut rng) * spread, 8.0 * rng.f32());
            let boxes: Vec<_> = (0..len).map(|index| (index / boxes_per_prism, bounds())).collect();
            test(&boxes, &Bvh::new(&boxes), &mut rng);
        }
    }
}

fn prisms_where(boxes: &[(u32, Aabb)], test: impl Fn(Aabb) -> bool) -> Vec<u32> {
    let mut prisms: Vec<u32> = boxes.iter().filter(|(_, bounds)| test(*bounds)).map(|&(prism, _)| prism).collect();
    prisms.dedup();
    prisms
}

fn prisms_of(pairs: &Pairs, query: usize) -> Vec<u32> {
    let own = pairs.queries().iter().zip(pairs.prisms()).filter(|&(&owner, _)| owner as usize == query);
    let mut prisms: Vec<u32> = own.map(|(_, &prism)| prism).collect();
    prisms.sort_unstable();
    prisms
}

fn prisms_on_path(bvh: &Bvh, segment: &Segment) -> Vec<u32> {
    let mut visited = Vec::new();
    dispatch!(Level::new(), simd => bvh.cast(simd, segment, |prisms, lanes| {
        visited.extend((0..8).filter(|lane| lanes >> lane & 1 == 1).map(|lane| prisms[lane]));
        1.0
    }));
    visited
}

#[test]
fn built_and_refitted_trees_are_valid() {
    for_each_tree(|boxes, bvh, _| {
        assert_eq!(bvh.validate(), Ok(boxes.len()));
        assert_eq!(bvh.refitted(|prism, bounds| bounds.grown(prism as f32)).validate(), Ok(boxes.len()));
    });
}

#[test]
fn the_validator_notices_a_box_that_is_too_small() {
    let boxes: Vec<_> = (0..100).map(|prism| (prism, Aabb::around(Vec3::X * prism as f32, 1.0))).collect();
    let mut bvh = Bvh::new(&boxes);
    bvh.nodes.last_mut().unwrap().set_bounds(0, Aabb::around(Vec3::ZERO, 500.0));
    assert_eq!(bvh.validate(), Err("a box is not that of its children"));
}

#[test]
fn overlap_traversals_find_what_a_loop_finds() {
    for_each_tree(|boxes, bvh, rng| {
        let mut packet = BoxPacket { len: PACKET_LEN, ..BoxPacket::default() };
        (0..PACKET_LEN).for_each(|query| packet.set(query, Aabb::around(point(rng) - 10.0, 20.0 * rng.f32())));
        let mut together = Pairs::default();
        bvh.overlaps(Level::new(), &packet, 0, &mut TraversalScratch::default(), &mut together);
        for query in 0..PACKET_LEN {
            let expected = prisms_where(boxes, |bounds| bounds.overlaps(packet.get(query)));
            assert_eq!(prisms_of(&together, query), expected);

            // The entry table may add near misses.
            let mut alone = Pairs::default();
            bvh.overlaps_one(Level::new(), packet.get(query).into(), 0, &mut TraversalScratch::default(), &mut alone);
            let found = prisms_of(&alone, 0);
            assert!(found.is_sorted_by(|a, b| a < b) && expected.iter().all(|prism| found.contains(prism)));
        }
    });
}

#[test]
fn cast_traversals_find_every_box_on_the_path() {
    for_each_tree(|boxes, bvh, rng| {
        let from = point(rng);
        let to = point(rng) - 20.0;
        let segment = Segment::with_step(from.into(), (to - from).into(), 3.0);
        let visited = prisms_on_path(bvh, &segment);
        let mut pairs = Pairs::default();
        let packet = SegmentPacket { segments: [segment; PACKET_LEN], len: 1 };
        assert!(bvh.cast_packet(Level::new(), &packet, &mut TraversalScratch::default(), &mut pairs));

        let sphere_at = |step: u8| Aabb::around(from.lerp(to, f32::from(step) / 100.0), 3.0);
        for prism in prisms_where(boxes, |bounds| (0..=100).any(|step| bounds.overlaps(sphere_at(step)))) {
            assert!(visited.contains(&prism) && pairs.prisms().contains(&prism));
        }
    });
}

#[test]
fn the_any_hit_traversal_finds_what_one_cast_finds_until_it_is_stopped() {
    for_each_tree(|_, bvh, rng| {
        let segments =
            [(); PACKET_LEN].map(|()| Segment::with_step(point(rng).into(), (point(rng) - 50.0).into(), 1.0));
        let packet = SegmentPacket { segments, len: rng.usize(1..=PACKET_LEN) };
        let to_stop = rng.u64(..);
        let mut scratch = TraversalScratch::default();
        let mut traversal = AnyHitTraversal::new(bvh, packet.len, &mut scratch);
        let mut found = vec![Vec::new(); PACKET_LEN];
        let mut pairs = Pairs::default();
        let mut stopped = 0;
        while traversal.find_some(Level::new(), &packet, &mut pairs) {
            assert!(pairs.queries().iter().all(|&query| (query as usize) < packet.len && stopped >> query & 1 == 0));
            (0..PACKET_LEN).for_each(|query| found[query].extend(prisms_of(&pairs, query)));
            stopped = to_stop;
            traversal.stop(stopped);
        }
        for query in (0..packet.len).filter(|query| to_stop >> query & 1 == 0) {
            let mut expected = prisms_on_path(bvh, &segments[query]);
            expected.sort_unstable();
            found[query].sort_unstable();
            assert_eq!(found[query], expected);
        }
    });
}

#[test]
fn the_nearest_traversal_finds_every_box_within_its_limit() {
    for_each_tree(|boxes, bvh, rng| {
        let center = point(rng);
        let mut visited = Vec::new();
        let types = bvh.node_types(|prism| 1 << (prism % 3));
        fearless_simd::dispatch!(Level::new(), simd => {
            bvh.nearest(simd, Aabb::around(center, 0.0), Some((&types, 0b101)), 30.0, |prisms, lanes| {
                visited.extend(kcol_core::lanes::set_bits(lanes.into()).map(|lane| prisms[lane]));
                30.0
            });
        });
        visited.sort_unstable();
        visited.dedup();
        let mut expected = prisms_where(boxes, |bounds| center.clamp(bounds.min, bounds.max).distance(center) <= 30.0);
        expected.retain(|prism| prism % 3 != 1);
        assert_eq!(visited, expected);
    });
}
