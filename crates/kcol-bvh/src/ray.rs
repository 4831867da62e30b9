//! One ray's traversal, a level at a time.
//!
//! Front to back, each node waits for the one before it. On a course a ray meets only a few nodes in each level, so it
//! is faster to test them all, since those tests overlap. The nodes to visit are bits in a register: in a queue, each
//! load would wait for the stores before it.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use kcol_core::lanes::{first_bits, pack, window};
use kcol_core::{AabbA, LANES};

use crate::{Bvh, Child, Node, Segment};

/// A level holds the children of up to [`LANES`] nodes, so that a `u64` has a bit for each.
const LEVEL_LEN: usize = LANES * LANES;

/// The traversal is abandoned below this depth.
const MAX_LEVELS: usize = 16;

/// A ray whose box leads to more of the entry table's children than this is tested against their boxes.
const MAX_STARTS: u32 = 4;

/// With this many nodes to visit in one level, it is faster to go front to back and stop at the first hit.
const MAX_WIDTH: u32 = 24;
/// The same for a large tree, in which a level that is this wide has many wider ones below it.
const MAX_WIDTH_IN_LARGE_TREE: u32 = 5;
const MIN_NODES_IN_LARGE_TREE: usize = 32_768;

/// Where any hit will do, this many prisms are worth a test, although they do not fill a vector.
const MIN_PRISMS_TO_PAUSE: usize = LANES / 2;

/// A level adds at most [`LEVEL_LEN`] prisms to fewer than as many. A power of two spares bounds checks.
const MAX_PRISMS: usize = 2 * LEVEL_LEN;

/// The lists of a [`RayTraversal`], reused so that they need no clearing.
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

/// A traversal that can be paused to test the prisms that it has found.
pub struct RayTraversal<'a, S> {
    simd: S,
    nodes: &'a [Node],
    segment: Segment,
    scratch: &'a mut RayScratch,
    level: usize,
    /// A bit for each child of this level that is a node to visit.
    to_visit: u64,
    /// A bit for each level with postponed children.
    unfinished_levels: u32,
    /// How many prisms are listed.
    found: usize,
}

impl<'a, S: Simd> RayTraversal<'a, S> {
    /// Starts from the entry table, on a segment whose box is `bounds`.
    #[inline(always)]
    pub fn new(simd: S, bvh: &'a Bvh, segment: Segment, bounds: AabbA, scratch: &'a mut RayScratch) -> Self {
        let table = &bvh.entry_table;
        let near = table.overlapping(bounds);
        let starts = if near.count_ones() > MAX_STARTS { table.met_by(simd, &segment) } else { near };
        for (children, row) in scratch.children[0].as_chunks_mut().0.iter_mut().zip(&table.rows) {
            *children = row.children;
        }
        let mut found = 0;
        let mut prisms = starts & table.prisms;
        while prisms != 0 {
            scratch.prisms[found % MAX_PRISMS] = table.first_of(prisms).as_prism();
            found += 1;
            prisms &= prisms - 1;
        }
        let to_visit = starts & !table.prisms;
        Self { simd, nodes: &bvh.nodes, segment, scratch, level: 0, to_visit, unfinished_levels: 0, found }
    }

    /// Lists every prism whose box the ray meets. Returns false if it is faster to go front to back.
    #[inline(always)]
    pub fn find_all(&mut self) -> bool {
        let max_width = if self.nodes.len() < MIN_NODES_IN_LARGE_TREE { MAX_WIDTH } else { MAX_WIDTH_IN_LARGE_TREE };
        while self.to_visit != 0 {
            if self.found >= LEVEL_LEN || self.to_visit.count_ones() > max_width || !self.descend() {
                return false;
            }
        }
        true
    }

    /// Goes on until a few prisms are listed, or no more are left. Returns false if the tree is too deep.
    #[inline(always)]
    pub fn find_some(&mut self) -> bool {
        while self.to_visit != 0 && self.found < MIN_PRISMS_TO_PAUSE {
            if !self.descend() {
                return false;
            }
        }
        true
    }

    /// Takes up to a vector of prisms off the list, with a bit for each lane that counts. The others hold prism 0.
    #[inline(always)]
    pub fn take(&mut self) -> Option<(&[u32; LANES], u8)> {
        if self.found == 0 {
            return None;
        }
        *window(&mut self.scratch.prisms, self.found % MAX_PRISMS) = [0; LANES];
        let lanes = first_bits(self.found);
        self.found = self.found.saturating_sub(LANES);
        Some((window(&mut self.scratch.prisms, self.found % MAX_PRISMS), lanes))
    }

    /// Tests up to [`LANES`] nodes of this level and moves to their children, unless the tree is too deep.
    #[inline(always)]
    fn descend(&mut self) -> bool {
        let level = self.level;
        if level >= MAX_LEVELS - 1 {
            return false;
        }
        let mut next = 0;
        let mut row = 0;
        while self.to_visit != 0 && row < LANES {
            let child = Child(self.scratch.children[level][self.to_visit.trailing_zeros() as usize]);
            next |= self.test(&self.nodes[child.as_node()], level + 1, row);
            self.to_visit &= self.to_visit - 1;
            row += 1;
        }
        self.scratch.postponed[level] = self.to_visit;
        self.unfinished_levels |= u32::from(self.to_visit != 0) << level;
        self.level += 1;
        self.to_visit = next;
        if self.unfinished_levels != 0 && next == 0 {
            self.level = self.unfinished_levels.ilog2() as usize;
            self.unfinished_levels ^= 1 << self.level;
            self.to_visit = self.scratch.postponed[self.level % MAX_LEVELS];
        }
        true
    }

    /// Lists the prisms that the ray meets in `node`, and makes its children one row of a level. Returns that level's
    /// bits for the nodes that the ray meets.
    #[inline(always)]
    fn test(&mut self, node: &Node, level: usize, row: usize) -> u64 {
        let met = self.segment.clip(self.simd, node, 1.0).0.to_bitmask() as u8;
        let children = u32x8::simd_from(self.simd, node.children);
        let is_prism = Child::prisms_among(children).0.to_bitmask() as u8;
        let (_, prisms) = Child::prisms_among(pack(children, met & is_prism));
        *window(&mut self.scratch.children[level], row * LANES) = node.children;
        *window(&mut self.scratch.prisms, self.found % MAX_PRISMS) = prisms.into();
        self.found += (met & is_prism).count_ones() as usize;
        u64::from(met & !is_prism) << (row * LANES)
    }
}
