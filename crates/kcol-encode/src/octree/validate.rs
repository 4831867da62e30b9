//! The invariants of what this crate builds. Each function describes the first that is broken.

use kcol_format::{Octree, OctreeNode, Partition, PartitionCell};

use super::MODEL_PRISMS;

/// Checks a result of [`build`](super::build()): it is a valid octree, its blocks are unshared and in breadth-first
/// order, and its lists ascend.
pub fn validate_octree(octree: &Octree, prism_count: usize) -> Result<(), String> {
    octree.validate(prism_count)?;
    let mut next_block = octree.grid.root_count();
    for (index, &node) in octree.nodes.iter().enumerate() {
        match node {
            OctreeNode::Branch { first } if first as usize == next_block => next_block += 8,
            OctreeNode::Branch { .. } => {
                return Err(format!("the block of node {index} is not laid out breadth first"));
            }
            OctreeNode::Leaf { start, len } if octree.list(start, len).is_sorted_by(|a, b| a < b) => {}
            OctreeNode::Leaf { .. } => return Err(format!("the list of node {index} is not in ascending order")),
        }
    }
    if next_block == octree.nodes.len() { Ok(()) } else { Err("some blocks are not reached breadth first".into()) }
}

/// Checks a result of [`partition`](super::partition()): its blocks are unshared and in breadth-first order, every
/// model is in a cell, and each model's prisms ascend and are few enough.
pub fn validate_partition(partition: &Partition, models: &[Vec<u32>]) -> Result<(), String> {
    let mut is_used = vec![false; models.len()];
    let mut next_block = 8;
    for (index, &cell) in partition.cells.iter().enumerate() {
        match cell {
            PartitionCell::Empty => {}
            PartitionCell::Model(model) if (model as usize) < models.len() => is_used[model as usize] = true,
            PartitionCell::Split { first } if first as usize == next_block && index < next_block => next_block += 8,
            _ => return Err(format!("cell {index} is {cell:?}, which is neither a model nor the next block")),
        }
    }
    if next_block != partition.cells.len() {
        return Err(format!("there are {} cells, but the splits need {next_block}", partition.cells.len()));
    }
    for (index, prisms) in models.iter().enumerate() {
        if !is_used[index] {
            return Err(format!("model {index} is in no cell"));
        }
        if prisms.len() > MODEL_PRISMS || !prisms.is_sorted_by(|a, b| a < b) {
            return Err(format!("the prisms of model {index} are too many, or not in ascending order"));
        }
    }
    Ok(())
}
