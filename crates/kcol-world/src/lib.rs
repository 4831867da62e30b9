//! A course with bodies and moving meshes on it.
//!
//! This crate is a part of [kcol](https://docs.rs/kcol), and makes no promise of compatibility on its own.
//!
//! [`World::step_with`], in `step`, runs these in order:
//!
//! 1. `movement` takes each body to its goal with `kcol-mover`. Its `scene` is the course and the objects in
//!    `static_geometry`.
//! 2. `pairs` asks the broad phase for the pairs of bodies whose boxes overlap.
//! 3. `body_pair` finds one contact for each pair, with `hitbox_search`.
//! 4. `solver` turns those contacts into a correction for each body.
//! 5. `movement` applies the corrections, again testing against the meshes.

mod arena;
mod body;
mod body_cache;
mod body_entry;
mod body_pair;
mod capsules;
mod cast_all;
mod casts;
mod character;
mod hitbox_search;
mod ids;
mod movement;
mod object;
mod object_entry;
mod outcome;
mod overlaps;
mod pairs;
mod path_bounds;
mod placement;
mod scene;
mod sleep;
mod slide;
mod solver;
mod static_geometry;
mod step;
#[cfg(test)]
mod tests;
mod world;

pub use body::{Body, Kind, Motion, Shape};
pub use casts::{Hit, Targets};
pub use ids::{BodyId, ObjectId};
pub use object::Object;
pub use outcome::{Event, Outcome, Part, Phase, Report, Touch};
pub use overlaps::Overlap;
pub use slide::Slide;
pub use world::World;
