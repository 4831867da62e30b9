//! The look-up and the walks, against visiting every leaf.

use std::collections::BTreeSet;

use fastrand::Rng;
use kcol_core::{Aabb, Vec3};
use kcol_format::{Dialect, Kcl, OctreeNode};
use proptest::prelude::*;

use crate::{assert_says, made};

proptest! {
    #![proptest_config(kcol_testkit::seeded(200))]

    #[test]
    fn walks_find_what_visiting_every_leaf_finds(seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let octree = made::random_octree(&mut rng);
        prop_assert_eq!(octree.validate(3), Ok(()));
        let mut point = || Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 16.0 - 7.0;
        let bounds = Aabb::of_points([point(), point()]);
        let point = point();

        let whole_units = |point: Vec3| (point - octree.grid.origin).as_ivec3();
        let mut at_point = &[][..];
        let mut touching = BTreeSet::new();
        let mut count = 0;
        octree.for_each_leaf(|cube, list| {
            let first = cube.min.as_ivec3();
            let last = (cube.min + cube.side() - 1).as_ivec3();
            let overlaps = |low, high| first.cmple(whole_units(high)).all() && last.cmpge(whole_units(low)).all();
            if overlaps(point, point) {
                at_point = list;
            }
            touching.extend(overlaps(bounds.min, bounds.max).then_some(list));
            count += 1;
        });

        let mut found = BTreeSet::new();
        octree.leaves_touching(bounds, |list| _ = found.insert(list));
        prop_assert_eq!((octree.leaf_at(point), found, octree.leaf_count()), (at_point, touching, count));
    }
}

#[test]
fn the_validator_names_each_broken_invariant() {
    let valid = made::model(Dialect::Wii).octree;
    assert_eq!(valid.validate(3), Ok(()));
    assert_says(valid.validate(2), &["names prism 2"]);
    let cases = [
        (OctreeNode::Leaf { start: 2, len: 2 }, "runs past the entries"),
        (OctreeNode::Branch { first: 3 }, "does not point to a block"),
        (OctreeNode::Branch { first: 10 }, "does not point to a block"),
        (OctreeNode::Branch { first: 2 }, "splits a unit cube"),
    ];
    for (node, cause) in cases {
        let mut octree = valid.clone();
        octree.nodes[4] = node;
        assert_says(octree.validate(3), &["node 4", cause]);
    }
    let mut octree = valid;
    octree.nodes.pop();
    assert_says(octree.validate(3), &["whole blocks"]);
}

#[test]
fn a_point_that_is_not_finite_is_outside() {
    let octree = made::model(Dialect::Wii).octree;
    assert_eq!(octree.leaf_at(Vec3::ZERO), [1, 2]);
    for value in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e30] {
        let point = Vec3::new(0.0, value, 0.0);
        assert!(octree.leaf_at(point).is_empty());
        octree.leaves_touching(Aabb { min: point, max: point }, |_| panic!("{point} touches a leaf"));
    }
}

#[test]
fn shared_subtrees_are_written_read_and_walked_once() {
    let bytes = made::with_octree(Dialect::Wii, made::shared_chain(31)).write().unwrap();
    assert!(bytes.len() < 1300);
    let octree = Kcl::read(&bytes, None).unwrap().models.remove(0).octree;
    assert_eq!((octree.leaf_count(), octree.leaf_at(Vec3::splat(1e9))), (u64::MAX, &[2][..]));
    let mut visits = 0;
    octree.leaves_touching(Aabb { min: Vec3::splat(12_345.0), max: Vec3::splat(2e9) }, |_| visits += 1);
    assert!((1..2000).contains(&visits), "{visits}");
}
