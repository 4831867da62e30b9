//! Rays and sweeps against a whole world.

use kcol_broad::Bounds;
use kcol_math::Aabb;
use kcol_query::{Cast, MIN_CASTS_PER_TASK};
use kcol_threads::{Borrowed, ScratchSlot};

use crate::body_entry::BodyEntry;
use crate::path_bounds::PathBounds;
use crate::static_geometry::MeshInstance;
use crate::{BodyId, Kind, Part, World};

/// What a query may find besides the course. It never finds a trigger.
///
/// ```
/// use kcol::world::{Body, Part, Shape, Targets, World};
/// use kcol::{Cast, Mesh};
///
/// let mut world = World::new(Mesh::from_triangles(&[], &[])?);
/// let ball = Shape::ball(10.0)?;
/// let me = world.add_body(Body::new(&ball, [0.0; 3]));
/// let rival = world.add_body(Body::new(&ball, [60.0, 0.0, 0.0]));
///
/// let sight = Cast::ray([-5.0, 0.0, 0.0], [95.0, 0.0, 0.0]);
/// let hit = world.cast(sight, Targets::ALL.except(me)).expect("the rival is in the way");
/// assert_eq!((hit.with, hit.t), (Part::Body { id: rival, hitbox: 0 }, 0.55));
/// assert!(!world.is_blocked(sight, Targets::MESHES));
/// # Ok::<(), kcol::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Targets {
    objects: u32,
    bodies: u32,
    except: Option<BodyId>,
}

impl Targets {
    /// Every object and body.
    pub const ALL: Self = Self::on_layers(u32::MAX, u32::MAX);
    /// Every object, and no body.
    pub const MESHES: Self = Self::on_layers(u32::MAX, 0);

    /// The objects that are on a layer in `objects`, and the bodies that are on one in `bodies`.
    pub const fn on_layers(objects: u32, bodies: u32) -> Self {
        Self { objects, bodies, except: None }
    }

    /// Leaves out one body, such as the one that is looking.
    pub const fn except(self, body: BodyId) -> Self {
        Self { except: Some(body), ..self }
    }
}

/// Where a cast hits something in a world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// What it hits.
    pub with: Part,
    /// The time of impact, as a fraction of the cast's length from 0 to 1. It is 0 if the cast is infinite.
    pub t: f32,
    /// How far the ray, or the sphere's centre, has gone by then. In a [`Slide`](crate::Slide) it is 0.
    pub distance: f32,
    /// The point touched.
    pub point: [f32; 3],
    /// The direction from that point to the sphere's centre. For a ray, it is the normal of what was hit.
    pub normal: [f32; 3],
    /// The prism's attribute, or 0 for a body.
    pub attribute: u16,
}

impl Hit {
    pub(crate) fn new(with: Part, hit: kcol_query::Hit) -> Self {
        let kcol_query::Hit { t, distance, point, normal, attribute, .. } = hit;
        Self { with, t, distance, point, normal, attribute }
    }

    /// What the hits of `cast` are ordered by: the measure that it was given in.
    pub(crate) fn sort_key(&self, cast: &Cast) -> f32 {
        if cast.along().is_some() { self.distance } else { self.t }
    }

    pub(crate) fn is_before(&self, other: Option<Self>, cast: &Cast) -> bool {
        other.is_none_or(|other| self.sort_key(cast) < other.sort_key(cast))
    }
}

/// Casts see each body and object where the last step left it, or where it was added or teleported since.
impl World {
    /// The first thing that a ray or a moving sphere hits. The cast's mask of types applies to every mesh.
    pub fn cast(&self, cast: Cast, targets: Targets) -> Option<Hit> {
        let mut first: Option<Hit> = None;
        self.for_each_target_along(cast, targets, |target| {
            first = target.cast(cast).filter(|hit| hit.is_before(first, &cast)).or(first);
        });
        first
    }

    /// Whether [`Self::cast`] would hit anything. This is faster, and is all that a line of sight needs.
    pub fn is_blocked(&self, cast: Cast, targets: Targets) -> bool {
        let mut is_blocked = false;
        self.for_each_target_along(cast, targets, |target| is_blocked = is_blocked || target.blocks(cast));
        is_blocked
    }

    /// Replaces `hits` with what [`Self::cast`] gives for each cast. A large batch runs on rayon's current pool.
    pub fn cast_batch(&self, casts: &[Cast], targets: Targets, hits: &mut Vec<Option<Hit>>) {
        kcol_threads::map_into(casts, MIN_CASTS_PER_TASK, hits, |&cast| self.cast(cast, targets));
    }

    /// Replaces `blocked` with what [`Self::is_blocked`] gives for each cast, as [`Self::cast_batch`] does.
    pub fn is_blocked_batch(&self, casts: &[Cast], targets: Targets, blocked: &mut Vec<bool>) {
        kcol_threads::map_into(casts, MIN_CASTS_PER_TASK, blocked, |&cast| self.is_blocked(cast, targets));
    }

    /// Visits the course, then the objects near `bounds`, then the bodies.
    pub(crate) fn for_each_target(&self, bounds: Bounds, targets: Targets, visit: impl FnMut(Target<'_>)) {
        self.for_each_target_where(bounds, |_| true, targets, visit);
    }

    /// As [`Self::for_each_target`], for what is near a cast's path.
    pub(crate) fn for_each_target_along(&self, cast: Cast, targets: Targets, visit: impl FnMut(Target<'_>)) {
        let path = PathBounds::of(cast);
        self.for_each_target_where(path.bounds, |other| path.may_meet(other), targets, visit);
    }

    fn for_each_target_where(
        &self,
        bounds: Bounds,
        may_meet: impl Fn(Aabb) -> bool,
        targets: Targets,
        mut visit: impl FnMut(Target<'_>),
    ) {
        thread_local!(static NEAR: ScratchSlot<Vec<u32>> = const { ScratchSlot::new(None) });
        let mut near = Borrowed::from_slot(&NEAR);
        self.geometry.objects_on(bounds, targets.objects, &mut near, &may_meet);
        self.geometry.instances(&near).for_each(|instance| visit(Target::Mesh(instance)));
        if targets.bodies != 0 {
            self.bodies.broad.in_box_where(bounds, targets.bodies, &mut near, &may_meet);
            let (keys, entries) = self.bodies.as_slices();
            for (id, entry) in near.iter().map(|&index| (BodyId(keys[index as usize]), &entries[index as usize])) {
                if entry.body.kind != Kind::Trigger && Some(id) != targets.except {
                    visit(Target::Body(id, entry));
                }
            }
        }
    }
}

/// One thing that a cast is tested against.
pub(crate) enum Target<'a> {
    Mesh(MeshInstance<'a>),
    Body(BodyId, &'a BodyEntry),
}

impl Target<'_> {
    fn cast(&self, cast: Cast) -> Option<Hit> {
        match *self {
            Self::Mesh(instance) => instance.cast(cast),
            Self::Body(id, entry) => {
                hitbox_hits(cast, id, entry).min_by(|a, b| a.sort_key(&cast).total_cmp(&b.sort_key(&cast)))
            }
        }
    }

    fn blocks(&self, cast: Cast) -> bool {
        match self {
            Self::Mesh(instance) => instance.mesh.is_blocked(instance.cast_to_local(cast)),
            Self::Body(..) => self.cast(cast).is_some(),
        }
    }
}

/// A hit for each of a body's hitboxes that the cast meets.
pub(crate) fn hitbox_hits(cast: Cast, id: BodyId, entry: &BodyEntry) -> impl Iterator<Item = Hit> {
    let hit = move |(hitbox, &sphere)| Some(Hit::new(Part::Body { id, hitbox }, cast.hit_sphere(sphere)?));
    (0..).zip(&entry.hitboxes).filter_map(hit)
}

impl MeshInstance<'_> {
    /// `cast` in the mesh's local space.
    pub fn cast_to_local(&self, cast: Cast) -> Cast {
        let Some((_, entry)) = self.object else { return cast };
        let pose = entry.pose;
        let sphere = pose.sphere_to_local(cast.sphere());
        match cast.along() {
            Some((direction, length)) => {
                cast.redirected_along(sphere, pose.rotation.transpose() * direction, length / pose.scale)
            }
            None => cast.redirected(sphere, pose.to_local(cast.end().into())),
        }
    }

    /// A hit on the mesh, in world space.
    pub fn hit_to_world(&self, mut hit: kcol_query::Hit) -> Hit {
        if let Some((_, entry)) = self.object {
            hit = entry.pose.hit_to_world(hit);
            hit.distance *= entry.pose.scale;
        }
        Hit::new(self.part(hit.prism), hit)
    }

    pub fn cast(&self, cast: Cast) -> Option<Hit> {
        Some(self.hit_to_world(self.mesh.cast(self.cast_to_local(cast))?))
    }
}
