//! What vector code shares: its width, storage with room to spare, and picking lanes out and packing them together.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8};

/// How many things a stage works on at once.
pub const LANES: usize = 8;

/// `[a, b, ...]`, with an item for each lane. The closure of `array::map` is not always inlined, and then loses the
/// instruction set.
#[macro_export]
macro_rules! each_lane {
    ($lane:ident => $value:expr) => {
        $crate::each_lane!(@ $lane, $value, 0 1 2 3 4 5 6 7)
    };
    (@ $lane:ident, $value:expr, $($number:literal)*) => {
        [$({ let $lane: usize = $number; $value }),*]
    };
}

/// Each lane's own number.
#[inline(always)]
pub fn lane_numbers<S: Simd>(simd: S) -> u32x8<S> {
    each_lane!(lane => lane as u32).simd_into(simd)
}

/// The first `count` lanes, or all of them.
#[inline(always)]
pub fn first_lanes<S: Simd>(simd: S, count: usize) -> mask32x8<S> {
    lane_numbers(simd).cast_signed().simd_lt(count.min(LANES) as i32)
}

/// How many lanes are set.
#[inline(always)]
pub fn count<S: Simd>(lanes: mask32x8<S>) -> usize {
    lanes.to_bitmask().count_ones() as usize
}

/// The vector's worth of items from `at` on.
#[inline(always)]
pub fn window<T>(items: &mut [T], at: usize) -> &mut [T; LANES] {
    // The narrower index cannot overflow, which spares a check in every hot loop.
    let at = at as u32 as usize;
    (&mut items[at..at + LANES]).try_into().expect("the range is a vector long")
}

/// Writes the `keep` lanes of `values` at `to[at..]` without a branch, and overwrites up to [`LANES`] places.
#[inline(always)]
pub fn append<S: Simd>(to: &mut [u32], at: usize, values: u32x8<S>, keep: mask32x8<S>) {
    *window(to, at) = values.compress(keep).into();
}

/// The items that eight indices name, with one check of bounds for them all.
#[inline(always)]
pub fn pick<'a, S: Simd, T>(simd: S, items: &'a [T], indices: &[u32; LANES]) -> [&'a T; LANES] {
    let len = u32::try_from(items.len()).unwrap_or(u32::MAX);
    assert!(u32x8::simd_from(simd, *indices).simd_lt(len).all_true(), "an index is out of bounds");
    // SAFETY: every index has just been checked against the length.
    each_lane!(lane => unsafe { items.get_unchecked(indices[lane] as usize) })
}

/// Storage that only grows, so that vector code can write whole lanes past the end of what it keeps.
#[derive(Clone, Debug, Default)]
pub struct Column<T>(Vec<T>);

impl<T: Copy + Default> Column<T> {
    /// All of the storage, after making sure that there is at least `len`. What it held is kept.
    #[inline(always)]
    pub fn at_least(&mut self, len: usize) -> &mut [T] {
        if self.0.len() < len {
            self.grow(len);
        }
        &mut self.0
    }

    /// The first `len` items, which must have been made room for.
    #[inline(always)]
    pub fn first(&self, len: usize) -> &[T] {
        &self.0[..len]
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        assert!(len < u32::MAX as usize / 2, "a query has over 2^31 candidates; ask for fewer spheres at once");
        self.0.resize(len + len / 2, T::default());
    }
}
