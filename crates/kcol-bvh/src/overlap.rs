//! The prisms whose boxes overlap a box.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, mask32x8, u32x8};
use kcol_math::lanes::{append, count, window};
use kcol_math::{Aabb, Boxes, LANES, Pairs};

use crate::stack::Stack;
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
    fn start(&self, tree: &Bvh, met: &mut [u32]) -> usize {
        let mut len = 0;
        for query in 0..self.len.min(Self::MOST) {
            let Aabb { min, max } = self.get(query);
            // The tables cannot tell that a box is empty, and a prism among the starts is not tested again.
            if min.x <= max.x {
                len += tree.entrance.starts(min.into(), max.into(), query as u32, window(met, len));
            }
        }
        len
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

    #[inline(always)]
    fn descend<S: Simd>(&self, simd: S, bounds: Aabb, query: u32, queue: &mut Queue, pairs: &mut Pairs) {
        if bounds.is_empty() {
            return;
        }
        let (room, mut starts) = (queue.steps.at_least(self.most_waiting + 3 * LANES), [0; LANES]);
        let len = self.entrance.starts(bounds.min.into(), bounds.max.into(), 0, &mut starts);
        let (mut found, mut waiting, (queries, prisms)) = (pairs.len(), 0, pairs.columns(LANES));
        for &start in &starts[..len] {
            (room[waiting + 1], prisms[found], queries[found]) = (start, Child(start).as_prism(), query);
            waiting += usize::from(!Child(start).is_prism());
            found += usize::from(Child(start).is_prism());
        }
        pairs.set_len(found);
        let (nodes, mut stack) = (&self.nodes[..], Stack::new(room, waiting));
        while stack.next().is_some() {
            let mut found = pairs.len();
            let (queries, prisms) = pairs.columns(LANES);
            while let Some(next) = stack.next().filter(|_| found as u32 as usize + LANES <= queries.len()) {
                let node = &nodes[next.as_node()];
                let met = node.overlapping(simd, bounds);
                let (is_prism, indices) = Child::prisms_among(u32x8::simd_from(simd, node.children));
                stack.descend(node, met & !is_prism, (met & !is_prism).to_bitmask().trailing_zeros() as usize % LANES);
                append(prisms, found, indices, met & is_prism);
                *window(queries, found) = [query; LANES];
                found += count(met & is_prism);
            }
            pairs.set_len(found);
        }
    }
}
