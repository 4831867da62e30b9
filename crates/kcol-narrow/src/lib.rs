//! The prism store and the tests of one shape against prisms, for kcol.
//!
//! This crate is a part of [kcol](https://docs.rs/kcol), and makes no promise of compatibility on its own.
