//! Bodies: what the caller sets, and what the world remembers of each.

use std::array::from_fn;
use std::sync::Arc;

use kcol_broad::{Bounds, BroadPhase, Handle, Layers};
use kcol_math::{Mat3, Sphere, Vec3};
use kcol_query::PrismCache;
use kcol_source::{Error, Mask, Result};
use slotmap::DefaultKey;

use crate::object::{EMPTY_BOUNDS, NO_ROTATION, rotation_matrix};
use crate::{ObjectId, Outcome};

/// The smallest [`BodyEntry::skin`], as a fraction of the largest hitbox's radius.
const MIN_SKIN: f32 = 1.0 / 16.0;

/// Names a body in a [`World`](crate::World). It never names another, even after that body is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId(pub(crate) DefaultKey);

/// A body's hitboxes: spheres around its origin. Cloning it is cheap.
///
/// Put the origin near the middle. The broad phase bounds a body by a cube around it that no rotation changes.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    hitboxes: Arc<[Sphere]>,
    /// The radius of the smallest sphere around the origin that holds every hitbox.
    pub(crate) bounding_radius: f32,
    pub(crate) largest_radius: f32,
}

impl Shape {
    /// A shape of one or more spheres, each finite and with a radius above 0.
    pub fn new(hitboxes: &[Sphere]) -> Result<Self> {
        if hitboxes.is_empty() {
            return Err(Error::bad_input("a shape has no hitboxes; give it at least one"));
        }
        if let Some(index) = hitboxes.iter().position(|hitbox| !hitbox.is_valid() || hitbox.radius == 0.0) {
            let Sphere { center, radius } = hitboxes[index];
            return Err(Error::bad_input(format!(
                "hitbox {index} has centre {center:?} and radius {radius}; make both finite, and the radius more than 0"
            )));
        }
        let greatest = |measure: fn(&Sphere) -> f32| hitboxes.iter().map(measure).fold(0.0, f32::max);
        Ok(Self {
            hitboxes: hitboxes.into(),
            bounding_radius: greatest(|hitbox| Vec3::from(hitbox.center).length() + hitbox.radius),
            largest_radius: greatest(|hitbox| hitbox.radius),
        })
    }

    /// One sphere around the origin.
    pub fn ball(radius: f32) -> Result<Self> {
        Self::new(&[Sphere::new([0.0; 3], radius)])
    }

    /// The hitboxes, in the order given. Contacts name them by their index here.
    pub fn hitboxes(&self) -> &[Sphere] {
        &self.hitboxes
    }
}

/// How a body takes part in collisions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// It collides with everything.
    #[default]
    Solid,
    /// It collides with the course and objects, passes through other bodies, and still sets off triggers.
    Ghost,
    /// It collides with nothing, and reports the bodies that enter and leave it as [`Event`](crate::Event)s.
    Trigger,
}

/// How a body gets from where the last step left it to where it has been put.
///
/// Against other bodies, a stepped or swept body is tested along the straight line from its start to its end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Motion {
    /// It is tested only where it ends up, as in KCol. It can pass through a face if it moves further in one step
    /// than its diameter, or its radius plus the mesh's thickness if that is more.
    #[default]
    Discrete,
    /// It is tested along the way, each time that it has moved by the radius of its largest hitbox, up to 1,024 times.
    Stepped,
    /// Its hitboxes are swept, so it passes through nothing at any speed. A step ends early after 256 hits.
    Swept,
}

/// Something made of spheres, such as a kart or an item. Any field may be changed between steps.
///
/// A body whose position is not finite touches nothing, and starts afresh wherever it is put next.
///
/// ```
/// use kcol::world::{Body, Motion, Shape};
///
/// let mut shell = Body::new(&Shape::ball(40.0)?, [0.0, 40.0, 0.0]);
/// shell.motion = Motion::Swept;
/// shell.bounce = 1.0;
/// # Ok::<(), kcol::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// Its hitboxes.
    pub shape: Shape,
    /// Where its origin is. A step takes a change as a move from where the last step left it, and corrects it.
    pub position: [f32; 3],
    /// Its rotation, as a quaternion x, y, z, w. A step never changes it.
    pub rotation: [f32; 4],
    /// Its velocity in any unit of time, relative to the object that carries it. A step corrects it, and never moves
    /// the body by it.
    pub velocity: [f32; 3],
    /// Its mass, which decides how far it gives way to another body: 1 by default.
    /// Other bodies cannot move one of infinite mass.
    pub mass: f32,
    /// Its restitution: the fraction of its closing speed that a hit gives back,
    /// from 0 (the default) to 1. Two bodies use the greater of theirs.
    /// A body that is already grounded does not bounce on a floor.
    pub bounce: f32,
    /// The types of prism that it touches: all by default. Only the solid ones among them push it.
    pub mask: Mask,
    /// The bodies and objects that it collides with: all by default.
    pub layers: Layers,
    /// Solid, ghost or trigger.
    pub kind: Kind,
    /// Discrete, stepped or swept.
    pub motion: Motion,
}

impl Body {
    /// A solid, discrete body at rest.
    pub fn new(shape: &Shape, position: impl Into<[f32; 3]>) -> Self {
        Self {
            shape: shape.clone(),
            position: position.into(),
            rotation: NO_ROTATION,
            velocity: [0.0; 3],
            mass: 1.0,
            bounce: 0.0,
            mask: Mask::ALL,
            layers: Layers::ALL,
            kind: Kind::Solid,
            motion: Motion::Discrete,
        }
    }
}

/// A body, and what its world keeps for it.
pub(crate) struct BodyEntry {
    pub body: Body,
    pub outcome: Outcome,
    /// Its box in the broad phase.
    pub proxy: Handle,
    pub cache: PrismCache,
    /// The cache's hits and misses when they were last reported.
    pub cache_counts: [u64; 2],
    /// Its position so far in the step. `body.position` is the goal until the step ends.
    pub position: Vec3,
    pub rotation: Mat3,
    /// Its hitboxes in world space.
    pub hitboxes: Vec<Sphere>,
    pub velocity: Vec3,
    /// Where it was when the step began.
    pub start: Vec3,
    /// The object that it stands on, directly or on top of other bodies.
    pub carrier: Option<ObjectId>,
    pub was_grounded: bool,
    /// The course's prism that it stood on after the last step, and with which hitbox.
    pub last_floor: Option<(u32, u32)>,
    /// Whether it has been tested against the objects since they last moved.
    pub has_tested_objects: bool,
    /// The shape and mask with which it overlapped nothing solid, if it has only been swept since.
    pub overlap_free_with: Option<(Shape, Mask)>,
    /// Whether it is in the [`MeshCollider`](crate::mesh_collider::MeshCollider)'s queue.
    pub is_queued: bool,
    /// How far other bodies have pushed it in this step.
    pub correction: Vec3,
}

impl BodyEntry {
    pub fn new(body: Body, proxy: Handle) -> Self {
        let mut entry = Self {
            body,
            outcome: Outcome::default(),
            proxy,
            cache: PrismCache::default(),
            cache_counts: [0; 2],
            position: Vec3::ZERO,
            rotation: Mat3::IDENTITY,
            hitboxes: Vec::new(),
            velocity: Vec3::ZERO,
            start: Vec3::ZERO,
            carrier: None,
            was_grounded: false,
            last_floor: None,
            has_tested_objects: false,
            overlap_free_with: None,
            is_queued: false,
            correction: Vec3::ZERO,
        };
        entry.reset();
        entry
    }

    /// Puts the body where the caller says, and forgets its contacts.
    pub fn reset(&mut self) {
        self.outcome.clear();
        self.carrier = None;
        self.overlap_free_with = None;
        self.start = self.body.position.into();
        self.rotation = rotation_matrix(self.body.rotation);
        self.place(self.start);
    }

    /// Sets the position, and transforms the hitboxes to world space.
    pub fn place(&mut self, position: Vec3) {
        // Padded to four components, so that the compiler transforms each hitbox in one SIMD vector.
        let [origin, x_axis, y_axis, z_axis] =
            [position, self.rotation.x_axis, self.rotation.y_axis, self.rotation.z_axis]
                .map(|v| v.extend(0.0).to_array());
        let placed = |&Sphere { center: [x, y, z], radius }: &Sphere| {
            let center: [f32; 4] = from_fn(|i| origin[i] + (x_axis[i] * x + y_axis[i] * y + z_axis[i] * z));
            Sphere { radius, ..bytemuck::cast(center) }
        };
        self.position = position;
        self.hitboxes.clear();
        self.hitboxes.extend(self.body.shape.hitboxes().iter().map(placed));
    }

    /// Moves the body without rotating its hitboxes again.
    pub fn translate(&mut self, by: Vec3) {
        self.position += by;
        self.hitboxes.iter_mut().for_each(|hitbox| hitbox.center = (Vec3::from(hitbox.center) + by).into());
    }

    /// The body's bounce, clamped to 0 to 1. NaN gives 0.
    pub fn bounce(&self) -> f32 {
        if self.body.bounce > 0.0 { self.body.bounce.min(1.0) } else { 0.0 }
    }

    /// Whether other bodies are tested against its whole move, rather than the end of it.
    pub fn is_continuous(&self) -> bool {
        self.body.motion != Motion::Discrete
    }

    /// The gap within which another body gets a speculative contact, so that a correction cannot push this one into it.
    /// A falling body can be pushed back by as much as it fell, so its skin grows by that distance.
    pub fn skin(&self) -> f32 {
        let radius = self.body.shape.largest_radius;
        let fall = if self.outcome.is_grounded() { 0.0 } else { self.position.distance(self.start).min(radius) };
        MIN_SKIN * radius + fall
    }

    /// A sphere that holds every hitbox, however the body is turned.
    pub fn bounding_sphere(&self) -> Sphere {
        Sphere::new(self.position, self.body.shape.bounding_radius)
    }

    /// A box that holds the body wherever it is between `from` and `to`, however it is turned.
    pub fn bounds(&self, from: Vec3, to: Vec3) -> Bounds {
        let radius = self.body.shape.bounding_radius + self.skin();
        Bounds::new(to.min(from) - radius, to.max(from) + radius)
    }

    /// Brings its box in the broad phase up to date.
    pub fn update_proxy(&self, broad: &mut BroadPhase) {
        let from = if self.is_continuous() { self.start } else { self.position };
        // No query can find a body that is on no layer. An empty box keeps it from slowing the broad phase.
        let bounds = if self.body.layers.on == 0 { EMPTY_BOUNDS } else { self.bounds(from, self.position) };
        broad.set_bounds(self.proxy, bounds);
        broad.set_layers(self.proxy, self.body.layers);
    }
}
