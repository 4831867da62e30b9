//! The culling tests of a capsule against a triangle. They run in lanes, and leave few for the exact test.
//!
//! The gap between two convex shapes along any direction is a lower bound of their distance. So these tests only guess at
//! the direction between the nearest points, and a poor guess costs nothing but an exact test.

use kcol_core::{Aabb, DVec3, Vec3};

use crate::default::MARGIN;
use crate::{Fields, LocalTriangle, Real, V3};

/// Bounds the error of a gap in `f32`, as a fraction of the distances that led to it.
const ROUNDING: f32 = 16.0 * f32::EPSILON;

/// The most times that a sweep's direction is guessed anew.
const MAX_GUESSES: usize = 3;

/// A sweep has all but touched a triangle once the gap is below this many radii.
const TOUCHING: f32 = 1.0 / 256.0;

/// A capsule or a sphere as culling reads it.
#[derive(Clone, Copy, Debug)]
pub struct CullCapsule {
    /// The middle of the axis.
    pub middle: Vec3,
    /// From there to one end of the axis.
    pub half_axis: Vec3,
    /// Its radius.
    pub radius: f32,
}

impl CullCapsule {
    /// One that holds a capsule in `f64`.
    #[inline]
    pub fn around(middle: DVec3, half_axis: DVec3, radius: f64) -> Self {
        let (rounded, half_axis) = (middle.as_vec3(), half_axis.as_vec3());
        Self { middle: rounded, half_axis, radius: (radius + (middle - rounded.as_dvec3()).abs().element_sum()) as f32 }
    }

    /// Its box, to the nearest `f32`.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        Aabb { min: self.middle - self.half_size(), max: self.middle + self.half_size() }
    }

    /// How far it extends from its middle along each axis.
    #[inline]
    pub fn half_size(&self) -> Vec3 {
        self.half_axis.abs() * (1.0 + ROUNDING) + self.radius
    }

    /// A lower bound of the gap to each triangle. It is 0 if they may touch.
    #[inline(always)]
    pub fn least_gap<R: Real>(&self, prism: &Fields<R>) -> R {
        let mut pair = Pair::new(self, prism);
        let gap = if self.half_axis == Vec3::ZERO {
            pair.triangle.offset_from(pair.middle).length() - pair.reach
        } else {
            let [first, second] = pair.guess_directions(pair.middle);
            let across_plane = pair.middle.z.abs() - pair.half_axis.z.abs() - pair.reach;
            pair.gap_along(first, pair.middle).0.max(pair.gap_along(second, pair.middle).0).max(across_plane)
        };
        let zero = gap.splat_like(0.0);
        R::select(zero.lt(gap), gap, zero)
    }

    /// A lower bound of the fraction of `step` at which it touches each triangle. Only those that it may touch by
    /// `limit`, and that are in the `wanted` lanes, are worked on until that bound is tight.
    ///
    /// This is conservative advancement.
    #[inline(always)]
    pub fn earliest_touch<R: Real>(&self, prism: &Fields<R>, step: Vec3, limit: f32, wanted: R::Flag) -> R {
        let mut pair = Pair::new(self, prism);
        let (zero, one) = (pair.reach.splat_like(0.0), pair.reach.splat_like(1.0));
        let step = pair.triangle.direction_to_local(splat(one, step));
        pair.reach = pair.reach + step.l1_norm() * one.splat_like(ROUNDING);

        let normal = V3 { x: zero, y: zero, z: R::select(pair.middle.z.lt(zero), -one, one) };
        let mut t = time_to_close(pair.gap_along(normal, pair.middle), step);
        let mut is_open = wanted;
        for _ in 0..MAX_GUESSES {
            is_open = is_open & t.le(t.splat_like(limit));
            if !R::any(is_open) {
                break;
            }
            let middle = pair.middle + step * t;
            let [first, second] = pair.guess_directions(middle);
            let (first, second) = (pair.gap_along(first, middle), pair.gap_along(second, middle));
            t = t + time_to_close(first, step).max(time_to_close(second, step));
            is_open = is_open & (pair.reach * t.splat_like(TOUCHING)).lt(first.0.max(second.0));
        }
        t
    }
}

/// The fraction of `step` that closes a gap along a unit direction. It is 0 if there is none, and at most 2.
#[inline(always)]
fn time_to_close<R: Real>((gap, direction): (R, V3<R>), step: V3<R>) -> R {
    let (zero, two) = (gap.splat_like(0.0), gap.splat_like(2.0));
    let closing = -direction.dot(step);
    R::select(zero.lt(gap), R::select(gap.lt(closing * two), gap / closing, two), zero)
}

#[inline(always)]
fn splat<R: Real>(like: R, vector: Vec3) -> V3<R> {
    V3 { x: like.splat_like(vector.x), y: like.splat_like(vector.y), z: like.splat_like(vector.z) }
}

/// A capsule in the frame of a triangle.
struct Pair<R> {
    triangle: LocalTriangle<R>,
    middle: V3<R>,
    half_axis: V3<R>,
    /// The radius, with a margin for rounding and for the triangle's slack.
    reach: R,
    /// Where on the axis, from -1 to 1, it is thought to be nearest to the triangle.
    along: R,
}

impl<R: Real> Pair<R> {
    #[inline(always)]
    fn new(capsule: &CullCapsule, prism: &Fields<R>) -> Self {
        let triangle = LocalTriangle::from_fields(prism);
        let one = triangle.slack.splat_like(1.0);
        let middle = triangle.point_to_local(splat(one, capsule.middle));
        let half_axis = triangle.direction_to_local(splat(one, capsule.half_axis));
        let error = (middle.l1_norm() + half_axis.l1_norm()) * one.splat_like(ROUNDING);
        let slack = triangle.slack * one.splat_like(3.0) + triangle.snap * one.splat_like(8.0);
        let reach = one.splat_like(capsule.radius * (1.0 + MARGIN)) + slack + error;
        let along = clamped(-middle.z * half_axis.z, half_axis.z * half_axis.z);
        Self { triangle, middle, half_axis, reach, along }
    }

    /// Two directions from the triangle to the axis around `middle`, by projecting on each in turn. The first suits a
    /// large triangle, and the second a small one.
    #[inline(always)]
    fn guess_directions(&mut self, middle: V3<R>) -> [V3<R>; 2] {
        let on_axis = middle + self.half_axis * self.along;
        let to_axis = self.triangle.offset_from(on_axis);
        let to_middle = middle - (on_axis - to_axis);
        self.along = clamped(-to_middle.dot(self.half_axis), self.half_axis.dot(self.half_axis));
        [to_axis, to_middle + self.half_axis * self.along]
    }

    /// The gap to the capsule around `middle` along a direction, and that direction, which is now at most a unit long.
    #[inline(always)]
    fn gap_along(&self, direction: V3<R>, middle: V3<R>) -> (R, V3<R>) {
        let LocalTriangle { left, right, height, .. } = self.triangle;
        let length = (direction.dot(direction) + left.splat_like(f32::MIN_POSITIVE)).sqrt();
        let direction = direction * (left.splat_like(1.0) / length);
        let support = (-direction.x * left).max(direction.x * right).max(direction.y * height);
        (direction.dot(middle) - direction.dot(self.half_axis).abs() - support - self.reach, direction)
    }
}

/// A quotient, kept from -1 to 1. The divisor is not negative.
#[inline(always)]
fn clamped<R: Real>(dividend: R, divisor: R) -> R {
    let one = divisor.splat_like(1.0);
    (dividend / (divisor + one.splat_like(f32::MIN_POSITIVE))).max(-one).min(one)
}
