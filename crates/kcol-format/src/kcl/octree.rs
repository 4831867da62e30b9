//! A model's octree, and the ways to walk it.

use kcol_math::{Aabb, UVec3, Vec3};
use rustc_hash::FxHashSet;

/// The box that an octree covers, cut into equal root cubes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// The lowest corner.
    pub origin: Vec3,
    /// Log2 of the length along each axis, at most 31.
    pub size_log2: [u32; 3],
    /// Log2 of a root cube's side, at most 31.
    pub root_log2: u32,
}

impl Grid {
    /// Log2 of the number of root cubes along each axis.
    #[inline]
    pub fn roots_log2(&self) -> [u32; 3] {
        self.size_log2.map(|size| size.saturating_sub(self.root_log2))
    }

    /// The number of root cubes.
    pub fn root_count(&self) -> usize {
        1 << self.roots_log2().iter().sum::<u32>()
    }

    /// The root cube at `index`. X varies fastest, then y, then z.
    pub fn root_cube(&self, index: usize) -> Cube {
        let [x_bits, y_bits, _] = self.roots_log2();
        let root = [index & ((1 << x_bits) - 1), (index >> x_bits) & ((1 << y_bits) - 1), index >> (x_bits + y_bits)];
        Cube { min: UVec3::from(root.map(|along| along as u32)) << self.root_log2, size_log2: self.root_log2 }
    }

    /// The index of the root cube that holds `cell`.
    #[inline]
    pub fn root_index(&self, cell: UVec3) -> usize {
        let [x_bits, y_bits, _] = self.roots_log2();
        let root = cell >> self.root_log2;
        (root.x | root.y << x_bits | root.z << (x_bits + y_bits)) as usize
    }

    /// The unit cube that holds `point`, counted from the origin, or `None` outside the grid.
    ///
    /// The games round towards zero, so the first cell on each axis also takes the unit below the origin.
    #[inline]
    pub fn cell_of(&self, point: Vec3) -> Option<UVec3> {
        let offset = point - self.origin;
        let cell = offset.as_ivec3().as_uvec3();
        (offset.is_finite() && cell.cmple(self.last_cell()).all()).then_some(cell)
    }

    /// The world's box for `cube`.
    pub fn bounds_of(&self, cube: Cube) -> Aabb {
        Aabb { min: self.origin + cube.min.as_vec3(), max: self.origin + (cube.min + cube.side()).as_vec3() }
    }

    #[inline]
    fn last_cell(&self) -> UVec3 {
        UVec3::from(self.size_log2.map(|size| (1 << size) - 1))
    }
}

/// The part of a [`Grid`] that one node covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cube {
    /// The lowest corner, in whole units from the grid's origin.
    pub min: UVec3,
    /// Log2 of the side.
    pub size_log2: u32,
}

impl Cube {
    /// The length of a side.
    #[inline]
    pub fn side(self) -> u32 {
        1 << self.size_log2
    }

    /// One of its eighths. Bits 0, 1 and 2 of `octant` choose the upper half in x, y and z.
    #[inline]
    #[must_use]
    pub fn child(self, octant: u32) -> Self {
        let size_log2 = self.size_log2 - 1;
        Self { min: self.min + (UVec3::new(octant & 1, octant >> 1 & 1, octant >> 2 & 1) << size_log2), size_log2 }
    }
}

/// What one cube of an [`Octree`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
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

impl Node {
    /// A leaf that lists nothing.
    pub const EMPTY: Self = Self::Leaf { start: 0, len: 0 };
}

/// Which of a model's prisms are near each point.
///
/// Every index is in range and no cube of side 1 is a branch. Reading checks this, and a builder must keep to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Octree {
    /// The box that it covers.
    pub grid: Grid,
    /// The roots, in the order of [`Grid::root_cube`], and then blocks of eight.
    pub nodes: Vec<Node>,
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
                Node::Leaf { start, len } => return self.list(start, len),
                Node::Branch { first } => {
                    size_log2 -= 1;
                    let half = (cell >> size_log2) & 1;
                    index = (first + (half.x | half.y << 1 | half.z << 2)) as usize;
                }
            }
        }
    }

    /// The list of a [`Node::Leaf`].
    #[inline]
    pub fn list(&self, start: u32, len: u32) -> &[u16] {
        &self.entries[start as usize..][..len as usize]
    }

    /// The root cubes and their nodes.
    pub fn roots(&self) -> impl ExactSizeIterator<Item = (Cube, Node)> + '_ {
        (0..self.grid.root_count()).map(|index| (self.grid.root_cube(index), self.nodes[index]))
    }

    /// The cubes and nodes under the branch whose cube is `cube`.
    pub fn children(&self, cube: Cube, first: u32) -> impl ExactSizeIterator<Item = (Cube, Node)> + '_ {
        (0..8).map(move |octant| (cube.child(octant), self.nodes[(first + octant) as usize]))
    }

    /// Visits, at least once each, the lists of the leaves that [`Self::leaf_at`] gives for the points of `bounds`.
    ///
    /// The work is linear in the size of the octree, however much of it is shared.
    pub fn leaves_touching<'a>(&'a self, bounds: Aabb, visit: impl FnMut(&'a [u16])) {
        let grid = &self.grid;
        let (low, high) = (bounds.min - grid.origin, bounds.max - grid.origin);
        let (first, last) = (low.as_uvec3(), high.as_uvec3().min(grid.last_cell()));
        if bounds.is_empty() || high.min_element() <= -1.0 || first.cmpgt(last).any() {
            return;
        }
        let mut walk = BoxWalk { octree: self, first, last, visit, blocks: 0, seen: FxHashSet::default() };
        let (first_root, last_root) = (first >> grid.root_log2, last >> grid.root_log2);
        for z in first_root.z..=last_root.z {
            for y in first_root.y..=last_root.y {
                for x in first_root.x..=last_root.x {
                    let min = UVec3::new(x, y, z) << grid.root_log2;
                    walk.enter(Cube { min, size_log2: grid.root_log2 }, self.nodes[grid.root_index(min)]);
                }
            }
        }
    }

    /// Visits every leaf with its cube, depth first.
    ///
    /// A shared block is walked once for each way to it, so check [`Self::leaf_count`] first on a stranger's file.
    pub fn for_each_leaf<'a>(&'a self, mut visit: impl FnMut(Cube, &'a [u16])) {
        let mut stack = Vec::new();
        for root in self.roots() {
            stack.push(root);
            while let Some((cube, node)) = stack.pop() {
                match node {
                    Node::Leaf { start, len } => visit(cube, self.list(start, len)),
                    Node::Branch { first } => stack.extend(self.children(cube, first)),
                }
            }
        }
    }

    /// How many leaves [`Self::for_each_leaf`] would visit, found without visiting them.
    pub fn leaf_count(&self) -> u64 {
        fn under(octree: &Octree, nodes: &[Node], known: &mut [u64]) -> u64 {
            let count = |node: &Node| {
                let &Node::Branch { first } = node else { return 1 };
                let first = first as usize;
                if known[first] == 0 {
                    known[first] = under(octree, &octree.nodes[first..first + 8], known);
                }
                known[first]
            };
            nodes.iter().map(count).fold(0, u64::saturating_add)
        }
        under(self, &self.nodes[..self.grid.root_count()], &mut vec![0; self.nodes.len()])
    }
}

/// The state of [`Octree::leaves_touching`].
struct BoxWalk<'a, F> {
    octree: &'a Octree,
    first: UVec3,
    last: UVec3,
    visit: F,
    blocks: usize,
    /// Blocks already walked, with their size and the part of them that the box covered.
    seen: FxHashSet<(u32, u32, UVec3, UVec3)>,
}

impl<'a, F: FnMut(&'a [u16])> BoxWalk<'a, F> {
    fn enter(&mut self, cube: Cube, node: Node) {
        let block = match node {
            Node::Leaf { start, len } => return (self.visit)(self.octree.list(start, len)),
            Node::Branch { first } => first,
        };
        let low = self.first.saturating_sub(cube.min);
        let high = (self.last - cube.min).min(UVec3::splat(cube.side() - 1));
        // Only sharing lets a walk enter more blocks than there are, so an ordinary tree never allocates.
        self.blocks += 1;
        if self.blocks > self.octree.nodes.len() / 8 && !self.seen.insert((block, cube.size_log2, low, high)) {
            return;
        }
        let halves = |corner: UVec3| corner.cmpge(UVec3::splat(cube.side() / 2)).bitmask();
        let (must_be_upper, may_be_upper) = (halves(low), halves(high));
        for octant in (0..8).filter(|octant| octant & must_be_upper == must_be_upper && octant & !may_be_upper == 0) {
            self.enter(cube.child(octant), self.octree.nodes[(block + octant) as usize]);
        }
    }
}
