//! KCL, archive, OBJ and glTF files for kcol: bytes in and data out. It knows nothing of queries or of the file system.
//!
//! This crate is a part of kcol, and makes no promise of compatibility on its own.

pub mod archive;
mod bytes;
pub mod flags;
#[cfg(feature = "gltf")]
pub mod gltf;
pub mod kcl;
pub mod kmp;
pub mod named;
pub mod obj;
mod sniff;
pub mod table;
pub mod text;

pub use kcl::{
    Cube, Dialect, Grid, Kcl, Layout, Model, Number, Octree, OctreeNode, Partition, PartitionCell, PrismRecord,
};
pub use sniff::FileFormat;
