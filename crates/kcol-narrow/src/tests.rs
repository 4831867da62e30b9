//! The kernels on one triangle: known answers, and lanes against scalars.

use fastrand::Rng;
use fearless_simd::{Level, dispatch, f32x8, prelude::SimdMask};
use kcol_core::{DVec3, Prism, Sphere, Vec3, Vec4};

use crate::cast::Path;
use crate::game::{BoundPlanes, InsideBound};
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
        assert!(
            path.describe(&packed(), false, t)[0].as_dvec3().distance(DVec3::new(f64::from(x).max(0.0), 0.0, 20.0))
                < 1e-4
        );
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
        let faces_first = rules.test(&prism.0, center.into(), 25.0, mode.map(Into::into), true);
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

/// A point of the cube from -1 to 1.
fn jitter(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

fn choose<const N: usize>(rng: &mut Rng, numbers: [f32; N]) -> f32 {
    numbers[rng.usize(..N)]
}

#[test]
fn a_bounds_planes_keep_every_prism_that_a_sphere_inside_it_grazes() {
    let rng = &mut Rng::with_seed(2);
    let rules = GameRules { thickness: 300.0, max_radius: f32::INFINITY, has_points: true };
    let (mut grazed, mut culled) = (0, 0);
    for _ in 0..20_000 {
        // The triangle may be a needle, be far from the origin, be far larger than the bound, or have unsound normals.
        let a = jitter(rng) * choose(rng, [0.0, 1e3, 1e6]);
        let b = a + jitter(rng) * choose(rng, [10.0, 1e3, 1e6]);
        let c = a.lerp(b, rng.f32()) + jitter(rng) * a.distance(b) * choose(rng, [1.0, 1e-3]);
        let Some(mut prism) = Prism::from_triangle([a, b, c], 0) else { continue };
        let radius = choose(rng, [250.0, 250.0, 1.0, 1e5]);
        let bound = Sphere::new(b.lerp(c, rng.f32()) + jitter(rng) * radius * 0.2, radius);
        let center = Vec3::from(bound.center) + jitter(rng) * radius * 0.3;
        for normal in prism.edge_normals.iter_mut().chain([&mut prism.normal]) {
            *normal *= if rng.u32(..8) == 0 { choose(rng, [0.0, 0.05, 3.0, -1.0, 1e20, f32::NAN]) } else { 1.0 };
        }
        let packed = GameRules::encode(&prism);

        // The least radius that passes the game's first step, or 0 if a point does.
        let may_touch = |radius| rules.may_touch(&packed.0, center.to_array().into(), radius, ContactMode::Overlap);
        let (mut low, mut high) = (0, radius.to_bits());
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if may_touch(f32::from_bits(middle)) { (low, middle) } else { (middle + 1, high) };
        }
        let least = f32::from_bits(low);

        let keep = rng.u8(1..);
        let place = rng.usize(..keep.count_ones() as usize);
        let planes = dispatch!(Level::new(), simd => {
            BoundPlanes::new(simd, &transpose::splat_prism(simd, &packed), keep, bound)[place / BoundPlanes::LEN]
        });
        for radius in [least, least * 0.5] {
            let Some(inside) = InsideBound::new(Sphere::new(center, radius), as_vector(bound)) else { continue };
            let is_near = planes.near(inside) >> (place % BoundPlanes::LEN) & 1 == 1;
            assert!(is_near || !may_touch(radius), "{prism:?} in {bound:?}, at {center} with radius {radius}");
            grazed += usize::from(may_touch(radius));
            culled += usize::from(!is_near);
        }
    }
    assert!(grazed > 5000 && culled > 2000, "{grazed} and {culled}");
}

fn as_vector(sphere: Sphere) -> Vec4 {
    Vec3::from(sphere.center).extend(sphere.radius)
}

#[test]
fn a_sphere_that_is_well_inside_a_bound_is_inside_it_for_the_game() {
    let rng = &mut Rng::with_seed(3);
    let mut inside = 0;
    for _ in 0..50_000 {
        let scale = choose(rng, [250.0, 250.0, 1e-15, 1e-22, 1e17]);
        let bound = Sphere::new(jitter(rng) * scale * choose(rng, [0.0, 1.0, 1e4]), scale);
        let radius = scale * choose(rng, [0.0, 0.3, 0.99999, 1.0, 1.5]);
        let distance = (scale - radius) * (1.0 - rng.f32() * choose(rng, [1e-7, 2e-3, 1.0]));
        let mut sphere = Sphere::new(Vec3::from(bound.center) + jitter(rng).normalize() * distance, radius);
        let extreme = choose(rng, [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e30]);
        match rng.u32(..16) {
            0 => sphere.center[rng.usize(..3)] = extreme,
            1 => sphere.radius = extreme,
            _ => {}
        }
        assert!(InsideBound::new(sphere, Vec4::NAN).is_none());
        if InsideBound::new(sphere, as_vector(bound)).is_some() {
            assert!(game::is_inside(sphere, bound), "{sphere:?} in {bound:?}");
            inside += 1;
        }
    }
    assert!(inside > 5000, "{inside}");
}
