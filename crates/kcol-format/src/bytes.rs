//! Numbers in a binary file, in either byte order.

/// Bytes to read numbers from. A read past the end gives `None`.
#[derive(Clone, Copy)]
pub struct Bytes<'a> {
    pub data: &'a [u8],
    pub big_endian: bool,
}

impl<'a> Bytes<'a> {
    pub fn big(data: &'a [u8]) -> Self {
        Self { data, big_endian: true }
    }

    pub fn little(data: &'a [u8]) -> Self {
        Self { data, big_endian: false }
    }

    #[inline]
    pub fn slice(self, at: usize, len: usize) -> Option<&'a [u8]> {
        self.data.get(at..)?.get(..len)
    }

    #[inline]
    pub fn u16(self, at: usize) -> Option<u16> {
        self.u16s(at).next()
    }

    /// Every `u16` from `at` on.
    #[inline]
    pub fn u16s(self, at: usize) -> impl Iterator<Item = u16> {
        let words = self.data.get(at..).unwrap_or_default().as_chunks().0.iter();
        words.map(move |&bytes| if self.big_endian { u16::from_be_bytes(bytes) } else { u16::from_le_bytes(bytes) })
    }

    #[inline]
    pub fn u32(self, at: usize) -> Option<u32> {
        let bytes = *self.data.get(at..)?.first_chunk()?;
        Some(if self.big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) })
    }

    /// A `u32` that is an offset, a size or a count.
    #[inline]
    pub fn size(self, at: usize) -> Option<usize> {
        self.u32(at).map(|value| value as usize)
    }
}

/// A binary file that is being written.
pub struct ByteWriter {
    pub data: Vec<u8>,
    pub big_endian: bool,
}

impl ByteWriter {
    pub fn u16(&mut self, value: u16) {
        self.data.extend(if self.big_endian { value.to_be_bytes() } else { value.to_le_bytes() });
    }

    pub fn u32(&mut self, value: u32) {
        self.data.extend(self.u32_bytes(value));
    }

    /// Overwrites a word that was written as a placeholder.
    pub fn set_u32(&mut self, at: usize, value: u32) {
        let bytes = self.u32_bytes(value);
        self.data[at..at + 4].copy_from_slice(&bytes);
    }

    /// Pads with zeros to a multiple of 4.
    pub fn align(&mut self) {
        self.data.resize(self.data.len().next_multiple_of(4), 0);
    }

    fn u32_bytes(&self, value: u32) -> [u8; 4] {
        if self.big_endian { value.to_be_bytes() } else { value.to_le_bytes() }
    }
}
