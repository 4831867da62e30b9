//! Builds the octree of a KCL file, and finds the holes in one, for kcol.
//!
//! The game tries only the prisms of the one leaf that holds a sphere's centre, so each leaf must list every prism
//! that can be reached from anywhere in its cube. [`Reach`] decides that, for the builder and the checker alike.
//!
//! This crate is a part of [kcol](https://docs.rs/kcol), and makes no promise of compatibility on its own.

mod build;
mod convex;
mod holes;
mod partition;
mod phantom;
mod reach;
mod region;
mod split;
mod triangle;
mod witness;

pub use build::{BuildError, MAX_SPAN, build};
pub use holes::{Hole, TooIntricate, holes};
pub use partition::{MODEL_PRISMS, partition};
pub use phantom::{Phantom, phantom};
pub use reach::{Margins, Reach};
pub use region::Region;
pub use split::LEAF_SIZE;
