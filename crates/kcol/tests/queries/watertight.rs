//! Nothing gets out of a closed mesh.

use fastrand::Rng;
use kcol::author::{self, BuildOptions};
use kcol::{Cast, Dialect, Mesh, Source, Sphere};
use kcol_core::Vec3;

use crate::meshes::{Triangle, jitter};

/// A lumpy ball seen from inside, with a fan of needles at each pole. Its nearest face is over `size / 2` away.
pub fn cave(rng: &mut Rng, middle: Vec3, size: f32) -> Vec<Triangle> {
    const RINGS: usize = 9;
    const SECTORS: usize = 40;
    let mut vertex = |ring: usize, sector: usize| {
        let down = ring as f32 / RINGS as f32;
        let round = sector as f32 / SECTORS as f32 * 2.0;
        let [(sin, cos), (round_sin, round_cos)] = [down, round].map(|turn| (turn * std::f32::consts::PI).sin_cos());
        middle + Vec3::new(sin * round_cos, cos, sin * round_sin) * size * (0.9 + 0.2 * rng.f32())
    };
    let ring = |ring| match ring {
        0 | RINGS => vec![vertex(ring, 0); SECTORS],
        _ => (0..SECTORS).map(|sector| vertex(ring, sector)).collect(),
    };
    let rings: Vec<Vec<Vec3>> = (0..=RINGS).map(ring).collect();
    let quads = rings.windows(2).flat_map(|pair| {
        (0..SECTORS).map(|at| [pair[0][at], pair[1][at], pair[1][(at + 1) % SECTORS], pair[0][(at + 1) % SECTORS]])
    });
    let triangles = quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    triangles.filter(|[a, b, c]| b != c && a != c).map(|corners| corners.map(Into::into)).collect()
}

/// The model, and the KCLs that it builds to in floating and in fixed point.
fn forms(triangles: &[Triangle]) -> Vec<Mesh> {
    let model = Source::from_triangles(triangles, &[]).unwrap();
    let built = [Dialect::Wii, Dialect::Ds].map(|dialect| {
        let mut options = BuildOptions::default();
        options.dialect = Some(dialect);
        Mesh::from_bytes(author::build(&model, &options).unwrap().bytes()).unwrap()
    });
    [Mesh::new(&model)].into_iter().chain(built).collect()
}

#[test]
fn no_ray_escapes_at_a_corner_or_an_edge() {
    let rng = &mut Rng::with_seed(9);
    for (middle, size) in [(Vec3::ZERO, 1000.0), (Vec3::splat(100_000.0), 1000.0), (Vec3::X * 100_000.0, 20_000.0)] {
        let triangles = cave(rng, middle, size);
        for (form, mesh) in forms(&triangles).iter().enumerate() {
            for [a, b, c] in triangles.iter().map(|triangle| triangle.map(Vec3::from)) {
                for target in [a, b, c, a.lerp(b, 0.5), b.lerp(c, rng.f32()), c.lerp(a, rng.f32())] {
                    let from = middle + jitter(rng) * size / 4.0;
                    let to = from + (target - from) * 4.0;
                    for radius in [0.0, 1e-3] {
                        let cast = Cast::sweep(Sphere::new(from, radius), to);
                        assert!(mesh.is_blocked(cast) && mesh.cast(cast).is_some(), "form {form}: {cast:?}");
                    }
                }
            }
        }
    }
}

#[test]
fn no_sliding_sphere_escapes_or_sinks_in() {
    let rng = &mut Rng::with_seed(10);
    for middle in [Vec3::ZERO, Vec3::splat(100_000.0)] {
        for mesh in &forms(&cave(rng, middle, 1000.0))[..2] {
            for radius in [1.0, 30.0, 300.0] {
                let mut sphere = Sphere::new(middle, radius);
                for _ in 0..300 {
                    let to = Vec3::from(sphere.center) + jitter(rng) * [30.0, 1000.0, 100_000.0][rng.usize(..3)];
                    sphere.center = mesh.slide(Cast::sweep(sphere, to)).position;
                    let nearest = mesh.nearest(sphere.center, kcol::Mask::ALL).unwrap();
                    assert!(nearest.distance() > radius - 0.1, "{sphere:?} is in {nearest:?}");
                    assert!(middle.distance(sphere.center.into()) < 1100.0, "{sphere:?} is out");
                }
            }
        }
    }
}
