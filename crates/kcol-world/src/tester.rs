//! Bodies' contacts with the meshes where they stand, and their responses.

use std::ops::Range;

use kcol_math::Vec3;

use crate::Touch;
use crate::body::Entry;
use crate::outcome::keep_deepest;
use crate::scenery::{Piece, Scenery};
use kcol_math::Sphere;
use kcol_query::{Batch, Contacts};
use kcol_source::Mask;

/// The most hitboxes that are tested together. More would push their lists out of the first-level cache.
const BATCH_HITBOXES: usize = 400;

/// One thread's buffers.
#[derive(Default)]
pub(crate) struct Tester {
    /// The bodies that wait for a test. They have the same mask and the same number of hitboxes.
    waiting: Moves,
    waiting_kind: Option<(Mask, usize)>,
    /// One body in the world's frame, and in an object's.
    single: Moves,
    local: Moves,
    /// The numbers of the objects near a body.
    pub near: Vec<u32>,
}

/// Hitboxes, where their centres were before, and what they touch in one mesh.
#[derive(Default)]
struct Moves {
    hitboxes: Vec<Sphere>,
    previous: Vec<[f32; 3]>,
    contacts: Contacts,
}

impl Moves {
    fn clear(&mut self) {
        self.hitboxes.clear();
        self.previous.clear();
    }

    /// Puts a body at `position`, and adds its hitboxes.
    fn add(&mut self, entry: &mut Entry, position: Vec3) {
        self.previous.extend(entry.hitboxes.iter().map(|hitbox| hitbox.center));
        entry.place(position);
        self.hitboxes.extend_from_slice(&entry.hitboxes);
    }
}

impl Tester {
    pub fn has_room_for(&self, entry: &Entry) -> bool {
        self.waiting_kind == Some((entry.body.mask, entry.hitboxes.len()))
            && self.waiting.hitboxes.len() < BATCH_HITBOXES
    }

    /// Puts a body at `position`, to wait for [`Self::test_waiting`].
    pub fn add(&mut self, entry: &mut Entry, position: Vec3) {
        self.waiting.add(entry, position);
        self.waiting_kind = Some((entry.body.mask, entry.hitboxes.len()));
        (entry.is_waiting, entry.clear_as) = (true, None);
    }

    /// Tests and pushes out the bodies that wait, which are all among `entries`.
    pub fn test_waiting(&mut self, entries: &mut [Entry], scenery: &Scenery) {
        let Self { waiting, waiting_kind, local, near, .. } = self;
        let Some((mask, size)) = waiting_kind.take() else { return };
        let batch = Batch::moving(&waiting.hitboxes, &waiting.previous).mask(mask).groups_of(size);
        let mut caches = entries.iter_mut().filter(|entry| entry.is_waiting).map(|entry| &mut entry.cache);
        scenery.course.groups(batch, &mut caches, &mut waiting.contacts);
        for (first, entry) in (0..).step_by(size).zip(entries.iter_mut().filter(|entry| entry.is_waiting)) {
            let push = respond(entry, scenery, (waiting, first..first + size), (local, near), &mut Vec3::default());
            if push != Vec3::ZERO {
                entry.shift(push);
            }
            entry.is_waiting = false;
        }
        waiting.clear();
    }

    /// Puts one body at `position`, meets what it touches there, and returns the push that gets it out.
    pub fn test(&mut self, entry: &mut Entry, scenery: &Scenery, position: Vec3, onward: &mut Vec3) -> Vec3 {
        let Self { single, local, near, .. } = self;
        single.clear();
        single.add(entry, position);
        entry.clear_as = None;
        let batch = Batch::moving(&single.hitboxes, &single.previous).mask(entry.body.mask);
        scenery.course.group(batch, &mut entry.cache, &mut single.contacts);
        respond(entry, scenery, (single, 0..single.hitboxes.len()), (local, near), onward)
    }
}

/// Meets the contacts with the course of the body's `own` hitboxes among `moves`, then finds and meets those with
/// objects. Returns the push that gets the body out.
fn respond(
    entry: &mut Entry,
    scenery: &Scenery,
    (moves, own): (&Moves, Range<usize>),
    (local, near): (&mut Moves, &mut Vec<u32>),
    onward: &mut Vec3,
) -> Vec3 {
    scenery.find_objects(entry.bounds(entry.position, entry.position), entry.body.layers, near);
    let has_met_objects = std::mem::replace(&mut entry.has_met_objects, true);
    // Along each axis the greatest push each way counts, so that two triangles of one floor push only once.
    let (mut low, mut high) = (Vec3::ZERO, Vec3::ZERO);
    for piece in scenery.pieces(near) {
        let (contacts, offsets) = match piece.object {
            None => (moves.contacts.all(), &moves.contacts.offsets()[own.start..=own.end]),
            Some((_, placed)) => {
                // Only a step's first test has to account for the object's own move.
                let (now, before) = (placed.now, if has_met_objects { placed.now } else { placed.before });
                local.clear();
                local.hitboxes.extend(entry.hitboxes.iter().map(|&hitbox| now.sphere_to_local(hitbox)));
                let previous = moves.previous[own.clone()].iter();
                local.previous.extend(previous.map(|&center| before.to_local(center.into()).to_array()));
                let batch = Batch::moving(&local.hitboxes, &local.previous).mask(entry.body.mask);
                piece.mesh.batch(batch.groups_of(own.len()).on_this_thread(), &mut local.contacts);
                (local.contacts.all(), local.contacts.offsets())
            }
        };
        let mut hitbox = 0;
        for at in offsets[0]..offsets[own.len()] {
            while offsets[hitbox + 1] <= at {
                hitbox += 1;
            }
            let touch = piece.touch(&contacts[at as usize], hitbox as u32);
            if entry.meet(piece, touch, onward) {
                let push = Vec3::from(touch.normal) * touch.depth;
                (low, high) = (low.min(push), high.max(push));
            }
        }
    }
    low + high
}

impl Entry {
    /// Records a contact with a mesh. If it is solid, this turns the velocity and the `onward` move aside from it, and
    /// returns `true`.
    #[inline(always)]
    pub fn meet(&mut self, piece: Piece<'_>, touch: Touch, onward: &mut Vec3) -> bool {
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
