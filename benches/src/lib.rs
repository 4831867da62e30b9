//! Benchmarks of kcol beside its peers.
//!
//! | command, after `cargo run --release -p kcol-benches --bin` | shows |
//! | --- | --- |
//! | `compare` | kcol beside KCol's own algorithm and parry, and with features, Jolt and Embree |
//! | `scaling` | how cost grows with the mesh and the radius |
//! | `ablation` | what the index, grouping, batching and SIMD each contribute |
//!
//! A [`Course`] holds a mesh, its queries and its peers, and gives the [`Row`]s to time. Each row has several
//! [`Side`]s that do the same work, and that must find nearly the same count.

pub mod chart;
mod course;
pub mod meshes;
pub mod passes;
pub mod peers;
mod queries;
pub mod rows;
pub mod table;
mod timing;

pub use course::{Course, CourseArgs, Game};
pub use queries::{Queries, QueryCounts, Segment};
pub use rows::Row;
pub use timing::{Pass, RowResult, Side, Timing, ensure_agreement, time_interleaved, timed};
