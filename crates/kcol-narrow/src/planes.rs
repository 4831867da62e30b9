//! A triangle as the plane of its face and the planes through its edges.

use crate::{Fields, LocalTriangle, Real, V3};

/// The four planes of a triangle, or of one in each lane. Each faces outward, and the face's comes first.
#[derive(Clone, Copy, Debug)]
pub struct Planes<R> {
    /// The face's normal.
    pub normal: V3<R>,
    base: V3<R>,
    across: V3<R>,
    /// The normals of the two slanted edges, along the base and across it.
    right: [R; 2],
    left: [R; 2],
    /// How far the origin of the coordinates is outside each plane. The edges are moved out to allow for rounding.
    pub distances: [R; 4],
    margin: R,
}

impl<R: Real> Planes<R> {
    /// The planes of a prism packed by [`LocalTriangle::encode`].
    #[inline(always)]
    pub fn new(prism: &Fields<R>) -> Self {
        let LocalTriangle { origin, normal, base, foot, left, right, height, snap, .. } =
            LocalTriangle::from_fields(prism);
        let across = normal.cross(base);
        let to_right = height.splat_like(1.0) / (height * height + right * right).sqrt();
        let to_left = height.splat_like(1.0) / (height * height + left * left).sqrt();
        let right = [height * to_right, right * to_right];
        let left = [-height * to_left, left * to_left];
        let along = -origin.dot(base) - foot[0];
        let below_base = origin.dot(across) + foot[1];
        let beyond_apex = -below_base - height;
        let margin = snap + snap;
        let distances = [
            -origin.dot(normal),
            below_base - margin,
            along * right[0] + beyond_apex * right[1] - margin,
            along * left[0] + beyond_apex * left[1] - margin,
        ];
        Self { normal, base, across, right, left, distances, margin }
    }

    /// How much further outside each plane a move by `vector` takes a point.
    #[inline(always)]
    pub fn dot(&self, vector: V3<R>) -> [R; 4] {
        let along = vector.dot(self.base);
        let across = vector.dot(self.across);
        let right = along * self.right[0] + across * self.right[1];
        let left = along * self.left[0] + across * self.left[1];
        [vector.dot(self.normal), -across, right, left]
    }

    /// How far outside every edge's plane a point may be, and still be within twice `distance` of the triangle. Beyond a
    /// sharp corner, the planes are much nearer than the triangle is.
    #[inline(always)]
    pub fn allowance(&self, distance: R) -> R {
        distance * self.right[0].min(-self.left[0]) - self.margin
    }

    /// The normals of the three edges.
    #[inline(always)]
    pub fn edge_normals(&self) -> [V3<R>; 3] {
        let Self { base, across, right, left, .. } = *self;
        [across * across.x.splat_like(-1.0), base * right[0] + across * right[1], base * left[0] + across * left[1]]
    }
}

/// Whether `f32` is fine enough for a sphere of `radius` at the origin to tell its height over a prism to within
/// `tolerance`, and whether the sphere is too thick for the cracks around the prism.
#[inline(always)]
pub fn is_precise<R: Real>(prism: &Fields<R>, radius: R, tolerance: R) -> R::Flag {
    let LocalTriangle { origin, normal, snap, slack, .. } = LocalTriangle::from_fields(prism);
    let terms = (origin.x * normal.x).abs() + (origin.y * normal.y).abs() + (origin.z * normal.z).abs();
    (terms * radius.splat_like(2.0 * f32::EPSILON)).le(tolerance)
        & (snap * radius.splat_like(64.0)).max(slack).le(radius)
}
