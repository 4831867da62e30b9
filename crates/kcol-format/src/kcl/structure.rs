//! The offsets and constants that the reader and the writer share.

use super::Layout;

/// Offsets within a model's header.
pub mod model_header {
    pub const POSITIONS: usize = 0x00;
    pub const NORMALS: usize = 0x04;
    pub const PRISMS: usize = 0x08;
    pub const OCTREE: usize = 0x0C;
    pub const THICKNESS: usize = 0x10;
    pub const ORIGIN: usize = 0x14;
    pub const MASKS: usize = 0x20;
    pub const SHIFTS: usize = 0x2C;
    pub const RADIUS: usize = 0x38;
}

/// Offsets within version 2's file header.
pub mod file_header {
    pub const PARTITION: usize = 0x04;
    pub const MODEL_TABLE: usize = 0x08;
    pub const MODEL_COUNT: usize = 0x0C;
    pub const MIN: usize = 0x10;
    pub const MAX: usize = 0x1C;
    pub const SIZE_LOG2: usize = 0x28;
    pub const SIZE: usize = 0x38;
}

/// Version 2's first bytes, in either byte order.
pub const MAGIC: [u8; 4] = [2, 2, 0, 0];
/// Set in an octree key that leads to a list, and in a partition key that names a model.
pub const LEAF_BIT: u32 = 0x8000_0000;
/// The partition key of a cell with no model.
pub const EMPTY_CELL: u32 = 0xC000_0000;
/// A list begins this many bytes after the place that its key names.
pub const LIST_SKIP: usize = 2;

impl Layout {
    pub(super) const fn header_size(&self) -> usize {
        if self.has_radius() { 0x3C } else { 0x38 }
    }

    pub(super) const fn prism_size(&self) -> usize {
        if self.version_2 { 20 } else { 16 }
    }

    /// The number that lists give the first prism. One less ends a list, and the prisms' offset is that of prism 0.
    pub(super) const fn first_prism(&self) -> u16 {
        if self.version_2 { 0 } else { 1 }
    }

    pub(super) const fn list_end(&self) -> u16 {
        self.first_prism().wrapping_sub(1)
    }

    /// How far before the first prism the header points.
    pub(super) const fn prism_bias(&self) -> usize {
        self.first_prism() as usize * self.prism_size()
    }
}
