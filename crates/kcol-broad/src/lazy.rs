use std::sync::{Mutex, OnceLock, PoisonError};

/// A value that is edited through `&mut`, and updated by the first reader after that. Later readers take no lock.
#[derive(Debug, Default)]
pub struct Lazy<T> {
    /// The value is in at most one of the two places. In neither, it is the default.
    updated: OnceLock<T>,
    edited: Mutex<Option<T>>,
}

impl<T: Default> Lazy<T> {
    /// The value, to be updated before it is next read.
    #[inline]
    pub fn edit(&mut self) -> &mut T {
        let edited = self.edited.get_mut().unwrap_or_else(PoisonError::into_inner);
        edited.get_or_insert_with(|| self.updated.take().unwrap_or_default())
    }

    /// The value, after `update` if it has been edited.
    pub fn read(&self, update: impl FnOnce(&mut T)) -> &T {
        self.updated.get_or_init(|| {
            let mut value = self.edited.lock().unwrap_or_else(PoisonError::into_inner).take().unwrap_or_default();
            update(&mut value);
            value
        })
    }
}
