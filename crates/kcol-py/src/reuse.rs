//! Reuses small arrays that Python has finished with, as CPython's `zip` reuses its tuples.
//!
//! A lone query returns up to fourteen arrays, and making and freeing one takes about as long as the query does.

use std::collections::VecDeque;
use std::ffi::c_int;
use std::sync::{Mutex, MutexGuard, PoisonError};

use numpy::PyUntypedArray;
use numpy::npyffi::{self, NPY_ARRAY_WRITEABLE, PyArrayObject_fields};
use numpy::prelude::*;
use pyo3::ffi;
use pyo3::prelude::*;

/// Longer arrays are not kept. A kart has fewer contacts than this.
const MAX_LEN: usize = 64;

/// How many arrays of one type and shape are kept. It is enough for a loop that holds its last few results.
const MAX_KEPT: usize = 16;

/// The latest small arrays of one type, oldest first. There is a queue for single values, and one for each length.
pub struct RecentArrays(Mutex<Vec<VecDeque<Kept>>>);

struct Kept {
    array: Py<PyUntypedArray>,
    /// The address of its dtype, which NumPy never frees.
    dtype: usize,
    flags: c_int,
}

impl RecentArrays {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    /// A writable array with these axes, which nothing in Python can reach. `make` is called if none can be reused.
    ///
    /// `shape` is the axes without any last one for coordinates.
    pub fn reuse_or<'py>(
        &self,
        py: Python<'py>,
        shape: &[usize],
        axes: &[usize],
        make: impl FnOnce() -> PyResult<Bound<'py, PyUntypedArray>>,
    ) -> PyResult<Bound<'py, PyUntypedArray>> {
        let index = match *shape {
            [] => 0,
            [len] if len <= MAX_LEN => len + 1,
            _ => return make(),
        };
        if let Some(queue) = self.queues(py).get_mut(index)
            && let Some(array) = queue.front().and_then(|oldest| oldest.reclaim(py, axes))
        {
            queue.rotate_left(1);
            return Ok(array);
        }
        let array = make()?;
        // Freeing an array can run Python code, so that must wait until the lock is released.
        drop(self.keep(index, &array));
        Ok(array)
    }

    /// Adds a new array, and returns any that it displaces.
    fn keep(&self, index: usize, array: &Bound<'_, PyUntypedArray>) -> Option<Kept> {
        // SAFETY: it is a live array, and this thread has the GIL.
        let PyArrayObject_fields { descr, flags, .. } = *unsafe { &*fields(array) };
        let mut queues = self.queues(array.py());
        queues.resize_with(MAX_LEN + 2, VecDeque::new);
        let queue = &mut queues[index];
        queue.push_back(Kept { array: array.clone().unbind(), dtype: descr.addr(), flags });
        if queue.len() > MAX_KEPT { queue.pop_front() } else { None }
    }

    fn queues(&self, _gil: Python<'_>) -> MutexGuard<'_, Vec<VecDeque<Kept>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Kept {
    /// The array as it was when new, unless Python can still reach it or has changed more than its values.
    ///
    /// A view or a buffer counts as a reference to it.
    fn reclaim<'py>(&self, py: Python<'py>, axes: &[usize]) -> Option<Bound<'py, PyUntypedArray>> {
        let array = self.array.bind(py);
        // SAFETY: it is a live object.
        if unsafe { ffi::Py_REFCNT(array.as_ptr()) } != 1 || !array.shape().iter().eq(axes) {
            return None;
        }
        // SAFETY: it is a live array, this is the only reference to it, and this thread has the GIL.
        let fields = unsafe { &mut *fields(array) };
        let is_as_new = fields.descr.addr() == self.dtype && fields.flags | NPY_ARRAY_WRITEABLE == self.flags;
        if !is_as_new || !fields.weakreflist.is_null() {
            return None;
        }
        fields.flags = self.flags;
        Some(array.clone())
    }
}

/// NumPy's own record of an array.
pub fn fields(array: &Bound<'_, PyUntypedArray>) -> *mut PyArrayObject_fields {
    // SAFETY: it is a live array, and this thread has the GIL.
    unsafe { npyffi::_PyArray_GET_ITEM_DATA(array.as_array_ptr()) }
}
