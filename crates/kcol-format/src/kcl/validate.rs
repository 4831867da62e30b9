//! The structural invariants of an [`Octree`], on which its look-ups rely.

use super::{Octree, OctreeNode};

impl Octree {
    /// Checks the octree of a model with `prism_count` prisms, and describes the first broken invariant.
    ///
    /// It is for tests and debug assertions. Each block is checked at most once for each level, however it is shared.
    pub fn validate(&self, prism_count: usize) -> Result<(), String> {
        let grid = &self.grid;
        let is_grid_valid = grid.origin.is_finite()
            && grid.root_log2 < 32
            && grid.size_log2.iter().all(|&size_log2| size_log2 < 32)
            && grid.roots_log2().iter().sum::<u32>() < 32;
        if !is_grid_valid {
            return Err(format!("{grid:?} is out of range"));
        }
        let root_count = grid.root_count();
        if self.nodes.len() < root_count || !(self.nodes.len() - root_count).is_multiple_of(8) {
            return Err(format!("{} nodes are not {root_count} roots and whole blocks of eight", self.nodes.len()));
        }
        if let Some(prism) = self.entries.iter().find(|&&prism| usize::from(prism) >= prism_count) {
            return Err(format!("a list names prism {prism}, but there are only {prism_count}"));
        }

        // Breadth first. A cycle is found as a branch at the level of unit cubes.
        let mut level: Vec<usize> = (0..root_count).collect();
        for size_log2 in (0..=grid.root_log2).rev() {
            let mut blocks = Vec::new();
            for index in level {
                blocks.extend(self.validate_node(index, size_log2)?);
            }
            blocks.sort_unstable();
            blocks.dedup();
            level = blocks.into_iter().flat_map(|first| first..first + 8).collect();
        }
        Ok(())
    }

    /// Checks one node, and returns the index of its first child if it is a branch.
    fn validate_node(&self, index: usize, size_log2: u32) -> Result<Option<usize>, String> {
        match self.nodes[index] {
            OctreeNode::Leaf { start, len } if u64::from(start) + u64::from(len) > self.entries.len() as u64 => {
                Err(format!("the list of node {index} runs past the entries"))
            }
            OctreeNode::Leaf { .. } => Ok(None),
            OctreeNode::Branch { .. } if size_log2 == 0 => Err(format!("node {index} splits a unit cube")),
            OctreeNode::Branch { first } => {
                let first = first as usize;
                let blocks = self.grid.root_count()..self.nodes.len();
                let is_block = blocks.contains(&first) && (first - blocks.start).is_multiple_of(8);
                if is_block { Ok(Some(first)) } else { Err(format!("node {index} does not point to a block")) }
            }
        }
    }
}
