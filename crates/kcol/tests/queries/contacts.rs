//! The default rules: known answers, and agreement with distances worked out in `f64`.

use fastrand::Rng;
use kcol::{Contact, Contacts, Feature, Mask, Mesh, Query, Source, Sphere};
use proptest::prelude::*;

use crate::exact::{Exact, wide};
use crate::meshes::{FLOOR, Probes, assert_near, both_forms, heap, room_corner, thick, wii_samples};

fn touching(mesh: &Mesh, query: Query) -> Vec<Contact> {
    mesh.contacts(query, &mut Contacts::new()).to_vec()
}

#[test]
fn a_seam_gives_no_bump() {
    for mesh in both_forms(&FLOOR) {
        for sphere in (100..=600).map(|x| Sphere::new([x as f32, 40.0, 350.0], 50.0)) {
            for query in [Query::still(sphere), Query::overlap(sphere), Query::moving(sphere, sphere.center)] {
                let contacts = touching(&mesh, query);
                assert!(contacts.iter().all(|contact| contact.normal == [0.0, 1.0, 0.0]));
                assert_near(mesh.response(&contacts).push, [0.0, 10.0, 0.0], 0.001);
            }
        }
    }
}

#[test]
fn a_point_under_a_seam_does_not_slip_through() {
    for mesh in both_forms(&FLOOR) {
        for x in (1..700).map(|x| x as f32) {
            let contacts = touching(&mesh, Query::still(Sphere::new([x, -5.0, 700.0 - x], 0.0)));
            assert_eq!(mesh.response(&contacts).push, [0.0, 5.0, 0.0], "at {x}");
        }
    }
}

#[test]
fn a_degenerate_triangle_is_reported_and_never_touched() {
    let flat = [[100.0, 0.0, 100.0], [200.0, 0.0, 200.0], [200.0, 0.0, 200.0]];
    let lost = [[100.0, 0.0, 100.0], [f32::NAN, 0.0, 200.0], [200.0, 0.0, 100.0]];
    let mesh = Mesh::from_triangles(&[FLOOR[0], FLOOR[1], flat, lost], &[]).unwrap();
    let query = Query::overlap(Sphere::new([150.0, 40.0, 150.0], 50.0));
    assert_eq!(touching(&mesh, query), touching(&Mesh::from_triangles(&FLOOR, &[]).unwrap(), query));
    assert_eq!(touching(&mesh, query).len(), 1);
    assert_eq!([0, 1, 2, 3, 4].map(|prism| mesh.face(prism).is_some()), [true, true, false, false, false]);
    assert_eq!(mesh.bounds(), Some([[0.0; 3], [700.0, 0.0, 700.0]]));
}

#[test]
fn a_sphere_comes_to_rest_in_a_corner() {
    for mesh in both_forms(&room_corner()) {
        let mut center = [40.0; 3];
        for step in 0..100 {
            let push = mesh.response(&touching(&mesh, Query::still(Sphere::new(center, 50.0)))).push;
            assert_near(push, [if step == 0 { 10.0 } else { 0.0 }; 3], 0.001);
            center = [0, 1, 2].map(|axis| center[axis] + push[axis]);
            assert_near(center, [50.0; 3], 0.001);
        }
    }
}

#[test]
fn only_a_still_sphere_meets_the_far_side_of_a_thin_wall() {
    let near = [[0.0, 0.0, 0.0], [0.0, 0.0, 700.0], [0.0, 700.0, 0.0]];
    let far = [[10.0, 0.0, 0.0], [10.0, 700.0, 0.0], [10.0, 0.0, 700.0]];
    for mesh in both_forms(&[near, far]) {
        let sphere = Sphere::new([-45.0, 200.0, 200.0], 50.0);
        let moving = touching(&mesh, Query::moving(sphere, [-60.0, 200.0, 200.0]));
        assert_eq!((moving.len(), mesh.response(&moving).push), (1, [-5.0, 0.0, 0.0]));
        let still = touching(&mesh, Query::still(sphere));
        assert_eq!(still.iter().map(|contact| contact.depth).collect::<Vec<_>>(), [5.0, 105.0]);
    }
}

#[test]
fn a_contact_names_its_feature_and_its_nearest_point() {
    let mesh = Mesh::from_triangles(&FLOOR[..1], &[0x1234]).unwrap();
    for (center, feature, nearest, depth) in [
        ([100.0, 30.0, 100.0], Feature::Face, [100.0, 0.0, 100.0], 20.0),
        ([0.0, 30.0, 100.0], Feature::Face, [0.0, 0.0, 100.0], 20.0),
        ([-30.0, 30.0, 100.0], Feature::Edge, [0.0, 0.0, 100.0], 10.0),
        ([-18.0, 30.0, -24.0], Feature::Corner, [0.0, 0.0, 0.0], 10.0),
        ([730.0, 30.0, 0.0], Feature::Corner, [700.0, 0.0, 0.0], 10.0),
    ] {
        let [contact] = touching(&mesh, Query::overlap(Sphere::new(center, 50.0)))[..] else { panic!("{center:?}") };
        assert_eq!((contact.feature, contact.attribute), (feature, 0x1234));
        assert!((contact.depth - depth).abs() < 1e-3, "{contact:?}");
        assert_near(mesh.nearest_on(contact.prism, center).unwrap(), nearest, 1e-3);
    }
}

#[test]
fn an_invalid_query_touches_nothing() {
    let [mesh, _] = both_forms(&FLOOR);
    let good = Sphere::new([100.0, 10.0, 100.0], 50.0);
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1e30] {
        assert_eq!(touching(&mesh, Query::overlap(Sphere { radius: bad, ..good })), []);
        assert_eq!(touching(&mesh, Query::overlap(Sphere::new([100.0, bad, 100.0], 50.0))), []);
        assert_eq!(touching(&mesh, Query::moving(good, [100.0, bad, 100.0])), []);
        assert_eq!(mesh.nearest([bad; 3], Mask::ALL), None);
    }
    assert_eq!(touching(&mesh, Query::overlap(Sphere::new([100.0, -10.0, 100.0], -1.0))), []);
    assert_eq!(touching(&mesh, Query::overlap(Sphere { radius: 1e18, ..good })).len(), 2);
}

#[test]
fn an_empty_mesh_touches_nothing() {
    let mesh = thick(&Source::from_triangles(&[], &[]).unwrap(), 1.0);
    assert_eq!(touching(&mesh, Query::overlap(Sphere::new([0.0; 3], 1e9))), []);
    assert_eq!((mesh.bounds(), mesh.nearest([0.0; 3], Mask::ALL)), (None, None));
    assert_eq!(mesh.cast(kcol::Cast::ray([0.0; 3], [1.0; 3])), None);
}

/// By how much a contact exists under one of the rules, or does not if it is negative. Each rule is a few
/// inequalities between lengths, so this is in units of length.
fn margin(triangle: &Exact, mesh: &Mesh, rule: usize, sphere: Sphere, previous: [f32; 3]) -> f64 {
    let center = wide(sphere.center);
    let radius = f64::from(sphere.radius);
    let side = triangle.side(center);
    let above = triangle.above(center);
    let was_above = triangle.above(wide(previous));
    let within_depth = (radius - above).min(above + radius.max(mesh.thickness().into()));
    let within_reach = radius - side.max(0.0).hypot(above);
    let is_one_way = mesh.surfaces().one_way().contains(triangle.attribute) && previous != sphere.center;
    let not_passing = if is_one_way { was_above - above } else { f64::INFINITY };
    let (face, rim) = match rule {
        0 => (within_depth, within_reach),
        1 => (within_depth, within_reach.min(above - side)),
        _ => (within_depth.min(above.max(was_above)).min(not_passing), within_reach.min(was_above).min(not_passing)),
    };
    face.min(-side).max(rim.min(side)).max(face.min(rim))
}

/// Returns how many contacts were checked. `precision` is the error allowed, as a part of the lengths involved.
fn check_against_f64(mesh: &Mesh, probes: &Probes, precision: f64) -> usize {
    let triangles = Exact::all(mesh);
    let mut contacts = Contacts::new();
    let mut checked = 0;
    for (rule, batch) in probes.all().into_iter().enumerate() {
        mesh.batch(batch, &mut contacts);
        for ((found, &sphere), &previous) in contacts.iter().zip(&probes.spheres).zip(&probes.previous) {
            let center = wide(sphere.center);
            let radius = f64::from(sphere.radius);
            let reach = 2.0 * radius + f64::from(mesh.thickness());
            for triangle in &triangles {
                let contact = found.iter().find(|contact| contact.prism == triangle.prism);
                if contact.is_none() && triangle.is_far_from([center; 2], reach) {
                    continue;
                }
                let tolerance = precision * (triangle.length() + reach + center.distance(wide(previous)));
                let margin = margin(triangle, mesh, rule, sphere, previous);
                let case = || format!("rule {rule}, {sphere:?} from {previous:?}, {triangle:?}: {contact:?}, {margin}");
                let Some(contact) = contact else {
                    assert!(margin < tolerance || !probes.mask.contains(triangle.attribute), "missed: {}", case());
                    continue;
                };
                assert!(margin > -tolerance && probes.mask.contains(contact.attribute), "invented: {}", case());
                let side = triangle.side(center);
                let above = triangle.above(center);
                let depth_at = |side: f64| (radius.powi(2) - side.max(0.0).powi(2)).max(0.0).sqrt() - above;
                let depths = depth_at(side + tolerance) - tolerance..=depth_at(side - tolerance) + tolerance;
                assert!(depths.contains(&contact.depth.into()), "not in {depths:?}: {}", case());
                assert!(side.abs() < tolerance || (contact.feature == Feature::Face) == (side < 0.0), "{}", case());
                checked += 1;
            }
        }
    }
    checked
}

proptest! {
    #![proptest_config(kcol_testkit::seeded(100))]

    #[test]
    fn contacts_agree_with_true_distances(seed: u64, power in -3..=5, thickness in 0..2usize) {
        let rng = &mut Rng::with_seed(seed);
        let scale = 10f32.powi(power);
        let mesh = thick(&heap(rng, scale), [0.0, 0.5][thickness] * scale);
        prop_assume!(check_against_f64(&mesh, &Probes::new(&mesh, rng, scale / 4.0, [50, 3]), 1e-6) > 0);
    }
}

#[test]
fn contacts_agree_with_true_distances_on_the_real_courses() {
    for (name, source) in wii_samples() {
        let mesh = Mesh::new(&source);
        let probes = Probes::new(&mesh, &mut Rng::with_seed(4), 90.0, [300, 2]);
        // Wider, since these corners are rounded after being rebuilt, and the normals are not quite unit.
        assert!(check_against_f64(&mesh, &probes, 3e-5) > 100, "{name}");
    }
}
