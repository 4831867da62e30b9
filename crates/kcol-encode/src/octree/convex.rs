//! Finds a point well inside a convex solid, by the ellipsoid method.
//!
//! An ellipsoid contains the deepest point. Each step evaluates the signed distance at its centre, discards the
//! half in which the distance grows, and encloses the rest in a smaller ellipsoid. The distance is convex, so each
//! step also gives a lower bound on its minimum, which can prove that the solid is empty.

use kcol_core::DVec3;

use super::aabb64::Aabb64;

/// Each step takes away at least 15% of the volume, so this many shrink the widest grid to nothing.
const MAX_STEPS: usize = 600;
/// A solid that is thinner than this holds no `f32` point worth finding.
const MIN_THICKNESS: f64 = 1e-6;

/// A sample of a convex function that is negative inside a solid and positive outside it.
#[derive(Clone, Copy, Debug)]
pub(super) struct SignedDistance {
    pub distance: f64,
    pub gradient: DVec3,
}

impl SignedDistance {
    pub fn new(distance: f64, gradient: DVec3) -> Self {
        Self { distance, gradient }
    }

    /// The distance from `region` to `point`, along the axis on which it is greatest.
    pub fn to_box(region: &Aabb64, point: DVec3) -> Self {
        let offset = point - region.center;
        let beyond = offset.abs() - region.half_extents;
        let axis = beyond.max_position();
        Self::new(beyond[axis], DVec3::AXES[axis] * offset[axis].signum())
    }

    /// The distance for the intersection of two solids.
    #[must_use]
    pub fn intersect(self, other: Self) -> Self {
        if other.distance > self.distance { other } else { self }
    }
}

/// A point at least half as deep as the deepest in a solid that lies within `start`, or `None` if it is empty.
pub(super) fn deep_point(start: &Aabb64, signed_distance: impl Fn(DVec3) -> SignedDistance) -> Option<DVec3> {
    let mut center = start.center;
    // The ellipsoid is the centre plus these three vectors, weighted by any point of the unit ball.
    let mut axes = [0, 1, 2].map(|axis| DVec3::AXES[axis] * start.half_extents[axis] * 3f64.sqrt());
    let mut best = None;
    let mut best_distance = 0.0;
    let mut lower_bound = f64::NEG_INFINITY;
    for _ in 0..MAX_STEPS {
        let SignedDistance { distance, gradient } = signed_distance(center);
        if distance < best_distance {
            best = Some(center);
            best_distance = distance;
        }
        let slopes = DVec3::from(axes.map(|axis| axis.dot(gradient)));
        let range = slopes.length();
        lower_bound = lower_bound.max(distance - range);
        if lower_bound > -MIN_THICKNESS || best_distance <= lower_bound / 2.0 {
            break;
        }

        // Only points that beat the best so far matter, which moves the cut this far past the centre.
        let cut = (distance - best_distance) / range;
        let weights = slopes / range;
        let uphill = axes[0] * weights.x + axes[1] * weights.y + axes[2] * weights.z;
        let along = 0.75 * (1.0 - cut);
        let across = (1.125 * (1.0 - cut * cut)).sqrt();
        center -= uphill * (1.0 - along);
        axes = [0, 1, 2].map(|axis| axes[axis] * across + uphill * (weights[axis] * (along - across)));
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    fn deep_point_of_ball_in_box(ball: DVec3, radius: f64) -> Option<DVec3> {
        let cube = Aabb64::between(DVec3::ZERO, DVec3::splat(65536.0));
        deep_point(&cube, |point| {
            SignedDistance::to_box(&cube, point)
                .intersect(SignedDistance::new(point.distance(ball) - radius, (point - ball).normalize()))
        })
    }

    #[test]
    fn it_finds_where_a_ball_grazes_the_edge_of_a_large_box() {
        let ball = DVec3::new(-30.0, -40.0, 1234.0);
        let point = deep_point_of_ball_in_box(ball, 50.001).unwrap();
        assert!(point.distance(ball) < 50.001 && point.min_element() > 0.0, "{point}");
        assert_eq!(deep_point_of_ball_in_box(ball, 49.999), None);
    }
}
