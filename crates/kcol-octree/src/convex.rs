//! Finds a point well inside a convex solid, by the ellipsoid method.
//!
//! An ellipsoid holds the deepest point. Each step looks at its centre, cuts away the side that is shallower still,
//! and wraps the rest in a smaller ellipsoid. Depths are convex, so every step also bounds the greatest depth there
//! is, and that is what proves a solid empty.

use kcol_math::DVec3;

use crate::region::Region;

/// Each step takes away at least 15% of the volume, so this many shrink the widest grid to nothing.
const MAX_STEPS: usize = 600;
/// A solid that is thinner than this holds no `f32` point worth finding.
const THINNEST: f64 = 1e-6;

/// How far a point is outside a solid, negative within it, and the way that this grows. It must be convex.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Excess {
    pub amount: f64,
    pub gradient: DVec3,
}

impl Excess {
    pub fn new(amount: f64, gradient: DVec3) -> Self {
        Self { amount, gradient }
    }

    /// How far `point` is outside `region`, along the worst axis.
    pub fn outside(region: &Region, point: DVec3) -> Self {
        let offset = point - region.center;
        let beyond = offset.abs() - region.half;
        let axis = beyond.max_position();
        Self::new(beyond[axis], DVec3::AXES[axis] * offset[axis].signum())
    }

    /// The excess over what two solids have in common.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        if other.amount > self.amount { other } else { self }
    }
}

/// A point at least half as deep as the deepest in a solid that lies within `start`, or `None` if it is empty.
pub(crate) fn deep_point(start: &Region, excess: impl Fn(DVec3) -> Excess) -> Option<DVec3> {
    let mut center = start.center;
    // The ellipsoid is the centre plus these three vectors, weighted by any point of the unit ball.
    let mut axes = [0, 1, 2].map(|axis| DVec3::AXES[axis] * start.half[axis] * 3f64.sqrt());
    let (mut best, mut best_amount) = (None, 0.0);
    let mut least_possible = f64::NEG_INFINITY;
    for _ in 0..MAX_STEPS {
        let Excess { amount, gradient } = excess(center);
        if amount < best_amount {
            (best, best_amount) = (Some(center), amount);
        }
        let slopes = DVec3::from(axes.map(|axis| axis.dot(gradient)));
        let range = slopes.length();
        least_possible = least_possible.max(amount - range);
        if least_possible > -THINNEST || best_amount <= least_possible / 2.0 {
            break;
        }

        // Only points that beat the best so far matter, which moves the cut this far past the centre.
        let cut = (amount - best_amount) / range;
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
        let cube = Region::between(DVec3::ZERO, DVec3::splat(65536.0));
        deep_point(&cube, |point| {
            Excess::outside(&cube, point).and(Excess::new(point.distance(ball) - radius, (point - ball).normalize()))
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
