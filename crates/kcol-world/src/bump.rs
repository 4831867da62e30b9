//! Pushing bodies apart, and passing velocity between them.

use kcol_math::Vec3;
use slotmap::DefaultKey;

use crate::body::Entry;
use crate::outcome::keep_deepest;
use crate::overlap::Meeting;
use crate::{BodyId, Part, Touch};

/// How often the meetings are gone through. More would part a crowd sooner; a stack needs only one.
const PASSES: usize = 3;
/// A body rests on another if the direction from it is within 45 degrees of the floor's normal.
const RESTING_COS: f32 = std::f32::consts::FRAC_1_SQRT_2;

/// Resolves meetings one after another, on one thread, so that each sees the pushes before it.
///
/// A body that stands on something does not give way to one that rests on it. Going from the ground up, one pass then
/// sets a whole stack straight, where sharing each push would let it sink and bounce.
#[derive(Default)]
pub(crate) struct Solver {
    /// Those in which both bodies give way, and then those that hold a body up, from the ground up.
    bumps: Vec<Bump>,
    stacked: Vec<Bump>,
    movers: Vec<Mover>,
}

#[derive(Clone, Copy)]
struct Bump {
    meeting: Meeting,
    /// Whether the first body rests on the second.
    rests: bool,
    /// The overlap when it first had to be resolved, or 0.
    depth: f32,
}

/// The little that is needed of a body, so that a crowd's fit in the processor's cache.
#[derive(Clone, Copy)]
struct Mover {
    shove: Vec3,
    velocity: Vec3,
    /// The normal of the floor that holds it up, or zero.
    up: Vec3,
    inverse_mass: f32,
    bounce: f32,
    was_grounded: bool,
}

impl Solver {
    /// Sets each body's `shove`, corrects its velocity, and adds the bumps to its outcome.
    pub fn solve(&mut self, meetings: impl Iterator<Item = Meeting>, keys: &[DefaultKey], entries: &mut [Entry]) {
        self.bumps.clear();
        self.bumps.extend(meetings.map(|meeting| Bump { meeting, rests: false, depth: 0.0 }));
        if self.bumps.is_empty() {
            return;
        }
        self.movers.clear();
        self.movers.extend(entries.iter().map(Mover::of));
        self.order_stacks();
        for _ in 0..PASSES {
            self.bumps.iter_mut().for_each(|bump| bump.resolve(&mut self.movers));
        }
        for bump in self.bumps.iter().filter(|bump| bump.depth > 0.0) {
            bump.report(keys, entries);
        }
        for (entry, mover) in entries.iter_mut().zip(&self.movers) {
            (entry.shove, entry.velocity) = (mover.shove, mover.velocity);
        }
    }

    fn order_stacks(&mut self) {
        loop {
            let found = self.stacked.len();
            self.stacked.extend(self.bumps.extract_if(.., |bump| bump.find_rest(&mut self.movers)));
            if self.stacked.len() == found {
                break self.bumps.append(&mut self.stacked);
            }
        }
    }
}

impl Mover {
    fn of(entry: &Entry) -> Self {
        Self {
            shove: Vec3::ZERO,
            velocity: entry.velocity,
            up: entry.outcome.floor.map_or(Vec3::ZERO, |floor| floor.normal.into()),
            // A mass of 0, or a bad one, is as light as can be.
            inverse_mass: 1.0 / entry.body.mass.max(1e-30),
            bounce: entry.bounce(),
            was_grounded: entry.was_grounded,
        }
    }
}

impl Bump {
    /// Whether one body rests on the other. If so, that body is made the first, and counts as held up from now on.
    fn find_rest(&mut self, movers: &mut [Mover]) -> bool {
        let Meeting { bodies, hitboxes, normal, .. } = &mut self.meeting;
        let [a, b] = bodies.map(|body| &movers[body as usize]);
        let holds_up =
            |lower: &Mover, upper: &Mover, normal: Vec3| normal.dot(lower.up) > RESTING_COS && upper.inverse_mass > 0.0;
        if holds_up(a, b, -*normal) {
            bodies.reverse();
            hitboxes.reverse();
            *normal = -*normal;
        } else if !holds_up(b, a, *normal) {
            return false;
        }
        movers[bodies[0] as usize].up = movers[bodies[1] as usize].up;
        self.rests = true;
        true
    }

    fn resolve(&mut self, movers: &mut [Mover]) {
        let Meeting { bodies, normal, depth, .. } = self.meeting;
        let [a, b] = movers.get_disjoint_mut(bodies.map(|body| body as usize)).expect("a pair is two bodies");
        let depth = depth - (a.shove - b.shove).dot(normal);
        if depth <= 0.0 {
            return;
        }
        if self.depth == 0.0 {
            self.depth = depth;
        }
        let share = if self.rests { 1.0 } else { a.inverse_mass / (a.inverse_mass + b.inverse_mass) };
        // Neither of two bodies of infinite mass gives way.
        if share.is_nan() {
            return;
        }
        let (to_a, to_b) = (normal * share, normal * (share - 1.0));
        a.shove += to_a * depth;
        b.shove += to_b * depth;
        let closing = (b.velocity - a.velocity).dot(normal);
        // One body's bad velocity must not spread to the others.
        if closing > 0.0 && closing.is_finite() {
            let bounce = if self.rests && a.was_grounded { 0.0 } else { a.bounce.max(b.bounce) };
            a.velocity += to_a * (closing * (1.0 + bounce));
            b.velocity += to_b * (closing * (1.0 + bounce));
        }
    }

    fn report(&self, keys: &[DefaultKey], entries: &mut [Entry]) {
        let Meeting { bodies, hitboxes, normal, .. } = self.meeting;
        let [first, second] = bodies.map(|body| body as usize);
        let touch = |side: usize, normal: Vec3| Touch {
            with: Part::Body { id: BodyId(keys[bodies[1 - side] as usize]), hitbox: hitboxes[1 - side] },
            hitbox: hitboxes[side],
            depth: self.depth,
            normal: normal.into(),
            attribute: 0,
        };
        entries[first].outcome.contacts.push(touch(0, normal));
        entries[second].outcome.contacts.push(touch(1, -normal));
        if self.rests && keep_deepest(&mut entries[first].outcome.floor, touch(0, normal)) {
            entries[first].carrier = entries[second].carrier;
        }
    }
}
