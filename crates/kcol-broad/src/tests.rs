//! The broad phase against a brute-force reference, which tests every pair.

use fastrand::Rng;
use fearless_simd::Level;
use kcol_core::{AabbA, Sphere, Vec3};
use proptest::prelude::*;

use crate::{Bounds, BroadPhase, Handle, Kind, Layers, Proxy, Ray, SweepAndPrune};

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
        let is_valid =
            |b: Bounds| !AabbA::from(b).is_empty() && b.min.iter().chain(&b.max).all(|side| side.is_finite());
        self.0.iter().filter(move |entry| is_valid(entry.bounds))
    }

    fn pairs(&self) -> Vec<[u32; 2]> {
        let valid: Vec<_> = self.valid().collect();
        let all = valid.iter().enumerate().flat_map(|(at, a)| valid[at + 1..].iter().map(move |b| (a, b)));
        all.filter(|(a, b)| AabbA::from(a.bounds).overlaps(b.bounds.into()) && a.layers.meets(b.layers))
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

/// A new box has an id up to `max_id`.
fn change_at_random(rng: &mut Rng, scene: Vec3, max_id: u32, broad: &mut BroadPhase, reference: &mut Reference) {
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
            let id = rng.u32(..=max_id);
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
            reference.find(mask, |bounds| !AabbA::from(query).is_empty() && AabbA::from(bounds).overlaps(query.into()))
        );

        let sphere = Sphere::new(point(rng, scene), rng.u32(..120) as f32);
        let gap = |b: Bounds, axis: usize| (b.min[axis] - sphere.center[axis]).max(sphere.center[axis] - b.max[axis]);
        let distance_sq = |b: Bounds| (0..3).map(|axis| gap(b, axis).max(0.0).powi(2)).sum::<f32>();
        broad.in_sphere(sphere, mask, &mut ids);
        assert_eq!(ids, reference.find(mask, |bounds| distance_sq(bounds) <= sphere.radius.powi(2)));
    }
}

/// The distance at which a sphere's box first touches `bounds`, in `f64`.
fn entry(sphere: Sphere, direction: Vec3, Bounds { min, max }: Bounds) -> Option<f64> {
    let (mut enters, mut leaves) = (0.0, f64::INFINITY);
    for axis in 0..3 {
        let offset = |side: f32, margin: f32| f64::from(side) + f64::from(margin) - f64::from(sphere.center[axis]);
        let offsets = [offset(min[axis], -sphere.radius), offset(max[axis], sphere.radius)];
        if direction[axis] == 0.0 {
            (offsets[0] <= 0.0 && offsets[1] >= 0.0).then_some(())?;
        } else {
            let [first, second] = offsets.map(|offset| offset / f64::from(direction[axis]));
            (enters, leaves) = (first.min(second).max(enters), first.max(second).min(leaves));
        }
    }
    (enters <= leaves).then_some(enters)
}

/// A ray visits each box that it meets once, unless a visit has cut it short of that box.
fn check_rays(rng: &mut Rng, scene: Vec3, broad: &BroadPhase) {
    let proxies = broad.boxes.proxies();
    for _ in 0..10 {
        let sphere = Sphere::new(point(rng, scene), [0.0, 6.0][rng.usize(..2)]);
        let towards = point(rng, scene) - Vec3::from(sphere.center);
        let direction = if rng.bool() { towards } else { point(rng, Vec3::splat(3.0)) }.normalize_or(Vec3::X);
        let [length, cut] = [(); 2].map(|()| [0.0, 50.0, 900.0, f32::INFINITY][rng.usize(..4)]);
        let keep = |proxy: &Proxy| proxy.layers.on & 1 != 0;
        let mut visits = vec![0; proxies.len()];
        let ray = &mut Ray::new(sphere.center.into(), direction.into(), sphere.radius, length);
        let is_sifted_out = broad.boxes.sift(&[Ray::STOPPED, *ray]) & 0b10 == 0;
        broad.boxes.cast(ray, keep, &mut |slot| {
            visits[slot as usize] += 1;
            cut
        });
        for (proxy, visits) in proxies.iter().zip(visits) {
            let bounds = proxy.bounds();
            let is_kept = keep(proxy) && !bounds.is_empty();
            let is_met = entry(sphere, direction, Bounds::new(bounds.min, bounds.max))
                .is_some_and(|distance| distance <= length.min(cut).into());
            assert!(!(is_kept && is_met && is_sifted_out), "{ray:?} and {proxy:?}");
            assert!((u8::from(is_kept && is_met)..=u8::from(is_kept)).contains(&visits), "{ray:?} and {proxy:?}");
        }
    }
}

proptest! {
    #![proptest_config(kcol_testkit::seeded(24))]

    #[test]
    fn every_answer_is_that_of_trying_every_box(seed: u64, best_level: bool) {
        let mut rng = Rng::with_seed(seed);
        let mut broad = BroadPhase::new();
        broad.boxes.level = if best_level { Level::new() } else { Level::baseline() };
        let mut reference = Reference::default();
        let scenes = [[600.0, 20.0, 600.0], [6e3, 20.0, 40.0], [40.0, 20.0, 6e3], [40.0, 6e3, 40.0], [600.0, 600.0, 0.0], [9.0; 3]];
        let usual = rng.usize(..scenes.len());
        for _ in 0..24 {
            let scene = Vec3::from(scenes[if rng.u8(..4) == 0 { rng.usize(..scenes.len()) } else { usual }]);
            // Quiet frames let boxes come to rest.
            (0..rng.usize(..8)).for_each(|_| broad.boxes.settle());
            for _ in 0..[1, 10, 100, 400][rng.usize(..4)] {
                change_at_random(&mut rng, scene, u32::MAX, &mut broad, &mut reference);
            }
            // Either kind of query may be the first after a change.
            if rng.bool() {
                check_rays(&mut rng, scene, &broad);
                check_queries(&mut rng, scene, &broad, &reference);
            }
            prop_assert_eq!(broad.pairs(), reference.pairs());
            prop_assert_eq!(broad.len(), reference.0.len());
            check_queries(&mut rng, scene, &broad, &reference);
            check_rays(&mut rng, scene, &broad);
        }
    }

    #[test]
    fn patched_pairs_are_those_of_trying_every_box_though_ids_are_shared(seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let (mut broad, mut reference) = (BroadPhase::new(), Reference::default());
        for frame in 0..30 {
            for _ in 0..if frame == 0 { 600 } else { rng.usize(..10) } {
                change_at_random(&mut rng, Vec3::new(150.0, 20.0, 150.0), 40, &mut broad, &mut reference);
            }
            let mut expected = reference.pairs();
            expected.sort_unstable();
            prop_assert_eq!(broad.pairs(), expected);
        }
    }
}

#[test]
fn a_ray_that_is_stopped_by_each_box_visits_few_of_a_long_row() {
    let mut boxes = SweepAndPrune::default();
    let center_of = |slot: u32| 30.0 * (slot * 7919 % 10_000) as f32;
    for slot in 0..10_000 {
        boxes.push(Proxy::new(ball(center_of(slot), 0.0).into(), Layers::ALL, Kind::Solid));
    }
    for (from, direction) in [(-50.0, Vec3::X), (150_015.0, -Vec3::X), (4e5, -Vec3::X)] {
        let mut visits = 0;
        boxes.cast(
            &mut Ray::new((Vec3::X * from).into(), direction.into(), 0.0, f32::INFINITY),
            |_| true,
            &mut |slot| {
                visits += 1;
                (center_of(slot) - from).abs() - 10.0
            },
        );
        assert!((1..=4).contains(&visits), "{visits} from {from}");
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
    let bounds = AabbA::from(Bounds::rotation_proof(Vec3::ZERO, size)).grown(1e-3);
    for _ in 0..1000 {
        let corner = kcol_core::Quat::from_scaled_axis(point(&mut rng, Vec3::splat(100.0))) * (size / 2.0);
        assert!(bounds.contains(AabbA::around(corner.into(), 0.0)), "{corner}");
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

/// The pairs that `task_count` tasks find, joined.
fn joined_pairs(boxes: &mut SweepAndPrune, max_neighbours: usize, task_count: usize) -> Vec<[u32; 2]> {
    let mut lists = vec![Vec::new(); task_count];
    boxes.find_pairs(max_neighbours, &mut lists);
    lists.concat()
}

#[test]
fn neither_tasks_nor_queries_nor_copies_change_the_order_of_pairs() {
    let mut rng = Rng::with_seed(3);
    let scene = Vec3::new(500.0, 20.0, 500.0);
    let [mut plain, mut busy, mut spare] = [(); 3].map(|()| SweepAndPrune::default());
    for frame in 0..60 {
        for _ in 0..if frame % 20 == 0 { 600 } else { 12 } {
            let bounds = any_box(&mut rng, scene).into();
            let [change, slot] = [rng.usize(..4), rng.usize(..plain.proxies().len().max(1))];
            for boxes in [&mut plain, &mut busy] {
                match change {
                    0 if frame > 0 => boxes.swap_remove(slot),
                    1 if frame > 0 => _ = boxes.edit(slot, |proxy| proxy.move_to(bounds)),
                    _ => boxes.push(Proxy::new(bounds, Layers::ALL, Kind::Solid)),
                }
            }
            let mut found = Vec::new();
            busy.query(AabbA::FINITE, &mut found, |_| true);
            assert_eq!(found.len(), busy.proxies().iter().filter(|proxy| !proxy.bounds().is_empty()).count());
        }
        spare.copy_from(&busy);
        std::mem::swap(&mut spare, &mut busy);
        assert_eq!(joined_pairs(&mut plain, 512, 1), joined_pairs(&mut busy, 512, 7), "frame {frame}");
    }
    assert!(plain.proxies().iter().filter(|proxy| proxy.is_still).count() > 500);
}

#[test]
fn a_pile_loses_only_pairs_between_crowded_solids() {
    let mut rng = Rng::with_seed(4);
    let mut boxes = SweepAndPrune::default();
    for at in 0..1500 {
        let center = point(&mut rng, Vec3::splat(if at % 3 == 0 { 200.0 } else { 10.0 }));
        let kind = [Kind::Solid, Kind::Solid, Kind::Solid, Kind::Ghost][rng.usize(..4)];
        let kind = if at % 100 == 1 { Kind::Trigger } else { kind };
        let layers = [Layers::ALL, Layers::ALL, Layers::new(2, 1)][rng.usize(..3)];
        boxes.push(Proxy::new(AabbA::around(center.into(), 10.0), layers, kind));
    }
    let mut found = joined_pairs(&mut boxes, 100, 2);
    found.iter_mut().for_each(|pair| pair.sort_unstable());
    found.sort_unstable();
    assert!(found.array_windows().all(|[first, second]| first != second));

    let proxies = boxes.proxies();
    let meet = |a: usize, b: usize| a != b && proxies[a].pairs_with(&proxies[b]);
    let solids = || (0..proxies.len()).filter(|&slot| proxies[slot].kind == Kind::Solid);
    let crowded = Vec::from_iter(solids().filter(|&a| solids().filter(|&b| meet(a, b)).count() > 100));
    let mut between_crowded = 0;
    for (a, b) in (0..proxies.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
        let is_found = found.binary_search(&[a as u32, b as u32]).is_ok();
        let is_optional = meet(a, b) && [a, b].iter().all(|slot| crowded.binary_search(slot).is_ok());
        assert!(is_optional || is_found == meet(a, b), "{a} and {b}");
        between_crowded += usize::from(is_optional && is_found);
    }
    assert!(crowded.len() > 500 && (8 * crowded.len()..=16 * crowded.len()).contains(&between_crowded));
}
