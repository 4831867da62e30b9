//! The entry table, which lets a single box or short ray skip the top of the tree.
//!
//! It is a cut through the tree of up to 64 children, with a bit for each. Every axis is divided into bins, and tables
//! say which children start before each bin ends, and which end after it starts. So six loads do the work of the first
//! two levels, for a box of any size.

use kcol_math::{Aabb, AabbA, LANES, Vec3, Vec3A};

use crate::{Child, Node};

const BINS: usize = 128;

/// A box that leads to more children than this starts at the root. It is large, or the bins are too coarse there.
const MAX_STARTS: usize = LANES;

#[derive(Clone, Debug)]
pub struct EntryTable {
    origin: Vec3A,
    /// Bins for each unit of length.
    scale: Vec3A,
    /// By axis and bin: the children that start in it or before, and those that end in it or after.
    tables: [[[u64; BINS]; 2]; 3],
    /// By bit. The root is last, and stands for all the others.
    pub(crate) children: [u32; ROOT_BIT + 1],
    /// The bits of the children that are prisms.
    pub(crate) prisms: u64,
}

const ROOT_BIT: usize = 63;

impl EntryTable {
    pub fn new(nodes: &[Node]) -> Box<Self> {
        let children_of = |node: Child| {
            nodes[node.as_node()].used().map(move |(lane, child)| (child, nodes[node.as_node()].bounds_of(lane)))
        };
        let mut cut: Vec<(Child, Aabb)> = children_of(Child::ROOT).collect();
        // The largest node is opened first, since the most queries would have met it.
        loop {
            let fits = |child: Child| !child.is_prism() && cut.len() - 1 + children_of(child).count() <= ROOT_BIT;
            let size = |at: &usize| cut[*at].1.size().element_sum();
            let Some(at) = (0..cut.len()).filter(|&at| fits(cut[at].0)).max_by(|a, b| size(a).total_cmp(&size(b)))
            else {
                break;
            };
            let (node, _) = cut.swap_remove(at);
            cut.extend(children_of(node));
        }

        let bounds = if cut.is_empty() { Aabb::around(Vec3::ZERO, 1.0) } else { nodes[0].bounds() };
        let scale = BINS as f32 / Vec3A::from(bounds.size()).max(Vec3A::splat(1e-18));
        let tables = [[[0; BINS]; 2]; 3];
        let children = [Child::ROOT.0; ROOT_BIT + 1];
        let mut entry_table = Box::new(Self { origin: bounds.min.into(), scale, tables, children, prisms: 0 });
        for (bit, &(child, bounds)) in cut.iter().enumerate() {
            entry_table.children[bit] = child.0;
            entry_table.prisms |= u64::from(child.is_prism()) << bit;
            let first = entry_table.bins(bounds.min.into());
            let last = entry_table.bins(bounds.max.into());
            for (axis, [started, unfinished]) in entry_table.tables.iter_mut().enumerate() {
                started[first[axis]..]
                    .iter_mut()
                    .chain(&mut unfinished[..=last[axis]])
                    .for_each(|set| *set |= 1 << bit);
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
        x[0][last[0]] & x[1][first[0]] & y[0][last[1]] & y[1][first[1]] & z[0][last[2]] & z[1][first[2]]
    }

    /// Where the traversal for a box starts: up to [`MAX_STARTS`] places. A prism among them may be a near miss.
    #[inline(always)]
    pub fn starts(&self, bounds: AabbA) -> impl Iterator<Item = Child> {
        let set = self.overlapping(bounds);
        let mut rest = if set.count_ones() as usize > MAX_STARTS { 1 << ROOT_BIT } else { set };
        std::iter::from_fn(move || {
            let bit = (rest != 0).then(|| rest.trailing_zeros())?;
            rest &= rest - 1;
            Some(Child(self.children[bit as usize]))
        })
    }
}
