use kcol_core::lanes::window;
use kcol_core::{LANES, PaddedBuf};

use crate::Contact;

/// Contacts, one sphere's after another's.
#[derive(Clone, Debug, Default)]
pub struct ContactBuf {
    contacts: PaddedBuf<Contact>,
    len: usize,
    is_out_of_memory: bool,
}

impl ContactBuf {
    /// The contacts.
    #[inline(always)]
    pub fn as_slice(&self) -> &[Contact] {
        self.contacts.first(self.len)
    }

    /// Forgets the contacts, and keeps their storage.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
        self.is_out_of_memory = false;
    }

    /// Adds places for `more` contacts, and returns them to be filled, unless there is not the memory.
    #[inline(always)]
    pub fn try_grow(&mut self, more: usize) -> Option<&mut [Contact]> {
        let new = self.len..self.len + more;
        let Some(contacts) = self.contacts.try_ensure_len(new.end) else {
            self.is_out_of_memory = true;
            return None;
        };
        self.len = new.end;
        Some(&mut contacts[new])
    }

    /// Whether some contacts were lost, so that the query must stop.
    #[inline(always)]
    pub fn is_out_of_memory(&self) -> bool {
        self.is_out_of_memory
    }

    pub(crate) fn set_out_of_memory(&mut self) {
        self.is_out_of_memory = true;
    }

    /// Adds a contact.
    #[inline(always)]
    pub fn push(&mut self, contact: Contact) {
        self.contacts.ensure_len(self.len + 1)[self.len] = contact;
        self.len += 1;
    }

    /// A vector's worth of places after the contacts. They count once [`Self::keep`] says so.
    #[inline(always)]
    pub(crate) fn spare_vector(&mut self) -> &mut [Contact; LANES] {
        window(self.contacts.ensure_len(self.len + LANES), self.len)
    }

    #[inline(always)]
    pub(crate) fn keep(&mut self, more: usize) {
        self.len += more;
    }

    /// Sorts the contacts from `first` on by prism.
    #[inline(always)]
    pub fn sort_from(&mut self, first: usize) {
        self.contacts.ensure_len(self.len)[first..self.len].sort_unstable_by_key(|contact| contact.prism);
    }
}
