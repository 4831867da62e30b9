//! Meshes and queries to test with.

use fastrand::Rng;
use kcol::author::{self, BuildOptions};
use kcol::{Batch, Mask, Mesh, Settings, Source, Sphere, Surfaces};
use kcol_core::Vec3;

pub type Triangle = [[f32; 3]; 3];

/// A floor of 700 by 700 that faces +y, with a seam along `x + z = 700`.
pub const FLOOR: [Triangle; 2] = [
    [[0.0, 0.0, 0.0], [0.0, 0.0, 700.0], [700.0, 0.0, 0.0]],
    [[700.0, 0.0, 700.0], [700.0, 0.0, 0.0], [0.0, 0.0, 700.0]],
];

pub fn quad([a, b, c, d]: [[f32; 3]; 4]) -> [Triangle; 2] {
    [[a, b, c], [a, c, d]]
}

/// The floor, with walls at x = 0 and z = 0 that face into it.
pub fn room_corner() -> Vec<Triangle> {
    let facing_x = quad([[0.0, 0.0, 0.0], [0.0, 700.0, 0.0], [0.0, 700.0, 700.0], [0.0, 0.0, 700.0]]);
    let facing_z = quad([[0.0, 0.0, 0.0], [700.0, 0.0, 0.0], [700.0, 700.0, 0.0], [0.0, 700.0, 0.0]]);
    [FLOOR, facing_x, facing_z].concat()
}

/// The Wii file that these triangles build to.
pub fn built(triangles: &[Triangle], attributes: &[u16]) -> Source {
    let model = Source::from_triangles(triangles, attributes).unwrap();
    Source::from_bytes(author::build(&model, &BuildOptions::default()).unwrap().bytes()).unwrap()
}

/// The triangles as a model and as a KCL, both with the Wii's thickness, and with floors told by slope.
pub fn both_forms(triangles: &[Triangle]) -> [Mesh; 2] {
    let mut settings = Settings::default();
    settings.thickness = Some(300.0);
    settings.surfaces = Some(Surfaces::by_slope(Vec3::Y, 50.0));
    let sources = [Source::from_triangles(triangles, &[]).unwrap(), built(triangles, &[])];
    sources.map(|source| Mesh::with_settings(&source, &settings).unwrap())
}

pub fn thick(source: &Source, thickness: f32) -> Mesh {
    let mut settings = Settings::default();
    settings.thickness = Some(thickness);
    Mesh::with_settings(source, &settings).unwrap()
}

/// Every bare Wii KCL among the real files, with its name.
pub fn wii_samples() -> Vec<(String, Source)> {
    let Some(samples) = kcol_testkit::samples() else { return Vec::new() };
    let paths = samples.join("courses/wii").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let kcls = paths.filter(|path| path.extension().is_some_and(|extension| extension == "kcl"));
    let sources: Vec<_> = kcls.map(|path| (path.display().to_string(), Source::open(path).unwrap())).collect();
    assert!(sources.len() >= 2);
    sources
}

/// A point of the cube from -1 to 1.
pub fn jitter(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

/// A heap of triangles about `scale` long, of every Wii type: fat, needle-shaped, joined, repeated and degenerate.
pub fn heap(rng: &mut Rng, scale: f32) -> Source {
    let middle = jitter(rng) * scale * [0.0, 3.0, 30.0][rng.usize(..3)];
    let mut triangles: Vec<[Vec3; 3]> = Vec::new();
    for _ in 0..rng.usize(1..150) {
        let a = middle + jitter(rng) * scale * 3.0;
        let b = a + jitter(rng) * scale;
        let nearby = jitter(rng) * scale;
        let [last_a, last_b, last_c] = triangles.last().copied().unwrap_or([a, b, a + nearby]);
        triangles.push(match rng.u32(..12) {
            0 => [a, b, b + nearby * 1e-3],
            1 => [a, b, a.lerp(b, rng.f32()) + nearby * 1e-4],
            2 => [a, b, b],
            3 => [last_a, last_b, last_c],
            4 | 5 => [last_c, last_b, last_b + nearby],
            6 => [a, a + Vec3::Z * scale, a + Vec3::X * scale],
            7 => [a, b + nearby * 10.0, a - nearby * 10.0 + jitter(rng) * scale],
            _ => [a, b, a + nearby],
        });
    }
    let attributes: Vec<u16> = triangles.iter().map(|_| rng.u16(..)).collect();
    let triangles: Vec<Triangle> = triangles.iter().map(|corners| corners.map(Into::into)).collect();
    Source::from_triangles(&triangles, &attributes).unwrap().with_wii_types()
}

/// A point on a random face, edge or corner. One anywhere else would nearly always miss, and prove nothing.
pub fn on_surface(mesh: &Mesh, rng: &mut Rng) -> Vec3 {
    let Some(triangle) = mesh.face(rng.u32(..mesh.prism_count() as u32)).map(|face| face.corners) else {
        return Vec3::ZERO;
    };
    let mut corners = triangle.map(Vec3::from);
    corners.rotate_left(rng.usize(..3));
    let [a, b, c] = corners;
    [a, a.lerp(b, rng.f32()), a.lerp(b, rng.f32()).lerp(c, rng.f32())][rng.usize(..3)]
}

/// Spheres with their previous centres, in clumps.
pub struct Probes {
    pub spheres: Vec<Sphere>,
    pub previous: Vec<[f32; 3]>,
    pub mask: Mask,
}

impl Probes {
    /// `clumps` of `size` spheres around the mesh's surface, with radii of up to a few times `radius`.
    pub fn new(mesh: &Mesh, rng: &mut Rng, radius: f32, [clumps, size]: [usize; 2]) -> Self {
        let mut spheres = Vec::new();
        let mut previous = Vec::new();
        for _ in 0..clumps {
            let middle = on_surface(mesh, rng);
            let radius = radius * [0.03, 0.3, 1.0, 1.0, 3.0][rng.usize(..5)];
            for _ in 0..size {
                let center = middle + jitter(rng) * radius;
                spheres.push(Sphere::new(center, if rng.u32(..16) == 0 { 0.0 } else { radius * rng.f32() }));
                previous.push((center + jitter(rng) * radius * [0.0, 1.0, 10.0][rng.usize(..3)]).into());
            }
        }
        let some_types = Mask(rng.u32(..) | rng.u32(..)) | Mask::of(mesh.attribute(0).unwrap());
        Self { spheres, previous, mask: if rng.bool() { Mask::ALL } else { some_types } }
    }

    /// Makes a few of them invalid or extreme.
    pub fn spoil(mut self, rng: &mut Rng) -> Self {
        for value in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1.0, 1e30, 1e17] {
            let index = rng.usize(..self.spheres.len());
            match rng.u32(..3) {
                0 => self.spheres[index].center[rng.usize(..3)] = value,
                1 => self.spheres[index].radius = value,
                _ => self.previous[index][rng.usize(..3)] = value,
            }
        }
        self
    }

    /// Some of the spheres under each rule: overlap, still and moving.
    pub fn batches(&self, range: std::ops::Range<usize>) -> [Batch<'_>; 3] {
        let spheres = &self.spheres[range.clone()];
        let previous = &self.previous[range];
        [Batch::overlap(spheres), Batch::still(spheres), Batch::moving(spheres, previous)]
            .map(|batch| batch.mask(self.mask))
    }

    pub fn all(&self) -> [Batch<'_>; 3] {
        self.batches(0..self.spheres.len())
    }
}

#[track_caller]
pub fn assert_near(actual: [f32; 3], expected: [f32; 3], tolerance: f32) {
    assert!(Vec3::from(actual).abs_diff_eq(expected.into(), tolerance), "{actual:?} is not {expected:?}");
}
