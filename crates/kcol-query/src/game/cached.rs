//! Queries through a filled cache.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use kcol_narrow::game::is_inside;
use kcol_narrow::{ContactMode, GameRules, RuleSet, transpose};

use super::cache::CachedVector;
use super::{GameCache, GameMesh};
use crate::pipeline::single::{collide_lanes, emit_lanes};
use crate::pipeline::{Collider, ContactBuf, group};
use crate::query::Items;
use crate::{Batch, Contact, Contacts, Mask, Query, Sphere};

impl GameMesh {
    /// What each sphere touches, on this thread. One that is strictly inside the cache's bound tries the cached
    /// prisms, and any other does its own look-up.
    ///
    /// The game differs in one case: if its cache is empty, it finds nothing even outside the bound. The checks of
    /// `kcol::game` do the same.
    ///
    /// The cache must have been filled by this mesh. Another's gives answers that mean nothing.
    #[inline]
    pub fn group(&self, batch: Batch<'_>, cache: &GameCache, contacts: &mut Contacts) {
        let (all, ends) = contacts.begin(batch.len());
        match batch.items {
            Items::Uniform(uniform) if ends.len() > 1 => self.collide_cached_group(uniform, cache, all, ends),
            _ => self.collide_each_cached(batch, cache, all, ends),
        }
        contacts.expect_finished();
    }

    /// The contacts of one of the game's checks, in its order. A radius of 0 gets the sphere's test, not the point's.
    ///
    /// With a cache that is empty there are none. Otherwise the cache serves as in [`Self::group`].
    #[doc(hidden)]
    #[inline]
    pub fn check_contacts<'c>(
        &self,
        sphere: Sphere,
        previous: Option<[f32; 3]>,
        mask: Mask,
        cache: Option<&GameCache>,
        buffer: &'c mut Contacts,
    ) -> &'c [Contact] {
        let query = Query { sphere, mode: previous.map_or(ContactMode::Still, ContactMode::Moving), mask };
        let (all, ends) = buffer.begin(1);
        match cache {
            None => self.collide_uncached(self.sphere_rules(), &query, all),
            Some(cache) if cache.vectors.is_empty() => {}
            Some(cache) => self.collide_cached(self.sphere_rules(), &query, cache, all),
        }
        ends[0] = all.as_slice().len() as u32;
        buffer.all()
    }

    fn collide_cached_group(
        &self,
        batch: crate::query::UniformBatch<'_>,
        cache: &GameCache,
        contacts: &mut ContactBuf,
        ends: &mut [u32],
    ) {
        group::collide_groups(self, batch, ends.len(), Some(cache), contacts, ends);
    }

    #[inline]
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

    /// Most spheres of a kart touch nothing, so this only culls, and leaves the exact test to a call of its own.
    fn collide_cached(&self, rules: GameRules, query: &Query, cache: &GameCache, contacts: &mut ContactBuf) {
        dispatch!(self.store.level, simd => {
            if !self.bound_of(cache).is_some_and(|bound| is_inside(query.sphere, bound)) {
                return self.collide_uncached(rules, query, contacts);
            }
            for vector in &cache.vectors {
                let fields = transpose::loaded_prisms(simd, &vector.fields);
                let center = transpose::splat(simd, query.sphere.center);
                let is_near = rules.may_touch(&fields, center, f32x8::splat(simd, query.sphere.radius), query.mode.map(drop));
                if is_near.to_bitmask() as u8 & vector.lanes != 0 {
                    self.collide_cached_vector(rules, query, vector, contacts);
                }
            }
        });
    }

    #[inline(never)]
    fn collide_cached_vector(&self, rules: GameRules, query: &Query, vector: &CachedVector, contacts: &mut ContactBuf) {
        dispatch!(self.store.level, simd => {
            let lanes = if query.mode.is_valid_for(query.sphere) { vector.lanes } else { 0 };
            let result = collide_lanes(simd, rules, &transpose::loaded_prisms(simd, &vector.fields), query);
            emit_lanes(&self.store, &result, &vector.prisms, lanes, self.filter(query.mask), contacts);
        });
    }
}
