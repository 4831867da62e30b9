//! Eight boxes of a column, and the tests on them.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};
use kcol_core::lanes::set_bits;
use kcol_core::{AabbA, LANES, Vec3A, each_lane};

use crate::Proxy;

/// A box's place in one of the columns that it reaches into.
#[derive(Clone, Copy, Debug, Default)]
pub struct Entry(pub u32);

impl Entry {
    /// Fills up the last block of a column.
    pub const PADDING: Self = Self((1 << Self::BITS) - 0b100);
    pub const BITS: u32 = 28;
    pub const MAX_SLOTS: usize = Self::PADDING.slot() as usize;

    /// `starts` says whether this is the box's first column along X, and along Y.
    #[inline(always)]
    pub fn new(slot: u32, starts: [bool; 2]) -> Self {
        Self(slot << 2 | u32::from(starts[1]) << 1 | u32::from(starts[0]))
    }

    #[inline(always)]
    const fn slot(self) -> u32 {
        self.0 >> 2
    }
}

/// Eight fat boxes, one in each lane.
///
/// Two boxes can share several columns. They count only in the first, where on each axis one of them starts.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Block {
    min: [[f32; LANES]; 3],
    max: [[f32; LANES]; 3],
    pub slots: [u32; LANES],
    /// For X and for Y, a bit for each box that starts in this column.
    starts: [u8; 2],
    /// The least and the greatest Z of its boxes.
    pub min_z: f32,
    pub max_z: f32,
    /// The least Z in the column's later blocks, which ends a sweep. So an imperfect sort only costs time.
    pub later_min_z: f32,
    /// The greatest Z in the column so far. It ascends, so a binary search finds where a query begins.
    pub running_max_z: f32,
}

impl Block {
    #[inline]
    pub fn fill(&mut self, entries: &[Entry; LANES], proxies: &[Proxy]) {
        let mut all = AabbA::EMPTY;
        self.starts = [0; 2];
        for (lane, entry) in entries.iter().enumerate() {
            let fat = proxies.get(entry.slot() as usize).map_or(&AabbA::EMPTY, |proxy| &proxy.fat);
            for axis in 0..3 {
                self.min[axis][lane] = fat.min[axis];
                self.max[axis][lane] = fat.max[axis];
            }
            self.slots[lane] = entry.slot();
            self.starts[0] |= (entry.0 as u8 & 1) << lane;
            self.starts[1] |= (entry.0 as u8 >> 1 & 1) << lane;
            all = all.union(*fat);
        }
        self.min_z = all.min.z;
        self.max_z = all.max.z;
    }

    /// A bit for each box that counts beside one which `starts` in this column or not, along X and along Y.
    #[inline(always)]
    pub fn counting_with(&self, starts: [bool; 2]) -> u8 {
        (self.starts[0] | if starts[0] { !0 } else { 0 }) & (self.starts[1] | if starts[1] { !0 } else { 0 })
    }

    /// The slot and the fat box of each box whose first column this is.
    #[inline(always)]
    pub fn starting_boxes(&self) -> impl Iterator<Item = (u32, AabbA)> {
        set_bits(self.counting_with([false; 2]).into()).map(|lane| {
            let corner = |[x, y, z]: &[[f32; LANES]; 3]| Vec3A::new(x[lane % LANES], y[lane % LANES], z[lane % LANES]);
            (self.slots[lane % LANES], AabbA { min: corner(&self.min), max: corner(&self.max) })
        })
    }

    /// A bit for each box that overlaps the finite box from `min` to `max`.
    #[inline(always)]
    pub fn overlapping<S: Simd>(&self, simd: S, min: [f32; 3], max: [f32; 3]) -> u8 {
        let mut overlaps = mask32x8::splat(simd, true);
        for axis in 0..3 {
            overlaps &= f32x8::simd_from(simd, self.min[axis]).simd_le(max[axis])
                & f32x8::simd_from(simd, self.max[axis]).simd_ge(min[axis]);
        }
        overlaps.to_bitmask() as u8
    }

    /// The pairs with a block of the same column: a byte for each box here, with a bit for each box there.
    #[inline(always)]
    pub fn pairs_with<S: Simd>(&self, simd: S, other: &Self) -> u64 {
        let Self { min: [min_x, min_y, min_z], max: [max_x, max_y, max_z], .. } = self;
        let mut pairs = u64::from_le_bytes(each_lane!(lane => {
            other.overlapping(simd, [min_x[lane], min_y[lane], min_z[lane]], [max_x[lane], max_y[lane], max_z[lane]])
        }));
        for axis in 0..2 {
            pairs &= bits_to_bytes(self.starts[axis]) | (u64::from(other.starts[axis]) * EVERY_BYTE);
        }
        pairs
    }
}

const EVERY_BYTE: u64 = 0x0101_0101_0101_0101;

/// Of a block's pairs with itself, those of a box with a later one.
pub const LATER_LANES: u64 = u64::from_le_bytes(each_lane!(lane => (0xFEu32 << lane) as u8));

/// A byte of ones for each set bit.
#[inline(always)]
fn bits_to_bytes(bits: u8) -> u64 {
    let own_bits = (u64::from(bits) * EVERY_BYTE) & u64::from_le_bytes(each_lane!(lane => 1 << lane));
    ((own_bits + 0x7F * EVERY_BYTE) >> 7 & EVERY_BYTE) * 0xFF
}
