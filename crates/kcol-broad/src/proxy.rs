//! A box, its filter and its fat box.

use kcol_core::{AabbA, Vec3A};

use crate::{Kind, Layers};

/// How far a fat box extends beyond the box on each side, as a fraction of the box's median side.
const MARGIN: f32 = 0.125;
/// A box gets a margin only if it would take this many more moves like its last to cross it.
const MIN_MOVES_IN_MARGIN: f32 = 8.0;

/// The broad phase's record of one box.
#[derive(Clone, Copy, Debug)]
pub struct Proxy {
    tight: AabbA,
    /// What an index holds.
    pub(crate) fat: AabbA,
    /// Its collision filter.
    pub layers: Layers,
    /// Which other kinds it forms pairs with.
    pub kind: Kind,
    /// For how many frames its fat box has not changed.
    pub(crate) age: u8,
    /// Whether it belongs to the index of still boxes.
    pub(crate) is_still: bool,
}

impl Proxy {
    /// A box that is not finite, or is empty, overlaps nothing.
    pub fn new(bounds: AabbA, layers: Layers, kind: Kind) -> Self {
        let tight = finite_or_empty(bounds);
        Self { tight, fat: fat_box(tight, Vec3A::ZERO), layers, kind, age: 0, is_still: false }
    }

    /// Its box.
    #[inline(always)]
    pub fn bounds(&self) -> AabbA {
        self.tight
    }

    /// Sets the box, and returns whether its fat box had to change.
    #[inline(always)]
    pub fn move_to(&mut self, bounds: AabbA) -> bool {
        let tight = finite_or_empty(bounds);
        let displacement = tight.min - self.tight.min;
        self.tight = tight;
        // A box that shrinks must not keep its old fat box for ever.
        let perimeter = |bounds: AabbA| (bounds.max - bounds.min).element_sum();
        let stays = self.fat.contains(tight) && perimeter(self.fat) <= 4.0 * perimeter(tight);
        if !stays {
            self.fat = fat_box(tight, displacement);
            self.age = 0;
            self.is_still = false;
        }
        !stays
    }

    pub(crate) fn without_margin(&self) -> Self {
        Self { fat: self.tight, ..*self }
    }

    /// Whether the two overlap and pass each other's filters.
    #[inline(always)]
    pub(crate) fn pairs_with(&self, other: &Self) -> bool {
        self.tight.overlaps(other.tight) & self.layers.meets(other.layers) & self.kind.meets(other.kind)
    }
}

#[inline(always)]
fn finite_or_empty(bounds: AabbA) -> AabbA {
    let AabbA { min, max } = bounds;
    if (Vec3A::MIN.cmple(min) & min.cmple(max) & max.cmple(Vec3A::MAX)).all() { bounds } else { AabbA::EMPTY }
}

/// The fat box for a box that has just moved by `displacement`.
#[inline(always)]
fn fat_box(tight: AabbA, displacement: Vec3A) -> AabbA {
    // The longest side would make a thin pole far too thick, and the shortest would give a flat box no margin.
    let size = tight.max - tight.min;
    let [x, y, z] = [Vec3A::splat(size.x), Vec3A::splat(size.y), Vec3A::splat(size.z)];
    let margin = MARGIN * x.max(y).min(x.min(y).max(z));
    // A fast box would leave its margin at once, and only have more neighbours for it.
    if !(displacement.abs() * MIN_MOVES_IN_MARGIN).cmple(margin).all() {
        return tight;
    }
    AabbA { min: (tight.min - margin).max(Vec3A::MIN), max: (tight.max + margin).min(Vec3A::MAX) }
}
