//! From a point to its cell: a dense table of root cubes, each of which links to a small table of its own.

use kcol_format::Cube;
use kcol_math::UVec3;

/// A linked table divides its cube by at most this many halvings. Smaller cells take a further link.
const MAX_DEPTH: u32 = 2;

/// What an [`Entry`] stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    /// A cell whose prisms ascend.
    #[default]
    Sorted,
    /// A cell whose prisms are in the order of an octree's list, which does not ascend.
    Unsorted,
    /// A place with too many prisms to index.
    Crowded,
    /// A further table, to which `first` is the link.
    Link,
}

/// One cube's part of a cell. The default is empty, and covers no point.
#[derive(Clone, Copy, Debug, Default)]
pub struct Entry {
    /// Which of the cell's first 64 prisms count in this cube. Several leaves of an octree can so share a cell.
    pub mask: u64,
    /// The cell's first block, and how many follow it.
    pub first: u32,
    pub later_blocks: u8,
    /// Log2 of the cell's step of quantisation.
    pub step_log2: u8,
    /// One more than log2 of this cube's side.
    pub cube_bits: u8,
    pub kind: Kind,
}

impl Entry {
    /// Whether `other` is in this entry's cube, given that `inside` is.
    #[inline(always)]
    pub fn covers_both(&self, inside: UVec3, other: UVec3) -> bool {
        let differences = inside ^ other;
        ((differences.x | differences.y | differences.z) << 1 | 1) >> self.cube_bits == 0
    }
}

/// The cells of a cube while the grid is being built.
pub enum Tree {
    Leaf(Entry),
    /// In the order of [`Cube::child`].
    Branch(Vec<Tree>),
}

impl Tree {
    fn depth(&self, limit: u32) -> u32 {
        match self {
            Self::Branch(children) if limit > 0 => 1 + children.iter().map(|it| it.depth(limit - 1)).fold(0, u32::max),
            _ => 0,
        }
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
    entries: Vec<Entry>,
}

impl Table {
    /// The table for a grid of `size` units, from trees whose cubes are no smaller than a root.
    pub fn new(size: UVec3, root_log2: u32, trees: &[(Cube, Tree)]) -> Self {
        let root_counts = Self::root_counts(size, root_log2);
        let roots = vec![Link::default(); root_counts.element_product() as usize];
        let empty_root = Entry { cube_bits: root_log2 as u8 + 1, ..Entry::default() };
        let mut table = Self { root_log2, root_counts, roots, entries: vec![empty_root] };
        trees.iter().for_each(|(cube, tree)| table.add_roots(*cube, tree));
        table.entries.shrink_to_fit();
        table
    }

    pub fn root_counts(size: UVec3, root_log2: u32) -> UVec3 {
        ((size - 1) >> root_log2) + 1
    }

    #[inline(always)]
    pub fn find(&self, point: UVec3) -> Entry {
        let mut link = self.roots[self.root_index(point >> self.root_log2)];
        let mut size_log2 = self.root_log2;
        loop {
            let entry = self.entries[link.index(point, size_log2)];
            if entry.kind != Kind::Link {
                return entry;
            }
            size_log2 -= link.depth();
            link = Link(entry.first);
        }
    }

    pub fn size_in_bytes(&self) -> usize {
        size_of_val(&*self.roots) + size_of_val(&*self.entries)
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
            Tree::Leaf(Entry { mask: 0, kind: Kind::Sorted, .. }) => return,
            _ => self.add_table(cube, tree),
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

    fn add_table(&mut self, cube: Cube, tree: &Tree) -> Link {
        let link = Link::new(self.entries.len(), tree.depth(MAX_DEPTH));
        self.entries.resize(self.entries.len() + (1 << (3 * link.depth())), Entry::default());
        self.fill(link, cube.size_log2, cube, cube.size_log2, tree);
        link
    }

    /// Writes the entries within `cube` of the table at `link`. If `tree` is a leaf, `tree_log2` gives its own size.
    fn fill(&mut self, link: Link, table_log2: u32, cube: Cube, tree_log2: u32, tree: &Tree) {
        if cube.size_log2 > table_log2 - link.depth() {
            for octant in 0..8 {
                match tree {
                    Tree::Leaf(_) => self.fill(link, table_log2, cube.child(octant), tree_log2, tree),
                    Tree::Branch(children) => {
                        self.fill(link, table_log2, cube.child(octant), tree_log2 - 1, &children[octant as usize])
                    }
                }
            }
            return;
        }
        let entry = match tree {
            Tree::Leaf(entry) => Entry { cube_bits: tree_log2 as u8 + 1, ..*entry },
            Tree::Branch(_) => Entry { first: self.add_table(cube, tree).0, kind: Kind::Link, ..Entry::default() },
        };
        self.entries[link.index(cube.min, table_log2)] = entry;
    }
}
