//! The fat boxes in their tiers, and the moves that are not yet filed.

use std::ops::Range;

use fearless_simd::Simd;
use kcol_math::Aabb;

use crate::band::Band;
use crate::proxy::Proxy;
use crate::tier::Tier;

/// The tiers are planned afresh after this many moves for each box, in case the scene has slowly changed its nature.
const MOVES_PER_PLAN: usize = 256;

#[derive(Debug, Default)]
pub struct Index {
    tiers: Vec<Tier>,
    /// Where each slot's box is filed.
    places: Vec<Place>,
    /// The slots whose fat boxes have changed since the last repair, as a list and as flags.
    moved: Vec<u32>,
    have_moved: Vec<bool>,
    moves_since_plan: usize,
}

/// The bands of one tier that hold a box: none, if it is empty.
#[derive(Clone, Debug, Default)]
struct Place {
    tier: u32,
    bands: Range<u32>,
}

impl Index {
    /// Notes that the fat box in `slot` is new, different or gone.
    #[inline]
    pub fn note_move(&mut self, slot: u32) {
        if self.have_moved.len() <= slot as usize {
            self.have_moved.resize(slot as usize + 1, false);
        }
        if !std::mem::replace(&mut self.have_moved[slot as usize], true) {
            self.moved.push(slot);
        }
    }

    /// Files the boxes that have moved.
    pub fn repair(&mut self, proxies: &[Proxy]) {
        self.moves_since_plan += self.moved.len();
        if !self.tiers.is_empty() && self.moves_since_plan <= MOVES_PER_PLAN * proxies.len() {
            self.refile(proxies);
            if !self.tiers.iter().any(Tier::is_crowded) {
                return;
            }
        }
        self.tiers = Tier::plan(proxies.iter().map(|proxy| proxy.fat).filter(|fat| !fat.is_empty()).collect());
        self.places.clear();
        self.moves_since_plan = 0;
        (0..proxies.len() as u32).for_each(|slot| self.note_move(slot));
        self.refile(proxies);
    }

    fn refile(&mut self, proxies: &[Proxy]) {
        if self.moved.is_empty() {
            return;
        }
        self.places.resize(proxies.len(), Place::default());
        for &slot in &self.moved {
            self.places[slot as usize].follow(&mut self.tiers, slot, proxies[slot as usize].fat);
        }
        for band in self.tiers.iter_mut().flat_map(|tier| &mut tier.bands) {
            band.repair(proxies, &self.have_moved);
        }
        self.moved.drain(..).for_each(|slot| self.have_moved[slot as usize] = false);
    }

    /// Visits the slot of each fat box that overlaps `bounds`, once.
    #[inline(always)]
    pub fn query<S: Simd>(&self, simd: S, bounds: Aabb, visit: &mut impl FnMut(u32)) {
        for tier in &self.tiers {
            tier.query(simd, bounds, visit);
        }
    }

    /// Visits the slots of each two fat boxes that overlap, once, in batches.
    #[inline(always)]
    pub fn overlaps<S: Simd>(&mut self, simd: S, proxies: &[Proxy], visit: &mut impl FnMut(&[[u32; 2]])) {
        for band in self.tiers.iter_mut().flat_map(|tier| &mut tier.bands) {
            visit(band.overlaps(simd));
        }
        for (rank, tier) in self.tiers.iter().enumerate().skip(1) {
            for large in tier.bands.iter().flat_map(Band::residents) {
                for smaller in &self.tiers[..rank] {
                    smaller.query(simd, proxies[large as usize].fat, &mut |small| visit(&[[large, small]]));
                }
            }
        }
    }
}

impl Place {
    /// Takes the box in `slot` out of this place's bands, and adds it to those of `fat`.
    #[inline]
    fn follow(&mut self, tiers: &mut [Tier], slot: u32, fat: Aabb) {
        let tier = tiers.iter().position(|tier| tier.takes(fat)).filter(|_| !fat.is_empty());
        let stays = tier == Some(self.tier as usize) && tiers[self.tier as usize].is_span(self.bands(), fat);
        if !stays {
            tiers[self.tier as usize].bands[self.bands()].iter_mut().for_each(Band::note_departure);
            let (tier, bands) = tier.map_or((0, 0..0), |tier| (tier, tiers[tier].span(fat)));
            *self = Self { tier: tier as u32, bands: bands.start as u32..bands.end as u32 };
        }
        tiers[self.tier as usize].bands[self.bands()].iter_mut().for_each(|band| band.add(slot, fat.min.z));
    }

    fn bands(&self) -> Range<usize> {
        self.bands.start as usize..self.bands.end as usize
    }
}
