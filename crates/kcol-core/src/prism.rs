use glam::{DVec3, Vec3};

/// A plane, from which the signed distance of `p` is `normal.dot(p - point) - offset`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Plane {
    /// Its normal.
    pub normal: DVec3,
    /// The point from which distances are measured, so that their rounding can be bounded.
    pub point: DVec3,
    /// How far the plane is from that point.
    pub offset: f64,
}

/// A triangle ABC as KCol stores it: one corner, four directions and a height.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Prism {
    /// The corner A.
    pub corner: Vec3,
    /// The face's normal. Seen from this side, ABC runs counter-clockwise.
    pub normal: Vec3,
    /// The outward normals of the edges CA, AB and BC, within the face's plane.
    pub edge_normals: [Vec3; 3],
    /// The distance from A to the edge BC.
    pub height: f32,
    /// What the surface is. The low five bits are its type.
    pub attribute: u16,
}

impl Prism {
    /// Encodes a triangle, or returns `None` if it is not finite or has no area.
    pub fn from_triangle(corners: [Vec3; 3], attribute: u16) -> Option<Self> {
        // In f64, so that each stored number is rounded only once, even for a needle.
        let [a, b, c] = corners.map(|corner| corner.as_dvec3());
        let normal = (b - a).cross(c - a).try_normalize()?;
        let edge_normals = [a - c, b - a, c - b].map(|edge| edge.cross(normal).normalize());
        let height = (b - a).dot(edge_normals[2]) as f32;
        // Adding zero turns -0 into 0, so that equal directions have equal bits.
        let stored = |direction: DVec3| direction.as_vec3() + 0.0;
        let prism = Self {
            corner: corners[0],
            normal: stored(normal),
            edge_normals: edge_normals.map(stored),
            height,
            attribute,
        };
        (height > 0.0 && height.is_finite()).then_some(prism)
    }

    /// The corners A, B and C, rebuilt from the normals. They need not be finite: see [`Self::triangle`].
    pub fn corners(&self) -> [DVec3; 3] {
        let a = self.corner.as_dvec3();
        let [ca, ab, bc] = self.edge_normals.map(|normal| normal.as_dvec3());
        let far_end = |edge_normal: DVec3| {
            let along = edge_normal.cross(self.normal.as_dvec3());
            a + along * (f64::from(self.height) / along.dot(bc))
        };
        [a, far_end(ab), far_end(ca)]
    }

    /// The plane of the face, and then the outward planes of the edges.
    pub fn planes(&self) -> [Plane; 4] {
        let [ca, ab, bc] = self.edge_normals;
        let plane = |normal: Vec3, offset: f32| Plane {
            normal: normal.as_dvec3(),
            point: self.corner.as_dvec3(),
            offset: offset.into(),
        };
        [plane(self.normal, 0.0), plane(ca, 0.0), plane(ab, 0.0), plane(bc, self.height)]
    }

    /// The rebuilt corners, or `None` if the prism is degenerate: its height is not positive, a corner is not finite,
    /// or it has no area.
    pub fn triangle(&self) -> Option<[DVec3; 3]> {
        let corners @ [a, b, c] = self.corners();
        let finite = corners.iter().all(|corner| corner.as_vec3().is_finite());
        (self.height > 0.0 && finite && (b - a).cross(c - a) != DVec3::ZERO).then_some(corners)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_triangle_survives_encoding() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let offsets = [Vec3::ZERO, Vec3::X * 400.0, Vec3::Z * 400.0];
            let corners = offsets.map(|offset| offset + Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 200.0);
            let rebuilt = Prism::from_triangle(corners, 0).unwrap().triangle().unwrap();
            for (before, after) in corners.iter().zip(rebuilt) {
                assert!(before.as_dvec3().distance(after) < 0.01, "{before} became {after}");
            }
        }
    }

    #[test]
    fn a_triangle_with_no_area_or_no_place_has_no_prism() {
        assert_eq!(Prism::from_triangle([Vec3::ZERO, Vec3::X, Vec3::X * 2.0], 0), None);
        assert_eq!(Prism::from_triangle([Vec3::ZERO, Vec3::X, Vec3::NAN], 0), None);
        assert_eq!(Prism::default().triangle(), None);
    }
}
