//! Writes Yaz0 and LZ10, by lazy matching over hash chains.

use super::compression::Scheme;

/// The farthest that a back-reference can reach, in both schemes.
const WINDOW: usize = 4096;
/// The shortest back-reference.
const MIN_LENGTH: usize = 3;
/// The most earlier positions that one search tries. It bounds the time on data with many short repeats.
const MAX_CHAIN: usize = 256;
const HASH_BITS: u32 = 15;

impl Scheme {
    /// The most bytes that a stream's header can declare.
    pub fn max_size(self) -> usize {
        match self {
            Self::Yaz0 => u32::MAX as usize,
            Self::Lz10 => 0xFF_FFFF,
        }
    }

    /// `data` as a stream, with its header.
    ///
    /// # Panics
    ///
    /// If `data` is longer than [`Self::max_size`].
    pub fn compress(self, data: &[u8]) -> Vec<u8> {
        assert!(data.len() <= self.max_size());
        let size = data.len() as u32;
        let (header, max_length) = match self {
            Self::Yaz0 => ([*b"Yaz0", size.to_be_bytes(), [0; 4], [0; 4]].concat(), 273),
            Self::Lz10 => ((size << 8 | 0x10).to_le_bytes().to_vec(), 18),
        };
        let mut writer = ItemWriter { scheme: self, out: header, flags_at: 0, flags_left: 0 };
        let mut chains = HashChains::new(data, max_length);
        let mut at = 0;
        let mut found = chains.longest_match(at, MIN_LENGTH);
        while at < data.len() {
            // A literal is worth writing first if a longer match starts at the next byte.
            let next = chains.longest_match(at + 1, found.map_or(MIN_LENGTH, |found| found.length + 1));
            if let (Some(taken), None) = (found, next) {
                writer.back_reference(taken);
                at += taken.length;
                found = chains.longest_match(at, MIN_LENGTH);
            } else {
                writer.literal(data[at]);
                at += 1;
                found = next;
            }
        }
        writer.out
    }
}

/// Bytes that repeat those `distance` before them.
#[derive(Clone, Copy)]
struct Match {
    distance: usize,
    length: usize,
}

/// Links each position to the last one before it whose first three bytes have the same hash.
///
/// A link holds a position plus one, so that 0 ends a chain.
struct HashChains<'a> {
    data: &'a [u8],
    max_length: usize,
    heads: Vec<u32>,
    /// Indexed by position modulo the window.
    links: Vec<u32>,
    /// The positions before this one are in the chains.
    inserted: usize,
}

impl<'a> HashChains<'a> {
    fn new(data: &'a [u8], max_length: usize) -> Self {
        Self { data, max_length, heads: vec![0; 1 << HASH_BITS], links: vec![0; WINDOW], inserted: 0 }
    }

    /// The longest match at `at` that has at least `min_length` bytes. `at` must not decrease from call to call.
    #[inline]
    fn longest_match(&mut self, at: usize, min_length: usize) -> Option<Match> {
        let ahead = &self.data[at..self.data.len().min(at + self.max_length)];
        if ahead.len() < min_length {
            return None;
        }
        while self.inserted < at {
            let head = &mut self.heads[hash(&self.data[self.inserted..])];
            self.links[self.inserted % WINDOW] = *head;
            self.inserted += 1;
            *head = self.inserted as u32;
        }

        let mut best = None;
        let mut needed = min_length;
        let mut link = self.heads[hash(ahead)] as usize;
        for _ in 0..MAX_CHAIN {
            if link <= at.saturating_sub(WINDOW) {
                break;
            }
            let start = link - 1;
            // Most candidates differ at the byte that would make them the best so far.
            if self.data[start + needed - 1] == ahead[needed - 1] {
                let length = common_prefix(&self.data[start..], ahead);
                if length >= needed {
                    best = Some(Match { distance: at - start, length });
                    needed = length + 1;
                    if needed > ahead.len() {
                        break;
                    }
                }
            }
            link = self.links[start % WINDOW] as usize;
        }
        best
    }
}

/// The hash of the first three bytes.
#[inline]
fn hash(bytes: &[u8]) -> usize {
    (u32::from_le_bytes([bytes[0], bytes[1], bytes[2], 0]).wrapping_mul(0x9E37_79B1) >> (32 - HASH_BITS)) as usize
}

/// The number of equal bytes at the start of both, compared eight at a time.
#[inline]
fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let mut length = 0;
    while let (Some(&word_a), Some(&word_b)) = (a[length..].first_chunk(), b[length..].first_chunk()) {
        let different = u64::from_le_bytes(word_a) ^ u64::from_le_bytes(word_b);
        if different != 0 {
            return length + different.trailing_zeros() as usize / 8;
        }
        length += 8;
    }
    length + a[length..].iter().zip(&b[length..]).take_while(|(a, b)| a == b).count()
}

/// Writes literals and back-references, with a flag byte before every eight.
struct ItemWriter {
    scheme: Scheme,
    out: Vec<u8>,
    flags_at: usize,
    flags_left: u8,
}

impl ItemWriter {
    #[inline]
    fn literal(&mut self, byte: u8) {
        self.flag(self.scheme == Scheme::Yaz0);
        self.out.push(byte);
    }

    #[inline]
    fn back_reference(&mut self, Match { distance, length }: Match) {
        self.flag(self.scheme == Scheme::Lz10);
        let (nibble, third_byte) = match (self.scheme, length) {
            (Scheme::Yaz0, 18..) => (0, Some((length - 18) as u8)),
            (Scheme::Yaz0, _) => (length - 2, None),
            (Scheme::Lz10, _) => (length - 3, None),
        };
        self.out.extend(((nibble << 12 | (distance - 1)) as u16).to_be_bytes());
        self.out.extend(third_byte);
    }

    #[inline]
    fn flag(&mut self, is_set: bool) {
        if self.flags_left == 0 {
            self.flags_at = self.out.len();
            self.flags_left = 8;
            self.out.push(0);
        }
        self.flags_left -= 1;
        self.out[self.flags_at] |= u8::from(is_set) << self.flags_left;
    }
}
