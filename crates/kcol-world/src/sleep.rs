//! Skipping the move of a body that would only repeat its last one.

use crate::Body;
use crate::body_entry::BodyEntry;

/// What a body's move began with, if it ended where it began and no object or other body had a part in it.
///
/// A move that begins with the same has the same result, so sleeping changes no bit.
#[derive(Clone)]
pub(crate) struct Sleep {
    body: Body,
    was_supported: bool,
}

impl BodyEntry {
    /// Whether the next move would repeat the last, provided that no object has come near.
    #[inline(always)]
    pub(crate) fn would_repeat_move(&self) -> bool {
        self.sleep.as_ref().is_some_and(|sleep| sleep.was_supported == self.is_supported() && sleep.body == self.body)
    }

    /// Ends a move that met no object and did not turn the body. If it is back at its start, it may sleep.
    #[inline(always)]
    pub(crate) fn sleep_if_still(&mut self) {
        if self.state.position == self.state.start {
            self.sleep = Some(Sleep { body: self.body.clone(), was_supported: self.state.was_supported });
        }
    }

    /// Makes its next move a real one.
    #[inline(always)]
    pub(crate) fn wake(&mut self) {
        self.sleep = None;
    }
}
