//! Rays and sweeps: known answers, and agreement with trying every triangle in `f64`.

use fastrand::Rng;
use kcol::{Cast, Mask, Mesh, Sphere};
use kcol_core::{DVec3, Vec3};
use proptest::prelude::*;

use crate::exact::{Exact, wide};
use crate::meshes::{FLOOR, assert_near, both_forms, heap, jitter, on_surface, quad};

const UP: [f32; 3] = [0.0, 1.0, 0.0];

fn sweep(mesh: &Mesh, center: [f32; 3], radius: f32, by: [f32; 3]) -> Option<(f32, [f32; 3])> {
    let hit = mesh.cast(Cast::sweep(Sphere::new(center, radius), Vec3::from(center) + Vec3::from(by)))?;
    Some((hit.t, hit.normal))
}

#[test]
fn no_ray_slips_through_a_seam() {
    for mesh in both_forms(&FLOOR) {
        for k in (1..700).map(|k| k as f32) {
            let from = Vec3::new(130.0, 900.0, 210.0);
            let direction = (Vec3::new(k, 0.0, 700.0 - k) - from).normalize();
            let hit = mesh.cast(Cast::ray(from, from + direction * 2000.0)).expect("the floor is in the way");
            assert_near(hit.point, [k, 0.0, 700.0 - k], 0.001);
        }
    }
}

#[test]
fn a_resting_sphere_can_slide_and_leave_but_not_sink() {
    for mesh in both_forms(&FLOOR) {
        let by = |step| sweep(&mesh, [200.0, 50.0, 200.0], 50.0, step);
        assert_eq!([by([400.0, 0.0, 0.0]), by([0.0, 10.0, 0.0]), by([0.0; 3])], [None; 3]);
        assert_eq!(by([0.0, -10.0, 0.0]), Some((0.0, UP)));
    }
}

#[test]
fn a_sphere_that_a_sweep_stopped_can_slide_over_the_seams_of_a_slope() {
    let at = |x: i32, z: i32| [50_000.0 + 300.0 * x as f32, 111.0 * x as f32 + 37.0 * z as f32, 300.0 * z as f32];
    let cells = (0..100).map(|cell| (cell / 10, cell % 10));
    let slope: Vec<_> =
        cells.flat_map(|(x, z)| quad([at(x, z), at(x, z + 1), at(x + 1, z + 1), at(x + 1, z)])).collect();
    for mesh in both_forms(&slope) {
        let rng = &mut Rng::with_seed(6);
        for _ in 0..200 {
            let start = Vec3::from(at(2, 2)) + Vec3::Y * 500.0 + jitter(rng) * 200.0;
            let (t, _) = sweep(&mesh, start.into(), 50.0, [0.0, -1000.0, 0.0]).unwrap();
            let along = Vec3::from(at(rng.i32(1..6), rng.i32(1..6))) - Vec3::from(at(0, 0));
            assert_eq!(sweep(&mesh, (start - Vec3::Y * 1000.0 * t).into(), 50.0, along.into()), None);
        }
    }
}

#[test]
fn tiny_steps_cannot_creep_through_a_floor() {
    let [_, mesh] = both_forms(&FLOOR);
    let mut height = 50.0;
    for _ in 0..1000 {
        height -= 0.001 * sweep(&mesh, [200.0, height, 200.0], 50.0, [0.0, -0.001, 0.0]).map_or(1.0, |(t, _)| t);
    }
    assert!(height > 49.9, "{height}");
}

#[test]
fn a_sweep_hits_from_any_distance() {
    for mesh in both_forms(&FLOOR) {
        assert_eq!(sweep(&mesh, [350.0, 1005.0, 350.0], 5.0, [0.0, -2000.0, 0.0]), Some((0.5, UP)));
        assert_eq!(sweep(&mesh, [200.0, 100_005.0, 200.0], 5.0, [0.0, -200_000.0, 0.0]), Some((0.5, UP)));
    }
}

#[test]
fn a_sweep_hits_edges_and_corners() {
    let [mesh, _] = both_forms(&FLOOR);
    for (from, to, point, normal) in [
        ([-140.0, 30.0, 200.0], [60.0, 30.0, 200.0], [0.0, 0.0, 200.0], [-0.8, 0.6, 0.0]),
        ([-24.0, 130.0, -32.0], [-24.0, -70.0, -32.0], [0.0; 3], [-0.48, 0.6, -0.64]),
    ] {
        let hit = mesh.cast(Cast::sweep(Sphere::new(from, 50.0), to)).unwrap();
        assert!((hit.t - 0.5).abs() < 1e-5, "{hit:?}");
        assert_near(hit.point, point, 1e-3);
        assert_near(hit.normal, normal, 1e-5);
    }
}

#[test]
fn backs_are_hit_only_when_asked_for_and_masks_apply() {
    let mesh = Mesh::from_triangles(&FLOOR, &[3, 3]).unwrap();
    for (radius, t) in [(0.0, 0.5), (20.0, 0.4)] {
        let from_below = Cast::sweep(Sphere::new([100.0, -100.0, 100.0], radius), [100.0, 100.0, 100.0]);
        assert_eq!(mesh.cast(from_below), None);
        let hit = mesh.cast(from_below.two_sided().mask(Mask::of(3))).unwrap();
        assert_eq!((hit.t, hit.normal, hit.attribute), (t, [0.0, -1.0, 0.0], 3));
        assert!(!mesh.is_blocked(from_below.two_sided().mask(!Mask::of(3))));
    }
}

#[test]
fn an_invalid_cast_hits_nothing() {
    let [mesh, _] = both_forms(&FLOOR);
    let from = [100.0; 3];
    let to = [100.0, -100.0, 100.0];
    for bad in [f32::NAN, f32::NEG_INFINITY, -1e30] {
        for cast in
            [Cast::ray(from, [100.0, bad, 100.0]), Cast::ray([bad; 3], to), Cast::sweep(Sphere::new(from, bad), to)]
        {
            assert_eq!((mesh.cast(cast), mesh.is_blocked(cast), cast.meets(Cast::ray(to, from))), (None, false, None));
        }
    }
}

#[test]
fn moving_spheres_meet_when_they_first_touch() {
    let rng = &mut Rng::with_seed(7);
    let mut count = 0;
    for _ in 0..2000 {
        let [a, a_to, b, b_to] = [(); 4].map(|()| jitter(rng) * 100.0);
        let impact = Cast::sweep(Sphere::new(a, 20.0), a_to).meets(Cast::sweep(Sphere::new(b, 30.0), b_to));
        let gap = |t: f32| a.lerp(a_to, t).distance(b.lerp(b_to, t)) - 50.0;
        let first = (0..=1000).map(|step| step as f32 / 1000.0).find(|&t| gap(t) < gap(0.0).min(0.0) - 0.01);
        assert!(first.is_none_or(|first| impact.is_some_and(|impact| impact.t <= first)));
        if let Some(impact) = impact.filter(|impact| impact.t > 0.0) {
            assert!(gap(impact.t).abs() < 1e-3 && gap(impact.t * 0.99) > 0.0);
            assert_near(impact.point, (a.lerp(a_to, impact.t) - Vec3::from(impact.normal) * 20.0).into(), 1e-3);
            count += 1;
        }
    }
    assert!(count > 100);
}

/// When a cast is sure to have hit a triangle, given that lengths are only good to `tolerance`.
fn surely_hit(triangle: &Exact, path @ [from, to]: [DVec3; 2], radius: f64, tolerance: f64) -> Option<f64> {
    let start = triangle.above(from);
    let end = triangle.above(to);
    if radius == 0.0 {
        let crosses = start > tolerance && end < -tolerance;
        let [early, late] = [start - tolerance, start + tolerance].map(|fall| fall / (start - end));
        return (crosses && [early, late].iter().all(|&t| triangle.side(from.lerp(to, t)) < -tolerance))
            .then_some(late);
    }
    let t = triangle.first_within(path, radius - tolerance)?;
    (start > tolerance && triangle.distance(from) > radius).then_some(t)
}

/// Checks that each hit is real and that no sure hit comes before it, and returns the number of hits.
fn check_against_f64(mesh: &Mesh, rng: &mut Rng, scale: f32, tolerance: impl Fn(&Exact) -> f64) -> usize {
    let triangles = Exact::all(mesh);
    let mut count = 0;
    for _ in 0..200 {
        let target = on_surface(mesh, rng) + jitter(rng) * scale / 10.0;
        let axis = Vec3::AXES[rng.usize(..3)];
        let way = [jitter(rng), jitter(rng), jitter(rng) * 200.0, axis, -axis, Vec3::ZERO][rng.usize(..6)] * scale;
        let from = target - way;
        let to = target + way;
        let radius = [0.0, 0.02, 0.1][rng.usize(..3)] * scale;
        let path = [wide(from), wide(to)];
        let cast = Cast::sweep(Sphere::new(from, radius), to).mask(kcol::Mask::ALL);
        let hit = mesh.cast(cast);
        let radius = f64::from(radius);
        assert!(from != to || hit.is_none());
        let t = hit.map_or(f64::INFINITY, |hit| hit.t.into());
        for triangle in &triangles {
            let tolerance = tolerance(triangle) + 2e-7 * (path[0].distance(path[1]) + wide(target).length());
            let sure = surely_hit(triangle, path, radius, tolerance);
            assert!(sure.is_none_or(|sure| t <= sure + 1e-7), "{cast:?} gives {hit:?}, not {triangle:?} by {sure:?}");
            let Some(hit) = hit.filter(|hit| hit.prism == triangle.prism) else { continue };
            let center = path[0].lerp(path[1], t);
            let distance = triangle.distance(center);
            assert!(distance < radius + tolerance && (t == 0.0 || distance > radius - tolerance), "{cast:?}: {hit:?}");
            assert!(triangle.above(path[0]) > -tolerance && triangle.distance(wide(hit.point)) < tolerance, "{hit:?}");
            assert!((wide(hit.point) + wide(hit.normal) * distance).distance(center) < 3.0 * tolerance, "{hit:?}");
            count += 1;
        }
    }
    count
}

proptest! {
    #![proptest_config(kcol_testkit::seeded(30))]

    #[test]
    fn casts_agree_with_true_distances(seed: u64, power in -3..=5) {
        let rng = &mut Rng::with_seed(seed);
        let scale = 10f32.powi(power);
        let mesh = Mesh::new(&heap(rng, scale));
        prop_assume!(check_against_f64(&mesh, rng, scale, |triangle| 1e-6 * triangle.length()) > 0);
    }
}

#[test]
fn casts_agree_with_true_distances_on_the_real_courses() {
    let Some(samples) = kcol_testkit::samples() else { return };
    for course in kcol_testkit::REAL_COURSES {
        let mesh = Mesh::open(samples.join(course)).unwrap();
        let rng = &mut Rng::with_seed(8);
        let check = |_| check_against_f64(&mesh, rng, 1000.0, |triangle| 0.02 + 3e-5 * triangle.length());
        assert!((0..3).map(check).sum::<usize>() > 200, "{course}");
    }
}
