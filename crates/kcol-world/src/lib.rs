//! Characters, and a course with bodies and moving meshes on it.
//!
//! This crate is a part of kcol, and makes no promise of compatibility on its own.
//!
//! [`World::step_with`], in `step`, runs these in order:
//!
//! 1. `movement` takes each body to its goal, against the course and the objects in `static_geometry`. `proof` guesses
//!    where eight bodies end, and proves their moves clear. Any other move goes to `kcol-mover`, through `substeps`.
//! 2. The broad phase lists the pairs of bodies whose boxes overlap.
//! 3. `impacts` stops each fast body at the first that is in its way, and `pairs` finds one contact for each other pair.
//! 4. `solver` turns those contacts into a correction for each body.
//! 5. `movement` applies the corrections, again testing against the meshes.
//! 6. `visits` lists who has entered and left triggers and zones, and `carry` what each body takes into the next step.

mod arena;
mod body;
mod body_entry;
mod body_obstacles;
mod carry;
mod character;
mod impacts;
mod log;
mod movement;
mod object;
mod object_entry;
mod outcome;
mod pairs;
mod proof;
mod rotation;
mod route;
mod scene;
mod shape;
mod sleep;
mod solver;
mod static_geometry;
mod step;
mod substeps;
mod visits;
mod world;

pub use body::{Body, Motion};
pub use character::{Character, InBody};
pub use kcol_broad::Kind;
use kcol_query::{BodyId, ObjectId, Part, Targets, Touch};
pub use object::Object;
pub use outcome::{Outcome, Phase, Report};
pub use shape::Shape;
pub use visits::Event;
pub use world::World;
