//! The meshes of a world: its course and its objects. The caller may move objects, but no collision does.

use std::sync::Arc;

use kcol_broad::{Bounds, BroadPhase, Handle, Layers};
use kcol_math::{Sphere, Vec3};
use kcol_query::slide::{Nearby, Obstacles};
use kcol_query::{Contact, Mesh};
use kcol_source::Mask;
use slotmap::{DefaultKey, DenseSlotMap};

use crate::object::Pose;
use crate::{Object, ObjectId, Part, Touch};

/// Up to this many objects, trying every box is quicker than asking the broad phase.
const MAX_SCANNED_OBJECTS: usize = 8;

pub(crate) struct StaticGeometry {
    pub course: Arc<Mesh>,
    pub objects: DenseSlotMap<DefaultKey, ObjectEntry>,
    /// The objects' boxes. Each one's id is its object's index in `objects`.
    broad: BroadPhase,
}

/// An object, and what its world keeps for it.
pub(crate) struct ObjectEntry {
    pub object: Object,
    /// Its pose in this step.
    pub pose: Pose,
    pub previous_pose: Pose,
    /// Its box in the broad phase, and the bounds and layers that were last given to that box.
    proxy: Handle,
    bounds: Bounds,
    layers: Layers,
}

/// The course, or one object's mesh at its pose.
#[derive(Clone, Copy)]
pub(crate) struct MeshInstance<'a> {
    pub mesh: &'a Mesh,
    pub object: Option<(ObjectId, &'a ObjectEntry)>,
}

impl StaticGeometry {
    pub fn new(course: Arc<Mesh>) -> Self {
        Self { course, objects: DenseSlotMap::new(), broad: BroadPhase::new() }
    }

    pub fn add(&mut self, object: Object) -> ObjectId {
        let pose = object.pose();
        let bounds = object.bounds(&pose);
        let layers = object.layers;
        let proxy = self.broad.insert(self.objects.len() as u32, bounds, layers);
        ObjectId(self.objects.insert(ObjectEntry { object, pose, previous_pose: pose, proxy, bounds, layers }))
    }

    pub fn remove(&mut self, id: ObjectId) -> Option<Object> {
        let last = *self.objects.keys_as_slice().last()?;
        let ObjectEntry { object, proxy, .. } = self.objects.remove(id.0)?;
        // The last object moves into the gap, so it takes over the proxy whose id is the gap's index.
        match self.objects.get_mut(last) {
            Some(moved) => {
                self.broad.remove(std::mem::replace(&mut moved.proxy, proxy));
                moved.update_proxy(&mut self.broad);
            }
            None => _ = self.broad.remove(proxy),
        }
        Some(object)
    }

    /// Moves the objects to where the caller has put them.
    pub fn update_poses(&mut self) {
        for entry in self.objects.values_mut() {
            entry.previous_pose = std::mem::replace(&mut entry.pose, entry.object.pose());
            entry.bounds = entry.object.bounds(&entry.pose);
            entry.layers = entry.object.layers;
            entry.update_proxy(&mut self.broad);
        }
    }

    /// How far this step's move of `carrier` takes what stood on it at `position`.
    pub fn carry(&self, carrier: Option<ObjectId>, position: Vec3) -> Vec3 {
        let entry = carrier.and_then(|id| self.objects.get(id.0)).filter(|entry| entry.pose != entry.previous_pose);
        let carried = entry.map(|entry| entry.pose.to_world(entry.previous_pose.to_local(position)) - position);
        carried.filter(|displacement| displacement.is_finite()).unwrap_or_default()
    }

    pub fn velocity_of(&self, object: Option<ObjectId>) -> Vec3 {
        object.and_then(|id| self.objects.get(id.0)).map_or(Vec3::ZERO, |entry| entry.object.velocity.into())
    }

    /// Replaces `near` with the indices of the objects within `bounds` that are on a layer in `mask`.
    #[inline]
    pub fn objects_on(&self, bounds: Bounds, mask: u32, near: &mut Vec<u32>) {
        if self.objects.len() > MAX_SCANNED_OBJECTS {
            return self.broad.in_box(bounds, mask, near);
        }
        near.clear();
        for (index, entry) in (0..).zip(self.objects.values_as_slice()) {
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
        self.objects_on(bounds, layers.mask, near);
        near.retain(|&index| layers.meets(self.objects.values_as_slice()[index as usize].layers));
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

impl ObjectEntry {
    fn update_proxy(&self, broad: &mut BroadPhase) {
        broad.set_bounds(self.proxy, self.bounds);
        broad.set_layers(self.proxy, self.layers);
    }
}

impl MeshInstance<'_> {
    pub fn part(&self, prism: u32) -> Part {
        self.object.map_or(Part::Course { prism }, |(id, _)| Part::Object { id, prism })
    }

    /// A contact with the mesh, in world space.
    #[inline]
    pub fn touch(&self, contact: &Contact, hitbox: u32) -> Touch {
        let Contact { prism, mut depth, mut normal, attribute, .. } = *contact;
        if let Some((_, ObjectEntry { pose, .. })) = self.object {
            depth *= pose.scale;
            normal = (pose.rotation * Vec3::from(normal)).into();
        }
        Touch { with: self.part(prism), hitbox, depth, normal, attribute }
    }

    pub fn each_nearby(&self, sphere: Sphere, mask: Mask, visit: &mut impl FnMut(Nearby, Part)) {
        let Some((_, ObjectEntry { pose, .. })) = self.object else {
            return self.mesh.each_nearby(sphere, mask, |nearby, ()| visit(nearby, self.part(nearby.hit.prism)));
        };
        self.mesh.each_nearby(pose.sphere_to_local(sphere), mask, |mut nearby, ()| {
            let hit = pose.hit_to_world(nearby.hit);
            let surfaces = self.mesh.surfaces();
            // Up is a direction in the world, so turning an object can make a wall of its floor.
            if surfaces.is_by_slope() {
                nearby.is_floor = surfaces.is_floor(hit.attribute, hit.normal);
                nearby.is_wall = surfaces.is_wall(hit.attribute, hit.normal);
            }
            visit(Nearby { hit, distance: nearby.distance * f64::from(pose.scale), ..nearby }, self.part(hit.prism));
        });
    }
}
