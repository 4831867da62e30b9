//! Takes each body to its goal with the mover, against the course and the objects.

use glam::DQuat;
use kcol_math::{AabbA, DVec3, Sphere, Vec3, Vec3A};
use kcol_mover::{Compound, Contact, Dynamics, Mover};
use kcol_query::slide;
use kcol_source::Mask;

use crate::body_entry::BodyEntry;
use crate::character::CharacterMover;
use crate::object::rotation_matrix;
use crate::outcome::keep_deepest;
use crate::placement::{turn_between, unit_rotation, wide};
use crate::scene::{BodyScene, SceneScratch};
use crate::static_geometry::StaticGeometry;
use crate::{Kind, Part};

/// In one substep, turning and moving objects bring a face at most this many radii nearer to a hitbox. It is below 1,
/// so the centre stays in front of the face.
const SUBSTEP_RADII: f64 = 0.75;
/// The most substeps for a body's own rotation.
const MAX_TURN_SUBSTEPS: f64 = 1024.0;
/// An object whose move would take more substeps than this is taken to have jumped.
const MAX_OBJECT_SUBSTEPS: f64 = 64.0;

/// Moves bodies against the meshes. Each task has one.
#[derive(Default)]
pub(crate) struct BodyMover {
    mover: Mover,
    scratch: SceneScratch,
    characters: CharacterMover,
}

impl BodyMover {
    /// Whether a body's move may be skipped, since it would repeat the last.
    #[inline(always)]
    pub fn can_sleep(&mut self, entry: &BodyEntry, geometry: &StaticGeometry) -> bool {
        entry.would_repeat_move()
            && (entry.body.kind == Kind::Trigger
                || entry.cache.bounds().is_some()
                    && !is_near_objects(entry, &mut scene_for(entry, geometry, &mut self.scratch, None)))
    }

    /// Begins a body's step: carries it, turns it, and takes it towards where the caller has put it.
    pub fn move_body(&mut self, entry: &mut BodyEntry, geometry: &StaticGeometry) {
        entry.wake();
        entry.take_character_changes(geometry);
        entry.state.was_supported = entry.is_supported();
        let goal = Vec3::from(entry.body.position);
        let is_valid = |position: Vec3| Sphere::new(position, 0.0).is_valid();
        let state = &mut entry.state;
        let carrier = state.carrier.take().and_then(|id| geometry.carrier_index(id));
        let first_orientation = std::mem::replace(&mut state.orientation, entry.body.rotation);
        let has_turned = first_orientation != entry.body.rotation;
        if has_turned {
            state.rotation = rotation_matrix(entry.body.rotation);
        }
        let has_position = is_valid(state.position);
        let is_newly_placed = std::mem::take(&mut state.is_newly_placed) || !has_position;
        state.start = if has_position { state.position } else { goal };
        state.velocity = entry.body.velocity.into();
        state.is_wedged = false;
        entry.outcome.clear();
        entry.path.clear();
        if entry.body.kind == Kind::Trigger || !is_valid(goal) {
            entry.place(goal);
            if entry.character.is_none() {
                entry.sleep_if_still();
            }
            return;
        }
        if entry.character.is_some() {
            return self.characters.walk(entry, geometry, carrier);
        }

        let mover = &mut self.mover;
        let mut scene = scene_for(entry, geometry, &mut self.scratch, carrier);
        let mut dynamics = dynamics_of(entry, geometry);
        let compound = entry.body.shape.compound();
        let largest_radius = f64::from(compound.largest_radius);
        let turn = [rotation_of(compound, first_orientation), rotation_of(compound, entry.body.rotation)];
        let start = wide(entry.state.start);
        let goal = wide(goal);
        let is_near_objects = carrier.is_some() || is_near_objects(entry, &mut scene);
        let Plan { substeps, discrete_reach } = if is_near_objects {
            plan(entry, &mut scene, turn)
        } else {
            Plan::new(compound, turn, 0.0, geometry.course.thickness())
        };
        mover.start(start);
        if is_near_objects {
            entry.cache.clear_if_near_objects(&mut scene);
        }
        entry.cache.lend(&entry.body, mover);
        if is_newly_placed {
            scene.set_time(Some(0.0), mover);
            mover.set_compound(compound, turn[0]);
            mover.lift_to_front(&mut scene, start);
        }
        dynamics.later = goal - start;
        for substep in 1..=substeps {
            let [before, now] = [substep - 1, substep].map(|done| f64::from(done) / f64::from(substeps));
            // The carrier's move comes first, and in its frame nothing on it moves. Only what stands still can stop it.
            let carry = geometry.carry(carrier, mover.position(), [before, now]);
            if carry != DVec3::ZERO {
                scene.set_time(None, mover);
                mover.set_compound(compound, turn[0].lerp(turn[1], before));
                mover.slide(&mut scene, mover.position() + carry);
            }
            scene.set_time(Some(now), mover);
            mover.set_compound(compound, if substep == substeps { turn[1] } else { turn[0].lerp(turn[1], now) });
            let step = dynamics.later / f64::from(substeps - substep + 1);
            let is_whole_move = substeps == 1 && carry == DVec3::ZERO;
            let end = if is_whole_move { goal } else { mover.position() + step };
            dynamics.later -= step;
            if !entry.is_continuous() && step.length() > discrete_reach + largest_radius {
                mover.jump(&mut scene, end, discrete_reach - largest_radius);
            }
            mover.advance(&mut scene, end, &mut dynamics);
        }
        entry.cache.take_back(&scene, mover);
        if entry.is_continuous() && mover.path().len() > 1 {
            entry.path.extend(mover.path().iter().map(|corner| corner.as_vec3()));
        }
        report(entry, mover, geometry, dynamics);
        // A move that gathered nothing stayed within the cache's bounds, and no object is in those.
        if !(is_near_objects || has_turned || is_newly_placed) && entry.state.gather_counts[1] == 0 {
            entry.sleep_if_still();
        }
    }

    /// Ends a body's step: moves it by the solver's correction, and hands the results to the caller.
    #[inline]
    pub fn apply_correction(&mut self, entry: &mut BodyEntry, geometry: &StaticGeometry) {
        if entry.character.is_some() {
            self.characters.apply_correction(entry, geometry);
        } else if entry.state.correction != Vec3::ZERO && entry.state.correction.is_finite() {
            self.push_body(entry, geometry);
        }
        let BodyEntry { body, outcome, state, .. } = entry;
        outcome.push = (state.position - Vec3::from(body.position)).into();
        outcome.velocity_change = (state.velocity - Vec3::from(body.velocity)).into();
        let carrier = state.carrier.and_then(|id| geometry.objects.get(id.0));
        outcome.floor_velocity = carrier.map_or([0.0; 3], |carrier| carrier.object.velocity_at(state.position));
        body.position = state.position.into();
        body.velocity = state.velocity.into();
    }

    #[inline(never)]
    fn push_body(&mut self, entry: &mut BodyEntry, geometry: &StaticGeometry) {
        let mover = &mut self.mover;
        let carrier = entry.state.carrier.and_then(|id| geometry.carrier_index(id));
        let mut scene = scene_for(entry, geometry, &mut self.scratch, carrier);
        let mut dynamics = Dynamics { turns_move: false, ..dynamics_of(entry, geometry) };
        let compound = entry.body.shape.compound();
        let before = entry.state.position;
        let goal = wide(before + entry.state.correction);
        mover.start(wide(before));
        entry.cache.clear_if_near_objects(&mut scene);
        entry.cache.lend(&entry.body, mover);
        mover.set_compound(compound, rotation_of(compound, entry.body.rotation));
        mover.advance(&mut scene, goal, &mut dynamics);
        entry.cache.take_back(&scene, mover);
        report(entry, mover, geometry, dynamics);
        entry.state.correction = entry.state.position - before;
    }
}

/// How one body's step is carried out.
pub(crate) struct Plan {
    pub substeps: u32,
    /// How far behind a face a discrete body's centre may end, and still be stopped by it.
    discrete_reach: f64,
}

impl Plan {
    /// The plan for a body that the objects' moves alone would give `for_objects` substeps, among meshes of `thickness`.
    #[inline(always)]
    fn new(shape: &Compound, [from, to]: [DQuat; 2], for_objects: f64, thickness: f32) -> Self {
        let for_turn = || (turn_between(from, to) * f64::from(shape.leverage) / SUBSTEP_RADII).min(MAX_TURN_SUBSTEPS);
        let substeps = if from == to { for_objects } else { for_objects + for_turn() };
        Self { substeps: substeps as u32 + 1, discrete_reach: thickness.max(shape.largest_radius).into() }
    }
}

/// Whether an object is near a body's step or among its cached triangles.
#[inline(always)]
fn is_near_objects(entry: &BodyEntry, scene: &mut BodyScene<'_>) -> bool {
    let around_step = entry.bounds_around(between([entry.state.start, entry.body.position.into()]));
    !scene.find_objects(entry.cache.bounds().map_or(around_step, |cached| cached.union(around_step))).is_empty()
}

#[inline(always)]
fn between([start, end]: [Vec3; 2]) -> AabbA {
    AabbA { min: Vec3A::from(start).min(end.into()), max: Vec3A::from(start).max(end.into()) }
}

/// Cuts a step so that neither the body's rotation nor an object's move can take a centre through a face.
pub(crate) fn plan(entry: &BodyEntry, scene: &mut BodyScene<'_>, turn: [DQuat; 2]) -> Plan {
    let BodyScene { geometry, carrier, .. } = *scene;
    let shape = entry.body.shape.compound();
    let ends = [wide(entry.state.start), wide(entry.body.position)];
    let mut origins = between([entry.state.start, entry.body.position.into()]);
    if carrier.is_some() {
        let carry = geometry.carry(carrier, ends[0], [0.0, 1.0]);
        origins = origins.union(between(ends.map(|end| (end + carry).as_vec3())));
    }
    let max_approach = SUBSTEP_RADII * f64::from(shape.smallest_radius);
    let mut thickness = geometry.course.thickness();
    let mut for_objects = 0.0;
    for &index in scene.find_objects(entry.bounds_around(origins)) {
        let other = &geometry.objects.values()[index as usize];
        thickness = thickness.max(other.object.mesh.thickness() * other.object.scale);
        if other.is_moving() {
            let relative =
                |end: DVec3| (other.carry(end, [0.0, 1.0]) - geometry.carry(carrier, end, [0.0, 1.0])).length();
            let swing = other.turn() * f64::from(shape.bounding_radius);
            let needed = (relative(ends[0]).max(relative(ends[1])) + swing) / max_approach;
            if needed <= MAX_OBJECT_SUBSTEPS {
                for_objects = needed.max(for_objects);
            }
        }
    }
    Plan::new(shape, turn, for_objects, thickness)
}

pub(crate) fn scene_for<'a>(
    BodyEntry { body, .. }: &BodyEntry,
    geometry: &'a StaticGeometry,
    scratch: &'a mut SceneScratch,
    carrier: Option<usize>,
) -> BodyScene<'a> {
    let radius = body.shape.compound().smallest_radius;
    BodyScene {
        geometry,
        scratch,
        mask: body.mask,
        layers: body.layers,
        radius,
        carrier,
        time: Some(1.0),
        has_gathered_objects: false,
    }
}

fn dynamics_of(entry: &BodyEntry, geometry: &StaticGeometry) -> Dynamics {
    Dynamics {
        velocity: wide(entry.state.velocity),
        bounce: entry.bounce().into(),
        turns_move: entry.is_continuous(),
        up: wide(geometry.up()),
        was_supported: entry.state.was_supported,
        ..Dynamics::default()
    }
}

/// The unit rotation for a caller's quaternion. No rotation changes a ball, so it is spared the work.
#[inline(always)]
fn rotation_of(compound: &Compound, quaternion: [f32; 4]) -> DQuat {
    if compound.is_ball { DQuat::IDENTITY } else { unit_rotation(quaternion) }
}

/// Places a body where the mover has left it, and adds what it touched to its outcome.
fn report(entry: &mut BodyEntry, mover: &Mover, geometry: &StaticGeometry, dynamics: Dynamics) {
    entry.place(mover.position().as_vec3());
    let BodyEntry { outcome, state, .. } = entry;
    state.velocity = dynamics.velocity.as_vec3();
    state.is_wedged |= dynamics.is_wedged;
    state.gather_counts = [0, 1].map(|kind| state.gather_counts[kind] + mover.gather_counts()[kind]);
    outcome.squeezed = mover.is_squeezed();
    // The floor that it ends on is the one to report, and to be carried by, even if one on the way was deeper.
    let mut floors: [Option<&Contact>; 2] = [None; 2];
    let reported = outcome.contacts.len();
    for contact in mover.touched() {
        let surfaces = geometry.surfaces_of(contact.id);
        let touch = geometry.touch(contact);
        // A push from another body meets the same floor again.
        if !outcome.contacts[..reported]
            .iter()
            .any(|earlier| (earlier.with, earlier.hitbox) == (touch.with, touch.hitbox))
        {
            outcome.contacts.push(touch);
        }
        outcome.types |= Mask::of(touch.attribute);
        if slide::is_floor(&surfaces, contact) {
            let deepest = &mut floors[usize::from(contact.is_final)];
            *deepest = deepest.filter(|deepest| deepest.depth as f32 >= touch.depth).or(Some(contact));
        }
        if slide::is_wall(&surfaces, contact) {
            keep_deepest(&mut outcome.wall, touch);
        }
    }
    if let Some(floor) = floors[1].or(floors[0]).map(|contact| geometry.touch(contact))
        && keep_deepest(&mut outcome.floor, floor)
    {
        state.carrier = if let Part::Object { id, .. } = floor.with { Some(id) } else { None };
    }
}
