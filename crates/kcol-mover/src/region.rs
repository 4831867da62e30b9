//! The space that obstacles are gathered from.

use kcol_core::{Aabb, DVec3};

/// The space that is inside both a box and a capsule. The capsule is the tighter around a short move, and the box around
/// a long one.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    /// The box, rounded to the nearest `f32`.
    pub bounds: Aabb,
    /// The capsule's middle.
    pub center: DVec3,
    /// From there to one end of its axis. It is zero for a sphere.
    pub half_axis: DVec3,
    /// Its radius.
    pub radius: f64,
}

impl From<Aabb> for Region {
    /// The whole of a box.
    fn from(bounds: Aabb) -> Self {
        let [min, max] = [bounds.min, bounds.max].map(|corner| corner.as_dvec3());
        // The corners were rounded to the nearest `f32`.
        let rounding = f64::from(f32::EPSILON) * min.abs().max(max.abs());
        Self {
            bounds,
            center: 0.5 * (min + max),
            half_axis: DVec3::ZERO,
            radius: (0.5 * (max - min) + rounding).length(),
        }
    }
}

/// The positions that the gathered obstacles serve: those inside both a box and a sphere. Both are convex, so a leg is
/// served if its ends are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Coverage {
    pub center: DVec3,
    pub half_size: DVec3,
    pub radius: f64,
}

impl Coverage {
    /// Covers a step from `start`, and `margin` around it.
    ///
    /// Clipping a step keeps its end within the sphere that has the step as its diameter. That sphere is covered too,
    /// as far as `max_deflection` from the step's box.
    #[inline]
    pub fn of_step(start: DVec3, step: DVec3, margin: f64, max_deflection: f64) -> Self {
        let half_step = 0.5 * step;
        let half_length = half_step.length();
        let half_size = (half_step.abs() + max_deflection).min(DVec3::splat(half_length)) + margin;
        Self { center: start + half_step, half_size, radius: half_length + margin }
    }

    #[inline]
    pub fn contains(&self, position: DVec3) -> bool {
        let offset = position - self.center;
        offset.abs().cmple(self.half_size).all() & (offset.length_squared() <= self.radius * self.radius)
    }
}
