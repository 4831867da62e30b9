//! Runs sphere queries under either rule set, a chunk at a time through the stages.
//!
//! ```text
//! single spheres:  look up ---------------------> judge --+--> emit
//! groups:          bound --> look up --> sift --> spread -+
//! ```

mod threads;

use std::ops::Range;

use fearless_simd::{Simd, dispatch};
use kcol_bvh::Queue;
use kcol_math::{Boxes, Pairs};
use kcol_narrow::{ContactMode, Filter, Groups, Hits, Output, Rules, Spheres, Store};
pub(crate) use threads::run;

use crate::{Batch, Contacts, Mask, Query, Sphere, Surfaces};

/// About how many spheres go through the stages together. More would push their lists out of the first-level cache.
const CHUNK_SPHERES: usize = Boxes::MOST;
const CHUNK_GROUPED_SPHERES: usize = 480;

/// A rule set with its way of finding prisms.
pub(crate) trait Engine: Sync {
    type Rules: Rules;

    fn store(&self) -> &Store<Self::Rules>;

    fn surfaces(&self) -> &Surfaces;

    /// Adds to `scratch.pairs` the prisms that each sphere in `range` may touch.
    fn look_up(&self, chunk: Spheres<'_>, range: Range<usize>, scratch: &mut Scratch);

    /// As [`Self::look_up`], for one valid sphere.
    fn look_up_one<S: Simd>(&self, simd: S, asked: (Sphere, ContactMode<[f32; 3]>), scratch: &mut Scratch);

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

/// What one thread needs. It shares no cache line with another's.
#[derive(Clone, Default)]
#[repr(align(128))]
pub(crate) struct Worker {
    pub scratch: Scratch,
    pub output: Output,
}

impl Scratch {
    /// Judges the spheres of a chunk one by one, against the candidates that `look_up` adds to `self.pairs`.
    #[inline(always)]
    pub fn judge_singles<E: Engine>(&mut self, engine: &E, chunk: Batch<'_>, look_up: impl FnOnce(&mut Self)) {
        look_up(self);
        engine.store().judge(chunk.spheres, engine.filter(chunk.mask), &mut self.pairs, &mut self.hits);
    }

    /// Judges the groups of a chunk. `look_up` does the work of [`Engine::look_up_groups`].
    #[inline(always)]
    pub fn judge_groups<E: Engine>(&mut self, engine: &E, chunk: Batch<'_>, look_up: impl FnOnce(&mut Self)) {
        let (spheres, size) = (chunk.spheres, chunk.group_size);
        engine.store().group(spheres, size, &mut self.groups);
        self.near.set_len(0);
        look_up(self);
        if !self.scattered.is_empty() {
            self.judge_singles(engine, chunk, |scratch| {
                while let Some(group) = scratch.scattered.pop() {
                    engine.look_up(spheres, group * size..(group + 1) * size, scratch);
                }
            });
        }
        let asked = (spheres.rule.map(drop), engine.filter(chunk.mask));
        engine.store().spread(&mut self.groups, &self.near, asked, (&mut self.pairs, &mut self.hits));
    }
}

impl Worker {
    /// Adds the contacts of a batch. For each chunk of whole groups, `judge` leaves the pairs that touch in the scratch.
    #[inline(always)]
    pub fn answer<E: Engine>(
        &mut self,
        engine: &E,
        batch: Batch<'_>,
        ends: &mut [u32],
        mut judge: impl FnMut(Batch<'_>, &mut Scratch),
    ) {
        let (Self { scratch, output }, mut first) = (self, 0);
        while first < ends.len() {
            // A short group at the end is a chunk of its own.
            let size = batch.group_size.min(ends.len() - first);
            let groups = if size == ends.len() - first { 1 } else { (ends.len() - first).min(chunk_len(batch)) / size };
            let range = first..first + groups * size;
            let chunk = Batch { spheres: batch.spheres.slice(range.clone()), group_size: size, ..batch };
            scratch.pairs.set_len(0);
            judge(chunk, scratch);
            first = range.end;
            engine.store().emit(&scratch.pairs, &mut scratch.hits, output, &mut ends[range]);
        }
    }

    fn run<E: Engine>(&mut self, engine: &E, batch: Batch<'_>, ends: &mut [u32]) {
        self.answer(engine, batch, ends, |chunk @ Batch { spheres, mask, .. }, scratch| match batch.group_size {
            1 => scratch.judge_singles(engine, chunk, |scratch| engine.look_up(spheres, 0..spheres.len(), scratch)),
            _ => scratch.judge_groups(engine, chunk, |scratch| engine.look_up_groups(spheres, mask, scratch)),
        });
    }
}

/// Answers one sphere.
#[inline(always)]
pub(crate) fn run_one<E: Engine>(engine: &E, query: &Query, contacts: &mut Contacts) {
    let (Worker { scratch, output }, _, ends) = contacts.begin(1);
    if query.rule.is_valid_for(query.sphere) {
        scratch.pairs.set_len(0);
        let (asked, filter) = ((query.sphere, query.rule), engine.filter(query.mask));
        dispatch!(engine.store().level, simd => {
            engine.look_up_one(simd, asked, scratch);
            engine.store().judge_one(simd, asked, filter, &mut scratch.pairs, output);
        });
    }
    ends[0] = output.as_slice().len() as u32;
}

/// A whole number of groups, few enough to share one walk of a tree.
#[inline(always)]
fn chunk_len(batch: Batch<'_>) -> usize {
    match batch.group_size {
        1 => CHUNK_SPHERES,
        size => (CHUNK_GROUPED_SPHERES / size).clamp(1, Boxes::MOST) * size,
    }
}
