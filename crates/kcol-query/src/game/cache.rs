//! The game's prism cache.

use kcol_math::Pairs;
use kcol_narrow::game::is_inside;
use kcol_narrow::{ContactMode, Hits, Spheres};

use super::GameMesh;
use crate::pipeline::Engine;
use crate::{Batch, Contacts, Mask, Sphere};

/// The game's cache holds this many prisms, and drops the rest.
pub(crate) const CAPACITY: usize = 255;

/// The prisms that the game has gathered around a kart. See [`GameMesh::fill_cache`].
#[derive(Clone, Debug, Default)]
pub struct GameCache {
    bound: Option<Sphere>,
    prisms: Pairs,
    hits: Hits,
    listed: Vec<u32>,
}

impl GameCache {
    /// An empty cache, which serves no sphere.
    pub fn new() -> Self {
        Self::default()
    }

    /// The prisms, in the order that they are tried.
    pub fn prisms(&self) -> &[u32] {
        self.prisms.prisms()
    }
}

impl GameMesh {
    /// Fills a cache as the game does for a kart, with the first 255 prisms of a type in `mask` that `bound` overlaps.
    ///
    /// If `bound` is larger than the header's radius, the cache serves no sphere.
    pub fn fill_cache(&self, cache: &mut GameCache, bound: Sphere, mask: Mask) {
        cache.prisms.set_len(0);
        cache.bound = (bound.is_valid() && bound.radius <= self.store.rules.max_radius).then_some(bound);
        if cache.bound.is_some() {
            self.leaves.list(0, bound, &mut cache.listed, &mut cache.prisms);
            let bounds = Spheres { spheres: &[bound], rule: ContactMode::Overlap };
            self.keep_cached(bounds, mask, &mut cache.prisms, &mut cache.hits);
        }
    }

    /// What each sphere touches, on this thread. One that is strictly inside the cache's bound tries the cached
    /// prisms, and any other does its own look-up.
    ///
    /// The cache must have been filled by this mesh. Another's gives answers that mean nothing.
    pub fn group(&self, batch: Batch<'_>, cache: &GameCache, contacts: &mut Contacts) {
        let are_ours = cache.prisms().iter().all(|&prism| (prism as usize) < self.store.records().len());
        let (bound, cached) = (cache.bound.filter(|_| are_ours), || cache.prisms().iter().copied());
        let (worker, _, ends) = contacts.begin(batch.spheres.len());
        worker.answer(self, batch.groups_of(ends.len()), ends, |chunk @ Batch { spheres, .. }, scratch| {
            if bound.is_some_and(|bound| self.store.are_inside(spheres, bound)) {
                return scratch.judge_groups(self, chunk, |scratch| match scratch.groups.all().1[0].is_valid() {
                    true => scratch.near.extend(0, cached()),
                    false => scratch.scattered.push(0),
                });
            }
            scratch.judge_singles(self, chunk, |scratch| {
                for (index, (sphere, _)) in
                    (0..spheres.len()).filter_map(|index| Some((index as u32, spheres.get(index)?)))
                {
                    if bound.is_some_and(|bound| is_inside(sphere, bound)) {
                        scratch.pairs.extend(index, cached());
                    } else {
                        self.leaves.list(index, sphere, &mut scratch.listed, &mut scratch.pairs);
                    }
                }
                self.store.sift(spheres.spheres, spheres.rule.map(drop), &mut scratch.pairs);
            });
        });
    }

    /// Thins the prisms that are listed for each bounding sphere down to those that its cache would hold.
    pub(super) fn keep_cached(&self, bounds: Spheres<'_>, mask: Mask, listed: &mut Pairs, hits: &mut Hits) {
        self.store.sift(bounds.spheres, ContactMode::Overlap, listed);
        self.store.judge(bounds, self.filter(mask), listed, hits);
        let overflows = listed.queries().windows(CAPACITY + 1).any(|run| run[0] == run[CAPACITY]);
        if overflows {
            let (mut current, mut count) = (0, 0);
            listed.retain(|bound, _| {
                (current, count) = (bound, if bound == current { count + 1 } else { 1 });
                count <= CAPACITY
            });
        }
    }
}
