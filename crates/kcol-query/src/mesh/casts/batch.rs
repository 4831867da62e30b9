//! Many casts at once, as fans, as packets or one by one.

use kcol_bvh::PACKET_LEN;
use kcol_core::{scratch, threads};
use kcol_narrow::cast::Path;

use super::fan::fan_len;
use super::first_hit::FirstHit;
use super::packet::Packet;
use crate::cast::MIN_CASTS_PER_TASK;
use crate::{Cast, FaceId, Hit, Mesh};

/// Fewer casts than this are faster one by one.
const MIN_PACKET_LEN: usize = 8;

/// After a shared traversal has been abandoned, this many chunks go without it before it is tried again.
const CHUNKS_BETWEEN_TRIES: usize = 8;

/// Spaces out the tries of a search that keeps failing.
#[derive(Default)]
struct Backoff {
    chunks_to_wait: usize,
}

impl Backoff {
    /// Whether it was time to try `search`, and that succeeded.
    fn attempt(&mut self, search: impl FnOnce() -> bool) -> bool {
        let has_succeeded = self.chunks_to_wait == 0 && search();
        self.chunks_to_wait = if has_succeeded { 0 } else { (self.chunks_to_wait + 1) % CHUNKS_BETWEEN_TRIES };
        has_succeeded
    }
}

/// A world's batches are compiled in its own crate. These are not generic, so that the searches are compiled only here.
impl Packet {
    fn fan(&mut self, mesh: &Mesh, casts: &[Cast], any: bool) -> bool {
        if any { self.search_fan::<true>(mesh, casts) } else { self.search_fan::<false>(mesh, casts) }
    }

    fn unrelated(&mut self, mesh: &Mesh, casts: &[Cast], any: bool) -> bool {
        if any { self.search::<true>(mesh, casts) } else { self.search::<false>(mesh, casts) }
    }
}

impl Mesh {
    /// Replaces `hits` with each cast's first hit.
    pub(crate) fn first_hits<P: Clone + From<FaceId> + Send>(&self, casts: &[Cast], hits: &mut Vec<Option<Hit<P>>>) {
        let named = |hit: Option<Hit>| hit.map(|hit| hit.map(Into::into));
        let alone = |cast: &Cast| named(self.first_hit(cast));
        self.answer_batch::<false, _>(casts, hits, alone, |cast, path, first| named(self.hit_of(cast, path, first)));
    }

    /// Replaces `answers` with whether each cast has any hit.
    pub(crate) fn have_hits(&self, casts: &[Cast], answers: &mut Vec<bool>) {
        self.answer_batch::<true, _>(casts, answers, |cast| self.has_hit(cast), |_, _, first| first.is_found());
    }

    /// Replaces `answers` with one for each cast: from `alone`, or from `describe` of its first hit or of `ANY` hit.
    fn answer_batch<const ANY: bool, T: Clone + Default + Send>(
        &self,
        casts: &[Cast],
        answers: &mut Vec<T>,
        alone: impl Fn(&Cast) -> T + Sync,
        describe: impl Fn(&Cast, &Path, FirstHit) -> T + Sync,
    ) {
        answers.resize(casts.len(), T::default());
        let answer_part = |(mut casts, answers): (&[Cast], &mut [T])| {
            let packet = &mut *scratch!(Packet);
            let mut answers = answers.iter_mut();
            let mut fans = Backoff::default();
            let mut packets = Backoff::default();
            while !casts.is_empty() {
                let fan = fan_len(self, casts).filter(|&len| fans.attempt(|| packet.fan(self, &casts[..len], ANY)));
                let chunk;
                (chunk, casts) = casts.split_at(fan.unwrap_or(casts.len().min(PACKET_LEN)));
                let is_shared = fan.is_some()
                    || (chunk.len() >= MIN_PACKET_LEN && packets.attempt(|| packet.unrelated(self, chunk, ANY)));
                let jobs = chunk.iter().zip(&mut answers);
                if is_shared {
                    for ((cast, answer), (path, &first)) in jobs.zip(packet.paths.iter().zip(&packet.firsts)) {
                        *answer = describe(cast, path, first);
                    }
                } else {
                    jobs.for_each(|(cast, answer)| *answer = alone(cast));
                }
            }
        };
        let len = threads::task_len(casts.len(), MIN_CASTS_PER_TASK).next_multiple_of(PACKET_LEN);
        threads::for_each(casts.chunks(len).zip(answers.chunks_mut(len)), answer_part);
    }
}
