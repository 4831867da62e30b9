//! The Z-sorted broad phase of kcol.
//!
//! This crate is a part of [kcol](https://docs.rs/kcol), and makes no promise of compatibility on its own.
