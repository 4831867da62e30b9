//! Finds a KMP's sections, and reads their numbers.

use kcol_core::Vec3;

use super::KmpError;
use crate::Number;
use crate::bytes::Bytes;

const SECTION_COUNT: usize = 0x08;
const HEADER_SIZE: usize = 0x0A;
const REVISION: usize = 0x0C;
/// The last revision whose KTPT has no count.
const LAST_OLD_REVISION: usize = 1830;
const OLD_START_SIZE: usize = 24;

pub(super) fn number(bytes: Bytes<'_>, offset: usize) -> Result<f32, KmpError> {
    Number::Float.read(bytes, offset).filter(|number| number.is_finite()).ok_or(KmpError::NotFinite { offset })
}

pub(super) fn vector(bytes: Bytes<'_>, offset: usize) -> Result<Vec3, KmpError> {
    Number::Float.read_vector(bytes, offset).filter(|vector| vector.is_finite()).ok_or(KmpError::NotFinite { offset })
}

fn truncated(offset: usize, what: &'static str) -> KmpError {
    KmpError::Truncated { offset, what }
}

struct Header {
    size: usize,
    section_count: usize,
    /// The offset of the table of sections.
    table: usize,
    is_old: bool,
}

impl Header {
    fn read(bytes: Bytes<'_>) -> Result<Self, KmpError> {
        let field = |at| bytes.u16(at).map(usize::from).ok_or(truncated(at, "the end of its header"));
        let section_count = field(SECTION_COUNT)?;
        let size = field(HEADER_SIZE)?;
        // The oldest headers have no revision, and the table in its place.
        if size == REVISION + 4 * section_count {
            return Ok(Self { size, section_count, table: REVISION, is_old: true });
        }
        let revision = bytes.size(REVISION).ok_or(truncated(REVISION, "the end of its header"))?;
        // A tool that leaves the revision at 0 writes today's layout.
        Ok(Self { size, section_count, table: REVISION + 4, is_old: (1..=LAST_OLD_REVISION).contains(&revision) })
    }

    /// Where the section with `tag` starts. At least 8 bytes are there.
    fn offset_of(&self, bytes: Bytes<'_>, tag: &[u8; 4]) -> Result<Option<usize>, KmpError> {
        for at in (self.table..).step_by(4).take(self.section_count) {
            let start = bytes.size(at).ok_or(truncated(at, "the end of its header"))?.saturating_add(self.size);
            if bytes.slice(start, 8).ok_or(truncated(at, "the section named here"))?.starts_with(tag) {
                return Ok(Some(start));
            }
        }
        Ok(None)
    }
}

/// A table of entries that is known to lie within the file.
#[derive(Clone, Copy, Default)]
pub(super) struct Section {
    start: usize,
    count: usize,
    pub entry_size: usize,
}

impl Section {
    /// The section with `tag`. One that is absent has no entries.
    pub fn find(bytes: Bytes<'_>, tag: &[u8; 4], entry_size: usize) -> Result<Self, KmpError> {
        let Some(at) = Header::read(bytes)?.offset_of(bytes, tag)? else { return Ok(Self::default()) };
        let count = usize::from(u16::from_be_bytes([bytes.data[at + 4], bytes.data[at + 5]]));
        bytes.slice(at + 8, count * entry_size).ok_or(truncated(at + 4, "the entries counted here"))?;
        Ok(Self { start: at + 8, count, entry_size })
    }

    /// KTPT. In an old file it has no count, and one entry with no player.
    pub fn starts(bytes: Bytes<'_>) -> Result<Self, KmpError> {
        let header = Header::read(bytes)?;
        match header.offset_of(bytes, b"KTPT")? {
            Some(at) if header.is_old => {
                bytes.slice(at + 4, OLD_START_SIZE).ok_or(truncated(at, "the end of the start that is here"))?;
                Ok(Self { start: at + 4, count: 1, entry_size: OLD_START_SIZE })
            }
            _ => Self::find(bytes, b"KTPT", 28),
        }
    }

    /// The offset of each entry.
    pub fn entries(self) -> impl Iterator<Item = usize> {
        (0..self.count).map(move |index| self.start + index * self.entry_size)
    }

    /// Fails unless there is an entry `index`, with an error about the field at `offset`, which holds that index.
    pub fn check(self, offset: usize, what: &'static str, index: usize) -> Result<(), KmpError> {
        if index < self.count { Ok(()) } else { Err(KmpError::OutOfRange { offset, what, index, count: self.count }) }
    }
}
