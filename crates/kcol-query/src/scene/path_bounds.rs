//! The space that a cast passes through, for culling objects and bodies.

use kcol_core::{AabbA, DVec3, Vec3, Vec3A, wide};
use kcol_mover::DCapsule;

use crate::{Cast, Targets};

/// Bounds the rounding of a cast and the gap that a capsule leaves, as fractions of its distance and of the radii.
const ROUNDING: f64 = 1e-6;
const RADIUS_PADDING: f64 = 1.001;

/// The path of a sphere that holds a cast's shape.
pub struct PathBounds {
    /// Where its centre starts.
    pub start: DVec3,
    /// A unit vector.
    pub direction: DVec3,
    /// How far it goes, which may be infinite.
    pub length: f32,
    /// The sphere's radius.
    pub radius: f32,
    /// What the cast may meet.
    pub targets: Targets,
}

impl PathBounds {
    /// It is `None` only for a cast that can hit nothing.
    #[inline]
    pub fn of(cast: &Cast) -> Option<Self> {
        let start = wide(cast.sphere().center);
        let step = cast.along().map_or_else(|| wide(Vec3::from(cast.end())) - start, |(direction, _)| wide(direction));
        let step_length = step.length();
        let length = cast.along().map_or(step_length as f32, |(_, length)| length);
        let (direction, radius) = (step * step_length.recip(), cast.reach());
        let is_valid = cast.sphere().is_valid() && radius.is_finite() && direction.is_finite() && length >= 0.0;
        is_valid.then_some(Self { start, direction, length, radius, targets: cast.filter.targets })
    }

    /// The box around a cast, which is quicker to find and nearly empty for a long one, and what the cast may meet.
    #[inline]
    pub fn box_of(cast: &Cast) -> (AabbA, Targets) {
        let [from, to] = [cast.sphere().center, cast.end()].map(Vec3A::from);
        let reach = cast.reach() * RADIUS_PADDING as f32;
        (AabbA { min: from.min(to) - reach, max: from.max(to) + reach }, cast.filter.targets)
    }

    /// Whether its line comes near a hitbox.
    #[inline]
    pub fn may_meet(&self, hitbox: &DCapsule) -> bool {
        let offset = hitbox.middle - self.start;
        let radii = f64::from(self.radius) + hitbox.radius + hitbox.half_axis.abs().element_sum();
        let reach = RADIUS_PADDING * radii + ROUNDING * offset.abs().element_sum();
        offset.cross(self.direction).length_squared() <= reach * reach
    }
}
