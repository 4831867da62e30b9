//! Divides a large mesh among the models of a version 2 file.

use std::collections::VecDeque;

use kcol_core::{Aabb, Error, Prism, Result, UVec3, threads};
use kcol_format::{Cube, Grid, Partition, PartitionCell};

use super::aabb64::Aabb64;
use super::build::{box_around, contact_volumes};
use super::contact_volume::Margins;
use super::validate::validate_partition;

/// The most prisms that one model gets: few enough for each to have four normals of its own.
pub const MODEL_PRISMS: usize = 16_382;
/// How many models may hold a prism, on average, before partitioning fails.
const MAX_DUPLICATION: usize = 16;

/// The octree of models, and for each model the numbers of the prisms whose contact volumes overlap its cell.
///
/// Prisms that fit one model all go to it, degenerate ones too, and so keep their numbers.
pub fn partition(prisms: &[Prism], margins: Margins) -> Result<(Partition, Vec<Vec<u32>>)> {
    let volumes = contact_volumes(prisms, margins);
    let (origin, sides_log2) = box_around(&volumes)?;
    // The world is padded to a cube. Halving a flat course's own box would copy its floor into every layer.
    let size_log2 = sides_log2.into_iter().fold(1, u32::max);
    let world = Cube { min: UVec3::ZERO, size_log2 };
    let grid = Grid { origin, size_log2: [size_log2; 3], root_log2: size_log2 };
    let bounds: Aabb = grid.bounds_of(world);
    let all: Vec<u32> = (0..prisms.len() as u32).collect();
    if all.len() <= MODEL_PRISMS {
        return Ok((Partition::whole(bounds), vec![all]));
    }

    let mut cells = Vec::new();
    let mut models = Vec::new();
    let mut stored = all.len();
    let mut queue = VecDeque::from([(world, all)]);
    while let Some((cube, list)) = queue.pop_front() {
        if cube.size_log2 == 0 || stored > MAX_DUPLICATION * prisms.len() {
            let (count, position) = (list.len(), grid.bounds_of(cube).center());
            return Err(Error::limit(format!(
                "{count} triangles are within reach of {position}, but a model holds only {MODEL_PRISMS}; \
                 simplify the model there, scale it up, or reduce the thickness and the radius"
            )));
        }
        stored -= list.len();
        let next_block = cells.len() + 8;
        for child in (0..8).map(|octant| cube.child(octant)) {
            let region = Aabb64::of_cube(&grid, child);
            let is_near = |&index: &u32| volumes[index as usize].as_ref().is_some_and(|volume| volume.touches(&region));
            let near: Vec<u32> =
                threads::map(&list, 1024, |index| is_near(index).then_some(*index)).into_iter().flatten().collect();
            stored += near.len();
            cells.push(if near.is_empty() {
                PartitionCell::Empty
            } else if near.len() <= MODEL_PRISMS {
                models.push(near);
                PartitionCell::Model(models.len() as u32 - 1)
            } else {
                queue.push_back((child, near));
                PartitionCell::Split { first: (next_block + 8 * (queue.len() - 1)) as u32 }
            });
        }
    }
    let partition = Partition { bounds, size_log2: grid.size_log2, cells };
    debug_assert_eq!(validate_partition(&partition, &models), Ok(()));
    Ok((partition, models))
}
