//! The cost heuristic that decides which cubes to split.
//!
//! A split shortens the lists that look-ups return, and costs bytes. Most cubes with a long list hold only the margins
//! of prisms, and spheres are seldom there. So a cube is split where the tests that it saves, weighted by how likely a
//! sphere is to be in each octant, are worth the bytes.

use kcol_core::threads;
use kcol_format::{Cube, Grid};

use super::aabb64::Aabb64;
use super::contact_volume::ContactVolume;

/// The leaf size that suits the games.
pub const LEAF_SIZE: usize = 40;
/// At that leaf size, how many weighted tests a split must save for each byte that it adds.
const MIN_SAVING_PER_BYTE: f64 = 0.075;
/// Descending one level costs about as much as testing this many prisms.
const TRAVERSAL_COST: f64 = 1.0;
/// How many leaves may list a prism, on average. It keeps time and size linear where splitting separates nothing,
/// as in a stack of slivers.
pub(super) const MAX_DUPLICATION: f64 = 256.0;
/// A cube with fewer prisms is split on the thread that made it.
const MIN_PARALLEL_PRISMS: usize = 128;

pub(super) enum Tree {
    Leaf(Vec<u16>),
    Branch(Vec<Tree>),
}

/// The prisms of one cube.
#[derive(Clone, Default)]
pub(super) struct Contents {
    pub list: Vec<u16>,
    /// How likely a sphere is to be here, as the sum of [`ContactVolume::query_weight`].
    query_weight: f64,
}

impl Contents {
    /// Adds the prism if its contact volume overlaps `region`.
    #[inline]
    pub fn add_if_touching(&mut self, index: u16, volume: &ContactVolume, region: &Aabb64) {
        if volume.touches(region) {
            self.list.push(index);
            self.query_weight += volume.query_weight(region);
        }
    }

    fn len(&self) -> f64 {
        self.list.len() as f64
    }
}

pub(super) struct Splitter<'a> {
    pub volumes: &'a [Option<ContactVolume>],
    pub grid: Grid,
    pub leaf_size: usize,
    pub min_size_log2: u32,
}

impl Splitter<'_> {
    /// The tree under `cube`. The splits above it have multiplied each entry of its list by `duplication`.
    pub fn subtree(&self, cube: Cube, contents: Contents, duplication: f64) -> Tree {
        let Some((children, duplication)) = self.split(cube, &contents, duplication) else {
            return Tree::Leaf(contents.list);
        };
        let subtree = |(octant, child)| self.subtree(cube.child(octant as u32), child, duplication);
        Tree::Branch(if contents.list.len() < MIN_PARALLEL_PRISMS {
            children.into_iter().enumerate().map(subtree).collect()
        } else {
            threads::map(children.into_iter().enumerate(), 1, subtree)
        })
    }

    /// The cube's children and the new duplication, if the split is worth making.
    fn split(&self, cube: Cube, parent: &Contents, duplication: f64) -> Option<([Contents; 8], f64)> {
        let min_saving_per_byte = MIN_SAVING_PER_BYTE * (self.leaf_size as f64 / LEAF_SIZE as f64).powi(2);
        let is_worthwhile = |saved: f64, entries: f64| {
            let added_bytes = 32.0 + 2.0 * (entries - parent.len());
            parent.list.len() > self.leaf_size || saved > min_saving_per_byte * added_bytes
        };
        // Even a good split only halves the lists and triples the entries, so most cubes are rejected early.
        if cube.size_log2 <= self.min_size_log2
            || !is_worthwhile(parent.query_weight * parent.len() / 2.0, 3.0 * parent.len())
        {
            return None;
        }
        let children = self.distribute(cube, &parent.list);
        let entries: f64 = children.iter().map(Contents::len).sum();
        let saved =
            children.iter().map(|child| child.query_weight * (parent.len() - child.len() - TRAVERSAL_COST)).sum();
        let duplication = duplication * entries / parent.len();
        (is_worthwhile(saved, entries) && duplication <= MAX_DUPLICATION).then_some((children, duplication))
    }

    fn distribute(&self, cube: Cube, list: &[u16]) -> [Contents; 8] {
        let regions: [_; 8] = std::array::from_fn(|octant| Aabb64::of_cube(&self.grid, cube.child(octant as u32)));
        let mut children: [_; 8] =
            std::array::from_fn(|_| Contents { list: Vec::with_capacity(list.len().min(64)), query_weight: 0.0 });
        for &index in list {
            let Some(volume) = &self.volumes[usize::from(index)] else { continue };
            for octant in volume.nearby_octants(&regions[0], &regions[7]).map(|octant| octant as usize) {
                children[octant].add_if_touching(index, volume, &regions[octant]);
            }
        }
        children
    }
}
