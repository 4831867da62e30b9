//! What a world remembers of a body.

use std::array::from_fn;

use kcol_broad::{Bounds, Layers};
use kcol_math::{Aabb, Mat3, Sphere, Vec3};

use crate::arena::Bounded;
use crate::character::CharacterEntry;
use crate::object::{EMPTY_BOUNDS, rotation_matrix};
use crate::{Body, Motion, ObjectId, Outcome};

/// The smallest [`BodyEntry::skin`], as a fraction of the largest hitbox's radius.
const MIN_SKIN: f32 = 1.0 / 16.0;

/// A body, and what its world keeps for it.
pub(crate) struct BodyEntry {
    pub body: Body,
    pub outcome: Outcome,
    pub state: BodyState,
    /// Its hitboxes in world space.
    pub hitboxes: Vec<Sphere>,
    /// The end of each leg of a continuous body's move, if there were several.
    pub path: Vec<Vec3>,
    pub character: Option<Box<CharacterEntry>>,
}

/// The part of a [`BodyEntry`] that is plain numbers.
#[derive(Clone, Copy, Default)]
pub(crate) struct BodyState {
    /// Its position so far in the step. `body.position` is the goal until the step ends.
    pub position: Vec3,
    /// Its rotation in this step, as the caller gave it and as a matrix.
    pub orientation: [f32; 4],
    pub rotation: Mat3,
    pub velocity: Vec3,
    /// Where it was when the step began.
    pub start: Vec3,
    /// The object that it stands on, directly or on top of other bodies.
    pub carrier: Option<ObjectId>,
    /// Whether it has been added or teleported since the last step, or the course has been replaced.
    pub is_newly_placed: bool,
    /// Whether it was grounded or wedged after the step before.
    pub was_supported: bool,
    /// See [`kcol_mover::Dynamics::is_wedged`].
    pub is_wedged: bool,
    /// How far other bodies have pushed it in this step.
    pub correction: Vec3,
    /// See [`kcol_mover::Mover::gather_counts`].
    pub gather_counts: [u64; 2],
    /// Its box in the broad phase, and the layers that the box is on and collides with.
    pub bounds: Bounds,
    layers: [u32; 2],
}

impl BodyEntry {
    pub fn new(body: Body) -> Self {
        let state = BodyState::default();
        let mut entry =
            Self { body, outcome: Outcome::default(), state, hitboxes: Vec::new(), path: Vec::new(), character: None };
        entry.reset();
        entry
    }

    /// Puts the body where the caller says, and forgets its contacts.
    pub fn reset(&mut self) {
        let Body { position, rotation: orientation, .. } = self.body;
        let rotation = rotation_matrix(orientation);
        self.state = BodyState { start: position.into(), orientation, rotation, ..BodyState::default() };
        self.state.is_newly_placed = true;
        self.outcome.clear();
        self.path.clear();
        self.place(position.into());
        self.place_character();
        self.update_bounds();
    }

    /// Sets the position, and transforms the hitboxes to world space.
    pub fn place(&mut self, position: Vec3) {
        // Padded to four components, so that the compiler transforms each hitbox in one SIMD vector.
        let [origin, x_axis, y_axis, z_axis] =
            [position, self.state.rotation.x_axis, self.state.rotation.y_axis, self.state.rotation.z_axis]
                .map(|v| v.extend(0.0).to_array());
        let placed = |&Sphere { center: [x, y, z], radius }: &Sphere| {
            let center: [f32; 4] = from_fn(|i| origin[i] + (x_axis[i] * x + y_axis[i] * y + z_axis[i] * z));
            Sphere { radius, ..bytemuck::cast(center) }
        };
        self.state.position = position;
        self.hitboxes.clear();
        self.hitboxes.extend(self.body.shape.hitboxes().iter().map(placed));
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
        let fall =
            if self.outcome.is_grounded() { 0.0 } else { self.state.position.distance(self.state.start).min(radius) };
        MIN_SKIN * radius + fall
    }

    /// A sphere that holds every hitbox, however the body is turned.
    pub fn bounding_sphere(&self) -> Sphere {
        Sphere::new(self.state.position, self.body.shape.bounding_radius)
    }

    /// A box that holds the body at each of `positions`, however it is turned.
    pub fn bounds(&self, positions: &[Vec3]) -> Bounds {
        self.bounds_around(Aabb::of_points(positions.iter().copied()))
    }

    fn bounds_around(&self, origins: Aabb) -> Bounds {
        let Aabb { min, max } = origins.grown(self.body.shape.bounding_radius + self.skin());
        Bounds::new(min, max)
    }

    /// Works out its box for the broad phase.
    pub fn update_bounds(&mut self) {
        let BodyState { start, position, .. } = self.state;
        let from = if self.is_continuous() { start } else { position };
        let origins = Aabb::of_points([from, position].into_iter().chain(self.path.iter().copied()));
        // No query can find a body that is on no layer. An empty box keeps it from slowing the broad phase.
        let is_absent = self.body.layers.on == 0 || !position.is_finite();
        self.state.bounds = if is_absent { EMPTY_BOUNDS } else { self.bounds_around(origins) };
        self.state.layers = [self.body.layers.on, self.body.layers.mask];
    }
}

impl Bounded for BodyEntry {
    fn proxy(&self) -> (Bounds, Layers) {
        let [on, mask] = self.state.layers;
        (self.state.bounds, Layers::new(on, mask))
    }
}

impl Clone for BodyEntry {
    fn clone(&self) -> Self {
        let Self { body, outcome, state, hitboxes, path, character } = self;
        Self {
            body: body.clone(),
            outcome: outcome.clone(),
            state: *state,
            hitboxes: hitboxes.clone(),
            path: path.clone(),
            character: character.clone(),
        }
    }

    /// Keeps the buffers, which a derived one would not.
    fn clone_from(&mut self, Self { body, outcome, state, hitboxes, path, character }: &Self) {
        let mut contacts = std::mem::take(&mut self.outcome.contacts);
        contacts.clone_from(&outcome.contacts);
        self.outcome = Outcome { contacts, ..*outcome };
        self.body.clone_from(body);
        self.state = *state;
        self.hitboxes.clone_from(hitboxes);
        self.path.clone_from(path);
        self.character.clone_from(character);
    }
}
