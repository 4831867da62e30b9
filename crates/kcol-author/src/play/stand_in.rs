//! Meshes that stand in for a course, where karts would not meet its own as the checks expect. Prisms keep their indices.

use kcol_core::Vec3;
use kcol_core::attribute::type_of;
use kcol_query::{Face, Mesh};
use kcol_source::{Content, Source, kcl_of};

use super::course;

/// Mario Kart Wii's units to one of Mario Kart 8's. The headers' thickness and radius differ by as much.
pub(super) const MARIO_KART_8_SCALE: f32 = 10.0;

/// A Mario Kart 8 course in Mario Kart Wii's units and types.
pub(super) fn for_mario_kart_8(source: &Source, mesh: &Mesh) -> Mesh {
    remade(source, mesh, |face| {
        Some((face.corners.map(|corner| Vec3::from(corner) * MARIO_KART_8_SCALE), wii_type(face.attribute)))
    })
}

/// The course without its damaged prisms, if it has any. Their corners are outside the octree, and their triangles can
/// stretch across the whole course, but the game never looks them up there. They are reported as holes.
pub(super) fn without_damaged_prisms(source: &Source, mesh: &Mesh) -> Option<Mesh> {
    let octree = &kcl_of(source)?.models.first()?.octree;
    let is_damaged = |face: &Face| {
        face.corners.iter().any(|&corner| octree.grid.cell_of(corner.into()).is_none())
            && octree.leaf_at(course::centroid(face)).iter().all(|&prism| u32::from(prism) != face.prism)
    };
    let keep = |face: &Face| (!is_damaged(face)).then(|| (face.corners.map(Vec3::from), face.attribute));
    mesh.faces().any(|face| is_damaged(&face)).then(|| remade(source, mesh, keep))
}

/// A mesh with the corners and the attribute that `remake` gives each face. The others become degenerate.
fn remade(source: &Source, mesh: &Mesh, remake: impl Fn(&Face) -> Option<([Vec3; 3], u16)>) -> Mesh {
    let prisms = 0..mesh.prism_count() as u32;
    let (corners, attributes) =
        prisms.map(|prism| mesh.face(prism).as_ref().and_then(&remake).unwrap_or_default()).unzip();
    crate::track_mesh(&Content::Triangles { corners, attributes }.in_place_of(source))
}

/// Mario Kart 8's type is in the low five bits too. In real tracks, those under 0x0F are floors and 0x11 to 0x17 are walls.
fn wii_type(attribute: u16) -> u16 {
    const ROAD: u16 = 0x00;
    const WALL: u16 = 0x0C;
    const FALL_BOUNDARY: u16 = 0x10;
    const TRIGGER: u16 = 0x18;
    match type_of(attribute) {
        0x00..=0x0E => ROAD,
        0x10 | 0x1C => FALL_BOUNDARY,
        // 0x15 stops only items.
        0x11..=0x14 | 0x16 | 0x17 => WALL,
        _ => TRIGGER,
    }
}
