//! Builds the octree of a KCL file, for kcol.
//!
//! This crate is a part of [kcol](https://docs.rs/kcol), and makes no promise of compatibility on its own.
