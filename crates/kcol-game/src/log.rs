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

impl LogEntry {
    /// An entry for [`Log::push`].
    #[inline]
    pub fn new(attribute: u16, depth: f32) -> Self {
        Self { attribute, depth }
    }
}

/// Where a [`LogEntry`] came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// The prism's index in its mesh. An object's is the mesh that it was using.
    pub prism: u32,
    /// The object's index, or `None` for the course's own mesh.
    pub object: Option<usize>,
}

/// Stands for no prism, or for no object.
pub(crate) const NO_INDEX: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(crate) struct PackedOrigin {
    pub prism: u32,
    pub object: u32,
}

impl PackedOrigin {
    const NONE: Self = Self { prism: NO_INDEX, object: NO_INDEX };
}

/// The contacts of the latest [`logged`](crate::Check::logged) check, in order. Other checks leave it as it is.
#[derive(Clone, Copy)]
pub struct Log {
    entries: [LogEntry; Self::MAX_ENTRIES],
    /// These are apart from the entries, which C reads in place.
    origins: [PackedOrigin; Self::MAX_ENTRIES],
    len: usize,
}

impl Log {
    /// How many entries it holds. Each contact beyond that overwrites the last entry.
    pub const MAX_ENTRIES: usize = 64;

    pub(crate) fn new() -> Self {
        Self {
            entries: [LogEntry::default(); Self::MAX_ENTRIES],
            origins: [PackedOrigin::NONE; Self::MAX_ENTRIES],
            len: 0,
        }
    }

    /// The entries: the course's, and then those of each object in the order that they were tried.
    #[inline]
    pub fn entries(&self) -> &[LogEntry] {
        &self.entries[..self.len]
    }

    /// The same, to edit. An entry keeps its origin.
    #[inline]
    pub fn entries_mut(&mut self) -> &mut [LogEntry] {
        &mut self.entries[..self.len]
    }

    /// The prism and the object that gave an entry. It is `None` if there is no such entry, or if [`Self::push`] added it.
    pub fn origin(&self, index: usize) -> Option<Origin> {
        let &PackedOrigin { prism, object } = self.origins().get(index)?;
        (prism != NO_INDEX).then(|| Origin { prism, object: (object != NO_INDEX).then_some(object as usize) })
    }

    pub(crate) fn origins(&self) -> &[PackedOrigin] {
        &self.origins[..self.len]
    }

    /// The index of the deepest entry with a type in `mask`. The first wins a tie.
    #[inline]
    pub fn deepest(&self, mask: Mask) -> Option<usize> {
        let mut deepest: Option<(usize, f32)> = None;
        for (index, &LogEntry { attribute, depth }) in self.entries().iter().enumerate() {
            if mask.contains(attribute) && deepest.is_none_or(|(_, greatest)| depth > greatest) {
                deepest = Some((index, depth));
            }
        }
        deepest.map(|(index, _)| index)
    }

    /// Empties it.
    #[inline]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Adds an entry of the simulator's own. If the log is full, this overwrites the last.
    #[inline]
    pub fn push(&mut self, entry: LogEntry) {
        self.push_from(entry, PackedOrigin::NONE);
    }

    #[inline]
    pub(crate) fn push_from(&mut self, entry: LogEntry, origin: PackedOrigin) {
        let index = self.len.min(Self::MAX_ENTRIES - 1);
        self.entries[index] = entry;
        self.origins[index] = origin;
        self.len = index + 1;
    }
}

impl fmt::Debug for Log {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.entries()).finish()
    }
}
