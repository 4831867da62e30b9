//! From a point to its cell: a dense table of root cubes, each of which links to a small table of its own.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use kcol_core::{LANES, UVec3, each_lane};
use kcol_format::Cube;

/// A linked table divides its cube by at most this many halvings. Smaller cells take a further link.
const MAX_DEPTH: u32 = 2;

/// What a [`Slot`] stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A cell whose prisms ascend.
    Sorted,
    /// A cell whose prisms are in the order of an octree's list, which does not ascend.
    Unsorted,
    /// A place with too many prisms to index.
    Crowded,
    /// A further table.
    Link,
}

/// A cell, or a link to a further table, packed so that the tables stay in the cache. The default is an empty cell.
///
/// From the lowest bit: 2 for the kind, and then either a [`Link`], or 5 for the step, 5 for the number of blocks
/// and 20 for the first block.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slot(pub(crate) u32);

impl Slot {
    pub const CROWDED: Self = Self(Kind::Crowded as u32);
    pub const MAX_CELL_BLOCKS: usize = 32;

    pub fn cell(kind: Kind, step_log2: u32, blocks: Range<usize>) -> Self {
        debug_assert!(step_log2 < 32 && (1..=Self::MAX_CELL_BLOCKS).contains(&blocks.len()) && blocks.start < 1 << 20);
        Self(kind as u32 | step_log2 << 2 | (blocks.len() as u32 - 1) << 7 | (blocks.start as u32) << 12)
    }

    #[inline(always)]
    pub fn is(self, kind: Kind) -> bool {
        self.0 & 3 == kind as u32
    }

    /// Log2 of the cell's step of quantisation.
    #[inline(always)]
    pub fn step_log2(self) -> u32 {
        self.0 >> 2 & 31
    }

    #[inline(always)]
    pub fn first_block(self) -> usize {
        (self.0 >> 12) as usize
    }

    /// How many blocks follow the first.
    #[inline(always)]
    pub fn later_blocks(self) -> usize {
        (self.0 >> 7 & 31) as usize
    }
}

/// One cube's part of a cell.
#[derive(Clone, Copy, Debug, Default)]
pub struct Entry {
    pub slot: Slot,
    /// Which of the cell's first 64 prisms count in this cube. This lets several leaves of an octree share a cell.
    pub mask: u64,
}

/// The cells of a cube while the grid is being built.
pub enum Tree {
    Leaf(Entry),
    /// In the order of [`Cube::child`].
    Branch(Vec<Tree>),
}

impl Tree {
    /// A leaf stands for each of its octants.
    fn child(&self, octant: usize) -> &Self {
        if let Self::Branch(children) = self { &children[octant] } else { self }
    }

    /// How many levels of branches it has, up to a `limit` of 1 or more.
    fn depth(&self, limit: u32) -> u32 {
        let Self::Branch(children) = self else { return 0 };
        let branches = children.iter().filter(|child| limit > 1 && matches!(child, Self::Branch(_)));
        1 + branches.map(|branch| branch.depth(limit - 1)).fold(0, u32::max)
    }
}

/// Where a table starts among the entries, and in the low two bits its depth.
#[derive(Clone, Copy, Debug, Default)]
struct Link(u32);

impl Link {
    fn new(first: usize, depth: u32) -> Self {
        Self((first as u32) << 2 | depth)
    }

    #[inline(always)]
    fn depth(self) -> u32 {
        self.0 & 3
    }

    /// The entry for `point`, in a table whose cube has a side of `2^size_log2`.
    #[inline(always)]
    fn index(self, point: UVec3, size_log2: u32) -> usize {
        let depth = self.depth();
        let slot = point >> (size_log2 - depth) & ((1 << depth) - 1);
        ((self.0 >> 2) + ((slot.z << depth | slot.y) << depth | slot.x)) as usize
    }
}

#[derive(Clone, Debug)]
pub struct Table {
    root_log2: u32,
    root_counts: UVec3,
    roots: Vec<Link>,
    /// The two halves of each entry.
    slots: Vec<Slot>,
    masks: Vec<u64>,
}

impl Table {
    /// The table for a grid of `size` units, from trees whose cubes are no smaller than a root.
    pub fn new(size: UVec3, root_log2: u32, trees: &[(Cube, Tree)]) -> Self {
        let root_counts = Self::root_counts(size, root_log2);
        let roots = vec![Link::default(); root_counts.element_product() as usize];
        // Empty roots all link to the first entry.
        let mut table = Self { root_log2, root_counts, roots, slots: vec![Slot::default()], masks: vec![0] };
        trees.iter().for_each(|(cube, tree)| table.add_roots(*cube, tree));
        table.slots.shrink_to_fit();
        table.masks.shrink_to_fit();
        table
    }

    pub fn root_counts(size: UVec3, root_log2: u32) -> UVec3 {
        ((size - 1) >> root_log2) + 1
    }

    /// The entry for `point`, and log2 of the side of the cube around it that has the same entry.
    #[inline(always)]
    pub fn find(&self, point: UVec3) -> (Entry, u32) {
        let mut link = self.roots[self.root_index(point >> self.root_log2)];
        let mut size_log2 = self.root_log2;
        loop {
            let index = link.index(point, size_log2);
            let slot = self.slots[index];
            size_log2 -= link.depth();
            if !slot.is(Kind::Link) {
                return (Entry { slot, mask: self.masks[index] }, size_log2);
            }
            link = Link(slot.0 >> 2);
        }
    }

    /// As [`Self::find`], for a point in each lane. It gives the slots and the masks.
    #[inline(always)]
    pub fn find_eight<S: Simd>(&self, simd: S, [x, y, z]: [u32x8<S>; 3]) -> (u32x8<S>, [u64; LANES]) {
        let mut size_log2 = u32x8::splat(simd, self.root_log2);
        let roots = ((z >> self.root_log2) * self.root_counts.y + (y >> self.root_log2)) * self.root_counts.x
            + (x >> self.root_log2);
        let mut links = u32x8::simd_from(simd, each_lane!(lane => self.roots[roots[lane] as usize].0));
        loop {
            let depth = links & 3;
            let (shift, last) = (size_log2 - depth, (u32x8::splat(simd, 1) << depth) - 1);
            let indices =
                (links >> 2) + ((((z >> shift & last) << depth) | (y >> shift & last)) << depth | (x >> shift & last));
            let slots = u32x8::simd_from(simd, each_lane!(lane => self.slots[indices[lane] as usize].0));
            let goes_on = (slots & 3).simd_eq(Kind::Link as u32);
            if !goes_on.any_true() {
                return (slots, each_lane!(lane => self.masks[indices[lane] as usize]));
            }
            links = goes_on.select(slots >> 2, links);
            size_log2 = goes_on.select(shift, size_log2);
        }
    }

    pub fn size_in_bytes(&self) -> usize {
        size_of_val(&*self.roots) + size_of_val(&*self.slots) + size_of_val(&*self.masks)
    }

    #[inline(always)]
    fn root_index(&self, root: UVec3) -> usize {
        ((root.z * self.root_counts.y + root.y) * self.root_counts.x + root.x) as usize
    }

    fn add_roots(&mut self, cube: Cube, tree: &Tree) {
        let link = match tree {
            Tree::Branch(children) if cube.size_log2 > self.root_log2 => {
                return (0..).zip(children).for_each(|(octant, child)| self.add_roots(cube.child(octant), child));
            }
            Tree::Leaf(Entry { slot, mask: 0 }) if !slot.is(Kind::Crowded) => return,
            _ => self.add_table(tree),
        };
        let first = cube.min >> self.root_log2;
        let end = ((cube.min + cube.side()) >> self.root_log2).min(self.root_counts);
        for z in first.z..end.z {
            for y in first.y..end.y {
                for x in first.x..end.x {
                    let index = self.root_index(UVec3::new(x, y, z));
                    self.roots[index] = link;
                }
            }
        }
    }

    fn add_table(&mut self, tree: &Tree) -> Link {
        let (first, depth) = (self.slots.len(), tree.depth(MAX_DEPTH));
        let len = 1 << (3 * depth);
        self.slots.resize(first + len, Slot::default());
        self.masks.resize(first + len, 0);
        for index in 0..len {
            // The index holds x, y and z in turn, and each level of the tree takes one bit of each.
            let octant = |bits: usize| bits & 1 | (bits >> depth & 1) << 1 | (bits >> (2 * depth) & 1) << 2;
            let entry = match (0..depth).rev().fold(tree, |tree, level| tree.child(octant(index >> level))) {
                Tree::Leaf(entry) => *entry,
                branch => Entry { slot: Slot(Kind::Link as u32 | self.add_table(branch).0 << 2), mask: 0 },
            };
            self.slots[first + index] = entry.slot;
            self.masks[first + index] = entry.mask;
        }
        Link::new(first, depth)
    }
}
