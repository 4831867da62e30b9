//! Building for the other games.

use kcol::author::{self, BuildOptions, Built, FindingKind};
use kcol::{Dialect, ErrorKind, Source};
use kcol_core::{DVec3, Prism, Vec3};
use kcol_format::Layout;

use crate::build::assert_look_up_is_complete;
use crate::support::*;

/// Checks that each prism of `built` has the attribute and, within the dialect's precision, the corners of `before`.
pub fn assert_same_prisms(before: &[Prism], built: &Built) {
    let kcl = decode(built);
    let layout = Layout::of(kcl.dialect);
    assert_eq!(kcl.prism_count(), before.len());
    // The reports count the copies that the build dropped.
    let is_dropped = |number: &u32| built.changes.iter().any(|change| change.prisms.contains(number));
    for (number, (before, after)) in (0..).filter(|number| !is_dropped(number)).zip(before.iter().zip(kcl.prisms())) {
        assert_eq!(before.attribute, after.attribute);
        assert_eq!(after.triangle().is_none(), built.degenerate.contains(&number));
        if !layout.is_fixed() {
            assert!(*before == after || before.triangle().is_none(), "prism {number}");
        } else if let Some(corners @ [a, b, c]) = before.triangle() {
            // A normal is out by up to a step. The flatter the triangle's widest angle, the further that moves a corner.
            let edges = [b - a, c - b, a - c].map(DVec3::length);
            let longest = edges.into_iter().fold(0.0, f64::max);
            let flatness = edges.iter().product::<f64>() / longest / (b - a).cross(c - a).length();
            let precision =
                f64::from(layout.position.step()) + 3.0 * f64::from(layout.normal.step()) * longest * flatness;
            let error = after.triangle().map_or(f64::INFINITY, |after| corner_error(corners, after));
            let is_reported = built.needles.contains(&number) || built.degenerate.contains(&number);
            assert!(error <= precision + 0.1 || is_reported, "{}: prism {number} is out by {error}", kcl.dialect);
        }
    }
}

#[test]
fn a_course_moves_to_every_dialect_with_its_defaults() {
    let triangles = hills(12, 90.0);
    let attributes: Vec<u16> = (0..triangles.len() as u16).map(|index| index * 211).collect();
    let wii = author::build(&source(&triangles, &attributes), &in_dialect(Dialect::Wii)).unwrap();
    for &dialect in Dialect::ALL {
        let built = author::build(&reopen(&wii), &in_dialect(dialect)).unwrap();
        let source = reopen(&built);
        let layout = Layout::of(dialect);
        assert_eq!(source.dialect(), Some(dialect));
        assert_eq!((source.thickness(), source.sphere_radius()), (Some(layout.usual_thickness), layout.usual_radius));
        let warnings = &built.warnings;
        assert!(warnings.iter().all(|warning| warning.contains("rows of a table")), "{dialect}: {warnings:?}");
        assert_eq!(findings(&source, FindingKind::Hole), []);
        assert_same_prisms(&decode(&wii).prisms().collect::<Vec<_>>(), &built);
        assert_eq!(author::build(&source, &BuildOptions::default()).unwrap().bytes(), built.bytes(), "{dialect} again");
    }
}

#[test]
fn rounded_normals_leave_no_holes() {
    let mut rng = fastrand::Rng::with_seed(5);
    let options = options(|o| (o.dialect, o.scale, o.leaf_size) = (Some(Dialect::Ds), 0.1, 2));
    let built = author::build(&source(&soup(&mut rng, 200, Vec3::ZERO), &[]), &options).unwrap();
    let model = &decode(&built).models[0];
    let spheres = (0..40_000).map(|at| sphere_near(&mut rng, &model.prism(at % model.prisms.len()), model));
    assert!(assert_look_up_is_complete(&built, spheres) > 20_000);
}

#[test]
fn what_a_dialect_cannot_hold_is_an_error() {
    let cases = [
        ("524288", options(|o| (o.dialect, o.scale) = (Some(Dialect::Ds), 1000.0))),
        ("32768", options(|o| (o.dialect, o.scale) = (Some(Dialect::Sm64ds), 100.0))),
        ("read as 3ds", options(|o| (o.dialect, o.thickness) = (Some(Dialect::Ds), Some(5000.0)))),
        ("no sphere radius", options(|o| (o.dialect, o.radius) = (Some(Dialect::Gc), Some(25.0)))),
    ];
    for (words, options) in cases {
        let error = author::build(&source(&FLOOR, &[]), &options).unwrap_err();
        assert!(error.to_string().contains(words) && error.kind() != ErrorKind::Io, "{error}");
    }
}

#[test]
fn three_hundred_thousand_triangles_build_as_version_2() {
    let triangles = &hills(388, 150.0)[..300_000];
    let built = author::build(&Source::from_triangles(triangles, &[]).unwrap(), &in_dialect(Dialect::WiiU)).unwrap();
    let kcl = decode(&built);
    assert!(kcl.models.len() > 18 && kcl.models.iter().all(|model| model.prisms.len() < 16_383));
    assert!(kcl.prism_count() < 330_000, "{built:?}");
    // The build has searched for holes, which leaves only that no triangle is lost.
    for corners in triangles.iter().map(widen).step_by(7) {
        let centroid = (corners.into_iter().sum::<DVec3>() / 3.0).as_vec3();
        let mut listed = kcl
            .models
            .iter()
            .flat_map(|model| model.octree.leaf_at(centroid).iter().map(|&entry| model.prism(entry.into())));
        assert!(listed.any(|prism| corner_error(corners, prism.corners()) < 0.01), "nothing at {centroid}");
    }
}

#[test]
fn rebuilding_several_models_keeps_their_prisms() {
    let options = in_dialect(Dialect::Switch);
    let built = author::build(&source(&terrain(100, 400.0, |_, _| 0.0), &[]), &options).unwrap();
    assert!(built.models > 1);
    assert_eq!(author::build(&reopen(&built), &options).unwrap().bytes(), built.bytes());
}
