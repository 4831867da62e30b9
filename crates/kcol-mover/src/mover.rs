//! The mover's state, and the moves that need no velocity: pushing out and sliding.

use glam::DQuat;
use kcol_core::DVec3;

use crate::candidates::{Candidates, Path};
use crate::hitbox::{Hitbox, Tolerance};
use crate::manifold::Manifold;
use crate::nearby::Nearby;
use crate::region::Coverage;
use crate::shape::Shape;
use crate::sweep::Leg;
use crate::touched::Touched;
use crate::{Compound, ContactPlane, Obstacle, Priority, Region, Sides};

/// The most pushes to leave an overlap.
const MAX_PUSHES: usize = 12;

/// The most legs in a slide. One that needs more stops short.
const MAX_SLIDE_LEGS: usize = 96;

/// A long move is cut into legs of this many radii, so that each gathers few obstacles.
const LEG_RADII: f64 = 16.0;

/// A very long move is cut into no more legs than this.
const MAX_CUTS: f64 = 32.0;

/// Obstacles are gathered this far around a leg, as a fraction of its length and the radius, to serve the next legs.
const GATHER_MARGIN: f64 = 1.0 / 16.0;

/// Where obstacles come from: a scene, as one move meets it.
pub trait Obstacles {
    /// Adds every obstacle that reaches into `region`, in one fixed order. It may add more, which changes no move.
    fn gather(&mut self, region: &Region, obstacles: &mut Vec<Obstacle>);
}

/// Moves hitboxes among [`Obstacles`]. It keeps its buffers from move to move, and nothing else.
#[derive(Default)]
pub struct Mover {
    pub(crate) position: DVec3,
    pub(crate) manifold: Manifold,
    /// What has been touched since [`Self::start`], once for each hitbox and obstacle.
    pub(crate) touched: Touched,
    /// The direction of the move, which one-way faces depend on.
    pub(crate) heading: DVec3,
    pub(crate) shape: Shape,
    max_leg: f64,
    pub(crate) nearby: Nearby,
    pub(crate) candidates: Candidates,
    pub(crate) path: Vec<DVec3>,
    pub(crate) has_stopped_short: bool,
    /// See [`Self::pass_one_way_faces`]: where it was, and how far objects have come.
    passing: Option<(DVec3, f64)>,
}

/// A point in a move that it can go back to.
pub(crate) struct Mark {
    pub position: DVec3,
    touched: usize,
    legs: usize,
}

impl Mover {
    /// Begins a move at `position`.
    #[inline]
    pub fn start(&mut self, position: DVec3) {
        debug_assert!(position.is_finite(), "a move starts at {position}");
        self.position = position;
        self.touched.clear();
        self.path.clear();
        self.manifold.contacts.clear();
        self.has_stopped_short = false;
        self.passing = None;
    }

    /// Sets what is moved to a ball, and forgets the gathered obstacles.
    #[inline]
    pub fn set_ball(&mut self, radius: f64) {
        self.shape.set_ball(radius);
        self.forget_obstacles();
    }

    /// Sets what is moved. The gathered obstacles serve the same compound at any rotation, so they are not forgotten.
    #[inline]
    pub fn set_compound(&mut self, compound: &Compound, rotation: DQuat) {
        self.shape.set_compound(compound, rotation);
        self.candidates.path = None;
    }

    /// Forgets the gathered obstacles. Call it when the scene or the compound changes.
    #[inline]
    pub fn forget_obstacles(&mut self) {
        self.nearby.coverage = None;
        self.candidates.path = None;
    }

    /// Has it ignore the one-way faces that it is now part of the way through, which would otherwise push it out at the
    /// front. That does not go for an overlap that an object may have made, by coming `approach` nearer.
    #[inline]
    pub fn pass_one_way_faces(&mut self, approach: f64) {
        self.passing = Some((self.position, approach));
    }

    /// Where it is.
    #[inline]
    pub fn position(&self) -> DVec3 {
        self.position
    }

    /// What it touches where it is.
    #[inline]
    pub fn contacts(&self) -> impl Iterator<Item = &ContactPlane> {
        self.manifold.contacts.iter().chain(&self.manifold.near_rims)
    }

    /// The sensors that it has met since [`Self::start`], and what has resisted [`Self::advance`].
    #[inline]
    pub fn touched(&self) -> &[ContactPlane] {
        &self.touched.list
    }

    /// The end of each leg since [`Self::start`].
    #[inline]
    pub fn path(&self) -> &[DVec3] {
        &self.path
    }

    /// Whether it is left overlapping something, for lack of room.
    #[inline]
    pub fn is_squeezed(&self) -> bool {
        self.manifold.overlaps(|tolerance| tolerance.seam)
    }

    /// Whether a move since [`Self::start`] has run out of legs before its end.
    #[inline]
    pub fn has_stopped_short(&self) -> bool {
        self.has_stopped_short
    }

    /// Leaves any overlap, and then gets as near to `goal` as it can by sliding along what it meets.
    pub fn slide(&mut self, scene: &mut dyn Obstacles, goal: DVec3) {
        self.prepare_move(scene, goal);
        self.slide_prepared(scene, goal);
    }

    /// The same, once the move to `goal` is prepared.
    pub(crate) fn slide_prepared(&mut self, scene: &mut dyn Obstacles, goal: DVec3) {
        self.push_out(scene);
        let mut least_step = 0.0;
        for _ in 0..MAX_SLIDE_LEGS {
            let wanted = goal - self.position;
            let step = self.manifold.clip(wanted);
            if step.length_squared() <= least_step * least_step {
                return;
            }
            if self.travel(scene, step) == 1.0 && step == wanted {
                self.position = goal;
                return self.push_out(scene);
            }
            self.push_out(scene);
            least_step = Tolerance::new(self.shape.largest_radius).contact;
        }
        self.has_stopped_short = true;
    }

    /// Adds to [`Self::touched`] what has kept a slide from `goal`.
    pub fn record_in_the_way(&mut self, goal: DVec3) {
        for contact in &self.manifold.contacts {
            let depth = (self.position - goal).dot(contact.normal);
            if depth > 0.0 {
                self.touched.record(ContactPlane { depth, ..*contact });
            }
        }
    }

    /// Slides by `push`, and stays there if that takes it at least `least` that way. Returns whether it does.
    pub fn try_slide(&mut self, scene: &mut dyn Obstacles, push: DVec3, least: f64) -> bool {
        let start = self.mark();
        self.slide(scene, start.position + push);
        let is_there = (self.position - start.position).dot(push) >= least * push.length();
        if !is_there {
            self.rewind(start);
        }
        self.forget_obstacles();
        is_there
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark { position: self.position, touched: self.touched.list.len(), legs: self.path.len() }
    }

    pub(crate) fn rewind(&mut self, mark: Mark) {
        self.position = mark.position;
        self.touched.list.truncate(mark.touched);
        self.path.truncate(mark.legs);
    }

    /// Brings a centre that is straight behind the nearest face, by less than its radius, to the front of that face.
    /// It leaves the move to `goal` prepared.
    pub fn lift_to_front(&mut self, scene: &mut dyn Obstacles, goal: DVec3) {
        self.prepare_move(scene, goal);
        for index in self.shape.indices() {
            let hitbox = self.shape.hitbox(index);
            let center = self.position + hitbox.offset;
            let tolerance = Tolerance::at(center, hitbox.radius);
            let depth_in = |obstacle: &Obstacle| {
                let depth = -obstacle.height_of(center);
                let is_near = obstacle.sides == Sides::Front && depth > 0.0 && depth < hitbox.radius;
                (is_near && obstacle.separation(center, tolerance.graze).is_face).then_some((depth, obstacle.normal))
            };
            let Some((depth, normal)) =
                self.nearby.obstacles.iter().filter_map(depth_in).min_by(|a, b| a.0.total_cmp(&b.0))
            else {
                continue;
            };
            let is_as_near = |obstacle: &Obstacle| {
                obstacle.faces(obstacle.height_of(center))
                    && obstacle.separation(center, tolerance.graze).distance <= depth + tolerance.contact
            };
            if !self.nearby.obstacles.iter().any(is_as_near) {
                self.position += normal * (depth + tolerance.contact);
                self.prepare_move(scene, goal);
            }
        }
    }

    /// Moves straight towards `goal`, and stops only for obstacles that are within `reach` of the hitboxes there.
    pub fn jump(&mut self, scene: &mut dyn Obstacles, goal: DVec3, reach: f64) {
        self.gather(scene, Coverage::of_step(goal, DVec3::ZERO, reach, 0.0));
        // A scene may add more than it is asked for, and that must not decide what stops the move.
        let is_near = |obstacle: &Obstacle, hitbox: Hitbox| {
            obstacle.separation(goal + hitbox.offset, 0.0).distance <= hitbox.radius + reach
        };
        self.nearby.retain(|obstacle| self.shape.indices().any(|index| is_near(obstacle, self.shape.hitbox(index))));
        let leg = Leg { start: self.position, step: goal - self.position };
        self.candidates.find(&self.shape, &self.nearby, leg.start, leg.step);
        self.position += leg.step * leg.free_fraction(&self.candidates.pairs, &self.nearby.obstacles, &[]);
        self.forget_obstacles();
    }

    /// Prepares for a move to `goal`, and gathers what its first leg may meet.
    #[inline(always)]
    pub(crate) fn prepare_move(&mut self, scene: &mut dyn Obstacles, goal: DVec3) {
        self.heading = goal - self.position;
        self.max_leg = LEG_RADII * self.shape.largest_radius;
        if !self.is_one_leg(self.heading) {
            self.max_leg = self.max_leg.max(self.heading.length() / MAX_CUTS);
        }
        self.ensure_culled(scene, self.heading * self.first_leg_share(self.heading));
    }

    #[inline(always)]
    pub(crate) fn is_one_leg(&self, step: DVec3) -> bool {
        step.length_squared() <= self.max_leg * self.max_leg
    }

    /// The fraction of `step` that fits in a leg.
    #[inline(always)]
    fn first_leg_share(&self, step: DVec3) -> f64 {
        if self.is_one_leg(step) { 1.0 } else { (self.max_leg / step.length()).min(1.0) }
    }

    /// Leaves any overlap as far as there is room, and brings the manifold up to date.
    #[inline(always)]
    pub(crate) fn push_out(&mut self, scene: &mut dyn Obstacles) {
        self.update_manifold();
        if self.manifold.overlaps(|tolerance| tolerance.contact) {
            self.leave_overlaps(scene);
        }
    }

    #[inline(never)]
    fn leave_overlaps(&mut self, scene: &mut dyn Obstacles) {
        for _ in 0..MAX_PUSHES {
            let push = self.manifold.push(self.shape.largest_radius);
            if self.is_squeezed() && push.length() <= Tolerance::at(self.position, self.shape.largest_radius).graze {
                return;
            }
            self.travel(scene, push);
            self.update_manifold();
            if !self.manifold.overlaps(|tolerance| tolerance.contact) {
                return;
            }
        }
    }

    pub(crate) fn update_manifold(&mut self) {
        debug_assert!(self.nearby.coverage.is_some(), "the manifold is found among gathered obstacles");
        self.manifold.update(self.position, self.heading, &self.shape, &self.nearby, &self.candidates);
    }

    /// Moves along `step`, which the manifold allows, until something else is in the way. Returns the fraction moved.
    pub(crate) fn travel(&mut self, scene: &mut dyn Obstacles, step: DVec3) -> f64 {
        let share = self.first_leg_share(step);
        let step = step * share;
        self.ensure_culled(scene, step);
        let mut leg = Leg { start: self.position, step };
        let free = leg.free_fraction(&self.candidates.pairs, &self.nearby.obstacles, &self.manifold.contacts);
        debug_assert!((0.0..=1.0).contains(&free), "a leg goes {free} of its way");
        leg.step *= free;
        if !self.nearby.sensors.is_empty() {
            leg.sense(&self.shape, &self.nearby.sensors, |contact| self.touched.record(contact));
        }
        self.position += leg.step;
        debug_assert!(self.position.is_finite(), "a leg of {step} ends at {}", self.position);
        self.path.push(self.position);
        share * free
    }

    /// Makes sure that the candidates hold every pair that may touch along `step`.
    #[inline(always)]
    pub(crate) fn ensure_culled(&mut self, scene: &mut dyn Obstacles, step: DVec3) {
        let covers = |path: &Path| path.contains(self.position + step) && path.contains(self.position);
        if !self.candidates.path.as_ref().is_some_and(covers) {
            self.cull_along(scene, step);
        }
    }

    #[inline(never)]
    fn cull_along(&mut self, scene: &mut dyn Obstacles, step: DVec3) {
        self.ensure_gathered(scene, step);
        self.candidates.find(&self.shape, &self.nearby, self.position, step);
    }

    /// Makes sure that every obstacle along `step` has been gathered.
    #[inline(always)]
    pub(crate) fn ensure_gathered(&mut self, scene: &mut dyn Obstacles, step: DVec3) {
        let end = self.position + step;
        let covers = |coverage: &Coverage| coverage.contains(self.position) & coverage.contains(end);
        if !self.nearby.coverage.as_ref().is_some_and(covers) {
            self.gather_along(scene, step);
        }
    }

    #[inline(never)]
    fn gather_along(&mut self, scene: &mut dyn Obstacles, step: DVec3) {
        let radius = self.shape.largest_radius;
        let margin = GATHER_MARGIN * (radius + step.length());
        self.gather(scene, Coverage::of_step(self.position, step, margin, radius));
    }

    #[inline(always)]
    fn gather(&mut self, scene: &mut dyn Obstacles, coverage: Coverage) {
        self.candidates.path = None;
        self.nearby.gather(scene, &self.shape, coverage);
        if let Some((position, approach)) = self.passing
            && self.nearby.obstacles.iter().any(|obstacle| obstacle.sides == Sides::OneWay)
        {
            self.drop_passed(position, approach);
        }
        // The contacts' obstacles have new places in the list.
        for contact in &mut self.manifold.contacts {
            let place = self.nearby.obstacles.iter().position(|obstacle| obstacle.id == contact.id);
            contact.obstacle = place.map_or(u32::MAX, |place| place as u32);
        }
    }

    #[inline(never)]
    fn drop_passed(&mut self, position: DVec3, approach: f64) {
        let is_through = |obstacle: &Obstacle, Hitbox { offset, radius }: Hitbox| {
            let pushed_in = if obstacle.id.priority == Priority::MovingObject { approach } else { 0.0 };
            let overlap = radius - obstacle.separation(position + offset, 0.0).distance;
            overlap > 2.0 * Tolerance::at(position, radius).seam + pushed_in
        };
        self.nearby.retain(|obstacle| {
            obstacle.sides != Sides::OneWay
                || !self.shape.indices().any(|index| is_through(obstacle, self.shape.hitbox(index)))
        });
    }
}
