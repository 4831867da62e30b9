//! Pushes overlapping bodies apart, and passes velocity between them.

use kcol_math::Vec3;
use slotmap::DefaultKey;

use crate::body_entry::BodyEntry;
use crate::body_pair::BodyPair;
use crate::outcome::keep_deepest;
use crate::{BodyId, Part, Touch};

/// The number of passes over the constraints. More would separate a crowd sooner; a stack needs only one.
const ITERATIONS: usize = 3;
/// A body rests on another if their contact normal is within 45 degrees of the normal of the lower one's floor.
const RESTING_COS: f32 = std::f32::consts::FRAC_1_SQRT_2;
/// A body that overlaps another by more than this many of its radii is squeezed.
const MAX_OVERLAP: f32 = 1.0 / 256.0;
/// A smaller mass, or one that is NaN, counts as this.
const MIN_MASS: f32 = 1e-30;

/// A Gauss-Seidel solver: it resolves contacts one after another, on one thread, so each sees the corrections before
/// it.
///
/// Stacks use shock propagation. A supported body is not moved by one that rests on it, and those contacts are solved
/// from the ground up. One pass then separates a whole stack, where sharing each correction would let it sink and
/// bounce.
#[derive(Default)]
pub(crate) struct Solver {
    /// The constraints that move both bodies, followed by the resting ones from the ground up.
    constraints: Vec<Constraint>,
    /// Scratch space for sorting the resting constraints.
    resting: Vec<Constraint>,
    bodies: Vec<SolverBody>,
}

/// Keeps two bodies from overlapping.
#[derive(Clone, Copy)]
struct Constraint {
    pair: BodyPair,
    /// Whether the first body rests on the second.
    is_resting: bool,
    /// The depth in the first pass that found the bodies overlapping, or 0 if none has.
    reported_depth: f32,
}

/// The few fields of a body that the solver needs, copied so that a crowd fits in the processor's cache.
#[derive(Clone, Copy)]
struct SolverBody {
    correction: Vec3,
    velocity: Vec3,
    /// The normal of the floor that supports it, directly or through other bodies, or else zero.
    up: Vec3,
    inverse_mass: f32,
    bounce: f32,
    was_supported: bool,
}

impl Solver {
    /// Sets each body's `correction`, corrects its velocity, and adds its contacts with bodies to its outcome.
    pub fn solve(&mut self, pairs: impl Iterator<Item = BodyPair>, keys: &[DefaultKey], entries: &mut [BodyEntry]) {
        self.constraints.clear();
        self.constraints.extend(pairs.map(|pair| Constraint { pair, is_resting: false, reported_depth: 0.0 }));
        if self.constraints.is_empty() {
            return;
        }
        self.bodies.clear();
        self.bodies.extend(entries.iter().map(SolverBody::new));
        self.order_stacks();
        for _ in 0..ITERATIONS {
            for constraint in &mut self.constraints {
                constraint.solve(&mut self.bodies);
            }
        }
        for constraint in self.constraints.iter().filter(|constraint| constraint.reported_depth > 0.0) {
            constraint.report(keys, entries);
        }
        for (entry, body) in entries.iter_mut().zip(&self.bodies) {
            entry.state.correction = body.correction;
            entry.state.velocity = body.velocity;
        }
    }

    /// Marks the bodies that still overlap another, once each `correction` is what the meshes allowed of it.
    pub fn mark_squeezed(&self, entries: &mut [BodyEntry]) {
        for Constraint { pair, .. } in &self.constraints {
            let [a, b] = entries.get_disjoint_mut(pair.bodies.map(|body| body as usize)).expect("a pair is two bodies");
            let depth = pair.depth - (a.state.correction - b.state.correction).dot(pair.normal);
            for entry in [a, b] {
                entry.outcome.squeezed |= depth > MAX_OVERLAP * entry.body.shape.smallest_radius;
            }
        }
    }

    /// Moves the resting constraints to the end. Each pass finds the bodies that rest on those found before.
    fn order_stacks(&mut self) {
        loop {
            let count_before = self.resting.len();
            self.resting
                .extend(self.constraints.extract_if(.., |constraint| constraint.mark_if_resting(&mut self.bodies)));
            if self.resting.len() == count_before {
                break;
            }
        }
        self.constraints.append(&mut self.resting);
    }
}

impl SolverBody {
    fn new(entry: &BodyEntry) -> Self {
        Self {
            correction: Vec3::ZERO,
            velocity: entry.state.velocity,
            up: entry.outcome.floor.map_or(Vec3::ZERO, |floor| floor.normal.into()),
            inverse_mass: 1.0 / entry.body.mass.max(MIN_MASS),
            bounce: entry.bounce(),
            was_supported: entry.state.was_supported,
        }
    }

    /// Whether `upper`, which this body pushes along `normal`, rests on it.
    fn supports(&self, upper: &Self, normal: Vec3) -> bool {
        normal.dot(self.up) > RESTING_COS && upper.inverse_mass > 0.0
    }
}

impl Constraint {
    /// Returns whether one body rests on the other. If so, it becomes the pair's first, and counts as supported.
    fn mark_if_resting(&mut self, bodies: &mut [SolverBody]) -> bool {
        let pair = &mut self.pair;
        let [a, b] = pair.bodies.map(|body| &bodies[body as usize]);
        if a.supports(b, -pair.normal) {
            pair.bodies.reverse();
            pair.hitboxes.reverse();
            pair.normal = -pair.normal;
        } else if !b.supports(a, pair.normal) {
            return false;
        }
        let [upper, lower] = pair.bodies.map(|body| body as usize);
        bodies[upper].up = bodies[lower].up;
        self.is_resting = true;
        true
    }

    fn solve(&mut self, bodies: &mut [SolverBody]) {
        let normal = self.pair.normal;
        let [a, b] = bodies.get_disjoint_mut(self.pair.bodies.map(|body| body as usize)).expect("a pair is two bodies");
        let depth = self.pair.depth - (a.correction - b.correction).dot(normal);
        if depth <= 0.0 {
            return;
        }
        if self.reported_depth == 0.0 {
            self.reported_depth = depth;
        }
        let share_of_a = if self.is_resting { 1.0 } else { a.inverse_mass / (a.inverse_mass + b.inverse_mass) };
        // Both masses are infinite, so neither body moves.
        if share_of_a.is_nan() {
            return;
        }
        let to_a = normal * share_of_a;
        let to_b = normal * (share_of_a - 1.0);
        a.correction += to_a * depth;
        b.correction += to_b * depth;
        let closing_speed = (b.velocity - a.velocity).dot(normal);
        // A velocity that is not finite must not be passed on to other bodies.
        if closing_speed > 0.0 && closing_speed.is_finite() {
            let bounce = if self.is_resting && a.was_supported { 0.0 } else { a.bounce.max(b.bounce) };
            let speed_change = closing_speed * (1.0 + bounce);
            a.velocity += to_a * speed_change;
            b.velocity += to_b * speed_change;
        }
    }

    /// Adds the contact to both bodies' outcomes.
    fn report(&self, keys: &[DefaultKey], entries: &mut [BodyEntry]) {
        let BodyPair { bodies, hitboxes, normal, .. } = self.pair;
        let [first, second] = bodies.map(|body| body as usize);
        let points = self.pair.points(entries);
        let touch = |side: usize, normal: Vec3| Touch {
            with: Part::Body { id: BodyId(keys[bodies[1 - side] as usize]), hitbox: hitboxes[1 - side] },
            hitbox: hitboxes[side],
            depth: self.reported_depth,
            point: points[1 - side].into(),
            normal: normal.into(),
            attribute: 0,
        };
        entries[first].outcome.contacts.push(touch(0, normal));
        entries[second].outcome.contacts.push(touch(1, -normal));
        if self.is_resting && keep_deepest(&mut entries[first].outcome.floor, touch(0, normal)) {
            entries[first].state.carrier = entries[second].state.carrier;
        }
    }
}
