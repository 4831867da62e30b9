//! The culling test of a cast against a triangle. It runs in lanes, and leaves few for the exact test.

use kcol_core::Vec3;

use crate::default::MARGIN;
use crate::{Fields, LocalTriangle, Real, V3};

/// Bounds the error of an `f32` position in a local frame, as a fraction of the distances that led to it.
pub(super) const ROUNDING: f32 = 8.0 * f32::EPSILON;

/// A cast as [`may_hit`] reads it: its start and radius, then its step and the share of faces whose backs it may hit,
/// which is 0, 1, or a half for some.
#[derive(Clone, Copy, Debug, Default)]
pub struct PackedCast(pub [[f32; 4]; 2]);

impl PackedCast {
    /// See [`Path::with_step`](super::Path::with_step).
    #[inline(always)]
    pub fn new(from: Vec3, step: Vec3, radius: f32, backs: f32) -> Self {
        Self([from.extend(radius).into(), step.extend(backs).into()])
    }
}

/// Clips the path to the slab around the plane, and tests whether what is left is near the triangle.
#[inline(always)]
pub fn may_hit<R: Real>(prism: &Fields<R>, [x, y, z, radius]: [R; 4], [dx, dy, dz, two_sided]: [R; 4]) -> R::Flag {
    let triangle = LocalTriangle::from_fields(prism);
    let zero = x.splat_like(0.0);
    let half = x.splat_like(0.5);
    let one = x.splat_like(1.0);
    let start = triangle.point_to_local(V3 { x, y, z });
    let step = triangle.direction_to_local(V3 { x: dx, y: dy, z: dz });
    let error = (start.l1_norm() + step.l1_norm()) * x.splat_like(ROUNDING) + triangle.snap * x.splat_like(4.0);
    let margin = radius * x.splat_like(1.0 + MARGIN) + triangle.slack * x.splat_like(1.0 + MARGIN) + error;

    // The height above the plane, with its sign chosen so that it decreases. The lower limit on the step keeps the
    // fractions finite.
    let above = R::select(step.z.lt(zero), start.z, -start.z);
    let inv_dir = one / step.z.abs().max(error * x.splat_like(0.125));
    let enters = ((above - margin) * inv_dir).max(zero);
    let leaves = ((above + margin) * inv_dir).min(one);
    let middle = start + step * ((enters + leaves) * half);
    let half_extent = (step.x.abs().max(step.y.abs())) * (leaves - enters) * half;

    let is_ray = radius.le(triangle.slack);
    let may_face_it = zero.lt(two_sided) | (-error).le(start.z) & zero.lt(radius) | is_ray & step.z.le(error);
    may_face_it & enters.le(leaves) & triangle.is_nearly_over(middle, margin + half_extent)
}
