//! The sweep-and-prune index: the fat boxes in their tiers, and the moves that are yet to be applied to them.

use std::ops::Range;

use fearless_simd::Simd;
use kcol_math::Aabb;

use crate::band::Band;
use crate::proxy::Proxy;
use crate::tier::Tier;

/// The tiers are rebuilt after this many moves per box, in case the boxes' sizes or positions have drifted.
const MOVES_PER_REBUILD: usize = 256;

#[derive(Debug, Default)]
pub struct Index {
    pub tiers: Vec<Tier>,
    /// By slot, as of the last update.
    pub locations: Vec<Location>,
    /// The slots whose fat boxes have changed since the last update.
    pub move_buffer: Vec<u32>,
    /// By slot: whether it is in `move_buffer`.
    pub has_moved: Vec<bool>,
    moves_since_rebuild: usize,
}

/// The tier and the bands that hold a fat box. An empty box is in no band.
#[derive(Clone, Debug, Default)]
pub struct Location {
    pub tier: u32,
    bands: Range<u32>,
}

impl Index {
    /// Records that the fat box in `slot` was added, changed or removed.
    #[inline]
    pub fn buffer_move(&mut self, slot: u32) {
        if self.has_moved.len() <= slot as usize {
            self.has_moved.resize(slot as usize + 1, false);
        }
        if !std::mem::replace(&mut self.has_moved[slot as usize], true) {
            self.move_buffer.push(slot);
        }
    }

    /// Applies the buffered moves, and rebuilds the tiers if they no longer suit the boxes.
    pub fn update(&mut self, proxies: &[Proxy]) {
        self.moves_since_rebuild += self.move_buffer.len();
        if self.tiers.is_empty() || self.moves_since_rebuild > MOVES_PER_REBUILD * proxies.len() {
            return self.rebuild(proxies);
        }
        self.apply_moves(proxies);
        if self.tiers.iter().any(Tier::is_over_capacity) {
            self.rebuild(proxies);
        }
    }

    fn rebuild(&mut self, proxies: &[Proxy]) {
        self.tiers = Tier::layout(proxies.iter().map(|proxy| proxy.fat).filter(|fat| !fat.is_empty()).collect());
        self.locations.clear();
        self.moves_since_rebuild = 0;
        (0..proxies.len() as u32).for_each(|slot| self.buffer_move(slot));
        self.apply_moves(proxies);
        debug_assert!(!self.tiers.iter().any(Tier::is_over_capacity), "a new layout must hold its boxes");
    }

    fn apply_moves(&mut self, proxies: &[Proxy]) {
        if self.move_buffer.is_empty() {
            return;
        }
        self.locations.resize(proxies.len(), Location::default());
        for &slot in &self.move_buffer {
            self.locations[slot as usize].update_proxy(&mut self.tiers, slot, proxies[slot as usize].fat);
        }
        for band in self.tiers.iter_mut().flat_map(|tier| &mut tier.bands) {
            band.update(proxies, &self.has_moved);
        }
        self.move_buffer.drain(..).for_each(|slot| self.has_moved[slot as usize] = false);
    }

    /// Visits the slot of each fat box that overlaps `bounds`, once.
    #[inline(always)]
    pub fn query<S: Simd>(&self, simd: S, bounds: Aabb, visit: &mut impl FnMut(u32)) {
        debug_assert!(self.move_buffer.is_empty(), "the index must be updated before a query");
        for tier in &self.tiers {
            tier.query(simd, bounds, visit);
        }
    }

    /// Visits the slots of each pair of overlapping fat boxes, once, in batches.
    #[inline(always)]
    pub fn pairs<S: Simd>(&mut self, simd: S, proxies: &[Proxy], visit: &mut impl FnMut(&[[u32; 2]])) {
        debug_assert!(self.move_buffer.is_empty(), "the index must be updated before a query");
        // Pairs within a tier come from the sweeps.
        for band in self.tiers.iter_mut().flat_map(|tier| &mut tier.bands) {
            visit(band.pairs(simd));
        }
        // Pairs across tiers come from querying the tiers of smaller boxes with each larger box.
        for (tier_index, tier) in self.tiers.iter().enumerate().skip(1) {
            for large in tier.bands.iter().flat_map(Band::slots_starting_here) {
                for smaller in &self.tiers[..tier_index] {
                    smaller.query(simd, proxies[large as usize].fat, &mut |small| visit(&[[large, small]]));
                }
            }
        }
    }
}

impl Location {
    /// Moves the box in `slot` from this location to the one for its new fat box.
    #[inline]
    fn update_proxy(&mut self, tiers: &mut [Tier], slot: u32, fat: Aabb) {
        let new_tier = tiers.iter().position(|tier| tier.accepts(fat)).filter(|_| !fat.is_empty());
        let old_tier = self.tier as usize;
        let is_unchanged = new_tier == Some(old_tier) && tiers[old_tier].is_band_range(self.bands(), fat);
        if !is_unchanged {
            tiers[old_tier].bands[self.bands()].iter_mut().for_each(Band::mark_dirty);
            *self = new_tier.map_or_else(Self::default, |tier| Self::new(tier, tiers[tier].band_range(fat)));
        }
        tiers[self.tier as usize].bands[self.bands()].iter_mut().for_each(|band| band.insert(slot, fat.min.z));
    }

    fn new(tier: usize, bands: Range<usize>) -> Self {
        Self { tier: tier as u32, bands: bands.start as u32..bands.end as u32 }
    }

    pub fn bands(&self) -> Range<usize> {
        self.bands.start as usize..self.bands.end as usize
    }
}
