//! Triangulates a face, keeping its winding.

use std::collections::VecDeque;

use earcut::Earcut;
use kcol_core::{DVec2, DVec3, Vec3};

/// The most corners of a face that is not convex. Ear clipping takes cubic time on the worst outlines.
pub const MAX_CONCAVE_CORNERS: usize = 4096;

/// The outcome of triangulating a face.
pub enum Triangulation {
    Exact,
    /// The outline crosses itself, so no triangles can match it.
    SelfIntersecting,
    /// Nothing was added: see [`MAX_CONCAVE_CORNERS`].
    TooLarge,
}

/// Scratch buffers, reused for each face.
#[derive(Default)]
pub struct Triangulator {
    earcut: Earcut<f64>,
    /// The face's corners within its plane, running counter-clockwise.
    outline: Vec<DVec2>,
    indices: Vec<u32>,
}

impl Triangulator {
    /// Appends the triangles of `polygon`, which has at least three corners.
    #[inline]
    pub fn triangulate(&mut self, polygon: &[Vec3], triangles: &mut Vec<[Vec3; 3]>) -> Triangulation {
        if let &[a, b, c] = polygon {
            triangles.push([a, b, c]);
            return Triangulation::Exact;
        }
        self.project(polygon);
        let count = polygon.len() as u32;
        self.indices.clear();
        if count == 4 {
            self.indices.extend(self.quad(polygon));
        } else if !(0..count).all(|at| self.area([at, (at + 1) % count, (at + 2) % count]) > 0.0) {
            if polygon.len() > MAX_CONCAVE_CORNERS {
                return Triangulation::TooLarge;
            }
            self.clip_ears();
            // `earcut` drops a corner that is in line with its neighbours, but it may be so only in the projection.
            if self.indices.len() < 3 * (polygon.len() - 2) && !is_flat(polygon) {
                self.clip_ears_keeping_every_corner();
            }
        }
        // A fan is also used if ear clipping gives nothing, so that a face with no area is reported rather than lost.
        if self.indices.is_empty() {
            self.indices.extend(fan(count).flatten());
        }
        let corner_indices = self.indices.as_chunks::<3>().0;
        triangles.extend(corner_indices.iter().map(|triangle| triangle.map(|corner| polygon[corner as usize])));

        let covered: f64 = corner_indices.iter().map(|&triangle| self.area(triangle).abs()).sum();
        let enclosed: f64 = fan(count).map(|triangle| self.area(triangle)).sum();
        if (covered - enclosed).abs() > 1e-3 * covered { Triangulation::SelfIntersecting } else { Triangulation::Exact }
    }

    /// Projects the face by dropping the largest axis of its normal. That is exact, so collinear corners stay so.
    fn project(&mut self, polygon: &[Vec3]) {
        let offset = |corner: &Vec3| corner.as_dvec3() - polygon[0].as_dvec3();
        let normal = area_normal(polygon);
        let axis = normal.abs().max_position();
        let u = (axis + 1) % 3;
        let v = (axis + 2) % 3;
        let side = normal[axis].signum();
        self.outline.clear();
        self.outline.extend(polygon.iter().map(offset).map(|corner| DVec2::new(corner[u], corner[v] * side)));
    }

    /// Cuts along the diagonal that stays inside. Where both do, it chooses as wkclt does, so that a non-planar quad
    /// has the same shape in both tools.
    fn quad(&self, corners: &[Vec3]) -> [u32; 6] {
        const CUTS: [[u32; 6]; 2] = [[0, 1, 2, 0, 2, 3], [0, 1, 3, 1, 2, 3]];
        let inside = CUTS.map(|cut| cut.as_chunks().0.iter().all(|&triangle| self.area(triangle) > 0.0));
        let diagonal_sq = |from: usize| corners[from].as_dvec3().distance_squared(corners[from + 2].as_dvec3());
        let second = if inside[0] == inside[1] { diagonal_sq(0) > 1.1 * diagonal_sq(1) } else { inside[1] };
        CUTS[usize::from(second)]
    }

    fn clip_ears(&mut self) {
        let mut indices = std::mem::take(&mut self.indices);
        self.earcut.earcut(self.outline.iter().map(DVec2::to_array), &[], &mut indices);
        for triangle in indices.as_chunks_mut::<3>().0 {
            if self.area(*triangle) < 0.0 {
                triangle.swap(1, 2);
            }
        }
        self.indices = indices;
    }

    /// Plain ear clipping, which always gives two triangles fewer than there are corners.
    fn clip_ears_keeping_every_corner(&mut self) {
        self.indices.clear();
        let mut ring: VecDeque<u32> = (0..self.outline.len() as u32).collect();
        let mut misses = 0;
        while ring.len() > 3 && misses < ring.len() {
            let ear = [ring[0], ring[1], ring[2]];
            if self.area(ear) > 0.0 && !ring.iter().any(|&corner| self.blocks(corner, ear)) {
                self.indices.extend(ear);
                ring.remove(1);
                misses = 0;
            } else {
                misses += 1;
            }
            ring.rotate_left(1);
        }
        self.indices.extend(fan(ring.len() as u32).flatten().map(|at| ring[at as usize]));
    }

    /// Whether `corner` is inside `ear` or on its edges, other than at one of its corners.
    fn blocks(&self, corner: u32, ear: [u32; 3]) -> bool {
        let is_apart = |other: u32| self.outline[other as usize] != self.outline[corner as usize];
        (0..3).all(|at| self.area([ear[at], ear[(at + 1) % 3], corner]) >= 0.0 && is_apart(ear[at]))
    }

    /// Twice the area of a triangle of the outline, positive if it winds as the face does.
    fn area(&self, triangle: [u32; 3]) -> f64 {
        let [a, b, c] = triangle.map(|corner| self.outline[corner as usize]);
        (b - a).perp_dot(c - a)
    }
}

/// The face's normal, with a length of twice its area.
fn area_normal(polygon: &[Vec3]) -> DVec3 {
    let offset = |corner: Vec3| corner.as_dvec3() - polygon[0].as_dvec3();
    polygon.windows(2).map(|edge| offset(edge[0]).cross(offset(edge[1]))).sum()
}

fn is_flat(polygon: &[Vec3]) -> bool {
    let normal = area_normal(polygon);
    let mut offsets = polygon.iter().map(|corner| corner.as_dvec3() - polygon[0].as_dvec3());
    offsets.all(|offset| offset.dot(normal).abs() <= 1e-6 * offset.length() * normal.length())
}

fn fan(corner_count: u32) -> impl Iterator<Item = [u32; 3]> {
    (2..corner_count).map(|corner| [0, corner - 1, corner])
}
