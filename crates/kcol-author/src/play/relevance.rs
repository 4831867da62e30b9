//! Decides which of `check`'s own findings a kart can meet.

use kcol_core::attribute::SOFT;
use kcol_core::{Sphere, Vec3};
use kcol_game::GameMesh;
use kcol_query::{Contact, Contacts, Face, Query};

use super::Occurrence;
use super::course::{self, FLOORS, KART_RADIUS, OBSTACLES, WALLS};
use super::reach::Reach;
use crate::{Finding, FindingKind, Severity};

/// Two contacts push alike if the cosine between their normals is above this.
const ALIKE_COS: f32 = 0.7;
/// A road is overhead if its normal's y is below this. One that leans less may be the lip of a half-pipe.
const CEILING_Y: f32 = -0.5;

/// `scale` takes the finding and `game` into the units of `reach`.
pub(super) fn with_reachability(
    finding: Finding,
    reach: &Reach<'_>,
    game: Option<&GameMesh>,
    scale: f32,
) -> Occurrence {
    let position = Vec3::from(finding.position) * scale;
    let face = reach.mesh.face(finding.prism);
    let is_touched = || face.is_some_and(|face| reach.points_on(&face).next().is_some());
    let is_reachable = match finding.kind {
        // The other holes are where only the largest sphere, or one behind the face, can go.
        FindingKind::Hole => finding.severity == Severity::Error && (reach.includes(position) || is_touched()),
        FindingKind::Phantom => {
            face.zip(game).is_some_and(|(face, game)| is_phantom_felt(&finding, &face, reach, game, scale))
        }
        FindingKind::FaceDownRoad => {
            face.is_some_and(|face| face.normal[1] < CEILING_Y && (is_touched() || is_gap_in_road(&face, reach)))
        }
        FindingKind::ExposedWallEdge => {
            face.is_some_and(|face| WALLS.contains(face.attribute)) && reach.includes(position)
        }
        FindingKind::CrowdedLeaf | FindingKind::SwitchedOff => reach.includes(position) || is_touched(),
        FindingKind::DeepModel | FindingKind::Unchecked => true,
        _ => false,
    };
    Occurrence { finding, is_reachable }
}

/// Whether a kart can drive onto the back of this face and fall through. An underside has a floor over it instead.
fn is_gap_in_road(face: &Face, reach: &Reach<'_>) -> bool {
    let back = -Vec3::from(face.normal);
    let is_bare =
        |point: Vec3| course::look_down(reach.mesh, point, 2.0 * KART_RADIUS, KART_RADIUS, OBSTACLES).is_none();
    course::is_drivable(face.attribute, back.into())
        && course::points_on(face, 200.0).any(|point| is_bare(point) && reach.includes(point))
}

/// Whether a kart's sphere gets the phantom contact, where no real contact pushes it the same way.
///
/// The finding's sphere is the largest that the file allows. A phantom's shape scales with the radius, about the
/// triangle's corner, so the same place is tried at a kart's size.
fn is_phantom_felt(finding: &Finding, face: &Face, reach: &Reach<'_>, game: &GameMesh, scale: f32) -> bool {
    let position = Vec3::from(finding.position) * scale;
    let Some((corner, radius)) = reach.mesh.nearest_on(face.prism, position).zip(finding.radius) else { return false };
    let center = Vec3::from(corner).lerp(position, KART_RADIUS / (radius * scale));
    let query = |scale: f32| Query::moving(Sphere::new(center / scale, KART_RADIUS / scale), center / scale);
    let is_alike = |contact: &Contact| {
        let is_same_sort =
            [FLOORS, WALLS].iter().all(|sort| sort.contains(contact.attribute) == sort.contains(face.attribute));
        is_same_sort && Vec3::from(contact.normal).dot(face.normal.into()) > ALIKE_COS
    };
    OBSTACLES.contains(face.attribute)
        && face.attribute & SOFT == 0
        && game.contacts(query(scale), &mut Contacts::new()).iter().any(|contact| contact.prism == face.prism)
        && !reach.mesh.contacts(query(1.0).mask(OBSTACLES), &mut Contacts::new()).iter().any(is_alike)
        && reach.includes_kart(center)
}
