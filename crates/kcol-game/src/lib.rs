//! Mario Kart Wii's collision layer: checks against a course and its mesh objects, with the game's caches and log.
//!
//! This crate is a part of [kcol](https://docs.rs/kcol), and makes no promise of compatibility on its own.
//!
//! The order of every operation matters, and so does which of them are fused.

mod cache;
mod check;
mod collision;
mod course;
mod log;
mod object;
mod pose;
mod search;
mod snapshot;
mod tally;

pub use check::Check;
pub use collision::{Collision, Deepest, Ride, SoftWall};
pub use course::Course;
pub use log::{Log, LogEntry};
pub use object::Object;
pub use pose::Pose;
pub use search::Square;
pub use snapshot::{ObjectSnapshot, Snapshot};
