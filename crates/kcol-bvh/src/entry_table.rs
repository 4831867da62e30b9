//! The entry table, which lets a single box or ray skip the top of the tree.
//!
//! It is a cut through the tree of up to 64 children, with a bit for each. Every axis is divided into bins, and tables
//! say which children have started by each bin, and which have ended before it. So six loads do the work of the first
//! two levels, for a box of any size. A long ray tests all of their boxes, which takes no branch.

use std::sync::{Arc, LazyLock};

use fearless_simd::prelude::*;
use kcol_core::{Aabb, AabbA, LANES, Vec3, Vec3A};

use crate::{Child, Node, Segment};

const BINS: usize = 128;

/// A `u64` has a bit for each child.
const MAX_CHILDREN: usize = LANES * LANES;

/// A box that leads to more children than this starts at the root. It is large, or the bins are too coarse there.
const MAX_STARTS: usize = LANES;

/// A smaller tree has no levels worth skipping, and a table would be most of its mesh's memory.
const MIN_NODES: usize = 6;

#[derive(Clone, Debug)]
pub struct EntryTable {
    origin: Vec3A,
    /// Bins for each unit of length.
    scale: Vec3A,
    /// By axis and bin: the children that start in it or before, and those that end before it.
    tables: [[[u64; BINS]; 2]; 3],
    /// The children and their boxes, in the order of their bits.
    pub(crate) rows: [Node; LANES],
    /// The bits of the children that are prisms.
    pub(crate) prisms: u64,
}

impl EntryTable {
    pub fn new(nodes: &[Node]) -> Arc<Self> {
        if nodes.len() < MIN_NODES {
            return Self::of_root();
        }
        let children_of = |node: Child| {
            nodes[node.as_node()].used().map(move |(lane, child)| (child, nodes[node.as_node()].bounds_of(lane)))
        };
        let mut cut: Vec<(Child, Aabb)> = children_of(Child::ROOT).collect();
        // The largest node is opened first, since the most queries would have met it.
        loop {
            let fits = |child: Child| !child.is_prism() && cut.len() - 1 + children_of(child).count() <= MAX_CHILDREN;
            let size = |at: &usize| cut[*at].1.size().element_sum();
            let Some(at) = (0..cut.len()).filter(|&at| fits(cut[at].0)).max_by(|a, b| size(a).total_cmp(&size(b)))
            else {
                break;
            };
            let (node, _) = cut.swap_remove(at);
            cut.extend(children_of(node));
        }

        Arc::new(Self::of_cut(&cut, nodes[0].bounds()))
    }

    /// A table that sends every query to the root. Any tree can share it.
    pub fn of_root() -> Arc<Self> {
        static OF_ROOT: LazyLock<Arc<EntryTable>> = LazyLock::new(|| {
            let everywhere = Aabb::around(Vec3::ZERO, f32::INFINITY);
            Arc::new(EntryTable::of_cut(&[(Child::ROOT, everywhere)], Aabb::around(Vec3::ZERO, 1.0)))
        });
        Arc::clone(&OF_ROOT)
    }

    /// The bytes that it holds for its tree alone.
    pub fn size_in_bytes(&self) -> usize {
        if self.first_of(1) == Child::ROOT { 0 } else { size_of::<Self>() }
    }

    /// The bins divide `bounds`.
    fn of_cut(cut: &[(Child, Aabb)], bounds: Aabb) -> Self {
        let scale = BINS as f32 / Vec3A::from(bounds.size()).max(Vec3A::splat(1e-18));
        let tables = [[[0; BINS]; 2]; 3];
        let rows = [Node::EMPTY; LANES];
        let mut entry_table = Self { origin: bounds.min.into(), scale, tables, rows, prisms: 0 };
        for (bit, &(child, bounds)) in cut.iter().enumerate() {
            entry_table.rows[bit / LANES].children[bit % LANES] = child.0;
            entry_table.rows[bit / LANES].set_bounds(bit % LANES, bounds);
            entry_table.prisms |= u64::from(child.is_prism()) << bit;
            let first = entry_table.bins(bounds.min.into());
            let last = entry_table.bins(bounds.max.into());
            for (axis, [started, ended]) in entry_table.tables.iter_mut().enumerate() {
                started[first[axis]..].iter_mut().chain(&mut ended[last[axis] + 1..]).for_each(|set| *set |= 1 << bit);
            }
        }
        entry_table
    }

    /// The bins of a point, or the nearest ones. The tables rely only on this being monotonic.
    #[inline(always)]
    fn bins(&self, point: Vec3A) -> [usize; 3] {
        // Adding 2^23 leaves a small number, rounded, in the low bits.
        let place = ((point - self.origin) * self.scale).max(Vec3A::ZERO).min(Vec3A::splat((BINS - 1) as f32));
        (place + (1 << 23) as f32).to_array().map(|sum| sum.to_bits() as usize % BINS)
    }

    /// A bit for each child whose bins overlap those of a box.
    #[inline(always)]
    pub fn overlapping(&self, AabbA { min, max }: AabbA) -> u64 {
        let [x, y, z] = &self.tables;
        let first = self.bins(min);
        let last = self.bins(max);
        // With one operator throughout, the compiler joins the loads into a gather, which is several times slower.
        x[0][last[0]] & y[0][last[1]] & z[0][last[2]] & !(x[1][first[0]] | y[1][first[1]] | z[1][first[2]])
    }

    /// A bit for each child whose box a segment meets.
    #[inline(always)]
    pub fn met_by<S: Simd>(&self, simd: S, segment: &Segment) -> u64 {
        let mut met = 0;
        for (index, row) in self.rows.iter().enumerate() {
            met |= segment.clip(simd, row, 1.0).0.to_bitmask() << (index * LANES);
        }
        met
    }

    /// The child whose bit is the lowest in `set`.
    #[inline(always)]
    pub fn first_of(&self, set: u64) -> Child {
        let bit = set.trailing_zeros() as usize % MAX_CHILDREN;
        Child(self.rows[bit / LANES].children[bit % LANES])
    }

    /// Where the traversal for a box starts: up to [`MAX_STARTS`] places. A prism among them may be a near miss.
    #[inline(always)]
    pub fn starts(&self, bounds: AabbA) -> impl Iterator<Item = Child> {
        let set = self.overlapping(bounds);
        let is_wide = set.count_ones() as usize > MAX_STARTS;
        let mut rest = if is_wide { 1 } else { set };
        std::iter::from_fn(move || {
            let child = (rest != 0).then(|| if is_wide { Child::ROOT } else { self.first_of(rest) })?;
            rest &= rest - 1;
            Some(child)
        })
    }
}
