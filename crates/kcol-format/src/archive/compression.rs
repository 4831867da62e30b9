//! Yaz0 and LZ10. Both mix literal bytes with back-references, and have a flag byte before every eight items.

use super::ArchiveError;
use crate::bytes::Bytes;

/// Compressed data, with its header read.
pub struct Stream<'a> {
    data: &'a [u8],
    pub scheme: Scheme,
    header_size: usize,
    /// The size of the output.
    pub size: usize,
}

/// A format of compression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    /// As in `.szs` files. Yaz1 differs only in its magic.
    Yaz0,
    /// As in `.carc` files.
    Lz10,
}

impl<'a> Stream<'a> {
    /// The stream that `data` is, if its first bytes are those of one.
    pub fn of(data: &'a [u8]) -> Option<Self> {
        let (scheme, header_size, size) = match data {
            [b'Y', b'a', b'z', b'0' | b'1', ..] => (Scheme::Yaz0, 16, Bytes::big(data).size(4).unwrap_or(1)),
            [b'L', b'Z', b'7', b'7', 0x10, ..] => (Scheme::Lz10, 8, Bytes::little(data).size(4)? >> 8),
            // One byte is a weak magic, but a stream must also start with a literal.
            [0x10, _, _, _, ..0x80, ..] if !crate::kcl::is_kcl(data) => {
                (Scheme::Lz10, 4, Bytes::little(data).size(0)? >> 8)
            }
            _ => return None,
        };
        Some(Self { data, scheme, header_size, size })
    }

    /// The bytes before the first item. The stream must have been decompressed, which shows that they are all there.
    pub fn header(&self) -> &'a [u8] {
        &self.data[..self.header_size]
    }

    pub fn decompress(&self) -> Result<Vec<u8>, ArchiveError> {
        let format = if self.scheme == Scheme::Yaz0 { "Yaz0" } else { "LZ10" };
        let damaged = |offset, what| ArchiveError::Damaged { format, offset, what };
        let cut_short = || damaged(self.data.len(), "the data ends too soon");
        // Three bytes give at most 273, so a short file cannot claim much memory.
        let mut out = Vec::with_capacity(self.size.min(self.data.len().saturating_mul(91)));
        let mut input = self.data.get(self.header_size..).ok_or_else(cut_short)?;
        // A bit for each of the next eight items: set for a literal, clear for a back-reference.
        let mut literals = 0u8;
        let mut flags_left = 0;
        while out.len() < self.size {
            if flags_left == 0 {
                let flags = *input.split_off_first().ok_or_else(cut_short)?;
                literals = if self.scheme == Scheme::Yaz0 { flags } else { !flags };
                flags_left = 8;
            }
            flags_left -= 1;
            if literals >> flags_left & 1 == 1 {
                out.push(*input.split_off_first().ok_or_else(cut_short)?);
                continue;
            }
            let offset = self.data.len() - input.len();
            let (distance, count) = self.back_reference(&mut input).ok_or_else(cut_short)?;
            let from =
                out.len().checked_sub(distance).ok_or(damaged(offset, "a copy starts before the output does"))?;
            let end = self.size.min(out.len() + count);
            // A back-reference may overlap its own output, and then repeats it.
            while out.len() < end {
                out.extend_from_within(from..from + (out.len() - from).min(end - out.len()));
            }
        }
        Ok(out)
    }

    /// Reads the distance and the length of a back-reference.
    #[inline]
    fn back_reference(&self, input: &mut &[u8]) -> Option<(usize, usize)> {
        let pair = usize::from(u16::from_be_bytes([*input.split_off_first()?, *input.split_off_first()?]));
        let count = match (self.scheme, pair >> 12) {
            (Scheme::Yaz0, 0) => usize::from(*input.split_off_first()?) + 18,
            (Scheme::Yaz0, nibble) => nibble + 2,
            (Scheme::Lz10, nibble) => nibble + 3,
        };
        Some(((pair & 0xFFF) + 1, count))
    }
}
