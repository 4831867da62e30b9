//! A prism's triangle in `f64`.

use kcol_core::triangle::offset_from_outline;
use kcol_core::{DVec3, Prism};

/// The exact shape of a prism: its rebuilt corners, with normals that are exactly unit and exactly at right angles.
#[derive(Clone, Copy, Debug)]
pub(super) struct Triangle {
    pub corners: [DVec3; 3],
    pub normal: DVec3,
    /// The outward normal of the edge from each corner to the next.
    pub outward: [DVec3; 3],
}

impl Triangle {
    /// `None` for a degenerate prism.
    pub fn of(prism: &Prism) -> Option<Self> {
        let corners @ [a, b, c] = prism.triangle()?;
        let normal = prism.normal.as_dvec3().try_normalize()?;
        // Rounding can reverse the winding of a very thin triangle.
        let winding = normal * (b - a).cross(c - a).dot(normal).signum();
        let outward = [b - a, c - b, a - c].map(|edge| edge.cross(winding).normalize_or_zero());
        Some(Self { corners, normal, outward })
    }

    #[inline]
    pub fn edge(&self, index: usize) -> (DVec3, DVec3) {
        (self.corners[index], self.corners[(index + 1) % 3])
    }

    /// The signed distance from the face's plane.
    #[inline]
    pub fn above(&self, point: DVec3) -> f64 {
        (point - self.corners[0]).dot(self.normal)
    }

    /// The signed distance outside one edge.
    #[inline]
    pub fn outside(&self, edge: usize, point: DVec3) -> f64 {
        (point - self.corners[edge]).dot(self.outward[edge])
    }

    /// Whether `point` is straight in front of the face, or straight behind it.
    #[inline]
    pub fn contains_projection(&self, point: DVec3) -> bool {
        (0..3).all(|edge| self.outside(edge, point) <= 0.0)
    }

    /// The vector from the closest point of the triangle to `point`.
    pub fn offset_to(&self, point: DVec3) -> DVec3 {
        let above = self.normal * self.above(point);
        above + offset_from_outline(&self.corners, &self.outward, point - above)
    }
}
