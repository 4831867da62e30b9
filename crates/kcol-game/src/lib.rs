//! The game's rules: a mesh that answers as Mario Kart Wii does, and the checks of its collision layer.
//!
//! This crate is a part of kcol, and makes no promise of compatibility on its own.
//!
//! The order of every operation matters, and so does which of them are fused.

mod check;
mod collision;
mod course;
mod log;
mod mesh;
mod object;
mod pose;
pub mod reference;
mod search;
mod state;
mod tally;

pub use check::Check;
pub use collision::{Collision, Deepest, PushBox, Ride, SoftWall};
pub use course::Course;
pub use log::{Log, LogEntry, Origin};
pub use mesh::{GameCache, GameMesh};
pub use object::ObjectState;
pub use pose::Pose;
pub use search::Square;
