//! The broad phase of kcol: sweep and prune.
//!
//! This crate is a part of [kcol](https://docs.rs/kcol), and makes no promise of compatibility on its own.
//!
//! Sweep and prune sorts boxes along one axis, here Z, and tests each box only against those that start before it
//! ends. A [`BroadPhase`] adds three things:
//!
//! - It indexes a *fat box*, slightly larger than the caller's, so that a small move leaves the index unchanged.
//! - It groups boxes by size into *tiers*, so that a few long boxes do not lengthen every query.
//! - It partitions each tier into *bands* along X, each with its own sorted arrays, so that a wide scene does not
//!   test every box against a whole row of others.

mod band;
mod bounds;
mod broad_phase;
mod columns;
mod index;
mod lazy;
mod proxy;
#[cfg(test)]
mod tests;
mod tier;
#[cfg(test)]
mod validate;

pub use bounds::{Bounds, Layers};
pub use broad_phase::{BroadPhase, Handle};

/// `Vec::retain` without its branch, which would mispredict here.
#[inline]
fn retain_branchless(keys: &mut Vec<u64>, keeps: impl Fn(u64) -> bool) {
    let mut kept = 0;
    for at in 0..keys.len() {
        let key = keys[at];
        keys[kept] = key;
        kept += usize::from(keeps(key));
    }
    keys.truncate(kept);
}
