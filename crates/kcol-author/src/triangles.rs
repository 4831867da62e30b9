//! Faults in the triangles themselves, whatever octree they have.

use kcol_math::{Prism, Vec3};

use crate::{Finding, FindingKind, wall_edges};
use kcol_query::Mesh;
use kcol_source::Content;
use kcol_source::Source;

/// A road faces down if its normal's y is below this, which is 6 degrees past upright.
const FACE_DOWN: f32 = -0.1;

pub(crate) fn check(source: &Source) -> Vec<Finding> {
    let mesh = Mesh::new(source);
    let mut findings = degenerate(source);
    findings.extend((0..mesh.prism_count() as u32).filter_map(|prism| face_down_road(&mesh, prism)));
    findings.extend(wall_edges::exposed(source, &mesh));
    findings
}

fn degenerate(source: &Source) -> Vec<Finding> {
    let finding = |number: u32, corners: &[Vec3]| {
        let position = corners.iter().copied().find(|corner| corner.is_finite()).unwrap_or_default();
        Finding::warning(FindingKind::Degenerate, number, position, "it has no area, or is not finite")
    };
    match source.content() {
        Content::Kcl(kcl) => {
            let bad = (0..).zip(kcl.prisms()).filter(|(_, prism)| prism.triangle().is_none());
            bad.map(|(number, prism)| finding(number, &[prism.corner])).collect()
        }
        Content::Triangles { corners, .. } => {
            let bad = (0..).zip(corners).filter(|&(_, &corners)| Prism::from_triangle(corners, 0).is_none());
            bad.map(|(number, corners)| finding(number, corners)).collect()
        }
    }
}

/// Only a type can say that such a face is a road, so other games' files have none.
fn face_down_road(mesh: &Mesh, prism: u32) -> Option<Finding> {
    let corners = mesh.triangle(prism)?;
    let (normal, attribute) = (mesh.normal(prism)?, mesh.attribute(prism)?);
    let centroid = corners.map(|corner| Vec3::from(corner) / 3.0).into_iter().sum();
    (normal[1] < FACE_DOWN && mesh.surfaces().is_floor(attribute, normal))
        .then(|| Finding::warning(FindingKind::FaceDownRoad, prism, centroid, "it is a road, but faces down"))
}
