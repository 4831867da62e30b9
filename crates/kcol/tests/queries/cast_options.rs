//! Casts by direction, distances, every hit along a cast, and contact points.

use fastrand::Rng;
use kcol::{Cast, Contacts, Mesh, Query, Sphere};
use kcol_core::Vec3;

use crate::exact::wide;
use crate::meshes::{FLOOR, assert_near, both_forms, jitter};

const DOWN: [f32; 3] = [0.0, -1.0, 0.0];

#[test]
fn a_cast_by_direction_is_as_precise_at_any_length() {
    let [mesh, _] = both_forms(&FLOOR);
    let rng = &mut Rng::with_seed(1);
    for _ in 0..200 {
        let from = Vec3::new(350.0, 200.0, 350.0) + jitter(rng) * 100.0;
        let direction = (Vec3::NEG_Y + jitter(rng) * 0.3) * 10f32.powi(rng.i32(-30..30));
        let radius = [0.0, 20.0][rng.usize(..2)];
        let unit = wide(direction).normalize();
        let distance = (f64::from(from.y) - f64::from(radius)) / -unit.y;
        let point = (wide(from) + unit * distance).as_vec3().with_y(0.0);
        let cast = |length| mesh.cast(Cast::sweep_along(Sphere::new(from, radius), direction, length));
        for length in [distance as f32 * 1.001, 1e4, 1e12, 1e18, f32::MAX, f32::INFINITY] {
            let hit = cast(length).expect("the floor is in the way");
            let unit_of_time = if length.is_finite() { length.into() } else { wide(direction).length() };
            assert_eq!((hit.distance, hit.t), (distance as f32, (distance / unit_of_time) as f32));
            assert_near(hit.point, point.into(), 1e-4);
        }
        assert_eq!(cast(distance as f32 * 0.999), None);
    }
}

#[test]
fn a_short_ray_by_direction_keeps_its_direction_far_from_the_origin() {
    // Coordinates are 1 apart here, so an end point would round to straight below the start.
    let far = 1e7;
    let floor = Mesh::from_triangles(&FLOOR.map(|corners| corners.map(|[x, y, z]| [x + far, y, z])), &[]).unwrap();
    let hit = floor.cast(Cast::ray_along([far + 100.0, 0.4, 100.0], [3.0, -4.0, 0.0], 0.6)).unwrap();
    assert_eq!(hit.distance, 0.5);
}

#[test]
fn a_cast_with_no_direction_or_no_length_hits_nothing() {
    let [mesh, _] = both_forms(&FLOOR);
    let directions =
        [[0.0; 3], [f32::NAN, -1.0, 0.0], [0.0, f32::NEG_INFINITY, 0.0]].map(|direction| (direction, 500.0));
    let lengths = [(DOWN, 0.0), (DOWN, f32::NAN), ([0.0, 1.0, 0.0], -500.0), ([0.0, 1.0, 0.0], f32::NEG_INFINITY)];
    for (direction, length) in directions.into_iter().chain(lengths) {
        let cast = Cast::ray_along([100.0; 3], direction, length);
        let mut hits = Vec::new();
        mesh.cast_batch(&[cast; 64], &mut hits);
        assert_eq!((mesh.cast(cast), mesh.is_blocked(cast), hits[0]), (None, false, None), "{cast:?}");
    }
    let empty = Mesh::from_triangles(&[], &[]).unwrap();
    assert_eq!(empty.cast(Cast::ray_along([100.0; 3], DOWN, f32::INFINITY)), None);
}

#[test]
fn sliding_and_meeting_need_a_finite_length() {
    let [mesh, _] = both_forms(&FLOOR);
    let drop = |length| Cast::sweep_along(Sphere::new([100.0; 3], 20.0), DOWN, length);
    assert_near(mesh.slide(drop(500.0)).position, [100.0, 20.0, 100.0], 0.1);
    assert_eq!(mesh.slide(drop(f32::INFINITY)).position, [100.0; 3]);

    let below = Cast::sweep(Sphere::new([100.0, 0.0, 100.0], 30.0), [100.0, 0.0, 100.0]);
    assert_eq!(drop(100.0).meets(below).map(|impact| impact.t), Some(0.5));
    assert_eq!(drop(f32::INFINITY).meets(below), None);
}

#[test]
fn a_ray_through_a_seam_hits_both_triangles() {
    let [mesh, _] = both_forms(&FLOOR);
    let mut hits = Vec::new();
    mesh.cast_all(Cast::ray([350.0, 30.0, 350.0], [350.0, -90.0, 350.0]), &mut hits);
    let found: Vec<_> = hits.iter().map(|hit| (hit.prism, hit.t, hit.distance)).collect();
    assert_eq!(found, [(0, 0.25, 30.0), (1, 0.25, 30.0)]);
    mesh.cast_all(Cast::ray([f32::NAN; 3], [0.0; 3]), &mut hits);
    assert_eq!(hits, []);
}

#[test]
fn a_filter_may_cast_too() {
    let [mesh, _] = both_forms(&FLOOR);
    let ray = Cast::ray_along([100.0; 3], DOWN, f32::INFINITY);
    let hit = mesh.cast_where(ray, |hit| mesh.cast_where(ray, |other| other == hit).is_some());
    assert_eq!(hit.map(|hit| hit.distance), Some(100.0));
}

#[test]
fn a_contact_point_is_on_the_face_the_edge_or_the_corner() {
    let [mesh, _] = both_forms(&FLOOR);
    let mut buffer = Contacts::new();
    for (center, point) in [
        ([100.0, 40.0, 200.0], [100.0, 0.0, 200.0]),
        ([-20.0, 30.0, 200.0], [0.0, 0.0, 200.0]),
        ([-20.0, 30.0, -20.0], [0.0; 3]),
    ] {
        let sphere = Sphere::new(center, 50.0);
        let contact = mesh.contacts(Query::overlap(sphere), &mut buffer)[0];
        assert_near(mesh.contact_point(&contact, sphere).unwrap(), point, 1e-3);
    }
}
