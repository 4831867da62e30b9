//! The prisms whose boxes overlap a box.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, mask32x8, u32x8};
use kcol_math::lanes::{append, count, window};
use kcol_math::{Aabb, Boxes, LANES, Pairs};

use crate::wave::Wave;
use crate::{Bvh, Child, Node, Queue};

impl Node {
    #[inline(always)]
    fn overlapping<S: Simd>(&self, simd: S, query: Aabb) -> mask32x8<S> {
        #[inline(always)]
        fn on_axis<S: Simd>(simd: S, [low, high]: [[f32; LANES]; 2], min: f32, max: f32) -> mask32x8<S> {
            f32x8::simd_from(simd, low).simd_le(max) & f32x8::simd_from(simd, high).simd_ge(min)
        }
        on_axis(simd, self.planes[0], query.min.x, query.max.x)
            & on_axis(simd, self.planes[1], query.min.y, query.max.y)
            & on_axis(simd, self.planes[2], query.min.z, query.max.z)
    }
}

impl Wave for Boxes {
    const MOST_STEPS: usize = usize::MAX;

    #[inline(always)]
    fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn meets<S: Simd>(&self, simd: S, query: usize, node: &Node) -> mask32x8<S> {
        node.overlapping(simd, self.get(query))
    }
}

impl Bvh {
    /// Adds to `pairs`, in no useful order, once each prism that overlaps one of `boxes`. These are finite or empty, and are
    /// numbered from `first`.
    pub fn overlaps(&self, level: Level, boxes: &Boxes, first: u32, queue: &mut Queue, pairs: &mut Pairs) {
        if boxes.len == 1 {
            return self.overlaps_one(level, &boxes.get(0), first, queue, pairs);
        }
        let before = pairs.len();
        dispatch!(level, simd => self.flood(simd, boxes, first, queue, pairs));
        if self.has_pieces {
            queue.drop_repeats(pairs, before);
        }
    }

    /// As [`Self::overlaps`], for one box.
    pub fn overlaps_one(&self, level: Level, bounds: &Aabb, query: u32, queue: &mut Queue, pairs: &mut Pairs) {
        let before = pairs.len();
        dispatch!(level, simd => self.descend(simd, *bounds, query, queue, pairs));
        if self.has_pieces {
            queue.drop_repeats(pairs, before);
        }
    }

    /// With no other query to overlap with, what counts is the wait from one node to the next. So this goes depth
    /// first, and takes the next node from the one in hand rather than through the stack.
    #[inline(always)]
    fn descend<S: Simd>(&self, simd: S, bounds: Aabb, query: u32, queue: &mut Queue, pairs: &mut Pairs) {
        // The stack starts at 1, so that there is always something under its top to read.
        let (stack, mut top) = (queue.steps.at_least(self.most_waiting + 2 * LANES), 1);
        let (nodes, mut next) = (&self.nodes[..], Child::ROOT);
        while top > 0 {
            let mut found = pairs.len();
            let (queries, prisms) = pairs.columns(LANES);
            while top > 0 && found + LANES <= queries.len() {
                let node = &nodes[next.as_node()];
                let (met, children) = (node.overlapping(simd, bounds), u32x8::simd_from(simd, node.children));
                let (is_prism, indices) = Child::prisms_among(children);
                let (below, earlier) = ((met & !is_prism).to_bitmask() as u8, stack[top - 1]);
                next = Child(select_unpredictable(below == 0, earlier, node.children[(below | 1).ilog2() as usize]));
                append(stack, top, children, met & !is_prism);
                top = top + below.count_ones() as usize - 1;
                append(prisms, found, indices, met & is_prism);
                *window(queries, found) = [query; LANES];
                found += count(met & is_prism);
            }
            pairs.set_len(found);
        }
    }
}
