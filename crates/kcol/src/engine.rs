//! Runs sphere queries under either rule set: a chunk at a time through the stages, and parts across threads.
//!
//! ```text
//! single spheres:  look up -------------------------------+--> judge --> emit
//! groups:          bound --> look up --> sift --> spread -+
//! ```

use std::ops::Range;

use kcol_bvh::Queue;
use kcol_math::{Boxes, Pairs};
use kcol_narrow::{Filter, Groups, Hits, Output, Rules, Spheres, Store};
use rayon::prelude::*;

use crate::{Batch, Contacts, Mask, Surfaces};

/// About how many spheres go through the stages together. More would push their lists out of the first-level cache.
const CHUNK_SPHERES: usize = 128;
const CHUNK_GROUPED_SPHERES: usize = 640;

/// The fewest chunks that are worth handing to another thread.
const PART_CHUNKS: usize = 16;

/// A batch is cut into this many parts for each thread, so that they finish together.
const PARTS_PER_THREAD: usize = 8;

/// A rule set with its way of finding prisms.
pub(crate) trait Engine: Sync {
    type Rules: Rules;

    fn store(&self) -> &Store<Self::Rules>;

    fn surfaces(&self) -> &Surfaces;

    /// Adds to `scratch.pairs` the prisms that each sphere in `range` may touch.
    fn look_up(&self, chunk: Spheres<'_>, range: Range<usize>, scratch: &mut Scratch);

    /// Adds to `scratch.near` the prisms that each of `scratch.groups` may touch. A group that one look-up cannot
    /// serve goes into `scratch.scattered` instead.
    fn look_up_groups(&self, chunk: Spheres<'_>, mask: Mask, scratch: &mut Scratch);

    fn filter(&self, mask: Mask) -> Filter {
        Filter { mask: mask.0, one_way: self.surfaces().one_way().0 }
    }
}

/// The lists that pass between the stages.
#[derive(Clone, Default)]
pub(crate) struct Scratch {
    /// Spheres and prisms.
    pub pairs: Pairs,
    /// Groups and prisms.
    pub near: Pairs,
    pub groups: Groups,
    pub scattered: Vec<usize>,
    pub hits: Hits,
    pub boxes: Boxes,
    pub queue: Queue,
    pub listed: Vec<u32>,
}

/// What one thread needs.
#[derive(Clone, Default)]
pub(crate) struct Worker {
    pub scratch: Scratch,
    pub output: Output,
}

impl Worker {
    /// Adds the contacts of a chunk, whose candidates `find` puts in `scratch.pairs`.
    #[inline(always)]
    pub fn answer<E: Engine>(
        &mut self,
        engine: &E,
        (chunk, mask): (Spheres<'_>, Mask),
        ends: &mut [u32],
        find: impl FnOnce(&mut Scratch),
    ) {
        let scratch = &mut self.scratch;
        scratch.pairs.set_len(0);
        find(scratch);
        engine.store().judge(chunk, engine.filter(mask), &mut scratch.pairs, &mut scratch.hits);
        engine.store().emit(&mut scratch.pairs, &mut scratch.hits, &mut self.output, ends);
    }

    /// As [`Self::answer`], for each `chunk_len` spheres of a batch in turn.
    #[inline(always)]
    pub fn answer_in_chunks<E: Engine>(
        &mut self,
        engine: &E,
        batch: Batch<'_>,
        chunk_len: usize,
        ends: &mut [u32],
        mut find: impl FnMut(Spheres<'_>, &mut Scratch),
    ) {
        let mut first = 0;
        for ends in ends.chunks_mut(chunk_len) {
            let chunk = batch.spheres.slice(first..first + ends.len());
            first += ends.len();
            self.answer(engine, (chunk, batch.mask), ends, |scratch| find(chunk, scratch));
        }
    }

    fn run<E: Engine>(&mut self, engine: &E, batch: Batch<'_>, ends: &mut [u32]) {
        self.answer_in_chunks(engine, batch, chunk_len(batch), ends, |chunk, scratch| match batch.group_size {
            1 => engine.look_up(chunk, 0..chunk.len(), scratch),
            size => find_by_groups(engine, chunk, size.min(chunk.len()), scratch, |scratch| {
                engine.look_up_groups(chunk, batch.mask, scratch);
            }),
        });
    }
}

/// Finds candidates for each `size` spheres together. `look_up` does the work of [`Engine::look_up_groups`].
#[inline(always)]
pub(crate) fn find_by_groups<E: Engine>(
    engine: &E,
    chunk: Spheres<'_>,
    size: usize,
    scratch: &mut Scratch,
    look_up: impl FnOnce(&mut Scratch),
) {
    engine.store().group(chunk, size, &mut scratch.groups);
    scratch.near.set_len(0);
    look_up(scratch);
    while let Some(group) = scratch.scattered.pop() {
        engine.look_up(chunk, group * size..chunk.len().min((group + 1) * size), scratch);
    }
    engine.store().spread(&scratch.groups, &scratch.near, &mut scratch.pairs);
}

/// Answers a batch of one sphere.
#[inline(always)]
pub(crate) fn run_one<E: Engine>(engine: &E, batch: Batch<'_>, contacts: &mut Contacts) {
    let (worker, _, ends) = contacts.begin(1);
    worker.answer(engine, (batch.spheres, batch.mask), ends, |scratch| engine.look_up(batch.spheres, 0..1, scratch));
}

/// Answers a batch, on several threads if it is large enough.
pub(crate) fn run<E: Engine>(engine: &E, batch: Batch<'_>, contacts: &mut Contacts) {
    let (worker, helpers, ends) = contacts.begin(batch.spheres.len());
    let chunks = ends.len().div_ceil(chunk_len(batch));
    // Asking for the thread count starts the pool, so a small batch does not ask.
    if !batch.may_use_threads || chunks < 2 * PART_CHUNKS || rayon::current_num_threads() == 1 {
        return worker.run(engine, batch, ends);
    }
    let part_chunks = chunks.div_ceil(PARTS_PER_THREAD * rayon::current_num_threads()).max(PART_CHUNKS);
    let (part_len, parts) = (part_chunks * chunk_len(batch), chunks.div_ceil(part_chunks));
    helpers.resize_with(helpers.len().max(parts), Worker::default);
    let helpers = &mut helpers[..parts];
    helpers.par_iter_mut().zip(ends.par_chunks_mut(part_len)).enumerate().for_each(|(part, (helper, ends))| {
        let spheres = batch.spheres.slice(part * part_len..part * part_len + ends.len());
        helper.output.clear();
        helper.run(engine, Batch { spheres, ..batch }, ends);
    });
    let places = worker.output.grow(count(helpers));
    join_parts(helpers, part_len, 0, places, ends);
}

fn chunk_len(batch: Batch<'_>) -> usize {
    if batch.group_size == 1 { CHUNK_SPHERES } else { groups_chunk_len(batch.group_size) }
}

/// A whole number of groups, few enough to share one walk of a tree.
#[inline(always)]
pub(crate) fn groups_chunk_len(size: usize) -> usize {
    (CHUNK_GROUPED_SPHERES / size).clamp(1, Boxes::MOST) * size
}

fn count(parts: &[Worker]) -> usize {
    parts.iter().map(|part| part.output.as_slice().len()).sum()
}

/// Copies each part's contacts to their `places`, and makes its `ends` count from the start of the batch, which has
/// `before` contacts ahead of these.
fn join_parts(parts: &[Worker], part_len: usize, before: usize, places: &mut [crate::Contact], ends: &mut [u32]) {
    if let [part] = parts {
        places.copy_from_slice(part.output.as_slice());
        return ends.iter_mut().for_each(|end| *end += before as u32);
    }
    let (left, right) = parts.split_at(parts.len() / 2);
    let (left_places, right_places) = places.split_at_mut(count(left));
    let (left_ends, right_ends) = ends.split_at_mut(left.len() * part_len);
    let middle = before + left_places.len();
    rayon::join(
        || join_parts(left, part_len, before, left_places, left_ends),
        || join_parts(right, part_len, middle, right_places, right_ends),
    );
}
