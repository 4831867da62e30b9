use kcol_math::PaddedBuf;

use crate::Contact;

/// Contacts, one sphere's after another's.
#[derive(Clone, Debug, Default)]
pub struct ContactBuf {
    contacts: PaddedBuf<Contact>,
    len: usize,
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
    }

    /// Adds places for `more` contacts, and returns them to be filled.
    #[inline(always)]
    pub fn grow(&mut self, more: usize) -> &mut [Contact] {
        let new = self.len..self.len + more;
        self.len = new.end;
        &mut self.contacts.ensure_len(new.end)[new]
    }

    /// Sorts the contacts from `first` on by prism.
    #[inline(always)]
    pub fn sort_from(&mut self, first: usize) {
        self.contacts.ensure_len(self.len)[first..self.len].sort_unstable_by_key(|contact| contact.prism);
    }
}
