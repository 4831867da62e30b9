//! Ray and sphere-sweep traversal, roughly front to back.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8, mask32x8, u32x8};
use kcol_core::lanes::{append, count, first_bits, first_lanes, least_lane, window};
use kcol_core::{LANES, Sphere, Vec3A};

use crate::binary::MAX_DEPTH;
use crate::packet::QueryPacket;
use crate::stack::Stack;
use crate::{Bvh, Child, Node, PACKET_LEN, Pairs, TraversalScratch};

/// Stack sizes for a typical course and for any tree. The stack is zeroed for each cast, so the small one is faster.
const SMALL_STACK: usize = 64;
pub(crate) const LARGE_STACK: usize = (LANES - 1) * MAX_DEPTH + 2 * LANES;

/// Bounds the error of the slab test, as a fraction of the coordinates involved.
pub(crate) const ROUNDING: f32 = 8.0 * f32::EPSILON;

/// Clamps 1/dir, so that the slab test never computes 0 * inf. Instruction sets treat that NaN differently.
pub(crate) const MIN_STEP: f32 = 1.0 / Sphere::LIMIT;

/// A breadth-first traversal cannot stop at a hit. Casts that meet this many nodes in one level are faster one by one.
const MAX_WIDTH: usize = 16;

/// A straight path, prepared for slab tests. On each axis, `coordinate * inv_dir + bias` is a fraction of the path.
#[derive(Clone, Copy, Debug, Default)]
pub struct Segment {
    inv_dir: Vec3A,
    /// For the side of the sphere that enters a box first.
    entry_bias: Vec3A,
    /// For the side that leaves it last.
    exit_bias: Vec3A,
}

impl Segment {
    /// A path that meets nothing.
    pub const NOWHERE: Self = Self { inv_dir: Vec3A::ONE, entry_bias: Vec3A::MAX, exit_bias: Vec3A::MIN };

    /// The path of a sphere whose centre moves by `step`. Every number is within a few times [`Sphere::LIMIT`].
    #[inline(always)]
    pub fn with_step(from: Vec3A, step: Vec3A, radius: f32) -> Self {
        Self::of_box(from, step, Vec3A::splat(radius))
    }

    /// The same for a box.
    #[inline(always)]
    pub fn of_box(from: Vec3A, step: Vec3A, half_size: Vec3A) -> Self {
        let inv_dir = step.abs().max(Vec3A::splat(MIN_STEP)).recip().copysign(step);
        let padding = (from.abs() + step.abs()) * ROUNDING + (half_size * 1.001 + MIN_STEP);
        let bias = -from * inv_dir;
        let lead = padding * inv_dir.abs();
        Self { inv_dir, entry_bias: bias - lead, exit_bias: bias + lead }
    }

    /// The fractions at which it enters and leaves the children's slabs on one axis.
    #[inline(always)]
    fn clip_axis<S: Simd>(&self, simd: S, node: &Node, axis: usize) -> (f32x8<S>, f32x8<S>) {
        let planes = &node.planes[axis];
        let inv_dir = self.inv_dir[axis];
        let backwards = (inv_dir.to_bits() >> 31) as usize;
        let near = f32x8::simd_from(simd, planes[backwards]);
        let far = f32x8::simd_from(simd, planes[1 - backwards]);
        // Whether this is fused changes only which near misses are visited.
        (near.mul_add(inv_dir, self.entry_bias[axis]), far.mul_add(inv_dir, self.exit_bias[axis]))
    }

    /// Which children it enters before `limit`, and the bits of the fraction at which it does.
    #[inline(always)]
    pub(crate) fn clip<S: Simd>(&self, simd: S, node: &Node, limit: f32) -> (mask32x8<S>, i32x8<S>) {
        let (enters_x, leaves_x) = self.clip_axis(simd, node, 0);
        let (enters_y, leaves_y) = self.clip_axis(simd, node, 1);
        let (enters_z, leaves_z) = self.clip_axis(simd, node, 2);
        let enters = enters_x.max(enters_y).max(enters_z.max(0.0));
        let leaves = leaves_x.min(leaves_y).min(leaves_z.min(limit));
        (enters.simd_le(leaves), enters.bitcast())
    }
}

/// Up to [`PACKET_LEN`] segments that share one traversal.
#[derive(Clone, Debug)]
pub struct SegmentPacket {
    /// The first `len` count.
    pub segments: [Segment; PACKET_LEN],
    /// How many there are.
    pub len: usize,
}

impl QueryPacket for SegmentPacket {
    const MAX_STEPS: usize = MAX_WIDTH * PACKET_LEN;

    #[inline(always)]
    fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn test_children<S: Simd>(&self, simd: S, query: usize, node: &Node) -> mask32x8<S> {
        self.segments[query].clip(simd, node, 1.0).0
    }
}

impl Bvh {
    /// Adds to `pairs` every prism whose box one of the segments meets. If that is too many to be worth it,
    /// this stops short and returns false.
    pub fn cast_packet(
        &self,
        level: Level,
        packet: &SegmentPacket,
        scratch: &mut TraversalScratch,
        pairs: &mut Pairs,
    ) -> bool {
        dispatch!(level, simd => self.traverse_packet(simd, packet, 0, scratch, pairs))
    }

    /// Visits, at least once, every prism whose box the segment meets before a limit, which starts as 1, its whole
    /// length. They come roughly the nearest first, a vector at a time, with a bit for each lane that counts.
    ///
    /// `visit` returns the new limit, or a negative one to stop.
    #[inline(always)]
    pub fn cast<S: Simd>(&self, simd: S, segment: &Segment, mut visit: impl FnMut(&[u32; LANES], u8) -> f32) {
        let mut small;
        let mut large;
        let storage: &mut [u32] = if self.max_stack_len + LANES < SMALL_STACK {
            small = [Child::ROOT.0; SMALL_STACK];
            &mut small
        } else {
            large = [Child::ROOT.0; LARGE_STACK];
            &mut large
        };
        let mut stack = Stack::new(storage, 1);
        let mut limit = 1.0;
        let mut prisms = [0; 2 * LANES];
        let mut found = 0;
        while !stack.is_empty() {
            let node = stack.next(&self.nodes);
            let (met, enters) = segment.clip(simd, node, limit);
            let children = u32x8::simd_from(simd, node.children);
            let (is_prism, indices) = Child::prisms_among(children);
            stack.descend(
                simd,
                node,
                (met & !is_prism).to_bitmask() as u8,
                least_lane(enters.bitcast(), met & !is_prism),
            );

            append(&mut prisms, found, indices, met & is_prism);
            found += count(met & is_prism);
            while found >= LANES || (found > 0 && stack.is_empty()) {
                // The spare lanes hold leftovers, which need not name a prism.
                let lanes = first_lanes(simd, found);
                let batch = lanes.select(u32x8::simd_from(simd, *window(&mut prisms, 0)), u32x8::splat(simd, 0));
                limit = visit(&batch.into(), first_bits(found));
                if limit < 0.0 {
                    return;
                }
                prisms.copy_within(LANES.., 0);
                found = found.saturating_sub(LANES);
            }
        }
    }
}
