use std::fmt;

use fearless_simd::{Level, dispatch};
use kcol_math::{Aabb, Sphere, Vec3};

use crate::index::Index;
use crate::lazy::Lazy;
use crate::proxy::{NO_PAIR, Proxy};
use crate::{Bounds, Layers, retain_branchless};

/// Finds which of many moving boxes overlap, by sweep and prune.
///
/// Each box carries an id of the caller's choice, and every result is sorted by id, so it never depends on the order of
/// inserts and moves. A box that is not finite, or whose minimum exceeds its maximum, overlaps nothing until it
/// is moved again.
///
/// The first query after any changes applies them to the index, so make them in bulk. Queries may run on several
/// threads at once.
///
/// ```
/// # use kcol_broad::{Bounds, BroadPhase, Layers};
/// let mut broad = BroadPhase::new();
/// broad.insert(7, Bounds::new([0.0; 3], [2.0; 3]), Layers::ALL);
/// let mover = broad.insert(3, Bounds::new([5.0; 3], [6.0; 3]), Layers::ALL);
/// assert!(broad.pairs().is_empty());
///
/// broad.set_bounds(mover, Bounds::new([1.0; 3], [2.0; 3]));
/// assert_eq!(broad.pairs(), [[3, 7]]);
/// ```
pub struct BroadPhase {
    proxies: Vec<Proxy>,
    free_slots: Vec<u32>,
    index: Lazy<Index>,
    index_updates: u64,
    /// Scratch for `pairs`: each pair as one integer that sorts by its ids.
    pair_keys: Vec<u64>,
    pairs: Vec<[u32; 2]>,
    level: Level,
}

/// Refers to a box in a [`BroadPhase`]. It stays valid until that box is removed, and never refers to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle {
    slot: u32,
    generation: u32,
}

impl BroadPhase {
    /// A broad phase with no boxes.
    pub fn new() -> Self {
        Self::with_level(Level::new())
    }

    pub(crate) fn with_level(level: Level) -> Self {
        Self {
            proxies: Vec::new(),
            free_slots: Vec::new(),
            index: Lazy::default(),
            index_updates: 0,
            pair_keys: Vec::new(),
            pairs: Vec::new(),
            level,
        }
    }

    /// How many boxes there are.
    pub fn len(&self) -> usize {
        self.proxies.len() - self.free_slots.len()
    }

    /// Whether there are no boxes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds a box, which results identify by `id`. Boxes that share an id are still reported one by one.
    pub fn insert(&mut self, id: u32, bounds: Bounds, layers: Layers) -> Handle {
        let mut proxy = Proxy::new(id, bounds.aabb(), layers);
        let slot = if let Some(slot) = self.free_slots.pop() {
            debug_assert!(self.proxies[slot as usize].fat.is_empty(), "a free slot must have no box");
            proxy.generation = self.proxies[slot as usize].generation;
            self.proxies[slot as usize] = proxy;
            slot
        } else {
            self.proxies.push(proxy);
            self.proxies.len() as u32 - 1
        };
        self.buffer_move(slot);
        Handle { slot, generation: proxy.generation }
    }

    /// Moves or resizes a box. Returns `false`, and does nothing, if it has been removed.
    #[inline]
    pub fn set_bounds(&mut self, handle: Handle, bounds: Bounds) -> bool {
        let Some(proxy) = self.proxy_mut(handle) else { return false };
        if proxy.move_to(bounds.aabb()) {
            self.buffer_move(handle.slot);
        }
        true
    }

    /// Changes a box's layers. Returns `false`, and does nothing, if it has been removed.
    #[inline]
    pub fn set_layers(&mut self, handle: Handle, layers: Layers) -> bool {
        self.proxy_mut(handle).map(|proxy| proxy.layers = layers).is_some()
    }

    /// Removes a box. Returns `false` if it was removed already.
    pub fn remove(&mut self, handle: Handle) -> bool {
        let Some(proxy) = self.proxy_mut(handle) else { return false };
        proxy.fat = Aabb::EMPTY;
        proxy.generation = proxy.generation.wrapping_add(1);
        self.free_slots.push(handle.slot);
        self.buffer_move(handle.slot);
        true
    }

    /// The ids of every two boxes that overlap and whose layers meet: the lower id first, in ascending order.
    pub fn pairs(&mut self) -> &[[u32; 2]] {
        let index = self.index.edit();
        let proxies = &self.proxies;
        let keys = &mut self.pair_keys;
        index.update(proxies);
        keys.clear();
        let key = |&[first, second]: &[u32; 2]| proxies[first as usize].pair_key(&proxies[second as usize]);
        let mut add_keys = |candidates: &[[u32; 2]]| keys.extend(candidates.iter().map(key));
        dispatch!(self.level, simd => index.pairs(simd, proxies, &mut add_keys));
        retain_branchless(keys, |key| key != NO_PAIR);
        keys.sort_unstable();
        self.pairs.clear();
        self.pairs.extend(keys.iter().map(|&key| [(key >> 32) as u32, key as u32]));
        &self.pairs
    }

    /// Replaces `ids` with those of the boxes that overlap `bounds` and are on a layer in `mask`, in ascending order.
    ///
    /// `bounds` may be infinite. With a NaN, or a minimum above its maximum, it overlaps nothing.
    pub fn in_box(&self, bounds: Bounds, mask: u32, ids: &mut Vec<u32>) {
        let bounds = bounds.aabb();
        self.query(bounds, mask, ids, |tight| tight.overlaps(bounds));
    }

    /// As [`Self::in_box`], for only the boxes that `keep` accepts.
    #[doc(hidden)]
    pub fn in_box_where(&self, bounds: Bounds, mask: u32, ids: &mut Vec<u32>, keep: impl Fn(Aabb) -> bool) {
        let bounds = bounds.aabb();
        self.query(bounds, mask, ids, |tight| tight.overlaps(bounds) && keep(tight));
    }

    /// Replaces `ids` with those of the boxes that touch `sphere` and are on a layer in `mask`, in ascending order.
    ///
    /// A sphere that is not finite, or has a negative radius, touches nothing.
    pub fn in_sphere(&self, sphere: Sphere, mask: u32, ids: &mut Vec<u32>) {
        let bounds = if sphere.is_valid() { Bounds::of_sphere(sphere).aabb() } else { Aabb::EMPTY };
        let center = Vec3::from(sphere.center);
        // In f64, where no square of an f32 overflows.
        let distance_sq = |tight: Aabb| center.clamp(tight.min, tight.max).as_dvec3().distance_squared(center.into());
        self.query(bounds, mask, ids, |tight| {
            distance_sq(tight) <= f64::from(sphere.radius) * f64::from(sphere.radius)
        });
    }

    /// How many inserts, moves and removals have had to change the index. A small move does not.
    pub fn index_updates(&self) -> u64 {
        self.index_updates
    }

    fn query(&self, bounds: Aabb, mask: u32, ids: &mut Vec<u32>, is_hit: impl Fn(Aabb) -> bool) {
        ids.clear();
        if bounds.is_empty() {
            return;
        }
        let index = self.index.read(|index| index.update(&self.proxies));
        let mut visit = |slot: u32| {
            let proxy = &self.proxies[slot as usize];
            if proxy.layers.on & mask != 0 && is_hit(proxy.tight) {
                ids.push(proxy.id);
            }
        };
        dispatch!(self.level, simd => index.query(simd, bounds, &mut visit));
        ids.sort_unstable();
    }

    #[inline]
    fn proxy_mut(&mut self, handle: Handle) -> Option<&mut Proxy> {
        self.proxies.get_mut(handle.slot as usize).filter(|proxy| proxy.generation == handle.generation)
    }

    #[inline]
    fn buffer_move(&mut self, slot: u32) {
        self.index.edit().buffer_move(slot);
        self.index_updates += 1;
    }

    /// Panics if an invariant is broken. Buffered moves stay buffered.
    #[cfg(test)]
    pub(crate) fn validate(&mut self) {
        crate::validate::proxies(&self.proxies, &self.free_slots);
        crate::validate::index(self.index.edit(), &self.proxies);
    }
}

impl Default for BroadPhase {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for BroadPhase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BroadPhase").field("len", &self.len()).finish_non_exhaustive()
    }
}
