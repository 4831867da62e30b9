//! Builds the octree of a KCL file, and finds the holes in one.
//!
//! The game tests only the prisms of the one leaf that holds a sphere's centre, so each leaf must list every prism
//! that a sphere centred anywhere in its cube can touch. [`ContactVolume`] decides that, for both the builder and the
//! checker. A leaf that omits such a prism has a *hole*.

mod aabb64;
mod build;
mod contact_volume;
mod convex;
mod holes;
mod partition;
mod phantom;
mod split;
mod triangle;
mod validate;
mod witness;

pub use aabb64::Aabb64;
pub use build::build;
pub use contact_volume::{ContactVolume, Margins};
pub use holes::{Hole, holes};
pub use partition::{MODEL_PRISMS, partition};
pub use phantom::{Phantom, phantom};
pub use split::LEAF_SIZE;
pub use validate::{validate_octree, validate_partition};
