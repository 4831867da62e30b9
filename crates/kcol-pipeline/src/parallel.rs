//! A large batch is cut into parts, which threads answer on their own and which are then joined in order.

use kcol_core::threads;

use super::{Collider, ContactBuf, FITS, collide_batch};
use crate::{Batch, Contact, Contacts, Result};

/// The fewest spheres that are worth handing to another thread. In groups they cost less, so it takes more.
const MIN_SPHERES_PER_TASK: usize = 2048;
const MIN_GROUPED_SPHERES_PER_TASK: usize = 16_384;

/// Answers a batch, on several threads if it is large enough. It panics if the contacts do not fit in memory.
#[inline]
pub fn batch<M: Collider>(mesh: &M, batch: Batch<'_>, contacts: &mut Contacts) {
    try_batch(mesh, batch, contacts).expect(FITS);
}

/// As [`batch`], with an error in place of the panic.
#[inline]
pub fn try_batch<M: Collider>(mesh: &M, batch: Batch<'_>, contacts: &mut Contacts) -> Result<()> {
    let min_per_task = if batch.group_size().is_some() { MIN_GROUPED_SPHERES_PER_TASK } else { MIN_SPHERES_PER_TASK };
    let tasks = threads::task_count(batch.len(), min_per_task);
    if !contacts.try_reserve(batch.len()) {
        return contacts.finish();
    }
    if tasks == 1 {
        let (all, ends) = contacts.begin(batch.len());
        collide_batch(mesh, &batch, all, ends);
    } else {
        collide_parts(mesh, batch, tasks, contacts);
    }
    contacts.finish()
}

#[inline(never)]
fn collide_parts<M: Collider>(mesh: &M, batch: Batch<'_>, tasks: usize, contacts: &mut Contacts) {
    let mut buffers = std::mem::take(&mut contacts.parts);
    let (all, ends) = contacts.begin(batch.len());
    let part_len = batch.len().div_ceil(tasks).next_multiple_of(batch.group_size().unwrap_or(1).min(batch.len()));
    let part_count = batch.len().div_ceil(part_len);
    buffers.resize_with(buffers.len().max(part_count), ContactBuf::default);
    let parts = &mut buffers[..part_count];
    threads::for_each(parts.iter_mut().zip(ends.chunks_mut(part_len)).enumerate(), |(index, (part, ends))| {
        // Moved to this thread's stack, since neighbouring parts share a cache line.
        let mut own = std::mem::take(part);
        own.clear();
        let first = index * part_len;
        collide_batch(mesh, &batch.slice(first..first + ends.len()), &mut own, ends);
        *part = own;
    });
    if parts.iter().any(ContactBuf::is_out_of_memory) {
        all.set_out_of_memory();
    } else if let Some(places) = all.try_grow(count(parts)) {
        join_parts(parts, part_len, 0, places, ends);
    }
    contacts.parts = buffers;
}

fn count(parts: &[ContactBuf]) -> usize {
    parts.iter().map(|part| part.as_slice().len()).sum()
}

/// Copies each part's contacts to their `places`, and makes its `ends` count from the start of the batch, which has
/// `before` contacts ahead of these.
fn join_parts(parts: &[ContactBuf], part_len: usize, before: usize, places: &mut [Contact], ends: &mut [u32]) {
    if let [part] = parts {
        places.copy_from_slice(part.as_slice());
        return ends.iter_mut().for_each(|end| *end += before as u32);
    }
    let (left, right) = parts.split_at(parts.len() / 2);
    let (left_places, right_places) = places.split_at_mut(count(left));
    let (left_ends, right_ends) = ends.split_at_mut(left.len() * part_len);
    let middle = before + left_places.len();
    threads::join(
        || join_parts(left, part_len, before, left_places, left_ends),
        || join_parts(right, part_len, middle, right_places, right_ends),
    );
}
