//! The meshes of a world: its course and its objects. The caller may move objects, but no collision does.

use std::sync::Arc;

use kcol_broad::{Bounds, Layers};
use kcol_math::{Aabb, DVec3, Vec3};
use kcol_mover::{Contact, ObstacleId, Priority};
use kcol_query::Mesh;
use kcol_source::Surfaces;

use crate::arena::Arena;
use crate::object_entry::ObjectEntry;
use crate::{Object, ObjectId, Part, Touch};

/// Up to this many objects, trying every box is quicker than asking the broad phase.
const MAX_SCANNED_OBJECTS: usize = 8;

pub(crate) struct StaticGeometry {
    pub course: Arc<Mesh>,
    pub objects: Arena<ObjectEntry>,
    /// The up direction, if the caller has set one.
    pub chosen_up: Option<Vec3>,
    /// The objects that may have changed since the last step, or that moved in it. A step looks at no others.
    awake: Vec<ObjectId>,
}

/// The course, or one object's mesh at its pose.
#[derive(Clone, Copy)]
pub(crate) struct MeshInstance<'a> {
    pub mesh: &'a Mesh,
    pub object: Option<(ObjectId, &'a ObjectEntry)>,
}

impl StaticGeometry {
    pub fn new(course: Arc<Mesh>) -> Self {
        Self { course, objects: Arena::default(), chosen_up: None, awake: Vec::new() }
    }

    /// Becomes a copy of `source`, and keeps its buffers.
    pub fn copy_from(&mut self, Self { course, objects, chosen_up, awake }: &Self) {
        self.course.clone_from(course);
        self.objects.clone_from(objects);
        self.chosen_up = *chosen_up;
        self.awake.clone_from(awake);
    }

    /// An object that the caller may change.
    pub fn wake(&mut self, id: ObjectId) -> Option<&mut ObjectEntry> {
        let entry = self.objects.get_mut(id.0)?;
        if !std::mem::replace(&mut entry.is_awake, true) {
            self.awake.push(id);
        }
        Some(entry)
    }

    /// Puts an object at `position`, with its other fields as they are now, as if it had always been there.
    pub fn teleport(&mut self, id: ObjectId, position: [f32; 3]) -> Option<()> {
        let entry = self.wake(id)?;
        let moved = ObjectEntry::new(Object { position, ..entry.object.clone() });
        *entry = moved;
        entry.is_awake = true;
        entry.has_dropped_riders = true;
        self.objects.update_proxy(self.objects.index_of(id.0)?);
        Some(())
    }

    /// Begins the objects' moves to where the caller has put them.
    pub fn begin_moves(&mut self) {
        for id in &self.awake {
            if let Some(index) = self.objects.index_of(id.0) {
                self.objects.as_mut_slices().1[index].begin_move();
                self.objects.update_proxy(index);
            }
        }
    }

    /// Ends the step. An object that has moved stays awake for one more, which finds that it has stopped.
    pub fn end_moves(&mut self) {
        self.awake.retain(|id| {
            self.objects.get_mut(id.0).is_some_and(|entry| {
                entry.has_dropped_riders = false;
                entry.is_awake = entry.is_moving();
                entry.is_awake
            })
        });
    }

    /// The index of the object that a body stood on, if it still carries that body.
    pub fn carrier_index(&self, id: ObjectId) -> Option<usize> {
        self.objects.index_of(id.0).filter(|&index| !self.objects.values()[index].has_dropped_riders)
    }

    /// How far a carrier takes `point` between two fractions of its move.
    pub fn carry(&self, carrier: Option<usize>, point: DVec3, times: [f64; 2]) -> DVec3 {
        carrier.map_or(DVec3::ZERO, |index| self.objects.values()[index].carry(point, times))
    }

    /// The direction away from gravity.
    pub fn up(&self) -> Vec3 {
        self.chosen_up.or(self.course.surfaces().slope_up()).unwrap_or(Vec3::Y)
    }

    /// How the mesh that an obstacle belongs to tells floors from walls, in world space.
    #[inline]
    pub fn surfaces_of(&self, id: ObstacleId) -> Surfaces {
        let is_object = id.priority == Priority::Object;
        let mesh = if is_object { &self.objects.values()[id.owner as usize].object.mesh } else { &self.course };
        let up = self.up();
        // Where nothing has chosen the world's up, a mesh that was given one keeps it.
        if self.chosen_up.is_none() && up == Vec3::Y { *mesh.surfaces() } else { mesh.surfaces().with_slope_up(up) }
    }

    /// The mover's contact with the course or an object, as an outcome reports it.
    #[inline]
    pub fn touch(&self, contact: &Contact) -> Touch {
        Touch {
            with: self.part(contact.id),
            hitbox: contact.hitbox,
            depth: contact.depth as f32,
            point: contact.point.as_vec3().into(),
            // Adding zero turns -0 into 0.
            normal: (contact.normal.as_vec3() + 0.0).into(),
            attribute: contact.id.attribute,
        }
    }

    /// The prism that an obstacle of the course or of an object is.
    #[inline]
    pub fn part(&self, id: ObstacleId) -> Part {
        if id.priority == Priority::Course {
            return Part::Course { prism: id.index };
        }
        Part::Object { id: ObjectId(self.objects.as_slices().0[id.owner as usize]), prism: id.index }
    }

    /// Replaces `near` with the indices of the objects within `bounds` that are on a layer in `mask`. It may
    /// leave out those whose boxes `may_meet` rejects.
    #[inline]
    pub fn objects_on(&self, bounds: Bounds, mask: u32, near: &mut Vec<u32>, may_meet: impl Fn(Aabb) -> bool) {
        if self.objects.len() > MAX_SCANNED_OBJECTS {
            return self.objects.broad.in_box_where(bounds, mask, near, may_meet);
        }
        near.clear();
        for (index, entry) in (0..).zip(self.objects.values()) {
            let overlaps = |axis: usize| {
                (bounds.min[axis] <= entry.bounds.max[axis]) & (entry.bounds.min[axis] <= bounds.max[axis])
            };
            if overlaps(0) & overlaps(1) & overlaps(2) && entry.layers.on & mask != 0 {
                near.push(index);
            }
        }
    }

    /// Replaces `near` with the indices of the objects within `bounds` that a body with `layers` collides with.
    #[inline]
    pub fn find_objects(&self, bounds: Bounds, layers: Layers, near: &mut Vec<u32>) {
        self.objects_on(bounds, layers.mask, near, |_| true);
        near.retain(|&index| layers.meets(self.objects.values()[index as usize].layers));
    }

    /// The course, and then the objects whose indices are in `near`.
    pub fn instances(&self, near: &[u32]) -> impl Iterator<Item = MeshInstance<'_>> {
        let (keys, objects) = self.objects.as_slices();
        let objects = near.iter().map(|&index| {
            let entry = &objects[index as usize];
            MeshInstance { mesh: &entry.object.mesh, object: Some((ObjectId(keys[index as usize]), entry)) }
        });
        std::iter::once(MeshInstance { mesh: &self.course, object: None }).chain(objects)
    }
}

impl MeshInstance<'_> {
    pub fn part(&self, prism: u32) -> Part {
        self.object.map_or(Part::Course { prism }, |(id, _)| Part::Object { id, prism })
    }
}
