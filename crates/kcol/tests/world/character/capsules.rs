//! Sweeps and overlaps of capsules.

use fastrand::Rng;
use kcol::world::{Part, Targets};
use kcol::{Capsule, Cast, Mask};

use super::*;

fn sweep(capsule: Capsule, step: impl Into<Vec3>) -> Cast {
    Cast::sweep(capsule, Vec3::from(capsule.center()) + step.into())
}

/// The least distance from a prism of many points along the axis, less the radius.
fn gap(mesh: &Mesh, prism: u32, Capsule { ends: [start, end], radius }: Capsule, shift: Vec3) -> f32 {
    let axis = (0..=200u8).map(|index| Vec3::from(start).lerp(end.into(), f32::from(index) / 200.0) + shift);
    axis.map(|point| point.distance(mesh.nearest_on(prism, point).unwrap().into())).fold(f32::MAX, f32::min) - radius
}

#[test]
fn sweeps_and_overlaps_find_what_a_row_of_points_finds() {
    let mut rng = Rng::with_seed(8);
    let mut random = |size: f32| (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * size;
    let triangles = Vec::from_iter((0..12).map(|_| [random(8.0), random(8.0), random(8.0)].map(Into::into)));
    let mesh = Mesh::from_triangles(&triangles, &[]).unwrap();
    let mut overlaps = Vec::new();
    let mut counts = [0; 3];
    for case in 0..300 {
        let start = random(8.0);
        let capsule = Capsule::new(start, start + random(3.0), 0.4 + random(0.4).x);
        mesh.overlaps(capsule, Mask::ALL, &mut overlaps);
        for prism in 0..12 {
            let gap = gap(&mesh, prism, capsule, Vec3::ZERO);
            let depth = overlaps.iter().find(|overlap| overlap.prism == prism).map_or(0.0, |overlap| overlap.depth);
            assert!((depth.min(capsule.radius) + gap.min(0.0)).abs() < 0.01, "case {case}: {depth} for a gap of {gap}");
        }
        if !overlaps.is_empty() {
            counts[0] += 1;
            continue;
        }
        let step = random(12.0) - start;
        let hit = mesh.cast(sweep(capsule, step));
        for share in (0..=12u8).map(|index| f32::from(index) / 12.0 * hit.map_or(1.0, |hit| hit.t)) {
            assert!((0..12).all(|prism| gap(&mesh, prism, capsule, step * share) > -1e-3), "case {case}");
        }
        if let Some(hit) = hit {
            assert!(gap(&mesh, hit.prism, capsule, step * hit.t).abs() < 1e-3, "case {case}");
            assert!(Vec3::from(hit.point).distance(mesh.nearest_on(hit.prism, hit.point).unwrap().into()) < 1e-3);
            let far = mesh.cast(sweep(capsule, step * 1e4)).unwrap();
            assert!((far.distance - hit.distance).abs() < 1e-3, "case {case}");
        }
        counts[1 + usize::from(hit.is_some())] += 1;
    }
    assert!(counts.iter().all(|&count| count > 30), "{counts:?}");
}

#[test]
fn a_world_finds_its_course_objects_and_bodies() {
    for setting in settings() {
        let mut stage = setting.stage(&ground());
        let object = stage.add_object(&block([0.0; 3], [1.0, 1.0, 1.0]), 3, [5.0, 0.0, -0.5]);
        let body = stage.add_ball(0.5, [2.0, 1.0, 0.0]);
        let at = |x: f32| Capsule::new(setting.point([x, 0.4, 0.0]), setting.point([x, 1.4, 0.0]), 0.4 * setting.scale);
        let cast =
            |targets| stage.world.cast(sweep(at(0.0), setting.vector([10.0, 0.0, 0.0])).targets(targets)).unwrap();
        let [first, second] = [cast(Targets::ALL), cast(Targets::MESHES)];
        assert!(first.with == Part::Body { id: body, hitbox: 0 } && (first.t - 0.11).abs() < 1e-4, "{first:?}");
        assert!(matches!(second.with, Part::Object { id, .. } if id == object) && (second.t - 0.46).abs() < 1e-4);
        let mut overlaps = Vec::new();
        stage.world.overlaps(at(1.3), Mask::NONE, &mut overlaps);
        assert!(overlaps.len() == 1 && (overlaps[0].depth / setting.scale - 0.2).abs() < 1e-3);
    }
}

#[test]
fn a_capsule_that_is_not_valid_touches_nothing() {
    let mesh = settings().next().unwrap().mesh(&ground());
    let mut overlaps = Vec::new();
    for (y, radius) in [(0.0, -1.0), (0.0, f32::NAN), (f32::NAN, 1.0), (f32::MAX, 1.0)] {
        let capsule = Capsule::new([0.0, y, 0.0], [0.0, 1.0, 0.0], radius);
        mesh.overlaps(capsule, Mask::ALL, &mut overlaps);
        assert!(overlaps.is_empty() && mesh.cast(sweep(capsule, [0.0, -5.0, 0.0])).is_none());
    }
    let ball = Capsule::new([0.0, 2.0, 0.0], [0.0, 2.0, 0.0], 1.0);
    assert_eq!(mesh.cast(sweep(ball, [0.0, -4.0, 0.0])).map(|hit| hit.t), Some(0.25));
    assert_eq!(mesh.cast(sweep(ball, [0.0, f32::NEG_INFINITY, 0.0])), None);
}
