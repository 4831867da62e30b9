//! Which cubes to split.
//!
//! A split shortens the lists that look-ups walk, and costs bytes. Most cubes with a long list hold only the margins
//! of prisms, and spheres are seldom there. So a cube is split where the tests that it saves, weighted by how likely a
//! sphere is to be in each eighth, repay the bytes.

use kcol_format::{Cube, Grid};

use crate::reach::Reach;
use crate::region::Region;

/// The leaf size that suits the games.
pub const LEAF_SIZE: usize = 40;
/// At that leaf size, how many weighted tests a split must save for each byte that it adds.
const PRICE: f64 = 0.075;
/// Going down a level costs about as much as trying this many prisms.
const DESCENT: f64 = 1.0;
/// How many leaves may list a prism, on average. It keeps time and size linear where splitting separates nothing,
/// as in a stack of slivers.
pub(crate) const MAX_COPIES: f64 = 256.0;
/// A cube with fewer prisms is split on the thread that made it.
const PARALLEL_PRISMS: usize = 128;

pub(crate) enum Tree {
    Leaf(Vec<u16>),
    Branch(Vec<Tree>),
}

/// What is in one cube.
#[derive(Clone, Default)]
pub(crate) struct Contents {
    pub list: Vec<u16>,
    /// How likely a sphere is to be here, as the sum of [`Reach::traffic`].
    traffic: f64,
}

impl Contents {
    /// Takes the prism if it can be reached from `region`.
    #[inline]
    pub fn offer(&mut self, index: u16, reach: &Reach, region: &Region) {
        if reach.touches(region) {
            self.list.push(index);
            self.traffic += reach.traffic(region);
        }
    }

    fn len(&self) -> f64 {
        self.list.len() as f64
    }
}

pub(crate) struct Splitter<'a> {
    pub reaches: &'a [Option<Reach>],
    pub grid: Grid,
    pub leaf_size: usize,
    pub smallest_log2: u32,
}

impl Splitter<'_> {
    /// The tree under `cube`. The splits above it have multiplied each entry of its list by `copies`.
    pub fn grow(&self, cube: Cube, contents: Contents, copies: f64) -> Tree {
        let Some((eighths, copies)) = self.split(cube, &contents, copies) else { return Tree::Leaf(contents.list) };
        let grow = |(octant, eighth)| self.grow(cube.child(octant as u32), eighth, copies);
        Tree::Branch(if contents.list.len() < PARALLEL_PRISMS {
            eighths.into_iter().enumerate().map(grow).collect()
        } else {
            kcol_threads::map(eighths.into_iter().enumerate(), 1, grow).into()
        })
    }

    /// The cube's eighths and the new number of copies, if the split is worth making.
    fn split(&self, cube: Cube, whole: &Contents, copies: f64) -> Option<([Contents; 8], f64)> {
        let price = PRICE * (self.leaf_size as f64 / LEAF_SIZE as f64).powi(2);
        let pays = |saved: f64, entries: f64| {
            let added_bytes = 32.0 + 2.0 * (entries - whole.len());
            whole.list.len() > self.leaf_size || saved > price * added_bytes
        };
        // Even a good split only halves the lists and triples the entries, so most cubes need no trial.
        if cube.size_log2 <= self.smallest_log2 || !pays(whole.traffic * whole.len() / 2.0, 3.0 * whole.len()) {
            return None;
        }
        let eighths = self.share_out(cube, &whole.list);
        let entries: f64 = eighths.iter().map(Contents::len).sum();
        let saved = eighths.iter().map(|eighth| eighth.traffic * (whole.len() - eighth.len() - DESCENT)).sum();
        let copies = copies * entries / whole.len();
        (pays(saved, entries) && copies <= MAX_COPIES).then_some((eighths, copies))
    }

    fn share_out(&self, cube: Cube, list: &[u16]) -> [Contents; 8] {
        let regions: [_; 8] = std::array::from_fn(|octant| Region::of_cube(&self.grid, cube.child(octant as u32)));
        let mut eighths: [_; 8] =
            std::array::from_fn(|_| Contents { list: Vec::with_capacity(list.len().min(64)), traffic: 0.0 });
        for &index in list {
            let Some(reach) = &self.reaches[usize::from(index)] else { continue };
            for octant in reach.nearby_octants(&regions[0], &regions[7]).map(|octant| octant as usize) {
                eighths[octant].offer(index, reach, &regions[octant]);
            }
        }
        eighths
    }
}
