//! The prisms whose boxes a moving point or sphere meets, roughly the nearest first.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8, u32x8};
use kcol_math::lanes::{append, lane_numbers};
use kcol_math::{LANES, Vec3};

use crate::binary::MAX_DEPTH;
use crate::{Bvh, Child, Node};

/// Room for the waiting children of a course's tree, and of any tree. The room is cleared for each walk.
const USUAL_ROOM: usize = 64;
const ANY_ROOM: usize = (LANES - 1) * MAX_DEPTH + 2 * LANES;

/// Stretches the fraction at which a path leaves a box, to cover the rounding of both ends.
const ROUNDING: f32 = 1.0 + 8.0 * f32::EPSILON;

/// A straight path, made ready to clip against boxes.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    /// The start of the side of the sphere that enters a box first, and of the side that leaves it last.
    leading: Vec3,
    trailing: Vec3,
    /// The fraction of the path for each unit along an axis.
    pace: Vec3,
}

impl Segment {
    /// The path of a sphere from one centre to another. Every number is finite.
    #[inline(always)]
    pub fn new(from: Vec3, to: Vec3, radius: f32) -> Self {
        let step = to - from;
        // A finite pace keeps NaN out of the clipping, where instruction sets would treat it differently.
        let pace = Vec3::select(step.abs().cmpgt(Vec3::splat(1e-30)), step.recip(), Vec3::splat(1e30));
        let reach = if radius > 0.0 { radius * 1.001 + from.abs() * f32::EPSILON } else { Vec3::ZERO };
        let lead = reach.copysign(pace);
        Self { leading: from + lead, trailing: from - lead, pace }
    }

    /// The fractions at which it enters and leaves the children's slabs on one axis.
    #[inline(always)]
    fn clip_axis<S: Simd>(&self, simd: S, node: &Node, axis: usize) -> (f32x8<S>, f32x8<S>) {
        let (planes, pace) = (&node.planes[axis], self.pace[axis]);
        let backwards = usize::from(pace < 0.0);
        let (near, far) = (f32x8::simd_from(simd, planes[backwards]), f32x8::simd_from(simd, planes[1 - backwards]));
        ((near - self.leading[axis]) * pace, (far - self.trailing[axis]) * (pace * ROUNDING))
    }

    /// Which children it enters before `limit`, and the bits of the fraction at which it does.
    #[inline(always)]
    fn clip<S: Simd>(&self, simd: S, node: &Node, limit: f32) -> (mask32x8<S>, i32x8<S>) {
        let (x, y, z) = (self.clip_axis(simd, node, 0), self.clip_axis(simd, node, 1), self.clip_axis(simd, node, 2));
        let enters = x.0.max(y.0).max(z.0.max(0.0));
        let leaves = x.1.min(y.1).min(z.1.min(limit));
        (enters.simd_le(leaves), enters.bitcast())
    }
}

impl Bvh {
    /// Visits every prism whose box the segment meets before a limit, which starts as 1, its whole length.
    ///
    /// `visit` returns the new limit, or a negative one to stop.
    #[inline(always)]
    pub fn along<S: Simd>(&self, simd: S, segment: &Segment, mut visit: impl FnMut(u32) -> f32) {
        let (mut usual, mut any);
        let room: &mut [u32] = if self.most_waiting + LANES <= USUAL_ROOM {
            usual = [0; 2 * USUAL_ROOM];
            &mut usual
        } else {
            any = [0; 2 * ANY_ROOM];
            &mut any
        };
        let (waiting, entries) = room.split_at_mut(room.len() / 2);
        let (mut count, mut limit, mut next) = (0, ROUNDING, Child::ROOT);
        loop {
            if !next.is_prism() {
                let node = &self.nodes[next.as_node()];
                let (met, enters) = segment.clip(simd, node, limit);
                let lanes = met.to_bitmask();
                if lanes.is_power_of_two() {
                    next = Child(node.children[lanes.trailing_zeros() as usize % LANES]);
                    continue;
                }
                if lanes != 0 {
                    // With its lane in its lowest bits, the least entry also says whose it is.
                    let numbered = enters & -(LANES as i32) | lane_numbers(simd).cast_signed();
                    let nearest = met.select(numbered, i32x8::splat(simd, i32::MAX)).reduce_min();
                    let others = met & !numbered.simd_eq(nearest);
                    append(waiting, count, u32x8::simd_from(simd, node.children), others);
                    append(entries, count, enters.cast_unsigned(), others);
                    count += lanes.count_ones() as usize - 1;
                    next = Child(node.children[nearest as usize % LANES]);
                    continue;
                }
            } else {
                limit = visit(next.as_prism()) * ROUNDING;
            }
            let Some(last) = entries[..count].iter().rposition(|&enters| f32::from_bits(enters) <= limit) else {
                return;
            };
            (next, count) = (Child(waiting[last]), last);
        }
    }
}
