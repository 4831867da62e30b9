//! Many casts at once, as fans, as packets or one by one.

use kcol_bvh::PACKET_LEN;
use kcol_core::threads;
use kcol_core::threads::{Borrowed, ScratchSlot};
use kcol_narrow::cast::Path;

use super::fan::fan_len;
use super::first_hit::FirstHit;
use super::packet::Packet;
use crate::{Cast, Hit, MIN_CASTS_PER_TASK, Mesh};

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

impl Mesh {
    /// Replaces `hits` with what [`Self::cast`] gives for each cast. Many are spread over the current rayon pool.
    ///
    /// Rays from one point are fastest if they come in a row, each next to one of a similar direction.
    pub fn cast_batch(&self, casts: &[Cast], hits: &mut Vec<Option<Hit>>) {
        self.answer_batch::<false, _>(casts, hits, Self::cast, |cast, path, first| self.hit_of(cast, path, first));
    }

    /// Replaces `blocked` with what [`Self::is_blocked`] gives for each cast, as [`Self::cast_batch`] does.
    pub fn is_blocked_batch(&self, casts: &[Cast], blocked: &mut Vec<bool>) {
        self.answer_batch::<true, _>(casts, blocked, Self::is_blocked, |_, _, first| first.is_found());
    }

    /// Replaces `answers` with one for each cast: from `alone`, or from `describe` of its first hit or of `ANY` hit.
    fn answer_batch<const ANY: bool, T: Clone + Default + Send>(
        &self,
        casts: &[Cast],
        answers: &mut Vec<T>,
        alone: impl Fn(&Self, Cast) -> T + Sync,
        describe: impl Fn(&Cast, &Path, FirstHit) -> T + Sync,
    ) {
        thread_local!(static PACKET: ScratchSlot<Packet> = const { ScratchSlot::new(None) });
        answers.resize(casts.len(), T::default());
        let answer_part = |(mut casts, answers): (&[Cast], &mut [T])| {
            let packet = &mut *Borrowed::from_slot(&PACKET);
            let mut answers = answers.iter_mut();
            let mut fans = Backoff::default();
            let mut packets = Backoff::default();
            while !casts.is_empty() {
                let fan =
                    fan_len(self, casts).filter(|&len| fans.attempt(|| packet.search_fan::<ANY>(self, &casts[..len])));
                let chunk;
                (chunk, casts) = casts.split_at(fan.unwrap_or(casts.len().min(PACKET_LEN)));
                let is_shared = fan.is_some()
                    || (chunk.len() >= MIN_PACKET_LEN && packets.attempt(|| packet.search::<ANY>(self, chunk)));
                let jobs = chunk.iter().zip(&mut answers);
                if is_shared {
                    for ((cast, answer), (path, &first)) in jobs.zip(packet.paths.iter().zip(&packet.firsts)) {
                        *answer = describe(cast, path, first);
                    }
                } else {
                    jobs.for_each(|(&cast, answer)| *answer = alone(self, cast));
                }
            }
        };
        let len = threads::task_len(casts.len(), MIN_CASTS_PER_TASK).next_multiple_of(PACKET_LEN);
        threads::for_each(casts.chunks(len).zip(answers.chunks_mut(len)), answer_part);
    }
}
