//! One sphere of what is moved, and the tolerances that scale with it.

use kcol_core::DVec3;

use crate::order::lesser;

/// One sphere of what is moved.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hitbox {
    /// Where its centre is from the mover's position.
    pub offset: DVec3,
    /// Its radius, which is above 0.
    pub radius: f64,
}

impl Hitbox {
    /// Nothing further from the centre than this many radii is a contact, under any [`Tolerance`].
    pub const MAX_CONTACT_RADII: f32 = 1.07;

    /// The hitbox at the mover's position.
    #[inline]
    pub fn ball(radius: f64) -> Self {
        Self { offset: DVec3::ZERO, radius }
    }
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
    /// The least tolerance, which is that at the origin.
    #[inline]
    pub fn new(radius: f64) -> Self {
        Self { contact: radius / 16384.0, graze: radius / 2048.0, seam: radius / 256.0, far_seam: radius / 16.0 }
    }

    /// The tolerance along `normal` at `position`. It allows for rounding the position to `f32`, so a level floor stays
    /// exact however far out it lies.
    #[inline]
    pub fn along(normal: DVec3, position: DVec3, radius: f64) -> Self {
        let rounding = lesser(f64::from(f32::EPSILON) * normal.abs().dot(position.abs()), radius / 32.0);
        let least = Self::new(radius);
        Self {
            contact: least.contact + 0.5 * rounding,
            graze: least.graze + 2.0 * rounding,
            seam: least.seam + 2.0 * rounding,
            ..least
        }
    }

    /// The greatest tolerance in any direction at `position`.
    #[inline]
    pub fn at(position: DVec3, radius: f64) -> Self {
        Self::along(DVec3::ONE, position, radius)
    }
}
