//! KCL, archive, OBJ and glTF files for kcol.
//!
//! This crate is a part of [kcol](https://docs.rs/kcol), and makes no promise of compatibility on its own.

mod bytes;
pub mod kcl;
pub mod kmp;

pub use kcl::{Cell, Cube, Dialect, Grid, Kcl, Layout, Model, Node, Number, Octree, Partition, PrismRecord};
