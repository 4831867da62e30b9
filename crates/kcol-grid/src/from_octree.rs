//! A grid for the game's rules, which yields only what the file's octree lists, in the order of its lists.
//!
//! Neighbouring leaves list nearly the same prisms, so they share a cell, and each has a mask of its own.

use kcol_format::{Cube, Node, Octree};
use kcol_math::{Plane, Vec3A};

use crate::build::{Builder, OverBudget, build};
use crate::quantize::GridPlanes;
use crate::survivors::MASKED_PRISMS;
use crate::table::{Entry, Tree};
use crate::{Margins, PlaneGrid, Space};

/// Leaves that list more prisms than this among them are not tried as one cell. Lists hold more than is near.
const MAX_UNION: usize = 2 * MASKED_PRISMS;

impl PlaneGrid {
    /// Indexes an octree's lists. Each prism is given as its planes, with the face's first.
    ///
    /// The result is `None` if a grid would be too large or slow to build.
    pub fn from_octree(octree: &Octree, prisms: &[[Plane; 4]], margins: Margins) -> Option<Self> {
        let size = Vec3A::from(octree.grid.size_log2.map(|log2| (1u32 << log2) as f32));
        let space = Space { origin: octree.grid.origin.into(), size, scale: 1.0 };
        if (1u32 << octree.grid.root_log2) as f32 > crate::build::MAX_SIZE {
            return None;
        }
        let planes: Vec<GridPlanes> = prisms.iter().map(|planes| GridPlanes::new(planes, &space)).collect();
        build(&planes, space, margins, |builder| {
            let mut merger =
                Merger { builder, octree, is_in_union: vec![false; prisms.len()], bits: vec![0; prisms.len()] };
            octree.roots().map(|(cube, node)| Ok((cube, merger.tree_of(cube, node)?))).collect()
        })
    }
}

struct Merger<'a, 'b> {
    builder: &'a mut Builder<'b>,
    octree: &'a Octree,
    /// For each prism. Both are all zero between cells.
    is_in_union: Vec<bool>,
    bits: Vec<u64>,
}

impl Merger<'_, '_> {
    fn tree_of(&mut self, cube: Cube, node: Node) -> Result<Tree, OverBudget> {
        let first = match node {
            Node::Leaf { start, len } => return self.split_leaf(cube, self.octree.list(start, len)),
            Node::Branch { first } => first,
        };
        if let Some(prisms) = self.shared_prisms(cube, node)? {
            let cell = self.builder.add_cell(cube, &prisms)?;
            (0..).zip(&prisms).for_each(|(bit, &prism)| self.bits[usize::from(prism)] = 1 << bit);
            let tree = self.with_masks(cell, node);
            prisms.iter().for_each(|&prism| self.bits[usize::from(prism)] = 0);
            return Ok(tree);
        }
        let children = self.octree.children(cube, first);
        children.map(|(cube, node)| self.tree_of(cube, node)).collect::<Result<_, _>>().map(Tree::Branch)
    }

    /// One leaf is one cell, unless it is too large to cull well.
    fn split_leaf(&mut self, cube: Cube, list: &[u16]) -> Result<Tree, OverBudget> {
        let prisms = self.builder.near(cube, list, |_| true)?;
        if prisms.len() <= self.builder.max_prisms(cube) || cube.size_log2 <= self.builder.usual_log2 {
            return Ok(Tree::Leaf(self.builder.add_cell(cube, &prisms)?));
        }
        (0..8).map(|octant| self.split_leaf(cube.child(octant), &prisms)).collect::<Result<_, _>>().map(Tree::Branch)
    }

    /// The prisms of one cell for all the leaves under `node`, if there are few enough and every list ascends.
    fn shared_prisms(&mut self, cube: Cube, node: Node) -> Result<Option<Vec<u16>>, OverBudget> {
        let mut union = Vec::new();
        let is_mergeable = self.collect_union(node, &mut union, MAX_UNION.min(2 * self.builder.max_prisms(cube)));
        union.iter().for_each(|&prism| self.is_in_union[usize::from(prism)] = false);
        if !is_mergeable? {
            return Ok(None);
        }
        let mut prisms = self.builder.near(cube, &union, |_| true)?;
        if prisms.len() > self.builder.max_prisms(cube) {
            return Ok(None);
        }
        prisms.sort_unstable();
        Ok(Some(prisms))
    }

    fn collect_union(&mut self, node: Node, union: &mut Vec<u16>, max_len: usize) -> Result<bool, OverBudget> {
        match node {
            Node::Leaf { start, len } => {
                let list = self.octree.list(start, len);
                // A leaf also costs its share of the table, even if it is empty.
                self.builder.spend(list.len() + 8)?;
                let mut end = union.len();
                union.resize(end + list.len(), 0);
                for &prism in list {
                    union[end] = prism;
                    end += usize::from(!std::mem::replace(&mut self.is_in_union[usize::from(prism)], true));
                }
                union.truncate(end);
                Ok(end <= max_len && list.is_sorted_by(|a, b| a < b))
            }
            Node::Branch { first } => {
                for &child in &self.octree.nodes[first as usize..][..8] {
                    if !self.collect_union(child, union, max_len)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
        }
    }

    fn with_masks(&self, cell: Entry, node: Node) -> Tree {
        match node {
            Node::Leaf { start, len } => {
                let list = self.octree.list(start, len);
                Tree::Leaf(Entry {
                    mask: list.iter().fold(0, |mask, &prism| mask | self.bits[usize::from(prism)]),
                    ..cell
                })
            }
            Node::Branch { first } => Tree::Branch(
                self.octree.nodes[first as usize..][..8].iter().map(|&child| self.with_masks(cell, child)).collect(),
            ),
        }
    }
}
