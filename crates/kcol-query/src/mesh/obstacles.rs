//! Handing a mesh's triangles to the mover.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, u32x8};
use kcol_bvh::Pairs;
use kcol_core::lanes::{first_bits, pack, pick};
use kcol_core::{DVec3, Vec3};
use kcol_grid::{PlaneGrid, PlaneMargins, Survivors};
use kcol_mover::{Obstacle, ObstacleId, Region, Sides};
use kcol_narrow::{ContactMode, DefaultRules, PrismStore, RuleSet, transpose};

use super::Mesh;
use crate::Sphere;
use crate::pipeline::cull::cull_spheres;
use crate::slide::{GatherScratch, Selection};

/// The mover meets triangles, and not the thickness behind them. Culling under this rule leaves the thickness out.
const TRIANGLES_ONLY: ContactMode<()> = ContactMode::Moving(());

impl Mesh {
    /// Adds the selected triangles that reach into `region`, in order of prism, with their corners moved by `place`.
    #[doc(hidden)]
    #[inline]
    pub fn gather_obstacles(
        &self,
        region: &Region,
        selection: Selection,
        place: impl Fn(DVec3) -> DVec3,
        scratch: &mut GatherScratch,
        obstacles: &mut Vec<Obstacle>,
    ) {
        for &prism in self.prisms_in(region, selection.radius, scratch) {
            self.add_obstacle(prism, selection, &place, obstacles);
        }
    }

    /// Its packed prisms, their attributes, and the instruction set that it runs on.
    #[doc(hidden)]
    #[inline(always)]
    pub fn store(&self) -> &PrismStore<DefaultRules> {
        &self.store
    }

    /// Its grid, if it has one.
    #[doc(hidden)]
    #[inline(always)]
    pub fn grid(&self) -> Option<&PlaneGrid> {
        self.grid.as_ref()
    }

    /// Adds a prism's triangle, if it is selected.
    #[inline(always)]
    pub(crate) fn add_obstacle(
        &self,
        prism: u32,
        selection: Selection,
        place: impl Fn(DVec3) -> DVec3,
        obstacles: &mut Vec<Obstacle>,
    ) {
        let attribute = self.store.attributes()[prism as usize];
        if !selection.types.contains(attribute) {
            return;
        }
        let sides = match () {
            () if !selection.solid.contains(attribute) => Sides::Neither,
            () if selection.two_sided => Sides::Both,
            () if self.surfaces.one_way().contains(attribute) => Sides::OneWay,
            () => Sides::Front,
        };
        let packed = &self.store.prisms()[prism as usize];
        let [a, b, c] = self.triangles[prism as usize];
        let corners = [place(a.as_dvec3()), place(b.as_dvec3()), place(c.as_dvec3())];
        let front = place(a.as_dvec3() + Vec3::from(packed.normal()).as_dvec3()) - corners[0];
        // Only a sphere that is thin enough for the crack between two triangles needs it closed.
        let margin = if selection.radius < packed.slack() { f64::from(packed.slack()) * front.length() } else { 0.0 };
        let id = ObstacleId { priority: selection.priority, owner: selection.owner, index: prism, attribute };
        if let Some(obstacle) = Obstacle::triangle(corners, front, margin, sides, id) {
            obstacles.push(obstacle);
        }
    }

    /// The prisms that may reach into `region`, in ascending order, for hitboxes of at least `smallest_radius`.
    #[doc(hidden)]
    pub fn prisms_in<'a>(&self, region: &Region, smallest_radius: f32, scratch: &'a mut GatherScratch) -> &'a [u32] {
        let GatherScratch { traversal, pairs } = scratch;
        pairs.clear();
        if region.bounds.is_empty() || !region.bounds.overlaps(self.bounds.grown(self.max_slack)) {
            return &[];
        }
        let center = region.center.as_vec3();
        let rounding = 8.0 * f32::EPSILON * center.abs().max_element();
        let margin = if smallest_radius < self.max_slack { self.max_slack } else { 0.0 };
        let sphere = Sphere::new(center, region.radius as f32 + rounding + margin);
        if !self.gather_from_grid(sphere, pairs) {
            self.bvh.overlaps_one(self.store.level, region.bounds.into(), 0, traversal, pairs);
            if sphere.is_valid() {
                cull_spheres(&self.store, &[sphere], TRIANGLES_ONLY, pairs);
            }
            pairs.sort_prisms();
        }
        pairs.prisms()
    }

    /// Adds the prisms that `sphere` may touch. Returns `false` if the grid cannot serve it.
    #[inline(always)]
    fn gather_from_grid(&self, sphere: Sphere, pairs: &mut Pairs) -> bool {
        let radius = self.store.rules.cull_radius(sphere.radius, ContactMode::Still);
        let Some(grid) = self.grid.as_ref().filter(|grid| radius <= grid.max_radius()) else { return false };
        dispatch!(self.store.level, simd => {
            let location = grid.locate(simd, sphere.center.into());
            let Some(survivors) = grid.cull(simd, &location, PlaneMargins { front: radius, behind: radius }) else {
                return false;
            };
            self.keep_touching(simd, survivors, sphere, pairs);
            true
        })
    }

    /// The grid's planes are coarse, and an obstacle costs more to prepare than a vector of prisms does to test.
    #[inline(always)]
    fn keep_touching<S: Simd>(&self, simd: S, mut survivors: Survivors<'_, S>, sphere: Sphere, pairs: &mut Pairs) {
        let center = transpose::splat(simd, sphere.center);
        let radius = f32x8::splat(simd, sphere.radius);
        while survivors.any() {
            let (prisms, len) = survivors.take();
            let fields = transpose::prisms(simd, pick(self.store.prisms(), &prisms));
            let touches = self.store.rules.may_touch(&fields, center, radius, TRIANGLES_ONLY);
            let kept = touches.to_bitmask() as u8 & first_bits(len);
            pairs.append_vector(0, pack(u32x8::simd_from(simd, prisms), kept).into(), kept.count_ones() as usize);
        }
    }
}
