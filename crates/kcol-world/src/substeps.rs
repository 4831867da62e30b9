//! The moves that are not proved. The mover makes them, in substeps.

use glam::DQuat;
use kcol_core::{AabbA, DVec3, Mask, Vec3A};
use kcol_mover::{Compound, ContactPlane, Dynamics, Mover, Stance, Walker};
use kcol_query::scene::{is_floor, is_wall};

use crate::body_entry::BodyEntry;
use crate::body_obstacles::{BodyObstacles, GatherScratch};
use crate::log::{Index, Log};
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
    pub fn run(
        &mut self,
        entry: &mut BodyEntry,
        before: &Before,
        is_own: bool,
        geometry: &StaticGeometry,
        log: &mut Log,
    ) {
        let carrier = before.stance.carrier.and_then(|id| geometry.carrier_index(id));
        let mut scene = BodyObstacles::new(entry, geometry, &mut self.scratch, carrier);
        let compound = entry.given.shape.compound();
        let is_round = compound.is_ball || entry.character.is_some();
        let turn = [before.rotation, entry.given.rotation]
            .map(|own| if is_round { DQuat::IDENTITY } else { unit_rotation(own) });
        let ends = [entry.state.position.as_dvec3(), wide(entry.body.position)];
        let (substeps, thickness) = if is_own { plan(entry, &mut scene, ends, turn) } else { (1, 0.0) };
        let mut gait = if let Some(own) = &entry.character {
            let stance = if entry.state.is_newly_placed { Stance::Placed } else { own.character.stance };
            self.walker.start(own.settings, ends[0], stance);
            Gait::Walking(&mut self.walker)
        } else {
            let dynamics = Dynamics {
                velocity: wide(entry.body.velocity),
                later: ends[1] - ends[0],
                bounce: entry.bounce().into(),
                turns_move: is_own && entry.is_swept(),
                up: wide(geometry.up()),
                was_supported: entry.state.was_supported,
                is_wedged: false,
            };
            let discrete_reach = (is_own && !entry.is_swept()).then(|| thickness.max(compound.largest_radius).into());
            let mut sliding = Sliding { mover: &mut self.mover, compound, turn, dynamics, discrete_reach };
            sliding.start(&mut scene, ends[0], entry.state.is_newly_placed);
            Gait::Sliding(sliding)
        };

        for substep in 1..=substeps {
            let times = [substep - 1, substep].map(|done| f64::from(done) / f64::from(substeps));
            // The carrier's move comes first, and in its frame nothing on it moves. Only what stands still can stop it.
            let carry = geometry.carry(carrier.filter(|_| is_own), gait.position(), times);
            if carry != DVec3::ZERO {
                scene.time = None;
                gait.carry(&mut scene, carry, times[0]);
            }
            scene.time = Some(times[1]);
            match &mut gait {
                Gait::Walking(walker) => walker.walk(&mut scene, (ends[1] - ends[0]) / f64::from(substeps)),
                Gait::Sliding(sliding) => {
                    let goal = (substeps == 1 && carry == DVec3::ZERO).then_some(ends[1]);
                    sliding.advance(&mut scene, goal, substeps - substep + 1, times[1]);
                }
            }
        }

        if is_own && entry.is_swept() {
            entry.state.path = gait.log_path(log);
        }
        let is_wedged = matches!(&gait, Gait::Sliding(sliding) if sliding.dynamics.is_wedged);
        let velocity = wide(entry.body.velocity);
        let ending = match gait {
            Gait::Walking(_) => walked(&mut self.walker, velocity),
            Gait::Sliding(Sliding { dynamics, .. }) => slid(&self.mover, dynamics.velocity, geometry),
        };
        entry.state.is_wedged |= is_wedged;
        report(entry, &ending, geometry, log);
        if let Some(own) = &mut entry.character {
            if is_own {
                own.character.hits.clear();
                own.find_walls(self.walker.feet(), &mut self.mover, &mut scene);
            }
            own.character.finish_move(&self.walker, &|id| geometry.part(id));
        } else if let footings @ [_, _, ..] = &*entry.given.shape.prepared().footings {
            let up = if entry.state.floor.is_some() { entry.state.floor_normal.into() } else { geometry.up() };
            entry.state.footing = Footing::best(footings, (turn[1].conjugate() * wide(-up)).as_vec3());
        }
    }
}

impl Gait<'_> {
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

/// How many substeps keep both the body's rotation and the objects' moves from taking a centre through a face, and the
/// greatest thickness of the meshes nearby.
fn plan(entry: &BodyEntry, scene: &mut BodyObstacles<'_>, ends: [DVec3; 2], [from, to]: [DQuat; 2]) -> (u32, f32) {
    let BodyObstacles { geometry, carrier, .. } = *scene;
    let shape = entry.given.shape.compound();
    let between = |[start, end]: [DVec3; 2]| AabbA::between(start.as_vec3a(), end.as_vec3a());
    let carry = geometry.carry(carrier, ends[0], [0.0, 1.0]);
    let origins = between(ends).union(between(ends.map(|end| end + carry)));
    let max_approach = SUBSTEP_RADII * f64::from(shape.smallest_radius);
    let mut thickness = geometry.course.thickness();
    let mut for_objects = 0.0;
    for &index in scene.find_objects(origins.grown(entry.state.collider.radius + shape.largest_radius)) {
        let other = &geometry.objects.values()[index as usize];
        thickness = thickness.max(other.given.mesh.thickness() * other.given.scale);
        if other.is_moving() {
            let relative =
                |end: DVec3| (other.carry(end, [0.0, 1.0]) - geometry.carry(carrier, end, [0.0, 1.0])).length();
            let swing = other.fastest_turn() * f64::from(entry.state.collider.radius);
            let needed = (relative(ends[0]).max(relative(ends[1])) + swing) / max_approach;
            if needed <= MAX_OBJECT_SUBSTEPS {
                for_objects = needed.max(for_objects);
            }
        }
    }
    let for_turn = (turn_between(from, to) * f64::from(shape.leverage) / SUBSTEP_RADII).min(MAX_TURN_SUBSTEPS);
    ((for_objects + for_turn) as u32 + 1, thickness)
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

fn slid<'a>(mover: &'a Mover, velocity: DVec3, geometry: &StaticGeometry) -> Ending<'a> {
    let touched = mover.touched();
    let floors = || touched.iter().filter(|contact| is_floor(&geometry.surfaces_of(contact.id), contact));
    // The floor that it ends on is the one to report, and to be carried by, even if one on the way was deeper.
    let floor = deepest(floors().filter(|contact| contact.is_final)).or_else(|| deepest(floors()));
    let wall = deepest(touched.iter().filter(|contact| is_wall(&geometry.surfaces_of(contact.id), contact)));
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
fn report(entry: &mut BodyEntry, ending: &Ending<'_>, geometry: &StaticGeometry, log: &mut Log) {
    let state = &mut entry.state;
    state.position = ending.position.as_vec3a();
    state.velocity = ending.velocity.as_vec3a();
    state.is_squeezed = ending.is_squeezed;
    log.stopped_short.extend(ending.has_stopped_short.then_some(state.slot));
    let first_record = log.mark();
    for contact in ending.touched {
        log.add(geometry.record(contact));
        state.types |= Mask::of(contact.id.attribute);
    }
    state.records = log.join(state.records, first_record);
    if entry.character.is_some() {
        (state.floor, state.floor_normal, state.carrier) = (Index::NONE, Vec3A::ZERO, None);
    }
    // A character's floor has the normal of the surface, and so is not among its contacts.
    let [floor, wall] = [ending.floor, ending.wall].map(|contact| {
        let record = geometry.record(&contact?);
        Some(log.find(state.records, |other| *other == record).unwrap_or_else(|| log.push(record)))
    });
    if let Some(floor) = floor {
        state.stand_on(log, floor);
    }
    if let Some(wall) = wall {
        log.keep_deepest(&mut state.wall, wall);
    }
}
