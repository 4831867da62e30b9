//! Culling a cell's prisms for one sphere.

use fearless_simd::prelude::*;
use kcol_math::lanes::prefetch;
use kcol_math::{LANES, each_lane, each_of_four};

use crate::block::{BLOCK_LEN, Block, MAX_UNDERESTIMATE, NORMAL_SCALE, Probe};
use crate::table::Kind;
use crate::{Location, Margins, PlaneGrid};

/// This many prisms are culled at once, and a cell's mask has a bit for each.
pub const MASKED_PRISMS: usize = u64::BITS as usize;
const MASKED_BLOCKS: usize = MASKED_PRISMS / BLOCK_LEN;

/// The prisms of a cell that a sphere may touch, in the cell's order.
pub struct Survivors<'a, S: Simd> {
    /// A bit for each of `prisms` that is left.
    mask: u64,
    prisms: &'a [u16; MASKED_PRISMS],
    /// In a crowded cell, the blocks that are not culled yet.
    later_blocks: std::ops::Range<usize>,
    grid: &'a PlaneGrid,
    probe: Probe<S>,
    /// Whether the prisms ascend. If not, one may come twice.
    pub is_sorted: bool,
}

impl PlaneGrid {
    /// Culls the prisms at `location`, or returns `None` if they were too many to index.
    ///
    /// The margins are not negative, and are within the grid's own.
    #[inline(always)]
    pub fn cull<S: Simd>(&self, simd: S, location: &Location, margins: Margins) -> Option<Survivors<'_, S>> {
        debug_assert!(margins.front <= self.margins.front);
        let Location { point, entry } = *location;
        if entry.kind == Kind::Crowded {
            return None;
        }
        let shift = u32::from(entry.step_log2);
        let quantize = |length: f32| (((length * NORMAL_SCALE) as i32) >> shift).min(30_000) + 1;
        let max_distance = quantize(margins.front * self.space.scale);
        let max_depth = quantize(margins.behind * self.space.scale + self.behind_padding) + MAX_UNDERESTIMATE;
        // No prism of a cell is deeper than its grid allows, so a limit that was clamped can be lifted.
        let min_height = if max_depth > 30_000 { i16::MIN } else { -max_depth as i16 };
        let position = (point >> shift).to_array().map(|step| step as u8);
        let probe = Probe::new(simd, position, max_distance as i16, min_height);

        let first = entry.first as usize;
        let blocks = &self.blocks[first..first + usize::from(entry.later_blocks) + 1];
        let prisms = self.prisms_from(first);
        prefetch(prisms);
        // A small cell's last block is tested again, since a loop over its blocks would mispredict.
        let [a, b, c, d] =
            each_of_four!(index => probe.misses(&blocks[index.min(blocks.len() - 1)]) << (BLOCK_LEN * index));
        Some(Survivors {
            mask: entry.mask & !(a | b | c | d),
            prisms,
            later_blocks: first + MASKED_BLOCKS..first + blocks.len(),
            grid: self,
            probe,
            is_sorted: entry.kind != Kind::Unsorted,
        })
    }

    /// Starts to load what [`Self::cull`] will read.
    #[inline(always)]
    pub fn prefetch(&self, Location { entry, .. }: &Location) {
        for index in 0..MASKED_BLOCKS {
            let block = entry.first as usize + index.min(entry.later_blocks.into());
            prefetch::<Block>(self.blocks.as_ptr().wrapping_add(block));
        }
    }

    #[inline(always)]
    fn prisms_from(&self, block: usize) -> &[u16; MASKED_PRISMS] {
        self.prisms[block * BLOCK_LEN..].first_chunk().expect("the list is padded")
    }
}

impl<S: Simd> Survivors<'_, S> {
    /// Whether any are left.
    #[inline(always)]
    pub fn any(&mut self) -> bool {
        while self.mask == 0 {
            let Some(block) = self.later_blocks.next() else { return false };
            self.mask = !self.probe.misses(&self.grid.blocks[block]) & ((1 << BLOCK_LEN) - 1);
            self.prisms = self.grid.prisms_from(block);
        }
        true
    }

    /// Takes up to a vector of prisms, and says how many. The spare lanes repeat a prism, so they cost no cache miss.
    #[inline(always)]
    pub fn take(&mut self) -> ([u32; LANES], usize) {
        let len = (self.mask.count_ones() as usize).min(LANES);
        let last = 1 << (self.mask | 1).ilog2();
        let prisms = each_lane!(_lane => {
            let bit = (self.mask | last).trailing_zeros() as usize;
            self.mask &= self.mask.wrapping_sub(1);
            u32::from(self.prisms[bit % MASKED_PRISMS])
        });
        (prisms, len)
    }
}
