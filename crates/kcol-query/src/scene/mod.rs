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

use std::cmp::Ordering;

pub use geometry::{Geometry, SIFTED_CASTS, Target};
pub use instance::{Instance, ObjectPlace};
use kcol_core::lanes::set_bits;
use kcol_core::{Aabb, Vec3, scratch, threads};
use kcol_mover::{DCapsule, ObstacleId, Priority};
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
        first_with_others(self, &cast, self.course_mesh().first_hit(&cast).map(|hit| hit.map(Into::into)))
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
        self.course_mesh().first_hits(casts, hits);
        revise_batch(self, casts, hits, distance_to, |cast, on_course| first_with_others(self, cast, on_course));
    }

    /// Replaces `blocked` with what [`Self::is_blocked`] gives for each cast, as [`Self::cast_batch`] does.
    fn is_blocked_batch(&self, casts: &[Cast], blocked: &mut Vec<bool>) {
        self.course_mesh().have_hits(casts, blocked);
        let limit_of = |&is_blocked: &bool| if is_blocked { -1.0 } else { f32::INFINITY };
        revise_batch(self, casts, blocked, limit_of, |cast, by_course| by_course || is_blocked_by_others(self, cast));
    }

    /// Replaces `hits` with a hit for each triangle and hitbox that the cast meets, the nearest first. A cast through a
    /// seam hits the triangles on both sides of it.
    fn cast_all(&self, cast: Cast, hits: &mut Vec<Hit<Self::Part>>) {
        let mut found = scratch!(Vec<Hit<ObstacleId>>);
        found.clear();
        for_each_target_along(self, &cast, |target| {
            target.cast_all(&cast, &mut |hit| found.push(hit));
            f32::INFINITY
        });
        // A stable sort keeps each mesh's own order. It allocates, and a lone mesh's hits are in order already.
        if !found.is_sorted_by(|a, b| order(a, b).is_le()) {
            found.sort_by(order);
        }
        hits.clear();
        hits.extend(found.iter().map(|hit| hit.map(|id| self.part(id))));
    }

    /// The first hit that `accepts` returns `true` for. It is asked about hits in no set order, and may see one twice.
    fn cast_where(&self, cast: Cast, mut accepts: impl FnMut(&Hit<Self::Part>) -> bool) -> Option<Hit<Self::Part>> {
        let mut first: Option<Hit<ObstacleId>> = None;
        for_each_target_along(self, &cast, |target| {
            let mut is_first = |hit: Hit<ObstacleId>| is_before(&hit, &first) && accepts(&hit.map(|id| self.part(id)));
            first = target.cast_where(&cast, &mut is_first).or(first);
            distance_to(&first)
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
        self.nearest_within(shape, f32::INFINITY, filter)
    }

    /// As [`Self::nearest`], among what is less than `limit` from the shape's surface. A small limit makes it faster.
    fn nearest_within(
        &self,
        shape: impl Into<Capsule>,
        limit: f32,
        filter: impl Into<Filter>,
    ) -> Option<Touch<Self::Part>> {
        let (shape, filter) = (valid(shape.into()).filter(|_| limit >= 0.0)?, filter.into());
        let mut nearest = Target::Mesh(self.course_mesh().into()).nearest(shape, &filter, limit.into());
        let Aabb { min, max } = shape.region().bounds.grown(nearest.map_or(limit, |touch| touch.distance()));
        let bounds = Aabb { min: min.max(Vec3::MIN), max: max.min(Vec3::MAX) };
        self.for_each_other(&bounds.into(), filter.targets, |target| {
            let limit = nearest.map_or(limit, |touch| -touch.depth);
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
        slides.resize(casts.len(), Slide::unmoved([0.0; 3]));
        let len = threads::task_len(casts.len(), MIN_CASTS_PER_TASK);
        threads::for_each(casts.chunks(len).zip(slides.chunks_mut(len)), |(casts, slides)| {
            casts.iter().zip(slides).for_each(|(&cast, slide)| *slide = self.slide(cast));
        });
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
fn first_with_others<S: Geometry + ?Sized>(
    scene: &S,
    cast: &Cast,
    on_course: Option<Hit<S::Part>>,
) -> Option<Hit<S::Part>> {
    let mut first = None;
    scene.for_each_along(cast, distance_to(&on_course), |target| {
        first = target.cast(cast).filter(|hit| is_before(hit, &first)).or(first);
        distance_to(&first)
    });
    match first {
        Some(hit) if hit.distance < distance_to(&on_course) => Some(hit.map(|id| scene.part(id))),
        _ => on_course,
    }
}

#[inline(always)]
fn is_blocked_by_others<S: Geometry + ?Sized>(scene: &S, cast: &Cast) -> bool {
    let mut is_blocked = false;
    scene.for_each_along(cast, f32::INFINITY, |target| {
        is_blocked = is_blocked || target.cast(cast).is_some();
        if is_blocked { -1.0 } else { f32::INFINITY }
    });
    is_blocked
}

/// Revises the course's answer to each cast that may hit something else within the limit that the answer sets.
#[inline(always)]
fn revise_batch<S: Geometry + Sync + ?Sized, T: Copy + Send>(
    scene: &S,
    casts: &[Cast],
    answers: &mut [T],
    limit_of: impl Fn(&T) -> f32 + Sync,
    revise: impl Fn(&Cast, T) -> T + Sync,
) {
    if !scene.has_others() {
        return;
    }
    let len = threads::task_len(casts.len(), MIN_CASTS_PER_TASK).next_multiple_of(SIFTED_CASTS);
    threads::for_each(casts.chunks(len).zip(answers.chunks_mut(len)), |(casts, answers)| {
        for (casts, answers) in casts.chunks(SIFTED_CASTS).zip(answers.chunks_mut(SIFTED_CASTS)) {
            let mut limits = [0.0; SIFTED_CASTS];
            limits.iter_mut().zip(&*answers).for_each(|(limit, answer)| *limit = limit_of(answer));
            for at in set_bits(scene.sift(casts, &limits)).take_while(|&at| at < casts.len()) {
                answers[at] = revise(&casts[at], answers[at]);
            }
        }
    });
}

/// As [`Geometry::for_each_along`], with the course first.
fn for_each_target_along<S: Geometry + ?Sized>(scene: &S, cast: &Cast, mut visit: impl FnMut(Target<'_>) -> f32) {
    let limit = visit(Target::Mesh(scene.course_mesh().into()));
    scene.for_each_along(cast, limit, visit);
}

#[inline(always)]
fn distance_to<P>(hit: &Option<Hit<P>>) -> f32 {
    hit.as_ref().map_or(f32::INFINITY, |hit| hit.distance)
}

/// The nearer hit is first. A tie goes to the course, then to objects and then to bodies, each by its index.
fn order(hit: &Hit<ObstacleId>, other: &Hit<ObstacleId>) -> Ordering {
    let rank = |id: ObstacleId| (id.priority != Priority::Course, id.priority == Priority::Body, id.owner);
    // Adding zero turns -0 into 0.
    (hit.distance + 0.0).total_cmp(&(other.distance + 0.0)).then_with(|| rank(hit.with).cmp(&rank(other.with)))
}

fn is_before(hit: &Hit<ObstacleId>, other: &Option<Hit<ObstacleId>>) -> bool {
    other.as_ref().is_none_or(|other| order(hit, other).is_lt())
}

fn valid(shape: Capsule) -> Option<DCapsule> {
    shape.is_valid().then(|| shape.into())
}
