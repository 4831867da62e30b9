//! Scratch space: buffers that a thread reuses from call to call, so that queries stop allocating.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::thread::LocalKey;

/// Where a thread keeps its scratch between calls.
pub type ScratchSlot<T> = Cell<Option<Box<T>>>;

/// The calling thread's [`Borrowed`] scratch of some type. Each use of this has a slot of its own.
#[macro_export]
macro_rules! scratch {
    ($type:ty) => {{
        thread_local!(static SLOT: $crate::threads::ScratchSlot<$type> = const { ::std::cell::Cell::new(None) });
        $crate::threads::Borrowed::from_slot(&SLOT)
    }};
}

/// A thread's scratch, which goes back to its slot when this is dropped.
///
/// A nested call, such as one from a caller's filter, finds the slot empty and gets new scratch.
pub struct Borrowed<T: 'static> {
    slot: &'static LocalKey<ScratchSlot<T>>,
    scratch: Option<Box<T>>,
}

impl<T: Default> Borrowed<T> {
    /// Takes the scratch out of `slot`.
    #[inline(always)]
    pub fn from_slot(slot: &'static LocalKey<ScratchSlot<T>>) -> Self {
        // The slot is gone if a query is made while the thread is ending.
        let kept = slot.try_with(Cell::take).ok().flatten();
        Self { slot, scratch: Some(kept.unwrap_or_else(allocate)) }
    }
}

#[cold]
fn allocate<T: Default>() -> Box<T> {
    Box::default()
}

impl<T> Deref for Borrowed<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.scratch.as_ref().expect("it is held until the drop")
    }
}

impl<T> DerefMut for Borrowed<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        self.scratch.as_mut().expect("it is held until the drop")
    }
}

impl<T> Drop for Borrowed<T> {
    #[inline(always)]
    fn drop(&mut self) {
        let _ = self.slot.try_with(|slot| slot.set(self.scratch.take()));
    }
}
