//! Many casts at once: one packet traversal of the BVH, culling in lanes, and the exact test for the few that are left.

use fearless_simd::dispatch;
use kcol_bvh::{PACKET_LEN, Segment, SegmentPacket};
use kcol_narrow::cast::{PackedCast, Path};

use super::Mesh;
use super::casts::FirstHit;
use crate::pipeline::{Scratch, cull};
use crate::{Cast, MIN_CASTS_PER_TASK};

/// Fewer casts than this are faster one by one.
const MIN_PACKET_LEN: usize = 8;

/// After a packet traversal has been abandoned, this many chunks go one by one before another is tried.
const CHUNKS_BETWEEN_TRIES: usize = 8;

impl Mesh {
    /// Replaces `answers` with `describe` of each cast's first hit, or of any hit, and with the default for a miss.
    pub(super) fn search_batch<const ANY: bool, T: Clone + Default + Send>(
        &self,
        casts: &[Cast],
        answers: &mut Vec<T>,
        describe: impl Fn(&Cast, &Path, (f64, u32)) -> T + Sync,
    ) {
        answers.resize(casts.len(), T::default());
        let answer_part = |(casts, answers): (&[Cast], &mut [T])| {
            let mut firsts = [FirstHit::default(); PACKET_LEN];
            let mut chunks_to_wait = 0;
            for (casts, answers) in casts.chunks(PACKET_LEN).zip(answers.chunks_mut(PACKET_LEN)) {
                let is_shared = chunks_to_wait == 0
                    && casts.len() >= MIN_PACKET_LEN
                    && self.search_packet::<ANY>(casts, &mut firsts);
                chunks_to_wait = if is_shared { 0 } else { (chunks_to_wait + 1) % CHUNKS_BETWEEN_TRIES };
                for ((cast, answer), first) in casts.iter().zip(answers).zip(&firsts) {
                    let found = self.path_of(cast).and_then(|path| {
                        let found = if is_shared { first.found() } else { self.search_alone::<ANY>(cast, &path) };
                        Some(describe(cast, &path, found?))
                    });
                    *answer = found.unwrap_or_default();
                }
            }
        };
        let len = kcol_threads::task_len(casts.len(), MIN_CASTS_PER_TASK).next_multiple_of(PACKET_LEN);
        kcol_threads::for_each(casts.chunks(len).zip(answers.chunks_mut(len)), answer_part);
    }

    /// Finds the hits of up to [`PACKET_LEN`] casts, or returns false if they cross too much of the mesh.
    fn search_packet<const ANY: bool>(&self, casts: &[Cast], firsts: &mut [FirstHit; PACKET_LEN]) -> bool {
        let mut packet = SegmentPacket { segments: [Segment::NOWHERE; PACKET_LEN], len: casts.len() };
        let mut packed_casts = [PackedCast::default(); PACKET_LEN];
        for ((cast, segment), packed_cast) in casts.iter().zip(&mut packet.segments).zip(&mut packed_casts) {
            if let Some(path) = self.path_of(cast) {
                *segment = cast.segment(&path);
                *packed_cast = cast.packed_cast(&path);
            }
        }
        let Scratch { traversal, pairs, .. } = &mut *Scratch::borrow();
        pairs.clear();
        if !self.bvh.cast_packet(self.store.level, &packet, traversal, pairs) {
            return false;
        }
        cull::cull_casts(&self.store, &packed_casts, pairs);
        *firsts = [FirstHit::default(); PACKET_LEN];
        dispatch!(self.store.level, _simd => {
            for (&index, &prism) in pairs.queries().iter().zip(pairs.prisms()) {
                let cast = &casts[index as usize];
                let first = &mut firsts[index as usize];
                if !(ANY && first.found().is_some()) && let Some(path) = self.path_of(cast) {
                    first.consider(self, &path, cast.types(), prism);
                }
            }
        });
        true
    }
}
