//! A scene's queries as its own methods, and through a pointer to it.

use std::ops::Deref;

use kcol_core::{AabbA, Vec3};
use kcol_mover::ObstacleId;

use super::{Geometry, Target};
use crate::{Capsule, Cast, FaceId, Filter, Hit, Mesh, Scene, Slide, Surfaces, Targets, Touch};

/// Gives a [`Scene`] each query as a method of its own, so that callers need not import the trait.
#[macro_export]
macro_rules! impl_scene {
    ($scene:ty, $part:ty) => {
        impl $scene {
            /// The first thing that a ray or a moving shape hits. See [`Scene::cast`].
            #[inline]
            pub fn cast(&self, cast: Cast) -> Option<Hit<$part>> {
                Scene::cast(self, cast)
            }

            /// Whether a cast would hit anything. See [`Scene::is_blocked`].
            #[inline]
            pub fn is_blocked(&self, cast: Cast) -> bool {
                Scene::is_blocked(self, cast)
            }

            /// The first hit of each cast. See [`Scene::cast_batch`].
            pub fn cast_batch(&self, casts: &[Cast], hits: &mut Vec<Option<Hit<$part>>>) {
                Scene::cast_batch(self, casts, hits);
            }

            /// Whether each cast would hit anything. See [`Scene::is_blocked_batch`].
            pub fn is_blocked_batch(&self, casts: &[Cast], blocked: &mut Vec<bool>) {
                Scene::is_blocked_batch(self, casts, blocked);
            }

            /// Every hit of a cast, the nearest first. See [`Scene::cast_all`].
            pub fn cast_all(&self, cast: Cast, hits: &mut Vec<Hit<$part>>) {
                Scene::cast_all(self, cast, hits);
            }

            /// The first hit that a closure accepts. See [`Scene::cast_where`].
            pub fn cast_where(&self, cast: Cast, accepts: impl FnMut(&Hit<$part>) -> bool) -> Option<Hit<$part>> {
                Scene::cast_where(self, cast, accepts)
            }

            /// What a sphere or a capsule overlaps. See [`Scene::overlaps`].
            pub fn overlaps(
                &self,
                shape: impl Into<Capsule>,
                filter: impl Into<Filter>,
                touches: &mut Vec<Touch<$part>>,
            ) {
                Scene::overlaps(self, shape, filter, touches);
            }

            /// What is nearest to a point, a sphere or a capsule. See [`Scene::nearest`].
            pub fn nearest(&self, shape: impl Into<Capsule>, filter: impl Into<Filter>) -> Option<Touch<$part>> {
                Scene::nearest(self, shape, filter)
            }

            /// The same within a limit. See [`Scene::nearest_within`].
            pub fn nearest_within(
                &self,
                shape: impl Into<Capsule>,
                limit: f32,
                filter: impl Into<Filter>,
            ) -> Option<Touch<$part>> {
                Scene::nearest_within(self, shape, limit, filter)
            }

            /// Moves a shape as far as it can slide. See [`Scene::slide`].
            pub fn slide(&self, cast: Cast) -> Slide<$part> {
                Scene::slide(self, cast)
            }

            /// The slide of each cast. See [`Scene::slide_batch`].
            pub fn slide_batch(&self, casts: &[Cast], slides: &mut Vec<Slide<$part>>) {
                Scene::slide_batch(self, casts, slides);
            }

            /// Frees a shape of all that is solid. See [`Scene::push_out`].
            pub fn push_out(&self, shape: impl Into<Capsule>) -> Slide<$part> {
                Scene::push_out(self, shape)
            }
        }
    };
}

impl Scene for Mesh {
    /// The hit is written straight to where the caller wants it. A copy would wait for every part of it.
    #[inline(always)]
    fn cast(&self, cast: Cast) -> Option<Hit> {
        self.first_hit(&cast)
    }
}

impl_scene!(Mesh, FaceId);

/// A pointer to a scene, such as an `Arc<Mesh>`, serves as that scene.
impl<P: Deref<Target: Scene> + Sync> Scene for P {}

impl<P: Deref<Target: Scene>> Geometry for P {
    type Part = <P::Target as Geometry>::Part;

    fn course_mesh(&self) -> &Mesh {
        (**self).course_mesh()
    }

    fn for_each_other(&self, near: &AabbA, targets: Targets, visit: impl FnMut(Target<'_>)) {
        (**self).for_each_other(near, targets, visit);
    }

    fn for_each_along(&self, cast: &Cast, limit: f32, visit: impl FnMut(Target<'_>) -> f32) {
        (**self).for_each_along(cast, limit, visit);
    }

    fn has_others(&self) -> bool {
        (**self).has_others()
    }

    fn sift(&self, casts: &[Cast], limits: &[f32]) -> u64 {
        (**self).sift(casts, limits)
    }

    fn part(&self, id: ObstacleId) -> Self::Part {
        (**self).part(id)
    }

    fn surfaces_of(&self, id: ObstacleId) -> Surfaces {
        (**self).surfaces_of(id)
    }

    fn slope_up(&self) -> Vec3 {
        (**self).slope_up()
    }
}
