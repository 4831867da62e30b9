//! The game's prism cache.

use std::ops::Range;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use kcol_bvh::Pairs;
use kcol_math::LANES;
use kcol_narrow::ContactMode;
use kcol_narrow::game::{is_inside, lies_inside};

use super::GameMesh;
use crate::pipeline::bounds::SphereLanes;
use crate::pipeline::hits::Hits;
use crate::pipeline::{self, Candidates, Collider, Scratch, Spheres, collide, cull};
use crate::query::{Items, UniformBatch};
use crate::{Batch, Contacts, Mask, Sphere};

/// The game's cache holds this many prisms, and drops the rest.
pub(crate) const CAPACITY: usize = 255;

/// The prisms that the game has gathered around a kart. See [`GameMesh::fill_cache`].
#[derive(Clone, Debug, Default)]
pub struct GameCache {
    bound: Option<Sphere>,
    prisms: Pairs,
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
        cache.prisms.clear();
        cache.bound = (bound.is_valid() && bound.radius <= self.store.rules.max_radius).then_some(bound);
        if cache.bound.is_some() {
            let scratch = &mut *Scratch::borrow();
            self.octrees.list(0, bound, &mut scratch.merged_leaves, &mut cache.prisms);
            let bounds = Spheres { spheres: &[bound], mode: ContactMode::Overlap };
            self.keep_cached(bounds, mask, &mut cache.prisms, &mut scratch.hits);
        }
    }

    /// What each sphere touches, on this thread. One that is strictly inside the cache's bound tries the cached
    /// prisms, and any other does its own look-up.
    ///
    /// The cache must have been filled by this mesh. Another's gives answers that mean nothing.
    pub fn group(&self, batch: Batch<'_>, cache: &GameCache, contacts: &mut Contacts) {
        let are_ours = cache.prisms().iter().all(|&prism| (prism as usize) < self.store.prisms().len());
        let bound = cache.bound.filter(|_| are_ours);
        let is_one_group = match (bound, batch.items) {
            (Some(bound), Items::Uniform(uniform)) => self.are_inside(uniform.spheres, bound),
            _ => false,
        };
        let batch = batch.with_group_size(is_one_group.then_some(batch.len()));
        let (all, ends) = contacts.begin(batch.len());
        pipeline::collide_batch(
            self,
            &mut ThroughCache { mesh: self, bound, prisms: cache.prisms() },
            batch,
            all,
            ends,
        );
    }

    /// Whether every sphere is valid, and [`is_inside`] the bound.
    fn are_inside(&self, spheres: Spheres<'_>, bound: Sphere) -> bool {
        dispatch!(self.store.level, simd => {
            let mut all = true;
            for at in (0..spheres.len()).step_by(LANES) {
                let lanes = SphereLanes::new(simd, spheres, at.min(spheres.len().saturating_sub(LANES)));
                all &= (lanes.is_valid() & lies_inside(lanes.center, lanes.radius, bound)).all_true();
            }
            all
        })
    }

    /// Keeps, of the prisms that are listed for each bounding sphere, those that its cache would hold.
    pub(super) fn keep_cached(&self, bounds: Spheres<'_>, mask: Mask, listed: &mut Pairs, hits: &mut Hits) {
        cull::cull_spheres(&self.store, bounds.spheres, ContactMode::Overlap, listed);
        collide::collide_pairs(&self.store, bounds, self.filter(mask), listed, hits);
        let overflows = listed.queries().windows(CAPACITY + 1).any(|run| run[0] == run[CAPACITY]);
        if overflows {
            let mut current = 0;
            let mut count = 0;
            listed.retain(|bound, _| {
                count = if bound == current { count + 1 } else { 1 };
                current = bound;
                count <= CAPACITY
            });
        }
    }
}

/// Gathers from a filled cache for the spheres inside its bound, and from the octree for the others.
struct ThroughCache<'a> {
    mesh: &'a GameMesh,
    bound: Option<Sphere>,
    prisms: &'a [u32],
}

impl Candidates for ThroughCache<'_> {
    fn gather(&mut self, spheres: Spheres<'_>, range: Range<usize>, scratch: &mut Scratch) {
        for index in range {
            let Some((sphere, _)) = spheres.get(index) else { continue };
            if self.bound.is_some_and(|bound| is_inside(sphere, bound)) {
                scratch.pairs.extend(index as u32, self.prisms.iter().copied());
            } else {
                self.mesh.octrees.list(index as u32, sphere, &mut scratch.merged_leaves, &mut scratch.pairs);
            }
        }
    }

    /// There is one group, and all of it is inside the bound.
    fn gather_groups(&mut self, _: UniformBatch<'_>, scratch: &mut Scratch) {
        if scratch.groups.bounding_spheres()[0].is_valid() {
            scratch.group_pairs.extend(0, self.prisms.iter().copied());
        } else {
            scratch.ungrouped.push(0);
        }
    }
}
