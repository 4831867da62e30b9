//! Bodies: what the caller sets, and what the world remembers of each.

use std::array::from_fn;
use std::sync::Arc;

use kcol_math::{Mat3, Vec3};
use slotmap::DefaultKey;

use crate::object::{NO_ROTATION, NOWHERE, rotation_matrix};
use crate::{ObjectId, Outcome};
use kcol_broad::{Bounds, BroadPhase, Handle, Layers};
use kcol_math::Sphere;
use kcol_query::PrismCache;
use kcol_source::{Error, Mask, Result};

/// The least [`Entry::skin`], as a share of the radius.
const SKIN: f32 = 1.0 / 16.0;

/// Names a body in a [`World`](crate::World). It never names another, even after that body is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId(pub(crate) DefaultKey);

/// A body's hitboxes: spheres around its origin. Cloning it is cheap.
///
/// Put the origin near the middle. The broad phase bounds a body by a cube around it that no rotation changes.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    hitboxes: Arc<[Sphere]>,
    /// How far from the origin any hitbox reaches.
    pub(crate) reach: f32,
    pub(crate) largest_radius: f32,
}

impl Shape {
    /// A shape of one or more spheres, each finite and with a radius above 0.
    pub fn new(hitboxes: &[Sphere]) -> Result<Self> {
        if hitboxes.is_empty() {
            return Err(Error::bad_input("a shape has no hitboxes; give it at least one"));
        }
        if let Some(at) = hitboxes.iter().position(|hitbox| !hitbox.is_valid() || hitbox.radius == 0.0) {
            let Sphere { center, radius } = hitboxes[at];
            return Err(Error::bad_input(format!(
                "hitbox {at} has centre {center:?} and radius {radius}; make both finite, and the radius more than 0"
            )));
        }
        let greatest = |measure: fn(&Sphere) -> f32| hitboxes.iter().map(measure).fold(0.0, f32::max);
        Ok(Self {
            hitboxes: hitboxes.into(),
            reach: greatest(|hitbox| Vec3::from(hitbox.center).length() + hitbox.radius),
            largest_radius: greatest(|hitbox| hitbox.radius),
        })
    }

    /// One sphere around the origin.
    pub fn ball(radius: f32) -> Result<Self> {
        Self::new(&[Sphere::new([0.0; 3], radius)])
    }

    /// The hitboxes, in the order that numbers them.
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
    /// Its share in a bump: 1 by default. Other bodies cannot move one of infinite mass.
    pub mass: f32,
    /// The share of its closing speed that a hit gives back, from 0 (the default) to 1. Two bodies use the greater of
    /// theirs. A body that is already grounded does not bounce on a floor.
    pub bounce: f32,
    /// The types of prism that it touches: all by default. Only the solid ones among them push it.
    pub mask: Mask,
    /// The bodies and objects that it meets: all by default.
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

/// A body in a world.
pub(crate) struct Entry {
    pub body: Body,
    pub outcome: Outcome,
    pub handle: Handle,
    pub cache: PrismCache,
    /// Its hits and misses when they were last reported.
    pub cache_counts: [u64; 2],
    /// Where the body has got to, how it is turned, and where that puts its hitboxes.
    pub position: Vec3,
    pub rotation: Mat3,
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
    pub has_met_objects: bool,
    /// The shape and mask with which it overlapped nothing solid, if it has only been swept since.
    pub clear_as: Option<(Shape, Mask)>,
    /// Whether it has been put in a batch that is not yet tested.
    pub is_waiting: bool,
    /// How far other bodies have pushed it in this step.
    pub shove: Vec3,
}

impl Entry {
    pub fn new(body: Body, handle: Handle) -> Self {
        let mut entry = Self {
            body,
            outcome: Outcome::default(),
            handle,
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
            has_met_objects: false,
            clear_as: None,
            is_waiting: false,
            shove: Vec3::ZERO,
        };
        entry.start_afresh();
        entry
    }

    /// Takes the body to be where the caller says, having touched nothing.
    pub fn start_afresh(&mut self) {
        self.outcome.clear();
        (self.carrier, self.clear_as) = (None, None);
        self.start = self.body.position.into();
        self.rotation = rotation_matrix(self.body.rotation);
        self.place(self.start);
    }

    pub fn place(&mut self, position: Vec3) {
        // Four wide, so that the compiler does each hitbox in one vector.
        let [origin, x_axis, y_axis, z_axis] =
            [position, self.rotation.x_axis, self.rotation.y_axis, self.rotation.z_axis]
                .map(|v| v.extend(0.0).to_array());
        let placed = |&Sphere { center: [x, y, z], radius }: &Sphere| {
            let center: [f32; 4] = from_fn(|at| origin[at] + (x_axis[at] * x + y_axis[at] * y + z_axis[at] * z));
            Sphere { radius, ..bytemuck::cast(center) }
        };
        self.position = position;
        self.hitboxes.clear();
        self.hitboxes.extend(self.body.shape.hitboxes().iter().map(placed));
    }

    /// Moves the body without turning its hitboxes again.
    pub fn shift(&mut self, by: Vec3) {
        self.position += by;
        self.hitboxes.iter_mut().for_each(|hitbox| hitbox.center = (Vec3::from(hitbox.center) + by).into());
    }

    /// The body's bounce, brought within 0 to 1.
    pub fn bounce(&self) -> f32 {
        if self.body.bounce > 0.0 { self.body.bounce.min(1.0) } else { 0.0 }
    }

    /// Whether other bodies are tested against its whole move, rather than the end of it.
    pub fn sweeps(&self) -> bool {
        self.body.motion != Motion::Discrete
    }

    /// How near another body counts as a neighbour, so that pushing this one cannot bury it in that one. A body that
    /// falls can be pushed back by as much as it fell.
    pub fn skin(&self) -> f32 {
        let radius = self.body.shape.largest_radius;
        let fall = if self.outcome.is_grounded() { 0.0 } else { self.position.distance(self.start).min(radius) };
        SKIN * radius + fall
    }

    /// A box that holds the body wherever it is between `from` and `to`, however it is turned.
    pub fn bounds(&self, from: Vec3, to: Vec3) -> Bounds {
        let reach = self.body.shape.reach + self.skin();
        Bounds::new(to.min(from) - reach, to.max(from) + reach)
    }

    /// Brings its box in the broad phase up to date.
    pub fn file(&self, broad: &mut BroadPhase) {
        let from = if self.sweeps() { self.start } else { self.position };
        // Nothing can find a body that is on no layer, so a swarm of them need not crowd the index.
        let bounds = if self.body.layers.on == 0 { NOWHERE } else { self.bounds(from, self.position) };
        broad.set_bounds(self.handle, bounds);
        broad.set_layers(self.handle, self.body.layers);
    }
}
