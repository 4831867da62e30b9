//! What a scene is made of. This is all that the queries know of one.

use kcol_core::{DVec3, Vec3, wide};
use kcol_mover::{DCapsule, Gap, ObstacleId, Priority};

use super::{PathBounds, Placement};
use crate::mesh::Gatherer;
use crate::{Cast, FaceId, Filter, Hit, Mesh, Part, Surfaces, Targets, Touch};

/// A course, and the objects and bodies on it. Only kcol implements this.
pub trait Geometry {
    /// What its answers name: a [`FaceId`] or a [`Part`].
    type Part: Copy + Send + From<FaceId> + Into<Part>;

    /// The mesh that every query meets.
    fn course_mesh(&self) -> &Mesh;

    /// Visits the objects among `targets` that may be within `near`, and then the hitboxes of such bodies.
    fn for_each_other(&self, near: &PathBounds, targets: Targets, visit: impl FnMut(Target<'_>));

    /// What the caller knows a triangle or a hitbox as.
    fn part(&self, id: ObstacleId) -> Self::Part;

    /// How the mesh of a triangle tells floors from walls, in the scene's frame.
    fn surfaces_of(&self, id: ObstacleId) -> Surfaces;

    /// The unit direction away from gravity.
    fn slope_up(&self) -> Vec3;

    /// As [`Self::for_each_other`], with the course first.
    #[inline(always)]
    fn for_each_target(&self, near: &PathBounds, targets: Targets, mut visit: impl FnMut(Target<'_>)) {
        visit(Target::Mesh(Instance { mesh: self.course_mesh(), object: None }));
        self.for_each_other(near, targets, visit);
    }
}

impl Geometry for Mesh {
    type Part = FaceId;

    #[inline(always)]
    fn course_mesh(&self) -> &Mesh {
        self
    }

    #[inline(always)]
    fn for_each_other(&self, _: &PathBounds, _: Targets, _: impl FnMut(Target<'_>)) {}

    #[inline(always)]
    fn part(&self, id: ObstacleId) -> FaceId {
        FaceId { prism: id.index, attribute: id.attribute }
    }

    #[inline(always)]
    fn surfaces_of(&self, _: ObstacleId) -> Surfaces {
        *self.surfaces()
    }

    fn slope_up(&self) -> Vec3 {
        self.surfaces().up().map_or(Vec3::Y, Vec3::from)
    }
}

/// One thing that a query is tested against.
pub enum Target<'a> {
    /// The course or an object.
    Mesh(Instance<'a>),
    /// One hitbox of a body.
    Hitbox {
        /// Where it is.
        shape: DCapsule,
        /// Whose it is.
        id: ObstacleId,
        /// Whether it stops a move, as a ghost does not.
        is_solid: bool,
    },
}

/// A mesh in a scene.
#[derive(Clone, Copy)]
pub struct Instance<'a> {
    /// The mesh.
    pub mesh: &'a Mesh,
    /// Unless it is the course, the object's index and where it is.
    pub object: Option<(u32, &'a Placement)>,
}

impl Target<'_> {
    /// The first hit.
    #[inline]
    pub(super) fn cast(&self, cast: &Cast) -> Option<Hit<ObstacleId>> {
        match *self {
            Self::Mesh(instance) => Some(instance.hit(cast, instance.mesh.first_hit(&instance.local(cast))?)),
            Self::Hitbox { shape, id, .. } => cast.hit_hitbox(shape, id),
        }
    }

    /// Whether there is any hit.
    #[inline]
    pub(super) fn blocks(&self, cast: &Cast) -> bool {
        match *self {
            Self::Mesh(instance) => instance.mesh.has_hit(&instance.local(cast)),
            Self::Hitbox { .. } => self.cast(cast).is_some(),
        }
    }

    /// Visits every hit once, the nearest first.
    pub(super) fn cast_all(&self, cast: &Cast, visit: &mut dyn FnMut(Hit<ObstacleId>)) {
        match *self {
            Self::Mesh(instance) => instance.mesh.all_hits(&instance.local(cast), |hit| visit(instance.hit(cast, hit))),
            Self::Hitbox { .. } => self.cast(cast).into_iter().for_each(visit),
        }
    }

    /// The first hit that is accepted.
    pub(super) fn cast_where(
        &self,
        cast: &Cast,
        accepts: &mut dyn FnMut(Hit<ObstacleId>) -> bool,
    ) -> Option<Hit<ObstacleId>> {
        let Self::Mesh(instance) = *self else { return self.cast(cast).filter(|&hit| accepts(hit)) };
        let first = instance.mesh.first_hit_where(&instance.local(cast), |hit| accepts(instance.hit(cast, hit)))?;
        Some(instance.hit(cast, first))
    }

    /// Visits what a shape overlaps, in order of prism.
    pub(super) fn overlaps(&self, shape: DCapsule, filter: &Filter, visit: &mut dyn FnMut(Touch<ObstacleId>)) {
        match *self {
            Self::Mesh(instance @ Instance { mesh, .. }) => {
                let local = instance.local_shape(shape);
                for &prism in Gatherer::borrow().prisms_in(mesh, &local.region(), local.radius as f32) {
                    if mesh
                        .distance_to(prism, &local, filter.types(mesh))
                        .is_some_and(|distance| distance < local.radius)
                    {
                        visit(instance.touch(prism, &local));
                    }
                }
            }
            Self::Hitbox { .. } => self.nearest(shape, filter, 0.0).into_iter().for_each(visit),
        }
    }

    /// What is nearest to a shape, if the gap to it is less than `limit`.
    pub(super) fn nearest(&self, shape: DCapsule, filter: &Filter, limit: f64) -> Option<Touch<ObstacleId>> {
        match *self {
            Self::Mesh(instance @ Instance { mesh, .. }) => {
                let local = instance.local_shape(shape);
                let prism = mesh.nearest_prism(&local, filter.types(mesh), limit / instance.scale() + local.radius)?;
                Some(instance.touch(prism, &local))
            }
            Self::Hitbox { shape: hitbox, id, .. } => {
                let Gap { width, normal, center } = shape.gap(&hitbox);
                // Axes that meet come apart sideways.
                let sideways = [hitbox.half_axis.cross(shape.half_axis).try_normalize(), across(hitbox), across(shape)];
                let any_way = sideways.into_iter().flatten().next().unwrap_or(DVec3::Y);
                let normal = if normal == DVec3::ZERO { any_way } else { normal };
                (width < limit).then(|| Touch::from_wide(id, -width, center + normal * hitbox.radius, normal))
            }
        }
    }
}

/// A unit direction at right angles to a capsule's axis, if it has one.
fn across(capsule: DCapsule) -> Option<DVec3> {
    Some(capsule.half_axis.try_normalize()?.any_orthonormal_vector())
}

impl Instance<'_> {
    /// The mover's name for one of its triangles.
    #[inline(always)]
    pub(crate) fn id(&self, FaceId { prism, attribute }: FaceId) -> ObstacleId {
        let (priority, owner) = self.object.map_or((Priority::Course, 0), |(owner, _)| (Priority::Object, owner));
        ObstacleId { priority, owner, index: prism, attribute }
    }

    fn scale(&self) -> f64 {
        self.object.map_or(1.0, |(_, placement)| placement.scale)
    }

    fn local(&self, cast: &Cast) -> Cast {
        self.object.map_or(*cast, |(_, placement)| cast.to_local(placement))
    }

    fn local_shape(&self, shape: DCapsule) -> DCapsule {
        self.object.map_or(shape, |(_, placement)| placement.capsule_to_local(shape))
    }

    /// A point and a normal of the mesh, in the scene's frame.
    fn to_world(self, (point, normal): (DVec3, DVec3)) -> (DVec3, DVec3) {
        self.object.map_or((point, normal), |(_, placement)| (placement.to_world(point), placement.rotation * normal))
    }

    /// A hit of `cast` on the mesh, in the scene's frame.
    fn hit(&self, cast: &Cast, hit: Hit) -> Hit<ObstacleId> {
        let mut hit = hit.map(|face| self.id(face));
        if self.object.is_some() {
            let (point, normal) = self.to_world((wide(hit.point), wide(hit.normal)));
            let distance = f64::from(hit.distance) * self.scale();
            (hit.point, hit.normal) = (point.as_vec3().into(), normal.as_vec3().into());
            (hit.t, hit.distance) = (cast.time_at(distance).map_or(hit.t, |t| t as f32), distance as f32);
        }
        hit
    }

    /// The touch, in the scene's frame, of a shape that is given in the mesh's.
    fn touch(&self, prism: u32, local: &DCapsule) -> Touch<ObstacleId> {
        let (distance, point, normal) = self.mesh.separation(prism, local);
        let (point, normal) = self.to_world((point, normal));
        Touch::from_wide(self.id(self.mesh.face_id(prism)), (local.radius - distance) * self.scale(), point, normal)
    }
}
