//! The moves that are not proved. The mover makes them, in substeps.

use glam::DQuat;
use kcol_core::{AabbA, DMat3, DVec3, Mask, Vec3A};
use kcol_mover::{Compound, ContactPlane, Dynamics, Mover, Priority, Stance, Walker};
use kcol_query::scene::{is_floor, is_wall};

use crate::body_entry::BodyEntry;
use crate::body_obstacles::{BodyObstacles, GatherScratch};
use crate::carry::Carry;
use crate::log::{Hitboxes, Index, Log, Record};
use crate::movement::Before;
use crate::rotation::{turn_between, unit_rotation};
use crate::shape::Footing;
use crate::static_geometry::StaticGeometry;
use kcol_core::wide;

/// In one substep, turning and moving objects bring a face at most this many radii nearer to a hitbox. It is below 1,
/// so the centre stays in front of the face.
const SUBSTEP_RADII: f64 = 0.75;
/// The most substeps for a body's own rotation.
const MAX_TURN_SUBSTEPS: f64 = 1024.0;
/// An object whose move would take more substeps than this is taken to have jumped.
const MAX_OBJECT_SUBSTEPS: f64 = 64.0;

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
}

/// How a body takes its part of a substep: a character walks, and any other body slides.
enum Gait<'a> {
    Walking(&'a mut Walker),
    Sliding(Sliding<'a>),
}

struct Sliding<'a> {
    mover: &'a mut Mover,
    compound: &'a Compound,
    /// Its rotation at the start and at the end.
    turn: [DQuat; 2],
    dynamics: Dynamics,
    /// How far behind a face a discrete body's centre may end, and still be stopped by it.
    discrete_reach: Option<f64>,
    was_in_solid: bool,
}

/// Where a move has left a body.
struct Ending<'a> {
    position: DVec3,
    velocity: DVec3,
    is_squeezed: bool,
    has_stopped_short: bool,
    touched: &'a [ContactPlane],
    floor: Option<ContactPlane>,
    wall: Option<ContactPlane>,
}

impl BodyMover {
    #[inline(never)]
    pub fn run(&mut self, entry: &mut BodyEntry, before: &Before, context: Context<'_>, log: &mut Log) {
        let Context { geometry, is_own, carry } = context;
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

        for substep in 1..=plan.substeps {
            let times = [substep - 1, substep].map(|done| f64::from(done) / f64::from(plan.substeps));
            // The carrier's move comes first, and in its frame nothing on it moves. Only what stands still can stop it.
            let carry =
                geometry.carry(carrier.filter(|_| is_own), gait.position(), times) + shift / f64::from(plan.substeps);
            if carry != DVec3::ZERO {
                scene.time = None;
                gait.carry(&mut scene, carry, times[0]);
            }
            scene.time = Some(times[1]);
            if plan.has_solids {
                blocked = gait.leave_solids(entry, &mut scene, blocked, times);
            }
            match &mut gait {
                Gait::Walking(walker) => {
                    let step = (ends[1] - ends[0]) / f64::from(plan.substeps);
                    let step = scene.exit.as_ref().map_or(step, |exit| exit.clip(step));
                    walker.walk(&mut scene, step, plan.approach);
                }
                Gait::Sliding(sliding) => {
                    let is_direct = plan.substeps == 1 && carry == DVec3::ZERO && !sliding.was_in_solid;
                    if !entry.state.is_newly_placed {
                        sliding.mover.pass_one_way_faces(plan.approach);
                    }
                    sliding.advance(&mut scene, is_direct.then_some(ends[1]), plan.substeps - substep + 1, times[1]);
                }
            }
        }

        let path = (is_own && entry.is_swept()).then(|| gait.log_path(log));
        let is_wedged = matches!(&gait, Gait::Sliding(sliding) if sliding.dynamics.is_wedged);
        let velocity = wide(entry.body.velocity);
        let ending = match gait {
            Gait::Walking(_) => walked(&mut self.walker, velocity),
            Gait::Sliding(Sliding { dynamics, .. }) => slid(&self.mover, dynamics.velocity, &scene),
        };
        entry.state.path = path.unwrap_or(entry.state.path);
        entry.state.is_wedged |= is_wedged;
        report(entry, &ending, &scene, log);
        if let Some(own) = &mut entry.character {
            own.character.hits.retain(|_| !is_own);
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
    }
}

impl<'a> Gait<'a> {
    /// `plan` is that of the body's own move. A push has none.
    fn start(
        entry: &'a BodyEntry,
        mover: &'a mut Mover,
        walker: &'a mut Walker,
        scene: &mut BodyObstacles<'_>,
        turn: [DQuat; 2],
        plan: Option<&Plan>,
    ) -> Self {
        let position = entry.state.position.as_dvec3();
        if let Some(own) = &entry.character {
            let stance = if entry.state.is_newly_placed { Stance::Placed } else { own.character.stance };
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
        let mut sliding = Sliding { mover, compound, turn, dynamics, discrete_reach, was_in_solid: false };
        sliding.start(scene, position, entry.state.is_newly_placed);
        Self::Sliding(sliding)
    }

    /// Takes the body out of any solid that it is in at the end of a substep. If its way out is blocked, the scene
    /// keeps that exit, and this returns its object's index and its prism.
    fn leave_solids(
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
        let before = before.or_else(|| hitboxes.clone().find_map(|hitbox| scene.face_crossed(hitbox, times)));
        scene.find_exit(hitboxes, before);
        let exit = scene.exit.clone()?;
        let push = exit.normal * exit.depth;
        let has_left = match self {
            Self::Walking(walker) => walker.try_slide(scene, push, exit.least),
            Self::Sliding(sliding) => {
                sliding.mover.forget_obstacles();
                sliding.turn_to(scene, time);
                sliding.was_in_solid = true;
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

    fn position(&self) -> DVec3 {
        match self {
            Self::Walking(walker) => walker.feet(),
            Self::Sliding(sliding) => sliding.mover.position(),
        }
    }

    fn carry(&mut self, scene: &mut BodyObstacles<'_>, carry: DVec3, time: f64) {
        match self {
            Self::Walking(walker) => walker.carry(scene, carry),
            Self::Sliding(sliding) => {
                sliding.turn_to(scene, time);
                sliding.mover.slide(scene, sliding.mover.position() + carry);
            }
        }
    }

    fn log_path(&self, log: &mut Log) -> Index {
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

    /// Goes to `goal`, or else takes its share of what is left of the step.
    fn advance(&mut self, scene: &mut BodyObstacles<'_>, goal: Option<DVec3>, substeps_left: u32, time: f64) {
        self.turn_to(scene, time);
        let step = self.dynamics.later / f64::from(substeps_left);
        let goal = goal.unwrap_or(self.mover.position() + step);
        self.dynamics.later -= step;
        let radius = f64::from(self.compound.largest_radius);
        if let Some(reach) = self.discrete_reach.filter(|reach| step.length() > reach + radius) {
            self.mover.jump(scene, goal, reach - radius);
        }
        self.mover.advance(scene, goal, &mut self.dynamics);
    }
}

/// What the objects near a move ask of it.
struct Plan {
    /// How many substeps keep both the body's rotation and the objects' moves from taking a centre through a face.
    substeps: u32,
    /// The most that an object comes nearer in one of them.
    approach: f64,
    /// The greatest thickness of the meshes.
    thickness: f32,
    /// Whether any has an inside.
    has_solids: bool,
}

impl Plan {
    /// `shift` is how far the body drifts. `turn` is its rotation at both ends, unless the move is a push.
    fn new(
        entry: &BodyEntry,
        scene: &mut BodyObstacles<'_>,
        ends: [DVec3; 2],
        shift: DVec3,
        turn: Option<[DQuat; 2]>,
    ) -> Self {
        let BodyObstacles { geometry, carrier, .. } = *scene;
        let shape = entry.given.shape.compound();
        let between = |[start, end]: [DVec3; 2]| AabbA::between(start.as_vec3a(), end.as_vec3a());
        let carry = |point: DVec3| geometry.carry(carrier, point, [0.0, 1.0]) + shift;
        let origins = between(ends).union(between(ends.map(|end| end + carry(ends[0]))));
        let max_approach = SUBSTEP_RADII * f64::from(shape.smallest_radius);
        let mut plan = Self { substeps: 1, approach: 0.0, thickness: geometry.course.thickness(), has_solids: false };
        for &index in scene.find_objects(origins.grown(entry.state.collider.radius + shape.largest_radius)) {
            let other = &geometry.objects.values()[index as usize];
            plan.thickness = plan.thickness.max(other.given.mesh.thickness() * other.placement.greatest_scale() as f32);
            plan.has_solids |= other.instance(index, &other.placement).has_inside();
            if let Some(motion) = geometry.move_of(index).filter(|_| turn.is_some()) {
                let relative = |end: DVec3| (motion.carry(end, [0.0, 1.0]) - carry(end)).length();
                let approach = relative(ends[0]).max(relative(ends[1]))
                    + motion.fastest_turn() * f64::from(entry.state.collider.radius);
                if approach <= MAX_OBJECT_SUBSTEPS * max_approach {
                    plan.approach = approach.max(plan.approach);
                }
            }
        }
        if let Some([from, to]) = turn {
            let for_turn = (turn_between(from, to) * f64::from(shape.leverage) / SUBSTEP_RADII).min(MAX_TURN_SUBSTEPS);
            plan.substeps += (plan.approach / max_approach + for_turn) as u32;
        }
        plan.approach /= f64::from(plan.substeps);
        plan
    }
}

fn walked(walker: &mut Walker, velocity: DVec3) -> Ending<'_> {
    Ending {
        position: walker.feet(),
        velocity: walker.clip_velocity(velocity),
        is_squeezed: walker.is_squeezed(),
        has_stopped_short: walker.has_stopped_short(),
        touched: walker.touched(),
        floor: walker.floor(),
        wall: deepest(walker.walls()),
    }
}

fn slid<'a>(mover: &'a Mover, velocity: DVec3, scene: &BodyObstacles<'_>) -> Ending<'a> {
    let touched = mover.touched();
    let floors = || touched.iter().filter(|contact| is_floor(&scene.surfaces_of(contact), contact));
    // The floor that it ends on is the one to report, and to be carried by, even if one on the way was deeper.
    let floor = deepest(floors().filter(|contact| contact.is_final)).or_else(|| deepest(floors()));
    let wall = deepest(touched.iter().filter(|contact| is_wall(&scene.surfaces_of(contact), contact)));
    Ending {
        position: mover.position(),
        velocity,
        is_squeezed: mover.is_squeezed(),
        has_stopped_short: mover.has_stopped_short(),
        touched,
        floor,
        wall,
    }
}

/// The first wins a tie.
fn deepest<'a>(contacts: impl Iterator<Item = &'a ContactPlane>) -> Option<ContactPlane> {
    contacts
        .reduce(|deepest, contact| if contact.depth as f32 > deepest.depth as f32 { contact } else { deepest })
        .copied()
}

/// Places a body where its move has left it, and logs what it touched.
fn report(entry: &mut BodyEntry, ending: &Ending<'_>, scene: &BodyObstacles<'_>, log: &mut Log) {
    let state = &mut entry.state;
    state.position = ending.position.as_vec3a();
    state.velocity = ending.velocity.as_vec3a();
    state.is_squeezed = ending.is_squeezed;
    log.stopped_short.extend(ending.has_stopped_short.then_some(state.slot));
    let first_record = log.mark();
    // The solver has a character's contacts with bodies.
    for contact in ending.touched.iter().filter(|contact| contact.id.priority != Priority::Body) {
        log.add(Record::of(contact, scene.part(contact.id)));
        state.types |= Mask::of(contact.id.attribute);
    }
    if let Some(exit) = &scene.exit {
        let (normal, point, with) = (exit.normal.as_vec3a(), exit.point.as_vec3a(), scene.part(exit.id));
        log.add(Record { normal, point, with, hitboxes: Hitboxes::One(0), depth: exit.depth.max(0.0) as f32 });
        log.engulfed.extend(with.object().map(|object| (state.slot, object, exit.id.index)));
        (state.velocity, state.is_squeezed) = (exit.clip(ending.velocity).as_vec3a(), true);
        state.types |= Mask::of(exit.id.attribute);
    }
    state.records = log.join(state.records, first_record);
    if entry.character.is_some() {
        (state.floor, state.floor_normal, state.carrier) = (Index::NONE, Vec3A::ZERO, None);
    }
    // A character's floor has the normal of the surface, and so is not among its contacts.
    let [floor, wall] = [ending.floor, ending.wall].map(|contact| {
        let record = contact.map(|contact| Record::of(&contact, scene.part(contact.id)))?;
        Some(log.find(state.records, |other| *other == record).unwrap_or_else(|| log.push(record)))
    });
    if let Some(floor) = floor {
        state.stand_on(log, floor);
    }
    if let Some(wall) = wall {
        log.keep_deepest(&mut state.wall, wall);
    }
}
