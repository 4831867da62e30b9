//! One way round a course. Only the sections that it needs must be sound.

use kcol_math::Vec3;

use super::section::{Section, number, open, vector};
use super::{KmpError, NO_GROUP};
use crate::bytes::Bytes;

/// A course's start point and lap.
#[derive(Clone, Debug, PartialEq)]
pub struct Lap {
    /// The first start point.
    pub start: Option<Vec3>,
    /// The computer drivers' points in order, each with the road's width there. It is never empty.
    pub points: Vec<(Vec3, f32)>,
}

impl Lap {
    /// Reads the start, and the lap that begins at group 0 and takes each group's first exit.
    pub fn read(data: &[u8]) -> Result<Self, KmpError> {
        let bytes = open(data)?;
        let starts = Section::find(bytes, b"KTPT", 28)?;
        let start = starts.get(0).map(|at| vector(bytes, at)).transpose()?;
        let points = lap(bytes, Section::find(bytes, b"ENPT", 20)?, Section::find(bytes, b"ENPH", 16)?)?;
        if points.is_empty() { Err(KmpError::NoRoute) } else { Ok(Self { start, points }) }
    }
}

fn lap(bytes: Bytes<'_>, points: Section, groups: Section) -> Result<Vec<(Vec3, f32)>, KmpError> {
    let mut lap = Vec::new();
    let mut visited = Vec::new();
    let mut group = groups.get(0);
    while let Some(at) = group.filter(|at| !visited.contains(at)) {
        visited.push(at);
        let first = usize::from(bytes.data[at]);
        let count = usize::from(bytes.data[at + 1]);
        for index in first..first + count {
            let point = points.get_checked(at, "point", index)?;
            lap.push((vector(bytes, point)?, number(bytes, point + 12)?));
        }
        let exit = (at + 8..at + 14).find(|&exit| bytes.data[exit] != NO_GROUP);
        group = exit.map(|exit| groups.get_checked(exit, "group", bytes.data[exit].into())).transpose()?;
    }
    Ok(lap)
}
