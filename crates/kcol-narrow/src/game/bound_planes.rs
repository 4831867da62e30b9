//! A cull for the spheres inside one bound, which is short enough to inline into every check.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use kcol_core::lanes::pack;
use kcol_core::{Sphere, Vec4, each_of_four};

use super::{Edge, POINT_RADIUS, PlaneDistances};
use crate::{Fields, Real, transpose};

/// Two planes of each of four prisms: its face, and the edge that the bound's centre is farthest outside. The other two
/// edges would seldom cull anything more.
///
/// They are held in the vectors that every processor has, so testing them needs no dispatch.
#[derive(Clone, Copy, Debug)]
pub struct BoundPlanes {
    /// Each is its normal, and then the signed distance of the bound's centre, less a margin for rounding. The bound's
    /// radius is taken off too, as it is from the radius of an [`InsideBound`].
    planes: [[Vec4; 4]; 2],
}

impl BoundPlanes {
    /// The prisms that each holds.
    pub const LEN: usize = 4;

    /// The planes of those `prisms` whose bits are set in `keep`, packed to the front.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, prisms: &Fields<f32x8<S>>, keep: u8, bound: Sphere) -> [Self; 2] {
        let PlaneDistances { offset, normal, above, ca, ab, bc } =
            PlaneDistances::new(prisms, transpose::splat(simd, bound.center));
        let farther = Edge::select(ca.outside.lt(ab.outside), ab, ca);
        let farthest = Edge::select(farther.outside.lt(bc.outside), bc, farther);
        // The game's distance and this one take about fifteen roundings between them, each of at most 6e-8 of this sum
        // times the normal's length. `packed` multiplies by at least twice that length.
        let height = prisms[0][3];
        let error = (offset.l1_norm() + Real::abs(height) + 4.0 * bound.radius) * 1e-6;
        let face = packed(Edge { normal, outside: above }, error, bound.radius, keep);
        let edge = packed(farthest, error, bound.radius, keep);
        [
            Self { planes: [each_of_four!(at => face[at][0]), each_of_four!(at => edge[at][0])] },
            Self { planes: [each_of_four!(at => face[at][1]), each_of_four!(at => edge[at][1])] },
        ]
    }

    /// A bit for each prism that a sphere may touch. The bits of the spare lanes mean nothing.
    #[inline(always)]
    pub fn near(&self, InsideBound(offset): InsideBound) -> u8 {
        let distance = |[x, y, z, w]: [Vec4; 4]| (x * offset.x + w) + (y * offset.y + z * offset.z);
        let [face, edge] = self.planes;
        // Whether `max` keeps a NaN or loses it, the NaN culls nothing.
        !distance(face).max(distance(edge)).cmpgt(Vec4::splat(offset.w)).bitmask() as u8
    }
}

/// One plane of each prism that is kept, as the two halves of each of its four numbers.
#[inline(always)]
fn packed<S: Simd>(Edge { normal, outside }: Edge<f32x8<S>>, error: f32x8<S>, radius: f32, keep: u8) -> [[Vec4; 2]; 4] {
    let margin = error * (normal.dot(normal) + 1.0) + POINT_RADIUS;
    let plane = [normal.x, normal.y, normal.z, outside - (margin + radius)];
    each_of_four!(at => {
        let (low, high) = f32x8::from_bits(pack(plane[at].to_bits(), keep)).split();
        [Vec4::from_array(low.into()), Vec4::from_array(high.into())]
    })
}

/// A sphere that is inside a bound, as its centre and radius less the bound's.
#[derive(Clone, Copy, Debug)]
pub struct InsideBound(Vec4);

impl InsideBound {
    /// `bound` is a centre and a radius. The test is a little stricter than [`is_inside`](super::is_inside), which would
    /// need a fused multiply-add. A NaN fails it, and so does a clearance whose square would underflow.
    #[inline(always)]
    pub fn new(sphere: Sphere, bound: Vec4) -> Option<Self> {
        let offset = Vec4::from_array(bytemuck::cast(sphere)) - bound;
        // The last is the clearance, negated. A sphere that is larger than the bound has none.
        let lengths = Vec4::new(f32::INFINITY, f32::INFINITY, f32::INFINITY, 0.0).min(offset);
        let excess = (lengths * lengths).dot(Vec4::new(1.0, 1.0, 1.0, -0.999));
        (excess < -1e-30).then_some(Self(offset))
    }
}
