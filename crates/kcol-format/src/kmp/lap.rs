//! One way round a course. Only the sections that it needs must be sound.

use kcol_core::Vec3;

use super::KmpError;
use super::groups::{self, Group};
use super::section::{Section, number, open, vector};

/// A course's start point and lap.
#[derive(Clone, Debug, PartialEq)]
pub struct Lap {
    /// The first start point.
    pub start: Option<Vec3>,
    /// The computer drivers' points in order, each with the road's width there. It is never empty.
    pub points: Vec<(Vec3, f32)>,
    /// Whether there are no checkpoints, so that the points are a way about an arena and no lap is counted.
    pub is_arena: bool,
}

impl Lap {
    /// Reads the start, and the lap that begins at group 0 and takes the first exit that leads back there.
    pub fn read(data: &[u8]) -> Result<Self, KmpError> {
        let bytes = open(data)?;
        let start = Section::starts(bytes)?.get(0).map(|at| vector(bytes, at)).transpose()?;
        let section = Section::find(bytes, b"ENPT", 20)?;
        let groups = groups::read(bytes, section, Section::find(bytes, b"ENPH", 16)?)?;
        if groups.is_empty() {
            return Err(KmpError::NoRoute);
        }
        let order = way_back(&groups, 0, &mut vec![false; groups.len()]).unwrap_or_else(|| first_exits(&groups));
        let entries = order.into_iter().flat_map(|group| groups[group].members.clone()).flat_map(|at| section.get(at));
        let point = |at| Ok((vector(bytes, at)?, number(bytes, at + 12)?));
        let points = entries.map(point).collect::<Result<Vec<_>, _>>()?;
        let is_arena = Section::find(bytes, b"CKPT", 20).is_ok_and(|checkpoints| checkpoints.get(0).is_none());
        if points.is_empty() { Err(KmpError::NoRoute) } else { Ok(Self { start, points, is_arena }) }
    }
}

/// The groups from `group` to one that leads to group 0, by depth-first search.
fn way_back(groups: &[Group], group: usize, is_visited: &mut [bool]) -> Option<Vec<usize>> {
    if std::mem::replace(&mut is_visited[group], true) {
        return None;
    }
    let onward = |&exit: &usize| if exit == 0 { Some(Vec::new()) } else { way_back(groups, exit, is_visited) };
    let mut way = groups[group].exits.iter().find_map(onward)?;
    way.insert(0, group);
    Some(way)
}

/// The groups from group 0 along each one's first exit, until one repeats or has none.
fn first_exits(groups: &[Group]) -> Vec<usize> {
    let mut way = vec![0];
    while let Some(&exit) = groups[way[way.len() - 1]].exits.first().filter(|exit| !way.contains(exit)) {
        way.push(exit);
    }
    way
}
