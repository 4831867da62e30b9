//! A check of the tree's invariants, for tests and debug builds.

use kcol_core::LANES;

use crate::binary::MAX_DEPTH;
use crate::{Bvh, Child};

impl Bvh {
    /// Checks the structure, and returns the number of leaves or the first invariant that is broken.
    pub fn validate(&self) -> Result<usize, &'static str> {
        let mut visited = vec![false; self.nodes.len()];
        let mut leaves = 0;
        let stack_len = self.validate_node(0, 0, &mut visited, &mut leaves)?;
        require(visited.iter().all(|&visited| visited), "a node has no parent")?;
        require(stack_len <= self.max_stack_len, "a traversal can overflow its stack")?;
        Ok(leaves)
    }

    /// Returns the most stack entries that a traversal of this subtree needs.
    fn validate_node(
        &self,
        index: usize,
        depth: usize,
        visited: &mut [bool],
        leaves: &mut usize,
    ) -> Result<usize, &'static str> {
        require(!std::mem::replace(&mut visited[index], true), "a node has two parents")?;
        require(depth <= MAX_DEPTH, "the tree is too deep")?;
        let node = &self.nodes[index];
        let used = node.used().count();
        for lane in used..LANES {
            require(node.children[lane] == Child::UNUSED.0, "a used lane follows an unused one")?;
            require(node.bounds_of(lane).is_empty(), "an unused lane has a box")?;
        }
        let mut deepest = 1;
        for (lane, child) in node.used() {
            require(!node.bounds_of(lane).is_empty(), "a used lane has no box")?;
            if child.is_prism() {
                *leaves += 1;
                continue;
            }
            let below = child.as_node();
            require(index < below && below < self.nodes.len(), "a child does not come after its parent")?;
            require(node.bounds_of(lane) == self.nodes[below].bounds(), "a box is not that of its children")?;
            deepest = deepest.max(self.validate_node(below, depth + 1, visited, leaves)?);
        }
        Ok(used + deepest - 1)
    }
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(otherwise) }
}
