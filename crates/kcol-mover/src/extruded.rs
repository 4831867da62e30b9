//! Obstacles extruded along a capsule's axis. A sphere against them is the capsule against the plain ones.

use std::hint::select_unpredictable;

use kcol_core::{Aabb, DVec3};

use crate::obstacle::Separation;
use crate::{DCapsule, Obstacle, Obstacles, Region, Sides};

/// An axis that is nearer than this many of its own length to a triangle's outline has no direction from it.
const ON_OUTLINE: f64 = 1e-9;

/// A scene as the middle of a capsule meets it.
pub(crate) struct Extruded<'a> {
    pub plain: &'a mut dyn Obstacles,
    pub half_axis: DVec3,
}

impl Obstacles for Extruded<'_> {
    fn gather(&mut self, region @ &Region { bounds, .. }: &Region, obstacles: &mut Vec<Obstacle>) {
        let first = obstacles.len();
        // The box was rounded to the nearest `f32` before it is grown.
        let rounding = f32::EPSILON * bounds.min.abs().max(bounds.max.abs());
        let growth = self.half_axis.abs().as_vec3() + rounding;
        let bounds = Aabb { min: bounds.min - growth, max: bounds.max + growth };
        self.plain.gather(&Region { bounds, half_axis: self.half_axis, ..*region }, obstacles);
        for obstacle in &mut obstacles[first..] {
            *obstacle = obstacle.met_by_capsule(self.half_axis);
        }
    }
}

impl Obstacle {
    #[inline]
    pub(crate) fn extruded(self, half_axis: DVec3) -> Self {
        Self { half_axis, half_thickness: self.normal.dot(half_axis).abs(), ..self }
    }

    /// Faces stop a capsule from both sides, unless they are one-way. If they did not, its head could enter a floor from
    /// below, and the whole capsule would then be pushed out on top.
    #[inline]
    pub(crate) fn met_by_capsule(self, half_axis: DVec3) -> Self {
        Self { sides: if self.sides == Sides::Front { Sides::Both } else { self.sides }, ..self.extruded(half_axis) }
    }

    /// Where the axis around `middle` is from it. An axis that pierces a triangle has a negative distance, which is
    /// how far it must move to be wholly in front.
    pub(crate) fn axis_separation(&self, middle: DVec3, snap: f64) -> Separation {
        let at = |along: f64| Separation { along, ..self.point_separation(middle + self.half_axis * along, snap) };
        if self.radius > 0.0 {
            let axis = DCapsule { middle, half_axis: self.half_axis, radius: 0.0 };
            return at(axis.nearest_along(&self.as_capsule())[0]);
        }
        let height = self.normal.dot(middle - self.corners[0]);
        let rise = self.normal.dot(self.half_axis);
        // The axis is nearest to the plane either where it crosses it, or at an end. If that point is not over the
        // triangle, then the nearest point of the triangle is on an edge.
        let crosses = height.abs() < rise.abs();
        let nearer_end = if height * rise < 0.0 { 1.0 } else { -1.0 };
        let along = if crosses { -height / rise } else { nearer_end };
        let nearest_to_plane = at(along);
        // The distance is convex along the axis, so an end is the nearest if the axis leads away from there.
        let is_nearest = !crosses && along * nearest_to_plane.normal.dot(self.half_axis) < 0.0;
        if !(nearest_to_plane.is_face || is_nearest) {
            // That point of the axis may be all but over the face. The face's normal would not part the two.
            let along = self.nearest_to_outline(middle);
            let is_known = along == nearest_to_plane.along;
            let exact =
                if is_known { nearest_to_plane } else { self.point_separation(middle + self.half_axis * along, 0.0) };
            return if exact.distance > ON_OUTLINE * self.half_axis.length() {
                Separation { along, ..exact }
            } else {
                self.pierced(height, rise)
            };
        }
        if crosses {
            return self.pierced(height, rise);
        }
        nearest_to_plane
    }

    /// The separation of an axis that passes through it, whose middle is `height` in front and whose end is `rise` more.
    fn pierced(&self, height: f64, rise: f64) -> Separation {
        Separation { distance: height - rise.abs(), normal: self.normal, is_face: true, along: -rise.signum() }
    }

    /// Where on the axis around `middle`, from -1 to 1, it is nearest to the triangle's edges.
    fn nearest_to_outline(&self, middle: DVec3) -> f64 {
        let [a, b, c] = self.corners;
        let per_axis = self.half_axis / self.half_axis.length_squared();
        let mut nearest = 0.0;
        let mut least = f64::INFINITY;
        for (start, end) in [(a, b), (b, c), (c, a)] {
            let (edge, from_start) = (end - start, middle - start);
            // Seen along the axis, the axis is a point. The edge's point nearest to it is the nearest to its line.
            let across = edge - self.half_axis * edge.dot(per_axis);
            let on_edge = (from_start.dot(across) / across.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            let along = (edge * on_edge - from_start).dot(per_axis).clamp(-1.0, 1.0);
            let on_axis = from_start + self.half_axis * along;
            let on_edge = (on_axis.dot(edge) * edge.length_squared().recip()).clamp(0.0, 1.0);
            let distance_sq = on_axis.distance_squared(edge * on_edge);
            (least, nearest) = select_unpredictable(distance_sq < least, (distance_sq, along), (least, nearest));
        }
        nearest
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::{ObstacleId, Priority};

    /// A ternary search, since the distance is convex along the axis.
    fn reference(obstacle: &Obstacle, middle: DVec3) -> f64 {
        let distance = |along: f64| obstacle.point_separation(middle + obstacle.half_axis * along, 0.0).distance;
        let [mut low, mut high] = [-1.0, 1.0];
        for _ in 0..80 {
            let third = (high - low) / 3.0;
            if distance(low + third) < distance(high - third) { high -= third } else { low += third }
        }
        distance(low)
    }

    #[test]
    fn the_distance_is_what_a_search_along_the_axis_finds() {
        let mut rng = Rng::with_seed(9);
        let id = ObstacleId { priority: Priority::Course, owner: 0, index: 0, attribute: 0 };
        let mut counts = [0; 3];
        for case in 0..6000 {
            // Whole numbers give many edges and faces that are parallel to the axis.
            let mut random = || {
                let point = (DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5) * 4.0;
                if case % 2 == 0 { point.round() } else { point }
            };
            let corners = [random(), random(), random()];
            let Some(triangle) = Obstacle::triangle(corners, DVec3::Y, 0.0, Sides::Both, id) else { continue };
            let obstacle = triangle.extruded(random());
            let middle = random();
            let fast = obstacle.separation(middle, 1e-12);
            let slow = reference(&obstacle, middle);
            assert!((fast.distance.max(0.0) - slow).abs() < 1e-7, "case {case}: {fast:?} is not at {slow}");
            counts[usize::from(fast.is_face) + usize::from(fast.distance < 0.0)] += 1;
        }
        assert!(counts.iter().all(|&count| count > 100), "{counts:?}");
    }
}
