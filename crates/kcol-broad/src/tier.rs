//! Boxes of similar size, partitioned into bands along X so that a sweep along Z tests only nearby boxes.

use std::ops::Range;

use fearless_simd::Simd;
use kcol_math::Aabb;

use crate::band::Band;

/// A tier accepts boxes up to this many times its median size. A longer box would lengthen every query of its band.
const MAX_SIZE_RATIO: f32 = 16.0;
/// In mean box widths. Narrower bands duplicate more boxes, and wider bands make a sweep test more boxes.
const MIN_BAND_WIDTH: f64 = 6.0;
/// A band starts with at least this many boxes, to be worth its overhead.
const MIN_BAND_BOXES: usize = 32;

#[derive(Debug)]
pub struct Tier {
    /// The greatest [`size`] of a box.
    max_size: f32,
    /// Where each band starts, and the last ends. The outer bands extend to infinity.
    pub borders: Vec<f32>,
    pub bands: Vec<Band>,
    /// For each band, the count of boxes above which the tiers are rebuilt.
    capacities: Vec<usize>,
}

impl Tier {
    /// Empty tiers that suit `boxes`, from the smallest size up. The last accepts a box of any size.
    pub fn layout(mut boxes: Vec<Aabb>) -> Vec<Self> {
        let mut tiers = Vec::new();
        // Each tier takes at least half of the remaining boxes.
        while !boxes.is_empty() {
            let middle = boxes.len() / 2;
            let median = *boxes.select_nth_unstable_by(middle, |a, b| size(*a).total_cmp(&size(*b))).1;
            let max_size = MAX_SIZE_RATIO * size(median);
            let members: Vec<_> = boxes.extract_if(.., |fat| size(*fat) <= max_size).collect();
            tiers.push(Self::new(max_size, &members));
        }
        tiers.push(Self::new(f32::INFINITY, &[]));
        tiers
    }

    fn new(max_size: f32, boxes: &[Aabb]) -> Self {
        let borders = borders(boxes);
        let bands = borders[..borders.len() - 1].iter().map(|&start| Band::new(start)).collect();
        let mut tier = Self { max_size, capacities: vec![MIN_BAND_BOXES; borders.len() - 1], borders, bands };
        for &fat in boxes {
            tier.band_range(fat).for_each(|band| tier.capacities[band] += 2);
        }
        tier
    }

    pub fn accepts(&self, fat: Aabb) -> bool {
        size(fat) <= self.max_size
    }

    pub fn is_over_capacity(&self) -> bool {
        self.bands.iter().zip(&self.capacities).any(|(band, &capacity)| band.len() > capacity)
    }

    /// The bands that `bounds` overlaps.
    #[inline]
    pub fn band_range(&self, bounds: Aabb) -> Range<usize> {
        let inner = &self.borders[1..self.bands.len()];
        let first = inner.partition_point(|&border| border <= bounds.min.x);
        let crossed = inner[first..].iter().take_while(|&&border| border <= bounds.max.x).count();
        first..first + crossed + 1
    }

    /// Whether `bands` equals [`Self::band_range`] of `fat`. This is much faster than that search.
    #[inline]
    pub fn is_band_range(&self, bands: Range<usize>, fat: Aabb) -> bool {
        let is_in = |band: usize, x: f32| (self.borders[band] <= x) & (x < self.borders[band + 1]);
        !bands.is_empty() && is_in(bands.start, fat.min.x) & is_in(bands.end - 1, fat.max.x)
    }

    /// Visits each box that overlaps `bounds` once.
    #[inline(always)]
    pub fn query<S: Simd>(&self, simd: S, bounds: Aabb, visit: &mut impl FnMut(u32)) {
        for band in &self.bands[self.band_range(bounds)] {
            band.query(simd, bounds, visit);
        }
    }
}

/// The longer of the sides along X and Z, the two axes that the index uses.
fn size(fat: Aabb) -> f32 {
    fat.size().x.max(fat.size().z)
}

/// Places the borders by the boxes' positions rather than evenly, so that empty space and outliers add no bands.
fn borders(boxes: &[Aabb]) -> Vec<f32> {
    let mean_width = boxes.iter().map(|fat| f64::from(fat.size().x)).sum::<f64>() / boxes.len() as f64;
    let mut starts: Vec<f32> = boxes.iter().map(|fat| fat.min.x).collect();
    starts.sort_unstable_by(f32::total_cmp);
    let mut borders = vec![f32::NEG_INFINITY];
    let mut first = 0;
    for next in 0..starts.len().saturating_sub(MIN_BAND_BOXES / 2) {
        if next - first >= MIN_BAND_BOXES && f64::from(starts[next] - starts[first]) > MIN_BAND_WIDTH * mean_width {
            borders.push(starts[next]);
            first = next;
        }
    }
    borders.push(f32::INFINITY);
    borders
}
