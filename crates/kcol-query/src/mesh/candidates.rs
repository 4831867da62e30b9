//! Gathering candidates under the default rules: from the grid, or else from the BVH.

use fearless_simd::Simd;
use kcol_bvh::Bvh;
use kcol_grid::{PlaneGrid, PlaneMargins};
use kcol_math::AabbA;
use kcol_narrow::{ContactMode, DefaultRules, PrismStore, RuleSet, TypeFilter};

use super::{Mesh, PrismCache};
use crate::pipeline::group::{Candidates, Group};
use crate::pipeline::{Collider, Scratch, Spheres, bounds, cull};
use crate::{Mask, Query, Sphere};

/// A group that is wider than this many of its largest sphere has too many prisms in its bounds that no member is
/// near, so its members are looked up in the BVH one by one.
const MAX_GROUP_WIDTH: f32 = 12.0;

impl Collider for Mesh {
    type Rules = DefaultRules;
    type Cache<'c> = Option<&'c mut PrismCache>;

    #[inline(always)]
    fn store(&self) -> &PrismStore<DefaultRules> {
        &self.store
    }

    #[inline(always)]
    fn filter(&self, mask: Mask) -> TypeFilter {
        TypeFilter { mask: mask.0, one_way: self.surfaces.one_way().0 }
    }

    #[inline(always)]
    fn grid(&self) -> Option<&PlaneGrid> {
        self.grid.as_ref()
    }

    #[inline(always)]
    fn gather_one<S: Simd>(&self, simd: S, query: &Query, scratch: &mut Scratch) {
        let radius =
            self.store.rules.cull_radius(query.sphere.radius, bounds::SphereLanes::splat(simd, query).step_bound());
        let bounds = AabbA::around(query.sphere.center.into(), radius);
        self.bvh_for(query.mode).0.overlaps_one_with(simd, bounds, 0, &mut scratch.traversal, &mut scratch.pairs);
    }

    fn gather_each(&self, spheres: Spheres<'_>, wanted: u64, scratch: &mut Scratch) {
        bounds::query_boxes(&self.store, spheres, wanted, &mut scratch.boxes);
        self.bvh_for(spheres.mode).0.overlaps(
            self.store.level,
            &scratch.boxes,
            0,
            &mut scratch.traversal,
            &mut scratch.pairs,
        );
    }

    #[inline(always)]
    fn gather_group<'a, S: Simd>(
        &self,
        simd: S,
        group: &Group<'_>,
        cache: &'a mut Option<&mut PrismCache>,
        list: &'a mut Vec<u32>,
    ) -> Option<Candidates<'a>> {
        // Padded for its own rounding.
        let radius = self.store.rules.cull_radius(group.radius(simd), ContactMode::Still);
        if let Some(grid) = self.grid.as_ref().filter(|grid| radius <= grid.max_radius()) {
            let location = match cache {
                Some(cache) => cache.relocate(simd, self, grid, group.center()),
                None => grid.locate(simd, group.center()),
            };
            let [_, behind] = self.store.rules.plane_margins(0.0, group.mode);
            if let Some(survivors) = grid.cull(simd, &location, PlaneMargins { front: radius, behind: radius + behind })
            {
                return Some(Candidates::from_grid(&self.store, survivors, list));
            }
        }
        self.gather_group_from_bvh(*group, radius, cache.as_deref_mut(), list)?;
        Some(Candidates::new(list))
    }
}

impl Mesh {
    /// The BVH for a mode, and whether it is the thick one.
    #[inline(always)]
    pub(super) fn bvh_for<P>(&self, mode: ContactMode<P>) -> (&Bvh, bool) {
        match &self.thick_bvh {
            Some(bvh) if self.store.rules.thickness_for(mode) > 0.0 => (bvh, true),
            _ => (&self.bvh, false),
        }
    }

    /// Appends a group's candidates in order, unless the group is too wide. `radius` is that of a sphere around it.
    #[inline(never)]
    fn gather_group_from_bvh(
        &self,
        group: Group<'_>,
        radius: f32,
        cache: Option<&mut PrismCache>,
        list: &mut Vec<u32>,
    ) -> Option<()> {
        let Scratch { traversal, pairs, .. } = &mut *Scratch::borrow();
        pairs.clear();
        let rules = self.store.rules;
        let member_radius = rules.cull_radius(group.max_radius, group.mode);
        let bound = Sphere::new(group.center(), radius + rules.cull_radius(0.0, group.mode));
        if bound.radius > MAX_GROUP_WIDTH * member_radius {
            return None;
        }
        // Both boxes hold every member, and so does their overlap.
        let around_bound = AabbA::around(group.center(), bound.radius);
        let min = (group.centers.min - member_radius).max(around_bound.min);
        let max = (group.centers.max + member_radius).min(around_bound.max);
        let needed = AabbA { min, max };
        let mode = group.mode.map(drop);
        let is_cached = cache.is_some();
        match cache {
            Some(cache) => cache.gather(self, needed.into(), bound, mode, traversal, pairs),
            None => self.bvh_for(mode).0.overlaps_one(self.store.level, needed, 0, traversal, pairs),
        }
        cull::cull_spheres(&self.store, &[bound], mode, pairs);
        if !is_cached {
            pairs.sort_prisms();
        }
        list.extend_from_slice(pairs.prisms());
        Some(())
    }
}
