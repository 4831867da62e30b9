use std::fmt;

use kcol_core::PaddedBuf;

use crate::ContactBuf;
use crate::{Contact, Error, Result};

/// The contacts of the latest query, sphere by sphere, in one flat buffer.
///
/// Keep it from one query to the next, and they stop allocating.
#[derive(Clone, Default)]
pub struct Contacts {
    contacts: ContactBuf,
    /// The contacts of each part of a batch that is spread over threads.
    pub(crate) parts: Vec<ContactBuf>,
    offsets: PaddedBuf<u32>,
    spheres: usize,
}

impl Contacts {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// Every contact: the first sphere's, then the second's, and so on.
    #[inline]
    pub fn all(&self) -> &[Contact] {
        self.contacts.as_slice()
    }

    /// The contacts of the sphere at `index` in the batch.
    ///
    /// # Panics
    ///
    /// If the batch had no such sphere.
    #[inline]
    pub fn of(&self, index: usize) -> &[Contact] {
        let offsets = self.offsets();
        &self.all()[offsets[index] as usize..offsets[index + 1] as usize]
    }

    /// Each sphere's contacts in turn, empty ones too.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Contact]> + '_ {
        (0..self.spheres).map(|index| self.of(index))
    }

    /// Where each sphere's contacts start in [`Self::all`], and last, where they all end.
    #[inline]
    pub fn offsets(&self) -> &[u32] {
        if self.spheres == 0 { &[0] } else { self.offsets.first(self.spheres + 1) }
    }

    /// Makes sure of the offsets of a batch, or else marks the query as out of memory.
    #[inline]
    pub(crate) fn try_reserve(&mut self, spheres: usize) -> bool {
        let fits = self.offsets.try_ensure_len(spheres + 1).is_some();
        if !fits {
            self.contacts.set_out_of_memory();
        }
        fits
    }

    /// Ends a batch. If it ran out of memory, the buffer is left empty and its memory is freed.
    #[inline]
    pub(crate) fn finish(&mut self) -> Result<()> {
        if self.contacts.is_out_of_memory() { Err(self.give_up()) } else { Ok(()) }
    }

    #[cold]
    fn give_up(&mut self) -> Error {
        *self = Self::default();
        Error::limit("the contacts do not fit in memory, or are over 2^31; ask about fewer or smaller spheres at once")
    }

    /// Starts on a batch. Returns the place for its contacts, and the place for where each sphere's contacts end.
    #[inline]
    pub(crate) fn begin(&mut self, spheres: usize) -> (&mut ContactBuf, &mut [u32]) {
        self.spheres = spheres;
        self.contacts.clear();
        (&mut self.contacts, &mut self.offsets.ensure_len(spheres + 1)[1..=spheres])
    }
}

/// Makes `contacts` the answer for one sphere, whose contacts `collide` appends.
#[inline(always)]
pub fn answer_one(contacts: &mut Contacts, collide: impl FnOnce(&mut ContactBuf)) -> &[Contact] {
    let (all, ends) = contacts.begin(1);
    collide(all);
    ends[0] = all.as_slice().len() as u32;
    contacts.all()
}

impl PartialEq for Contacts {
    fn eq(&self, other: &Self) -> bool {
        self.offsets() == other.offsets() && self.all() == other.all()
    }
}

impl fmt::Debug for Contacts {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}
