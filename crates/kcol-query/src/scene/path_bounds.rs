//! The space that a query passes through, for culling objects and bodies by their boxes.

use kcol_core::{Aabb, DVec3, Vec3, wide};

use crate::Cast;

/// Bounds the rounding of a cast in an object's frame, as a fraction of the distance along it.
const ROUNDING: f64 = 1e-5;

/// A box around a query, and the line of a cast. A long, slanting cast has a box that is nearly empty.
pub struct PathBounds {
    /// The box.
    pub bounds: Aabb,
    start: DVec3,
    step: DVec3,
    radius: f64,
}

impl From<Aabb> for PathBounds {
    #[inline]
    fn from(bounds: Aabb) -> Self {
        Self { bounds, start: DVec3::ZERO, step: DVec3::ZERO, radius: 0.0 }
    }
}

impl PathBounds {
    #[inline]
    pub(crate) fn of(cast: &Cast) -> Self {
        let from = Vec3::from(cast.sphere().center);
        let to = Vec3::from(cast.end());
        let bounds = Aabb { min: from.min(to), max: from.max(to) }.grown(cast.reach());
        let step = cast.along().map_or(wide(to) - wide(from), |(direction, _)| wide(direction));
        Self { bounds, start: wide(from), step, radius: cast.reach().into() }
    }

    /// Whether the line comes near a box. If not, then seen along some axis it passes beside the box.
    #[inline]
    pub fn may_meet(&self, other: Aabb) -> bool {
        let half_size = 0.5 * (wide(other.max) - wide(other.min));
        let offset = wide(other.min) + half_size - self.start;
        let half_size = half_size + self.radius + ROUNDING * (offset.abs() + half_size).element_sum();
        let [x, y, z] = self.step.abs().to_array();
        let reach = DVec3::new(
            half_size.y * z + half_size.z * y,
            half_size.z * x + half_size.x * z,
            half_size.x * y + half_size.y * x,
        );
        !offset.cross(self.step).abs().cmpgt(reach).any()
    }
}
