//! The kernels on one triangle: known answers, and lanes against scalars.

use fastrand::Rng;
use fearless_simd::{Level, dispatch, f32x8, prelude::SimdMask};
use kcol_math::{DVec3, Prism, Sphere, Vec3};

use crate::cast::Path;
use crate::{
    ContactMode, DefaultRules, Feature, GameRules, LocalTriangle, PackedPrism, RuleSet, game, map_mode, transpose,
};

const CORNERS: [Vec3; 3] = [Vec3::ZERO, Vec3::new(0.0, 0.0, 100.0), Vec3::new(100.0, 0.0, 0.0)];

fn packed() -> PackedPrism {
    LocalTriangle::encode(CORNERS.map(|corner| corner.as_dvec3()), Vec3::Y, |_| 0.0).unwrap()
}

#[test]
fn both_rule_sets_measure_depth_along_the_normal_at_every_feature() {
    let prism = Prism::from_triangle(CORNERS, 0).unwrap();
    let cases = [
        ([20.0, 10.0, 20.0], Feature::Face, 3.0),
        ([-5.0, 10.0, 20.0], Feature::Edge, 2.0),
        ([-3.0, 10.0, -4.0], Feature::Corner, 2.0),
    ];
    for (center, feature, depth) in cases {
        let default = DefaultRules { thickness: 0.0 }.collide(&packed().0, center.into(), 13.0, ContactMode::Still);
        let game = game::contact(&prism, 300.0, Sphere::new(center, 13.0), ContactMode::Still);
        for found in [default.penetration::<DefaultRules>(false), game].map(Option::unwrap) {
            assert!(found.feature == feature && (found.depth - depth).abs() < 1e-4, "{found:?} at {center:?}");
        }
    }
}

#[test]
fn a_sweep_stops_at_the_face_and_at_an_edge() {
    let triangle = LocalTriangle::of(&packed());
    for (x, expected) in [(20.0, 0.45), (-3.0, 0.46)] {
        let path = Path::new([x, 50.0, 20.0], [x, -50.0, 20.0], 5.0, false);
        let t = path.first_hit(&triangle).unwrap();
        assert!((t - expected).abs() < 1e-6);
        assert!(path.describe(&packed(), t).0.distance(DVec3::new(f64::from(x).max(0.0), 0.0, 20.0)) < 1e-4);
    }
}

fn assert_lanes_match_scalars<K: RuleSet>(rules: K, prism: PackedPrism) {
    let mut rng = Rng::with_seed(1);
    let mut contacts = 0;
    for case in 0..6000 {
        let mut point = || [rng.f32() * 160.0 - 30.0, rng.f32() * 80.0 - 40.0, rng.f32() * 160.0 - 30.0];
        let center = point();
        let mode = [ContactMode::Still, ContactMode::Overlap, ContactMode::Moving(point())][case % 3];
        let scalar = rules.collide(&prism.0, center.into(), 25.0, mode.map(Into::into));
        let (touches, depth) = dispatch!(Level::new(), simd => {
            let mode = map_mode!(mode, previous => transpose::splat(simd, previous));
            let radius: f32x8<_> = transpose::splat_row(simd, [25.0; 4])[0];
            let lanes = rules.collide(&transpose::splat_prism(simd, &prism), transpose::splat(simd, center), radius, mode);
            (lanes.touches.to_bitmask() != 0, lanes.depth[7])
        });
        let faces_first = rules.collide_faces_first(&prism.0, center.into(), 25.0, mode.map(Into::into));
        assert_eq!(faces_first.penetration::<K>(true), scalar.penetration::<K>(true));
        assert_eq!(touches.then_some(depth), scalar.touches.then_some(scalar.depth));
        // The moving mode would need its cull radius, which covers a centre that is deep behind the face.
        assert!(!touches || rules.may_touch(&prism.0, center.into(), 25.0, ContactMode::Overlap));
        contacts += usize::from(touches);
    }
    assert!(contacts > 500);
}

#[test]
fn lanes_give_the_bits_of_scalars_and_culling_keeps_every_contact() {
    assert_lanes_match_scalars(DefaultRules { thickness: 30.0 }, packed());
    let prism = GameRules::encode(&Prism::from_triangle(CORNERS, 0).unwrap());
    assert_lanes_match_scalars(GameRules { thickness: 30.0, max_radius: 250.0, has_points: true }, prism);
}
