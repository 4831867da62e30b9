//! The demo course, the maze, the race and the benchmarks' queries of kcol.
//!
//! This crate is a part of kcol, and makes no promise of compatibility on its own.

mod course;
mod demo;
pub mod maze;
pub mod race;
pub mod workload;

pub use course::{Course, Waypoint};
pub use demo::demo_course;
