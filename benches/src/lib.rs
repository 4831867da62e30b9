//! Benchmarks of kcol beside its peers.
//!
//! | command, after `cargo run --release -p kcol-benches --bin` | shows |
//! | --- | --- |
//! | `compare` | kcol beside KCol's own algorithm and parry, and with features, Jolt, Embree and rapier |
//! | `sequence` | the game's layer on recorded calls, in Rust and through C, beside KCol's own algorithm |
//! | `frames` | whole frames of many karts or fast balls, and with features, the same in rapier and Box3D |
//! | `crowds` | how the cost of a step grows with the bodies, in scenes that could make it quadratic |
//! | `world_rays` | rays among many bodies or objects, beside those against the course alone |
//! | `broad` | the broad phase beside parry's tree |
//! | `command` | a million rows through `kcol query` and `kcol cast` |
//! | `scaling` | how cost grows with the mesh and the radius |
//! | `ablation` | what the index, grouping, batching and SIMD each contribute |
//!
//! A [`Course`] holds a mesh, its queries and its peers, and gives the [`Row`]s to time. Each row has several
//! [`Side`]s that do the same work, and that must find nearly the same count.

pub mod balls;
pub mod chart;
mod course;
pub mod frames;
pub mod meshes;
pub mod peers;
pub mod rows;
pub mod table;
mod timing;

pub use course::{Course, CourseArgs, Game};
pub use kcol_scenes::workload::calls::Pass;
pub use kcol_scenes::workload::{Queries, QueryCounts, Segment};
pub use rows::{Family, Row};
pub use timing::{RowResult, Side, Timing, ensure_agreement, time_interleaved, timed};
