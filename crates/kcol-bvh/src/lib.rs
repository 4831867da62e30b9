//! The eight-wide bounding volume hierarchy (BVH) that finds the prisms near a query, for kcol.
//!
//! This crate is a part of kcol, and makes no promise of compatibility on its own.
//!
//! A node holds the boxes of up to eight children, each another node or one prism, so one vector tests them all. The
//! same tree serves spheres, rays and sweeps, at any radius and scale.

mod any_hit;
mod binary;
mod box_packet;
mod cast;
mod collapse;
mod entry_table;
mod fan;
mod midpoint;
mod nearest;
mod overlap;
mod packet;
mod pairs;
mod ray;
mod stack;
#[cfg(test)]
mod tests;
mod validate;

use std::sync::Arc;

pub use any_hit::AnyHitTraversal;
pub use box_packet::BoxPacket;
pub use cast::{Segment, SegmentPacket};
use entry_table::EntryTable;
pub use fan::{FAN_VECTORS, Fan};
use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8};
use kcol_core::{Aabb, LANES, Vec3};
pub use midpoint::RebuildScratch;
pub use nearest::NodeTypes;
pub use packet::TraversalScratch;
pub use pairs::Pairs;
pub use ray::{RayScratch, RayTraversal};

/// The most queries that share one traversal.
pub const PACKET_LEN: usize = 64;

/// A child as a node names it: a later node or a prism. Its low bits are clear, so that a packet traversal can
/// keep a query's index there.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Child(u32);

impl Child {
    const ROOT: Self = Self(0);
    /// In a lane whose box is empty.
    const UNUSED: Self = Self(u32::MAX);
    const PRISM: u32 = 1 << 31;
    const SHIFT: u32 = PACKET_LEN.ilog2();

    fn node(index: usize) -> Self {
        Self((index as u32) << Self::SHIFT)
    }

    fn prism(prism: u32) -> Self {
        Self(Self::PRISM | prism << Self::SHIFT)
    }

    #[inline(always)]
    fn is_prism(self) -> bool {
        self.0 & Self::PRISM != 0
    }

    /// The index of the node, if it is one.
    #[inline(always)]
    fn as_node(self) -> usize {
        (self.0 >> Self::SHIFT) as usize
    }

    /// The index of the prism, if it is one.
    #[inline(always)]
    fn as_prism(self) -> u32 {
        self.0 << 1 >> (Self::SHIFT + 1)
    }

    /// Which lanes are prisms, and their indices.
    #[inline(always)]
    fn prisms_among<S: Simd>(children: u32x8<S>) -> (mask32x8<S>, u32x8<S>) {
        (children.cast_signed().simd_lt(0), children << 1 >> (Self::SHIFT + 1))
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
struct Node {
    /// For each axis, the children's lowest coordinates and then their highest.
    planes: [[[f32; LANES]; 2]; 3],
    children: [u32; LANES],
}

impl Node {
    const EMPTY: Self =
        Self { planes: [[[f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]]; 3], children: [Child::UNUSED.0; LANES] };

    /// The lanes that are in use, with their children.
    fn used(&self) -> impl Iterator<Item = (usize, Child)> + use<> {
        self.children.map(Child).into_iter().enumerate().take_while(|&(_, child)| child != Child::UNUSED)
    }

    fn bounds_of(&self, lane: usize) -> Aabb {
        let corner = |side: usize| Vec3::from(self.planes.each_ref().map(|axis| axis[side][lane]));
        Aabb { min: corner(0), max: corner(1) }
    }

    fn set_bounds(&mut self, lane: usize, bounds: Aabb) {
        for (axis, [low, high]) in self.planes.iter_mut().enumerate() {
            low[lane] = bounds.min[axis];
            high[lane] = bounds.max[axis];
        }
    }

    fn bounds(&self) -> Aabb {
        (0..LANES).fold(Aabb::EMPTY, |all, lane| all.union(self.bounds_of(lane)))
    }
}

/// A BVH over the boxes of prisms.
#[derive(Clone, Debug)]
pub struct Bvh {
    /// The root is first.
    nodes: Vec<Node>,
    /// The most entries that the stack of a depth-first traversal can hold.
    max_stack_len: usize,
    /// Whether some prism has several boxes, so that a traversal can find it more than once.
    has_split_prisms: bool,
    entry_table: Arc<EntryTable>,
}

impl Default for Bvh {
    fn default() -> Self {
        Self::new(&[])
    }
}

impl Bvh {
    /// The most prisms in a tree, counting each box of a split one.
    pub const MAX_PRISMS: usize = 1 << (31 - Child::SHIFT);

    /// Builds the tree of prisms and their finite boxes. A prism may come several times in a row, with a box for
    /// each part of it.
    pub fn new(boxes: &[(u32, Aabb)]) -> Self {
        assert!(boxes.len() <= Self::MAX_PRISMS);
        let (nodes, max_stack_len) = collapse::collapse(&binary::build(boxes));
        let bvh = Self {
            entry_table: EntryTable::new(&nodes),
            nodes,
            max_stack_len,
            has_split_prisms: boxes.windows(2).any(|pair| pair[0].0 == pair[1].0),
        };
        debug_assert_eq!(bvh.validate(), Ok(boxes.len()));
        bvh
    }

    /// The same tree, with each prism's box replaced by what `refit` makes of it.
    #[must_use]
    pub fn refitted(&self, refit: impl Fn(u32, Aabb) -> Aabb) -> Self {
        let mut nodes = self.nodes.clone();
        for index in (0..nodes.len()).rev() {
            for (lane, child) in nodes[index].used() {
                let bounds = if child.is_prism() {
                    refit(child.as_prism(), nodes[index].bounds_of(lane))
                } else {
                    nodes[child.as_node()].bounds()
                };
                nodes[index].set_bounds(lane, bounds);
            }
        }
        let bvh = Self { entry_table: EntryTable::new(&nodes), nodes, ..*self };
        debug_assert_eq!(bvh.validate(), self.validate());
        bvh
    }

    /// The box around all its prisms.
    pub fn bounds(&self) -> Aabb {
        self.nodes[0].bounds()
    }

    /// Whether some prism has several boxes.
    pub fn has_split_prisms(&self) -> bool {
        self.has_split_prisms
    }

    /// The bytes that it holds.
    pub fn size_in_bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<Node>() + self.entry_table.size_in_bytes()
    }
}
