//! Queries like those of a race, made for any mesh, the same on every run.

pub mod calls;
mod queries;

use std::collections::HashMap;

use fastrand::Rng;
use glam::{IVec3, Vec3};
use kcol::{Batch, Face, Mesh, Sphere, Surfaces};
pub use queries::{FAN_RAYS, Queries, QueryCounts, Segment, upright};

/// The spheres of one kart: sixteen for its body and four wheels.
pub const KART_SPHERES: usize = 20;

/// The karts in each frame of [`Workloads::karts`].
pub const KARTS: usize = 12;

/// How far a kart goes in a frame, in Mario Kart Wii's units.
const KART_SPEED: f32 = 85.0;

/// How far gravity takes it into the road in a frame.
const KART_FALL: f32 = 1.3;

/// The length of a typical triangle of road, in the same units.
const TYPICAL_EDGE: f32 = 1000.0;

/// A uniformly distributed point on a face.
fn random_point(face: &Face, rng: &mut Rng) -> Vec3 {
    let [a, b, c] = face.corners.map(Vec3::from);
    let [u, v] = [rng.f32(), rng.f32()];
    let [u, v] = if u + v > 1.0 { [1.0 - u, 1.0 - v] } else { [u, v] };
    a + (b - a) * u + (c - a) * v
}

/// Spheres for the moving rule.
#[derive(Clone, Debug, Default)]
pub struct Moves {
    /// Where they are.
    pub spheres: Vec<Sphere>,
    /// Where each one's centre was a frame ago.
    pub previous: Vec<[f32; 3]>,
}

impl Moves {
    /// Spheres whose steps are all zero.
    pub fn at_rest(spheres: Vec<Sphere>) -> Self {
        Self { previous: spheres.iter().map(|sphere| sphere.center).collect(), spheres }
    }

    /// The number of spheres.
    pub fn count(&self) -> usize {
        self.spheres.len()
    }

    /// All of them, as one batch.
    pub fn batch(&self) -> Batch<'_> {
        Batch::moving(&self.spheres, &self.previous)
    }

    /// The spheres and previous centres of each group of `size`.
    #[inline]
    pub fn groups(&self, size: usize) -> impl Iterator<Item = (&[Sphere], &[[f32; 3]])> {
        self.spheres.chunks(size).zip(self.previous.chunks(size))
    }
}

/// A kart's step in one frame, on a face whose normal is `up`.
fn kart_step(forward: Vec3, up: Vec3, scale: f32) -> Vec3 {
    (forward * KART_SPEED - up * KART_FALL) * scale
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

    /// Unrelated spheres of radius 20 to 90, each above a random face and moving along it. About half of them touch it.
    pub fn scattered(&mut self, count: usize) -> Moves {
        let sphere = |_| {
            let face = self.faces[self.rng.u32(..self.faces.len() as u32) as usize];
            let radius = (20.0 + 70.0 * self.rng.f32()) * self.scale;
            let point = random_point(&face, &mut self.rng);
            let up = Vec3::from(face.normal);
            let center = point + up * radius * (0.5 + self.rng.f32());
            let forward = (point - Vec3::from(face.corners[0])).normalize_or_zero();
            (Sphere::new(center, radius), (center - kart_step(forward, up, self.scale)).to_array())
        };
        let (spheres, previous) = (0..count).map(sphere).unzip();
        Moves { spheres, previous }
    }

    /// Frames of [`KARTS`] karts of [`KART_SPHERES`] spheres. Each wanders from face to neighbouring face.
    pub fn karts(&mut self, frames: usize) -> Moves {
        // Corners that round to the same grid cell count as one vertex.
        let cell = |corner: [f32; 3]| (Vec3::from(corner) / (4.0 * self.scale)).round().as_ivec3();
        let mut faces_at: HashMap<IVec3, Vec<usize>> = HashMap::new();
        for (index, face) in self.faces.iter().enumerate() {
            face.corners.iter().for_each(|&corner| faces_at.entry(cell(corner)).or_default().push(index));
        }
        let mut moves = Moves::at_rest(vec![Sphere::default(); frames * KARTS * KART_SPHERES]);
        for kart in 0..KARTS {
            let karts = moves.spheres.chunks_mut(KART_SPHERES).zip(moves.previous.chunks_mut(KART_SPHERES));
            let mut frames = karts.skip(kart).step_by(KARTS).peekable();
            let mut face = self.faces[self.rng.u32(..self.faces.len() as u32) as usize];
            while frames.peek().is_some() {
                let start = random_point(&face, &mut self.rng);
                let end = random_point(&face, &mut self.rng);
                let up = Vec3::from(face.normal);
                let forward = (end - start).normalize_or(up.any_orthonormal_vector());
                let steps = (start.distance(end) / (KART_SPEED * self.scale)).min(19.0) as usize + 1;
                for (step, (hitboxes, previous)) in (0..steps).zip(&mut frames) {
                    let position = start + forward * (step as f32 * KART_SPEED * self.scale);
                    place_kart(hitboxes, position, forward, up, self.scale);
                    for (previous, hitbox) in previous.iter_mut().zip(hitboxes) {
                        *previous = (Vec3::from(hitbox.center) - kart_step(forward, up, self.scale)).into();
                    }
                }
                let neighbours = &faces_at[&cell(face.corners[self.rng.u32(..3) as usize])];
                face = self.faces[neighbours[self.rng.u32(..neighbours.len() as u32) as usize]];
            }
        }
        moves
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
