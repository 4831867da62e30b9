//! The log of the surfaces that a check met.

use std::fmt;

use kcol_core::Mask;

/// One contact in the [`Log`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[repr(C)]
pub struct LogEntry {
    /// The prism's attribute, which has the surface's type and variant.
    pub attribute: u16,
    /// The contact's depth.
    pub depth: f32,
}

/// The contacts of the latest [`logged`](crate::Check::logged) check, in order. Other checks leave it as it is.
#[derive(Clone, Copy)]
pub struct Log {
    entries: [LogEntry; Self::MAX_ENTRIES],
    len: usize,
}

impl Log {
    /// How many entries it holds. Each contact beyond that overwrites the last entry.
    pub const MAX_ENTRIES: usize = 64;

    pub(crate) fn new() -> Self {
        Self { entries: [LogEntry::default(); Self::MAX_ENTRIES], len: 0 }
    }

    /// The entries: the course's, and then those of each object in the order that they were tried.
    #[inline]
    pub fn entries(&self) -> &[LogEntry] {
        &self.entries[..self.len]
    }

    /// The index of the deepest entry with a type in `mask`. The first wins a tie.
    #[inline]
    pub fn deepest(&self, mask: Mask) -> Option<usize> {
        let matching = self.entries().iter().enumerate().filter(|(_, entry)| mask.contains(entry.attribute));
        let deepest = matching.reduce(|best, next| if next.1.depth > best.1.depth { next } else { best });
        deepest.map(|(index, _)| index)
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    #[inline]
    pub(crate) fn push(&mut self, entry: LogEntry) {
        let index = self.len.min(Self::MAX_ENTRIES - 1);
        self.entries[index] = entry;
        self.len = index + 1;
    }
}

impl fmt::Debug for Log {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.entries()).finish()
    }
}
