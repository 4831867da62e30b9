//! Fast, exact sphere queries against triangle meshes and Mario Kart KCL files.
//!
//! ```no_run
//! use kcol::{Contacts, Mesh, Query, Sphere};
//!
//! let mesh = Mesh::open("course.kcl")?;
//! let query = Query::still(Sphere::new([1200.0, 1040.0, -300.0], 50.0));
//! for contact in mesh.contacts(query, &mut Contacts::new()) {
//!     println!("{contact:?}");
//! }
//! # Ok::<(), kcol::Error>(())
//! ```
//!
//! | to | use |
//! | --- | --- |
//! | find what spheres touch, in any mesh | [`Mesh::contacts`], [`Mesh::group`], [`Mesh::batch`] |
//! | get Mario Kart Wii's own answers, to the bit | [`GameMesh`] |
//! | turn contacts into one push | [`Mesh::response`] |
//! | look ahead, or move without tunnelling | [`Mesh::cast`], [`Mesh::slide`] |
//! | run many bodies and moving platforms | [`world`], or [`broad`] on its own |
//! | build, export and check KCL files | [`author`] |
//!
//! Points go in as anything that converts to `[f32; 3]`, and come out as `[f32; 3]`. No answer depends on the
//! processor, the number of threads or how queries are batched. A query with a negative radius, or with a number that
//! is NaN or beyond [`Sphere::LIMIT`], touches nothing.

pub mod author;
pub mod broad;
mod cast;
mod contacts;
mod engine;
mod error;
mod game;
mod mask;
mod mesh;
mod query;
mod slide;
mod source;
mod surfaces;
#[doc(hidden)]
pub mod twin;
pub mod world;

pub use cast::{Cast, Hit, Impact};
pub use contacts::Contacts;
pub use error::*;
pub use game::{GameCache, GameMesh};
pub use kcol_math::Sphere;
pub use kcol_narrow::{Contact, Feature};
pub use mask::Mask;
pub use mesh::{Mesh, Nearest, PrismCache, Settings};
pub use query::{Batch, Query};
pub use slide::Slide;
pub use source::*;
pub use surfaces::{Response, Surfaces};

/// Runs the examples in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/queries.md")]
#[doc = include_str!("../../../docs/world.md")]
#[doc = include_str!("../../../docs/broad-phase.md")]
struct Manual;
