//! The moves that are not proved. The mover makes them, in substeps.

mod ending;
mod gait;
mod plan;

use ending::{report, slid, walked};
use gait::{Gait, Sliding};
use glam::DQuat;
use kcol_core::{DVec3, wide};
use kcol_mover::{Mover, Walker};
use plan::Plan;

use crate::body_entry::BodyEntry;
use crate::body_obstacles::{BodyObstacles, GatherScratch};
use crate::carry::Carry;
use crate::log::Log;
use crate::movement::Before;
use crate::rotation::unit_rotation;
use crate::shape::Footing;
use crate::static_geometry::StaticGeometry;

/// Scratch space.
#[derive(Default)]
pub(crate) struct BodyMover {
    mover: Mover,
    walker: Walker,
    scratch: GatherScratch,
}

/// What a move depends on besides its body.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub geometry: &'a StaticGeometry,
    /// Whether it is the move that the caller asked for. Otherwise it is a push, and the objects have stopped.
    pub is_own: bool,
    pub carry: Option<&'a Carry>,
    /// Whether the body is known to start outside every solid.
    pub starts_outside: bool,
}

impl BodyMover {
    /// Moves a body. Returns whether it is known to end clear of the meshes, which a proof of its next move takes for granted.
    #[inline(never)]
    pub fn run(&mut self, entry: &mut BodyEntry, before: &Before, context: Context<'_>, log: &mut Log) -> bool {
        let Context { geometry, is_own, carry, starts_outside } = context;
        let underfoot = entry.character.as_mut().map(|own| std::mem::take(&mut own.underfoot)).unwrap_or_default();
        let momentum = carry.filter(|carry| carry.is_momentum).map(|carry| carry.drift).unwrap_or_default();
        let body_shift = entry.character.as_ref().and_then(|own| own.floor_shift);
        let carrier = before.stance.carrier.filter(|_| body_shift.is_none()).and_then(|id| geometry.carrier_index(id));
        let shift = if is_own { body_shift.unwrap_or(momentum.shift).as_dvec3() } else { DVec3::ZERO };
        let mut scene = BodyObstacles::new(entry, geometry, &mut self.scratch, carrier);
        (scene.momentum, scene.underfoot) = (momentum.velocity.as_dvec3(), &underfoot);

        let is_round = entry.given.shape.compound().is_ball || entry.character.is_some();
        let turn = [before.rotation, entry.given.rotation]
            .map(|own| if is_round { DQuat::IDENTITY } else { unit_rotation(own) });
        let ends = [entry.state.position.as_dvec3(), wide(entry.body.position)];
        let plan = Plan::new(entry, &mut scene, ends, shift, is_own.then_some(turn));
        let mut gait = Gait::start(entry, &mut self.mover, &mut self.walker, &mut scene, turn, is_own.then_some(&plan));
        let mut blocked = carry
            .and_then(|carry| carry.exit)
            .and_then(|(id, prism)| Some([geometry.objects.index_of(id)? as u32, prism]));
        // A lone substep brings no face as far as a centre. Several may, since the body can be pushed off its planned way.
        let mut is_outside = starts_outside && entry.is_swept() && plan.substeps == 1 && !plan.is_unbounded;

        for substep in 1..=plan.substeps {
            let times = [substep - 1, substep].map(|done| f64::from(done) / f64::from(plan.substeps));
            // The carrier's move comes first, and in its frame nothing on it moves. Only what stands still can stop it.
            let carry =
                geometry.carry(carrier.filter(|_| is_own), gait.position(), times) + shift / f64::from(plan.substeps);
            if carry != DVec3::ZERO {
                scene.time = None;
                let goal = gait.position() + carry;
                gait.carry(&mut scene, carry, times[0]);
                // What keeps pace with its carrier runs into a body that is held back.
                is_outside &= gait.position() == goal;
            }
            scene.time = Some(times[1]);
            if plan.has_solids && !is_outside {
                blocked = gait.leave_solids(entry, &mut scene, blocked, times);
            }
            match &mut gait {
                Gait::Walking(walker) => {
                    let step = (ends[1] - ends[0]) / f64::from(plan.substeps);
                    let step = scene.exit.as_ref().map_or(step, |exit| exit.clip(step));
                    walker.walk(&mut scene, step, plan.approach);
                }
                Gait::Sliding(sliding) => {
                    if !entry.state.is_newly_placed {
                        sliding.mover.pass_one_way_faces(plan.approach);
                    }
                    let goal = (plan.substeps == 1 && carry == DVec3::ZERO).then_some(ends[1]);
                    sliding.advance(&mut scene, goal, plan.substeps - substep + 1, times[1]);
                }
            }
        }

        let path = (is_own && entry.is_swept()).then(|| gait.log_path(log));
        let is_wedged = matches!(&gait, Gait::Sliding(sliding) if sliding.dynamics.is_wedged);
        let may_be_in_solid = plan.has_solids && matches!(&gait, Gait::Sliding(sliding) if sliding.has_passed_faces);
        let velocity = wide(entry.body.velocity);
        let ending = match gait {
            Gait::Walking(_) => walked(&mut self.walker, velocity),
            Gait::Sliding(Sliding { dynamics, .. }) => slid(&self.mover, dynamics.velocity, &scene),
        };
        entry.state.path = path.unwrap_or(entry.state.path);
        entry.state.is_wedged |= is_wedged;
        report(entry, &ending, &scene, log);
        if let Some(own) = &mut entry.character {
            own.character.last.hits.retain(|_| !is_own);
            own.character.finish_move(&self.walker, &|id| scene.part(id), scene.exit.is_some());
            if is_own {
                scene.underfoot = &[];
                own.find_walls(self.walker.feet(), &mut self.mover, &mut scene);
            }
            own.underfoot = underfoot;
        } else if let footings @ [_, _, ..] = &*entry.given.shape.prepared().footings {
            let up = if entry.state.floor.is_some() {
                entry.state.floor_normal.into()
            } else {
                scene.up.unwrap_or(geometry.up())
            };
            entry.state.footing = Footing::best(footings, (turn[1].conjugate() * wide(-up)).as_vec3());
        }
        !(may_be_in_solid || entry.state.is_squeezed)
    }
}
