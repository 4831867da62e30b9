//! Sweep and prune along Z, over the boxes that overlap one interval of X.

use fearless_simd::prelude::*;
use kcol_math::{Aabb, LANES};

use crate::columns::{Columns, UNROLL, WideAabb, window};
use crate::proxy::Proxy;
use crate::retain_branchless;

/// The fat boxes of one tier that overlap one interval of X, sorted by minimum Z.
#[derive(Debug, Default)]
pub struct Band {
    /// Where the interval starts.
    pub start_x: f32,
    /// Each box's [`sort_key`], in ascending order.
    pub keys: Vec<u64>,
    /// The keys that are yet to be merged into `keys`.
    pub pending_keys: Vec<u64>,
    /// Whether a box has been inserted or removed since the last update.
    pub is_dirty: bool,
    pub columns: Columns,
    /// The result of the last sweep, which is reused until the band changes.
    pairs: Vec<[u32; 2]>,
    is_swept: bool,
}

impl Band {
    pub fn new(start_x: f32) -> Self {
        Self { start_x, ..Self::default() }
    }

    /// The number of boxes, as of the last update.
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn mark_dirty(&mut self) {
        self.is_dirty = true;
    }

    pub fn insert(&mut self, slot: u32, min_z: f32) {
        self.pending_keys.push(sort_key(slot, min_z));
        self.is_dirty = true;
    }

    /// Removes the old keys of the boxes that have moved, and merges the pending keys in.
    ///
    /// Unlike the usual insertion sort, this costs no more when boxes jump far.
    pub fn update(&mut self, proxies: &[Proxy], has_moved: &[bool]) {
        if !std::mem::take(&mut self.is_dirty) {
            return;
        }
        retain_branchless(&mut self.keys, |key| !has_moved[slot_of(key) as usize]);
        self.pending_keys.sort_unstable();
        merge_into(&mut self.keys, &self.pending_keys);
        debug_assert!(self.keys.is_sorted_by(|a, b| a < b), "keys must be sorted and distinct");
        self.pending_keys.clear();
        self.columns.fill(self.keys.iter().map(|&key| slot_of(key)), proxies);
        self.is_swept = false;
    }

    /// The slots of the boxes whose minimum X is in this band. Each box of a tier starts in exactly one band.
    pub fn slots_starting_here(&self) -> impl Iterator<Item = u32> {
        let boxes = self.columns.slots.iter().zip(self.columns.min_x());
        boxes.filter(|&(_, &min_x)| min_x >= self.start_x).map(|(&slot, _)| slot)
    }

    /// Visits the boxes that overlap `bounds`, except where the overlap starts in an earlier band.
    #[inline(always)]
    pub fn query<S: Simd>(&self, simd: S, bounds: Aabb, visit: &mut impl FnMut(u32)) {
        let first = self.columns.running_max_z()[..self.len()].partition_point(|&max_z| max_z < bounds.min.z);
        let end = self.columns.min_z()[..self.len()].partition_point(|&min_z| min_z <= bounds.max.z);
        let coordinates = self.columns.coordinates();
        let query = WideAabb::splat(simd, bounds);
        for at in (first..end).step_by(LANES) {
            let boxes = WideAabb::load(simd, coordinates, at);
            let mut hits = (query.overlaps_later(&boxes, self.start_x) & boxes.max_z.simd_ge(query.min_z)).to_bitmask();
            while hits != 0 {
                visit(self.columns.slots[at + hits.trailing_zeros() as usize]);
                hits &= hits - 1;
            }
        }
    }

    /// The slots of each pair of overlapping boxes, except where the overlap starts in an earlier band.
    #[inline(always)]
    pub fn pairs<S: Simd>(&mut self, simd: S) -> &[[u32; 2]] {
        if !std::mem::replace(&mut self.is_swept, true) {
            self.sweep(simd);
        }
        &self.pairs
    }

    /// Tests each box against the later boxes that start, along Z, before it ends.
    ///
    /// Each lane holds a different box, and tests it against its next neighbour, then the one after, and so on.
    /// Testing one box against eight neighbours takes as many tests, but mispredicts the end of every box's loop.
    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S) {
        let coordinates = self.columns.coordinates();
        let slots = &self.columns.slots[..];
        self.pairs.clear();
        for first in (0..self.keys.len()).step_by(LANES) {
            let boxes = WideAabb::load(simd, coordinates, first);
            let mut next = first + 1;
            loop {
                let window = window::<{ LANES + UNROLL - 1 }>(coordinates, next);
                let mut hits = 0;
                for offset in 0..UNROLL {
                    let later = WideAabb::load(simd, window, offset);
                    hits |= boxes.overlaps_later(&later, self.start_x).to_bitmask() << (offset * LANES);
                }
                while hits != 0 {
                    let offset = hits.trailing_zeros() as usize / LANES;
                    let lane = hits.trailing_zeros() as usize % LANES;
                    debug_assert!(next + offset + lane < self.keys.len(), "padding must overlap nothing");
                    self.pairs.push([slots[first + lane], slots[next + offset + lane]]);
                    hits &= hits - 1;
                }
                // The padding is NaN, so this also ends the loop after the last box.
                if !WideAabb::load(simd, window, UNROLL - 1).min_z.simd_le(boxes.max_z).any_true() {
                    break;
                }
                next += UNROLL;
            }
        }
    }
}

/// An integer that sorts by `min_z`, with the slot in its low 32 bits.
pub fn sort_key(slot: u32, min_z: f32) -> u64 {
    let bits = min_z.to_bits();
    let ordered_bits = if min_z.is_sign_negative() { !bits } else { bits | 1 << 31 };
    u64::from(ordered_bits) << 32 | u64::from(slot)
}

pub fn slot_of(key: u64) -> u32 {
    key as u32
}

/// Merges two ascending lists, in place from the back.
fn merge_into(keys: &mut Vec<u64>, new_keys: &[u64]) {
    let mut old_len = keys.len();
    let mut new_len = new_keys.len();
    keys.resize(old_len + new_len, 0);
    while old_len > 0 && new_len > 0 {
        let takes_old = keys[old_len - 1] > new_keys[new_len - 1];
        keys[old_len + new_len - 1] = keys[old_len - 1].max(new_keys[new_len - 1]);
        old_len -= usize::from(takes_old);
        new_len -= usize::from(!takes_old);
    }
    keys[..new_len].copy_from_slice(&new_keys[..new_len]);
}
