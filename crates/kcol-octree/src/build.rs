//! The octree builder.

use std::collections::VecDeque;

use kcol_format::kcl::MAX_PRISMS;
use kcol_format::{Grid, Node, Octree};
use kcol_math::{DVec3, Prism, Vec3};

use crate::reach::{Margins, Reach};
use crate::region::Region;
use crate::split::{Contents, MAX_COPIES, Splitter, Tree};

/// The longest that a grid may be, so that the game's offsets into it fit an `i32`.
pub const MAX_SPAN: f64 = (1u32 << 30) as f64;
/// More roots save the look-up a level, for four bytes each.
const MAX_ROOTS: usize = 4096;

/// Why prisms cannot be indexed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BuildError {
    /// With their margins they span more than [`MAX_SPAN`].
    TooWide {
        /// The length of the longest axis.
        span: f64,
    },
    /// More than a model can hold are within reach of one place.
    TooDense {
        /// How many.
        count: usize,
        /// The place.
        position: Vec3,
    },
}

/// An octree in which each leaf lists, in ascending order, the prisms that can be reached from its cube.
///
/// Leaves list at most `leaf_size` prisms where splitting can bring that about, and fewer where spheres are likely
/// to be. Degenerate prisms are in no list.
///
/// # Panics
///
/// If there are more prisms than a list can name.
pub fn build(prisms: &[Prism], margins: Margins, leaf_size: usize) -> Result<Octree, BuildError> {
    assert!(prisms.len() <= MAX_PRISMS, "{} prisms in one model", prisms.len());
    let reaches = reaches_of(prisms, margins);
    // Below this, a cube's list depends more on the margins around it than on the cube.
    let smallest_log2 = ceil_log2(f64::from(margins.radius.max(margins.thickness / 2.0)));
    let grid = grid_around(&reaches, smallest_log2)?;

    let mut roots = vec![Contents::default(); grid.root_count()];
    for (index, reach) in reaches.iter().enumerate() {
        let Some(reach) = reach else { continue };
        for cube in reach.nearby_roots(&grid) {
            roots[grid.root_index(cube.min)].offer(index as u16, reach, &Region::of_cube(&grid, cube));
        }
    }
    let copies = roots.iter().map(|root| root.list.len()).sum::<usize>() as f64 / prisms.len().max(1) as f64;
    let splitter = Splitter { reaches: &reaches, grid, leaf_size, smallest_log2 };
    let roots = kcol_threads::map(roots.into_iter().enumerate(), 1, |(index, root)| {
        splitter.grow(grid.root_cube(index), root, copies)
    });
    Ok(flatten(grid, roots.into()))
}

pub(crate) fn reaches_of(prisms: &[Prism], margins: Margins) -> Vec<Option<Reach>> {
    kcol_threads::map(prisms, 1024, |prism| Reach::new(prism, margins))
}

/// The lowest corner of a box around `reaches`, and log2 of its sides.
///
/// The corner is in whole units, which every dialect stores exactly.
pub(crate) fn box_around(reaches: &[Option<Reach>]) -> Result<(Vec3, [u32; 3]), BuildError> {
    let corners = reaches.iter().flatten().map(|reach| (reach.bounds().min(), reach.bounds().max()));
    let (min, max) = corners.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((DVec3::ZERO, DVec3::ZERO));
    let rounding = min.abs().max(max.abs()) * (2.0 * f64::from(f32::EPSILON));
    let origin = (min - rounding).floor().as_vec3();
    let size = max + rounding - origin.as_dvec3();
    if !size.cmple(DVec3::splat(MAX_SPAN)).all() {
        return Err(BuildError::TooWide { span: (max - min).max_element() });
    }
    Ok((origin, size.to_array().map(ceil_log2)))
}

fn grid_around(reaches: &[Option<Reach>], smallest_log2: u32) -> Result<Grid, BuildError> {
    let (origin, size_log2) = box_around(reaches)?;
    let most_roots_log2 = reaches.len().clamp(1, MAX_ROOTS).ilog2();
    let mut grid = Grid { origin, size_log2, root_log2: smallest_log2 };
    let copies = |grid: &Grid| {
        let ranges = reaches.iter().flatten().map(|reach| reach.root_range(grid));
        ranges.map(|(low, high)| f64::from((high - low + 1).element_product())).sum::<f64>() / reaches.len() as f64
    };
    while grid.roots_log2().iter().sum::<u32>() > most_roots_log2 || copies(&grid) > MAX_COPIES {
        grid.root_log2 += 1;
    }
    Ok(Grid { size_log2: size_log2.map(|size| size.max(grid.root_log2)), ..grid })
}

fn ceil_log2(length: f64) -> u32 {
    (length.min(MAX_SPAN).ceil() as u32).next_power_of_two().ilog2()
}

/// Lays the trees out breadth first, as Nintendo's files are.
fn flatten(grid: Grid, mut waiting: VecDeque<Tree>) -> Octree {
    let (mut nodes, mut entries) = (Vec::new(), Vec::new());
    while let Some(tree) = waiting.pop_front() {
        let node = match tree {
            Tree::Leaf(list) if list.is_empty() => Node::EMPTY,
            Tree::Leaf(list) => {
                let start = entries.len() as u32;
                entries.extend_from_slice(&list);
                Node::Leaf { start, len: list.len() as u32 }
            }
            Tree::Branch(children) => {
                let first = (nodes.len() + 1 + waiting.len()) as u32;
                waiting.extend(children);
                Node::Branch { first }
            }
        };
        nodes.push(node);
    }
    Octree { grid, nodes, entries }
}
