//! The queries that a mesh and a world both answer, each written once over [`Geometry`].
//!
//! All but [`Scene`] is the interface between this crate and the world, and is not exported to users.

mod geometry;
mod instance;
mod methods;
mod path_bounds;
mod placement;
pub(crate) mod slide;
mod solids;

pub use geometry::{Geometry, Target};
pub use instance::{Instance, ObjectPlace};
use kcol_core::{Aabb, Vec3, threads};
use kcol_mover::{DCapsule, ObstacleId};
pub use path_bounds::PathBounds;
pub use placement::Placement;
pub use slide::{Filtered, is_floor, is_wall};
pub use solids::{Exit, Objects};

use crate::cast::MIN_CASTS_PER_TASK;
pub use crate::mesh::{Gatherer, Selection};
pub use crate::results::touch_of;
use crate::{Capsule, Cast, Filter, Hit, Slide, Touch};

/// A [`Mesh`](crate::Mesh) or a world: what casts, overlaps and moves are tested against.
///
/// Both have all these methods as their own too, so the trait is needed only to write code for either. Its `Part` is
/// what the answers name: a [`FaceId`](crate::FaceId) on a mesh, and a [`Part`](crate::Part) in a world.
///
/// Where several things are equally near, the course's lowest prism comes first, then objects, and then bodies.
///
/// ```
/// use kcol::world::World;
/// use kcol::{Cast, Mesh, Scene};
///
/// fn height_above(scene: &impl Scene, point: [f32; 3]) -> Option<f32> {
///     Some(scene.cast(Cast::ray_along(point, [0.0, -1.0, 0.0], f32::INFINITY))?.distance)
/// }
///
/// let floor = Mesh::from_triangles(&[[[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]]], &[])?;
/// assert_eq!(height_above(&floor, [0.0, 2.0, 0.0]), Some(2.0));
/// assert_eq!(height_above(&World::new(floor), [0.0, 2.0, 0.0]), Some(2.0));
/// # Ok::<(), kcol::Error>(())
/// ```
pub trait Scene: Geometry + Sync {
    /// The first thing that a ray or a moving shape hits.
    ///
    /// ```
    /// use kcol::{Cast, Mesh, Sphere};
    ///
    /// let floor = Mesh::from_triangles(&[[[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]]], &[])?;
    /// let ball = Sphere::new([0.0, 4.5, 0.0], 0.5);
    /// let hit = floor.cast(Cast::sweep(ball, [0.0, -3.5, 0.0])).expect("the floor is in the way");
    /// assert_eq!((hit.t, hit.normal, hit.prism), (0.5, [0.0, 1.0, 0.0], 0));
    /// # Ok::<(), kcol::Error>(())
    /// ```
    #[inline(always)]
    fn cast(&self, cast: Cast) -> Option<Hit<Self::Part>> {
        first_with_others(self, &cast, self.course_mesh().first_hit(&cast))
    }

    /// Whether [`Self::cast`] would hit anything. This is faster, and is all that a line of sight needs.
    #[inline(always)]
    fn is_blocked(&self, cast: Cast) -> bool {
        self.course_mesh().has_hit(&cast) || is_blocked_by_others(self, &cast)
    }

    /// Replaces `hits` with what [`Self::cast`] gives for each cast. Many are spread over the current rayon pool.
    ///
    /// Rays from one point are fastest if they come in a row, each next to one of a similar direction.
    fn cast_batch(&self, casts: &[Cast], hits: &mut Vec<Option<Hit<Self::Part>>>) {
        self.course_mesh().first_hits(casts, hits, |cast, on_course| first_with_others(self, cast, on_course));
    }

    /// Replaces `blocked` with what [`Self::is_blocked`] gives for each cast, as [`Self::cast_batch`] does.
    fn is_blocked_batch(&self, casts: &[Cast], blocked: &mut Vec<bool>) {
        self.course_mesh().have_hits(casts, blocked, |cast, by_course| by_course || is_blocked_by_others(self, cast));
    }

    /// Replaces `hits` with a hit for each triangle and hitbox that the cast meets, the nearest first. A cast through a
    /// seam hits the triangles on both sides of it.
    fn cast_all(&self, cast: Cast, hits: &mut Vec<Hit<Self::Part>>) {
        hits.clear();
        self.for_each_target(&PathBounds::of(&cast), cast.filter.targets, |target| {
            target.cast_all(&cast, &mut |hit| hits.push(hit.map(|id| self.part(id))));
        });
        // A stable sort breaks ties as `cast` does. It allocates, and a lone mesh's hits are in order already.
        if !hits.is_sorted_by_key(|hit| hit.distance) {
            hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        }
    }

    /// The first hit that `accepts` returns `true` for. It is asked about hits in no set order, and may see one twice.
    fn cast_where(&self, cast: Cast, mut accepts: impl FnMut(&Hit<Self::Part>) -> bool) -> Option<Hit<Self::Part>> {
        let mut first: Option<Hit<ObstacleId>> = None;
        self.for_each_target(&PathBounds::of(&cast), cast.filter.targets, |target| {
            let mut is_first = |hit: Hit<ObstacleId>| is_before(&hit, &first) && accepts(&hit.map(|id| self.part(id)));
            first = target.cast_where(&cast, &mut is_first).or(first);
        });
        first.map(|hit| hit.map(|id| self.part(id)))
    }

    /// Replaces `touches` with each triangle and hitbox that a sphere or a capsule overlaps, from either side: the
    /// course's in order of prism, then each object's, and then bodies'. A mesh's thickness plays no part.
    ///
    /// ```
    /// use kcol::{Capsule, Filter, Mesh};
    ///
    /// let floor = Mesh::from_triangles(&[[[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]]], &[])?;
    /// let mut touches = Vec::new();
    /// floor.overlaps(Capsule::new([-1.0, 1.0, 0.0], [1.0, 0.25, 0.0], 0.5), Filter::SOLID, &mut touches);
    /// assert_eq!((touches[0].depth, touches[0].point), (0.25, [1.0, 0.0, 0.0]));
    /// # Ok::<(), kcol::Error>(())
    /// ```
    fn overlaps(&self, shape: impl Into<Capsule>, filter: impl Into<Filter>, touches: &mut Vec<Touch<Self::Part>>) {
        touches.clear();
        let (Some(shape), filter) = (valid(shape.into()), filter.into()) else { return };
        self.for_each_target(&shape.region().bounds.into(), filter.targets, |target| {
            target.overlaps(shape, &filter, &mut |touch| touches.push(touch.map(|id| self.part(id))));
        });
    }

    /// What is nearest to a point, a sphere or a capsule, or else what it is deepest in. It is `None` only if the filter
    /// leaves nothing, or the shape is not valid.
    ///
    /// ```
    /// use kcol::{Filter, Mesh};
    ///
    /// let floor = Mesh::from_triangles(&[[[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]]], &[])?;
    /// let touch = floor.nearest([0.0, 3.0, 0.0], Filter::SOLID).expect("there is a floor");
    /// assert_eq!((touch.distance(), touch.normal), (3.0, [0.0, 1.0, 0.0]));
    /// # Ok::<(), kcol::Error>(())
    /// ```
    fn nearest(&self, shape: impl Into<Capsule>, filter: impl Into<Filter>) -> Option<Touch<Self::Part>> {
        let (shape, filter) = (valid(shape.into())?, filter.into());
        let course = Target::Mesh(self.course_mesh().into());
        let mut nearest = course.nearest(shape, &filter, f64::INFINITY);
        let everywhere = Aabb { min: Vec3::MIN, max: Vec3::MAX };
        let bounds = nearest.map_or(everywhere, |touch| shape.region().bounds.grown(touch.distance()));
        self.for_each_other(&bounds.into(), filter.targets, |target| {
            let limit = nearest.map_or(f32::INFINITY, |touch| -touch.depth);
            nearest = target.nearest(shape, &filter, limit.into()).filter(|touch| -touch.depth < limit).or(nearest);
        });
        nearest.map(|touch| touch.map(|id| self.part(id)))
    }

    /// Moves a sphere or a capsule as near to the cast's end as it can get by sliding along what it hits. It first leaves
    /// anything that it overlaps. Only solid types and solid bodies stop it.
    ///
    /// ```
    /// use kcol::{Cast, Mesh, Sphere};
    ///
    /// let floor = Mesh::from_triangles(&[[[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]]], &[])?;
    /// let slide = floor.slide(Cast::sweep(Sphere::new([0.0, 1.0, 0.0], 0.5), [2.0, -1.0, 0.0]));
    /// assert_eq!((slide.position, slide.grounded), ([2.0, 0.5, 0.0], true));
    /// # Ok::<(), kcol::Error>(())
    /// ```
    fn slide(&self, cast: Cast) -> Slide<Self::Part> {
        slide::slide(self, &cast)
    }

    /// Replaces `slides` with what [`Self::slide`] gives for each cast, as [`Self::cast_batch`] does.
    fn slide_batch(&self, casts: &[Cast], slides: &mut Vec<Slide<Self::Part>>) {
        threads::map_into(casts, MIN_CASTS_PER_TASK, slides, |&cast| self.slide(cast));
    }

    /// Moves a sphere or a capsule to the nearest place where it overlaps nothing solid. This is sound in sharp corners,
    /// between opposing faces, and where faces are buried in each other.
    ///
    /// It leaves the shape touching, which [`Self::overlaps`] may report by rounding. It is free unless it is `squeezed`.
    ///
    /// It is a [`Self::slide`] that goes nowhere, so to give it a filter, slide to the shape's own centre.
    ///
    /// ```
    /// use kcol::{Mesh, Sphere};
    ///
    /// let floor = Mesh::from_triangles(&[[[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]]], &[])?;
    /// assert_eq!(floor.push_out(Sphere::new([1.0, 0.25, 1.0], 0.5)).position, [1.0, 0.5, 1.0]);
    /// # Ok::<(), kcol::Error>(())
    /// ```
    fn push_out(&self, shape: impl Into<Capsule>) -> Slide<Self::Part> {
        let shape = shape.into();
        self.slide(Cast::sweep(shape, shape.center()))
    }
}

/// The first of a cast's hit on the course and its hits on objects and bodies.
#[inline(always)]
fn first_with_others<S: Geometry + ?Sized>(scene: &S, cast: &Cast, on_course: Option<Hit>) -> Option<Hit<S::Part>> {
    let mut first = on_course.map(|hit| hit.map(S::Part::from));
    scene.for_each_other(&PathBounds::of(cast), cast.filter.targets, |target| {
        if let Some(hit) = target.cast(cast).filter(|hit| is_before(hit, &first)) {
            first = Some(hit.map(|id| scene.part(id)));
        }
    });
    first
}

#[inline(always)]
fn is_blocked_by_others<S: Geometry + ?Sized>(scene: &S, cast: &Cast) -> bool {
    let mut is_blocked = false;
    scene.for_each_other(&PathBounds::of(cast), cast.filter.targets, |target| {
        is_blocked = is_blocked || target.cast(cast).is_some()
    });
    is_blocked
}

fn is_before<P, Q>(hit: &Hit<P>, other: &Option<Hit<Q>>) -> bool {
    other.as_ref().is_none_or(|other| hit.distance < other.distance)
}

fn valid(shape: Capsule) -> Option<DCapsule> {
    shape.is_valid().then(|| shape.into())
}
