//! A model's octree, and its traversals.

use kcol_core::{Aabb, UVec3, Vec3};
use rustc_hash::FxHashSet;

use super::{Cube, Grid};

/// What one cube of an [`Octree`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OctreeNode {
    /// Eight smaller cubes, in the order of [`Cube::child`]. Several branches may share them.
    Branch {
        /// Where they start in [`Octree::nodes`].
        first: u32,
    },
    /// A list of prisms. Lists may be shared, or overlap.
    Leaf {
        /// Where the list starts in [`Octree::entries`].
        start: u32,
        /// Its length.
        len: u32,
    },
}

impl OctreeNode {
    /// A leaf that lists nothing.
    pub const EMPTY: Self = Self::Leaf { start: 0, len: 0 };
}

/// Which of a model's prisms are near each point.
///
/// Every index is in range and no cube of side 1 is a branch. Reading guarantees this, and
/// [`Self::validate`] checks it.
#[derive(Clone, Debug, PartialEq)]
pub struct Octree {
    /// The box that it covers.
    pub grid: Grid,
    /// The roots, in the order of [`Grid::root_cube`], and then blocks of eight.
    pub nodes: Vec<OctreeNode>,
    /// The lists' prisms, counted from 0.
    pub entries: Vec<u16>,
}

impl Octree {
    /// The game's look-up: the list of the one leaf that holds `point`. It is empty outside the grid.
    #[inline]
    pub fn leaf_at(&self, point: Vec3) -> &[u16] {
        let Some(cell) = self.grid.cell_of(point) else { return &[] };
        let mut index = self.grid.root_index(cell);
        let mut size_log2 = self.grid.root_log2;
        loop {
            match self.nodes[index] {
                OctreeNode::Leaf { start, len } => return self.list(start, len),
                OctreeNode::Branch { first } => {
                    size_log2 -= 1;
                    let half = (cell >> size_log2) & 1;
                    index = (first + (half.x | half.y << 1 | half.z << 2)) as usize;
                }
            }
        }
    }

    /// The list of a [`OctreeNode::Leaf`].
    #[inline]
    pub fn list(&self, start: u32, len: u32) -> &[u16] {
        &self.entries[start as usize..][..len as usize]
    }

    /// The root cubes and their nodes.
    pub fn roots(&self) -> impl ExactSizeIterator<Item = (Cube, OctreeNode)> + '_ {
        (0..self.grid.root_count()).map(|index| (self.grid.root_cube(index), self.nodes[index]))
    }

    /// The cubes and nodes under the branch whose cube is `cube`.
    pub fn children(&self, cube: Cube, first: u32) -> impl ExactSizeIterator<Item = (Cube, OctreeNode)> + '_ {
        (0..8).map(move |octant| (cube.child(octant), self.nodes[(first + octant) as usize]))
    }

    /// Visits, at least once each, the lists of the leaves that [`Self::leaf_at`] gives for the points of `bounds`.
    ///
    /// The work is linear in the size of the octree, however much of it is shared.
    pub fn leaves_touching<'a>(&'a self, bounds: Aabb, visit: impl FnMut(&'a [u16])) {
        let grid = &self.grid;
        let low = bounds.min - grid.origin;
        let high = bounds.max - grid.origin;
        let first = low.as_uvec3();
        let last = high.as_uvec3().min(grid.last_cell());
        if bounds.is_empty() || high.min_element() <= -1.0 || first.cmpgt(last).any() {
            return;
        }
        let mut query = BoxQuery { octree: self, first, last, visit, blocks_entered: 0, seen: FxHashSet::default() };
        let first_root = first >> grid.root_log2;
        let last_root = last >> grid.root_log2;
        for z in first_root.z..=last_root.z {
            for y in first_root.y..=last_root.y {
                for x in first_root.x..=last_root.x {
                    let min = UVec3::new(x, y, z) << grid.root_log2;
                    query.enter(Cube { min, size_log2: grid.root_log2 }, self.nodes[grid.root_index(min)]);
                }
            }
        }
    }

    /// Visits every leaf with its cube, depth first.
    ///
    /// A shared block is visited once for each path to it, so check [`Self::leaf_count`] first on an untrusted file.
    pub fn for_each_leaf<'a>(&'a self, mut visit: impl FnMut(Cube, &'a [u16])) {
        let mut stack = Vec::new();
        for root in self.roots() {
            stack.push(root);
            while let Some((cube, node)) = stack.pop() {
                match node {
                    OctreeNode::Leaf { start, len } => visit(cube, self.list(start, len)),
                    OctreeNode::Branch { first } => stack.extend(self.children(cube, first)),
                }
            }
        }
    }

    /// How many leaves [`Self::for_each_leaf`] would visit, found without visiting them.
    pub fn leaf_count(&self) -> u64 {
        fn count_leaves(octree: &Octree, nodes: &[OctreeNode], known: &mut [u64]) -> u64 {
            let count = |node: &OctreeNode| {
                let &OctreeNode::Branch { first } = node else { return 1 };
                let first = first as usize;
                if known[first] == 0 {
                    known[first] = count_leaves(octree, &octree.nodes[first..first + 8], known);
                }
                known[first]
            };
            nodes.iter().map(count).fold(0, u64::saturating_add)
        }
        count_leaves(self, &self.nodes[..self.grid.root_count()], &mut vec![0; self.nodes.len()])
    }
}

/// The state of [`Octree::leaves_touching`].
struct BoxQuery<'a, F> {
    octree: &'a Octree,
    /// The lowest and the highest cell of the box.
    first: UVec3,
    last: UVec3,
    visit: F,
    blocks_entered: usize,
    seen: FxHashSet<BlockVisit>,
}

/// A block, the size of its cube, and the cells of that cube that the box covers. Equal visits find the same lists.
#[derive(PartialEq, Eq, Hash)]
struct BlockVisit {
    block: u32,
    size_log2: u32,
    low: UVec3,
    high: UVec3,
}

impl<'a, F: FnMut(&'a [u16])> BoxQuery<'a, F> {
    fn enter(&mut self, cube: Cube, node: OctreeNode) {
        let block = match node {
            OctreeNode::Leaf { start, len } => return (self.visit)(self.octree.list(start, len)),
            OctreeNode::Branch { first } => first,
        };
        let low = self.first.saturating_sub(cube.min);
        let high = (self.last - cube.min).min(UVec3::splat(cube.side() - 1));
        // Only sharing lets a query enter more blocks than there are, so an ordinary tree never allocates.
        self.blocks_entered += 1;
        let visit = BlockVisit { block, size_log2: cube.size_log2, low, high };
        if self.blocks_entered > self.octree.nodes.len() / 8 && !self.seen.insert(visit) {
            return;
        }
        let halves = |corner: UVec3| corner.cmpge(UVec3::splat(cube.side() / 2)).bitmask();
        let must_be_upper = halves(low);
        let may_be_upper = halves(high);
        for octant in (0..8).filter(|octant| octant & must_be_upper == must_be_upper && octant & !may_be_upper == 0) {
            self.enter(cube.child(octant), self.octree.nodes[(block + octant) as usize]);
        }
    }
}
