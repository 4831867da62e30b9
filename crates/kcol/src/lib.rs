//! Fast collision of spheres, capsules and rays with triangle meshes, and Mario Kart's KCL files.
//!
//! ```no_run
//! use kcol::{Cast, Mesh, Sphere};
//!
//! let level = Mesh::open("level.glb")?;
//! let ball = Sphere::new([0.0, 2.0, 0.0], 0.5);
//! println!("{:?}", level.slide(Cast::sweep(ball, [3.0, -1.0, 0.0])).position);
//! # Ok::<(), kcol::Error>(())
//! ```
//!
//! | to | use |
//! | --- | --- |
//! | cast, find overlaps, or move without tunnelling, on a [`Mesh`] or in a world | [`Scene`] |
//! | walk, climb stairs and jump | [`Character`] |
//! | run many bodies and moving platforms | [`world`], or [`broad`] on its own |
//! | find what many spheres touch, at the greatest speed | [`Mesh::contacts`], [`Mesh::group`], [`Mesh::batch`] |
//! | get Mario Kart Wii's own answers, to the bit | [`GameMesh`] |
//! | simulate a kart, with the game's caches, log and moving objects | [`game`] |
//! | build, export and check KCL files | [`author`] |
//!
//! Points go in as anything that converts to `[f32; 3]`, and come out as `[f32; 3]`. No answer depends on the processor
//! or the number of threads, and under the default rules none depends on how queries are batched. A query with a negative
//! radius, or with a number that is NaN or beyond [`Sphere::LIMIT`], touches nothing.

pub mod author;
pub mod broad;
pub mod game;
pub mod world;

pub use kcol_core::threads::on_this_thread;
pub use kcol_core::{Capsule, Error, ErrorKind, Mask, Result, Sphere, Surfaces, printable};
pub use kcol_game::{GameCache, GameMesh};
pub use kcol_pipeline::{AnyMesh, Batch, Contact, ContactMode, Contacts, Feature, Query, Response};
pub use kcol_query::{Cast, Face, FaceId, Filter, Hit, Mesh, PrismCache, Scene, Settings, Slide, Touch};
pub use kcol_source::{Dialect, Name, OpenOptions, Prefer, Source};
pub use kcol_world::Character;

/// The plain slow versions of the queries, for kcol's own tests and benchmarks. They are no part of its API.
#[doc(hidden)]
pub mod reference {
    pub use kcol_game::reference::*;
    pub use kcol_pipeline::reference::InstructionSet;
    pub use kcol_query::reference::*;
}

/// The name of the SIMD instruction set that queries use on this processor. No answer depends on it.
pub fn instruction_set() -> &'static str {
    reference::InstructionSet::all()[0].name
}

/// Runs the examples in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/tutorial.md")]
#[doc = include_str!("../../../docs/queries.md")]
#[doc = include_str!("../../../docs/contacts.md")]
#[doc = include_str!("../../../docs/simulators.md")]
#[doc = include_str!("../../../docs/world.md")]
#[doc = include_str!("../../../docs/character.md")]
#[doc = include_str!("../../../docs/play.md")]
#[doc = include_str!("../../../docs/broad-phase.md")]
struct Manual;
