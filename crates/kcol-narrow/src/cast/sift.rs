//! A quick test of eight casts against eight triangles, which leaves few for the exact one.

use fearless_simd::{Simd, dispatch, mask32x8};
use kcol_math::lanes::pick;
use kcol_math::{LANES, Pairs, Vec3, each_lane};

use crate::default::MARGIN;
use crate::sieve::Sieve;
use crate::{DefaultRules, Frame, Real, Store, V3, gather};

/// Bounds the error of an `f32` position in a frame, as a part of the distances that led to it.
const ROUNDING: f32 = 8.0 * f32::EPSILON;

/// A cast as the sift reads it: its start and radius, then its step and whether it is two-sided.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outset([[f32; 4]; 2]);

impl Outset {
    /// See [`Path::new`](super::Path::new).
    #[inline(always)]
    pub fn new(from: Vec3, to: Vec3, radius: f32, two_sided: bool) -> Self {
        Self([from.extend(radius).into(), (to - from).extend(two_sided.into()).into()])
    }
}

impl Store<DefaultRules> {
    /// Drops pairs of a cast and a prism that clearly do not meet.
    pub fn sift_casts(&self, casts: &[Outset], pairs: &mut Pairs) {
        dispatch!(self.level, simd => self.sift_casts_with(simd, casts, pairs));
    }

    /// Which of eight prisms one cast may meet.
    #[inline(always)]
    pub fn sift_cast<S: Simd>(&self, simd: S, &Outset([start, step]): &Outset, prisms: &[u32; LANES]) -> mask32x8<S> {
        let frame = Frame::from_fields(&gather::prisms(simd, pick(&self.records, prisms)));
        may_hit(&frame, gather::splat_row(simd, start), gather::splat_row(simd, step))
    }

    #[inline(always)]
    fn sift_casts_with<S: Simd>(&self, simd: S, casts: &[Outset], pairs: &mut Pairs) {
        let (records, mut sieve) = (&self.records[..], Sieve::new(pairs));
        while let Some((queries, prisms)) = sieve.peek() {
            let casts = pick(casts, queries);
            let start = gather::transpose(simd, each_lane!(lane => casts[lane].0[0]));
            let step = gather::transpose(simd, each_lane!(lane => casts[lane].0[1]));
            let frame = Frame::from_fields(&gather::prisms(simd, pick(records, prisms)));
            sieve.keep(simd, may_hit(&frame, start, step));
        }
        let kept = sieve.kept;
        pairs.set_len(kept);
    }
}

/// Cuts the path down to the part that is within reach of the plane, and asks whether that is near the triangle.
#[inline(always)]
fn may_hit<R: Real>(frame: &Frame<R>, [x, y, z, radius]: [R; 4], [dx, dy, dz, two_sided]: [R; 4]) -> R::Flag {
    let (zero, half, one) = (x.constant(0.0), x.constant(0.5), x.constant(1.0));
    let (start, step) = (frame.point_in(V3 { x, y, z }), frame.direction_in(V3 { x: dx, y: dy, z: dz }));
    let error = (start.taxicab() + step.taxicab()) * x.constant(ROUNDING) + frame.snap * x.constant(4.0);
    let reach = radius * x.constant(1.0 + MARGIN) + frame.slack * x.constant(1.0 + MARGIN) + error;

    // The height above the plane, seen so that it falls. The floor on the fall keeps the fractions finite.
    let above = R::select(step.z.lt(zero), start.z, -start.z);
    let pace = one / step.z.magnitude().at_least(error * x.constant(0.125));
    let (enters, leaves) = (((above - reach) * pace).at_least(zero), ((above + reach) * pace).at_most(one));
    let middle = start + step * ((enters + leaves) * half);
    let stray = (step.x.magnitude().at_least(step.y.magnitude())) * (leaves - enters) * half;

    let is_ray = radius.le(frame.slack);
    let may_face_it = zero.lt(two_sided) | (-error).le(start.z) & zero.lt(radius) | is_ray & step.z.le(error);
    may_face_it & enters.le(leaves) & frame.is_nearly_over(middle, reach + stray)
}
