//! Boxes of about one size, cut into bands along X so that a wide scene is many narrow ones.

use std::ops::Range;

use fearless_simd::Simd;
use kcol_math::Aabb;

use crate::band::Band;

/// A tier takes boxes up to this many times its median size. A longer one would be in the way of every query.
const SIZE_RANGE: f32 = 16.0;
/// A band is at least this many average boxes wide. Narrower, more boxes lie in two; wider, a sweep tries more boxes.
const BAND_WIDTH: f64 = 6.0;
/// A band starts with at least this many boxes, to be worth its overhead.
const BAND_BOXES: usize = 32;

#[derive(Debug)]
pub struct Tier {
    /// The greatest [`size`] of a box.
    size_limit: f32,
    /// Where each band starts, and the last ends. The outer bands go on for ever.
    borders: Vec<f32>,
    pub bands: Vec<Band>,
    /// For each band, the count of boxes above which the scene is no longer the one that was planned for.
    capacities: Vec<usize>,
}

impl Tier {
    /// Empty tiers that suit `boxes`, from the smallest size up. The last takes a box of any size.
    pub fn plan(mut boxes: Vec<Aabb>) -> Vec<Self> {
        let mut tiers = Vec::new();
        // Each round takes at least half of what is left.
        while !boxes.is_empty() {
            let middle = boxes.len() / 2;
            let median = *boxes.select_nth_unstable_by(middle, |a, b| size(*a).total_cmp(&size(*b))).1;
            let size_limit = SIZE_RANGE * size(median);
            let members: Vec<_> = boxes.extract_if(.., |fat| size(*fat) <= size_limit).collect();
            tiers.push(Self::new(size_limit, &members));
        }
        tiers.push(Self::new(f32::INFINITY, &[]));
        tiers
    }

    fn new(size_limit: f32, boxes: &[Aabb]) -> Self {
        let borders = borders(boxes);
        let bands = borders[..borders.len() - 1].iter().map(|&start| Band::new(start)).collect();
        let mut tier = Self { size_limit, capacities: vec![BAND_BOXES; borders.len() - 1], borders, bands };
        for &fat in boxes {
            tier.span(fat).for_each(|band| tier.capacities[band] += 2);
        }
        tier
    }

    pub fn takes(&self, fat: Aabb) -> bool {
        size(fat) <= self.size_limit
    }

    pub fn is_crowded(&self) -> bool {
        self.bands.iter().zip(&self.capacities).any(|(band, &capacity)| band.len() > capacity)
    }

    /// The bands that `bounds` reaches into.
    #[inline]
    pub fn span(&self, bounds: Aabb) -> Range<usize> {
        let inner = &self.borders[1..self.bands.len()];
        let first = inner.partition_point(|&border| border <= bounds.min.x);
        let crossed = inner[first..].iter().take_while(|&&border| border <= bounds.max.x).count();
        first..first + crossed + 1
    }

    /// Whether `bands` is the span of `fat`, which is far quicker to confirm than to find.
    #[inline]
    pub fn is_span(&self, bands: Range<usize>, fat: Aabb) -> bool {
        let is_in = |band: usize, x: f32| (self.borders[band] <= x) & (x < self.borders[band + 1]);
        !bands.is_empty() && is_in(bands.start, fat.min.x) & is_in(bands.end - 1, fat.max.x)
    }

    /// Visits each box that overlaps `bounds` once.
    #[inline(always)]
    pub fn query<S: Simd>(&self, simd: S, bounds: Aabb, visit: &mut impl FnMut(u32)) {
        for band in &self.bands[self.span(bounds)] {
            band.query(simd, bounds, visit);
        }
    }
}

/// The longer of the two sides that the index sorts by.
fn size(fat: Aabb) -> f32 {
    fat.size().x.max(fat.size().z)
}

/// Borders that follow the boxes, so that neither empty space nor a stray box costs anything.
fn borders(boxes: &[Aabb]) -> Vec<f32> {
    let mean_width = boxes.iter().map(|fat| f64::from(fat.size().x)).sum::<f64>() / boxes.len() as f64;
    let mut starts: Vec<f32> = boxes.iter().map(|fat| fat.min.x).collect();
    starts.sort_unstable_by(f32::total_cmp);
    let mut borders = vec![f32::NEG_INFINITY];
    let mut first = 0;
    for next in 0..starts.len().saturating_sub(BAND_BOXES / 2) {
        if next - first >= BAND_BOXES && f64::from(starts[next] - starts[first]) > BAND_WIDTH * mean_width {
            borders.push(starts[next]);
            first = next;
        }
    }
    borders.push(f32::INFINITY);
    borders
}
