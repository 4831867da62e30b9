//! The sorted pairs of a [`BroadPhase`](crate::BroadPhase). When few boxes have changed, only theirs are found again.

use crate::SweepAndPrune;
use crate::sort::sort_by_key;

/// Finding one box's pairs costs about as much as a sweep does for this many boxes that are still.
const BOXES_PER_CHANGE: usize = 32;

type Pairs = Vec<[u32; 2]>;

#[derive(Default)]
pub struct PairList {
    /// The pairs by id, in ascending order, and by slot, in any.
    by_id: Pairs,
    by_slot: Pairs,
    /// The slots that have changed since the last update. Once they are `max_changed`, no more are listed.
    changed: Vec<u32>,
    max_changed: usize,
    /// For each slot in `changed`, the id that it had.
    old_ids: Vec<Option<u32>>,
    /// Scratch space.
    lost: Pairs,
    gained: Pairs,
    spare: Pairs,
    near: Vec<u32>,
}

impl PairList {
    /// Notes that the box in `slot`, whose id has been `id`, is changing.
    #[inline]
    pub fn note_change(&mut self, slot: usize, id: u32) {
        if self.changed.len() < self.max_changed {
            self.old_ids.resize(self.old_ids.len().max(slot + 1), None);
            if self.old_ids[slot].is_none() {
                self.old_ids[slot] = Some(id);
                self.changed.push(slot as u32);
            }
        }
    }

    /// The pairs of `boxes`, whose slots have these `ids`.
    pub fn update(&mut self, boxes: &mut SweepAndPrune, ids: &[u32]) -> &[[u32; 2]] {
        self.old_ids.resize(ids.len(), None);
        if self.changed.len() < self.max_changed {
            boxes.settle();
            self.patch(boxes, ids);
        } else {
            boxes.find_pairs(usize::MAX, std::slice::from_mut(&mut self.by_slot));
            self.by_id.clear();
            self.by_id.extend(self.by_slot.iter().map(|pair| pair.map(|slot| ids[slot as usize])));
            sort(&mut self.by_id, &mut self.spare);
        }
        self.changed.drain(..).for_each(|slot| self.old_ids[slot as usize] = None);
        self.max_changed = ids.len() / BOXES_PER_CHANGE;
        &self.by_id
    }

    /// Drops the pairs of the boxes that have changed, and adds those that they have now.
    fn patch(&mut self, boxes: &SweepAndPrune, ids: &[u32]) {
        let Self { by_id, by_slot, changed, old_ids, lost, gained, spare, near, .. } = self;
        if changed.is_empty() {
            return;
        }
        let has_changed = |slot: u32| old_ids[slot as usize].is_some();
        let dropped = by_slot.extract_if(.., |&mut [first, second]| has_changed(first) | has_changed(second));
        lost.clear();
        lost.extend(dropped.map(|pair| pair.map(|slot| old_ids[slot as usize].unwrap_or(ids[slot as usize]))));

        let kept = by_slot.len();
        for &slot in &*changed {
            let own = &boxes.proxies()[slot as usize];
            boxes.query(own.bounds(), near, |other| own.pairs_with(other));
            // Of two that have both changed, the lower slot adds the pair.
            by_slot
                .extend(near.iter().filter(|&&other| slot < other || !has_changed(other)).map(|&other| [slot, other]));
        }
        gained.clear();
        gained.extend(by_slot[kept..].iter().map(|pair| pair.map(|slot| ids[slot as usize])));
        sort(lost, spare);
        sort(gained, spare);
        if lost != gained {
            remove_sorted(by_id, lost);
            insert_sorted(by_id, gained);
        }
    }
}

/// Puts the lower id of each pair first, and the pairs in ascending order.
fn sort(pairs: &mut Pairs, spare: &mut Pairs) {
    let mut all_bits = 0;
    for [first, second] in &mut *pairs {
        all_bits |= *first | *second;
        (*first, *second) = (u32::min(*first, *second), u32::max(*first, *second));
    }
    let bits = u32::BITS - all_bits.leading_zeros();
    sort_by_key(pairs, spare, 2 * bits, |&[low, high]| u64::from(low) << bits | u64::from(high));
}

/// Removes one of `pairs` for each of `lost`. Both ascend.
fn remove_sorted(pairs: &mut Pairs, lost: &[[u32; 2]]) {
    let mut lost = lost.iter().peekable();
    pairs.retain(|pair| lost.next_if_eq(&pair).is_none());
}

/// Merges `gained` into `pairs`, from the back. Both ascend.
fn insert_sorted(pairs: &mut Pairs, gained: &[[u32; 2]]) {
    let mut end = pairs.len();
    pairs.extend(gained);
    for (earlier, pair) in gained.iter().enumerate().rev() {
        let at = pairs[..end].partition_point(|other| other < pair);
        pairs.copy_within(at..end, at + earlier + 1);
        pairs[at + earlier] = *pair;
        end = at;
    }
}
