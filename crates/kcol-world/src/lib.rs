//! A course with bodies and moving meshes on it.
//!
//! This crate is a part of [kcol](https://docs.rs/kcol), and makes no promise of compatibility on its own.
//!
//! [`World::step_with`], in `step`, runs these in order:
//!
//! 1. `movement` takes each body to its goal. It uses `mesh_collider` for discrete tests and `sweep` for continuous
//!    ones, against the course and the objects in `static_geometry`.
//! 2. The broad phase lists the pairs of bodies whose boxes overlap.
//! 3. `body_pair` finds one contact for each pair, with `hitbox_search`.
//! 4. `solver` turns those contacts into a correction for each body.
//! 5. `movement` applies the corrections, again testing against the meshes.

mod body;
mod body_pair;
mod cast_all;
mod casts;
mod hitbox_search;
mod mesh_collider;
mod movement;
mod object;
mod outcome;
mod overlaps;
mod slide;
mod solver;
mod static_geometry;
mod step;
mod sweep;
mod world;

pub use body::{Body, BodyId, Kind, Motion, Shape};
pub use casts::{Hit, Targets};
pub use object::{Object, ObjectId};
pub use outcome::{Event, Outcome, Part, Phase, Report, Touch};
pub use overlaps::Overlap;
pub use slide::Slide;
pub use world::World;
