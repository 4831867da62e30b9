//! Sphere queries like those of a race, made for any mesh, the same on every run.

use std::collections::HashMap;

use fastrand::Rng;
use glam::{IVec3, Vec3};
use kcol::{Mesh, Sphere, Surfaces};

/// The spheres of one kart: sixteen for its body and four wheels.
pub const KART_SPHERES: usize = 20;

/// The karts in each frame of [`Workloads::karts`].
pub const KARTS: usize = 12;

/// How far a kart goes in a frame, in Mario Kart Wii's units.
const KART_SPEED: f32 = 85.0;

/// The length of a typical triangle of road, in the same units.
const USUAL_EDGE: f32 = 1000.0;

#[derive(Clone, Copy)]
struct Face {
    corners: [Vec3; 3],
    normal: Vec3,
}

impl Face {
    fn random_point(&self, rng: &mut Rng) -> Vec3 {
        let [a, b, c] = self.corners;
        let (u, v) = (rng.f32(), rng.f32());
        let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
        a + (b - a) * u + (c - a) * v
    }
}

/// Makes queries on one mesh's floors, or on all of its faces if it has no floor.
pub struct Workloads {
    faces: Vec<Face>,
    scale: f32,
    rng: Rng,
}

impl Workloads {
    /// It is `None` if the mesh has no sound triangle.
    pub fn new(mesh: &Mesh, seed: u64) -> Option<Self> {
        let faces_where = |wanted: &dyn Fn(u16, [f32; 3]) -> bool| -> Vec<Face> {
            let face = |prism| {
                let (corners, normal) = (mesh.triangle(prism)?.map(Vec3::from), mesh.normal(prism)?);
                wanted(mesh.attribute(prism)?, normal).then(|| Face { corners, normal: normal.into() })
            };
            (0..mesh.prism_count() as u32).filter_map(face).collect()
        };
        let mut faces = faces_where(&|attribute, normal| mesh.surfaces().is_floor(attribute, normal));
        if faces.is_empty() {
            faces = faces_where(&|_, _| true);
        }
        let mut edges: Vec<f32> = faces.iter().map(|face| face.corners[0].distance(face.corners[1])).collect();
        edges.sort_unstable_by(f32::total_cmp);
        let usual_edge = *edges.get(edges.len() / 2)?;
        let scale = if *mesh.surfaces() == Surfaces::MARIO_KART_WII { 1.0 } else { usual_edge / USUAL_EDGE };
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
            Sphere::new(face.random_point(&mut self.rng) + face.normal * radius * (0.5 + self.rng.f32()), radius)
        };
        (0..count).map(sphere).collect()
    }

    /// Frames of [`KARTS`] karts of [`KART_SPHERES`] spheres. Each wanders from face to neighbouring face.
    pub fn karts(&mut self, frames: usize) -> Vec<Sphere> {
        let place = |corner: Vec3| (corner / (4.0 * self.scale)).round().as_ivec3();
        let mut faces_at: HashMap<IVec3, Vec<usize>> = HashMap::new();
        for (index, face) in self.faces.iter().enumerate() {
            face.corners.iter().for_each(|&corner| faces_at.entry(place(corner)).or_default().push(index));
        }
        let mut spheres = vec![Sphere::default(); frames * KARTS * KART_SPHERES];
        for kart in 0..KARTS {
            let mut frames = spheres.chunks_exact_mut(KART_SPHERES).skip(kart).step_by(KARTS).peekable();
            let mut face = self.faces[self.rng.u32(..self.faces.len() as u32) as usize];
            while frames.peek().is_some() {
                let (start, end) = (face.random_point(&mut self.rng), face.random_point(&mut self.rng));
                let forward = (end - start).normalize_or(face.normal.any_orthonormal_vector());
                let steps = (start.distance(end) / (KART_SPEED * self.scale)).min(19.0) as usize + 1;
                for (step, hitboxes) in (0..steps).zip(&mut frames) {
                    let position = start + forward * (step as f32 * KART_SPEED * self.scale);
                    place_kart(hitboxes, position, forward, face.normal, self.scale);
                }
                let neighbours = &faces_at[&place(face.corners[self.rng.u32(..3) as usize])];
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
