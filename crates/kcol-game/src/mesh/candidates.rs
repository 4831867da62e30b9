//! Gathering candidates from the file's octree, as the game does.

use fearless_simd::mask32x8;
use fearless_simd::prelude::*;
use kcol_bvh::Pairs;
use kcol_core::threads::Borrowed;
use kcol_core::{Aabb, Mask, Sphere, Vec3, scratch};
use kcol_format::{Kcl, Octree};
use kcol_grid::{PlaneGrid, PlaneMargins, Survivors};
use kcol_narrow::game::lies_inside;
use kcol_narrow::{ContactMode, GameRules, PrismStore, RuleSet, V3, transpose};

use super::{CAPACITY, GameCache, GameMesh};
use kcol_pipeline::group::{Candidates, Gathered, Group, PACKET_GROUPS};
use kcol_pipeline::single::cull_in_grid;
use kcol_pipeline::{Batch, Collider, ContactBuf, Query, Scratch, Spheres, collide, collide_apart, cull, scattered};

/// What is added to the radius of a group's bounding sphere, so that every member is strictly inside it.
const BOUND_PADDING: f32 = 1.0;

/// In a larger bounding sphere, rounding could use up the padding.
const MAX_BOUND_RADIUS: f32 = 100_000.0;

/// The octrees of a file's models.
#[derive(Clone)]
pub(crate) struct Octrees {
    /// Each with the number of its model's first prism.
    octrees: Vec<(Octree, u32)>,
    /// Whether a leaf lists what is within the header's radius of it.
    has_margin: bool,
}

impl Octrees {
    pub fn of(kcl: &Kcl) -> Self {
        let numbered = kcl.numbered_models().map(|(model, first_prism)| (model.octree.clone(), first_prism));
        Self { octrees: numbered.collect(), has_margin: kcl.models[0].radius_limit().is_some() }
    }

    pub fn size_in_bytes(&self) -> usize {
        self.octrees.iter().map(|(octree, _)| size_of_val(&*octree.nodes) + size_of_val(&*octree.entries)).sum()
    }

    /// Pairs `query` with the prisms that are listed for `sphere`, in the order that they are tried.
    #[inline(always)]
    pub fn list(&self, query: u32, sphere: Sphere, merged: &mut Vec<u32>, pairs: &mut Pairs) {
        let center = Vec3::from(sphere.center);
        for (octree, first) in &self.octrees {
            let number = |&prism: &u16| first + u32::from(prism);
            if self.has_margin {
                pairs.extend(query, octree.leaf_at(center).iter().map(number));
            } else {
                merged.clear();
                let around = Aabb::around(center, sphere.radius);
                octree.leaves_touching(around, |list| merged.extend(list.iter().map(number)));
                merged.sort_unstable();
                merged.dedup();
                pairs.extend(query, merged.iter().copied());
            }
        }
    }
}

impl GameMesh {
    /// The largest bounding sphere for which one cache serves a group.
    #[inline(always)]
    fn max_group_radius(&self) -> f32 {
        self.store.rules.max_radius.min(MAX_BOUND_RADIUS)
    }

    /// The sphere that a group's cache is filled for, unless it is too large.
    #[inline(always)]
    fn bound_of_group<S: Simd>(&self, simd: S, group: &Group<'_>) -> Option<Sphere> {
        let bound = Sphere::new(group.center(), group.radius(simd) + BOUND_PADDING);
        (bound.radius <= self.max_group_radius()).then_some(bound)
    }

    /// The same without vectors, with the types of all the members. It is `None` if one of them is not valid.
    pub(crate) fn fill_for(&self, group: Batch<'_>) -> Option<(Sphere, Mask)> {
        let center = Aabb::of_points(group.queries().map(|query| Vec3::from(query.sphere.center))).center().to_array();
        let farthest = |query: Query| (V3::from(query.sphere.center) - V3::from(center)).length() + query.sphere.radius;
        let bound = Sphere::new(center, group.queries().map(farthest).fold(0.0, f32::max) + BOUND_PADDING);
        let are_valid = bound.is_valid() && group.queries().all(|query| query.mode.is_valid_for(query.sphere));
        let mask = group.queries().fold(Mask::NONE, |all, query| all | query.mask);
        (are_valid && bound.radius <= self.max_group_radius()).then_some((bound, mask))
    }

    /// Culls the grid for a group. The survivors that `bound` overlaps then serve the group as its cache would. It is
    /// `None` where that needs a real fill, since the list may repeat a prism or overflow the cache.
    #[inline(always)]
    fn cull_for_group<S: Simd>(&self, simd: S, group: &Group<'_>, bound: Sphere) -> Option<Survivors<'_, S>> {
        // Of the prisms that a fill would keep, only those that a member may touch are needed. A moving member that is
        // not a point is behind such a face by no more than its step, and the bound's centre is within the bound's
        // radius of the member. So faces that are farther in front of that centre are culled too.
        let mode = match group.mode {
            ContactMode::Moving(step) if group.min_radius > 0.0 => ContactMode::Moving(step + bound.radius),
            _ => ContactMode::Overlap,
        };
        let survivors = cull_in_grid(simd, self, self.sphere_rules(), bound, mode)?;
        (survivors.is_sorted && survivors.max_len() <= CAPACITY).then_some(survivors)
    }

    /// This thread's scratch cache, filled for `bound`.
    #[inline(never)]
    fn filled_cache(&self, bound: Sphere, mask: Mask) -> Borrowed<GameCache> {
        let mut cache = scratch!(GameCache);
        self.fill_cache(&mut cache, bound, mask);
        cache
    }
}

/// The grid for a file that has one octree, made for one leaf to serve each sphere.
pub(super) fn build_grid(kcl: &Kcl, rules: GameRules) -> Option<PlaneGrid> {
    let [model] = &kcl.models[..] else { return None };
    let [front, behind] = rules.plane_margins(model.radius_limit()?.max(1.0), ContactMode::Overlap);
    PlaneGrid::from_octree(
        &model.octree,
        model.iter_prisms().map(|prism| prism.planes()),
        PlaneMargins { front, behind },
    )
}

impl Collider for GameMesh {
    type Rules = GameRules;
    /// Without one, a cache is filled for the sphere around the group.
    type Cache<'c> = Option<&'c GameCache>;

    #[inline(always)]
    fn store(&self) -> &PrismStore<GameRules> {
        &self.store
    }

    fn store_mut(&mut self) -> &mut PrismStore<GameRules> {
        &mut self.store
    }

    #[inline(always)]
    fn grid(&self) -> Option<&PlaneGrid> {
        self.grid.as_ref()
    }

    #[inline(always)]
    fn gather_one<S: Simd>(&self, _: S, query: &Query, scratch: &mut Scratch) {
        self.octrees.list(0, query.sphere, &mut scratch.merged_leaves, &mut scratch.pairs);
        cull::cull_spheres(&self.store, &[query.sphere], query.mode.map(drop), &mut scratch.pairs);
    }

    fn gather_each(&self, spheres: Spheres<'_>, wanted: u64, scratch: &mut Scratch) {
        for index in (0..spheres.spheres.len()).filter(|index| wanted >> index & 1 == 1) {
            if let Some((sphere, _)) = spheres.get(index) {
                self.octrees.list(index as u32, sphere, &mut scratch.merged_leaves, &mut scratch.pairs);
            }
        }
        cull::cull_spheres(&self.store, spheres.spheres, spheres.mode.map(drop), &mut scratch.pairs);
    }

    #[inline(always)]
    fn gather_group<'a, S: Simd>(
        &self,
        simd: S,
        group: &Group<'_>,
        cache: &'a mut Option<&GameCache>,
        list: &'a mut Vec<u32>,
    ) -> Option<Candidates<'a>> {
        if let Some(cache) = cache {
            let bound = self.bound_of(cache)?;
            let mut are_inside = mask32x8::splat(simd, true);
            for block in group.blocks {
                for members in block {
                    are_inside &=
                        lies_inside(transpose::loaded(simd, members.center), members.radius.simd_into(simd), bound);
                }
            }
            return are_inside.all_true().then_some(Candidates::new(cache.prisms()));
        }
        let bound = self.bound_of_group(simd, group)?;
        match self.cull_for_group(simd, group, bound) {
            Some(survivors) => {
                Some(Candidates { must_overlap: Some(bound), ..Candidates::from_grid(&self.store, survivors, list) })
            }
            None => {
                list.extend_from_slice(self.filled_cache(bound, group.mask).prisms());
                Some(Candidates::new(list))
            }
        }
    }

    #[inline(always)]
    fn gather_packet<S: Simd>(&self, simd: S, groups: &[Group<'_>], scratch: &mut Scratch) -> Gathered {
        let mut bounds = [Sphere::default(); PACKET_GROUPS];
        for (bound, group) in bounds.iter_mut().zip(groups) {
            let Some(sphere) = self.bound_of_group(simd, group) else { return Gathered::Unserved };
            *bound = sphere;
        }
        let Scratch { pairs, results, .. } = scratch;
        for (index, (group, &bound)) in groups.iter().zip(&bounds).enumerate() {
            match self.cull_for_group(simd, group, bound) {
                Some(survivors) => scattered::append_survivors(index, survivors, pairs),
                None => pairs.extend(index as u32, self.filled_cache(bound, group.mask).prisms().iter().copied()),
            }
        }
        // Only those that a fill would keep.
        let bounds = Spheres { spheres: &bounds, mode: ContactMode::Overlap, mask: groups[0].mask };
        collide::collide_pairs(&self.store, bounds, pairs, results);
        Gathered::InOrder
    }

    fn collide_members(
        &self,
        cache: &Option<&GameCache>,
        members: Batch<'_>,
        contacts: &mut ContactBuf,
        ends: &mut [u32],
    ) {
        if let Some(cache) = cache {
            self.collide_each_cached(members, cache, contacts, ends);
        } else if let Some((bound, mask)) = self.fill_for(members) {
            self.collide_each_cached(members, &self.filled_cache(bound, mask), contacts, ends);
        } else {
            collide_apart(self, members, contacts, ends);
        }
    }

    /// The whole group shares one cache, whatever its members ask.
    fn collide_mixed(
        &self,
        cache: &mut Option<&GameCache>,
        members: Batch<'_>,
        contacts: &mut ContactBuf,
        ends: &mut [u32],
    ) {
        self.collide_members(cache, members, contacts, ends);
    }
}
