//! One mesh's part in a check.
//!
//! A real check is near one or two prisms, so each is tried without vectors and goes straight into the tally. A radius
//! of 0 gets the sphere's test, not the point's.

use fearless_simd::dispatch;
use kcol_core::{Sphere, scratch};
use kcol_narrow::{ContactMode, V3, for_each_mode};
use kcol_pipeline::{ContactBuf, single};

use super::nearby::Nearby;
use super::{GameCache, GameMesh};
use crate::Log;
use crate::tally::Tally;

impl GameMesh {
    /// Adds the contacts of the tally's check, in the game's order. A cache serves as in [`Self::group`].
    #[inline(always)]
    pub(crate) fn tally(&self, cache: Option<&GameCache>, tally: &mut Tally, log: &mut Log) {
        let Some(cache) = cache else { return self.tally_leaf(tally, log) };
        match cache.nearby(tally.check.sphere, tally.check.mask) {
            Some(nearby) if nearby.is_empty() => {}
            Some(nearby) if nearby.are_few() => self.tally_nearby(nearby, tally, log),
            _ => self.tally_in_lanes(Some(cache), tally, log),
        }
    }

    /// The same, for the prisms that a cache has nearby.
    #[inline(never)]
    pub(crate) fn tally_nearby(&self, nearby: Nearby<'_>, tally: &mut Tally, log: &mut Log) {
        dispatch!(self.store.level, _simd => {
            let query = tally.check.query();
            for_each_mode!(query.mode, mode => if mode.is_valid_for(query.sphere) {
                for prism in nearby.filter(|&prism| self.store.has_type(prism, query.mask)) {
                    self.tally_prism(prism, query.sphere, mode, tally, log);
                }
            });
        });
    }

    #[inline(never)]
    fn tally_leaf(&self, tally: &mut Tally, log: &mut Log) {
        dispatch!(self.store.level, simd => {
            let query = tally.check.query();
            for_each_mode!(query.mode, mode => if mode.is_valid_for(query.sphere) {
                let step = mode.map(|previous| (V3::from(query.sphere.center) - V3::from(previous)).l1_norm());
                let survivors = single::cull_in_grid(simd, self, self.sphere_rules(), query.sphere, step);
                let Some(mut survivors) = survivors else { return self.tally_in_lanes(None, tally, log) };
                // Only the prisms in the mask count towards the few, since a wide check often looks for a rare type.
                let (mut few, mut len) = ([0; Nearby::FEW], 0);
                while let Some(prism) = survivors.pop() {
                    let Some(place) = few.get_mut(len) else { return self.tally_in_lanes(None, tally, log) };
                    *place = prism;
                    len += usize::from(self.store.has_type(prism, query.mask));
                }
                for &prism in &few[..len] {
                    self.tally_prism(prism, query.sphere, mode, tally, log);
                }
            });
        });
    }

    #[inline(always)]
    fn tally_prism(&self, prism: u32, sphere: Sphere, mode: ContactMode<[f32; 3]>, tally: &mut Tally, log: &mut Log) {
        if let Some(penetration) = self.penetration(prism, sphere, mode) {
            tally.add_contact(self.store.contact_maker()(prism, penetration.depth, penetration.feature), log);
        }
    }

    /// For a check that is near many prisms, outside its cache's bound, or on a mesh with no grid.
    #[inline(never)]
    fn tally_in_lanes(&self, cache: Option<&GameCache>, tally: &mut Tally, log: &mut Log) {
        let contacts = &mut *scratch!(ContactBuf);
        contacts.clear();
        let query = &tally.check.query();
        match cache {
            Some(cache) => self.collide_cached_in_lanes(self.sphere_rules(), query, cache, contacts),
            None => self.collide_uncached(self.sphere_rules(), query, contacts),
        }
        dispatch!(self.store.level, _simd => for &contact in contacts.as_slice() {
            tally.add_contact(contact, log);
        });
    }
}
