//! Faults in the triangles themselves, whatever octree they have.

use kcol_core::{Prism, Vec3};
use kcol_query::{Face, Mesh};
use kcol_source::{Content, Source};

use crate::play::course;
use crate::{Finding, FindingKind, wall_edges};

/// A road faces down if its normal's y is below this, which is 6 degrees past upright.
const FACE_DOWN_Y: f32 = -0.1;

pub(crate) fn check(source: &Source) -> Vec<Finding> {
    let mesh = crate::track_mesh(source);
    let mut findings = degenerate(source);
    findings.extend(mesh.faces().filter_map(|face| face_down_road(&mesh, face)));
    findings.extend(wall_edges::exposed(source, &mesh));
    findings
}

fn degenerate(source: &Source) -> Vec<Finding> {
    let finding = |index: u32, corners: &[Vec3]| {
        let position = corners.iter().copied().find(|corner| corner.is_finite()).unwrap_or_default();
        Finding::warning(FindingKind::Degenerate, index, position, "it has no area, or is not finite")
    };
    match Content::of(source) {
        Content::Kcl(kcl) => {
            let bad = (0..).zip(kcl.prisms()).filter(|(_, prism)| prism.triangle().is_none());
            bad.map(|(index, prism)| finding(index, &[prism.corner])).collect()
        }
        Content::Triangles { corners, .. } => {
            let bad = (0..).zip(corners).filter(|&(_, &corners)| Prism::from_triangle(corners, 0).is_none());
            bad.map(|(index, corners)| finding(index, corners)).collect()
        }
    }
}

/// A face that points down is a road only by its type, so this finds nothing where floors are classified by slope.
pub(crate) fn face_down_road(mesh: &Mesh, face: Face) -> Option<Finding> {
    let is_face_down = face.normal[1] < FACE_DOWN_Y && mesh.surfaces().is_floor(face.attribute, face.normal);
    let centroid = course::centroid(&face);
    is_face_down
        .then(|| Finding::warning(FindingKind::FaceDownRoad, face.prism, centroid, "it is a road, but faces down"))
}
