//! Queries through a filled cache.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use kcol_math::Vec4;
use kcol_narrow::game::is_inside;
use kcol_narrow::{ContactMode, GameRules, RuleSet, for_each_mode, map_mode, transpose};

use super::{GameCache, GameMesh};
use crate::pipeline::single::emit_lanes;
use crate::pipeline::{Collider, ContactBuf, Spheres, group};
use crate::query::{Items, UniformBatch};
use crate::{Batch, Contact, Contacts, Mask, Query, Sphere};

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
            if !cache.rules_out(self.store.level, sphere) {
                self.collide_cached_exactly(self.store.rules, &batch.query(0), cache, all);
            }
            ends[0] = all.as_slice().len() as u32;
        } else {
            self.collide_cached_batch(batch, cache, contacts);
        }
    }

    /// The contacts of one of the game's checks, in its order. A radius of 0 gets the sphere's test, not the point's.
    ///
    /// With a cache that is empty there are none. Otherwise the cache serves as in [`Self::group`].
    /// `buffer` is only scratch for the result.
    #[doc(hidden)]
    #[inline(always)]
    pub fn check_contacts<'c>(
        &self,
        sphere: Sphere,
        previous: Option<[f32; 3]>,
        mask: Mask,
        cache: Option<&GameCache>,
        buffer: &'c mut Contacts,
    ) -> &'c [Contact] {
        if cache.is_some_and(|cache| cache.vectors.is_empty() || cache.rules_out(self.store.level, &sphere)) {
            return &[];
        }
        let query = Query { sphere, mode: previous.map_or(ContactMode::Still, ContactMode::Moving), mask };
        let (all, ends) = buffer.begin(1);
        match cache {
            None => self.collide_uncached(self.sphere_rules(), &query, all),
            Some(cache) => self.collide_cached_exactly(self.sphere_rules(), &query, cache, all),
        }
        ends[0] = all.as_slice().len() as u32;
        buffer.all()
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
            self.collide_cached_exactly(self.store.rules, &batch.query(index), cache, contacts);
            *end = contacts.as_slice().len() as u32;
        }
    }

    /// The cache's bound, unless it was filled by a mesh whose prisms cannot be this one's.
    #[inline(always)]
    pub(super) fn bound_of(&self, cache: &GameCache) -> Option<Sphere> {
        cache.bound.filter(|_| cache.mesh_prisms <= self.store.prisms().len())
    }

    #[inline(never)]
    fn collide_cached_exactly(&self, rules: GameRules, query: &Query, cache: &GameCache, contacts: &mut ContactBuf) {
        dispatch!(self.store.level, simd => {
            if !self.bound_of(cache).is_some_and(|bound| is_inside(query.sphere, bound)) {
                return self.collide_uncached(rules, query, contacts);
            }
            if !query.mode.is_valid_for(query.sphere) {
                return;
            }
            for vector in &cache.vectors {
                let center = transpose::splat(simd, query.sphere.center);
                let radius = f32x8::splat(simd, query.sphere.radius);
                let result = for_each_mode!(query.mode, mode => {
                    let mode = map_mode!(mode, previous => transpose::splat(simd, previous));
                    rules.collide_faces_first(&transpose::loaded_prisms(simd, &vector.fields), center, radius, mode)
                });
                emit_lanes::<_, _, 1>(&self.store, &result, &vector.prisms, vector.lanes, self.filter(query.mask), contacts);
            }
        });
    }
}

impl GameCache {
    /// Whether a sphere is certainly inside the bound, and clear of every cached prism. Most of a kart's are, so this
    /// is a short call of its own.
    #[inline(always)]
    fn rules_out(&self, level: Level, sphere: &Sphere) -> bool {
        dispatch!(level, simd => {
            let Some(bound) = self.bound else { return false };
            // A little stricter than the game's test, and in fewer instructions.
            let offset = Vec4::from_array(bytemuck::cast(*sphere)) - Vec4::from_array(bytemuck::cast(bound));
            if !(offset.w < 0.0 && (offset * offset).dot(Vec4::new(1.0, 1.0, 1.0, -0.999)) < -1e-30) {
                return false;
            }
            let mut near = 0;
            for vector in &self.vectors {
                near |= vector.planes.near(simd, sphere) & vector.lanes;
            }
            near == 0
        })
    }
}
