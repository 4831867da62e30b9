//! A Mario Kart Wii course's KMP file: its starts, routes, checkpoints, respawns and cannon targets.

mod lap;
mod section;

pub use lap::Lap;
use section::{Section, number, open, vector};

use crate::bytes::Bytes;

/// The first bytes of a KMP.
pub const MAGIC: &[u8] = b"RKMD";

const NO_GROUP: u8 = 0xFF;
/// A group names another by one byte, so any beyond these are on no route.
const MAX_GROUPS: usize = 0xFF;

/// The sections of a KMP that say where karts go. Every number is finite. A section that is absent is empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Sections {
    /// KTPT.
    pub starts: Vec<Pose>,
    /// Whether the starts are one for each player, as in a battle, and not the front of a grid.
    pub is_battle: bool,
    /// ENPT, linked by ENPH.
    pub enemy_route: Vec<Waypoint>,
    /// ITPT, linked by ITPH.
    pub item_route: Vec<Waypoint>,
    /// CKPT.
    pub checkpoints: Vec<Checkpoint>,
    /// JGPT.
    pub respawns: Vec<Pose>,
    /// CNPT.
    pub cannon_targets: Vec<Pose>,
    /// Whether STGI puts pole position on the right.
    pub is_pole_right: bool,
    /// Whether STGI asks for the narrow grid.
    pub is_grid_narrow: bool,
}

/// A start, a respawn or a cannon's target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// Where it is.
    pub position: [f32; 3],
    /// Its turns about x, y and z, in degrees. With `ry` the turn about y, it faces `(sin ry, 0, cos ry)`.
    pub rotation: [f32; 3],
}

/// One point of the route of computer drivers, or of items.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Waypoint {
    /// Where it is.
    pub position: [f32; 3],
    /// The indices of the points that follow it, in ascending order. There are several at a fork.
    pub next: Vec<usize>,
}

/// A line across the road. It has no height.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The x and z of each end.
    pub ends: [[f32; 2]; 2],
    /// The index of the respawn for a kart that falls here. There may be no such respawn.
    pub respawn: u8,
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
    #[error("there is no route for computer drivers (ENPT and ENPH); add one in a KMP editor")]
    NoRoute,
}

impl Sections {
    /// Reads a KMP.
    pub fn read(data: &[u8]) -> Result<Self, KmpError> {
        let bytes = open(data)?;
        let find = |tag, entry_size| Section::find(bytes, tag, entry_size);
        let starts = find(b"KTPT", 28)?;
        // A race's start has -1 for its player.
        let is_for_one_player = |at: usize| data[at + 24] < 0x80;
        let stage = find(b"STGI", 12)?.get(0);
        Ok(Self {
            starts: poses(bytes, starts)?,
            is_battle: starts.get(1).is_some() && starts.entries().all(is_for_one_player),
            enemy_route: route(bytes, find(b"ENPT", 20)?, find(b"ENPH", 16)?)?,
            item_route: route(bytes, find(b"ITPT", 20)?, find(b"ITPH", 16)?)?,
            checkpoints: find(b"CKPT", 20)?.entries().map(|at| checkpoint(bytes, at)).collect::<Result<_, _>>()?,
            respawns: poses(bytes, find(b"JGPT", 28)?)?,
            cannon_targets: poses(bytes, find(b"CNPT", 28)?)?,
            is_pole_right: stage.is_some_and(|at| data[at + 1] == 1),
            is_grid_narrow: stage.is_some_and(|at| data[at + 2] == 1),
        })
    }
}

fn poses(bytes: Bytes<'_>, section: Section) -> Result<Vec<Pose>, KmpError> {
    let pose = |at| Ok(Pose { position: vector(bytes, at)?.into(), rotation: vector(bytes, at + 12)?.into() });
    section.entries().map(pose).collect()
}

fn checkpoint(bytes: Bytes<'_>, at: usize) -> Result<Checkpoint, KmpError> {
    let end = |at| Ok([number(bytes, at)?, number(bytes, at + 4)?]);
    Ok(Checkpoint { ends: [end(at)?, end(at + 8)?], respawn: bytes.data[at + 16] })
}

/// Links each point to the next in its group, and the last of a group to the first of each group that follows.
fn route(bytes: Bytes<'_>, points: Section, groups: Section) -> Result<Vec<Waypoint>, KmpError> {
    let unlinked = |at| Ok(Waypoint { position: vector(bytes, at)?.into(), next: Vec::new() });
    let mut route = points.entries().map(unlinked).collect::<Result<Vec<_>, _>>()?;
    let members = |group: usize| {
        let first = usize::from(bytes.data[group]);
        first..first + usize::from(bytes.data[group + 1])
    };
    for group in groups.entries().take(MAX_GROUPS) {
        let Some(last) = members(group).last() else { continue };
        points.get_checked(group, "point", last)?;
        (members(group).start..last).for_each(|index| route[index].next.push(index + 1));
        for exit in (group + 8..group + 14).filter(|&exit| bytes.data[exit] != NO_GROUP) {
            let following = groups.get_checked(exit, "group", bytes.data[exit].into())?;
            route[last].next.extend(members(following).next());
        }
    }
    for point in &mut route {
        point.next.sort_unstable();
        point.next.dedup();
    }
    Ok(route)
}
