//! An obstacle's planes in `f32` lanes, for culling.

use glam::{BVec4A, DVec4, Mat3A, Vec3A, Vec4, Vec4Swizzles};
use kcol_core::DVec3;

use crate::Obstacle;

/// Bounds the error of culling in `f32`, as a fraction of the lengths involved.
pub(crate) const CULL_ROUNDING: f32 = 2e-6;

/// An obstacle's face plane and its three edge planes, one in each lane. They face outward.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CullPlanes {
    normals: [Vec4; 3],
    /// How far the origin of culling is outside each.
    pub distances: Vec4,
    /// How far behind the face plane an extruded obstacle extends.
    pub thickness: f32,
    /// A point that is further than this inside every edge plane is nearest to the face.
    pub min_inset: f32,
}

impl CullPlanes {
    /// These cull nothing.
    const NONE: Self =
        Self { normals: [Vec4::ZERO; 3], distances: Vec4::ZERO, thickness: 0.0, min_inset: f32::INFINITY };

    #[inline]
    pub fn new(obstacle: &Obstacle, origin: DVec3) -> Self {
        if obstacle.radius > 0.0 {
            return Self::NONE;
        }
        let Obstacle { corners: [a, b, _], normal, outward: [ab, bc, ca], margin, half_axis, .. } = *obstacle;
        let [x, y, z] = [0, 1, 2].map(|axis| DVec4::new(normal[axis], ab[axis], bc[axis], ca[axis]));
        let dot = |vector: DVec3| x * vector.x + y * vector.y + z * vector.z;
        let scales = DVec4::ONE / (x * x + y * y + z * z).map(f64::sqrt);
        // Every plane but the second edge's passes through the first corner.
        let mut distances = dot(origin - a) - DVec4::Z * bc.dot(b - a);
        let mut min_inset = margin as f32;
        if half_axis != DVec3::ZERO {
            distances -= dot(half_axis).abs();
            min_inset = f32::INFINITY;
        }
        Self {
            normals: [x, y, z].map(|axis| (axis * scales).as_vec4()),
            distances: (distances * scales - DVec4::new(0.0, margin, margin, margin)).as_vec4(),
            thickness: 2.0 * obstacle.half_thickness as f32,
            min_inset,
        }
    }

    /// Whether a point that is `distances` outside the planes is certainly nearest to the face.
    #[inline(always)]
    pub fn is_over_face(&self, distances: Vec4) -> bool {
        distances.yzww().cmplt(Vec4::splat(-self.min_inset)).all()
    }

    /// The x, y and z of the normals, in the frame of a body that is turned by `rotation`.
    #[inline(always)]
    pub fn normals_in(&self, rotation: &Mat3A) -> [Vec4; 3] {
        [self.dot(rotation.x_axis), self.dot(rotation.y_axis), self.dot(rotation.z_axis)]
    }

    /// How much further outside each plane a move by `vector` takes a point.
    #[inline(always)]
    pub fn dot(&self, vector: Vec3A) -> Vec4 {
        self.normals[0] * vector.x + self.normals[1] * vector.y + self.normals[2] * vector.z
    }
}

/// Whether a point that is `distances` outside the planes may be within `radius` of the obstacle.
#[inline(always)]
pub(crate) fn is_within(distances: Vec4, radius: f32) -> bool {
    reaches(distances.xxxx(), distances.yzww(), Vec4::splat(radius)).all()
}

/// Lane by lane, whether a point that is `above` a face's plane and `beside` an edge plane may be within `radius` of the
/// obstacle. The distance from any edge plane is a lower bound of that from the triangle, within its plane.
#[inline(always)]
pub(crate) fn reaches(above: Vec4, beside: Vec4, radius: Vec4) -> BVec4A {
    let [above, beside] = [above.max(Vec4::ZERO), beside.max(Vec4::ZERO)];
    // Squares lose their precision below the least normal number.
    (above * above + beside * beside).cmple(radius * radius + f32::MIN_POSITIVE)
}
