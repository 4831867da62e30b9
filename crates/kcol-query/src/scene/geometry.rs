//! What a scene is made of. This is all that the queries know of one.

use kcol_core::{AabbA, DVec3, Vec3};
use kcol_mover::{DCapsule, Gap, ObstacleId};

use super::Instance;
use crate::{Cast, FaceId, Filter, Hit, Mesh, Part, Surfaces, Targets, Touch};

/// The most casts that [`Geometry::sift`] takes.
pub const SIFTED_CASTS: usize = kcol_bvh::PACKET_LEN;

/// A course, and the objects and bodies on it. Only kcol implements this.
pub trait Geometry {
    /// What its answers name: a [`FaceId`] or a [`Part`].
    type Part: Copy + Send + From<FaceId> + Into<Part>;

    /// The mesh that every query meets.
    fn course_mesh(&self) -> &Mesh;

    /// Visits the objects among `targets` that may be within `near`, and then the hitboxes of such bodies.
    fn for_each_other(&self, near: &AabbA, targets: Targets, visit: impl FnMut(Target<'_>));

    /// Visits once each object and hitbox that a cast may hit within the distance `limit`, roughly the nearest first.
    /// `visit` returns a new limit, which can only be lowered, or a negative one to stop.
    fn for_each_along(&self, cast: &Cast, limit: f32, visit: impl FnMut(Target<'_>) -> f32);

    /// Whether there is any object or body.
    fn has_others(&self) -> bool;

    /// A bit for each of up to [`SIFTED_CASTS`] casts that may hit an object or a body within its limit.
    fn sift(&self, casts: &[Cast], limits: &[f32]) -> u64;

    /// What the caller knows a triangle or a hitbox as.
    fn part(&self, id: ObstacleId) -> Self::Part;

    /// How the mesh of a triangle tells floors from walls, in the scene's frame.
    fn surfaces_of(&self, id: ObstacleId) -> Surfaces;

    /// The unit direction away from gravity.
    fn slope_up(&self) -> Vec3;

    /// As [`Self::for_each_other`], with the course first.
    #[inline(always)]
    fn for_each_target(&self, near: &AabbA, targets: Targets, mut visit: impl FnMut(Target<'_>)) {
        visit(Target::Mesh(self.course_mesh().into()));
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
    fn for_each_other(&self, _: &AabbA, _: Targets, _: impl FnMut(Target<'_>)) {}

    #[inline(always)]
    fn for_each_along(&self, _: &Cast, _: f32, _: impl FnMut(Target<'_>) -> f32) {}

    #[inline(always)]
    fn has_others(&self) -> bool {
        false
    }

    fn sift(&self, _: &[Cast], _: &[f32]) -> u64 {
        0
    }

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

impl Target<'_> {
    /// The first hit.
    #[inline]
    pub(super) fn cast(&self, cast: &Cast) -> Option<Hit<ObstacleId>> {
        match *self {
            Self::Mesh(instance) => instance.cast(cast),
            Self::Hitbox { shape, id, .. } => cast.hit_hitbox(shape, id),
        }
    }

    /// Visits every hit once, the nearest first.
    pub(super) fn cast_all(&self, cast: &Cast, visit: &mut dyn FnMut(Hit<ObstacleId>)) {
        match *self {
            Self::Mesh(instance) => instance.cast_all(cast, visit),
            Self::Hitbox { .. } => self.cast(cast).into_iter().for_each(visit),
        }
    }

    /// The first hit that is accepted.
    pub(super) fn cast_where(
        &self,
        cast: &Cast,
        accepts: &mut dyn FnMut(Hit<ObstacleId>) -> bool,
    ) -> Option<Hit<ObstacleId>> {
        match *self {
            Self::Mesh(instance) => instance.cast_where(cast, accepts),
            Self::Hitbox { .. } => self.cast(cast).filter(|&hit| accepts(hit)),
        }
    }

    /// Visits what a shape overlaps, in order of prism.
    pub(super) fn overlaps(&self, shape: DCapsule, filter: &Filter, visit: &mut dyn FnMut(Touch<ObstacleId>)) {
        match *self {
            Self::Mesh(instance) => instance.for_each_touch(&shape, filter.types(instance.mesh), visit),
            Self::Hitbox { .. } => self.nearest(shape, filter, 0.0).into_iter().for_each(visit),
        }
    }

    /// What is nearest to a shape, if the gap to it is less than `limit`.
    pub(super) fn nearest(&self, shape: DCapsule, filter: &Filter, limit: f64) -> Option<Touch<ObstacleId>> {
        match *self {
            Self::Mesh(instance) => {
                let prism =
                    instance.nearest_prism(&shape, filter.types(instance.mesh), limit + shape.radius, |_| true)?;
                Some(instance.touch(prism, &shape))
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
