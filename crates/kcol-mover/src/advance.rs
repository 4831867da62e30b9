//! The move of a body, which has a velocity and can bounce.

use kcol_core::DVec3;

use crate::half_spaces::{HalfSpace, nearest_within};
use crate::order::greater;
use crate::sweep::Leg;
use crate::{ContactPlane, Mover, Obstacles};

/// The most legs in one move. A move that needs more stops short.
const MAX_LEGS: usize = 256 + 32;

/// Walls hold a body up if they leave less than this of a unit step down.
const MAX_HELD_DESCENT: f64 = 0.05;

/// A scene that also says how its surfaces act on a velocity.
pub trait SurfaceResponse: Obstacles {
    /// Whether a body can stand on this contact.
    fn is_floor(&self, contact: &ContactPlane) -> bool;

    /// How fast the surface moves along the contact's normal.
    fn speed(&self, contact: &ContactPlane) -> f64;
}

/// What a move does to a body besides placing it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dynamics {
    /// Its velocity, which is clipped against what it hits.
    pub velocity: DVec3,
    /// The part of its step that is left for later calls. A bounce turns it too.
    pub later: DVec3,
    /// Its restitution, from 0 to 1.
    pub bounce: f64,
    /// Whether a bounce off a wall turns the rest of the move, and not only the velocity.
    pub turns_move: bool,
    /// The direction away from gravity.
    pub up: DVec3,
    /// Whether something held it up in the step before. It then does not bounce on what holds it up.
    pub was_supported: bool,
    /// Set when a bouncing body is held up by walls, as in a steep trough.
    pub is_wedged: bool,
}

impl Mover {
    /// Leaves any overlap, and moves towards `goal`, deflected by what it hits.
    ///
    /// Every leg clips the move that the body came with, and not what the leg before left of it. Otherwise a body that
    /// is pressed into an obtuse corner would be sent along each wall in turn, for ever.
    #[inline(always)]
    pub fn advance(&mut self, scene: &mut impl SurfaceResponse, goal: DVec3, dynamics: &mut Dynamics) {
        debug_assert!((0.0..=1.0).contains(&dynamics.bounce), "a bounce of {} makes energy", dynamics.bounce);
        self.touched.list.iter_mut().for_each(|contact| contact.is_final = false);
        self.prepare_move(scene, goal);
        if self.candidates.pairs.is_empty() && self.nearby.sensors.is_empty() && self.is_one_leg(self.heading) {
            self.manifold.clear();
            self.position = goal;
            return self.path.push(goal);
        }
        self.advance_in_legs(scene, goal, dynamics);
    }

    #[inline(never)]
    fn advance_in_legs(&mut self, scene: &mut impl SurfaceResponse, goal: DVec3, dynamics: &mut Dynamics) {
        self.push_out(scene);
        let mut wanted = goal - self.position;
        let incoming = dynamics.velocity;
        for legs in 1..=MAX_LEGS {
            let mut step = self.manifold.clip(wanted);
            self.record_resisting(step, wanted, false);
            if dynamics.bounce == 0.0 && dynamics.velocity != incoming {
                // A floor at the start of a step cancels all its gravity, although the body may go on to climb a
                // ramp. Clipping the first velocity instead charges for that climb.
                let [first, latest] = [incoming, dynamics.velocity]
                    .map(|velocity| self.clip_against(step, velocity, |_| true, |contact| scene.speed(contact)));
                dynamics.velocity = if first.length_squared() < latest.length_squared() { first } else { latest };
            }
            if self.deflect(scene, step, dynamics) && dynamics.turns_move && !dynamics.is_wedged {
                let is_wall = |contact: &ContactPlane| !scene.is_floor(contact);
                dynamics.later += dynamics.bounce * self.rebound(step, dynamics.later, is_wall, |_| 0.0);
                wanted = step + dynamics.bounce * self.rebound(step, wanted, is_wall, |_| 0.0);
                step = self.manifold.clip(wanted);
                self.heading = step;
            }
            let is_free = step == goal - self.position;
            let start = self.position;
            let fraction = self.travel(scene, step);
            if !self.manifold.contacts.is_empty() {
                self.record_slid_across(Leg { start, step: self.position - start });
            }
            if fraction == 1.0 && is_free {
                self.position = goal;
            }
            if step != DVec3::ZERO {
                self.push_out(scene);
            }
            if fraction == 1.0 {
                break;
            }
            wanted *= 1.0 - fraction;
            self.has_stopped_short |= legs == MAX_LEGS;
        }
        self.record_resisting(DVec3::ZERO, goal - self.position, true);
        self.deflect(scene, DVec3::ZERO, dynamics);
    }

    /// Records a face of each attribute that a leg has slid across, unless one has been touched already.
    pub(crate) fn record_slid_across(&mut self, leg: Leg) {
        leg.slide_across(&self.candidates.pairs, &self.nearby.obstacles, |contact| {
            if self.touched.list.iter().all(|earlier| earlier.id.attribute != contact.id.attribute) {
                self.touched.record(contact);
            }
        });
    }

    /// Records the contacts that hold after `step`, with the depth that `wanted` would have reached.
    #[inline(always)]
    fn record_resisting(&mut self, step: DVec3, wanted: DVec3, is_final: bool) {
        for contact in self.manifold.contacts.iter().filter(|contact| contact.holds_after(step)) {
            let depth = greater(-contact.gap - contact.normal.dot(wanted), 0.0);
            self.touched.record(ContactPlane { depth, is_final, ..*contact });
        }
    }

    /// Clips the velocity against the contacts that hold after `step`. Returns whether the body bounced.
    #[inline(always)]
    fn deflect(&mut self, scene: &impl SurfaceResponse, step: DVec3, dynamics: &mut Dynamics) -> bool {
        let incoming = dynamics.velocity;
        if self.manifold.contacts.is_empty() || !incoming.is_finite() {
            return false;
        }
        dynamics.velocity = self.clip_against(step, incoming, |_| true, |contact| scene.speed(contact));
        let stays_on_floor =
            || dynamics.was_supported && self.manifold.contacts.iter().all(|contact| scene.is_floor(contact));
        dynamics.bounce != 0.0 && !stays_on_floor() && self.bounce(scene, step, incoming, dynamics)
    }

    /// Adds the rebound to a velocity that was `incoming` before it was clipped. Returns whether there was one.
    #[inline(never)]
    fn bounce(&mut self, scene: &impl SurfaceResponse, step: DVec3, incoming: DVec3, dynamics: &mut Dynamics) -> bool {
        let speed = |contact: &ContactPlane| scene.speed(contact);
        let is_wall = |contact: &ContactPlane| !scene.is_floor(contact);
        let is_wedged = self.manifold.contacts.len() > 1
            && self.clip_against(step, -dynamics.up, is_wall, |_| 0.0).dot(dynamics.up) > -MAX_HELD_DESCENT;
        dynamics.is_wedged |= is_wedged;
        let bounces = |contact: &ContactPlane| !dynamics.was_supported || (!is_wedged && is_wall(contact));
        let rebound = self.rebound(step, incoming, bounces, speed);
        if rebound != DVec3::ZERO {
            dynamics.velocity = self.clip_against(step, dynamics.velocity + rebound * dynamics.bounce, |_| true, speed);
        }
        rebound != DVec3::ZERO
    }

    /// The part of the change that clipping makes to `vector` which is due to the contacts that `bounces` picks.
    fn rebound(
        &mut self,
        step: DVec3,
        vector: DVec3,
        bounces: impl Fn(&ContactPlane) -> bool,
        speed: impl Fn(&ContactPlane) -> f64,
    ) -> DVec3 {
        self.clip_against(step, vector, |_| true, &speed)
            - self.clip_against(step, vector, |contact| !bounces(contact), &speed)
    }

    /// The vector nearest to `vector` that keeps ahead of each contact that `counts` and that holds after `step`.
    fn clip_against(
        &mut self,
        step: DVec3,
        vector: DVec3,
        counts: impl Fn(&ContactPlane) -> bool,
        speed: impl Fn(&ContactPlane) -> f64,
    ) -> DVec3 {
        let spaces = &mut self.manifold.spaces;
        spaces.clear();
        let mut fastest = 0.0;
        for contact in self.manifold.contacts.iter().filter(|contact| contact.holds_after(step) && counts(contact)) {
            let min = speed(contact);
            fastest = greater(min, fastest);
            spaces.push(HalfSpace { normal: contact.normal, min });
        }
        // Surfaces that close on each other at a slight angle would shoot the body out at any speed.
        let is_sane = |clipped: &DVec3| fastest == 0.0 || clipped.length() <= vector.length() + 8.0 * fastest;
        nearest_within(spaces, vector).filter(is_sane).unwrap_or_else(|| clip_as_if_still(spaces, vector))
    }
}

/// The vector nearest to `vector` that would be in all of `spaces` if none of them were advancing.
#[cold]
fn clip_as_if_still(spaces: &mut [HalfSpace], vector: DVec3) -> DVec3 {
    spaces.iter_mut().for_each(|space| space.min = space.min.min(0.0));
    nearest_within(spaces, vector).unwrap_or_default()
}
