//! The wide box tree that finds the prisms near a query, for kcol.
//!
//! This crate is a part of [kcol](https://docs.rs/kcol), and makes no promise of compatibility on its own.
//!
//! A node holds the boxes of up to eight children, each another node or one prism, so one vector tests them all. The
//! same tree serves spheres, rays and sweeps, at any radius and scale.

mod along;
mod binary;
mod entrance;
mod nearest;
mod overlap;
mod stack;
mod wave;
mod widen;

pub use along::Segment;
use entrance::Entrance;
use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8};
use kcol_math::{Aabb, Boxes, LANES, Vec3};
pub use wave::Queue;

/// A child as a node names it: a later node or a prism. Its low bits are clear, for a walk to put a query's number in.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Child(u32);

impl Child {
    const ROOT: Self = Self(0);
    /// In a lane whose box is empty.
    const UNUSED: Self = Self(u32::MAX);
    const PRISM: u32 = 1 << 31;
    const SHIFT: u32 = Boxes::MOST.ilog2();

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
            (low[lane], high[lane]) = (bounds.min[axis], bounds.max[axis]);
        }
    }

    fn bounds(&self) -> Aabb {
        (0..LANES).fold(Aabb::EMPTY, |all, lane| all.union(self.bounds_of(lane)))
    }
}

/// A tree of the boxes of prisms.
#[derive(Clone, Debug)]
pub struct Bvh {
    /// The root is first.
    nodes: Vec<Node>,
    /// The most children that a depth-first walk can have waiting.
    most_waiting: usize,
    /// Whether a prism can be met more than once.
    has_pieces: bool,
    entrance: Box<Entrance>,
}

impl Bvh {
    /// The most prisms in a tree, counting each piece of one.
    pub const MAX_PRISMS: usize = 1 << (31 - Child::SHIFT);

    /// Builds the tree of prisms and their finite boxes. A prism may come several times in a row, as pieces.
    pub fn new(boxes: &[(u32, Aabb)]) -> Self {
        assert!(boxes.len() <= Self::MAX_PRISMS);
        let (nodes, most_waiting) = widen::widen(&binary::build(boxes));
        Self {
            entrance: Entrance::new(&nodes),
            nodes,
            most_waiting,
            has_pieces: boxes.windows(2).any(|pair| pair[0].0 == pair[1].0),
        }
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
        Self { entrance: Entrance::new(&nodes), nodes, ..*self }
    }

    /// The bytes that it holds.
    pub fn size_in_bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<Node>() + size_of::<Entrance>()
    }
}
