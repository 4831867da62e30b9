//! The prisms whose boxes overlap a box.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, mask32x8, u32x8};
use kcol_core::lanes::{pack, window};
use kcol_core::{Aabb, AabbA, LANES};

use crate::packet::QueryPacket;
use crate::stack::Stack;
use crate::{BoxPacket, Bvh, Child, Node, Pairs, TraversalScratch};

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

impl QueryPacket for BoxPacket {
    const MAX_STEPS: usize = usize::MAX;

    #[inline(always)]
    fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn test_children<S: Simd>(&self, simd: S, query: usize, node: &Node) -> mask32x8<S> {
        node.overlapping(simd, self.get(query))
    }
}

impl Bvh {
    /// Adds to `pairs`, in no useful order, once each prism that overlaps one of `boxes`. These are finite or
    /// empty, and are numbered from `first`.
    pub fn overlaps(
        &self,
        level: Level,
        boxes: &BoxPacket,
        first: u32,
        scratch: &mut TraversalScratch,
        pairs: &mut Pairs,
    ) {
        if boxes.len == 1 && !boxes.get(0).is_empty() {
            return self.overlaps_one(level, boxes.get(0).into(), first, scratch, pairs);
        }
        let before = pairs.len();
        dispatch!(level, simd => self.traverse_packet(simd, boxes, first, scratch, pairs));
        if self.has_split_prisms {
            scratch.dedup(pairs, before);
        }
    }

    /// As [`Self::overlaps`], for one box that is not empty.
    pub fn overlaps_one(
        &self,
        level: Level,
        bounds: AabbA,
        query: u32,
        scratch: &mut TraversalScratch,
        pairs: &mut Pairs,
    ) {
        dispatch!(level, simd => self.overlaps_one_with(simd, bounds, query, scratch, pairs));
    }

    /// [`Self::overlaps_one`], for a caller that has chosen the instruction set.
    #[inline(always)]
    pub fn overlaps_one_with<S: Simd>(
        &self,
        simd: S,
        bounds: AabbA,
        query: u32,
        scratch: &mut TraversalScratch,
        pairs: &mut Pairs,
    ) {
        let before = pairs.len();
        let storage = scratch.steps.ensure_len(self.max_stack_len + 3 * LANES);
        let mut found = before;
        let mut stack_len = 0;
        let (queries, prisms) = pairs.columns(LANES);
        for start in self.entry_table.starts(bounds) {
            storage[stack_len + 1] = start.0;
            prisms[found] = start.as_prism();
            queries[found] = query;
            stack_len += usize::from(!start.is_prism());
            found += usize::from(start.is_prism());
        }
        pairs.set_len(found);
        self.descend(simd, bounds.into(), query, Stack::new(storage, stack_len), pairs);
        if self.has_split_prisms {
            scratch.dedup(pairs, before);
        }
    }

    #[inline(always)]
    fn descend<S: Simd>(&self, simd: S, bounds: Aabb, query: u32, mut stack: Stack<'_>, pairs: &mut Pairs) {
        let nodes = &self.nodes[..];
        while !stack.is_empty() {
            let mut found = pairs.len();
            let (queries, prisms) = pairs.columns(LANES);
            while !stack.is_empty() && found as u32 as usize + LANES <= queries.len() {
                let node = stack.next(nodes);
                let met = node.overlapping(simd, bounds).to_bitmask() as u8;
                let (is_prism, indices) = Child::prisms_among(u32x8::simd_from(simd, node.children));
                let is_prism = is_prism.to_bitmask() as u8;
                stack.descend(simd, node, met & !is_prism, (met & !is_prism).trailing_zeros() as usize % LANES);
                *window(prisms, found) = pack(indices, met & is_prism).into();
                *window(queries, found) = [query; LANES];
                found += (met & is_prism).count_ones() as usize;
            }
            pairs.set_len(found);
        }
    }
}
