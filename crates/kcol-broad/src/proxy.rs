//! A box and its fat box. No answer depends on the fat one, so its arithmetic may use glam's SIMD types.

use glam::Vec3A;
use kcol_math::Aabb;

use crate::Layers;

/// How far a fat box extends beyond the box on each side, as a fraction of the box's size.
const MARGIN: f32 = 0.125;
/// A fat box is also extended by this multiple of the last displacement, up to the box's own size.
const DISPLACEMENT_MULTIPLIER: f32 = 4.0;

/// The key of two boxes that are not a pair. No pair has it, since the lower id comes first.
pub const NO_PAIR: u64 = 1 << 32;

/// The broad phase's record of one box. It fills one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct Proxy {
    pub tight: Aabb,
    /// What the index holds. It is empty for a free slot, and for a box that overlaps nothing.
    pub fat: Aabb,
    pub id: u32,
    pub layers: Layers,
    /// How many boxes have been removed from this slot.
    pub generation: u32,
}

impl Proxy {
    pub fn new(id: u32, tight: Aabb, layers: Layers) -> Self {
        Self { tight, fat: fat_box(corners(tight), Vec3A::ZERO), id, layers, generation: 0 }
    }

    /// Sets the box, and returns whether its fat box had to change.
    #[inline]
    pub fn move_to(&mut self, tight: Aabb) -> bool {
        let [min, max] = corners(tight);
        let [fat_min, fat_max] = corners(self.fat);
        let displacement = min - self.tight.min.to_vec3a();
        self.tight = tight;
        let is_inside = (fat_min.cmple(min) & min.cmple(max) & max.cmple(fat_max)).all();
        // A box that shrinks must not keep its old fat box for ever.
        let is_small_enough = (fat_max - fat_min).element_sum() <= 4.0 * (max - min).element_sum();
        let needs_new_fat_box = !(is_inside & is_small_enough);
        if needs_new_fat_box {
            self.fat = fat_box([min, max], displacement);
        }
        debug_assert!(self.fat.is_empty() || self.fat.contains(tight), "a fat box must contain its box");
        needs_new_fat_box
    }

    /// The two ids as one number that sorts by them, or [`NO_PAIR`].
    #[inline(always)]
    pub fn pair_key(&self, other: &Self) -> u64 {
        let [min, max] = corners(self.tight);
        let [other_min, other_max] = corners(other.tight);
        let is_pair = (min.cmple(other_max) & other_min.cmple(max)).all() & self.layers.meets(other.layers);
        let key = u64::from(self.id.min(other.id)) << 32 | u64::from(self.id.max(other.id));
        std::hint::select_unpredictable(is_pair, key, NO_PAIR)
    }
}

#[inline(always)]
fn corners(bounds: Aabb) -> [Vec3A; 2] {
    [bounds.min.into(), bounds.max.into()]
}

/// The fat box for a box that has just moved by `displacement`, or an empty one if it overlaps nothing.
#[inline]
fn fat_box([min, max]: [Vec3A; 2], displacement: Vec3A) -> Aabb {
    if !(Vec3A::MIN.cmple(min) & min.cmple(max) & max.cmple(Vec3A::MAX)).all() {
        return Aabb::EMPTY;
    }
    // The margin scales with the median side. The longest would make a thin pole far too thick, and the shortest would
    // give a flat box no margin.
    let size = max - min;
    let x = Vec3A::splat(size.x);
    let y = Vec3A::splat(size.y);
    let z = Vec3A::splat(size.z);
    let median_side = x.max(y).min(x.min(y).max(z)).min(Vec3A::MAX);
    // A longer displacement, or a NaN, is a teleport and does not predict the next move.
    let predicted =
        Vec3A::select(displacement.abs().cmple(median_side), displacement * DISPLACEMENT_MULTIPLIER, Vec3A::ZERO);
    let predicted = predicted.clamp(-median_side, median_side);
    let fat_min = min - MARGIN * median_side + predicted.min(Vec3A::ZERO);
    let fat_max = max + MARGIN * median_side + predicted.max(Vec3A::ZERO);
    Aabb { min: fat_min.max(Vec3A::MIN).into(), max: fat_max.min(Vec3A::MAX).into() }
}
