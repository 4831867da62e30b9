//! Queries through a filled cache.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use kcol_narrow::game::is_inside;
use kcol_narrow::{GameRules, RuleSet, V3, for_each_mode, map_mode, transpose};
use kcol_threads::{Borrowed, ScratchSlot};

use super::{GameCache, GameMesh};
use crate::pipeline::{Collider, ContactBuf, Spheres, group};
use crate::query::{Items, UniformBatch};
use crate::{Batch, Contact, Contacts, Query, Sphere};

impl GameMesh {
    /// What each sphere touches, on this thread. One that is strictly inside the cache's bound tries the cached
    /// prisms, and any other does its own look-up.
    ///
    /// The game differs in one case: if its cache is empty, it finds nothing even outside the bound. The checks of
    /// `kcol::game` do the same.
    ///
    /// The cache must have been filled by this mesh. Another's gives answers that mean nothing.
    #[inline(always)]
    pub fn group(&self, batch: Batch<'_>, cache: &GameCache, contacts: &mut Contacts) {
        if let Items::Uniform(UniformBatch { spheres: Spheres { spheres: [sphere], .. }, .. }) = batch.items {
            let (all, ends) = contacts.begin(1);
            if !cache.is_clear_of(self.store.level, sphere) {
                self.collide_cached(self.store.rules, &batch.query(0), cache, all);
            }
            ends[0] = all.as_slice().len() as u32;
        } else {
            self.collide_cached_batch(batch, cache, contacts);
        }
    }

    /// Visits the contacts of one of the game's checks, in its order. A radius of 0 gets the sphere's test, not the
    /// point's.
    ///
    /// With a cache that is empty there are none. Otherwise the cache serves as in [`Self::group`].
    #[doc(hidden)]
    #[inline(always)]
    pub fn visit_check_contacts(&self, query: &Query, cache: Option<&GameCache>, mut visit: impl FnMut(Contact)) {
        thread_local!(static SCRATCH: ScratchSlot<ContactBuf> = const { ScratchSlot::new(None) });
        let contacts = &mut *Borrowed::from_slot(&SCRATCH);
        contacts.clear();
        match cache {
            None => self.collide_uncached(self.sphere_rules(), query, contacts),
            Some(cache) if cache.vectors.is_empty() || cache.is_clear_of(self.store.level, &query.sphere) => {}
            Some(cache) => self.collide_cached(self.sphere_rules(), query, cache, contacts),
        }
        for &contact in contacts.as_slice() {
            visit(contact);
        }
    }

    /// As [`Self::visit_check_contacts`], but the test of the cached prisms is inlined and needs no scratch.
    #[doc(hidden)]
    #[inline(always)]
    pub fn visit_check_contacts_with<S: Simd>(
        &self,
        simd: S,
        query: &Query,
        cache: Option<&GameCache>,
        visit: impl FnMut(Contact),
    ) {
        match cache {
            Some(cache) if self.is_served_by(cache, query) => {
                self.visit_cached(simd, self.sphere_rules(), query, cache, visit)
            }
            _ => self.visit_check_contacts(query, cache, visit),
        }
    }

    fn collide_cached_batch(&self, batch: Batch<'_>, cache: &GameCache, contacts: &mut Contacts) {
        let (all, ends) = contacts.begin(batch.len());
        match &batch.items {
            Items::Uniform(uniform) => group::collide_groups(self, uniform, ends.len(), &mut Some(cache), all, ends),
            Items::Each(_) => self.collide_each_cached(batch, cache, all, ends),
        }
        contacts.expect_finished();
    }

    pub(super) fn collide_each_cached(
        &self,
        batch: Batch<'_>,
        cache: &GameCache,
        contacts: &mut ContactBuf,
        ends: &mut [u32],
    ) {
        for (index, end) in ends.iter_mut().enumerate() {
            self.collide_cached(self.store.rules, &batch.query(index), cache, contacts);
            *end = contacts.as_slice().len() as u32;
        }
    }

    /// The cache's bound, unless it was filled by a mesh whose prisms cannot be this one's.
    #[inline(always)]
    pub(super) fn bound_of(&self, cache: &GameCache) -> Option<Sphere> {
        cache.bound.filter(|_| cache.mesh_prisms <= self.store.prisms().len())
    }

    #[inline(always)]
    fn is_served_by(&self, cache: &GameCache, query: &Query) -> bool {
        matches!(self.bound_of(cache), Some(bound) if is_inside(query.sphere, bound))
    }

    #[inline(never)]
    fn collide_cached(&self, rules: GameRules, query: &Query, cache: &GameCache, contacts: &mut ContactBuf) {
        dispatch!(self.store.level, simd => {
            if self.is_served_by(cache, query) {
                self.visit_cached(simd, rules, query, cache, #[inline(always)] |contact| contacts.push(contact));
            } else {
                self.collide_uncached(rules, query, contacts);
            }
        });
    }

    /// Visits the contacts of a sphere that is inside the cache's bound.
    #[inline(always)]
    fn visit_cached<S: Simd>(
        &self,
        simd: S,
        rules: GameRules,
        query: &Query,
        cache: &GameCache,
        mut visit: impl FnMut(Contact),
    ) {
        if !query.mode.is_valid_for(query.sphere) {
            return;
        }
        let filter = self.filter(query.mask);
        for vector in &cache.vectors {
            let prisms = transpose::loaded_prisms(simd, &vector.fields);
            let center = transpose::splat(simd, query.sphere.center);
            let radius = f32x8::splat(simd, query.sphere.radius);
            let result = for_each_mode!(query.mode, mode => {
                let mode = map_mode!(mode, previous => transpose::splat(simd, previous));
                rules.collide_faces_first(&prisms, center, radius, mode)
            });
            let mut touching = result.touches.to_bitmask() as u8 & vector.lanes;
            while touching != 0 {
                let lane = touching.trailing_zeros() as usize;
                touching &= touching - 1;
                if let Some(contact) = self.store.contact_of(vector.prisms[lane], &result.lane(lane), filter) {
                    visit(contact);
                }
            }
        }
    }
}

impl GameCache {
    /// Whether a sphere is certainly inside the bound, and clear of every cached prism. Most of a kart's are, so this
    /// is a short call of its own.
    #[doc(hidden)]
    #[inline(always)]
    pub fn is_clear_of(&self, level: Level, sphere: &Sphere) -> bool {
        dispatch!(level, simd => {
            let Some(bound) = &self.bound else { return false };
            // The numbers are loaded one by one, since a wider load would stall on a sphere that was just written.
            let center = transpose::splat(simd, sphere.center);
            let radius = f32x8::splat(simd, sphere.radius);
            // A little stricter than the game's test, and in fewer instructions.
            let V3 { x, y, z } = center - transpose::splat(simd, bound.center);
            let distance_sq = x.mul_add(x, y.mul_add(y, z.mul_add(z, 1e-30)));
            let clearance = ((f32x8::splat(simd, bound.radius) - radius) * 0.999).max(0.0);
            if !distance_sq.simd_lt(clearance * clearance).any_true() {
                return false;
            }
            let mut near = 0;
            for vector in &self.vectors {
                near |= vector.planes.near(center, radius) & vector.lanes;
            }
            near == 0
        })
    }
}
