use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use kcol_math::{LANES, Sphere, each_of_four};

use super::{Edge, POINT_RADIUS, PlaneDistances};
use crate::{Fields, V3, transpose};

/// Eight prisms' planes, each moved outward for rounding. They cull the spheres inside a bound in few instructions.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub struct BoundPlanes {
    /// For the face and each edge: the normal, and a lower bound on the signed distance of the origin.
    planes: Fields<[f32; LANES]>,
}

impl BoundPlanes {
    /// The planes of `prisms`, for spheres inside `bound`.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, prisms: &Fields<f32x8<S>>, bound: Sphere) -> Self {
        let center = transpose::splat(simd, bound.center);
        let PlaneDistances { offset, normal, above, ca, ab, bc } = PlaneDistances::new(prisms, center);
        // Covers the rounding of both the game's distances and these.
        let height = prisms[0][3];
        let error = (offset.l1_norm() + center.l1_norm() + height.abs() + 4.0 * bound.radius) * 1e-6;
        let edges = [Edge { normal, outside: above }, ca, ab, bc];
        let planes = each_of_four!(at => {
            let Edge { normal, outside } = edges[at];
            let padding = error.mul_add(normal.dot(normal) + 1.0, POINT_RADIUS);
            [normal.x, normal.y, normal.z, outside - normal.dot(center) - padding]
        });
        Self { planes: transpose::stored_prisms(planes) }
    }

    /// A bit for each prism that a sphere inside the bound may touch.
    #[inline(always)]
    pub fn near<S: Simd>(&self, center: V3<f32x8<S>>, radius: f32x8<S>) -> u8 {
        let planes = transpose::loaded_prisms(radius.simd, &self.planes);
        let [a, b, c, d] = each_of_four!(at => {
            let [x, y, z, distance] = planes[at];
            x.mul_add(center.x, y.mul_add(center.y, z.mul_add(center.z, distance)))
        });
        !(a.max(b).max(c.max(d)).simd_gt(radius).to_bitmask() as u8)
    }
}
