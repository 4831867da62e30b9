//! Measures of a triangle.

use glam::DVec3;

/// The length of the longest edge.
#[inline]
pub fn longest_edge([a, b, c]: [DVec3; 3]) -> f64 {
    a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a)).sqrt()
}

/// The height over the longest edge, which is the least of the three.
#[inline]
pub fn least_height(corners @ [a, b, c]: [DVec3; 3]) -> f64 {
    (b - a).cross(c - a).length() / longest_edge(corners)
}

/// The offset of `point`, which is in a triangle's plane, from the nearest point of the triangle. It is zero inside.
///
/// `outward` has the outward normal of the edge from each corner to the next.
#[inline]
pub fn offset_from_outline(corners: &[DVec3; 3], outward: &[DVec3; 3], point: DVec3) -> DVec3 {
    let [a, b, c] = *corners;
    let mut nearest = DVec3::ZERO;
    let mut least = f64::INFINITY;
    for ((start, end), outward) in [(a, b), (b, c), (c, a)].into_iter().zip(outward) {
        let edge = end - start;
        let from_start = point - start;
        if outward.dot(from_start) > 0.0 {
            let offset = from_start - edge * (from_start.dot(edge) / edge.length_squared()).clamp(0.0, 1.0);
            if offset.length_squared() < least {
                least = offset.length_squared();
                nearest = offset;
            }
        }
    }
    nearest
}
