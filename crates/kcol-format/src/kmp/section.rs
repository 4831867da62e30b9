//! Finds a KMP's sections, and reads their numbers.

use kcol_math::Vec3;

use super::{KmpError, MAGIC};
use crate::Number;
use crate::bytes::Bytes;

const SECTION_COUNT: usize = 0x08;
const HEADER_SIZE: usize = 0x0A;
const SECTION_TABLE: usize = 0x10;

pub(super) fn open(data: &[u8]) -> Result<Bytes<'_>, KmpError> {
    if data.starts_with(MAGIC) { Ok(Bytes::big(data)) } else { Err(KmpError::Foreign) }
}

pub(super) fn number(bytes: Bytes<'_>, offset: usize) -> Result<f32, KmpError> {
    Number::Float.read(bytes, offset).filter(|number| number.is_finite()).ok_or(KmpError::NotFinite { offset })
}

pub(super) fn vector(bytes: Bytes<'_>, offset: usize) -> Result<Vec3, KmpError> {
    Number::Float.read_vector(bytes, offset).filter(|vector| vector.is_finite()).ok_or(KmpError::NotFinite { offset })
}

/// A table of entries that is known to lie within the file.
#[derive(Clone, Copy, Default)]
pub(super) struct Section {
    start: usize,
    count: usize,
    entry_size: usize,
}

impl Section {
    /// The section with `tag`. One that is absent has no entries.
    pub fn find(bytes: Bytes<'_>, tag: &[u8; 4], entry_size: usize) -> Result<Self, KmpError> {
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

    /// The offset of each entry.
    pub fn entries(self) -> impl Iterator<Item = usize> {
        (0..self.count).map(move |index| self.start + index * self.entry_size)
    }

    /// The offset of entry `index`.
    pub fn get(self, index: usize) -> Option<usize> {
        (index < self.count).then(|| self.start + index * self.entry_size)
    }

    /// The offset of entry `index`, or an error about the field at `offset`, which holds that index.
    pub fn get_checked(self, offset: usize, what: &'static str, index: usize) -> Result<usize, KmpError> {
        self.get(index).ok_or(KmpError::OutOfRange { offset, what, index, count: self.count })
    }
}
