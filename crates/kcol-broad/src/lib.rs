//! The broad phase of kcol: sweep and prune.
//!
//! This crate is a part of kcol, and makes no promise of compatibility on its own.
//!
//! Sweep and prune sorts boxes along one axis, here Z, and tests each box only against those that start before it
//! ends. From the bottom up:
//!
//! - A `block` is eight boxes that are neighbours in that order, and is tested against another all at once.
//! - A `tier` holds boxes of similar size in *columns* along Z, so that a wide or tall scene does not test every box
//!   against a whole slab of others. An `index` is the tiers of some boxes, and is built from nothing by radix sort.
//! - [`SweepAndPrune`] has two indices. One holds what moves, and is built in each frame. The other holds what stays
//!   within its *fat box*, and keeps its pairs. A pile that has too many pairs to list goes to `crowd`.
//! - A [`Ray`] takes a BVH of each index in place of its columns.
//! - [`BroadPhase`] adds handles and ids, for callers outside kcol. Its `pair_list` is patched when few boxes change.

mod block;
mod bounds;
mod broad_phase;
mod crowd;
mod index;
mod lazy;
mod pair_list;
mod proxy;
mod ray;
mod sort;
mod sweep_and_prune;
#[cfg(test)]
mod tests;
mod tier;

pub use bounds::{Bounds, Kind, Layers};
pub use broad_phase::{BroadPhase, Handle};
pub use proxy::Proxy;
pub use ray::Ray;
pub use sweep_and_prune::SweepAndPrune;
