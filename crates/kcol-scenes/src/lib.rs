//! The demo course, the maze and the race of kcol.
//!
//! This crate is a part of [kcol](https://docs.rs/kcol), and makes no promise of compatibility on its own.
