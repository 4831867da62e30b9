//! Culling a cell's prisms for one sphere.

use fearless_simd::prelude::*;
use kcol_math::lanes::prefetch;
use kcol_math::{LANES, Vec2, each_lane};

use crate::block::{BLOCK_LEN, Block, MAX_UNDERESTIMATE, NORMAL_SCALE, QuantizedSphere};
use crate::table::Kind;
use crate::{Location, PlaneGrid, PlaneMargins};

/// This many prisms are culled at once, and a cell's mask has a bit for each.
pub const MASKED_PRISMS: usize = u64::BITS as usize;
const MASKED_BLOCKS: usize = MASKED_PRISMS / BLOCK_LEN;

/// The prisms of a cell that a sphere may touch, in the cell's order.
pub struct Survivors<'a, S: Simd> {
    /// A bit for each of `prisms` that is left.
    mask: u64,
    prisms: &'a [u16; MASKED_PRISMS],
    /// In a cell of over [`MASKED_PRISMS`], the blocks that are not culled yet.
    later_blocks: std::ops::Range<usize>,
    grid: &'a PlaneGrid,
    sphere: QuantizedSphere<S>,
    /// Whether the prisms ascend. If not, one may come twice.
    pub is_sorted: bool,
}

impl PlaneGrid {
    /// Culls the prisms at `location`, or returns `None` if they were too many to index.
    ///
    /// The margins are not negative, and are within the grid's own.
    #[inline(always)]
    pub fn cull<S: Simd>(&self, simd: S, location: &Location, margins: PlaneMargins) -> Option<Survivors<'_, S>> {
        debug_assert!(margins.front <= self.margins.front);
        let Location { point, entry, .. } = *location;
        if entry.slot.is(Kind::Crowded) {
            return None;
        }
        let shift = entry.slot.step_log2();
        let lengths = Vec2::new(margins.front, margins.behind) * self.space.scale + Vec2::new(0.0, self.behind_padding);
        // The normal's scale over the length of a step, by a subtraction in the exponent.
        let per_unit = f32::from_bits(NORMAL_SCALE.to_bits() - (shift << 23));
        let limits = (lengths * per_unit + Vec2::new(1.0, MAX_UNDERESTIMATE + 1.0)).min(Vec2::splat(i16::MAX.into()));
        // Adding 2^23 leaves a small number, rounded, in the low bits.
        let [max_distance, max_depth] = (limits + (1 << 23) as f32).to_array().map(|sum| sum.to_bits() as i16);
        let position = (point >> shift).to_array().map(|step| step as u8);
        let sphere = QuantizedSphere::new(simd, position, max_distance, !max_depth);

        let first = entry.slot.first_block();
        let blocks = &self.blocks[first..first + entry.slot.later_blocks() + 1];
        let prisms = self.prisms_from(first);
        prefetch(prisms);
        // A small cell's last block is tested again, since a loop over its blocks would mispredict.
        let last = blocks.len() - 1;
        let mut misses = sphere.misses(&blocks[0]) | sphere.misses(&blocks[last.min(1)]) << BLOCK_LEN;
        if last > 1 {
            misses |= (sphere.misses(&blocks[2]) | sphere.misses(&blocks[last.min(3)]) << BLOCK_LEN) << (2 * BLOCK_LEN);
        }
        Some(Survivors {
            mask: entry.mask & !misses,
            prisms,
            later_blocks: first + MASKED_BLOCKS..first + blocks.len(),
            grid: self,
            sphere,
            is_sorted: entry.slot.is(Kind::Sorted),
        })
    }

    /// Starts to load the first blocks that [`Self::cull`] will read.
    #[inline(always)]
    pub fn prefetch(&self, Location { entry, .. }: &Location) {
        for index in 0..2 {
            let block = entry.slot.first_block() + index.min(entry.slot.later_blocks());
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
            self.mask = !self.sphere.misses(&self.grid.blocks[block]) & ((1 << BLOCK_LEN) - 1);
            self.prisms = self.grid.prisms_from(block);
        }
        true
    }

    /// A bound on how many are left.
    #[inline(always)]
    pub fn max_len(&self) -> usize {
        MASKED_PRISMS + BLOCK_LEN * self.later_blocks.len()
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
