//! One body's move among the meshes.

use kcol_math::Vec3;

use super::body::Entry;
use super::object::rotation_matrix;
use super::outcome::keep_deepest;
use super::scenery::{Piece, Scenery};
use super::{Hit, Kind, Motion, Touch};
use crate::{Batch, Cast, Contacts, Mask, Sphere};

const MOST_STEPS: f32 = 1024.0;
const MOST_HITS: usize = 256;
/// A swept body that gets nowhere after this many hits in a row is wedged.
const MOST_STALLS: usize = 6;
/// The gap that a swept body keeps from what it hits, as a share of its radius.
const GAP: f32 = 1e-4;

/// One thread's buffers and counts.
#[derive(Default)]
pub(super) struct Scratch {
    contacts: Contacts,
    /// The hitboxes' centres before a move.
    previous: Vec<[f32; 3]>,
    /// The hitboxes and their previous centres in an object's frame.
    local: Vec<Sphere>,
    local_previous: Vec<[f32; 3]>,
    near: Vec<u32>,
    pub cache_hits: u64,
    pub cache_misses: u64,
}

/// Begins a body's step: carries it, and takes it towards where the caller has put it.
pub(super) fn make_move(entry: &mut Entry, scenery: &Scenery, scratch: &mut Scratch) {
    if !entry.position.is_finite() || entry.hitboxes.len() != entry.body.shape.hitboxes().len() {
        entry.place(if entry.position.is_finite() { entry.position } else { entry.body.position.into() });
    }
    let goal = Vec3::from(entry.body.position) + scenery.carry(entry.carrier.take(), entry.position);
    entry.start = entry.position;
    entry.velocity = entry.body.velocity.into();
    entry.rotation = rotation_matrix(entry.body.rotation);
    entry.was_grounded = entry.outcome.is_grounded();
    entry.outcome.clear();
    Traveller { entry, scenery, scratch, objects_moved: true }.go_to(goal);
}

/// Ends a body's step: moves it by the shove of other bodies, and hands the result to the caller.
pub(super) fn take_shove(entry: &mut Entry, scenery: &Scenery, scratch: &mut Scratch) {
    if entry.shove != Vec3::ZERO {
        let goal = entry.position + entry.shove;
        Traveller { entry, scenery, scratch, objects_moved: false }.go_to(goal);
    }
    let Entry { body, outcome, position, velocity, carrier, .. } = entry;
    outcome.push = (*position - Vec3::from(body.position)).into();
    outcome.velocity_change = (*velocity - Vec3::from(body.velocity)).into();
    outcome.floor_velocity = scenery.velocity_of(*carrier).into();
    (body.position, body.velocity) = ((*position).into(), (*velocity).into());
}

struct Traveller<'a> {
    entry: &'a mut Entry,
    scenery: &'a Scenery,
    scratch: &'a mut Scratch,
    /// Whether the next test has to account for this step's moves of the objects.
    objects_moved: bool,
}

impl Traveller<'_> {
    fn go_to(&mut self, goal: Vec3) {
        if self.entry.body.kind == Kind::Trigger || !goal.is_finite() {
            return self.entry.place(goal);
        }
        let radii = || goal.distance(self.entry.position) / self.entry.body.shape.largest_radius;
        match self.entry.body.motion {
            Motion::Discrete => self.step_to(goal, 1),
            Motion::Stepped => self.step_to(goal, radii().ceil().clamp(1.0, MOST_STEPS) as u32),
            Motion::Swept => {
                // A sweep sees only what lies ahead, not what an object's move or a turn has put the body in.
                let push = self.test_at(self.entry.position, &mut Vec3::default());
                self.sweep_to(self.entry.position + push);
                self.sweep_to(goal);
            }
        }
    }

    fn step_to(&mut self, mut goal: Vec3, steps: u32) {
        for left in (1..=steps).rev() {
            let stop = if left == 1 { goal } else { self.entry.position + (goal - self.entry.position) / left as f32 };
            let mut onward = goal - stop;
            let push = self.test_at(stop, &mut onward);
            if push != Vec3::ZERO {
                self.entry.shift(push);
                goal = self.entry.position + onward;
            }
        }
    }

    /// Puts the body at `position`, meets what it touches there, and returns the push that gets it out.
    fn test_at(&mut self, position: Vec3, onward: &mut Vec3) -> Vec3 {
        self.scratch.previous.clear();
        self.scratch.previous.extend(self.entry.hitboxes.iter().map(|hitbox| hitbox.center));
        self.entry.place(position);
        let mut near = std::mem::take(&mut self.scratch.near);
        self.scenery.find_objects(self.entry.bounds(position, position), self.entry.body.layers, &mut near);

        // Along each axis the greatest push each way counts, so that two triangles of one floor push only once.
        let (mut low, mut high) = (Vec3::ZERO, Vec3::ZERO);
        for piece in self.scenery.pieces(&near) {
            self.find_contacts(piece);
            let (contacts, mut hitbox) = (&self.scratch.contacts, 0);
            for (at, contact) in (0..).zip(contacts.all()) {
                while contacts.offsets()[hitbox + 1] <= at {
                    hitbox += 1;
                }
                let touch = piece.touch(contact, hitbox as u32);
                if self.entry.meet(piece, touch, onward) {
                    let push = Vec3::from(touch.normal) * touch.depth;
                    (low, high) = (low.min(push), high.max(push));
                }
            }
        }
        (self.scratch.near, self.objects_moved) = (near, false);
        low + high
    }

    /// Fills `scratch.contacts`, in the frame of the piece's mesh.
    fn find_contacts(&mut self, piece: Piece<'_>) {
        let Entry { hitboxes, cache, body, .. } = self.entry;
        let Scratch { contacts, previous, local, local_previous, cache_hits, cache_misses, .. } = self.scratch;
        let Some((_, placed)) = piece.object else {
            let (hits, misses) = (cache.hits(), cache.misses());
            piece.mesh.group(Batch::moving(hitboxes, previous).mask(body.mask), cache, contacts);
            *cache_hits += cache.hits() - hits;
            *cache_misses += cache.misses() - misses;
            return;
        };
        let (now, before) = (placed.now, if self.objects_moved { placed.before } else { placed.now });
        local.clear();
        local.extend(hitboxes.iter().map(|hitbox| now.sphere_to_local(*hitbox)));
        local_previous.clear();
        local_previous.extend(previous.iter().map(|&center| before.to_local(center.into()).to_array()));
        let batch = Batch::moving(local, local_previous).mask(body.mask);
        piece.mesh.batch(batch.groups_of(local.len()).on_this_thread(), contacts);
    }

    fn sweep_to(&mut self, mut goal: Vec3) {
        // The normal of the last hit, for as long as the body is against it.
        let (mut held_by, mut stalls) = (None, 0);
        for _ in 0..MOST_HITS {
            let (from, step) = (self.entry.position, goal - self.entry.position);
            if step == Vec3::ZERO || stalls == MOST_STALLS {
                return;
            }
            let Some((piece, hit, hitbox)) = self.sweep_hitboxes(step) else {
                return self.entry.place(goal);
            };
            // Stop a gap short, on the path that is known to be free. No gap is lost in the rounding of a coordinate.
            let size = from.abs().max(Vec3::from(hit.point).abs()).max_element();
            let gap = (GAP * self.entry.hitboxes[hitbox as usize].radius).max(4.0 * f32::EPSILON * size);
            let normal = Vec3::from(hit.normal);
            let closing = (-normal.dot(step)).max(f32::MIN_POSITIVE);
            let t = (hit.t * (1.0 - f32::EPSILON) - gap / closing).max(0.0);
            self.entry.place(from + step * t);

            let mut onward = step * (1.0 - t);
            self.entry.meet(piece, hit.touch(hitbox, closing * (1.0 - hit.t)), &mut onward);
            let is_stalled = t * step.length() <= 4.0 * gap;
            if let Some(earlier) = held_by.replace(normal).filter(|&earlier| is_stalled && onward.dot(earlier) < 0.0) {
                onward = along_crease(onward, earlier, normal, self.entry.bounce());
            }
            stalls = if is_stalled { stalls + 1 } else { 0 };
            goal = self.entry.position + onward + normal * (gap - hit.t * closing).max(0.0);
        }
    }
}

impl<'a> Traveller<'a> {
    /// The first solid thing that any hitbox hits in a move by `step`. What is not solid before it is met on the way.
    fn sweep_hitboxes(&mut self, step: Vec3) -> Option<(Piece<'a>, Hit, u32)> {
        let Self { entry, scenery, scratch, .. } = self;
        scenery.find_objects(entry.bounds(entry.position, entry.position + step), entry.body.layers, &mut scratch.near);
        let first_hit = |entry: &Entry, wanted: fn(Mask) -> u32| {
            let mut first: Option<(Piece<'a>, Hit, u32)> = None;
            for piece in scenery.pieces(&scratch.near) {
                let mask = Mask(entry.body.mask.0 & wanted(piece.mesh.surfaces().solid()));
                for (hitbox, &sphere) in (0..).zip(&entry.hitboxes).filter(|_| mask != Mask::NONE) {
                    let hit = piece.cast(Cast::sweep(sphere, Vec3::from(sphere.center) + step).mask(mask));
                    if let Some(hit) = hit.filter(|hit| first.is_none_or(|(_, first, _)| hit.t < first.t)) {
                        first = Some((piece, hit, hitbox));
                    }
                }
            }
            first
        };
        let (solid, passed) = (first_hit(entry, |solid| solid.0), first_hit(entry, |solid| !solid.0));
        if let Some((piece, hit, hitbox)) =
            passed.filter(|(_, hit, _)| solid.is_none_or(|(_, stop, _)| hit.t <= stop.t))
        {
            let depth = (-step.dot(hit.normal.into())).max(0.0) * (1.0 - hit.t);
            entry.meet(piece, hit.touch(hitbox, depth), &mut Vec3::default());
        }
        solid
    }
}

/// `onward` for a body that is against two faces at once. One that bounces is left to bounce between them.
fn along_crease(onward: Vec3, first: Vec3, second: Vec3, bounce: f32) -> Vec3 {
    match first.cross(second).try_normalize() {
        Some(crease) if bounce == 0.0 => crease * onward.dot(crease),
        _ => onward,
    }
}

impl Entry {
    /// Records a contact with a mesh. If it is solid, this turns the velocity and the `onward` move aside from it, and
    /// returns `true`.
    #[inline]
    fn meet(&mut self, piece: Piece<'_>, touch: Touch, onward: &mut Vec3) -> bool {
        let (surfaces, normal) = (piece.mesh.surfaces(), Vec3::from(touch.normal));
        self.outcome.contacts.push(touch);
        self.outcome.types.0 |= Mask::of(touch.attribute).0;
        let is_floor = surfaces.is_floor(touch.attribute, normal);
        if is_floor && keep_deepest(&mut self.outcome.floor, touch) {
            self.carrier = piece.object.map(|(id, _)| id);
        }
        if surfaces.is_wall(touch.attribute, normal) {
            keep_deepest(&mut self.outcome.wall, touch);
        }
        if !surfaces.solid().contains(touch.attribute) {
            return false;
        }
        // A floor carries the body, so its own velocity must not be added a second time.
        let wall_velocity = piece.object.filter(|_| !is_floor).map_or([0.0; 3], |(_, placed)| placed.object.velocity);
        let closing = (Vec3::from(wall_velocity) - self.velocity).dot(normal);
        let bounces = closing > 0.0 && !(is_floor && self.was_grounded);
        let rebound = if bounces { 1.0 + self.bounce() } else { 1.0 };
        self.velocity += normal * (closing.max(0.0) * rebound);
        *onward += normal * ((-onward.dot(normal)).max(0.0) * rebound);
        true
    }
}
