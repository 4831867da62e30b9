//! KCL files, decoded: the same data and native numbers, whichever dialect they came from.

mod copies;
mod detect;
mod dialect;
mod error;
mod grid;
mod number;
mod octree;
mod read;
mod read_octree;
mod structure;
mod validate;
mod write;
mod write_octree;

use std::mem;

pub use detect::{dialect_of, is_kcl};
pub use dialect::{Dialect, Layout};
pub use error::{KclFault, ReadError, WriteError};
pub use grid::{Cube, Grid};
use kcol_core::{Aabb, Prism, Vec3};
pub use number::Number;
pub use octree::{Octree, OctreeNode};

/// The most prisms in one model. A list's entries have 16 bits, and one value ends the list.
pub const MAX_PRISMS: usize = 0xFFFF;
/// The most positions, and the most normals, that one model's prisms can name.
pub const MAX_VECTORS: usize = 0x1_0000;
/// The most entries in one file's lists, counting a shared list once for each key that names it.
pub const MAX_LISTED: u64 = 1 << 28;

/// A whole KCL file.
#[derive(Clone, Debug, PartialEq)]
pub struct Kcl {
    /// How it is stored: one of [`Dialect::ALL`].
    pub dialect: Dialect,
    /// One model in version 1, and one or more in version 2.
    pub models: Vec<Model>,
    /// Which model covers which part of the world. Version 2 needs it, and version 1 ignores it.
    pub partition: Option<Partition>,
}

impl Kcl {
    /// Every prism in order of its number, which counts on from model to model.
    pub fn prisms(&self) -> impl Iterator<Item = Prism> + '_ {
        self.models.iter().flat_map(Model::iter_prisms)
    }

    /// Each model, with the number of its first prism.
    pub fn numbered_models(&self) -> impl Iterator<Item = (&Model, u32)> {
        self.models.iter().scan(0, |next, model| Some((model, mem::replace(next, *next + model.prisms.len() as u32))))
    }

    /// The number of prisms in all models.
    pub fn prism_count(&self) -> usize {
        self.models.iter().map(|model| model.prisms.len()).sum()
    }
}

/// Prisms, and the octree that finds them.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// How far each prism extends behind its face.
    pub thickness: f32,
    /// The radius as the header stores it, which may be 0. See [`Self::radius_limit`].
    pub sphere_radius: Option<f32>,
    /// The prisms' first corners. One that no prism uses may be anything: wkclt keeps its signature here.
    pub positions: Vec<Vec3>,
    /// The prisms' face and edge normals.
    pub normals: Vec<Vec3>,
    /// The prisms.
    pub prisms: Vec<PrismRecord>,
    /// Which prisms are near each point.
    pub octree: Octree,
}

impl Model {
    /// The prism at `index`, with its position and normals looked up.
    #[inline]
    pub fn prism(&self, index: usize) -> Prism {
        let record = &self.prisms[index];
        let normal = |index: u16| self.normals[usize::from(index)];
        Prism {
            corner: self.positions[usize::from(record.position)],
            normal: normal(record.normal),
            edge_normals: record.edge_normals.map(normal),
            height: record.height,
            attribute: record.attribute,
        }
    }

    /// Every prism, in order.
    pub fn iter_prisms(&self) -> impl ExactSizeIterator<Item = Prism> + '_ {
        (0..self.prisms.len()).map(|index| self.prism(index))
    }

    /// Removes the prisms for which `keep` is false, from the octree too, and renumbers the rest.
    pub fn retain_prisms(&mut self, keep: impl FnMut(&PrismRecord) -> bool) {
        let kept: Vec<bool> = self.prisms.iter().map(keep).collect();
        let new_number = prefix_sums(kept.iter().copied());
        let entries = &mut self.octree.entries;
        let new_place = prefix_sums(entries.iter().map(|&prism| kept[usize::from(prism)]));
        for node in &mut self.octree.nodes {
            if let OctreeNode::Leaf { start, len } = *node {
                let [start, end] = [start, start + len].map(|place| new_place[place as usize]);
                *node = OctreeNode::Leaf { start, len: end - start };
            }
        }
        entries.retain(|&prism| kept[usize::from(prism)]);
        entries.iter_mut().for_each(|prism| *prism = new_number[usize::from(*prism)] as u16);
        self.prisms = self.prisms.iter().zip(kept).filter_map(|(&prism, kept)| kept.then_some(prism)).collect();
        debug_assert_eq!(self.octree.validate(self.prisms.len()), Ok(()));
    }

    /// The largest radius for which one leaf's list is complete, or `None` if the lists have no margin.
    #[inline]
    pub fn radius_limit(&self) -> Option<f32> {
        self.sphere_radius.filter(|&radius| radius > 0.0)
    }
}

/// The exclusive prefix sums of `flags`, followed by their total.
fn prefix_sums(flags: impl Iterator<Item = bool>) -> Vec<u32> {
    let running = flags.scan(0, |count, set| {
        *count += u32::from(set);
        Some(*count)
    });
    std::iter::once(0).chain(running).collect()
}

/// A prism as a file stores it, with indices into its model's tables.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PrismRecord {
    /// The distance from the first corner to the opposite edge.
    pub height: f32,
    /// The first corner.
    pub position: u16,
    /// The face's normal.
    pub normal: u16,
    /// The normals of the edges CA, AB and BC.
    pub edge_normals: [u16; 3],
    /// The surface's type and flags.
    pub attribute: u16,
}

/// Version 2's octree of models.
///
/// In real files it can disagree with the models, so queries try every model, and reading does not validate it.
#[derive(Clone, Debug, PartialEq)]
pub struct Partition {
    /// The world's box, with any padding.
    pub bounds: Aabb,
    /// For each axis, log2 of the length of the box that the cells halve. It starts at `bounds.min`.
    pub size_log2: [u32; 3],
    /// Blocks of eight cells, x varying fastest, then y, then z. The first block is the whole world.
    pub cells: Vec<PartitionCell>,
}

impl Partition {
    /// The partition of `bounds` that gives all of it to model 0.
    pub fn whole(bounds: Aabb) -> Self {
        let log2 = |length: f32| (length.ceil() as u32).checked_next_power_of_two().map_or(32, u32::ilog2);
        Self { bounds, size_log2: bounds.size().to_array().map(log2), cells: vec![PartitionCell::Model(0); 8] }
    }
}

/// An eighth of a box in a [`Partition`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartitionCell {
    /// No model is here.
    Empty,
    /// This model is here.
    Model(u32),
    /// The cell is cut in eight.
    Split {
        /// Where the eight start in [`Partition::cells`]: a later block than this cell's.
        first: u32,
    },
}
