//! Sphere queries, casts and sliding against one mesh, under the default rules or the game's.
//!
//! This crate is a part of [kcol](https://docs.rs/kcol), and makes no promise of compatibility on its own.

mod any_mesh;
mod capsule;
mod cast;
mod character;
mod contacts;
mod game;
mod hit;
mod mesh;
mod pipeline;
mod query;
pub mod reference;
mod response;
pub mod slide;

pub use any_mesh::AnyMesh;
pub use capsule::{Capsule, Overlap};
pub use cast::{Cast, MIN_CASTS_PER_TASK};
pub use character::{Character, InBody};
pub use contacts::Contacts;
pub use game::{GameCache, GameMesh};
pub use hit::{Hit, Impact};
use kcol_core::{Error, Mask, Result, Sphere, Surfaces};
pub use kcol_narrow::{Contact, Feature};
use kcol_source::Source;
pub use mesh::{Face, Mesh, Nearest, PrismCache, Settings};
pub use query::{Batch, Query};
pub use response::Response;
pub use slide::Slide;
