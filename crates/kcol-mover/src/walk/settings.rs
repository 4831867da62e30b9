//! A character's size and limits.

use kcol_core::DVec3;

use crate::DCapsule;

/// A slope at the very limit is walkable although rounding tilts it, by up to this much in its cosine.
const SLOPE_ROUNDING: f64 = 2e-5;

/// A character's shape, and what it can walk on.
#[derive(Clone, Copy, Debug, Default)]
pub struct WalkSettings {
    /// The unit direction from its feet to its head.
    pub up: DVec3,
    /// Its radius, which is above 0.
    pub radius: f64,
    /// Its whole height, which is at least twice the radius.
    pub height: f64,
    /// The highest step that it takes, up or down.
    pub step_height: f64,
    /// The cosine of the steepest slope that it walks on. It is above 0.
    pub slope_cos: f64,
}

impl WalkSettings {
    /// Its capsule, with its lowest point at `feet`.
    pub fn capsule(&self, feet: DVec3) -> DCapsule {
        let half_height = 0.5 * self.height;
        let half_axis = self.up * (half_height - self.radius);
        DCapsule { middle: feet + self.up * half_height, half_axis, radius: self.radius }
    }

    /// The horizontal part of `vector`.
    #[inline]
    pub fn horizontal(&self, vector: DVec3) -> DVec3 {
        vector - self.up * vector.dot(self.up)
    }

    /// Whether a face with this normal is gentle enough to walk on.
    #[inline]
    pub fn is_walkable(&self, normal: DVec3) -> bool {
        normal.dot(self.up) >= self.slope_cos - SLOPE_ROUNDING
    }

    /// Whether a ridge or a trough that pushes along `normal` is gentle enough to walk on: at most half as steep as a
    /// face may be. Where two faces meet, the edge is less steep than either, and must not be a way up them.
    pub(super) fn is_walkable_edge(&self, normal: DVec3) -> bool {
        normal.dot(self.up) >= (0.5 + 0.5 * self.slope_cos).sqrt() - SLOPE_ROUNDING
    }

    /// How far the steepest floor falls over a horizontal distance of 1.
    pub(super) fn max_gradient(&self) -> f64 {
        (1.0 - self.slope_cos * self.slope_cos).max(0.0).sqrt() / self.slope_cos
    }
}
