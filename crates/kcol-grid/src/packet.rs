//! Finding the cells of eight spheres at once.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8, u32x8};
use kcol_core::lanes::prefetch;
use kcol_core::{LANES, each_lane, each_of_four};

use crate::block::{BLOCK_LEN, Block, MAX_UNDERESTIMATE, NORMAL_SCALE, OFFSET_SCALE, QuantizedSphere};
use crate::table::{Entry, Kind, Slot};
use crate::{PlaneGrid, Survivors};

/// Eight spheres, each with its cell and in that cell's own coordinates.
#[derive(Clone, Copy, Default)]
pub struct Located {
    /// A bit for each that the grid serves.
    pub served: u8,
    slots: [u32; LANES],
    masks: [u64; LANES],
    /// See [`QuantizedSphere::from_words`].
    words: [[i32; LANES]; 4],
}

impl PlaneGrid {
    /// Does what [`Self::locate`] and the start of [`Self::cull`] do, for spheres whose margins are both `radius`. It
    /// starts to load their cells.
    #[inline(always)]
    pub fn locate_eight<S: Simd>(&self, simd: S, center: [f32x8<S>; 3], radius: f32x8<S>) -> Located {
        let zero = f32x8::splat(simd, 0.0);
        let mut is_inside = mask32x8::splat(simd, true);
        let mut point = [u32x8::splat(simd, 0); 3];
        for axis in 0..3 {
            let offset = (center[axis] - self.space.origin[axis]) * self.space.scale;
            let is_within = offset.simd_gt(-1.0) & offset.simd_lt(self.space.size[axis]);
            point[axis] = is_within.select(offset, zero).to_int::<i32x8<S>>().cast_unsigned();
            is_inside &= is_within;
        }
        let (slots, masks) = self.table.find_eight(simd, point);
        let slots = is_inside.select(slots, u32x8::splat(simd, 0));
        let served = radius.simd_le(self.max_radius()) & !(slots & 3).simd_eq(Kind::Crowded as u32);

        let shift = slots >> 2 & 31;
        let per_unit = f32x8::from_bits(u32x8::splat(simd, NORMAL_SCALE.to_bits()) - (shift << 23));
        let front = radius * self.space.scale;
        let max_distance = (front * per_unit + 2.0).min(f32::from(i16::MAX));
        let max_depth = ((front + self.behind_padding) * per_unit + (MAX_UNDERESTIMATE + 2.0)).min(f32::from(i16::MAX));
        let [x, y, z] = [point[0] >> shift & 0xFF, point[1] >> shift & 0xFF, point[2] >> shift & 0xFF];
        let words = [
            (x | y << 8).cast_signed().into(),
            (z | u32::from(OFFSET_SCALE) << 8).cast_signed().into(),
            max_distance.to_int::<i32x8<S>>().into(),
            (!max_depth.to_int::<i32x8<S>>()).into(),
        ];
        let slots: [u32; LANES] = slots.into();
        for slot in slots {
            let first = Slot(slot).first_block();
            prefetch(self.blocks.as_ptr().wrapping_add(first).cast::<[Block; 2]>());
            prefetch(self.prisms.as_ptr().wrapping_add(first * BLOCK_LEN));
        }
        let inside = is_inside.to_bitmask();
        let masks = if inside == 0xFF { masks } else { each_lane!(lane => masks[lane] * (inside >> lane & 1)) };
        Located { served: served.to_bitmask() as u8, slots, masks, words }
    }

    /// The prisms that the sphere in a lane that is served may touch.
    #[inline(always)]
    pub fn cull_lane<S: Simd>(&self, simd: S, located: &Located, lane: usize) -> Survivors<'_, S> {
        let words = each_of_four!(word => located.words[word][lane] as i16);
        let entry = Entry { slot: Slot(located.slots[lane]), mask: located.masks[lane] };
        self.survivors(entry, QuantizedSphere::from_words(simd, words))
    }
}
