//! The game's prism cache.

use crate::pipeline::group::CandidateVector;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, u32x8};
use kcol_math::LANES;
use kcol_math::lanes::{first_bits, pack, pick, window};
use kcol_narrow::game::BoundPlanes;
use kcol_narrow::{Fields, GameRules, transpose};

use super::GameMesh;
use crate::pipeline::collide::filter_contacts;
use crate::pipeline::single::{collide_lanes, cull_in_grid};
use crate::pipeline::{Collider, Scratch};
use crate::{Mask, Query, Sphere};

/// The game's cache holds this many prisms, and drops the rest.
pub(crate) const CAPACITY: usize = 255;

/// The prisms that the game has gathered around a kart. See [`GameMesh::fill_cache`].
#[derive(Debug, Default)]
pub struct GameCache {
    pub(super) bound: Option<Sphere>,
    /// That of the mesh that filled it. No prism's index is beyond it.
    pub(super) mesh_prisms: usize,
    prisms: Vec<u32>,
    /// The same prisms, kept transposed so that each sphere only has to load them.
    pub(super) vectors: Vec<CachedVector>,
}

/// Eight prisms that were tried for a cache.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub(super) struct CachedVector {
    pub planes: BoundPlanes,
    pub fields: Fields<[f32; LANES]>,
    pub prisms: [u32; LANES],
    /// A bit for each that the cache holds.
    pub lanes: u8,
}

impl Clone for GameCache {
    fn clone(&self) -> Self {
        Self { prisms: self.prisms.clone(), vectors: self.vectors.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        self.bound = source.bound;
        self.mesh_prisms = source.mesh_prisms;
        self.prisms.clone_from(&source.prisms);
        self.vectors.clone_from(&source.vectors);
    }
}

impl GameCache {
    /// An empty cache, which serves no sphere.
    pub fn new() -> Self {
        Self::default()
    }

    /// The prisms, in the order that they are tried.
    #[inline]
    pub fn prisms(&self) -> &[u32] {
        &self.prisms
    }

    #[inline(always)]
    pub(super) fn append_to(&self, candidates: &mut Vec<CandidateVector>) {
        candidates
            .extend(self.vectors.iter().map(|vector| CandidateVector { prisms: vector.prisms, lanes: vector.lanes }));
    }

    /// Adds those of the first `len` prisms that the bound overlaps.
    #[inline(always)]
    fn add_overlapped<S: Simd>(&mut self, simd: S, mesh: &GameMesh, bound: &Query, prisms: &[u32; LANES], len: usize) {
        let (fields, overlapped) = mesh.overlapped(simd, bound.sphere, bound.mask, prisms);
        let lanes = overlapped & first_bits(len);
        if lanes == 0 {
            return;
        }
        let planes = BoundPlanes::new(simd, &fields, bound.sphere);
        self.vectors.push(CachedVector { planes, fields: transpose::stored_prisms(fields), prisms: *prisms, lanes });
        let kept = self.prisms.len() + lanes.count_ones() as usize;
        self.prisms.extend_from_slice(&<[u32; LANES]>::from(pack(u32x8::simd_from(simd, *prisms), lanes)));
        self.prisms.truncate(kept);
    }

    /// Keeps the first [`CAPACITY`] different prisms.
    #[cold]
    fn drop_repeats_and_overflow(&mut self) {
        self.prisms.clear();
        for vector in &mut self.vectors {
            for (lane, &prism) in vector.prisms.iter().enumerate() {
                if vector.lanes >> lane & 1 == 1 && self.prisms.len() < CAPACITY && !self.prisms.contains(&prism) {
                    self.prisms.push(prism);
                } else {
                    vector.lanes &= !(1 << lane);
                }
            }
        }
        self.vectors.retain(|vector| vector.lanes != 0);
    }
}

impl GameMesh {
    /// Fills a cache as the game does for a kart, with the first 255 different prisms of a type in `mask` that `bound`
    /// overlaps.
    ///
    /// If `bound` is larger than the header's radius, the cache serves no sphere.
    pub fn fill_cache(&self, cache: &mut GameCache, bound: Sphere, mask: Mask) {
        cache.prisms.clear();
        cache.vectors.clear();
        cache.mesh_prisms = self.store.prisms().len();
        cache.bound = (bound.is_valid() && bound.radius <= self.store.rules.max_radius).then_some(bound);
        if cache.bound.is_none() {
            return;
        }
        let is_sorted = dispatch!(self.store.level, simd => {
            let bound = Query::overlap(bound).mask(mask);
            let Some(mut survivors) = cull_in_grid(simd, self, self.sphere_rules(), &bound) else {
                return self.fill_without_grid(cache, &bound);
            };
            while survivors.any() {
                let (prisms, len) = survivors.take();
                cache.add_overlapped(simd, self, &bound, &prisms, len);
            }
            survivors.is_sorted
        });
        if !is_sorted || cache.prisms.len() > CAPACITY {
            cache.drop_repeats_and_overflow();
        }
    }

    /// Eight prisms transposed, and a bit for each that has a type in `mask` and that `bound` overlaps.
    #[inline(always)]
    pub(super) fn overlapped<S: Simd>(
        &self,
        simd: S,
        bound: Sphere,
        mask: Mask,
        prisms: &[u32; LANES],
    ) -> (Fields<f32x8<S>>, u8) {
        let fields = transpose::prisms(simd, pick(self.store.prisms(), prisms));
        let result = collide_lanes(simd, self.sphere_rules(), &fields, &Query::overlap(bound));
        (fields, filter_contacts(self.store.attributes(), &result, prisms, self.filter(mask)).to_bitmask() as u8)
    }

    /// Returns whether the prisms ascend.
    #[inline(never)]
    fn fill_without_grid(&self, cache: &mut GameCache, bound: &Query) -> bool {
        let scratch = &mut *Scratch::borrow();
        scratch.pairs.clear();
        dispatch!(self.store.level, simd => {
            self.gather_one(simd, bound, scratch);
            let len = scratch.pairs.len();
            let (_, prisms) = scratch.pairs.columns(LANES);
            *window(prisms, len) = [0; LANES];
            for at in (0..len).step_by(LANES) {
                cache.add_overlapped(simd, self, bound, window(prisms, at), len - at);
            }
        });
        cache.prisms.is_sorted_by(|a, b| a < b)
    }

    /// The rules of the game's fills and checks, where a radius of 0 is still a sphere.
    #[inline(always)]
    pub(crate) fn sphere_rules(&self) -> GameRules {
        GameRules { has_points: false, ..self.store.rules }
    }
}
