//! The box type in which cubes and prisms are compared.

use kcol_core::DVec3;
use kcol_format::{Cube, Grid};

/// An axis-aligned box that includes its faces.
///
/// It differs from [`kcol_core::Aabb`] in using `f64`, since a grid spans up to 2^30 units and holes are found to
/// within a fraction of one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb64 {
    /// The centre.
    pub center: DVec3,
    /// Half the length along each axis.
    pub half_extents: DVec3,
}

impl Aabb64 {
    /// The box between two corners.
    #[inline]
    pub fn between(min: DVec3, max: DVec3) -> Self {
        Self { center: (min + max) * 0.5, half_extents: (max - min) * 0.5 }
    }

    /// Every point that the game's look-up can place in `cube`, which is a little more than the cube.
    #[inline]
    pub fn of_cube(grid: &Grid, cube: Cube) -> Self {
        let low = cube.min.as_dvec3();
        let high = low + f64::from(cube.side());
        // Truncating towards zero gives the first cube the unit below the origin. Before that, the game subtracts the
        // origin in `f32`, which can round a point up into the next cube.
        let rounding = (low * f64::from(f32::EPSILON)).max(1.0 - low);
        let origin = grid.origin.as_dvec3();
        Self::between(origin + low - rounding, origin + high)
    }

    /// The lowest corner.
    #[inline]
    pub fn min(&self) -> DVec3 {
        self.center - self.half_extents
    }

    /// The highest corner.
    #[inline]
    pub fn max(&self) -> DVec3 {
        self.center + self.half_extents
    }

    /// Whether the two share a point.
    #[inline]
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        (self.center - other.center).abs().cmple(self.half_extents + other.half_extents).all()
    }

    /// Half the length of the box's projection onto `direction`.
    #[inline]
    pub(super) fn projected_radius(&self, direction: DVec3) -> f64 {
        self.half_extents.dot(direction.abs())
    }

    /// Whether `point` is within `distance` of the box.
    #[inline]
    pub(super) fn is_near(&self, point: DVec3, distance: f64) -> bool {
        ((point - self.center).abs() - self.half_extents).max(DVec3::ZERO).length_squared() <= distance * distance
    }

    /// Whether the segment comes within `distance` of the box.
    pub(super) fn is_near_segment(&self, from: DVec3, to: DVec3, distance: f64) -> bool {
        let start = from - self.center;
        let along = to - from;
        let offset_at = |t: f64| {
            let point = start + along * t;
            point - point.max(-self.half_extents).min(self.half_extents)
        };
        // The point nearest to the centre usually decides: either it is near enough, or the tangent of the convex
        // squared distance there shows that no point is.
        let t_center = (-start.dot(along) / along.length_squared()).clamp(0.0, 1.0);
        let offset = offset_at(t_center);
        let limit = distance * distance;
        let squared = offset.length_squared();
        let slope = 2.0 * offset.dot(along);
        if squared <= limit || squared + (slope * -t_center).min(slope * (1.0 - t_center)) > limit {
            return squared <= limit;
        }

        // The squared distance is convex in t, and its slope is linear between the places where the segment crosses
        // the plane of a face. So narrow down to the piece in which the slope changes sign, and solve for zero.
        let sample = |t: f64| Sample { t, slope: offset_at(t).dot(along) };
        let mut falling = sample(0.0);
        let mut rising = sample(1.0);
        let nearest = if falling.slope >= 0.0 {
            0.0
        } else if rising.slope <= 0.0 {
            1.0
        } else {
            let face_crossings = [(-self.half_extents - start) / along, (self.half_extents - start) / along];
            for t in face_crossings.iter().flat_map(DVec3::to_array) {
                if falling.t < t && t < rising.t {
                    let crossing = sample(t);
                    *(if crossing.slope < 0.0 { &mut falling } else { &mut rising }) = crossing;
                }
            }
            falling.t + (rising.t - falling.t) * falling.slope / (falling.slope - rising.slope)
        };
        offset_at(nearest).length_squared() <= limit
    }
}

/// A point along a segment, and half the derivative there of its squared distance to a box.
#[derive(Clone, Copy)]
struct Sample {
    t: f64,
    slope: f64,
}
