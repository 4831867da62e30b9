//! One sphere of what is moved, and the tolerances that scale with it.

use kcol_math::DVec3;

/// One sphere of what is moved.
#[derive(Clone, Copy, Debug)]
pub struct Hitbox {
    /// Where its centre is from the mover's position.
    pub offset: DVec3,
    /// Its radius, which is above 0.
    pub radius: f64,
}

impl Hitbox {
    /// Nothing further from the centre than this many radii is a contact, under any [`Tolerance`].
    pub(crate) const MAX_CONTACT_RADII: f32 = 1.07;
}

/// The lengths that are too small to matter to one hitbox, from the least to the greatest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tolerance {
    /// A gap or an overlap within this is exact contact.
    pub contact: f64,
    /// A hitbox may graze an obstacle by this much, so that it passes through an opening of its own width.
    pub graze: f64,
    /// Surfaces that are this close count as flush.
    pub seam: f64,
    /// The most that a far corner of a flush surface may rise, through the tilt that rounding gives a plane.
    pub far_seam: f64,
}

impl Tolerance {
    /// `rounding` is how far the rounding of a position to `f32` can move it in the direction that matters.
    #[inline]
    pub fn new(radius: f64, rounding: f64) -> Self {
        let rounding = rounding.min(radius / 32.0);
        Self {
            contact: radius / 16384.0 + 0.5 * rounding,
            graze: radius / 2048.0 + 2.0 * rounding,
            seam: radius / 256.0 + 2.0 * rounding,
            far_seam: radius / 16.0,
        }
    }

    /// The tolerance along `normal` at `position`. A level floor stays exact however far out it lies.
    #[inline]
    pub fn along(normal: DVec3, position: DVec3, radius: f64) -> Self {
        Self::new(radius, f64::from(f32::EPSILON) * normal.abs().dot(position.abs()))
    }

    /// The greatest tolerance in any direction at `position`.
    #[inline]
    pub fn at(position: DVec3, radius: f64) -> Self {
        Self::along(DVec3::ONE, position, radius)
    }
}
