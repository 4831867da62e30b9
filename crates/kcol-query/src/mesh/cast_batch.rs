//! Many casts at once: one shared walk of the tree, a sift in lanes, and the exact test for the few that are left.

use std::cell::RefCell;

use fearless_simd::dispatch;
use kcol_bvh::{Queue, Segment};
use kcol_math::{Boxes, Pairs};
use kcol_narrow::cast::{Outset, Path};

use super::Mesh;
use super::casts::First;
use crate::{Cast, MIN_CASTS_PER_TASK};

/// Fewer casts than this are faster one by one.
const FEWEST_SHARED: usize = 8;

/// After a shared walk has been given up, this many chunks go one by one before another is tried.
const CHUNKS_BETWEEN_TRIES: usize = 8;

thread_local! {
    /// Working room, which a list of hits has no place for. Nothing in it outlives a chunk.
    static ROOM: RefCell<(Queue, Pairs)> = RefCell::default();
}

impl Mesh {
    /// Replaces `answers` with `describe` of each cast's first hit, or of any hit, and with the default for a miss.
    pub(super) fn search_batch<const ANY: bool, T: Clone + Default + Send>(
        &self,
        casts: &[Cast],
        answers: &mut Vec<T>,
        describe: impl Fn(&Path, (f64, u32)) -> T + Sync,
    ) {
        answers.resize(casts.len(), T::default());
        let answer_part = |(casts, answers): (&[Cast], &mut [T])| {
            let (mut firsts, mut chunks_to_wait) = ([First::default(); Boxes::MOST], 0);
            for (casts, answers) in casts.chunks(Boxes::MOST).zip(answers.chunks_mut(Boxes::MOST)) {
                let is_shared = chunks_to_wait == 0
                    && casts.len() >= FEWEST_SHARED
                    && self.search_together::<ANY>(casts, &mut firsts);
                chunks_to_wait = if is_shared { 0 } else { (chunks_to_wait + 1) % CHUNKS_BETWEEN_TRIES };
                for ((cast, answer), first) in casts.iter().zip(answers).zip(&firsts) {
                    let found = cast.path().and_then(|path| {
                        let found = if is_shared { first.found() } else { self.search_alone::<ANY>(cast, &path) };
                        Some(describe(&path, found?))
                    });
                    *answer = found.unwrap_or_default();
                }
            }
        };
        let len = kcol_threads::task_len(casts.len(), MIN_CASTS_PER_TASK).next_multiple_of(Boxes::MOST);
        kcol_threads::for_each(casts.chunks(len).zip(answers.chunks_mut(len)), answer_part);
    }

    /// Finds the hits of up to [`Boxes::MOST`] casts, or returns false if they cross too much of the mesh.
    fn search_together<const ANY: bool>(&self, casts: &[Cast], firsts: &mut [First; Boxes::MOST]) -> bool {
        let (mut segments, mut outsets) = ([Segment::NOWHERE; Boxes::MOST], [Outset::default(); Boxes::MOST]);
        for ((cast, segment), outset) in casts.iter().zip(&mut segments).zip(&mut outsets) {
            if cast.is_valid() {
                *segment = cast.segment();
                *outset = cast.outset();
            }
        }
        ROOM.with_borrow_mut(|(queue, pairs)| {
            pairs.set_len(0);
            if !self.tree.along_each(self.store.level, (&segments, casts.len()), queue, pairs) {
                return false;
            }
            self.store.sift_casts(&outsets, pairs);
            *firsts = [First::default(); Boxes::MOST];
            dispatch!(self.store.level, _simd => {
                for (&index, &prism) in pairs.queries().iter().zip(pairs.prisms()) {
                    let (cast, first) = (&casts[index as usize], &mut firsts[index as usize]);
                    if !(ANY && first.found().is_some()) {
                        first.consider(self, &cast.valid_path(), cast.types(), prism);
                    }
                }
            });
            true
        })
    }
}
