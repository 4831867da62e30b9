//! The wide box tree that finds the prisms near a query, for kcol.
//!
//! This crate is a part of [kcol](https://docs.rs/kcol), and makes no promise of compatibility on its own.
//!
//! A node holds the boxes of up to eight children, each another node or one prism, so one vector tests them all. The
//! same tree serves spheres, rays and sweeps, at any radius and scale, and names each prism once.

mod along;
mod binary;
mod nearest;
mod overlap;
mod widen;

pub use along::Segment;
use kcol_math::{Aabb, LANES, Vec3};
pub use overlap::{BOXES_AT_ONCE, Queue};

/// Marks a child as a prism. Without it, a child is the index of a later node.
const PRISM: u32 = 1 << 31;

/// The child in an unused lane, whose box is empty.
const UNUSED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
struct Node {
    /// For each axis, the children's lowest coordinates and then their highest.
    planes: [[[f32; LANES]; 2]; 3],
    children: [u32; LANES],
}

impl Node {
    const EMPTY: Self =
        Self { planes: [[[f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]]; 3], children: [UNUSED; LANES] };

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

/// A tree of the boxes of up to 2^26 prisms.
#[derive(Clone, Debug)]
pub struct Bvh {
    /// The root is first.
    nodes: Vec<Node>,
    /// The most children that a depth-first walk can have waiting.
    most_waiting: usize,
}

impl Bvh {
    /// Builds the tree of `boxes`, which are finite or empty. A prism with an empty box is left out.
    pub fn new(boxes: &[Aabb]) -> Self {
        widen::widen(&binary::build(boxes))
    }

    /// The same tree, around other boxes for the same prisms.
    #[must_use]
    pub fn refitted(&self, box_of: impl Fn(u32) -> Aabb) -> Self {
        let mut nodes = self.nodes.clone();
        for index in (0..nodes.len()).rev() {
            for (lane, child) in nodes[index].children.into_iter().enumerate().filter(|&(_, child)| child != UNUSED) {
                let bounds = if child & PRISM == 0 { nodes[child as usize].bounds() } else { box_of(child & !PRISM) };
                nodes[index].set_bounds(lane, bounds);
            }
        }
        Self { nodes, most_waiting: self.most_waiting }
    }

    /// The bytes that it holds.
    pub fn size_in_bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<Node>()
    }
}
