//! Handing a mesh's triangles to the mover.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, mask32x8, u32x8};
use kcol_bvh::{Pairs, TraversalScratch};
use kcol_core::lanes::{first_bits, pack, pick};
use kcol_core::threads::Borrowed;
use kcol_core::{DMat3, DVec3, LANES, Vec3, scratch};
use kcol_grid::{PlaneMargins, Survivors};
use kcol_mover::{Obstacle, ObstacleId, Priority, Region, Sides};
use kcol_narrow::{ContactMode, CullCapsule, LocalTriangle, PackedPrism, RuleSet, transpose};
use kcol_pipeline::compactor::Compactor;

use super::Mesh;
use crate::scene::{Exit, Instance, ObjectPlace};
use crate::{Mask, Sphere};

/// The mover meets triangles, and not the thickness behind them. Culling under this rule leaves the thickness out.
const TRIANGLES_ONLY: ContactMode<()> = ContactMode::Moving(());

/// Culling pads a radius for rounding, and this leaves room for that.
const GRID_RADIUS_SHARE: f32 = 0.995;

/// Which of a mesh's triangles become obstacles, and as what. Those that are not solid are only reported.
#[derive(Clone, Copy, Debug)]
pub struct Selection<'a> {
    /// The types that are gathered.
    pub types: Mask,
    /// Whether the backs of faces stop the mover too.
    pub two_sided: bool,
    /// The smallest hitbox's radius.
    pub radius: f32,
    /// The way out of the solids that the mover is in, whose own triangles are left out.
    pub exit: Option<&'a Exit>,
}

impl Selection<'_> {
    /// The fronts of the faces of some types.
    #[inline(always)]
    pub fn new(types: Mask, radius: f32) -> Self {
        Self { types, two_sided: false, radius, exit: None }
    }
}

/// Finds the triangles in a region. It keeps its buffers from call to call, and nothing else.
#[derive(Default)]
pub struct Gatherer {
    traversal: TraversalScratch,
    pairs: Pairs,
}

impl Gatherer {
    /// The calling thread's.
    #[inline]
    pub(crate) fn borrow() -> Borrowed<Self> {
        scratch!(Gatherer)
    }

    /// Adds the selected triangles that reach into `region`, in order of prism. Both are in the scene's frame.
    pub fn add_obstacles(
        &mut self,
        instance: Instance<'_>,
        region: &Region,
        selection: Selection<'_>,
        obstacles: &mut Vec<Obstacle>,
    ) {
        let Some(ObjectPlace { placement, index, .. }) = instance.object else {
            return self.add_placed(instance, region, selection, |corner| corner, obstacles);
        };
        let matrix = placement.matrix();
        let selection = Selection { radius: selection.radius / placement.greatest_scale() as f32, ..selection };
        let place = |corner: DVec3| matrix * corner + placement.position;
        self.add_placed(instance, &placement.region_to_local(region), selection, place, obstacles);
        if let Some(exit) = selection.exit {
            let shell_of = |id: ObstacleId| instance.mesh.shells().index_of(id.index).filter(|_| id.owner == index);
            obstacles.retain(|obstacle| {
                obstacle.id().priority == Priority::Course
                    || !shell_of(obstacle.id()).is_some_and(|shell| exit.is_from(index, shell))
            });
        }
    }

    /// The same for a region and a radius in the mesh's frame. `place` takes a corner from there to the scene's.
    #[inline(always)]
    fn add_placed(
        &mut self,
        instance: Instance<'_>,
        region: &Region,
        selection: Selection<'_>,
        place: impl Fn(DVec3) -> DVec3,
        obstacles: &mut Vec<Obstacle>,
    ) {
        for &prism in self.prisms_in(instance.mesh, region, selection.radius) {
            if let Some(obstacle) = instance.obstacle(prism, selection, &place) {
                obstacles.push(obstacle);
            }
        }
    }

    /// The prisms that may reach into `region`, in ascending order, for hitboxes of at least `smallest_radius`.
    pub fn prisms_in(&mut self, mesh: &Mesh, region: &Region, smallest_radius: f32) -> &[u32] {
        let Self { traversal, pairs } = self;
        pairs.clear();
        if region.bounds.is_empty() || !region.bounds.overlaps(mesh.bounds.grown(mesh.max_slack)) {
            return &[];
        }
        let center = region.center.as_vec3();
        let rounding = 8.0 * f32::EPSILON * center.abs().max_element();
        let margin = if smallest_radius < mesh.max_slack { mesh.max_slack } else { 0.0 };
        let capsule = CullCapsule::around(region.center, region.half_axis, region.radius + f64::from(margin));
        let half_length = if region.half_axis == DVec3::ZERO { 0.0 } else { capsule.half_axis.length() };
        let sphere = Sphere::new(center, region.radius as f32 + half_length + rounding + margin);
        if !mesh.gather_from_grid(sphere, &capsule, pairs) {
            mesh.bvh.overlaps_one(mesh.store.level, region.bounds.into(), 0, traversal, pairs);
            if sphere.is_valid() {
                mesh.cull(sphere, &capsule, pairs);
            }
            pairs.sort_prisms();
        }
        pairs.prisms()
    }
}

impl Instance<'_> {
    /// A prism in the scene's frame, with its front or its back as its face. It is `None` if it has no area there.
    #[inline]
    pub fn packed_prism(&self, prism: u32, is_reversed: bool) -> Option<PackedPrism> {
        let own = &self.mesh.store.prisms()[prism as usize];
        if let Some(placement) = self.object.map(|object| object.placement).filter(|_| !is_reversed)
            && placement.scale == DVec3::splat(placement.greatest_scale())
        {
            return Some(own.placed(&DMat3::from_quat(placement.rotation), placement.scale.x, placement.position));
        }
        let corners = self.mesh.triangles[prism as usize].map(|corner| self.to_world(corner.as_dvec3()));
        let normal = self.normal_of(prism) * if is_reversed { -1.0 } else { 1.0 };
        LocalTriangle::encode(corners, normal.as_vec3(), |_| f64::from(own.slack()) * self.greatest_scale())
    }

    /// A corner of a prism, in the scene's frame.
    pub(crate) fn corner_of(&self, prism: u32) -> DVec3 {
        self.to_world(self.mesh.triangles[prism as usize][0].as_dvec3())
    }

    /// A prism's normal, in the scene's frame.
    pub(crate) fn normal_of(&self, prism: u32) -> DVec3 {
        let normal = Vec3::from(self.mesh.store.prisms()[prism as usize].normal()).as_dvec3();
        self.object.map_or(normal, |object| object.placement.normal_to_world(normal))
    }

    /// A prism's triangle, if it is selected.
    #[inline(always)]
    pub(crate) fn obstacle(
        &self,
        prism: u32,
        selection: Selection<'_>,
        place: impl Fn(DVec3) -> DVec3,
    ) -> Option<Obstacle> {
        let mesh = self.mesh;
        let attribute = mesh.face_id(prism).attribute;
        if !selection.types.contains(attribute) {
            return None;
        }
        let sides = match () {
            () if !mesh.surfaces.solid().contains(attribute) => Sides::Neither,
            () if selection.two_sided => Sides::Both,
            () if mesh.surfaces.one_way().contains(attribute) => Sides::OneWay,
            () if mesh.is_two_sided(prism) => Sides::Both,
            () => Sides::Front,
        };
        let packed = &mesh.store.prisms()[prism as usize];
        let [a, b, c] = mesh.triangles[prism as usize];
        let corners = [place(a.as_dvec3()), place(b.as_dvec3()), place(c.as_dvec3())];
        let front = place(a.as_dvec3() + Vec3::from(packed.normal()).as_dvec3()) - corners[0];
        // Only a sphere that is thin enough for the crack between two triangles needs it closed.
        let margin = if selection.radius < packed.slack() { f64::from(packed.slack()) * front.length() } else { 0.0 };
        Obstacle::triangle(corners, front, margin, sides, self.id(prism))
    }
}

impl Mesh {
    /// The largest radius that [`Self::grid_survivors`] takes. It is negative if there is no grid.
    #[inline(always)]
    pub(super) fn grid_radius(&self) -> f32 {
        self.grid.as_ref().map_or(-1.0, |grid| grid.max_radius() * GRID_RADIUS_SHARE)
    }

    /// The prisms whose triangles may reach into a sphere, unless the grid cannot tell.
    #[inline(always)]
    pub(super) fn grid_survivors<S: Simd>(&self, simd: S, sphere: Sphere) -> Option<Survivors<'_, S>> {
        let (grid, radius) = (self.grid.as_ref()?, self.store.rules.cull_radius(sphere.radius, ContactMode::Still));
        grid.cull(simd, &grid.locate(simd, sphere.center.into()), PlaneMargins { front: radius, behind: radius })
    }

    /// Adds the prisms that a capsule may touch. Returns `false` if the grid cannot serve the `sphere` around it.
    #[inline(always)]
    fn gather_from_grid(&self, sphere: Sphere, capsule: &CullCapsule, pairs: &mut Pairs) -> bool {
        sphere.radius <= self.grid_radius()
            && dispatch!(self.store.level, simd => {
                let Some(mut survivors) = self.grid_survivors(simd, sphere) else { return false };
                // The grid's planes are coarse, and an obstacle costs more to prepare than a vector of prisms does to test.
                while survivors.any() {
                    let (prisms, len) = survivors.take();
                    let kept = self.may_touch(simd, sphere, capsule, &prisms).to_bitmask() as u8 & first_bits(len);
                    pairs.append_vector(0, pack(u32x8::simd_from(simd, prisms), kept).into(), kept.count_ones() as usize);
                }
                true
            })
    }

    /// Drops the prisms that a capsule clearly does not touch.
    #[inline(never)]
    fn cull(&self, sphere: Sphere, capsule: &CullCapsule, pairs: &mut Pairs) {
        let mut compactor = Compactor::new(pairs);
        dispatch!(self.store.level, simd => while let Some((_, prisms)) = compactor.peek() {
            let touches = self.may_touch(simd, sphere, capsule, prisms);
            compactor.keep(simd, touches);
        });
        let kept = compactor.kept;
        pairs.set_len(kept);
    }

    #[inline(always)]
    fn may_touch<S: Simd>(&self, simd: S, sphere: Sphere, capsule: &CullCapsule, prisms: &[u32; LANES]) -> mask32x8<S> {
        let fields = transpose::prisms(simd, pick(self.store.prisms(), prisms));
        if capsule.half_axis != Vec3::ZERO {
            return capsule.least_gap(&fields).simd_le(0.0);
        }
        let (center, radius) = (transpose::splat(simd, sphere.center), f32x8::splat(simd, sphere.radius));
        self.store.rules.may_touch(&fields, center, radius, TRIANGLES_ONLY)
    }
}
