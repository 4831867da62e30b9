use std::fmt;

use kcol_core::{AabbA, Sphere, Vec3A};

use crate::pair_list::PairList;
use crate::{Bounds, Kind, Layers, Proxy, SweepAndPrune};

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
#[derive(Default)]
pub struct BroadPhase {
    pub(crate) boxes: SweepAndPrune,
    /// For each slot, the id of its box, and how many boxes have been removed from it.
    ids: Vec<u32>,
    generations: Vec<u32>,
    free_slots: Vec<u32>,
    index_updates: u64,
    pairs: PairList,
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
        Self::default()
    }

    /// How many boxes there are.
    pub fn len(&self) -> usize {
        self.ids.len() - self.free_slots.len()
    }

    /// Whether there are no boxes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds a box, which results identify by `id`. Boxes that share an id are still reported one by one.
    pub fn insert(&mut self, id: u32, bounds: Bounds, layers: Layers) -> Handle {
        let proxy = Proxy::new(bounds.into(), layers, Kind::Solid);
        let Some(slot) = self.free_slots.pop() else {
            self.boxes.push(proxy);
            self.ids.push(id);
            self.generations.push(0);
            self.index_updates += 1;
            self.pairs.note_change(self.ids.len() - 1, id);
            return Handle { slot: self.ids.len() as u32 - 1, generation: 0 };
        };
        let handle = Handle { slot, generation: self.generations[slot as usize] };
        self.edit(handle, |free| {
            *free = proxy;
            true
        });
        self.ids[slot as usize] = id;
        handle
    }

    /// Moves or resizes a box. Returns `false`, and does nothing, if it has been removed.
    #[inline]
    pub fn set_bounds(&mut self, handle: Handle, bounds: Bounds) -> bool {
        self.edit(handle, |proxy| proxy.move_to(bounds.into()))
    }

    /// Changes a box's layers. Returns `false`, and does nothing, if it has been removed.
    #[inline]
    pub fn set_layers(&mut self, handle: Handle, layers: Layers) -> bool {
        self.edit(handle, |proxy| {
            proxy.layers = layers;
            false
        })
    }

    /// Removes a box. Returns `false` if it was removed already.
    pub fn remove(&mut self, handle: Handle) -> bool {
        let exists = self.edit(handle, |proxy| proxy.move_to(AabbA::EMPTY));
        if exists {
            self.generations[handle.slot as usize] = handle.generation.wrapping_add(1);
            self.free_slots.push(handle.slot);
        }
        exists
    }

    /// The ids of every two boxes that overlap and whose layers meet: the lower id first, in ascending order.
    pub fn pairs(&mut self) -> &[[u32; 2]] {
        self.pairs.update(&mut self.boxes, &self.ids)
    }

    /// Replaces `ids` with those of the boxes that overlap `bounds` and are on a layer in `mask`, in ascending order.
    ///
    /// `bounds` may be infinite. With a NaN, or a minimum above its maximum, it overlaps nothing.
    pub fn in_box(&self, bounds: Bounds, mask: u32, ids: &mut Vec<u32>) {
        self.query(bounds.into(), mask, ids, |_| true);
    }

    /// Replaces `ids` with those of the boxes that touch `sphere` and are on a layer in `mask`, in ascending order.
    ///
    /// A sphere that is not finite, or has a negative radius, touches nothing.
    pub fn in_sphere(&self, sphere: Sphere, mask: u32, ids: &mut Vec<u32>) {
        let bounds = if sphere.is_valid() { Bounds::of_sphere(sphere).into() } else { AabbA::EMPTY };
        let center = Vec3A::from(sphere.center);
        // In f64, where no square of an f32 overflows.
        let distance_sq = |own: AabbA| center.max(own.min).min(own.max).as_dvec3().distance_squared(center.as_dvec3());
        self.query(bounds, mask, ids, |own| distance_sq(own) <= f64::from(sphere.radius) * f64::from(sphere.radius));
    }

    /// How many inserts, moves and removals have had to change the index. A small move does not.
    pub fn index_updates(&self) -> u64 {
        self.index_updates
    }

    fn query(&self, bounds: AabbA, mask: u32, ids: &mut Vec<u32>, is_hit: impl Fn(AabbA) -> bool) {
        self.boxes.query(bounds, ids, |proxy| proxy.layers.on & mask != 0 && is_hit(proxy.bounds()));
        ids.iter_mut().for_each(|slot| *slot = self.ids[*slot as usize]);
        ids.sort_unstable();
    }

    /// As [`SweepAndPrune::edit`], but it returns whether the box exists.
    #[inline]
    fn edit(&mut self, Handle { slot, generation }: Handle, change: impl FnOnce(&mut Proxy) -> bool) -> bool {
        let exists = self.generations.get(slot as usize) == Some(&generation);
        if exists {
            self.pairs.note_change(slot as usize, self.ids[slot as usize]);
            self.index_updates += u64::from(self.boxes.edit(slot as usize, change));
        }
        exists
    }
}

impl fmt::Debug for BroadPhase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BroadPhase").field("len", &self.len()).finish_non_exhaustive()
    }
}
