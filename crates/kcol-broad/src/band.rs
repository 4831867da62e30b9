//! The core of the index: boxes in order of Z, laid out for SIMD.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};
use kcol_math::Aabb;

use crate::proxy::Proxy;
use crate::retain;

const LANES: usize = 8;
/// How many vectors a sweep tests between two looks at whether it is done.
const ROUND: usize = 4;
const PADDING: usize = LANES + ROUND;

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
    /// The slots of the boxes that overlap, which hold for as long as the columns do.
    overlaps: Vec<[u32; 2]>,
    is_swept: bool,
}

/// A band's boxes in order of minimum Z. Every column is padded, so that a vector can start at any box.
#[derive(Debug, Default)]
struct Columns {
    /// The six [`Sides`] and then [`Self::reach`], each as long as `slots`. They share one allocation, since a scene
    /// of many small bands would otherwise spend its time on cache misses.
    numbers: Vec<f32>,
    slots: Vec<u32>,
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
        retain(&mut self.keys, |key| !have_moved[key as u32 as usize]);
        self.arrivals.sort_unstable();
        merge_into(&mut self.keys, &self.arrivals);
        self.arrivals.clear();
        self.columns.fill(&self.keys, proxies);
        self.is_swept = false;
    }

    /// The slots of the boxes that start in this band, and so in no other.
    pub fn residents(&self) -> impl Iterator<Item = u32> {
        let boxes = self.columns.slots.iter().zip(self.columns.column(0));
        boxes.filter(|&(_, &min_x)| min_x >= self.start).map(|(&slot, _)| slot)
    }

    /// Visits the boxes that overlap `bounds`, but for overlaps that start in an earlier band.
    #[inline(always)]
    pub fn query<S: Simd>(&self, simd: S, bounds: Aabb, visit: &mut impl FnMut(u32)) {
        let first = self.columns.reach()[..self.len()].partition_point(|&max_z| max_z < bounds.min.z);
        let end = self.columns.column(2)[..self.len()].partition_point(|&min_z| min_z <= bounds.max.z);
        let columns = self.columns.sides();
        let probe = Boxes::splat(simd, bounds);
        for at in (first..end).step_by(LANES) {
            let boxes = Boxes::load(simd, columns, at);
            let mut hits = (probe.meet(&boxes, self.start) & boxes.max_z.simd_ge(probe.min_z)).to_bitmask();
            while hits != 0 {
                visit(self.columns.slots[at + hits.trailing_zeros() as usize]);
                hits &= hits - 1;
            }
        }
    }

    /// The slots of the boxes that overlap, but for overlaps that start in an earlier band.
    #[inline(always)]
    pub fn overlaps<S: Simd>(&mut self, simd: S) -> &[[u32; 2]] {
        if !std::mem::replace(&mut self.is_swept, true) {
            self.sweep(simd);
        }
        &self.overlaps
    }

    /// Tests each box against the later ones that start before it ends.
    ///
    /// Eight boxes go together: each against the next box, then the next but one, and so on. Taking one box at a
    /// time against eight others needs as many tests, but mispredicts the end of every box's loop.
    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S) {
        let (columns, slots) = (self.columns.sides(), &self.columns.slots[..]);
        self.overlaps.clear();
        for first in (0..self.keys.len()).step_by(LANES) {
            let boxes = Boxes::load(simd, columns, first);
            let mut next = first + 1;
            loop {
                let window = window::<{ LANES + ROUND - 1 }>(columns, next);
                let mut hits = 0;
                for ahead in 0..ROUND {
                    hits |= boxes.meet(&Boxes::load(simd, window, ahead), self.start).to_bitmask() << (ahead * LANES);
                }
                while hits != 0 {
                    let (ahead, lane) =
                        (hits.trailing_zeros() as usize / LANES, hits.trailing_zeros() as usize % LANES);
                    self.overlaps.push([slots[first + lane], slots[next + ahead + lane]]);
                    hits &= hits - 1;
                }
                // The padding is NaN, which ends the last sweeps.
                if !Boxes::load(simd, window, ROUND - 1).min_z.simd_le(boxes.max_z).any_true() {
                    break;
                }
                next += ROUND;
            }
        }
    }
}

impl Columns {
    fn fill(&mut self, keys: &[u64], proxies: &[Proxy]) {
        let len = keys.len();
        self.slots.resize(len + PADDING, 0);
        self.numbers.resize(7 * (len + PADDING), 0.0);
        let mut columns = self.numbers.chunks_exact_mut(len + PADDING);
        let [min_x, min_y, min_z, max_x, max_y, max_z, reaches] = std::array::from_fn(|_| {
            let column = columns.next().expect("there are seven");
            column[len..][..PADDING].fill(f32::NAN);
            &mut column[..len]
        });
        let slots = &mut self.slots[..len];
        let mut reach = f32::NEG_INFINITY;
        for (at, &key) in keys.iter().enumerate() {
            let Aabb { min, max } = proxies[key as u32 as usize].fat;
            (min_x[at], min_y[at], min_z[at]) = min.into();
            (max_x[at], max_y[at], max_z[at]) = max.into();
            slots[at] = key as u32;
            reach = if max.z > reach { max.z } else { reach };
            reaches[at] = reach;
        }
    }

    #[inline(always)]
    fn sides(&self) -> Sides<'_> {
        [self.column(0), self.column(1), self.column(2), self.column(3), self.column(4), self.column(5)]
    }

    /// The array sorted by maximum Z: the greatest up to each box. Sorting all the maxima would narrow a query no
    /// further, since it has to start at the first box that reaches it.
    #[inline(always)]
    fn reach(&self) -> &[f32] {
        self.column(6)
    }

    #[inline(always)]
    fn column(&self, number: usize) -> &[f32] {
        &self.numbers[number * self.slots.len()..][..self.slots.len()]
    }
}

/// The columns of minimum X, Y and Z, then of maximum X, Y and Z.
type Sides<'a> = [&'a [f32]; 6];

/// `LEN` boxes from `at` on, so that the loads within need no bounds checks.
#[inline(always)]
fn window<const LEN: usize>([a, b, c, d, e, f]: Sides<'_>, at: usize) -> Sides<'_> {
    [&a[at..][..LEN], &b[at..][..LEN], &c[at..][..LEN], &d[at..][..LEN], &e[at..][..LEN], &f[at..][..LEN]]
}

/// A box in each lane.
struct Boxes<S: Simd> {
    min_x: f32x8<S>,
    min_y: f32x8<S>,
    min_z: f32x8<S>,
    max_x: f32x8<S>,
    max_y: f32x8<S>,
    max_z: f32x8<S>,
}

impl<S: Simd> Boxes<S> {
    #[inline(always)]
    fn splat(simd: S, Aabb { min, max }: Aabb) -> Self {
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
    fn load(simd: S, sides: Sides<'_>, at: usize) -> Self {
        let [min_x, min_y, min_z, max_x, max_y, max_z] = window::<LANES>(sides, at);
        Self {
            min_x: f32x8::from_slice(simd, min_x),
            min_y: f32x8::from_slice(simd, min_y),
            min_z: f32x8::from_slice(simd, min_z),
            max_x: f32x8::from_slice(simd, max_x),
            max_y: f32x8::from_slice(simd, max_y),
            max_z: f32x8::from_slice(simd, max_z),
        }
    }

    /// Lane by lane, whether the boxes overlap, given that `later` does not end before `self` along Z.
    ///
    /// Two boxes that both start before `band_start` have met in an earlier band, and do not count again.
    #[inline(always)]
    fn meet(&self, later: &Self, band_start: f32) -> mask32x8<S> {
        let along_x = later.min_x.simd_le(self.max_x) & later.max_x.simd_ge(self.min_x);
        let along_y = later.min_y.simd_le(self.max_y) & later.max_y.simd_ge(self.min_y);
        let starts_here = self.min_x.simd_ge(band_start) | later.min_x.simd_ge(band_start);
        along_x & along_y & later.min_z.simd_le(self.max_z) & starts_here
    }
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
