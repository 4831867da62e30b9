//! One ray's traversal, a level at a time.
//!
//! Front to back, each node waits for the one before it. On a course a ray meets only a few nodes in each level, so it
//! is faster to test them all, since those tests overlap. The nodes to visit are bits in a register: in a queue, each
//! load would wait for the stores before it.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use kcol_math::lanes::{first_bits, pack, window};
use kcol_math::{AabbA, LANES};

use crate::{Bvh, Child, Node, Segment};

/// The children of up to [`LANES`] nodes, with a bit of a `u64` for each.
const LEVEL_LEN: usize = LANES * LANES;

/// The traversal is abandoned below this depth.
const MAX_LEVELS: usize = 16;

/// A ray whose box leads to more of the entry table's children than this starts at the root.
const MAX_STARTS: u32 = 6;

/// With this many nodes to visit in one level, it is faster to go front to back and stop at the first hit.
const MAX_WIDTH: u32 = 24;
/// The same for a large tree, in which a level that is this wide has many wider ones below it.
const MAX_WIDTH_IN_LARGE_TREE: u32 = 5;
const MIN_NODES_IN_LARGE_TREE: usize = 4096;

/// Less than a vector is left over before a level adds its prisms. A power of two spares bounds checks.
const MAX_PRISMS: usize = 2 * LEVEL_LEN;

/// A ray, prepared for the traversal.
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    /// Its path.
    pub segment: Segment,
    /// The box around that.
    pub bounds: AabbA,
    /// Whether any hit will do, so that the order of the traversal matters little.
    pub takes_any_hit: bool,
}

/// The lists of [`Bvh::cast_ray`], reused so that they need no clearing.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct RayScratch {
    children: [[u32; LEVEL_LEN]; MAX_LEVELS],
    /// By level, the children that did not fit in the first pass over it.
    postponed: [u64; MAX_LEVELS],
    prisms: [u32; MAX_PRISMS + LANES],
}

impl Default for RayScratch {
    fn default() -> Self {
        Self { children: [[0; LEVEL_LEN]; MAX_LEVELS], postponed: [0; MAX_LEVELS], prisms: [0; MAX_PRISMS + LANES] }
    }
}

struct Traversal<'a> {
    segment: &'a Segment,
    limit: f32,
    scratch: &'a mut RayScratch,
    /// How many prisms are waiting to be visited.
    found: usize,
}

impl Traversal<'_> {
    /// Lists the prisms that the ray meets in `node`, and makes its children one row of a level. Returns that level's
    /// bits for the nodes that the ray meets.
    #[inline(always)]
    fn test<S: Simd>(&mut self, simd: S, node: &Node, level: usize, row: usize) -> u64 {
        let met = self.segment.clip(simd, node, self.limit).0.to_bitmask() as u8;
        let (is_prism, indices) = Child::prisms_among(u32x8::simd_from(simd, node.children));
        let is_prism = is_prism.to_bitmask() as u8;
        *window(&mut self.scratch.children[level % MAX_LEVELS], row * LANES) = node.children;
        *window(&mut self.scratch.prisms, self.found % MAX_PRISMS) = pack(indices, met & is_prism).into();
        self.found += (met & is_prism).count_ones() as usize;
        u64::from(met & !is_prism) << (row * LANES)
    }

    /// Fills level 0, from the entry table or else the root, and returns its nodes to visit.
    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, bvh: &Bvh, bounds: AabbA) -> u64 {
        let table = &bvh.entry_table;
        let starts = table.overlapping(bounds);
        if starts.count_ones() > MAX_STARTS {
            return self.test(simd, &bvh.nodes[0], 0, 0);
        }
        self.scratch.children[0] = table.children;
        let mut prisms = starts & table.prisms;
        while prisms != 0 {
            self.scratch.prisms[self.found % MAX_PRISMS] =
                Child(table.children[prisms.trailing_zeros() as usize]).as_prism();
            self.found += 1;
            prisms &= prisms - 1;
        }
        starts & !table.prisms
    }
}

impl Bvh {
    /// As [`Self::cast`], in no useful order. If the ray crosses too much of the tree for that to be faster, this stops
    /// short and returns false.
    #[inline(always)]
    pub fn cast_ray<S: Simd>(
        &self,
        simd: S,
        ray: &Ray,
        scratch: &mut RayScratch,
        mut visit: impl FnMut(&[u32; LANES], u8) -> f32,
    ) -> bool {
        let nodes = &self.nodes[..];
        let max_width = if nodes.len() < MIN_NODES_IN_LARGE_TREE { MAX_WIDTH } else { MAX_WIDTH_IN_LARGE_TREE };
        let mut traversal = Traversal { segment: &ray.segment, limit: 1.0, scratch, found: 0 };
        let mut to_visit = traversal.start(simd, self, ray.bounds);
        let mut level = 0;
        let mut unfinished_levels = 0u32;
        loop {
            while to_visit != 0 && traversal.found < LANES {
                if level + 1 >= MAX_LEVELS || (!ray.takes_any_hit && to_visit.count_ones() > max_width) {
                    return false;
                }
                let mut next = 0;
                let mut row = 0;
                while to_visit != 0 && row < LANES {
                    let child = Child(traversal.scratch.children[level][to_visit.trailing_zeros() as usize]);
                    next |= traversal.test(simd, &nodes[child.as_node()], level + 1, row);
                    to_visit &= to_visit - 1;
                    row += 1;
                }
                traversal.scratch.postponed[level] = to_visit;
                unfinished_levels |= u32::from(to_visit != 0) << level;
                level += 1;
                to_visit = next;
                if unfinished_levels != 0 && to_visit == 0 {
                    level = unfinished_levels.ilog2() as usize;
                    unfinished_levels ^= 1 << level;
                    to_visit = traversal.scratch.postponed[level % MAX_LEVELS];
                }
            }

            let Traversal { found, ref mut scratch, .. } = traversal;
            if found == 0 {
                return true;
            }
            // The spare lanes are read too, so they must name a prism.
            *window(&mut scratch.prisms, found % MAX_PRISMS) = [0; LANES];
            let rest = found.saturating_sub(LANES);
            traversal.limit = visit(window(&mut scratch.prisms, rest % MAX_PRISMS), first_bits(found));
            traversal.found = rest;
            if traversal.limit < 0.0 {
                return true;
            }
        }
    }
}
