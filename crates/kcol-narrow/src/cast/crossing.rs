//! A ray against a triangle in `f32` lanes, with bounds on the rounding. Only the rays that those bounds cannot decide
//! need the exact test.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};

use super::cull::ROUNDING;
use crate::default::MARGIN;
use crate::{Fields, LocalTriangle, V3};

/// What is known of each ray and its triangle without the exact test.
pub struct Crossing<S: Simd> {
    /// Where this is clear, [`Path::first_hit`](super::Path::first_hit) finds nothing.
    pub may_hit: mask32x8<S>,
    /// Where this is set, it finds [`Path::crossing`](super::Path::crossing).
    pub is_sure: mask32x8<S>,
    /// No hit has a smaller fraction. It can be NaN, for a ray that is parallel to the plane.
    pub earliest: f32x8<S>,
    /// No hit has a greater one, on the same terms.
    pub latest: f32x8<S>,
}

impl<S: Simd> Crossing<S> {
    /// Tests the two rows of a [`PackedCast`](super::PackedCast) whose radius is 0.
    #[inline(always)]
    pub fn of(prism: &Fields<f32x8<S>>, [x, y, z, _]: [f32x8<S>; 4], [dx, dy, dz, two_sided]: [f32x8<S>; 4]) -> Self {
        let triangle = LocalTriangle::from_fields(prism);
        let start = V3 { x, y, z } - triangle.origin;
        let step = V3 { x: dx, y: dy, z: dz };
        let length = step.l1_norm();
        let error = (start.l1_norm() + length).mul_add(ROUNDING, triangle.snap * 4.0);
        let tolerance = triangle.slack.mul_add(1.0 + MARGIN, error);

        // The ray is within the tolerance of the plane for `t_margin` on either side of `t`.
        let above = dot(start, triangle.normal);
        let rise = dot(step, triangle.normal);
        let inv_fall = f32x8::splat(x.simd, -1.0) / rise;
        let t = above * inv_fall;
        let t_margin = tolerance * inv_fall.abs();
        let earliest = t - t_margin;
        let latest = t + t_margin;
        let margin = (length * (1.0 + MARGIN)).mul_add(t_margin, tolerance);

        // The start and the step are projected apart, so that only the last operation waits for the division.
        let across_axis = triangle.normal.cross(triangle.base);
        let along = dot(step, triangle.base).mul_add(t, dot(start, triangle.base) - triangle.foot[0]);
        let across = dot(step, across_axis).mul_add(t, dot(start, across_axis) - triangle.foot[1]);
        let down = triangle.height - across;
        let inside_right = down.mul_sub(triangle.right, along * triangle.height);
        let inside_left = down.mul_add(triangle.left, along * triangle.height);
        let right_margin = margin * (triangle.height + triangle.right);
        let left_margin = margin * (triangle.height + triangle.left);

        // A NaN passes none of these comparisons, and so goes on to the exact test.
        let is_beside =
            across.simd_lt(-margin) | inside_right.simd_lt(-right_margin) | inside_left.simd_lt(-left_margin);
        let misses_plane = latest.simd_lt(0.0) | above.abs().simd_gt(rise.abs() + tolerance);
        let is_from_behind = two_sided.simd_eq(0.0) & rise.simd_gt(error);
        let is_inside = across.simd_gt(margin) & inside_right.simd_gt(right_margin) & inside_left.simd_gt(left_margin);
        let is_on_the_way = earliest.simd_gt(0.0) & latest.simd_lt(1.0);
        let may_be_ignored = two_sided.simd_lt(1.0) & rise.simd_gt(error);
        Self {
            may_hit: !(is_beside | misses_plane | is_from_behind),
            is_sure: is_inside & is_on_the_way & !may_be_ignored,
            earliest,
            latest,
        }
    }
}

/// Fused where the processor can. That changes only which rays need the exact test.
#[inline(always)]
fn dot<S: Simd>(a: V3<f32x8<S>>, b: V3<f32x8<S>>) -> f32x8<S> {
    a.x.mul_add(b.x, a.y.mul_add(b.y, a.z * b.z))
}
