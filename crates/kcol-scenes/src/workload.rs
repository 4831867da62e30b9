//! Sphere queries like those of a race, made for any mesh, the same on every run.

use std::collections::HashMap;

use fastrand::Rng;
use glam::{IVec3, Vec3};
use kcol::{Face, Mesh, Sphere, Surfaces};

/// The spheres of one kart: sixteen for its body and four wheels.
pub const KART_SPHERES: usize = 20;

/// The karts in each frame of [`Workloads::karts`].
pub const KARTS: usize = 12;

/// How far a kart goes in a frame, in Mario Kart Wii's units.
const KART_SPEED: f32 = 85.0;

/// The length of a typical triangle of road, in the same units.
const TYPICAL_EDGE: f32 = 1000.0;

/// A uniformly distributed point on a face.
fn random_point(face: &Face, rng: &mut Rng) -> Vec3 {
    let [a, b, c] = face.corners.map(Vec3::from);
    let [u, v] = [rng.f32(), rng.f32()];
    let [u, v] = if u + v > 1.0 { [1.0 - u, 1.0 - v] } else { [u, v] };
    a + (b - a) * u + (c - a) * v
}

/// Makes queries on one mesh's floors, or on all of its faces if it has no floor.
pub struct Workloads {
    faces: Vec<Face>,
    scale: f32,
    rng: Rng,
}

impl Workloads {
    /// It is `None` if the mesh is empty or every triangle is degenerate.
    pub fn new(mesh: &Mesh, seed: u64) -> Option<Self> {
        let is_floor = |face: &Face| mesh.surfaces().is_floor(face.attribute, face.normal);
        let mut faces: Vec<Face> = mesh.faces().filter(is_floor).collect();
        if faces.is_empty() {
            faces = mesh.faces().collect();
        }
        let first_edge = |face: &Face| Vec3::from(face.corners[0]).distance(face.corners[1].into());
        let mut edges: Vec<f32> = faces.iter().map(first_edge).collect();
        edges.sort_unstable_by(f32::total_cmp);
        let median_edge = *edges.get(edges.len() / 2)?;
        let scale = if *mesh.surfaces() == Surfaces::MARIO_KART_WII { 1.0 } else { median_edge / TYPICAL_EDGE };
        Some(Self { faces, scale, rng: Rng::with_seed(seed) })
    }

    /// The mesh's length for one unit of Mario Kart Wii.
    pub fn scale(&self) -> f32 {
        self.scale
    }

    /// Unrelated spheres of radius 20 to 90, each above a random face. About half of them touch it.
    pub fn scattered(&mut self, count: usize) -> Vec<Sphere> {
        let sphere = |_| {
            let face = self.faces[self.rng.u32(..self.faces.len() as u32) as usize];
            let radius = (20.0 + 70.0 * self.rng.f32()) * self.scale;
            let point = random_point(&face, &mut self.rng);
            Sphere::new(point + Vec3::from(face.normal) * radius * (0.5 + self.rng.f32()), radius)
        };
        (0..count).map(sphere).collect()
    }

    /// Frames of [`KARTS`] karts of [`KART_SPHERES`] spheres. Each wanders from face to neighbouring face.
    pub fn karts(&mut self, frames: usize) -> Vec<Sphere> {
        // Corners that round to the same grid cell count as one vertex.
        let cell = |corner: [f32; 3]| (Vec3::from(corner) / (4.0 * self.scale)).round().as_ivec3();
        let mut faces_at: HashMap<IVec3, Vec<usize>> = HashMap::new();
        for (index, face) in self.faces.iter().enumerate() {
            face.corners.iter().for_each(|&corner| faces_at.entry(cell(corner)).or_default().push(index));
        }
        let mut spheres = vec![Sphere::default(); frames * KARTS * KART_SPHERES];
        for kart in 0..KARTS {
            let mut frames = spheres.chunks_exact_mut(KART_SPHERES).skip(kart).step_by(KARTS).peekable();
            let mut face = self.faces[self.rng.u32(..self.faces.len() as u32) as usize];
            while frames.peek().is_some() {
                let start = random_point(&face, &mut self.rng);
                let end = random_point(&face, &mut self.rng);
                let up = Vec3::from(face.normal);
                let forward = (end - start).normalize_or(up.any_orthonormal_vector());
                let steps = (start.distance(end) / (KART_SPEED * self.scale)).min(19.0) as usize + 1;
                for (step, hitboxes) in (0..steps).zip(&mut frames) {
                    let position = start + forward * (step as f32 * KART_SPEED * self.scale);
                    place_kart(hitboxes, position, forward, up, self.scale);
                }
                let neighbours = &faces_at[&cell(face.corners[self.rng.u32(..3) as usize])];
                face = self.faces[neighbours[self.rng.u32(..neighbours.len() as u32) as usize]];
            }
        }
        spheres
    }
}

/// A kart's spheres about the point under its middle: x is right, y up and z forward. The wheels press into the road.
pub fn kart_shape() -> impl Iterator<Item = Sphere> {
    let body = [(48.0, 45.0), (95.0, 30.0)].into_iter().flat_map(|(y, radius)| {
        [-60.0, -20.0, 20.0, 60.0].into_iter().flat_map(move |z| [-25.0, 25.0].map(|x| Sphere::new([x, y, z], radius)))
    });
    body.chain([-55.0, 55.0].into_iter().flat_map(|z| [-45.0, 45.0].map(|x| Sphere::new([x, 18.0, z], 20.0))))
}

fn place_kart(hitboxes: &mut [Sphere], position: Vec3, forward: Vec3, up: Vec3, scale: f32) {
    for (hitbox, Sphere { center: [x, y, z], radius }) in hitboxes.iter_mut().zip(kart_shape()) {
        *hitbox = Sphere::new(position + (up.cross(forward) * x + up * y + forward * z) * scale, radius * scale);
    }
}
