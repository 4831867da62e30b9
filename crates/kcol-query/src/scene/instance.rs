//! One mesh in a scene, which answers in the scene's frame.

use kcol_core::{DVec3, wide};
use kcol_mover::{DCapsule, ObstacleId, Priority};
use kcol_narrow::CullCapsule;

use super::Placement;
use crate::mesh::{Caster, Gatherer};
use crate::{Cast, FaceId, Hit, Mask, Mesh, Touch};

/// The course or an object.
#[derive(Clone, Copy)]
pub struct Instance<'a> {
    /// Its mesh.
    pub mesh: &'a Mesh,
    /// Where that is, unless it is the course.
    pub object: Option<ObjectPlace<'a>>,
}

/// Which object an [`Instance`] is, and where.
#[derive(Clone, Copy)]
pub struct ObjectPlace<'a> {
    /// Its index among the scene's objects.
    pub index: u32,
    /// Whether it has ever moved, as the mover ranks it.
    pub priority: Priority,
    /// Where it is.
    pub placement: &'a Placement,
}

impl<'a> From<&'a Mesh> for Instance<'a> {
    #[inline(always)]
    fn from(mesh: &'a Mesh) -> Self {
        Self { mesh, object: None }
    }
}

impl Instance<'_> {
    /// The mover's name for one of its triangles.
    #[inline(always)]
    pub fn id(&self, prism: u32) -> ObstacleId {
        let (priority, owner) = self.object.map_or((Priority::Course, 0), |object| (object.priority, object.index));
        ObstacleId { priority, owner, index: prism, attribute: self.mesh.face_id(prism).attribute }
    }

    /// The first hit.
    pub(super) fn cast(&self, cast: &Cast) -> Option<Hit<ObstacleId>> {
        match self.local(cast) {
            Some((local, growth)) => Some(self.hit_to_world(cast, self.mesh.first_hit(&local)?, growth)),
            None => self.cast_where(cast, &mut |_| true),
        }
    }

    /// Visits every hit once, the nearest first.
    pub(super) fn cast_all(&self, cast: &Cast, visit: &mut dyn FnMut(Hit<ObstacleId>)) {
        self.with_caster(cast, |caster, to_world| {
            caster.all_hits(|hit| visit(to_world(hit)));
            None
        });
    }

    /// The first hit that is accepted.
    pub(super) fn cast_where(
        &self,
        cast: &Cast,
        accepts: &mut dyn FnMut(Hit<ObstacleId>) -> bool,
    ) -> Option<Hit<ObstacleId>> {
        self.with_caster(cast, |caster, to_world| caster.first_hit_where(|hit| accepts(to_world(hit))).map(to_world))
    }

    /// Visits a shape's touch with each prism of `types` that it overlaps, in order.
    pub(super) fn for_each_touch(&self, shape: &DCapsule, types: Mask, mut visit: impl FnMut(Touch<ObstacleId>)) {
        let region = self.object.map_or(shape.region(), |object| object.placement.region_to_local(&shape.region()));
        for &prism in Gatherer::borrow().prisms_in(self.mesh, &region, (shape.radius / self.greatest_scale()) as f32) {
            if self.mesh.store.has_type(prism, types)
                && let Some((distance, point, normal)) = self.try_separation(prism, shape)
                && distance < shape.radius
            {
                visit(Touch::from_wide(self.id(prism), shape.radius - distance, point, normal));
            }
        }
    }

    /// A shape's touch with a prism.
    pub(crate) fn touch(&self, prism: u32, shape: &DCapsule) -> Touch<ObstacleId> {
        let (distance, point, normal) = self.separation(prism, shape);
        Touch::from_wide(self.id(prism), shape.radius - distance, point, normal)
    }

    #[inline]
    pub(crate) fn to_world(self, point: DVec3) -> DVec3 {
        self.object.map_or(point, |object| object.placement.to_world(point))
    }

    #[inline]
    pub(crate) fn to_local(self, point: DVec3) -> DVec3 {
        self.object.map_or(point, |object| object.placement.to_local(point))
    }

    #[inline]
    pub(crate) fn vector_to_local(self, vector: DVec3) -> DVec3 {
        self.object.map_or(vector, |object| object.placement.vector_to_local(vector))
    }

    /// A capsule in the mesh's frame that holds a shape.
    #[inline]
    pub(crate) fn cull_capsule(&self, shape: &DCapsule) -> CullCapsule {
        let half_axis = self.vector_to_local(shape.half_axis);
        CullCapsule::around(self.to_local(shape.middle), half_axis, shape.radius / self.least_scale())
    }

    #[inline]
    pub(crate) fn greatest_scale(&self) -> f64 {
        self.object.map_or(1.0, |object| object.placement.greatest_scale())
    }

    #[inline]
    pub(crate) fn least_scale(&self) -> f64 {
        self.object.map_or(1.0, |object| object.placement.least_scale())
    }

    fn local(&self, cast: &Cast) -> Option<(Cast, f64)> {
        self.object.map_or(Some((*cast, 1.0)), |object| cast.to_local(object.placement))
    }

    /// Runs a search in the mesh's frame if the cast has a form there, and otherwise in the scene's. The search is also
    /// given the way from its hits to the scene's.
    fn with_caster(
        &self,
        cast: &Cast,
        search: impl FnOnce(Caster<'_>, &dyn Fn(Hit) -> Hit<ObstacleId>) -> Option<Hit<ObstacleId>>,
    ) -> Option<Hit<ObstacleId>> {
        if let Some((local, growth)) = &self.local(cast) {
            let caster = Caster { instance: self.mesh.into(), cast: local, path: &self.mesh.path_of(local)? };
            return search(caster, &|hit| self.hit_to_world(cast, hit, *growth));
        }
        let bounds = self.object?.placement.bounds_to_world(self.mesh.bounds()?.map(wide));
        search(Caster { instance: *self, cast, path: &cast.path_within(&bounds)? }, &|hit| self.named(hit))
    }

    fn named(&self, hit: Hit) -> Hit<ObstacleId> {
        hit.map(|FaceId { prism, .. }| self.id(prism))
    }

    /// The hit of `cast` that is `hit` in the mesh's frame, where its path is `growth` times as long.
    fn hit_to_world(&self, cast: &Cast, hit: Hit, growth: f64) -> Hit<ObstacleId> {
        let mut hit = self.named(hit);
        if let Some(ObjectPlace { placement, .. }) = self.object {
            let distance = f64::from(hit.distance) / growth;
            hit.point = placement.to_world(wide(hit.point)).as_vec3().into();
            hit.normal = (placement.normal_to_world(wide(hit.normal)).as_vec3() + 0.0).into();
            (hit.t, hit.distance) = (cast.time_at(distance).map_or(hit.t, |t| t as f32), distance as f32);
        }
        hit
    }
}
