//! Meshes under the default rules, and the queries that any scene answers.
//!
//! This crate is a part of kcol, and makes no promise of compatibility on its own.

mod cast;
mod filter;
mod mesh;
mod part;
pub mod reference;
mod results;
pub mod scene;

pub use cast::Cast;
pub use filter::{Filter, Targets};
use kcol_core::{Capsule, Error, Mask, Result, Sphere, Surfaces};
pub use kcol_pipeline::{Batch, Contact, Contacts, Query, Response};
use kcol_source::Source;
pub use mesh::{Face, Mesh, PrismCache, Settings};
pub use part::{BodyId, FaceId, ObjectId, Part};
pub use results::{Hit, Slide, Touch};
pub use scene::Scene;
