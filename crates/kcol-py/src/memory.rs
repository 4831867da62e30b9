//! Vectors whose size the caller decides, so that too large a job raises `MemoryError` and does not end the process.

use std::collections::TryReserveError;

/// A vector, unless there was no memory for it.
pub type TryVec<T> = Result<Vec<T>, TryReserveError>;

pub fn with_capacity<T>(capacity: usize) -> TryVec<T> {
    let mut vector = Vec::new();
    vector.try_reserve_exact(capacity)?;
    Ok(vector)
}

pub fn copy<T: Copy>(items: &[T]) -> TryVec<T> {
    let mut vector = with_capacity(items.len())?;
    vector.extend_from_slice(items);
    Ok(vector)
}
