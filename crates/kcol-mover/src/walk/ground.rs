//! What a character stands on.

use kcol_core::DVec3;

use super::WalkSettings;
use crate::ContactPlane;

/// A surface that holds a character up.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ground {
    /// The surface. At the edge of a step, its normal is that of the tread.
    pub surface: ContactPlane,
    /// A horizontal move follows the surface if it rises by its dot product with this.
    pub gradient: DVec3,
    /// Whether it is several steep faces, as in a V.
    pub is_trough: bool,
}

impl Ground {
    /// A face that the capsule rests on.
    pub fn face(surface: ContactPlane, settings: &WalkSettings) -> Self {
        Self {
            surface,
            gradient: -settings.horizontal(surface.normal) / surface.normal.dot(settings.up),
            is_trough: false,
        }
    }

    /// The top of an edge that the capsule rests on. It rolls over that, and follows no plane.
    pub fn edge(surface: ContactPlane) -> Self {
        Self { surface, gradient: DVec3::ZERO, is_trough: false }
    }
}

/// How high a step `point` is from a walkable `surface`: above its plane or above its point, whichever is less.
///
/// The plane counts so that a step at the top of a ramp is measured from its own foot. The point counts because a ramp
/// that leads down may level off just before the step.
pub(super) fn rise_from(surface: &ContactPlane, point: DVec3, up: DVec3) -> f64 {
    let offset = point - surface.point;
    offset.dot(up).min(offset.dot(surface.normal) / surface.normal.dot(up))
}
