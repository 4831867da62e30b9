//! The start and the lap of a Mario Kart Wii course, from its KMP file.

use kcol_math::Vec3;

use crate::Number;
use crate::bytes::Bytes;

/// The first bytes of a KMP.
pub const MAGIC: &[u8] = b"RKMD";

const SECTION_COUNT: usize = 0x08;
const HEADER_SIZE: usize = 0x0A;
const SECTION_TABLE: usize = 0x10;
const NO_GROUP: u8 = 0xFF;

/// A course's start point and lap.
#[derive(Clone, Debug, PartialEq)]
pub struct Kmp {
    /// The first start point.
    pub start: Option<Vec3>,
    /// The computer drivers' points in order, each with the road's width there. It is never empty.
    pub lap: Vec<(Vec3, f32)>,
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

impl Kmp {
    /// Reads the start, and the lap that begins at group 0 and takes each group's first exit.
    pub fn read(data: &[u8]) -> Result<Self, KmpError> {
        if !data.starts_with(MAGIC) {
            return Err(KmpError::Foreign);
        }
        let bytes = Bytes::big(data);
        let starts = Section::find(bytes, b"KTPT", 28)?;
        let start = starts.get(0).map(|at| vector(bytes, at)).transpose()?;
        let lap = lap(bytes, Section::find(bytes, b"ENPT", 20)?, Section::find(bytes, b"ENPH", 16)?)?;
        if lap.is_empty() { Err(KmpError::NoRoute) } else { Ok(Self { start, lap }) }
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
            let width = Number::Float.read(bytes, point + 12).filter(|width| width.is_finite());
            lap.push((vector(bytes, point)?, width.ok_or(KmpError::NotFinite { offset: point + 12 })?));
        }
        let exit = (at + 8..at + 14).find(|&exit| bytes.data[exit] != NO_GROUP);
        group = exit.map(|exit| groups.get_checked(exit, "group", bytes.data[exit].into())).transpose()?;
    }
    Ok(lap)
}

fn vector(bytes: Bytes<'_>, offset: usize) -> Result<Vec3, KmpError> {
    Number::Float.read_vector(bytes, offset).filter(|vector| vector.is_finite()).ok_or(KmpError::NotFinite { offset })
}

/// A table of entries that is known to lie within the file.
#[derive(Clone, Copy, Default)]
struct Section {
    start: usize,
    count: usize,
    entry_size: usize,
}

impl Section {
    /// The section with `tag`. One that is absent has no entries.
    fn find(bytes: Bytes<'_>, tag: &[u8; 4], entry_size: usize) -> Result<Self, KmpError> {
        let truncated = |offset, what| KmpError::Truncated { offset, what };
        let field = |at| bytes.u16(at).map(usize::from).ok_or(truncated(at, "the end of its header"));
        let section_count = field(SECTION_COUNT)?;
        let header_size = field(HEADER_SIZE)?;
        for at in (SECTION_TABLE..).step_by(4).take(section_count) {
            let start = bytes.size(at).ok_or(truncated(at, "the end of its header"))?.saturating_add(header_size);
            let header = bytes.slice(start, 8).ok_or(truncated(at, "the section named here"))?;
            if header.starts_with(tag) {
                let count = usize::from(u16::from_be_bytes([header[4], header[5]]));
                bytes.slice(start + 8, count * entry_size).ok_or(truncated(start + 4, "the entries counted here"))?;
                return Ok(Self { start: start + 8, count, entry_size });
            }
        }
        Ok(Self::default())
    }

    /// The offset of entry `index`.
    fn get(self, index: usize) -> Option<usize> {
        (index < self.count).then(|| self.start + index * self.entry_size)
    }

    /// The offset of entry `index`, or an error about the field at `offset`, which holds that index.
    fn get_checked(self, offset: usize, what: &'static str, index: usize) -> Result<usize, KmpError> {
        self.get(index).ok_or(KmpError::OutOfRange { offset, what, index, count: self.count })
    }
}
