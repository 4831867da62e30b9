//! A Mario Kart Wii course's KMP file: its starts, routes, checkpoints, respawns, cannon targets and objects.

mod groups;
mod section;

use groups::Group;
use section::{Section, number, vector};
use serde::Serialize;

use crate::bytes::Bytes;

/// The first bytes of a KMP.
pub const MAGIC: &[u8] = b"RKMD";

/// The kind of a checkpoint that is neither the lap line nor a key checkpoint.
const PLAIN_CHECKPOINT: u8 = 0xFF;

/// The sections of a KMP that say where karts go. Every number is finite. A section that is absent is empty.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sections {
    /// KTPT.
    pub starts: Vec<KmpPose>,
    /// For each start, whether it is for one player, as in a battle, and not the front of a grid.
    pub is_for_one_player: Vec<bool>,
    /// ENPT, linked by ENPH.
    pub enemy_route: Vec<Waypoint>,
    /// One way round, as indices into `enemy_route`.
    pub lap: Vec<usize>,
    /// ITPT, linked by ITPH.
    pub item_route: Vec<Waypoint>,
    /// CKPT, linked by CKPH.
    pub checkpoints: Vec<Checkpoint>,
    /// GOBJ.
    pub objects: Vec<KmpObject>,
    /// JGPT.
    pub respawns: Vec<KmpPose>,
    /// CNPT.
    pub cannon_targets: Vec<KmpPose>,
    /// Whether STGI puts pole position on the right.
    pub is_pole_right: bool,
    /// Whether STGI asks for the narrow grid.
    pub is_grid_narrow: bool,
}

/// A start, a respawn or a cannon's target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct KmpPose {
    /// Where it is.
    pub position: [f32; 3],
    /// Its turns about x, y and z, in degrees, which are made in that order. Before them it faces +z.
    pub rotation: [f32; 3],
    /// The unit direction that it faces, as read. It does not follow a change of `rotation`.
    pub forward: [f32; 3],
}

impl KmpPose {
    /// Turns an offset by all three angles.
    pub fn turn(&self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        let about = |axis: usize, u: f32, v: f32| {
            let (sin, cos) = libm::sincosf(self.rotation[axis].to_radians());
            (u * cos - v * sin, u * sin + v * cos)
        };
        let (y, z) = about(0, y, z);
        let (z, x) = about(1, z, x);
        let (x, y) = about(2, x, y);
        [x, y, z]
    }
}

/// Something that the game puts on the course, such as an item box or a moving platform.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct KmpObject {
    /// What it is.
    pub id: u16,
    /// Where it is.
    pub position: [f32; 3],
}

/// One point of the route of computer drivers, or of items.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Waypoint {
    /// Where it is.
    pub position: [f32; 3],
    /// How far drivers or items may stray from it, on the KMP's own scale.
    pub width: f32,
    /// The indices of the points that follow it, in ascending order. There are several at a fork.
    pub next: Vec<usize>,
}

/// A line across the road. It has no height.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The x and z of its left end, and then of its right.
    pub ends: [[f32; 2]; 2],
    /// The index of the respawn for a kart that falls here. There may be no such respawn. From 128 up, the game takes
    /// it for a negative number, and keeps the last respawn.
    pub respawn: u8,
    /// Its number if it is a key checkpoint, which a lap must pass in order. The lap line has 0.
    pub key: Option<u8>,
    /// The indices of the checkpoints that follow it, in ascending order.
    pub next: Vec<usize>,
}

/// Why a KMP cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum KmpError {
    #[error("byte 0x0: this is not a KMP, which starts with `RKMD`; give a Mario Kart Wii course.kmp")]
    Foreign,
    #[error("byte {offset:#x}: the file ends before {what}; it may have been cut short, so copy it again")]
    Truncated { offset: usize, what: &'static str },
    #[error("byte {offset:#x}: the route uses {what} {index}, but there are only {count}; repair it in a KMP editor")]
    OutOfRange { offset: usize, what: &'static str, index: usize, count: usize },
    #[error("byte {offset:#x}: a point is not finite; repair it in a KMP editor")]
    NotFinite { offset: usize },
}

impl Sections {
    /// Reads a KMP.
    pub fn read(data: &[u8]) -> Result<Self, KmpError> {
        let bytes = data.starts_with(MAGIC).then(|| Bytes::big(data)).ok_or(KmpError::Foreign)?;
        let find = |tag, entry_size| Section::find(bytes, tag, entry_size);
        let starts = Section::starts(bytes)?;
        // A race's start has -1 for its player.
        let is_for_one_player = |at: usize| starts.entry_size > 24 && data[at + 24] < 0x80;
        let enemy_points = find(b"ENPT", 20)?;
        let enemy_groups = groups::read(bytes, enemy_points, find(b"ENPH", 16)?)?;
        let item_points = find(b"ITPT", 20)?;
        let item_groups = groups::read(bytes, item_points, find(b"ITPH", 16)?)?;
        let lines = find(b"CKPT", 20)?;
        let line_groups = groups::read(bytes, lines, find(b"CKPH", 16)?)?;
        let stage = find(b"STGI", 12)?.entries().next();
        Ok(Self {
            starts: poses(bytes, starts)?,
            is_for_one_player: starts.entries().map(is_for_one_player).collect(),
            enemy_route: route(bytes, enemy_points, &enemy_groups)?,
            lap: groups::lap(&enemy_groups),
            item_route: route(bytes, item_points, &item_groups)?,
            checkpoints: checkpoints(bytes, lines, &line_groups)?,
            objects: find(b"GOBJ", 60)?.entries().filter_map(|at| object(bytes, at)).collect(),
            respawns: poses(bytes, find(b"JGPT", 28)?)?,
            cannon_targets: poses(bytes, find(b"CNPT", 28)?)?,
            is_pole_right: stage.is_some_and(|at| data[at + 1] == 1),
            is_grid_narrow: stage.is_some_and(|at| data[at + 2] == 1),
        })
    }
}

fn poses(bytes: Bytes<'_>, section: Section) -> Result<Vec<KmpPose>, KmpError> {
    let pose = |at| {
        let (position, rotation) = (vector(bytes, at)?.into(), vector(bytes, at + 12)?.into());
        let unturned = KmpPose { position, rotation, forward: [0.0, 0.0, 1.0] };
        Ok(KmpPose { forward: unturned.turn(unturned.forward), ..unturned })
    };
    section.entries().map(pose).collect()
}

fn checkpoints(bytes: Bytes<'_>, lines: Section, groups: &[Group]) -> Result<Vec<Checkpoint>, KmpError> {
    let end = |at| Ok([number(bytes, at)?, number(bytes, at + 4)?]);
    let checkpoint = |(at, next): (usize, _)| {
        let key = Some(bytes.data[at + 17]).filter(|&kind| kind != PLAIN_CHECKPOINT);
        Ok(Checkpoint { ends: [end(at)?, end(at + 8)?], respawn: bytes.data[at + 16], key, next })
    };
    lines.entries().zip(groups::links(groups, lines.entries().count())).map(checkpoint).collect()
}

/// An object with no finite position is left out, since some tools keep settings in objects that are never placed.
fn object(bytes: Bytes<'_>, at: usize) -> Option<KmpObject> {
    Some(KmpObject { id: bytes.u16(at)?, position: vector(bytes, at + 4).ok()?.into() })
}

fn route(bytes: Bytes<'_>, points: Section, groups: &[Group]) -> Result<Vec<Waypoint>, KmpError> {
    // No check reads the width, so one that is not finite need not spoil the file.
    let width = |at| number(bytes, at + 12).unwrap_or(0.0);
    let waypoint = |(at, next)| Ok(Waypoint { position: vector(bytes, at)?.into(), width: width(at), next });
    points.entries().zip(groups::links(groups, points.entries().count())).map(waypoint).collect()
}
