//! The prisms whose boxes overlap each of many boxes.
//!
//! The walk is breadth first, over one queue for all the queries. Each step tests one node and packs its survivors
//! onto the queue without a branch, and consecutive steps belong to different queries, so the processor overlaps
//! them and their cache misses.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, mask32x8, u32x8};
use kcol_math::{Aabb, Column, LANES, Pairs, append};

use crate::{Bvh, Node, PRISM};

/// How many boxes share a walk. A step of the queue is a node times this, plus a box.
pub const BOXES_AT_ONCE: usize = 64;

/// The steps of a walk, kept between walks for their room.
#[derive(Clone, Debug, Default)]
pub struct Queue(Column<u32>);

impl Node {
    #[inline(always)]
    fn overlapping<S: Simd>(&self, simd: S, query: &Aabb) -> mask32x8<S> {
        #[inline(always)]
        fn on_axis<S: Simd>(simd: S, [low, high]: [[f32; LANES]; 2], min: f32, max: f32) -> mask32x8<S> {
            f32x8::simd_from(simd, low).simd_le(max) & f32x8::simd_from(simd, high).simd_ge(min)
        }
        on_axis(simd, self.planes[0], query.min.x, query.max.x)
            & on_axis(simd, self.planes[1], query.min.y, query.max.y)
            & on_axis(simd, self.planes[2], query.min.z, query.max.z)
    }
}

impl Bvh {
    /// Adds to `pairs`, in no useful order, each prism that overlaps one of `boxes`. These are finite or
    /// [`Aabb::EMPTY`], and are numbered from `first`.
    #[inline]
    pub fn overlaps(&self, level: Level, boxes: &[Aabb], first: u32, queue: &mut Queue, pairs: &mut Pairs) {
        for (first, boxes) in (first..).step_by(BOXES_AT_ONCE).zip(boxes.chunks(BOXES_AT_ONCE)) {
            self.walk(level, boxes, first, queue, pairs);
        }
    }

    fn walk(&self, level: Level, boxes: &[Aabb], first: u32, queue: &mut Queue, pairs: &mut Pairs) {
        dispatch!(level, simd => self.walk_with(simd, boxes, first, queue, pairs));
    }

    #[inline(always)]
    fn walk_with<S: Simd>(&self, simd: S, boxes: &[Aabb], first: u32, queue: &mut Queue, pairs: &mut Pairs) {
        let (mut head, mut tail) = (0, boxes.len());
        // Every box starts at the root, which is node 0.
        (0..).zip(&mut queue.0.at_least(tail)[..tail]).for_each(|(query, step)| *step = query);
        let nodes = &self.nodes[..];
        while head < tail {
            let mut found = pairs.len();
            let (steps, (queries, prisms)) = (queue.0.at_least(tail + LANES), pairs.columns(LANES));
            while head < tail && tail + LANES <= steps.len() && found + LANES <= queries.len() {
                let (node, query) = (steps[head] as usize / BOXES_AT_ONCE, steps[head] % BOXES_AT_ONCE as u32);
                head += 1;
                let overlapping = nodes[node].overlapping(simd, &boxes[query as usize]);
                let children = u32x8::simd_from(simd, nodes[node].children);
                let is_prism = children.cast_signed().simd_lt(0);
                let (to_visit, to_report) = (overlapping & !is_prism, overlapping & is_prism);

                append(steps, tail, children << BOXES_AT_ONCE.ilog2() | query, to_visit);
                tail += to_visit.to_bitmask().count_ones() as usize;
                append(prisms, found, children & !PRISM, to_report);
                queries[found..found + LANES].fill(first + query);
                found += to_report.to_bitmask().count_ones() as usize;
            }
            pairs.set_len(found);
        }
    }
}
