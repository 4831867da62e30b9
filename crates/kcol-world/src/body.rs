//! Bodies, as the caller sets them.

use std::sync::Arc;

use kcol_broad::Layers;
use kcol_math::{Sphere, Vec3};
use kcol_source::{Error, Mask, Result};

use crate::object::NO_ROTATION;

/// A body's hitboxes: spheres around its origin. Cloning it is cheap.
///
/// Put the origin near the middle. The broad phase bounds a body by a cube around it that no rotation changes.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    hitboxes: Arc<[Sphere]>,
    /// The radius of the smallest sphere around the origin that holds every hitbox.
    pub(crate) bounding_radius: f32,
    pub(crate) largest_radius: f32,
    pub(crate) smallest_radius: f32,
    /// The most radii of its own that a hitbox moves when the body turns by a radian.
    pub(crate) leverage: f32,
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
            smallest_radius: hitboxes.iter().map(|hitbox| hitbox.radius).fold(f32::MAX, f32::min),
            leverage: greatest(|hitbox| Vec3::from(hitbox.center).length() / hitbox.radius),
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
    /// It can pass through a face if it moves further in one step than its diameter, or its radius plus the mesh's
    /// thickness if that is more. Such a move is tested only against what is near its end, so its cost is bounded.
    #[default]
    Discrete,
    /// The same as [`Self::Swept`].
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
    /// A number for the caller's own use: 0 by default.
    pub user_data: u64,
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
            user_data: 0,
        }
    }
}
