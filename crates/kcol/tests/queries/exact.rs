//! Geometry in `f64` that shares nothing with the engine, to check it against.

use kcol::Mesh;
use kcol_core::{DVec3, Vec3};

pub fn wide(point: impl Into<Vec3>) -> DVec3 {
    point.into().as_dvec3()
}

#[derive(Clone, Copy, Debug)]
pub struct Exact {
    pub prism: u32,
    pub corners: [DVec3; 3],
    pub normal: DVec3,
    pub attribute: u16,
}

impl Exact {
    pub fn all(mesh: &Mesh) -> Vec<Self> {
        let one = |prism| {
            let corners = mesh.face(prism)?.corners.map(wide);
            let normal = wide(mesh.face(prism)?.normal).normalize();
            Some(Self { prism, corners, normal, attribute: mesh.attribute(prism)? })
        };
        (0..mesh.prism_count() as u32).filter_map(one).collect()
    }

    fn edges(&self) -> [(DVec3, DVec3); 3] {
        let [a, b, c] = self.corners;
        [(a, b), (b, c), (c, a)]
    }

    pub fn length(&self) -> f64 {
        self.edges().iter().map(|(from, to)| from.distance(*to)).fold(0.0, f64::max)
    }

    pub fn above(&self, point: DVec3) -> f64 {
        (point - self.corners[0]).dot(self.normal)
    }

    /// The distance from the outline within the plane, which is negative inside it.
    pub fn side(&self, point: DVec3) -> f64 {
        let to_edge = |(from, to): (DVec3, DVec3)| {
            let nearest = from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0));
            (point - nearest).reject_from_normalized(self.normal).length()
        };
        let is_inside = self.edges().iter().all(|&(from, to)| (to - from).cross(point - from).dot(self.normal) > 0.0);
        let distance = self.edges().map(to_edge).into_iter().fold(f64::INFINITY, f64::min);
        if is_inside { -distance } else { distance }
    }

    pub fn distance(&self, point: DVec3) -> f64 {
        self.side(point).max(0.0).hypot(self.above(point))
    }

    /// Whether a point's distance from the box around it is over `reach` along some axis, all along a path.
    pub fn is_far_from(&self, [from, to]: [DVec3; 2], reach: f64) -> bool {
        let [a, b, c] = self.corners;
        (a.min(b).min(c) - from.max(to)).max(from.min(to) - a.max(b).max(c)).max_element() > reach
    }

    /// The fraction at which a path is nearest, and the distance there. The distance is convex, so thirds find it.
    pub fn nearest_approach(&self, [from, to]: [DVec3; 2]) -> (f64, f64) {
        let distance = |t: f64| self.distance(from.lerp(to, t));
        let mut low = 0.0;
        let mut high = 1.0;
        for _ in 0..60 {
            let third = (high - low) / 3.0;
            if distance(low + third) <= distance(high - third) { high -= third } else { low += third }
        }
        (low, distance(low))
    }

    /// The first fraction at which a path comes within `radius`, found by halving.
    pub fn first_within(&self, path @ [from, to]: [DVec3; 2], radius: f64) -> Option<f64> {
        let start = self.above(from);
        let end = self.above(to);
        if self.is_far_from(path, radius) || start.min(end) > radius || start.max(end) < -radius {
            return None;
        }
        let (mut inside, least) = self.nearest_approach(path);
        let mut outside = 0.0;
        for _ in 0..if least <= radius { 40 } else { return None } {
            let middle = f64::midpoint(outside, inside);
            if self.distance(from.lerp(to, middle)) <= radius { inside = middle } else { outside = middle }
        }
        Some(inside)
    }
}
