//! Boxes in numbered slots, with one index for those that move and one for those that stay still.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::{Level, Simd, dispatch};
use kcol_core::{AabbA, LANES, threads};

use crate::block::Entry;
use crate::crowd::Crowd;
use crate::index::{Builder, Index};
use crate::lazy::Lazy;
use crate::tier::MAX_UNDIVIDED;
use crate::{Proxy, Ray};

/// Up to this many boxes, a query tries them all.
const MAX_SCANNED: usize = 12;
/// A box whose fat box has lasted this many frames is expected to stay still.
const SETTLED_AGE: u8 = 4;
/// Building the still index costs about as much as this many frames do for a box that is in the wrong index.
const BUILD_COST: usize = 3;
/// With more overlaps than this for each box, and this many to spare, the boxes are piled up.
const MAX_OVERLAPS_PER_BOX: usize = 32;
const SPARE_OVERLAPS: usize = MAX_UNDIVIDED * MAX_UNDIVIDED / 2;
/// Overlaps of fat boxes are filtered in runs of about this many.
const FILTERED_AT_ONCE: usize = 256;

/// Finds the overlaps among boxes, each of which has a slot in a dense list.
///
/// The order of its pairs depends on the calls that changed it, and not on queries or the number of threads.
#[derive(Debug)]
pub struct SweepAndPrune {
    proxies: Vec<Proxy>,
    /// The slots that are not still, unless `is_listed` is false.
    moving_slots: Vec<u32>,
    is_listed: bool,
    moving: Lazy<Moving>,
    still: Still,
    crowd: Crowd,
    pub(crate) level: Level,
}

#[derive(Debug, Default)]
struct Moving {
    index: Index,
    builder: Builder,
    /// Whether the index has every moving box that is not in `changed`.
    is_built: bool,
    /// A query tries these one by one, which spares it building the index for a few changes.
    changed: Vec<u32>,
}

#[derive(Debug, Default)]
struct Still {
    /// It also has the old fat boxes of those that have begun to move since.
    index: Index,
    /// The overlaps among its fat boxes.
    pairs: Vec<[u32; 2]>,
    /// Whether those were few enough to list, once they have been asked for.
    has_all_pairs: Option<bool>,
    /// How many boxes it was built from.
    len: usize,
    /// For how many frames boxes have been in the wrong index, all added up.
    waste: usize,
}

impl Default for SweepAndPrune {
    fn default() -> Self {
        Self {
            proxies: Vec::new(),
            moving_slots: Vec::new(),
            is_listed: true,
            moving: Lazy::default(),
            still: Still::default(),
            crowd: Crowd::default(),
            level: Level::new(),
        }
    }
}

impl SweepAndPrune {
    /// Every box, by slot.
    #[inline]
    pub fn proxies(&self) -> &[Proxy] {
        &self.proxies
    }

    /// Every box, to change many at once.
    pub fn proxies_mut(&mut self) -> &mut [Proxy] {
        self.is_listed = false;
        self.moving.edit().is_built = false;
        &mut self.proxies
    }

    /// Changes one box. `change` returns whether its fat box is new, and so does this.
    #[inline]
    pub fn edit(&mut self, slot: usize, change: impl FnOnce(&mut Proxy) -> bool) -> bool {
        let was_still = self.proxies[slot].is_still;
        let is_new = change(&mut self.proxies[slot]);
        if is_new {
            self.proxies[slot].is_still = false;
            self.note_change(slot as u32, was_still);
        }
        is_new
    }

    /// Adds a box in the next slot.
    pub fn push(&mut self, proxy: Proxy) {
        assert!(self.proxies.len() < Entry::MAX_SLOTS, "a broad phase holds at most {} boxes", Entry::MAX_SLOTS);
        self.proxies.push(proxy);
        self.note_change(self.proxies.len() as u32 - 1, true);
    }

    /// Removes a box, and moves the last into its slot.
    pub fn swap_remove(&mut self, slot: usize) {
        self.is_listed = false;
        self.proxies.swap_remove(slot);
        if slot < self.proxies.len() {
            self.edit(slot, |_| true);
        }
    }

    /// Removes every box.
    pub fn clear(&mut self) {
        self.proxies.clear();
        self.is_listed = false;
    }

    #[inline]
    fn note_change(&mut self, slot: u32, joins_moving: bool) {
        if joins_moving && self.is_listed {
            self.moving_slots.push(slot);
        }
        let moving_count = self.proxies.len().saturating_sub(self.still.len).max(self.moving_slots.len());
        let moving = self.moving.edit();
        // Beyond the square root, trying the changes would cost a run of queries more than a new index does.
        moving.is_built = moving.is_built && moving.changed.len().pow(2) < 4 * moving_count;
        if moving.is_built && !moving.changed.contains(&slot) {
            moving.changed.push(slot);
        }
    }

    /// Ends a frame's changes. Once that pays, it sorts the boxes anew into those that move and those that stay still.
    pub fn settle(&mut self) {
        let Self { proxies, moving_slots, still, .. } = self;
        let mut settled = 0;
        let mut grow_older = |proxy: &mut Proxy| {
            proxy.age = proxy.age.saturating_add(1);
            settled += usize::from(proxy.age >= SETTLED_AGE);
        };
        if proxies.len() <= MAX_UNDIVIDED && still.len == 0 {
            moving_slots.clear();
            moving_slots.extend(0..proxies.len() as u32);
        } else if self.is_listed {
            moving_slots.iter().for_each(|&slot| grow_older(&mut proxies[slot as usize]));
        } else {
            moving_slots.clear();
            for (slot, proxy) in (0..).zip(&mut *proxies).filter(|(_, proxy)| !proxy.is_still) {
                moving_slots.push(slot);
                grow_older(proxy);
            }
        }
        self.is_listed = true;
        // Each moving box has to look among the still ones, which only pays if those are the greater part.
        let still_count = proxies.len() - moving_slots.len();
        let is_mostly_still = 2 * (still_count + settled) > proxies.len();
        still.waste += still.len - still_count + if is_mostly_still { settled } else { 0 };
        if still.waste > BUILD_COST * proxies.len() {
            self.rebuild_still(is_mostly_still);
        }
    }

    fn rebuild_still(&mut self, is_mostly_still: bool) {
        let Self { proxies, moving_slots, still, .. } = self;
        proxies.iter_mut().for_each(|proxy| proxy.is_still = is_mostly_still && proxy.age >= SETTLED_AGE);
        moving_slots.clear();
        moving_slots.extend(slots_where(proxies, |proxy| !proxy.is_still));
        let moving = self.moving.edit();
        moving.is_built = false;
        still.index.build(proxies, slots_where(proxies, |proxy| proxy.is_still), &mut moving.builder);
        still.has_all_pairs = None;
        still.len = proxies.len() - moving_slots.len();
        still.waste = 0;
    }

    /// Replaces `slots` with those of the boxes that overlap `bounds` and that `keep` accepts, in ascending order.
    #[inline(always)]
    pub fn query(&self, bounds: AabbA, slots: &mut Vec<u32>, keep: impl Fn(&Proxy) -> bool) {
        slots.clear();
        let is_hit = |proxy: &Proxy| proxy.bounds().overlaps(bounds) && keep(proxy);
        if self.proxies.len() > MAX_SCANNED {
            self.query_indices(bounds, slots);
            return slots.retain(|&slot| self.proxies.get(slot as usize).is_some_and(is_hit));
        }
        for (slot, proxy) in (0..).zip(&self.proxies) {
            if is_hit(proxy) && !proxy.bounds().is_empty() && !bounds.is_empty() {
                slots.push(slot);
            }
        }
    }

    /// Lists in ascending order the slots that may overlap `bounds`, among which are some that are out of date.
    fn query_indices(&self, bounds: AabbA, slots: &mut Vec<u32>) {
        if bounds.is_empty() {
            return;
        }
        let bounds = AabbA { min: bounds.min.max(AabbA::FINITE.min), max: bounds.max.min(AabbA::FINITE.max) };
        let moving = self.moving_for_query();
        let mut add = |slot: u32| {
            slots.push(slot);
            ControlFlow::Continue(())
        };
        dispatch!(self.level, simd => {
            for index in [&moving.index, &self.still.index] {
                let _ = index.query(simd, bounds, &mut add);
            }
        });
        slots.extend(&moving.changed);
        slots.retain(|&slot| self.proxies.get(slot as usize).is_some_and(|proxy| proxy.fat.overlaps(bounds)));
        slots.sort_unstable();
        slots.dedup();
    }

    /// Visits once each box that `ray` may meet and that `keep` accepts, roughly the nearest first. `visit` is given its
    /// slot, and returns a length that the ray is cut down to.
    #[inline(always)]
    pub fn cast(&self, ray: &mut Ray, keep: impl Fn(&Proxy) -> bool, visit: &mut dyn FnMut(u32) -> f32) {
        if self.proxies.is_empty() {
            return;
        }
        let Moving { index, changed, .. } = self.moving_for_query();
        let proxy_in = |slot: u32| self.proxies.get(slot as usize).filter(|proxy| keep(proxy));
        for slots in changed.chunks(LANES) {
            ray.visit_in_order(slots.iter().filter_map(|&slot| Some((slot, proxy_in(slot)?))), visit);
        }
        for (index, is_still) in [(index, false), (&self.still.index, true)] {
            let is_current = |slot: u32, proxy: &Proxy| proxy.is_still == is_still && !changed.contains(&slot);
            if let Some(tree) = index.tree() {
                tree.cast(self.level, ray, |slot| proxy_in(slot).filter(|proxy| is_current(slot, proxy)), visit);
            }
        }
    }

    /// A bit for each of up to 64 rays that may meet a box. For each ray, this is faster than [`Self::cast`].
    pub fn sift(&self, rays: &[Ray]) -> u64 {
        let Moving { index, changed, .. } = self.moving_for_query();
        let mut met = 0;
        for proxy in changed.iter().filter_map(|&slot| self.proxies.get(slot as usize)) {
            (0..).zip(rays).for_each(|(bit, ray)| met |= u64::from(ray.entry(proxy.bounds()).is_some()) << bit);
        }
        let trees = [index.tree(), self.still.index.tree()].into_iter().flatten();
        trees.fold(met, |met, tree| met | tree.sift(self.level, rays))
    }

    #[inline]
    fn moving_for_query(&self) -> &Moving {
        // A thread that waited for helpers here could take up another query meanwhile, and then wait for itself.
        self.moving.read(|moving| threads::on_this_thread(|| self.build_moving(moving)))
    }

    fn build_moving(&self, Moving { index, builder, is_built, changed }: &mut Moving) {
        if std::mem::replace(is_built, true) {
            return;
        }
        changed.clear();
        if self.is_listed {
            index.build(&self.proxies, self.moving_slots.iter().copied(), builder);
        } else {
            index.build(&self.proxies, slots_where(&self.proxies, |proxy| !proxy.is_still), builder);
        }
    }

    /// Ends a frame's changes, and lists each two boxes that overlap and pass each other's filters. One task fills
    /// each of `lists`.
    ///
    /// Of the pairs between solid boxes that each have over `max_neighbours`, it may list only a few. It returns
    /// how many boxes were treated so.
    pub fn find_pairs(&mut self, max_neighbours: usize, lists: &mut [Vec<[u32; 2]>]) -> usize {
        self.settle();
        let moving = self.moving.edit();
        moving.is_built &= moving.changed.is_empty();
        let max_overlaps = MAX_OVERLAPS_PER_BOX * self.proxies.len() + SPARE_OVERLAPS;
        if self.find_still_pairs(max_overlaps) && self.sweep(max_overlaps, lists) {
            return 0;
        }
        lists.iter_mut().for_each(Vec::clear);
        self.crowd.find_pairs(self.level, &self.proxies, max_neighbours, &mut lists[0])
    }

    /// Returns `false` if there are too many.
    fn find_still_pairs(&mut self, max_overlaps: usize) -> bool {
        let Still { index, pairs, has_all_pairs, .. } = &mut self.still;
        *has_all_pairs.get_or_insert_with(|| {
            pairs.clear();
            let mut add = |first: u32, second: u32| {
                pairs.push([first, second]);
                if pairs.len() > max_overlaps { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let add_block = |block: usize| dispatch!(self.level, simd => index.pairs_of(simd, block, &mut add));
            (0..index.blocks().len()).try_for_each(add_block).is_continue()
        })
    }

    /// Returns `false` if there are too many overlaps.
    fn sweep(&self, max_overlaps: usize, lists: &mut [Vec<[u32; 2]>]) -> bool {
        let moving = &self.moving.read(|moving| self.build_moving(moving)).index;
        let overlaps = AtomicUsize::new(0);
        // The work is the moving blocks followed by the still pairs, in eights. However it is cut, its order is the same.
        let block_count = moving.blocks().len();
        let (work, task_count) = (block_count + self.still.pairs.len().div_ceil(LANES), lists.len());
        threads::for_each(lists.iter_mut().enumerate(), |(task, list)| {
            // The lists' lengths share cache lines, so each is filled away from the others.
            let mut pairs = std::mem::take(list);
            pairs.clear();
            let [start, end] = [task, task + 1].map(|task| work * task / task_count);
            let blocks = start.min(block_count)..end.min(block_count);
            dispatch!(self.level, simd => self.sweep_blocks(simd, moving, blocks, (&overlaps, max_overlaps), &mut pairs));
            let [start, end] =
                [start, end].map(|at| (at.saturating_sub(block_count) * LANES).min(self.still.pairs.len()));
            pairs.extend(self.still.pairs[start..end].iter().filter(
                |pair| match pair.map(|slot| self.still_proxy(slot)) {
                    [Some(first), Some(second)] => first.pairs_with(second),
                    _ => false,
                },
            ));
            *list = pairs;
        });
        overlaps.into_inner() <= max_overlaps
    }

    #[inline(always)]
    fn sweep_blocks<S: Simd>(
        &self,
        simd: S,
        moving: &Index,
        blocks: Range<usize>,
        (all_overlaps, max_overlaps): (&AtomicUsize, usize),
        pairs: &mut Vec<[u32; 2]>,
    ) {
        let mut uncounted = 0;
        let mut filtered = 0;
        for block in blocks.clone() {
            if all_overlaps.load(Ordering::Relaxed) > max_overlaps {
                return;
            }
            let mut add = |first: u32, second: u32| {
                pairs.push([first, second]);
                ControlFlow::Continue(())
            };
            let _ = moving.pairs_of(simd, block, &mut add);
            if self.still.len > 0 {
                for (slot, fat) in moving.blocks()[block].starting_boxes() {
                    let mut add_still = |other: u32| {
                        if self.still_proxy(other).is_some() { add(slot, other) } else { ControlFlow::Continue(()) }
                    };
                    let _ = self.still.index.query(simd, fat, &mut add_still);
                }
            }
            if pairs.len() - filtered >= FILTERED_AT_ONCE || block + 1 == blocks.end {
                uncounted += pairs.len() - filtered;
                filtered = self.filter(pairs, filtered);
            }
            // The tasks share one count, but add to it only now and then.
            if uncounted > SPARE_OVERLAPS {
                all_overlaps.fetch_add(std::mem::take(&mut uncounted), Ordering::Relaxed);
            }
        }
        all_overlaps.fetch_add(uncounted, Ordering::Relaxed);
    }

    /// Drops the overlaps from `first` on that are not pairs, and returns the new length. It does not branch on them, so
    /// many boxes load at once.
    #[inline(always)]
    fn filter(&self, pairs: &mut Vec<[u32; 2]>, first: usize) -> usize {
        let mut len = first;
        for at in first..pairs.len() {
            let pair @ [a, b] = pairs[at];
            pairs[len] = pair;
            len += usize::from(self.proxies[a as usize].pairs_with(&self.proxies[b as usize]));
        }
        pairs.truncate(len);
        len
    }

    /// The box that the still index means by `slot`, unless it has moved or been removed since.
    #[inline(always)]
    fn still_proxy(&self, slot: u32) -> Option<&Proxy> {
        self.proxies.get(slot as usize).filter(|proxy| proxy.is_still)
    }

    /// Becomes a copy of `source`, and keeps its buffers.
    pub fn copy_from(&mut self, source: &Self) {
        self.proxies.clone_from(&source.proxies);
        self.moving_slots.clone_from(&source.moving_slots);
        self.is_listed = source.is_listed;
        self.moving.edit().is_built = false;
        let Still { index, pairs, has_all_pairs, len, waste } = &source.still;
        self.still.index.copy_from(index);
        self.still.pairs.clone_from(pairs);
        self.still.has_all_pairs = *has_all_pairs;
        self.still.len = *len;
        self.still.waste = *waste;
    }
}

fn slots_where(proxies: &[Proxy], counts: impl Fn(&Proxy) -> bool) -> impl Iterator<Item = u32> {
    (0..).zip(proxies).filter_map(move |(slot, proxy)| counts(proxy).then_some(slot))
}
