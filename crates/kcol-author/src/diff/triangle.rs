//! A course's triangles, and the ways in which two of them can be alike.

use std::cmp::Ordering;

use kcol_core::triangle::{least_height, longest_edge};
use kcol_core::{DVec3, Result, Vec3};
use kcol_format::Layout;
use kcol_query::{Face, Mesh, Settings};
use kcol_source::{Source, copies_of};

/// How far a corner can be from its counterpart in the other course without having moved.
#[derive(Clone, Copy)]
pub struct Precision {
    /// The error of any corner.
    position: f64,
    /// The error of a normal. A KCL's corners are rebuilt from normals, so theirs grows with the triangle.
    normal: f64,
}

impl Precision {
    pub fn between(a: &Source, b: &Source, tolerance: f32) -> Self {
        let mut precision = Self { position: tolerance.into(), normal: 0.0 };
        for layout in [a, b].into_iter().filter_map(Source::dialect).map(Layout::of) {
            precision.normal += f64::from(f32::EPSILON);
            // One dialect rounds a triangle in the same way each time, so there the steps would only hide moves.
            if a.dialect() != b.dialect() {
                precision.position += f64::from(layout.position.step() + layout.height.step());
                precision.normal += 2.0 * f64::from(layout.normal.step());
            }
        }
        precision
    }
}

pub(super) struct Triangle {
    pub face: Face,
    pub corners: [DVec3; 3],
    pub centroid: DVec3,
    pub longest_edge: f64,
    /// How far a corner may be out of place within the plane. A needle's tip is where two nearly parallel edges meet,
    /// so this grows as the triangle thins.
    pub slack: f64,
    /// How far a corner may be off the plane.
    plane_slack: f64,
}

/// The triangles of `source`, in an order that does not depend on its own.
pub fn triangles(source: &Source, precision: Precision) -> Result<Vec<Triangle>> {
    // A mesh without thickness is quicker to make.
    let mut settings = Settings::default();
    settings.thickness = Some(0.0);
    let mesh = Mesh::with_settings(source, &settings)?;
    let copies = copies_of(source);
    let faces = mesh.faces().filter(|face| copies.binary_search(&face.prism).is_err());
    let mut sorted: Vec<Triangle> = faces.map(|face| Triangle::new(face, precision)).collect();
    sorted.sort_by(Triangle::order);
    Ok(sorted)
}

impl Triangle {
    fn new(face: Face, precision: Precision) -> Self {
        let corners @ [a, b, c] = face.corners.map(|corner| Vec3::from(corner).as_dvec3());
        let longest_edge = longest_edge(corners);
        let rounding = f64::from(f32::EPSILON) * a.abs().max(b.abs()).max(c.abs()).max_element();
        let plane_slack = precision.position + precision.normal * longest_edge + rounding;
        // `min` also drops the NaN of a triangle whose corners have rounded to a line.
        let along_needle = (precision.normal * longest_edge * longest_edge / least_height(corners)).min(longest_edge);
        Self {
            face,
            corners,
            centroid: (a + b + c) / 3.0,
            longest_edge,
            slack: plane_slack + along_needle,
            plane_slack,
        }
    }

    /// A total order, in which triangles are equal only if they have the same corners and the same attribute.
    pub fn order(&self, other: &Self) -> Ordering {
        let key = |triangle: &Self| {
            // Adding zero turns -0 into 0.
            let mut bits = triangle.face.corners.map(|corner| corner.map(|axis| (axis + 0.0).to_bits()));
            let least = (0..3).min_by_key(|&index| bits[index]).unwrap_or(0);
            bits.rotate_left(least);
            (bits, triangle.face.attribute)
        };
        key(self).cmp(&key(other))
    }

    /// The size of its bounding box, which a shift does not change.
    pub fn size(&self) -> DVec3 {
        let [a, b, c] = self.corners;
        a.max(b).max(c) - a.min(b).min(c)
    }

    /// The corners of `other`, starting from whichever one lines them up best with this triangle's.
    pub fn counterparts_in(&self, other: &Self) -> [DVec3; 3] {
        let [a, b, c] = other.corners;
        let shift = other.centroid - self.centroid;
        let misfit = |corners: &[DVec3; 3]| -> f64 {
            corners.iter().zip(self.corners).map(|(theirs, ours)| theirs.distance_squared(ours + shift)).sum()
        };
        let better = |best, next| if misfit(&next) < misfit(&best) { next } else { best };
        [[b, c, a], [c, a, b]].into_iter().fold([a, b, c], better)
    }

    /// How far each corner is from the one in the same place in `corners`.
    pub fn distances_to(&self, corners: [DVec3; 3]) -> [f64; 3] {
        [0, 1, 2].map(|index| self.corners[index].distance(corners[index]))
    }

    /// Whether `other` is the same triangle in the same place.
    pub fn coincides_with(&self, other: &Self) -> bool {
        self.shifts_onto(other, DVec3::ZERO)
    }

    /// Whether `other` is the same triangle, moved by `shift`.
    pub fn shifts_onto(&self, other: &Self, shift: DVec3) -> bool {
        let normal = Vec3::from(self.face.normal).as_dvec3();
        let is_in_place = |(theirs, ours): (DVec3, DVec3)| {
            let error = theirs - ours - shift;
            error.length_squared() <= self.slack * self.slack && error.dot(normal).abs() <= self.plane_slack
        };
        self.counterparts_in(other).into_iter().zip(self.corners).all(is_in_place)
    }

    /// Whether `other` could be this triangle after an edit: it keeps two corners, or faces the same way and has
    /// every corner within half the longest edge.
    pub fn reshapes_into(&self, other: &Self) -> bool {
        let distances = self.distances_to(self.counterparts_in(other));
        let faces_same_way = Vec3::from(self.face.normal).dot(other.face.normal.into()) > 0.0;
        let kept_corners = distances.iter().filter(|&&distance| distance <= self.slack).count();
        kept_corners >= 2 || (faces_same_way && distances.iter().all(|&distance| distance <= self.longest_edge / 2.0))
    }
}
