//! Encodes a source's triangles as a KCL in memory: prisms, shared vectors, models and octrees.
//!
//! Authoring writes the result to a file, and the game's rules query it.
//!
//! This crate is a part of kcol, and makes no promise of compatibility on its own.

mod assemble;
mod encode;
mod merge;
pub mod octree;
mod recipe;

pub use assemble::{Assembly, assemble};
pub use merge::tolerances;
pub use recipe::Recipe;
