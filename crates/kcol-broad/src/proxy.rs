//! A box and its fat box. No answer depends on the fat one, so its arithmetic may use glam's SIMD types.

use glam::Vec3A;
use kcol_math::Aabb;

use crate::Layers;

/// How far a fat box stands out on each side, as a share of the box's size.
const MARGIN: f32 = 0.125;
/// A fat box also has room for this many more moves like the last, up to the box's own size.
const MOVES_AHEAD: f32 = 4.0;

/// The key of two boxes that are not a pair. No pair has it, since the lower id comes first.
pub const NO_PAIR: u64 = 1 << 32;

/// All that is known of one box, in one cache line.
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
        Self { tight, fat: fattened(corners(tight), Vec3A::ZERO), id, layers, generation: 0 }
    }

    /// Sets the box, and returns whether that took a new fat box.
    #[inline]
    pub fn move_to(&mut self, tight: Aabb) -> bool {
        let ([min, max], [fat_min, fat_max]) = (corners(tight), corners(self.fat));
        let step = min - self.tight.min.to_vec3a();
        self.tight = tight;
        let is_inside = (fat_min.cmple(min) & min.cmple(max) & max.cmple(fat_max)).all();
        // A box that shrinks must not keep its old fat box for ever.
        let is_snug = (fat_max - fat_min).element_sum() <= 4.0 * (max - min).element_sum();
        if !(is_inside & is_snug) {
            self.fat = fattened([min, max], step);
        }
        !(is_inside & is_snug)
    }

    /// The two ids as one number that sorts by them, or [`NO_PAIR`].
    #[inline(always)]
    pub fn pair_key(&self, other: &Self) -> u64 {
        let ([min, max], [other_min, other_max]) = (corners(self.tight), corners(other.tight));
        let is_pair = (min.cmple(other_max) & other_min.cmple(max)).all() & self.layers.meets(other.layers);
        let key = u64::from(self.id.min(other.id)) << 32 | u64::from(self.id.max(other.id));
        std::hint::select_unpredictable(is_pair, key, NO_PAIR)
    }
}

#[inline(always)]
fn corners(bounds: Aabb) -> [Vec3A; 2] {
    [bounds.min.into(), bounds.max.into()]
}

/// The fat box for a box that has just moved by `step`, or an empty one if it overlaps nothing.
#[inline]
fn fattened([min, max]: [Vec3A; 2], step: Vec3A) -> Aabb {
    if !(Vec3A::MIN.cmple(min) & min.cmple(max) & max.cmple(Vec3A::MAX)).all() {
        return Aabb::EMPTY;
    }
    // By the middle side: the longest would make a pole far too thick, and the shortest leave a sheet no room.
    let size = max - min;
    let (x, y, z) = (Vec3A::splat(size.x), Vec3A::splat(size.y), Vec3A::splat(size.z));
    let middle_side = x.max(y).min(x.min(y).max(z)).min(Vec3A::MAX);
    // A longer step, or a NaN, is a jump that says nothing of the next one.
    let ahead = Vec3A::select(step.abs().cmple(middle_side), step * MOVES_AHEAD, Vec3A::ZERO);
    let ahead = ahead.clamp(-middle_side, middle_side);
    let fat_min = min - MARGIN * middle_side + ahead.min(Vec3A::ZERO);
    let fat_max = max + MARGIN * middle_side + ahead.max(Vec3A::ZERO);
    Aabb { min: fat_min.max(Vec3A::MIN).into(), max: fat_max.min(Vec3A::MAX).into() }
}
