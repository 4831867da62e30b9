//! Queries through a filled cache.
//!
//! The cull of a lone sphere is inlined into the caller. Most of a kart's spheres are near no prism, and so need no
//! call at all. One that is near a few tries each without vectors, and any other tries them in lanes.

use fearless_simd::dispatch;
use kcol_core::{Sphere, Vec3A, Vec4};
use kcol_narrow::game::is_inside;
use kcol_narrow::{ContactMode, GameRules, PackedPrism, Penetration, RuleSet, for_each_mode};

use super::nearby::Nearby;
use super::{GameCache, GameMesh};
use kcol_pipeline::{self as pipeline, Batch, ContactBuf, Contacts, Query, single};

/// A query's numbers as whole vectors. The callee would stall if it loaded two together that were just stored apart.
struct VectorQuery {
    sphere: Vec4,
    mode: ContactMode<Vec3A>,
}

impl GameMesh {
    /// What each sphere touches, on this thread. One that is strictly inside the cache's bound tries the cached
    /// prisms, and any other does its own look-up. As in the game, an empty cache finds nothing, even outside the bound.
    ///
    /// The cache must have been filled by this mesh. Another's gives answers that mean nothing.
    #[inline(always)]
    pub fn group(&self, batch: Batch<'_>, cache: &GameCache, contacts: &mut Contacts) {
        if batch.len() == 1 {
            pipeline::answer_one(
                contacts,
                #[inline(always)]
                |all| self.collide_cached(batch.query(0), cache, all),
            );
        } else {
            self.collide_cached_batch(batch, cache, contacts);
        }
    }

    /// Appends the contacts with the prisms that a cache has nearby.
    #[inline(always)]
    fn collide_nearby(&self, query: Query, nearby: Nearby<'_>, contacts: &mut ContactBuf) {
        let numbers =
            VectorQuery { sphere: Vec4::from_array(bytemuck::cast(query.sphere)), mode: query.mode.map(Vec3A::from) };
        for prism in nearby {
            if let Some(Penetration { depth, feature }) = self.dispatch_penetration(&numbers, prism)
                && self.store.has_type(prism, query.mask)
            {
                contacts.push(self.store.contact_maker()(prism, depth, feature));
            }
        }
    }

    fn collide_cached_batch(&self, batch: Batch<'_>, cache: &GameCache, contacts: &mut Contacts) {
        pipeline::collide_cached(self, batch, Some(cache), contacts);
    }

    pub(super) fn collide_each_cached(
        &self,
        batch: Batch<'_>,
        cache: &GameCache,
        contacts: &mut ContactBuf,
        ends: &mut [u32],
    ) {
        for (query, end) in batch.queries().zip(ends) {
            self.collide_cached(query, cache, contacts);
            *end = contacts.as_slice().len() as u32;
        }
    }

    /// The cache's bound, unless it was filled by a mesh whose prisms cannot be this one's.
    #[inline(always)]
    pub(super) fn bound_of(&self, cache: &GameCache) -> Option<Sphere> {
        (cache.mesh_prisms <= self.store.prisms().len()).then(|| cache.bound())
    }

    /// Appends one query's contacts.
    #[inline(always)]
    fn collide_cached(&self, query: Query, cache: &GameCache, contacts: &mut ContactBuf) {
        match cache.nearby(query.sphere, query.mask) {
            Some(nearby) if nearby.is_empty() => {}
            // Only a point gets a test other than a check's.
            Some(nearby) if nearby.are_few() && query.sphere.radius > 0.0 => {
                self.collide_nearby(query, nearby, contacts);
            }
            // This borrows a copy, since borrowing `query` itself would make every call write it to memory first.
            _ => self.collide_cached_in_lanes(self.store.rules, &{ query }, cache, contacts),
        }
    }

    #[inline(never)]
    pub(super) fn collide_cached_in_lanes(
        &self,
        rules: GameRules,
        query: &Query,
        cache: &GameCache,
        contacts: &mut ContactBuf,
    ) {
        if cache.prisms().is_empty() {
            return;
        }
        let Some(bound) = self.bound_of(cache) else { return self.collide_uncached(rules, query, contacts) };
        if let Some(nearby) = cache.nearby(query.sphere, query.mask) {
            let mut list = [0; Nearby::MAX_PRISMS];
            let len = list.iter_mut().zip(nearby).map(|(place, prism)| *place = prism).count();
            single::collide_listed(self, rules, query, &list[..len], contacts);
        } else if dispatch!(self.store.level, _simd => is_inside(query.sphere, bound)) {
            single::collide_listed(self, rules, query, cache.prisms(), contacts);
        } else {
            self.collide_uncached(rules, query, contacts);
        }
    }

    /// Outside `dispatch!`, each fused multiply-add would be a call into the maths library.
    #[inline(never)]
    fn dispatch_penetration(&self, query: &VectorQuery, prism: u32) -> Option<Penetration> {
        dispatch!(self.store.level, _simd => for_each_mode!(query.mode, mode => {
            let sphere: Sphere = bytemuck::cast(query.sphere.to_array());
            if !mode.is_valid_for(sphere) {
                return None;
            }
            self.penetration(prism, sphere, mode.map(Into::into))
        }))
    }

    /// The exact test of a valid sphere against one prism, whatever its mask.
    #[inline(always)]
    pub(super) fn penetration(&self, prism: u32, sphere: Sphere, mode: ContactMode<[f32; 3]>) -> Option<Penetration> {
        // Another mesh's cache can name any prism.
        let PackedPrism(fields) = self.store.prisms().get(prism as usize)?;
        let rules = self.sphere_rules();
        // The test repeats this, but the branch spares it from keeping the outcome of each comparison.
        if !rules.may_touch(fields, sphere.center.into(), sphere.radius, mode.map(drop)) {
            return None;
        }
        let result = rules.test(fields, sphere.center.into(), sphere.radius, mode.map(Into::into), true);
        result.penetration::<GameRules>(self.store.has_type(prism, self.store.one_way))
    }
}
