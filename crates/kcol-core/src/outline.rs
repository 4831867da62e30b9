//! The nearest point of a triangle, within its plane.

use std::hint::select_unpredictable;

use glam::DVec3;

/// The offset of `point`, which is in a triangle's plane, from the nearest point of the triangle. It is zero inside.
///
/// `outward` has the outward normal of the edge from each corner to the next.
#[inline]
pub fn offset_from_outline(corners: &[DVec3; 3], outward: &[DVec3; 3], point: DVec3) -> DVec3 {
    let [a, b, c] = *corners;
    let mut offsets = [DVec3::ZERO; 4];
    let mut nearest = 3;
    let mut least = f64::INFINITY;
    for (index, ((start, end), outward)) in [(a, b), (b, c), (c, a)].into_iter().zip(outward).enumerate() {
        let edge = end - start;
        let from_start = point - start;
        // Which edge is nearest cannot be predicted, so all are measured.
        let offset = from_start - edge * (from_start.dot(edge) / edge.length_squared()).clamp(0.0, 1.0);
        let is_nearer = (outward.dot(from_start) > 0.0) & (offset.length_squared() < least);
        least = select_unpredictable(is_nearer, offset.length_squared(), least);
        nearest = select_unpredictable(is_nearer, index, nearest);
        offsets[index] = offset;
    }
    offsets[nearest]
}
