//! Boxes in `f64`, where cubes and prisms are compared.

use kcol_format::{Cube, Grid};
use kcol_math::DVec3;

/// A box aligned with the axes. Its faces belong to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    /// The middle.
    pub center: DVec3,
    /// Half the length along each axis.
    pub half: DVec3,
}

impl Region {
    /// The box between two corners.
    #[inline]
    pub fn between(min: DVec3, max: DVec3) -> Self {
        Self { center: (min + max) * 0.5, half: (max - min) * 0.5 }
    }

    /// Every point that the game's look-up can place in `cube`, which is a little more than the cube.
    #[inline]
    pub fn of_cube(grid: &Grid, cube: Cube) -> Self {
        let low = cube.min.as_dvec3();
        let high = low + f64::from(cube.side());
        // Truncating towards zero gives the first cube the unit below the origin. Before that, the game subtracts the
        // origin in `f32`, which can round a point up into the next cube.
        let spill = (low * f64::from(f32::EPSILON)).max(1.0 - low);
        let origin = grid.origin.as_dvec3();
        Self::between(origin + low - spill, origin + high)
    }

    /// The lowest corner.
    #[inline]
    pub fn min(&self) -> DVec3 {
        self.center - self.half
    }

    /// The highest corner.
    #[inline]
    pub fn max(&self) -> DVec3 {
        self.center + self.half
    }

    /// Whether the two share a point.
    #[inline]
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        (self.center - other.center).abs().cmple(self.half + other.half).all()
    }

    /// How far a dot product with `direction` can stray from the centre's.
    #[inline]
    pub(crate) fn spread(&self, direction: DVec3) -> f64 {
        self.half.dot(direction.abs())
    }

    /// Whether `point` is within `distance` of the box.
    #[inline]
    pub(crate) fn is_near(&self, point: DVec3, distance: f64) -> bool {
        ((point - self.center).abs() - self.half).max(DVec3::ZERO).length_squared() <= distance * distance
    }

    /// Whether the segment comes within `distance` of the box.
    pub(crate) fn is_near_segment(&self, from: DVec3, to: DVec3, distance: f64) -> bool {
        let (start, along) = (from - self.center, to - from);
        let excess = |t: f64| {
            let point = start + along * t;
            point - point.max(-self.half).min(self.half)
        };
        // The point nearest to the centre mostly settles it: it is near enough, or its tangent stays too far.
        let guess = (-start.dot(along) / along.length_squared()).clamp(0.0, 1.0);
        let (at_guess, limit) = (excess(guess), distance * distance);
        let (squared, slope) = (at_guess.length_squared(), 2.0 * at_guess.dot(along));
        if squared <= limit || squared + (slope * -guess).min(slope * (1.0 - guess)) > limit {
            return squared <= limit;
        }

        // The squared distance is convex in t, and its slope is linear between the places where the segment crosses
        // the plane of a face. So narrow down to the piece in which the slope changes sign, and solve for zero.
        let sample = |t: f64| (t, excess(t).dot(along));
        let (mut falling, mut rising) = (sample(0.0), sample(1.0));
        let nearest = if falling.1 >= 0.0 {
            0.0
        } else if rising.1 <= 0.0 {
            1.0
        } else {
            for t in [(-self.half - start) / along, (self.half - start) / along].iter().flat_map(DVec3::to_array) {
                if falling.0 < t && t < rising.0 {
                    let crossing = sample(t);
                    *(if crossing.1 < 0.0 { &mut falling } else { &mut rising }) = crossing;
                }
            }
            falling.0 + (rising.0 - falling.0) * falling.1 / (falling.1 - rising.1)
        };
        excess(nearest).length_squared() <= limit
    }
}
