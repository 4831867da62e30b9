//! The octree builder.

use std::collections::VecDeque;

use kcol_core::{DVec3, Error, Prism, Result, Vec3, threads};
use kcol_format::kcl::MAX_PRISMS;
use kcol_format::{Grid, Octree, OctreeNode};

use super::aabb64::Aabb64;
use super::contact_volume::{ContactVolume, Margins};
use super::split::{Contents, MAX_DUPLICATION, Splitter, Tree};
use super::validate::validate_octree;

/// The longest that a grid may be, so that the game's offsets into it fit an `i32`.
const MAX_SPAN: f64 = (1u32 << 30) as f64;
/// More roots make the tree shallower, and cost four bytes each.
const MAX_ROOTS: usize = 4096;

/// An octree in which each leaf lists, in ascending order, the prisms whose contact volumes overlap its cube.
///
/// Leaves list at most `leaf_size` prisms where splitting can achieve that, and fewer where spheres are likely
/// to be. Degenerate prisms are in no list.
///
/// # Panics
///
/// If there are more prisms than a list can name.
pub fn build(prisms: &[Prism], margins: Margins, leaf_size: usize) -> Result<Octree> {
    assert!(prisms.len() <= MAX_PRISMS, "{} prisms in one model", prisms.len());
    let volumes = contact_volumes(prisms, margins);
    // The list of a smaller cube depends more on the margins than on the cube, so splitting would gain little.
    let min_size_log2 = ceil_log2(f64::from(margins.radius.max(margins.thickness / 2.0)));
    let grid = grid_around(&volumes, min_size_log2)?;

    let mut roots = vec![Contents::default(); grid.root_count()];
    for (index, volume) in volumes.iter().enumerate() {
        let Some(volume) = volume else { continue };
        for cube in volume.nearby_roots(&grid) {
            roots[grid.root_index(cube.min)].add_if_touching(index as u16, volume, &Aabb64::of_cube(&grid, cube));
        }
    }
    let duplication = roots.iter().map(|root| root.list.len()).sum::<usize>() as f64 / prisms.len().max(1) as f64;
    let splitter = Splitter { volumes: &volumes, grid, leaf_size, min_size_log2 };
    let roots = threads::map(roots.into_iter().enumerate(), 1, |(index, root)| {
        splitter.subtree(grid.root_cube(index), root, duplication)
    });
    let octree = flatten(grid, roots.into());
    debug_assert_eq!(validate_octree(&octree, prisms.len()), Ok(()));
    Ok(octree)
}

pub(super) fn contact_volumes(prisms: &[Prism], margins: Margins) -> Vec<Option<ContactVolume>> {
    threads::map(prisms, 1024, |prism| ContactVolume::new(prism, margins))
}

/// The lowest corner of a box around `volumes`, and log2 of its sides.
///
/// The corner is in whole units, which every dialect stores exactly.
pub(super) fn box_around(volumes: &[Option<ContactVolume>]) -> Result<(Vec3, [u32; 3])> {
    let corners = volumes.iter().flatten().map(|volume| (volume.bounds().min(), volume.bounds().max()));
    let (min, max) = corners.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((DVec3::ZERO, DVec3::ZERO));
    let rounding = min.abs().max(max.abs()) * (2.0 * f64::from(f32::EPSILON));
    let origin = (min - rounding).floor().as_vec3();
    let size = max + rounding - origin.as_dvec3();
    if !size.cmple(DVec3::splat(MAX_SPAN)).all() {
        let span = (max - min).max_element();
        return Err(Error::limit(format!(
            "with its thickness and radius the course spans {span:.3e} units, but a grid can span only {MAX_SPAN}; \
             look for a stray vertex, or scale the model down"
        )));
    }
    Ok((origin, size.to_array().map(ceil_log2)))
}

fn grid_around(volumes: &[Option<ContactVolume>], min_size_log2: u32) -> Result<Grid> {
    let (origin, size_log2) = box_around(volumes)?;
    let max_roots_log2 = volumes.len().clamp(1, MAX_ROOTS).ilog2();
    let mut grid = Grid { origin, size_log2, root_log2: min_size_log2 };
    let duplication = |grid: &Grid| {
        let ranges = volumes.iter().flatten().map(|volume| volume.root_range(grid));
        ranges.map(|(low, high)| f64::from((high - low + 1).element_product())).sum::<f64>() / volumes.len() as f64
    };
    while grid.roots_log2().iter().sum::<u32>() > max_roots_log2 || duplication(&grid) > MAX_DUPLICATION {
        grid.root_log2 += 1;
    }
    Ok(Grid { size_log2: size_log2.map(|size| size.max(grid.root_log2)), ..grid })
}

fn ceil_log2(length: f64) -> u32 {
    (length.min(MAX_SPAN).ceil() as u32).next_power_of_two().ilog2()
}

/// Lays the trees out breadth first, as in Nintendo's files.
fn flatten(grid: Grid, mut queue: VecDeque<Tree>) -> Octree {
    let mut nodes = Vec::new();
    let mut entries = Vec::new();
    while let Some(tree) = queue.pop_front() {
        let node = match tree {
            Tree::Leaf(list) if list.is_empty() => OctreeNode::EMPTY,
            Tree::Leaf(list) => {
                let start = entries.len() as u32;
                entries.extend_from_slice(&list);
                OctreeNode::Leaf { start, len: list.len() as u32 }
            }
            Tree::Branch(children) => {
                let first = (nodes.len() + 1 + queue.len()) as u32;
                queue.extend(children);
                OctreeNode::Branch { first }
            }
        };
        nodes.push(node);
    }
    Octree { grid, nodes, entries }
}
