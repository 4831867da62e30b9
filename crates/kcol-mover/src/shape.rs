//! All the hitboxes of what is moved, and culling them against obstacles in `f32` lanes.

use glam::Vec4;
use kcol_math::{Aabb, DVec3, Vec3};

use crate::hitbox::Tolerance;
use crate::region::Coverage;
use crate::{Hitbox, Obstacle, Region};

/// Bounds the error of culling in `f32`, as a fraction of the lengths involved.
const CULL_ROUNDING: f32 = 2e-6;

/// Hitboxes that move together.
#[derive(Default)]
pub(crate) struct Shape {
    pub hitboxes: Vec<Hitbox>,
    pub largest_radius: f64,
    smallest_radius: f64,
    /// For each four hitboxes: the x, y and z of their offsets, and their radii. Spare lanes repeat the last.
    lanes: Vec<[Vec4; 4]>,
    /// The radius of a sphere around the position that holds them all.
    bounding_radius: f32,
    /// The corners of the box around every possible contact, from the position.
    corners: [DVec3; 2],
}

/// An obstacle's face plane and its three edge planes, one in each lane. They face outward.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CullPlanes {
    normals: [Vec4; 3],
    /// How far the origin of culling is outside each.
    distances: Vec4,
    /// How far behind the face plane an extruded obstacle extends.
    thickness: f32,
}

/// A straight move, or a position, from the origin of culling.
#[derive(Clone, Copy)]
pub(crate) struct Probe {
    ends: [Vec3; 2],
    /// What is added to a hitbox's radius, for each of the [`CullPlanes`].
    margins: Vec4,
}

impl CullPlanes {
    #[inline]
    pub fn new(obstacle: &Obstacle, origin: DVec3) -> Self {
        if obstacle.radius > 0.0 {
            return Self::default();
        }
        let edge = |index: usize| {
            let normal = obstacle.outward[index].normalize();
            let margin = obstacle.margin + normal.dot(obstacle.half_axis).abs();
            normal.as_vec3().extend((normal.dot(origin - obstacle.corners[index]) - margin) as f32)
        };
        let face = obstacle.normal.as_vec3().extend(obstacle.height_of(origin) as f32);
        let columns = glam::Mat4::from_cols(face, edge(0), edge(1), edge(2)).transpose();
        let thickness = 2.0 * obstacle.half_thickness as f32;
        Self { normals: [columns.x_axis, columns.y_axis, columns.z_axis], distances: columns.w_axis, thickness }
    }

    #[inline(always)]
    fn distances_of(&self, point: Vec3) -> Vec4 {
        self.normals[0] * point.x + self.normals[1] * point.y + self.normals[2] * point.z + self.distances
    }
}

impl Shape {
    #[inline]
    pub fn set(&mut self, hitboxes: impl IntoIterator<Item = Hitbox>) {
        self.hitboxes.clear();
        self.hitboxes.extend(hitboxes);
        self.lanes.clear();
        let mut min = Vec4::INFINITY;
        let mut max = Vec4::NEG_INFINITY;
        let mut bounding_radii = Vec4::ZERO;
        for four in self.hitboxes.chunks(4) {
            let mut row = |lane: usize| {
                let Hitbox { offset, radius } = four[lane.min(four.len() - 1)];
                let row = offset.as_vec3().extend(radius as f32);
                let reach = Vec3::splat(row.w * Hitbox::MAX_CONTACT_RADII).extend(0.0);
                min = min.min(row - reach);
                max = max.max(row + reach);
                row
            };
            let [x, y, z, radius] =
                glam::Mat4::from_cols(row(0), row(1), row(2), row(3)).transpose().to_cols_array_2d().map(Vec4::from);
            bounding_radii = bounding_radii.max((x * x + y * y + z * z).sqrt() + radius);
            self.lanes.push([x, y, z, radius]);
        }
        self.smallest_radius = min.w.into();
        self.largest_radius = max.w.into();
        self.bounding_radius = bounding_radii.max_element();
        let rounding = CULL_ROUNDING * self.bounding_radius;
        self.corners = [min - rounding, max + rounding].map(|corner| corner.truncate().as_dvec3());
    }

    /// Holds every contact that the hitboxes can have at a covered position. Rounding to the nearest `f32` keeps the
    /// order of numbers, so the box cannot lose an overlap with a box of `f32`s.
    #[inline]
    pub fn region(&self, &Coverage { center, half_size, radius }: &Coverage) -> Region {
        let [min, max] = self.corners;
        let bounds = Aabb { min: (center - half_size + min).as_vec3(), max: (center + half_size + max).as_vec3() };
        let beyond_hitboxes = f64::from(Hitbox::MAX_CONTACT_RADII - 1.0) * self.largest_radius;
        let reach = f64::from(self.bounding_radius * (1.0 + CULL_ROUNDING)) + beyond_hitboxes;
        Region { bounds, center, radius: radius + reach }
    }

    /// Finds the pairs that may have a contact at `position`.
    #[inline]
    pub fn contact_probe(&self, origin: DVec3, position: DVec3) -> Probe {
        let seam = Tolerance::at(position, self.largest_radius).seam + Tolerance::new(self.largest_radius, 0.0).graze;
        self.probe([position - origin; 2], Vec4::splat(seam as f32))
    }

    /// Finds the pairs that may hit on a step. A hitbox that slides along a face's plane is left out.
    #[inline]
    pub fn sweep_probe(&self, origin: DVec3, start: DVec3, step: DVec3) -> Probe {
        let graze = Tolerance::new(self.smallest_radius, 0.0).graze as f32;
        self.probe([start - origin, start + step - origin], Vec4::new(-graze, 0.0, 0.0, 0.0))
    }

    #[inline]
    fn probe(&self, [from, to]: [DVec3; 2], margins: Vec4) -> Probe {
        let ends = [from.as_vec3(), to.as_vec3()];
        let size = (ends[0].abs() + ends[1].abs()).element_sum() + self.bounding_radius;
        Probe { ends, margins: margins + CULL_ROUNDING * size }
    }

    /// Visits the hitboxes that come within their radius of each of an obstacle's planes, and are not far behind it.
    #[inline(always)]
    pub fn for_each_near(&self, planes: &CullPlanes, probe: &Probe, mut visit: impl FnMut(u32, &Hitbox)) {
        let [from, to] = [planes.distances_of(probe.ends[0]), planes.distances_of(probe.ends[1])];
        let least = from.min(to) - probe.margins;
        let depth = -from.x.max(to.x) - probe.margins.y - planes.thickness;
        if least.cmpgt(Vec4::splat(self.bounding_radius)).any() | (depth > self.bounding_radius) {
            return;
        }
        if let [only] = &self.hitboxes[..] {
            return visit(0, only);
        }
        let [nx, ny, nz] = planes.normals;
        for (first, group) in (0..).step_by(32).zip(self.lanes.chunks(8)) {
            let mut near = 0;
            for (shift, &[x, y, z, radius]) in (0..).step_by(4).zip(group) {
                let distance = |plane: usize| x * nx[plane] + y * ny[plane] + z * nz[plane] + least[plane];
                let height = distance(0);
                // Most of a body's hitboxes are well clear of the face.
                if height.cmple(radius).any() {
                    let farthest = height.max(distance(1)).max(distance(2).max(distance(3)));
                    near |= farthest.cmple(radius).bitmask() << shift;
                }
            }
            while near != 0 {
                let index = first + near.trailing_zeros();
                if let Some(hitbox) = self.hitboxes.get(index as usize) {
                    visit(index, hitbox);
                }
                near &= near - 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::{ObstacleId, Priority, Sides};

    #[test]
    fn culling_keeps_every_hitbox_that_the_true_distance_finds() {
        let mut rng = Rng::with_seed(5);
        let mut shape = Shape::default();
        let id = ObstacleId { priority: Priority::Course, owner: 0, index: 0, attribute: 0 };
        let mut touching = 0;
        for _ in 0..2000 {
            let count = rng.usize(1..40);
            let mut random = |size: f64| (DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5) * size;
            shape.set((0..count).map(|_| Hitbox { offset: random(100.0), radius: 20.0 + random(30.0).x }));
            let origin = random(1e5);
            let corners = [300.0, 300.0, 1e4].map(|size| origin + random(size));
            let triangle = Obstacle::triangle(corners, DVec3::Y, 0.0, Sides::Both, id).unwrap();
            let position = origin + random(100.0);
            let probe = shape.contact_probe(origin, position);
            let mut kept = Vec::new();
            shape.for_each_near(&CullPlanes::new(&triangle, origin), &probe, |index, _| kept.push(index));
            for (index, hitbox) in (0..).zip(&shape.hitboxes) {
                let touches = triangle.separation(position + hitbox.offset, 0.0).distance <= hitbox.radius * 1.003;
                assert!(!touches || kept.contains(&index));
                touching += usize::from(touches);
            }
        }
        assert!(touching > 1000, "{touching}");
    }
}
