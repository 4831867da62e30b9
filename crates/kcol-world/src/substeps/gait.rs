//! How a body takes a substep: a character walks, and any other body slides.

use glam::DQuat;
use kcol_core::{DMat3, DVec3, wide};
use kcol_mover::{Compound, Dynamics, Mover, Stance, Walker};

use super::plan::Plan;
use crate::body_entry::BodyEntry;
use crate::body_obstacles::BodyObstacles;
use crate::log::{Index, Log};

pub enum Gait<'a> {
    Walking(&'a mut Walker),
    Sliding(Sliding<'a>),
}

pub struct Sliding<'a> {
    pub mover: &'a mut Mover,
    compound: &'a Compound,
    /// Its rotation at the start and at the end.
    turn: [DQuat; 2],
    pub dynamics: Dynamics,
    /// How far behind a face a discrete body's centre may end, and still be stopped by it.
    discrete_reach: Option<f64>,
    /// Whether it has ignored some faces, in leaving a solid or in a discrete jump.
    pub has_passed_faces: bool,
}

impl<'a> Gait<'a> {
    /// `plan` is that of the body's own move. A push has none.
    pub fn start(
        entry: &'a BodyEntry,
        mover: &'a mut Mover,
        walker: &'a mut Walker,
        scene: &mut BodyObstacles<'_>,
        turn: [DQuat; 2],
        plan: Option<&Plan>,
    ) -> Self {
        let position = entry.state.position.as_dvec3();
        if let Some(own) = &entry.character {
            let stance = if entry.state.is_newly_placed { Stance::Placed } else { own.character.last.stance };
            walker.start(own.settings, position, stance);
            return Self::Walking(walker);
        }
        let dynamics = Dynamics {
            velocity: wide(entry.body.velocity),
            later: wide(entry.body.position) - position,
            bounce: entry.bounce().into(),
            turns_move: plan.is_some() && entry.is_swept(),
            up: wide(scene.up.unwrap_or(scene.geometry.up())),
            was_supported: entry.state.was_supported,
            is_wedged: false,
        };
        let compound = entry.given.shape.compound();
        let discrete_reach =
            plan.filter(|_| !entry.is_swept()).map(|plan| plan.thickness.max(compound.largest_radius).into());
        let mut sliding = Sliding { mover, compound, turn, dynamics, discrete_reach, has_passed_faces: false };
        sliding.start(scene, position, entry.state.is_newly_placed);
        Self::Sliding(sliding)
    }

    /// Takes the body out of any solid that it is in at the end of a substep. If its way out is blocked, the scene
    /// keeps that exit, and this returns its object's index and its prism.
    pub fn leave_solids(
        &mut self,
        entry: &BodyEntry,
        scene: &mut BodyObstacles<'_>,
        before: Option<[u32; 2]>,
        times @ [_, time]: [f64; 2],
    ) -> Option<[u32; 2]> {
        let rotation = if let Self::Sliding(Sliding { turn: [from, to], .. }) = self {
            from.lerp(*to, time)
        } else {
            DQuat::IDENTITY
        };
        let hitbox = entry.hitboxes_at(self.position(), DMat3::from_quat(rotation));
        let hitboxes = (0..entry.given.shape.hitboxes().len() as u32).map(&hitbox);
        if before.is_none() && !scene.may_be_inside(hitboxes.clone(), times) {
            scene.exit = None;
            return None;
        }
        let before = before.or_else(|| scene.face_crossed(hitboxes.clone(), times));
        scene.find_exit(hitboxes, before);
        let up = wide(scene.up.unwrap_or(scene.geometry.up()));
        let exit = scene.exit.as_mut()?;
        // It meets no face of that solid, so it would fall through a floor that is part of it.
        if !entry.state.was_supported || scene.carrier == Some(exit.id.owner) {
            exit.forbid_falling(up);
        }
        let exit = exit.clone();
        let push = exit.normal * exit.depth;
        let has_left = match self {
            Self::Walking(walker) => walker.try_slide(scene, push, exit.least),
            Self::Sliding(sliding) => {
                sliding.mover.forget_obstacles();
                sliding.turn_to(scene, time);
                sliding.has_passed_faces = true;
                let has_left = sliding.mover.try_slide(scene, push, exit.least);
                if !has_left {
                    sliding.dynamics.later = exit.clip(sliding.dynamics.later);
                }
                has_left
            }
        };
        scene.exit.take_if(|_| has_left);
        (!has_left).then_some([exit.id.owner, exit.id.index])
    }

    pub fn position(&self) -> DVec3 {
        match self {
            Self::Walking(walker) => walker.feet(),
            Self::Sliding(sliding) => sliding.mover.position(),
        }
    }

    pub fn carry(&mut self, scene: &mut BodyObstacles<'_>, carry: DVec3, time: f64) {
        match self {
            Self::Walking(walker) => walker.carry(scene, carry),
            Self::Sliding(sliding) => {
                sliding.turn_to(scene, time);
                let goal = sliding.mover.position() + carry;
                sliding.mover.slide(scene, goal);
                // What stops its momentum has to take that, even if its own move then leads away.
                if scene.carrier.is_none() {
                    sliding.mover.record_in_the_way(goal);
                }
            }
        }
    }

    pub fn log_path(&self, log: &mut Log) -> Index {
        match self {
            Self::Walking(walker) => log.push_path(walker.path().map(|feet| feet.as_vec3())),
            Self::Sliding(sliding) => log.push_path(sliding.mover.path().iter().map(|corner| corner.as_vec3())),
        }
    }
}

impl Sliding<'_> {
    fn start(&mut self, scene: &mut BodyObstacles<'_>, position: DVec3, is_newly_placed: bool) {
        self.mover.start(position);
        self.mover.forget_obstacles();
        if is_newly_placed {
            scene.time = Some(0.0);
            self.turn_to(scene, 0.0);
            self.mover.lift_to_front(scene, position);
        } else {
            self.mover.pass_one_way_faces(f64::INFINITY);
        }
    }

    /// Takes the rotation at a fraction `time` of the move, and has the mover forget any objects as they were.
    fn turn_to(&mut self, scene: &BodyObstacles<'_>, time: f64) {
        if scene.has_gathered_objects {
            self.mover.forget_obstacles();
        }
        let [from, to] = self.turn;
        self.mover.set_compound(self.compound, if time == 1.0 { to } else { from.lerp(to, time) });
    }

    /// Takes its share of what is left of the step. `goal` is where that ends, without rounding, if it is the whole step.
    pub fn advance(&mut self, scene: &mut BodyObstacles<'_>, goal: Option<DVec3>, substeps_left: u32, time: f64) {
        self.turn_to(scene, time);
        let step = self.dynamics.later / f64::from(substeps_left);
        let goal = goal.filter(|_| !self.has_passed_faces).unwrap_or(self.mover.position() + step);
        self.dynamics.later -= step;
        let radius = f64::from(self.compound.largest_radius);
        if let Some(reach) = self.discrete_reach.filter(|reach| step.length() > reach + radius) {
            self.mover.jump(scene, goal, reach - radius);
            self.has_passed_faces = true;
        }
        self.mover.advance(scene, goal, &mut self.dynamics);
    }
}
