//! The core of the index: boxes in order of Z, laid out for SIMD.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};
use kcol_math::Aabb;

use crate::broad_phase::Proxy;

const LANES: usize = 8;

/// The fat boxes that reach into one stretch of X.
#[derive(Debug, Default)]
pub struct Band {
    /// Where the stretch starts.
    start: f32,
    /// Each box's minimum Z above its slot, in ascending order.
    keys: Vec<u64>,
    /// The keys of boxes that are not yet merged into `keys`.
    arrivals: Vec<u64>,
    /// Whether a box has arrived or left since the columns were filled.
    is_stale: bool,
    columns: Columns,
    /// The overlaps among the boxes, which hold for as long as the columns do.
    overlaps: Overlaps,
    is_swept: bool,
}

/// A band's boxes in order of minimum Z. Every column but `reach` is padded, so that a vector can start at any box.
#[derive(Debug, Default)]
struct Columns {
    min: [Vec<f32>; 3],
    max: [Vec<f32>; 3],
    slots: Vec<u32>,
    /// The array sorted by maximum Z: the greatest up to each box. Sorting all the maxima would narrow a query no
    /// further, since it has to start at the first box that reaches it.
    reach: Vec<f32>,
}

/// Pairs of slots, as two lists that are longer than `len`, so that a whole vector can be stored at the end.
#[derive(Debug, Default)]
struct Overlaps {
    firsts: Vec<u32>,
    seconds: Vec<u32>,
    len: usize,
}

impl Band {
    pub fn new(start: f32) -> Self {
        Self { start, ..Self::default() }
    }

    /// How many boxes it held when it was last repaired.
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn note_departure(&mut self) {
        self.is_stale = true;
    }

    pub fn add(&mut self, slot: u32, min_z: f32) {
        self.arrivals.push(u64::from(ordered_bits(min_z)) << 32 | u64::from(slot));
        self.is_stale = true;
    }

    /// Drops the old entries of the boxes that `have_moved`, and merges the arrivals in.
    ///
    /// Unlike the usual insertion sort, this costs no more when boxes jump far.
    pub fn repair(&mut self, proxies: &[Proxy], have_moved: &[bool]) {
        if !std::mem::take(&mut self.is_stale) {
            return;
        }
        let mut kept = 0;
        for at in 0..self.keys.len() {
            // Without a branch, which could not be predicted.
            let key = self.keys[at];
            self.keys[kept] = key;
            kept += usize::from(!have_moved[key as u32 as usize]);
        }
        self.keys.truncate(kept);
        self.arrivals.sort_unstable();
        merge_into(&mut self.keys, &self.arrivals);
        self.arrivals.clear();
        self.columns.fill(&self.keys, proxies);
        self.is_swept = false;
    }

    /// The slots of the boxes that start in this band, and so in no other.
    pub fn residents(&self) -> impl Iterator<Item = u32> {
        let boxes = self.columns.slots.iter().zip(&self.columns.min[0]);
        boxes.filter(|&(_, &min_x)| min_x >= self.start).map(|(&slot, _)| slot)
    }

    /// Visits the boxes that overlap `bounds`, but for overlaps that start in an earlier band.
    #[inline(always)]
    pub fn query<S: Simd>(&self, simd: S, bounds: Aabb, visit: &mut impl FnMut(u32)) {
        let first = self.columns.reach.partition_point(|&max_z| max_z < bounds.min.z);
        let end = self.columns.min[2][..self.len()].partition_point(|&min_z| min_z <= bounds.max.z);
        let probe = Probe::new(simd, bounds, self.start);
        for at in (first..end).step_by(LANES) {
            let reaches = load(simd, &self.columns.max[2], at).simd_ge(bounds.min.z);
            let mut hits = (probe.hits(simd, &self.columns, at) & reaches).to_bitmask();
            while hits != 0 {
                visit(self.columns.slots[at + hits.trailing_zeros() as usize]);
                hits &= hits - 1;
            }
        }
    }

    /// The pairs of boxes that overlap, but for overlaps that start in an earlier band.
    #[inline(always)]
    pub fn overlaps<S: Simd>(&mut self, simd: S) -> impl ExactSizeIterator<Item = (u32, u32)> {
        if !std::mem::replace(&mut self.is_swept, true) {
            self.sweep(simd);
        }
        let Overlaps { firsts, seconds, len } = &self.overlaps;
        firsts[..*len].iter().copied().zip(seconds[..*len].iter().copied())
    }

    /// Tests each box against the later ones that start before it ends.
    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S) {
        let Overlaps { firsts, seconds, len } = &mut self.overlaps;
        let columns = &self.columns;
        let mut found = 0;
        for first in 0..self.keys.len() {
            let bounds = columns.get(first);
            let probe = Probe::new(simd, bounds, self.start);
            let mut at = first + 1;
            loop {
                if firsts.len() < found + LANES {
                    firsts.resize(2 * (found + LANES), 0);
                    seconds.resize(2 * (found + LANES), 0);
                }
                let hits = probe.hits(simd, columns, at);
                let slots = u32x8::from_slice(simd, &columns.slots[at..at + LANES]);
                slots.compress(hits).store_slice(&mut seconds[found..found + LANES]);
                firsts[found..found + LANES].fill(columns.slots[first]);
                found += hits.to_bitmask().count_ones() as usize;
                // The padding is NaN, which ends the last sweeps.
                let goes_on = columns.min[2][at + LANES - 1] <= bounds.max.z;
                if !goes_on {
                    break;
                }
                at += LANES;
            }
        }
        *len = found;
    }
}

impl Columns {
    fn fill(&mut self, keys: &[u64], proxies: &[Proxy]) {
        let len = keys.len();
        let [min_x, min_y, min_z] = self.min.each_mut().map(|column| padded(column, len, f32::NAN));
        let [max_x, max_y, max_z] = self.max.each_mut().map(|column| padded(column, len, f32::NAN));
        let slots = padded(&mut self.slots, len, 0);
        self.reach.resize(len, 0.0);
        let mut reach = f32::NEG_INFINITY;
        for (at, &key) in keys.iter().enumerate() {
            let Aabb { min, max } = proxies[key as u32 as usize].fat;
            (min_x[at], min_y[at], min_z[at]) = min.into();
            (max_x[at], max_y[at], max_z[at]) = max.into();
            slots[at] = key as u32;
            reach = if max.z > reach { max.z } else { reach };
            self.reach[at] = reach;
        }
    }

    #[inline(always)]
    fn get(&self, at: usize) -> Aabb {
        let corner = |[x, y, z]: &[Vec<f32>; 3]| [x[at], y[at], z[at]].into();
        Aabb { min: corner(&self.min), max: corner(&self.max) }
    }
}

/// One box in every lane.
struct Probe<S: Simd> {
    min_x: f32x8<S>,
    min_y: f32x8<S>,
    max: [f32x8<S>; 3],
    /// Two boxes that both start before the band have already met in an earlier one. This is the least minimum X
    /// that the other box may have.
    least_x: f32x8<S>,
}

impl<S: Simd> Probe<S> {
    #[inline(always)]
    fn new(simd: S, Aabb { min, max }: Aabb, band_start: f32) -> Self {
        Self {
            min_x: f32x8::splat(simd, min.x),
            min_y: f32x8::splat(simd, min.y),
            max: [f32x8::splat(simd, max.x), f32x8::splat(simd, max.y), f32x8::splat(simd, max.z)],
            least_x: f32x8::splat(simd, if min.x < band_start { band_start } else { f32::NEG_INFINITY }),
        }
    }

    /// Which of the boxes from `at` on overlap the probe, given that they do not end before it along Z.
    #[inline(always)]
    fn hits(&self, simd: S, Columns { min, max, .. }: &Columns, at: usize) -> mask32x8<S> {
        let min_x = load(simd, &min[0], at);
        let along_x = min_x.simd_le(self.max[0]) & load(simd, &max[0], at).simd_ge(self.min_x);
        let along_y = load(simd, &min[1], at).simd_le(self.max[1]) & load(simd, &max[1], at).simd_ge(self.min_y);
        along_x & along_y & load(simd, &min[2], at).simd_le(self.max[2]) & min_x.simd_ge(self.least_x)
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, column: &[f32], at: usize) -> f32x8<S> {
    f32x8::from_slice(simd, &column[at..at + LANES])
}

/// Makes room for `len` values followed by a vector of `padding`, and returns the room.
fn padded<T: Copy>(column: &mut Vec<T>, len: usize, padding: T) -> &mut [T] {
    column.resize(len + LANES, padding);
    column[len..].fill(padding);
    &mut column[..len]
}

/// Bits that sort as the number does.
fn ordered_bits(value: f32) -> u32 {
    let bits = value.to_bits();
    if value.is_sign_negative() { !bits } else { bits | 1 << 31 }
}

/// Merges two ascending lists, in place from the back.
fn merge_into(keys: &mut Vec<u64>, arrivals: &[u64]) {
    let (mut old, mut new) = (keys.len(), arrivals.len());
    keys.resize(old + new, 0);
    while old > 0 && new > 0 {
        let takes_old = keys[old - 1] > arrivals[new - 1];
        keys[old + new - 1] = keys[old - 1].max(arrivals[new - 1]);
        old -= usize::from(takes_old);
        new -= usize::from(!takes_old);
    }
    keys[..new].copy_from_slice(&arrivals[..new]);
}
