//! The game's prism cache.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x8};
use kcol_core::lanes::{first_bits, pack, pick, window};
use kcol_core::{LANES, Mask, Sphere, Vec4};
use kcol_narrow::game::{BoundPlanes, InsideBound};
use kcol_narrow::{ContactMode, GameRules, RuleSet, transpose};

use super::GameMesh;
use super::nearby::{Nearby, Quad};
use kcol_pipeline::bounds::SphereLanes;
use kcol_pipeline::collide::filter_contacts;
use kcol_pipeline::single::cull_in_grid;
use kcol_pipeline::{Collider, Query, Scratch};

/// The game's cache holds this many prisms, and drops the rest.
pub(crate) const CAPACITY: usize = 255;

/// The prisms that the game has gathered around a kart. See [`GameMesh::fill_cache`].
#[derive(Debug)]
pub struct GameCache {
    /// The bound and the mask that would fill it again.
    pub(crate) latest_fill: Option<(Sphere, Mask)>,
    /// The centre and radius of the sphere that it was filled for, or NaN if it serves no sphere.
    bound: Vec4,
    /// That of the mesh that filled it. No prism's index is beyond it.
    pub(super) mesh_prisms: usize,
    prisms: Vec<u32>,
    /// All their types.
    types: Mask,
    /// The same prisms, with planes to cull them by.
    quads: Vec<Quad>,
}

impl Default for GameCache {
    fn default() -> Self {
        Self {
            latest_fill: None,
            bound: Vec4::NAN,
            mesh_prisms: 0,
            prisms: Vec::new(),
            types: Mask::NONE,
            quads: Vec::new(),
        }
    }
}

kcol_core::impl_clone!(GameCache { latest_fill, bound, mesh_prisms, prisms, types, quads });

impl GameCache {
    /// An empty cache.
    pub fn new() -> Self {
        Self::default()
    }

    /// The prisms, in the order that they are tried.
    #[inline]
    pub fn prisms(&self) -> &[u32] {
        &self.prisms
    }

    #[inline(always)]
    pub(super) fn bound(&self) -> Sphere {
        bytemuck::cast(self.bound.to_array())
    }

    /// The prisms that a sphere may touch. It is `None` if the sphere is not well inside the bound, or if the cache is
    /// very full.
    #[inline(always)]
    pub(crate) fn nearby(&self, sphere: Sphere, mask: Mask) -> Option<Nearby<'_>> {
        let sphere = InsideBound::new(sphere, self.bound)?;
        // Several of a kart's checks look only for walls or triggers, and most caches have none.
        if self.types.0 & mask.0 == 0 { Some(Nearby::none(&self.quads)) } else { Nearby::new(&self.quads, sphere) }
    }

    /// Whether a cached check is sure to find nothing on its mesh.
    #[inline(always)]
    pub(crate) fn rules_out(&self, sphere: Sphere, mask: Mask) -> bool {
        self.prisms.is_empty() || self.nearby(sphere, mask).is_some_and(|nearby| nearby.is_empty())
    }

    /// Adds those of the first `len` prisms that the bound overlaps.
    #[inline(always)]
    fn add_overlapped<S: Simd>(&mut self, simd: S, mesh: &GameMesh, bound: &Query, prisms: &[u32; LANES], len: usize) {
        let fields = transpose::prisms(simd, pick(mesh.store.prisms(), prisms));
        let SphereLanes { center, radius, .. } = SphereLanes::splat(simd, bound);
        let result = mesh.sphere_rules().collide(&fields, center, radius, ContactMode::Overlap);
        let overlapped = filter_contacts(&mesh.store, &result, prisms, bound.mask);
        let keep = overlapped.to_bitmask() as u8 & first_bits(len);
        if keep == 0 {
            return;
        }
        let count = keep.count_ones() as usize;
        let kept = pack(u32x8::simd_from(simd, *prisms), keep);
        let [low_planes, high_planes] = BoundPlanes::new(simd, &fields, keep, bound.sphere);
        let (low, high) = kept.split();
        self.quads.push(Quad {
            planes: low_planes,
            prisms: low.into(),
            lanes: first_bits(count.min(BoundPlanes::LEN)),
        });
        if count > BoundPlanes::LEN {
            self.quads.push(Quad {
                planes: high_planes,
                prisms: high.into(),
                lanes: first_bits(count - BoundPlanes::LEN),
            });
        }
        // A whole vector is copied, since a copy of varying length would be a call.
        let total = self.prisms.len() + count;
        self.prisms.extend_from_slice(&<[u32; LANES]>::from(kept));
        self.prisms.truncate(total);
    }

    /// Keeps the first [`CAPACITY`] different prisms.
    #[cold]
    fn drop_repeats_and_overflow(&mut self) {
        self.prisms.clear();
        for quad in &mut self.quads {
            for (lane, &prism) in quad.prisms.iter().enumerate() {
                if quad.lanes >> lane & 1 == 1 && self.prisms.len() < CAPACITY && !self.prisms.contains(&prism) {
                    self.prisms.push(prism);
                } else {
                    quad.lanes &= !(1 << lane);
                }
            }
        }
        self.quads.retain(|quad| quad.lanes != 0);
    }
}

impl GameMesh {
    /// Fills a cache as the game does for a kart, with the first 255 different prisms of a type in `mask` that `bound`
    /// overlaps.
    ///
    /// If `bound` is larger than the header's radius, the cache is left empty.
    #[inline]
    pub fn fill_cache(&self, cache: &mut GameCache, bound: Sphere, mask: Mask) {
        // Stored here as a whole vector. The callee would stall if it loaded one from numbers that were just stored apart.
        cache.bound = Vec4::from_array(bytemuck::cast(bound));
        self.fill(cache, mask);
    }

    /// Fills a cache for the bound that it holds.
    #[inline(never)]
    fn fill(&self, cache: &mut GameCache, mask: Mask) {
        cache.latest_fill = Some((cache.bound(), mask));
        cache.prisms.clear();
        cache.quads.clear();
        cache.mesh_prisms = self.store.prisms().len();
        let is_sorted = dispatch!(self.store.level, simd => {
            let bound = Query::overlap(cache.bound()).mask(mask);
            if !bound.sphere.is_valid() || bound.sphere.radius > self.store.rules.max_radius {
                cache.bound = Vec4::NAN;
                return true;
            }
            let survivors = cull_in_grid(simd, self, self.sphere_rules(), bound.sphere, ContactMode::Overlap);
            let Some(mut survivors) = survivors else { return self.fill_without_grid(cache, mask) };
            while survivors.any() {
                let (prisms, len) = survivors.take();
                cache.add_overlapped(simd, self, &bound, &prisms, len);
            }
            survivors.is_sorted
        });
        if !is_sorted || cache.prisms.len() > CAPACITY {
            cache.drop_repeats_and_overflow();
        }
        let type_of = |&prism: &u32| Mask::of(self.store.attributes()[prism as usize]);
        cache.types = cache.prisms.iter().map(type_of).fold(Mask::NONE, |all, next| all | next);
    }

    /// Returns whether the prisms ascend.
    #[inline(never)]
    fn fill_without_grid(&self, cache: &mut GameCache, mask: Mask) -> bool {
        let bound = &Query::overlap(cache.bound()).mask(mask);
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
