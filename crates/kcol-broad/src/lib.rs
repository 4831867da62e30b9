//! The Z-sorted broad phase of kcol.
//!
//! This crate is a part of [kcol](https://docs.rs/kcol), and makes no promise of compatibility on its own.
//!
//! A [`BroadPhase`] keeps each box beside a slightly larger *fat* one, and indexes only the fat boxes. The index
//! sorts them into *tiers* by size, cuts each tier into *bands* along X, and keeps each band in order of Z.

mod band;
mod bounds;
mod broad_phase;
mod index;
mod lazy;
mod proxy;
#[cfg(test)]
mod tests;
mod tier;

pub use bounds::{Bounds, Layers};
pub use broad_phase::{BroadPhase, Handle};

/// `Vec::retain` without its branch, which could not be predicted here.
#[inline]
fn retain(keys: &mut Vec<u64>, keeps: impl Fn(u64) -> bool) {
    let mut kept = 0;
    for at in 0..keys.len() {
        let key = keys[at];
        keys[kept] = key;
        kept += usize::from(keeps(key));
    }
    keys.truncate(kept);
}
