//! What a step reports.

use kcol_source::Mask;

use crate::{BodyId, ObjectId};

/// One prism or hitbox in a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Part {
    /// A prism of the course.
    Course {
        /// Its index.
        prism: u32,
    },
    /// A prism of a mesh object.
    Object {
        /// The object.
        id: ObjectId,
        /// The prism's index in the object's mesh.
        prism: u32,
    },
    /// A hitbox of a body.
    Body {
        /// The body.
        id: BodyId,
        /// The hitbox's index in the body's shape.
        hitbox: u32,
    },
}

/// A body's contact with something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Touch {
    /// What it touched.
    pub with: Part,
    /// Which of its own hitboxes touched it.
    pub hitbox: u32,
    /// How far the hitbox would have gone in along the normal. It is 0 if it only rests there.
    pub depth: f32,
    /// The unit direction in which the body is pushed.
    pub normal: [f32; 3],
    /// The prism's attribute, or 0 for a body.
    pub attribute: u16,
}

/// What a step did to one body.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// What was added to its position: by being carried, pushed out and stopped.
    pub push: [f32; 3],
    /// What was added to its velocity.
    pub velocity_change: [f32; 3],
    /// The type of every prism that it touched.
    pub types: Mask,
    /// The deepest contact with a floor, or with a body that holds it up.
    pub floor: Option<Touch>,
    /// The deepest contact with a wall.
    pub wall: Option<Touch>,
    /// The velocity, where the body is, of the object that it stands on, or zero.
    pub floor_velocity: [f32; 3],
    /// Whether it is left overlapping a mesh or a body, because there was no room for it.
    pub squeezed: bool,
    /// Its contacts in the order found: one for each hitbox and prism that touched, and one for each other body.
    pub contacts: Vec<Touch>,
}

impl Outcome {
    /// Whether it stands on something.
    pub fn is_grounded(&self) -> bool {
        self.floor.is_some()
    }

    pub(crate) fn clear(&mut self) {
        self.contacts.clear();
        *self = Self { contacts: std::mem::take(&mut self.contacts), ..Self::default() };
    }
}

impl Default for Outcome {
    /// The outcome of a body that touched nothing.
    fn default() -> Self {
        Self {
            push: [0.0; 3],
            velocity_change: [0.0; 3],
            types: Mask::NONE,
            floor: None,
            wall: None,
            floor_velocity: [0.0; 3],
            squeezed: false,
            contacts: Vec::new(),
        }
    }
}

/// Keeps the deeper of two contacts, and returns whether that is the new one. The first wins a tie.
#[inline]
pub(crate) fn keep_deepest(deepest: &mut Option<Touch>, touch: Touch) -> bool {
    let is_deeper = deepest.is_none_or(|deepest| touch.depth > deepest.depth);
    if is_deeper {
        *deepest = Some(touch);
    }
    is_deeper
}

/// A body has entered or left a trigger. Each entry is followed by exactly one exit.
///
/// ```
/// use kcol::Mesh;
/// use kcol::world::{Body, Event, Kind, Shape, World};
///
/// let mut world = World::new(Mesh::from_triangles(&[], &[])?);
/// let ball = Shape::ball(10.0)?;
/// let trigger = world.add_body(Body::new(&ball, [0.0; 3]));
/// let body = world.add_body(Body::new(&ball, [5.0; 3]));
/// world[trigger].kind = Kind::Trigger;
///
/// assert_eq!(world.step().events, [Event::Enter { trigger, body }]);
/// assert_eq!(world.step().events, []);
/// world.remove_body(body);
/// assert_eq!(world.step().events, [Event::Exit { trigger, body }]);
/// # Ok::<(), kcol::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Event {
    /// The body touches the trigger, and did not in the step before.
    Enter {
        /// The trigger.
        trigger: BodyId,
        /// The body.
        body: BodyId,
    },
    /// The body no longer touches the trigger, or one of them has been removed.
    Exit {
        /// The trigger.
        trigger: BodyId,
        /// The body.
        body: BodyId,
    },
}

/// What happened in one step.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The exits from triggers and then the entries, each in order of trigger and body.
    pub events: Vec<Event>,
    /// The number of contacts, over all bodies.
    pub contacts: usize,
    /// The number of pairs of bodies whose boxes overlapped.
    pub pairs: usize,
    /// How many legs of the bodies' moves reused the prisms that had been gathered before.
    pub cache_hits: u64,
    /// How many had to look them up.
    pub cache_misses: u64,
}

/// A part of a step, for [`World::step_with`](crate::World::step_with).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// Bodies against the course and the mesh objects.
    Meshes,
    /// Finding the pairs of bodies.
    Broad,
    /// Bodies against bodies.
    Bodies,
}
