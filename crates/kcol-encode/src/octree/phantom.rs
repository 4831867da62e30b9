//! Finds contacts that the game reports far from a thin triangle.
//!
//! Beyond a sharp corner the game can take the nearest feature for an edge, and measure to that edge's infinite line.
//! So this tries the game's own look-up and test along the extension of each edge.

use kcol_core::{DVec3, Sphere};
use kcol_format::Model;
use kcol_narrow::{ContactMode, game};

use super::triangle::Triangle;

/// How far past a corner to try, in radii, farthest first. Nearer than the last, most small triangles have phantoms.
const PAST_CORNER: [f64; 6] = [6.0, 4.0, 3.0, 2.5, 2.0, 1.5];
/// How far outside an edge's line to try, in radii.
const OUTSIDE_EDGE: [f64; 4] = [0.95, 0.6, 0.2, 0.02];
/// How far in front of the face to try, in radii.
const ABOVE_FACE: f64 = 0.1;

/// A sphere that the game says touches a prism, though it is far from the triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Phantom {
    /// The sphere, which hits under the moving rule.
    pub sphere: Sphere,
    /// The distance from its surface to the triangle, or `None` for a degenerate prism, which has none.
    pub gap: Option<f32>,
}

/// The farthest phantom contact found for the model's prism `index`, at the header's radius.
pub fn phantom(model: &Model, index: usize) -> Option<Phantom> {
    let radius = model.radius_limit()?;
    let prism = model.prism(index);
    let triangle = Triangle::of(&prism);
    let try_at = |center: DVec3| {
        let center = center.round().as_vec3();
        let sphere = Sphere::new(center, radius);
        game::contact(&prism, model.thickness, sphere, ContactMode::Moving(center))?;
        let gap = triangle.map(|triangle| triangle.offset_to(center.as_dvec3()).length() as f32 - radius);
        let is_listed = model.octree.leaf_at(center).contains(&(index as u16));
        (is_listed && gap.is_none_or(|gap| gap >= radius / 2.0)).then_some(Phantom { sphere, gap })
    };

    // The edges CA, AB and BC, as the game sees them. A degenerate prism has only its first corner.
    let [a, b, c] = triangle.map_or([prism.corner.as_dvec3(); 3], |triangle| triangle.corners);
    let ends = [(c, a), (a, b), (b, c)];
    let up = prism.normal.as_dvec3() * f64::from(radius);
    let try_past = |past: f64, edge: usize| {
        let (from, to) = ends[edge];
        let outward = prism.edge_normals[edge].as_dvec3();
        let along = up.cross(outward) * past;
        OUTSIDE_EDGE.into_iter().find_map(|outside| {
            let aside = outward * (outside * f64::from(radius)) + up * ABOVE_FACE;
            try_at(to + aside + along).or_else(|| try_at(from + aside - along))
        })
    };
    PAST_CORNER.into_iter().find_map(|past| (0..3).find_map(|edge| try_past(past, edge)))
}
