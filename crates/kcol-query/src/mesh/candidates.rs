//! Gathering candidates under the default rules: from the grid, or else from the BVH.

use fearless_simd::Simd;
use kcol_bvh::{Bvh, Pairs};
use kcol_core::AabbA;
use kcol_grid::{Location, PlaneGrid, PlaneMargins};
use kcol_narrow::{ContactMode, DefaultRules, PrismStore, RuleSet};

use super::{Mesh, PrismCache};
use crate::{Query, Sphere};
use kcol_pipeline::group::{Candidates, Gathered, Group, MAX_CANDIDATES, PACKET_GROUPS};
use kcol_pipeline::scattered::append_survivors;
use kcol_pipeline::{Collider, Scratch, Spheres, bounds, cull};

/// A group that is wider than this many of its largest sphere has too many prisms in its bounds that no member is
/// near, so its members are looked up in the BVH one by one.
const MAX_GROUP_WIDTH: f32 = 12.0;

/// Where a group is over this many times as wide as its largest sphere, each member is near few of its candidates.
const SPARSE_GROUP_WIDTH: f32 = 2.0;

/// With more candidates than this, the members of such a group are faster on their own.
const MAX_SPARSE_CANDIDATES: usize = 32;

/// Where to search the BVH for a group.
struct GroupBounds {
    sphere: Sphere,
    aabb: AabbA,
    /// With more prisms than this in the sphere, the members are answered on their own.
    max_candidates: usize,
}

impl Collider for Mesh {
    type Rules = DefaultRules;
    type Cache<'c> = Option<&'c mut PrismCache>;

    #[inline(always)]
    fn store(&self) -> &PrismStore<DefaultRules> {
        &self.store
    }

    fn store_mut(&mut self) -> &mut PrismStore<DefaultRules> {
        &mut self.store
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
        let radius = self.radius_of_group(simd, group);
        if let Some(grid) = self.grid.as_ref().filter(|grid| radius <= grid.max_radius()) {
            let location = match cache {
                Some(cache) => cache.relocate(simd, self, grid, group.center()),
                None => grid.locate(simd, group.center()),
            };
            if let Some(survivors) = grid.cull(simd, &location, self.margins_of_group(group, radius)) {
                return Some(Candidates::from_grid(&self.store, survivors, list));
            }
        }
        self.gather_group_from_bvh(*group, radius, cache.as_deref_mut(), list)?;
        Some(Candidates::new(list))
    }

    #[inline(always)]
    fn gather_packet<S: Simd>(&self, simd: S, groups: &[Group<'_>], scratch: &mut Scratch) -> Gathered {
        let mut radii = [0.0; PACKET_GROUPS];
        for (radius, group) in radii.iter_mut().zip(groups) {
            *radius = self.radius_of_group(simd, group);
        }
        match self.gather_packet_from_grid(simd, groups, &radii, &mut scratch.pairs) {
            Some(()) => Gathered::InOrder,
            None => self.gather_packet_from_bvh(groups, &radii, scratch),
        }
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

    /// The radius of a sphere around a group's centre that holds its members. It is padded for its own rounding.
    #[inline(always)]
    fn radius_of_group<S: Simd>(&self, simd: S, group: &Group<'_>) -> f32 {
        self.store.rules.cull_radius(group.radius(simd), ContactMode::Still)
    }

    /// The margins in the grid for a group whose members are within `radius` of its centre.
    #[inline(always)]
    fn margins_of_group(&self, group: &Group<'_>, radius: f32) -> PlaneMargins {
        let [_, behind] = self.store.rules.plane_margins(0.0, group.mode);
        PlaneMargins { front: radius, behind: radius + behind }
    }

    /// The bounds in the BVH for such a group, unless it is too wide.
    #[inline(always)]
    fn bounds_of_group(&self, group: &Group<'_>, radius: f32) -> Option<GroupBounds> {
        let rules = self.store.rules;
        let member_radius = rules.cull_radius(group.max_radius, group.mode);
        let sphere = Sphere::new(group.center(), radius + rules.cull_radius(0.0, group.mode));
        // Both boxes hold every member, and so does their overlap.
        let around_sphere = AabbA::around(group.center(), sphere.radius);
        let min = (group.centers.min - member_radius).max(around_sphere.min);
        let max = (group.centers.max + member_radius).min(around_sphere.max);
        let is_sparse = radius > SPARSE_GROUP_WIDTH * group.max_radius;
        let max_candidates = if is_sparse { MAX_SPARSE_CANDIDATES } else { MAX_CANDIDATES };
        let bounds = GroupBounds { sphere, aabb: AabbA { min, max }, max_candidates };
        (sphere.radius <= MAX_GROUP_WIDTH * member_radius).then_some(bounds)
    }

    /// Appends a group's candidates in order, unless its members are faster on their own.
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
        let GroupBounds { sphere, aabb, max_candidates } = self.bounds_of_group(&group, radius)?;
        let mode = group.mode.map(drop);
        match cache {
            Some(cache) => cache.gather(self, aabb.into(), sphere, mode, traversal, pairs),
            None => self.bvh_for(mode).0.overlaps_one(self.store.level, aabb, 0, traversal, pairs),
        }
        cull::cull_spheres(&self.store, &[sphere], mode, pairs);
        if pairs.len() > max_candidates {
            return None;
        }
        pairs.sort_prisms();
        list.extend_from_slice(pairs.prisms());
        Some(())
    }

    /// Pairs each group with its candidates, if the grid serves them all.
    #[inline(always)]
    fn gather_packet_from_grid<S: Simd>(
        &self,
        simd: S,
        groups: &[Group<'_>],
        radii: &[f32],
        pairs: &mut Pairs,
    ) -> Option<()> {
        let grid = self.grid.as_ref().filter(|grid| radii.iter().all(|&radius| radius <= grid.max_radius()))?;
        let mut locations = [Location::default(); PACKET_GROUPS];
        for (location, group) in locations.iter_mut().zip(groups) {
            *location = grid.locate(simd, group.center());
            grid.prefetch(location);
        }
        for (index, ((group, &radius), location)) in groups.iter().zip(radii).zip(&locations).enumerate() {
            append_survivors(index, grid.cull(simd, location, self.margins_of_group(group, radius))?, pairs);
        }
        Some(())
    }

    /// Sets `scratch.pairs` to each group's candidates, from one traversal.
    #[inline(never)]
    fn gather_packet_from_bvh(&self, groups: &[Group<'_>], radii: &[f32], scratch: &mut Scratch) -> Gathered {
        let Scratch { pairs, boxes, traversal, .. } = scratch;
        let mut spheres = [Sphere::default(); PACKET_GROUPS];
        let mut max_candidates = 0;
        for (index, (group, &radius)) in groups.iter().zip(radii).enumerate() {
            let Some(bounds) = self.bounds_of_group(group, radius) else { return Gathered::Unserved };
            spheres[index] = bounds.sphere;
            boxes.set(index, bounds.aabb.into());
            max_candidates += bounds.max_candidates;
        }
        boxes.len = groups.len();
        pairs.clear();
        let mode = groups[0].mode.map(drop);
        self.bvh_for(mode).0.overlaps(self.store.level, boxes, 0, traversal, pairs);
        cull::cull_spheres(&self.store, &spheres, mode, pairs);
        if pairs.len() > max_candidates { Gathered::Crowded } else { Gathered::Unordered }
    }
}
