//! The prisms whose boxes a moving point or sphere meets, roughly the nearest first.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8, mask32x8, u32x8};
use kcol_math::lanes::{append, count, first_lanes, lane_numbers, window};
use kcol_math::{Boxes, LANES, Pairs, Sphere, Vec3A};

use crate::binary::MAX_DEPTH;
use crate::stack::Stack;
use crate::wave::Wave;
use crate::{Bvh, Child, Node, Queue};

/// Room for the waiting children of a course's tree, and of any tree. The room is cleared for each walk.
const USUAL_ROOM: usize = 64;
const ANY_ROOM: usize = (LANES - 1) * MAX_DEPTH + 2 * LANES;

/// Bounds the error of clipping, as a part of the coordinates involved.
const ROUNDING: f32 = 8.0 * f32::EPSILON;

/// A shorter step along an axis is taken as this long. A finite pace keeps NaN out of the clipping, where instruction
/// sets would treat it differently.
const LEAST_STEP: f32 = 1.0 / Sphere::LIMIT;

/// A straight path, made ready to clip against boxes. Along each axis, a coordinate times the pace, plus a bias, is a
/// fraction of the path.
#[derive(Clone, Copy, Debug, Default)]
pub struct Segment {
    pace: Vec3A,
    /// For the side of the sphere that enters a box first.
    entry_bias: Vec3A,
    /// For the side that leaves it last.
    exit_bias: Vec3A,
}

impl Segment {
    /// A path that meets nothing.
    pub const NOWHERE: Self = Self { pace: Vec3A::ONE, entry_bias: Vec3A::MAX, exit_bias: Vec3A::MIN };

    /// The path of a sphere from one centre to another. Every number is within [`Sphere::LIMIT`].
    #[inline(always)]
    pub fn new(from: Vec3A, to: Vec3A, radius: f32) -> Self {
        let step = to - from;
        let pace = step.abs().max(Vec3A::splat(LEAST_STEP)).recip().copysign(step);
        let reach = (from.abs() + step.abs()) * ROUNDING + (radius * 1.001 + LEAST_STEP);
        let (bias, lead) = (-from * pace, reach * pace.abs());
        Self { pace, entry_bias: bias - lead, exit_bias: bias + lead }
    }

    /// The fractions at which it enters and leaves the children's slabs on one axis.
    #[inline(always)]
    fn clip_axis<S: Simd>(&self, simd: S, node: &Node, axis: usize) -> (f32x8<S>, f32x8<S>) {
        let (planes, pace) = (&node.planes[axis], self.pace[axis]);
        let backwards = (pace.to_bits() >> 31) as usize;
        let (near, far) = (f32x8::simd_from(simd, planes[backwards]), f32x8::simd_from(simd, planes[1 - backwards]));
        // Whether this is fused changes only which near misses are visited.
        (near.mul_add(pace, self.entry_bias[axis]), far.mul_add(pace, self.exit_bias[axis]))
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

/// Up to [`Boxes::MOST`] segments, and how many there are.
struct Segments<'a>(&'a [Segment; Boxes::MOST], usize);

impl Wave for Segments<'_> {
    // A shared walk cannot stop at a first hit. Where paths cross this much, stopping there is worth more.
    const MOST_STEPS: usize = 16 * Boxes::MOST;

    #[inline(always)]
    fn len(&self) -> usize {
        self.1
    }

    #[inline(always)]
    fn meets<S: Simd>(&self, simd: S, query: usize, node: &Node) -> mask32x8<S> {
        self.0[query].clip(simd, node, 1.0).0
    }
}

impl Bvh {
    /// Adds to `pairs` every prism whose box one of the first `len` segments meets. If that is too many to be worth it,
    /// this stops short and returns false.
    pub fn along_each(
        &self,
        level: Level,
        (segments, len): (&[Segment; Boxes::MOST], usize),
        queue: &mut Queue,
        pairs: &mut Pairs,
    ) -> bool {
        dispatch!(level, simd => self.flood(simd, &Segments(segments, len), 0, queue, pairs))
    }

    /// Visits, at least once, every prism whose box the segment meets before a limit, which starts as 1, its whole
    /// length. They come roughly the nearest first, a vector at a time, with the lanes that count.
    ///
    /// `visit` returns the new limit, or a negative one to stop.
    #[inline(always)]
    pub fn along<S: Simd>(&self, simd: S, segment: &Segment, mut visit: impl FnMut(&[u32; LANES], mask32x8<S>) -> f32) {
        let (mut usual, mut any);
        let room: &mut [u32] = if self.most_waiting + LANES < USUAL_ROOM {
            usual = [Child::ROOT.0; USUAL_ROOM];
            &mut usual
        } else {
            any = [Child::ROOT.0; ANY_ROOM];
            &mut any
        };
        let (mut stack, mut limit) = (Stack::new(room, 1), 1.0);
        let (mut prisms, mut found) = ([0; 2 * LANES], 0);
        while !stack.is_empty() {
            let node = stack.next(&self.nodes);
            let ((met, enters), children) = (segment.clip(simd, node, limit), u32x8::simd_from(simd, node.children));
            let (is_prism, indices) = Child::prisms_among(children);
            // With its lane in its lowest bits, the least entry also says whose it is.
            let numbered = enters & -(LANES as i32) | lane_numbers(simd).cast_signed();
            let nearest = (met & !is_prism).select(numbered, i32x8::splat(simd, i32::MAX)).reduce_min();
            stack.descend(simd, node, (met & !is_prism).to_bitmask() as u8, nearest as usize % LANES);

            append(&mut prisms, found, indices, met & is_prism);
            found += count(met & is_prism);
            while found >= LANES || (found > 0 && stack.is_empty()) {
                // The spare lanes hold leftovers, which need not name a prism.
                let lanes = first_lanes(simd, found);
                let batch = lanes.select(u32x8::simd_from(simd, *window(&mut prisms, 0)), u32x8::splat(simd, 0));
                limit = visit(&batch.into(), lanes);
                if limit < 0.0 {
                    return;
                }
                prisms.copy_within(LANES.., 0);
                found = found.saturating_sub(LANES);
            }
        }
    }
}
