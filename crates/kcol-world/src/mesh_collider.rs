//! Discrete collision between bodies and the meshes: finds the contacts at one position, and resolves them.

use std::ops::Range;

use kcol_math::{Sphere, Vec3};
use kcol_query::{Batch, Contacts};
use kcol_source::Mask;

use crate::Touch;
use crate::body::BodyEntry;
use crate::outcome::keep_deepest;
use crate::static_geometry::{MeshInstance, StaticGeometry};

/// The most hitboxes that are tested together. More would push their lists out of the first-level cache.
const MAX_BATCH_HITBOXES: usize = 400;

/// Collides bodies with the meshes, in batches where it can. Each task has one.
#[derive(Default)]
pub(crate) struct MeshCollider {
    /// The bodies queued for the next batch. They have the same mask and the same number of hitboxes.
    queue: HitboxBatch,
    queue_key: Option<(Mask, usize)>,
    /// One body that is tested alone.
    single: HitboxBatch,
    /// One body in an object's local space.
    local: HitboxBatch,
    /// The indices of the objects near a body.
    pub near: Vec<u32>,
}

/// Hitboxes, where their centres were before, and what they touch in one mesh.
#[derive(Default)]
struct HitboxBatch {
    hitboxes: Vec<Sphere>,
    previous: Vec<[f32; 3]>,
    contacts: Contacts,
}

impl HitboxBatch {
    fn clear(&mut self) {
        self.hitboxes.clear();
        self.previous.clear();
    }

    /// Puts a body at `position`, and adds its hitboxes.
    fn add(&mut self, entry: &mut BodyEntry, position: Vec3) {
        self.previous.extend(entry.hitboxes.iter().map(|hitbox| hitbox.center));
        entry.place(position);
        self.hitboxes.extend_from_slice(&entry.hitboxes);
    }
}

impl MeshCollider {
    /// Whether a body can join the queue without a flush.
    pub fn can_enqueue(&self, entry: &BodyEntry) -> bool {
        self.queue_key == Some((entry.body.mask, entry.hitboxes.len()))
            && self.queue.hitboxes.len() < MAX_BATCH_HITBOXES
    }

    /// Puts a body at `position`, and queues it for [`Self::flush`].
    pub fn enqueue(&mut self, entry: &mut BodyEntry, position: Vec3) {
        self.queue.add(entry, position);
        self.queue_key = Some((entry.body.mask, entry.hitboxes.len()));
        entry.is_queued = true;
        entry.overlap_free_with = None;
    }

    /// Tests and pushes out the queued bodies, which are all among `entries`.
    pub fn flush(&mut self, entries: &mut [BodyEntry], geometry: &StaticGeometry) {
        let Self { queue, queue_key, local, near, .. } = self;
        let Some((mask, hitbox_count)) = queue_key.take() else { return };
        let batch = Batch::moving(&queue.hitboxes, &queue.previous).mask(mask).groups_of(hitbox_count);
        let mut caches = entries.iter_mut().filter(|entry| entry.is_queued).map(|entry| &mut entry.cache);
        geometry.course.groups(batch, &mut caches, &mut queue.contacts);
        for (first, entry) in (0..).step_by(hitbox_count).zip(entries.iter_mut().filter(|entry| entry.is_queued)) {
            let in_batch = BodyInBatch { tested: queue, own: first..first + hitbox_count };
            let push = resolve_contacts(entry, geometry, in_batch, ObjectScratch { local, near }, &mut Vec3::default());
            if push != Vec3::ZERO {
                entry.translate(push);
            }
            entry.is_queued = false;
        }
        queue.clear();
    }

    /// Puts one body at `position`, resolves its contacts there, and returns the push that gets it out.
    pub fn collide(
        &mut self,
        entry: &mut BodyEntry,
        geometry: &StaticGeometry,
        position: Vec3,
        remaining: &mut Vec3,
    ) -> Vec3 {
        let Self { single, local, near, .. } = self;
        single.clear();
        single.add(entry, position);
        entry.overlap_free_with = None;
        let batch = Batch::moving(&single.hitboxes, &single.previous).mask(entry.body.mask);
        geometry.course.group(batch, &mut entry.cache, &mut single.contacts);
        let in_batch = BodyInBatch { tested: single, own: 0..single.hitboxes.len() };
        resolve_contacts(entry, geometry, in_batch, ObjectScratch { local, near }, remaining)
    }
}

/// One body's part of a batch that has been tested against the course.
struct BodyInBatch<'a> {
    tested: &'a HitboxBatch,
    /// The indices of the body's hitboxes in `tested`.
    own: Range<usize>,
}

/// Scratch space for testing one body against the objects.
struct ObjectScratch<'a> {
    local: &'a mut HitboxBatch,
    near: &'a mut Vec<u32>,
}

/// Resolves a body's contacts with the course, then finds and resolves those with objects. Returns the push that
/// gets the body out.
fn resolve_contacts(
    entry: &mut BodyEntry,
    geometry: &StaticGeometry,
    BodyInBatch { tested, own }: BodyInBatch<'_>,
    ObjectScratch { local, near }: ObjectScratch<'_>,
    remaining: &mut Vec3,
) -> Vec3 {
    geometry.find_objects(entry.bounds(entry.position, entry.position), entry.body.layers, near);
    let has_tested_objects = std::mem::replace(&mut entry.has_tested_objects, true);
    // Along each axis the greatest push each way counts, so that two triangles of one floor push only once.
    let mut low = Vec3::ZERO;
    let mut high = Vec3::ZERO;
    for instance in geometry.instances(near) {
        let (contacts, offsets) = match instance.object {
            None => (tested.contacts.all(), &tested.contacts.offsets()[own.start..=own.end]),
            Some((_, object_entry)) => {
                // Only a step's first test has to account for the object's own move.
                let now = object_entry.pose;
                let before = if has_tested_objects { object_entry.pose } else { object_entry.previous_pose };
                local.clear();
                local.hitboxes.extend(entry.hitboxes.iter().map(|&hitbox| now.sphere_to_local(hitbox)));
                let previous = tested.previous[own.clone()].iter();
                local.previous.extend(previous.map(|&center| before.to_local(center.into()).to_array()));
                let batch = Batch::moving(&local.hitboxes, &local.previous).mask(entry.body.mask);
                instance.mesh.batch(batch.groups_of(own.len()).on_this_thread(), &mut local.contacts);
                (local.contacts.all(), local.contacts.offsets())
            }
        };
        let mut hitbox = 0;
        for index in offsets[0]..offsets[own.len()] {
            while offsets[hitbox + 1] <= index {
                hitbox += 1;
            }
            let touch = instance.touch(&contacts[index as usize], hitbox as u32);
            if entry.resolve_contact(instance, touch, remaining) {
                let push = Vec3::from(touch.normal) * touch.depth;
                low = low.min(push);
                high = high.max(push);
            }
        }
    }
    low + high
}

impl BodyEntry {
    /// Records a contact with a mesh. If it is solid, this deflects the velocity and the `remaining` move, and
    /// returns `true`.
    #[inline(always)]
    pub fn resolve_contact(&mut self, instance: MeshInstance<'_>, touch: Touch, remaining: &mut Vec3) -> bool {
        let surfaces = instance.mesh.surfaces();
        let normal = Vec3::from(touch.normal);
        self.outcome.contacts.push(touch);
        self.outcome.types.0 |= Mask::of(touch.attribute).0;
        let is_floor = surfaces.is_floor(touch.attribute, normal);
        if is_floor && keep_deepest(&mut self.outcome.floor, touch) {
            self.carrier = instance.object.map(|(id, _)| id);
        }
        if surfaces.is_wall(touch.attribute, normal) {
            keep_deepest(&mut self.outcome.wall, touch);
        }
        if !surfaces.solid().contains(touch.attribute) {
            return false;
        }
        // A floor carries the body, so its own velocity must not be added a second time.
        let wall_velocity =
            instance.object.filter(|_| !is_floor).map_or([0.0; 3], |(_, object_entry)| object_entry.object.velocity);
        let closing = (Vec3::from(wall_velocity) - self.velocity).dot(normal);
        let bounces = closing > 0.0 && !(is_floor && self.was_grounded);
        let rebound = if bounces { 1.0 + self.bounce() } else { 1.0 };
        self.velocity += normal * (closing.max(0.0) * rebound);
        *remaining += normal * ((-remaining.dot(normal)).max(0.0) * rebound);
        true
    }
}
