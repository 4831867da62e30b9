//! A band's boxes as a structure of arrays, and the SIMD overlap test on them.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};
use kcol_math::{Aabb, LANES};

use crate::proxy::Proxy;

/// How many vectors the sweep tests between two checks of its exit condition.
pub const UNROLL: usize = 4;
/// Every column ends with this many NaNs, so that an unrolled load can start at any box.
pub const PADDING: usize = LANES + UNROLL;
const COLUMN_COUNT: usize = 7;

/// The columns of minimum X, Y and Z, then of maximum X, Y and Z.
pub type Coordinates<'a> = [&'a [f32]; 6];

/// Boxes in order of minimum Z.
#[derive(Debug, Default)]
pub struct Columns {
    /// The six [`Coordinates`] and then [`Self::running_max_z`], each as long as `slots`. They share one allocation,
    /// since a scene of many small bands would otherwise spend its time on cache misses.
    values: Vec<f32>,
    pub slots: Vec<u32>,
}

impl Columns {
    /// Replaces the contents with the fat boxes in `sorted_slots`.
    pub fn fill(&mut self, sorted_slots: impl ExactSizeIterator<Item = u32>, proxies: &[Proxy]) {
        let len = sorted_slots.len();
        self.slots.resize(len + PADDING, 0);
        self.values.resize(COLUMN_COUNT * (len + PADDING), 0.0);
        let mut columns = self.values.chunks_exact_mut(len + PADDING);
        let [min_x, min_y, min_z, max_x, max_y, max_z, running_max_z] = std::array::from_fn(|_| {
            let column = columns.next().expect("there are seven columns");
            column[len..][..PADDING].fill(f32::NAN);
            &mut column[..len]
        });
        let slots = &mut self.slots[..len];
        let mut greatest_z = f32::NEG_INFINITY;
        for (at, slot) in sorted_slots.enumerate() {
            let Aabb { min, max } = proxies[slot as usize].fat;
            debug_assert!(min.is_finite() && max.is_finite(), "an indexed box must be finite");
            (min_x[at], min_y[at], min_z[at]) = min.into();
            (max_x[at], max_y[at], max_z[at]) = max.into();
            slots[at] = slot;
            greatest_z = if max.z > greatest_z { max.z } else { greatest_z };
            running_max_z[at] = greatest_z;
        }
    }

    #[inline(always)]
    pub fn coordinates(&self) -> Coordinates<'_> {
        [self.column(0), self.column(1), self.column(2), self.column(3), self.column(4), self.column(5)]
    }

    #[inline(always)]
    pub fn min_x(&self) -> &[f32] {
        self.column(0)
    }

    #[inline(always)]
    pub fn min_z(&self) -> &[f32] {
        self.column(2)
    }

    /// The greatest maximum Z up to each box. It is sorted, so a binary search finds the first box that a query can
    /// overlap.
    #[inline(always)]
    pub fn running_max_z(&self) -> &[f32] {
        self.column(6)
    }

    #[inline(always)]
    fn column(&self, index: usize) -> &[f32] {
        &self.values[index * self.slots.len()..][..self.slots.len()]
    }
}

/// `LEN` boxes from `at` on. The constant length removes the bounds checks from loads within the window.
#[inline(always)]
pub fn window<const LEN: usize>([a, b, c, d, e, f]: Coordinates<'_>, at: usize) -> Coordinates<'_> {
    [&a[at..][..LEN], &b[at..][..LEN], &c[at..][..LEN], &d[at..][..LEN], &e[at..][..LEN], &f[at..][..LEN]]
}

/// One box in each SIMD lane.
pub struct WideAabb<S: Simd> {
    min_x: f32x8<S>,
    min_y: f32x8<S>,
    pub min_z: f32x8<S>,
    max_x: f32x8<S>,
    max_y: f32x8<S>,
    pub max_z: f32x8<S>,
}

impl<S: Simd> WideAabb<S> {
    #[inline(always)]
    pub fn splat(simd: S, Aabb { min, max }: Aabb) -> Self {
        Self {
            min_x: f32x8::splat(simd, min.x),
            min_y: f32x8::splat(simd, min.y),
            min_z: f32x8::splat(simd, min.z),
            max_x: f32x8::splat(simd, max.x),
            max_y: f32x8::splat(simd, max.y),
            max_z: f32x8::splat(simd, max.z),
        }
    }

    #[inline(always)]
    pub fn load(simd: S, coordinates: Coordinates<'_>, at: usize) -> Self {
        let [min_x, min_y, min_z, max_x, max_y, max_z] = window::<LANES>(coordinates, at);
        Self {
            min_x: f32x8::from_slice(simd, min_x),
            min_y: f32x8::from_slice(simd, min_y),
            min_z: f32x8::from_slice(simd, min_z),
            max_x: f32x8::from_slice(simd, max_x),
            max_y: f32x8::from_slice(simd, max_y),
            max_z: f32x8::from_slice(simd, max_z),
        }
    }

    /// Lane by lane, whether the boxes overlap, given that `later` does not end before `self` starts along Z.
    ///
    /// Two boxes that both start before `band_start_x` are reported by an earlier band, and not here.
    #[inline(always)]
    pub fn overlaps_later(&self, later: &Self, band_start_x: f32) -> mask32x8<S> {
        let along_x = later.min_x.simd_le(self.max_x) & later.max_x.simd_ge(self.min_x);
        let along_y = later.min_y.simd_le(self.max_y) & later.max_y.simd_ge(self.min_y);
        let starts_here = self.min_x.simd_ge(band_start_x) | later.min_x.simd_ge(band_start_x);
        along_x & along_y & later.min_z.simd_le(self.max_z) & starts_here
    }
}
