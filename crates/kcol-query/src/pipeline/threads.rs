//! A large batch is cut into parts, which threads answer on their own and which are then joined in order.

use super::{Engine, Worker, chunk_len};
use crate::{Batch, Contact, Contacts};

/// The fewest chunks that are worth handing to another thread.
const PART_CHUNKS: usize = 24;

/// Answers a batch, on several threads if it is large enough.
pub(crate) fn run<E: Engine>(engine: &E, batch: Batch<'_>, contacts: &mut Contacts) {
    let (worker, helpers, ends) = contacts.begin(batch.spheres.len());
    let chunks = ends.len().div_ceil(chunk_len(batch));
    let part_chunks = if batch.may_use_threads { kcol_threads::task_len(chunks, PART_CHUNKS) } else { chunks };
    if part_chunks >= chunks {
        return worker.run(engine, batch, ends);
    }
    let (part_len, parts) = (part_chunks * chunk_len(batch), chunks.div_ceil(part_chunks));
    helpers.resize_with(helpers.len().max(parts), Worker::default);
    let helpers = &mut helpers[..parts];
    kcol_threads::for_each(helpers.iter_mut().zip(ends.chunks_mut(part_len)).enumerate(), |(part, (helper, ends))| {
        let spheres = batch.spheres.slice(part * part_len..part * part_len + ends.len());
        helper.output.clear();
        helper.run(engine, Batch { spheres, ..batch }, ends);
    });
    let places = worker.output.grow(count(helpers));
    join_parts(helpers, part_len, 0, places, ends);
}

fn count(parts: &[Worker]) -> usize {
    parts.iter().map(|part| part.output.as_slice().len()).sum()
}

/// Copies each part's contacts to their `places`, and makes its `ends` count from the start of the batch, which has
/// `before` contacts ahead of these.
fn join_parts(parts: &[Worker], part_len: usize, before: usize, places: &mut [Contact], ends: &mut [u32]) {
    if let [part] = parts {
        places.copy_from_slice(part.output.as_slice());
        return ends.iter_mut().for_each(|end| *end += before as u32);
    }
    let (left, right) = parts.split_at(parts.len() / 2);
    let (left_places, right_places) = places.split_at_mut(count(left));
    let (left_ends, right_ends) = ends.split_at_mut(left.len() * part_len);
    let middle = before + left_places.len();
    kcol_threads::join(
        || join_parts(left, part_len, before, left_places, left_ends),
        || join_parts(right, part_len, middle, right_places, right_ends),
    );
}
