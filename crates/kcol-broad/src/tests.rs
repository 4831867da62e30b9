//! The broad phase against a brute-force reference, which tests every pair.

use fastrand::Rng;
use fearless_simd::Level;
use kcol_math::{Sphere, Vec3};
use proptest::prelude::*;

use crate::{Bounds, BroadPhase, Handle, Layers};

#[derive(Clone, Copy)]
struct Entry {
    handle: Handle,
    id: u32,
    bounds: Bounds,
    layers: Layers,
}

/// The reference: a list in order of id.
#[derive(Default)]
struct Reference(Vec<Entry>);

impl Reference {
    fn valid(&self) -> impl Iterator<Item = &Entry> {
        let is_valid = |b: Bounds| !b.aabb().is_empty() && b.min.iter().chain(&b.max).all(|side| side.is_finite());
        self.0.iter().filter(move |entry| is_valid(entry.bounds))
    }

    fn pairs(&self) -> Vec<[u32; 2]> {
        let valid: Vec<_> = self.valid().collect();
        let all = valid.iter().enumerate().flat_map(|(at, a)| valid[at + 1..].iter().map(move |b| (a, b)));
        all.filter(|(a, b)| a.bounds.aabb().overlaps(b.bounds.aabb()) && a.layers.meets(b.layers))
            .map(|(a, b)| [a.id, b.id])
            .collect()
    }

    fn find(&self, mask: u32, is_hit: impl Fn(Bounds) -> bool) -> Vec<u32> {
        self.valid().filter(|entry| entry.layers.on & mask != 0 && is_hit(entry.bounds)).map(|e| e.id).collect()
    }
}

fn ball(x: f32, y: f32) -> Bounds {
    Bounds::of_sphere(Sphere::new([x, y, 0.0], 10.0))
}

/// A whole number in each axis, so that faces often coincide.
fn point(rng: &mut Rng, within: Vec3) -> Vec3 {
    ((Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * within).round()
}

/// Mostly a small box; at times a long bar, a point, a huge box or a bad one.
fn any_box(rng: &mut Rng, scene: Vec3) -> Bounds {
    let center = point(rng, scene);
    let half = match rng.u32(..100) {
        0..4 => Vec3::new(400.0, 5.0, 1.0),
        4..8 => Vec3::new(1.0, 5.0, 400.0),
        8..10 => Vec3::ZERO,
        10 => Vec3::splat([1e4, 1e30, f32::MAX][rng.usize(..3)]),
        11 => Vec3::new(1.0, [f32::NAN, f32::INFINITY, -1.0][rng.usize(..3)], 1.0),
        _ => point(rng, Vec3::splat(16.0)).abs(),
    };
    Bounds::new(center - half, center + half)
}

fn change_at_random(rng: &mut Rng, scene: Vec3, broad: &mut BroadPhase, reference: &mut Reference) {
    let layers = if rng.bool() { Layers::ALL } else { Layers::new(rng.u32(..8), rng.u32(..8)) };
    let at = rng.usize(..reference.0.len().max(1));
    match (rng.u32(..10), reference.0.get_mut(at)) {
        (0, Some(_)) => assert!(broad.remove(reference.0.remove(at).handle)),
        (1, Some(entry)) => {
            entry.layers = layers;
            assert!(broad.set_layers(entry.handle, layers));
        }
        (kind @ 2..6, Some(entry)) => {
            let nudge = point(rng, Vec3::splat(3.0));
            let nudged = Bounds::new(Vec3::from(entry.bounds.min) + nudge, Vec3::from(entry.bounds.max) + nudge);
            entry.bounds = if kind == 2 { any_box(rng, scene) } else { nudged };
            assert!(broad.set_bounds(entry.handle, entry.bounds));
        }
        _ => {
            let id = rng.u32(..);
            let bounds = any_box(rng, scene);
            let at = reference.0.partition_point(|entry| entry.id < id);
            reference.0.insert(at, Entry { handle: broad.insert(id, bounds, layers), id, bounds, layers });
        }
    }
}

fn check_queries(rng: &mut Rng, scene: Vec3, broad: &BroadPhase, reference: &Reference) {
    let mut ids = Vec::new();
    for _ in 0..10 {
        let query = any_box(rng, scene);
        let mask = rng.u32(1..8);
        broad.in_box(query, mask, &mut ids);
        assert_eq!(
            ids,
            reference.find(mask, |bounds| !query.aabb().is_empty() && bounds.aabb().overlaps(query.aabb()))
        );

        let sphere = Sphere::new(point(rng, scene), rng.u32(..120) as f32);
        let gap = |b: Bounds, axis: usize| (b.min[axis] - sphere.center[axis]).max(sphere.center[axis] - b.max[axis]);
        let distance_sq = |b: Bounds| (0..3).map(|axis| gap(b, axis).max(0.0).powi(2)).sum::<f32>();
        broad.in_sphere(sphere, mask, &mut ids);
        assert_eq!(ids, reference.find(mask, |bounds| distance_sq(bounds) <= sphere.radius.powi(2)));
    }
}

proptest! {
    #![proptest_config(kcol_testkit::seeded(24))]

    #[test]
    fn every_answer_is_that_of_trying_every_box(seed: u64, best_level: bool) {
        let mut rng = Rng::with_seed(seed);
        let mut broad = BroadPhase::with_level(if best_level { Level::new() } else { Level::baseline() });
        let mut reference = Reference::default();
        let scenes = [[600.0, 20.0, 600.0], [6000.0, 20.0, 40.0], [40.0, 20.0, 6000.0], [60.0; 3]].map(Vec3::from);
        for _ in 0..16 {
            let scene = scenes[rng.usize(..scenes.len())];
            for _ in 0..[1, 10, 100, 600][rng.usize(..4)] {
                change_at_random(&mut rng, scene, &mut broad, &mut reference);
                broad.validate();
            }
            // Either kind of query may be the first after a change.
            if rng.bool() {
                check_queries(&mut rng, scene, &broad, &reference);
            }
            prop_assert_eq!(broad.pairs(), reference.pairs());
            broad.validate();
            prop_assert_eq!(broad.len(), reference.0.len());
            check_queries(&mut rng, scene, &broad, &reference);
        }
    }
}

#[test]
fn crossed_bars_overlap_though_no_corner_is_inside() {
    let mut broad = BroadPhase::new();
    broad.insert(0, Bounds::new([-9.0, -1.0, -1.0], [9.0, 1.0, 1.0]), Layers::ALL);
    broad.insert(1, Bounds::new([-1.0, -2.0, -9.0], [1.0, 2.0, 9.0]), Layers::ALL);
    assert_eq!(broad.pairs(), [[0, 1]]);
}

#[test]
fn a_box_that_falls_for_ever_disturbs_nothing() {
    let mut broad = BroadPhase::new();
    broad.insert(0, ball(0.0, 0.0), Layers::ALL);
    broad.insert(1, ball(15.0, 0.0), Layers::ALL);
    let faller = broad.insert(2, ball(0.0, 0.0), Layers::ALL);
    for y in [-1e10, -1e30, f32::NEG_INFINITY, f32::NAN] {
        broad.set_bounds(faller, ball(0.0, y));
        assert_eq!(broad.pairs(), [[0, 1]], "at y = {y}");
    }
    broad.set_bounds(faller, ball(30.0, 0.0));
    assert_eq!(broad.pairs(), [[0, 1], [1, 2]]);
}

#[test]
fn the_order_of_inserts_never_shows() {
    for mut order in 0..120 {
        let mut broad = BroadPhase::new();
        let mut left = vec![0, 1, 2, 3, 4];
        for count in (1..=5).rev() {
            let id = left.remove(order % count);
            order /= count;
            broad.insert(id, ball(15.0 * id as f32, 0.0), Layers::ALL);
        }
        assert_eq!(broad.pairs(), [[0, 1], [1, 2], [2, 3], [3, 4]]);
    }
}

#[test]
fn a_small_move_leaves_the_index_alone_and_still_counts() {
    let mut broad = BroadPhase::new();
    broad.insert(0, ball(0.0, 0.0), Layers::ALL);
    let mover = broad.insert(1, ball(21.0, 0.0), Layers::ALL);
    assert!(broad.pairs().is_empty());
    broad.set_bounds(mover, ball(19.0, 0.0));
    assert_eq!(broad.pairs(), [[0, 1]]);
    assert_eq!(broad.index_updates(), 2);
    broad.set_bounds(mover, ball(50.0, 0.0));
    assert_eq!(broad.index_updates(), 3);
}

#[test]
fn a_rotation_proof_box_holds_the_body_however_it_turns() {
    let mut rng = Rng::with_seed(1);
    let size = Vec3::new(130.0, 120.0, 210.0);
    let bounds = Bounds::rotation_proof(Vec3::ZERO, size).aabb().grown(1e-3);
    for _ in 0..1000 {
        let corner = kcol_math::Quat::from_scaled_axis(point(&mut rng, Vec3::splat(100.0))) * (size / 2.0);
        assert!(bounds.contains(kcol_math::Aabb::of_points([corner])), "{corner}");
    }
}

#[test]
fn a_stale_handle_does_not_refer_to_the_box_that_reuses_its_slot() {
    let mut broad = BroadPhase::new();
    broad.insert(0, ball(0.0, 0.0), Layers::ALL);
    let stale = broad.insert(1, ball(0.0, 0.0), Layers::ALL);
    assert!(broad.remove(stale));
    broad.insert(2, ball(5.0, 0.0), Layers::ALL);
    assert!(!broad.set_bounds(stale, ball(99.0, 0.0)));
    assert!(!broad.set_layers(stale, Layers::new(0, 0)));
    assert!(!broad.remove(stale));
    assert_eq!(broad.pairs(), [[0, 2]]);
}
