//! A course with bodies and moving meshes on it.
//!
//! This crate is a part of [kcol](https://docs.rs/kcol), and makes no promise of compatibility on its own.

mod body;
mod bump;
mod casts;
mod deepest;
mod object;
mod outcome;
mod overlap;
mod scenery;
mod step;
mod sweep;
mod tester;
mod travel;
mod world;

pub use body::{Body, BodyId, Kind, Motion, Shape};
pub use casts::{Hit, Slide, Targets};
pub use object::{Object, ObjectId};
pub use outcome::{Event, Outcome, Part, Phase, Report, Touch};
pub use world::World;
