//! The meshes of a world: its course and its objects.

use std::sync::Arc;

use kcol_math::Vec3;
use slotmap::{DefaultKey, DenseSlotMap};

use crate::object::Pose;
use crate::{Hit, Object, ObjectId, Part, Touch};
use kcol_broad::{Bounds, BroadPhase, Handle, Layers};
use kcol_math::Sphere;
use kcol_query::slide::{Nearby, Obstacles};
use kcol_query::{Cast, Contact, Mesh};
use kcol_source::Mask;

/// Up to this many objects, trying every box is quicker than asking the broad phase.
const FEW_OBJECTS: usize = 8;

pub(crate) struct Scenery {
    pub course: Arc<Mesh>,
    pub objects: DenseSlotMap<DefaultKey, Placed>,
    /// The objects' boxes. Each one's id is its object's position in `objects`.
    broad: BroadPhase,
}

/// An object in a world.
pub(crate) struct Placed {
    pub object: Object,
    /// Its pose in this step, and in the one before.
    pub now: Pose,
    pub before: Pose,
    /// What the broad phase has of it.
    handle: Handle,
    bounds: Bounds,
    layers: Layers,
}

/// The course or one object.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'a> {
    pub mesh: &'a Mesh,
    pub object: Option<(ObjectId, &'a Placed)>,
}

impl Scenery {
    pub fn new(course: Arc<Mesh>) -> Self {
        Self { course, objects: DenseSlotMap::new(), broad: BroadPhase::new() }
    }

    pub fn add(&mut self, object: Object) -> ObjectId {
        let pose = object.pose();
        let (bounds, layers) = (object.bounds(&pose), object.layers);
        let handle = self.broad.insert(self.objects.len() as u32, bounds, layers);
        ObjectId(self.objects.insert(Placed { object, now: pose, before: pose, handle, bounds, layers }))
    }

    pub fn remove(&mut self, id: ObjectId) -> Option<Object> {
        let last = *self.objects.keys_as_slice().last()?;
        let Placed { object, handle, .. } = self.objects.remove(id.0)?;
        // As in `World::remove_body`.
        match self.objects.get_mut(last) {
            Some(moved) => {
                self.broad.remove(std::mem::replace(&mut moved.handle, handle));
                moved.file(&mut self.broad);
            }
            None => _ = self.broad.remove(handle),
        }
        Some(object)
    }

    /// Moves the objects to where the caller has put them.
    pub fn advance(&mut self) {
        for placed in self.objects.values_mut() {
            placed.before = std::mem::replace(&mut placed.now, placed.object.pose());
            (placed.bounds, placed.layers) = (placed.object.bounds(&placed.now), placed.object.layers);
            placed.file(&mut self.broad);
        }
    }

    /// How far this step's move of `carrier` takes what stood on it at `position`.
    pub fn carry(&self, carrier: Option<ObjectId>, position: Vec3) -> Vec3 {
        let placed = carrier.and_then(|id| self.objects.get(id.0)).filter(|placed| placed.now != placed.before);
        let carried = placed.map(|placed| placed.now.to_world(placed.before.to_local(position)) - position);
        carried.filter(|step| step.is_finite()).unwrap_or_default()
    }

    pub fn velocity_of(&self, object: Option<ObjectId>) -> Vec3 {
        object.and_then(|id| self.objects.get(id.0)).map_or(Vec3::ZERO, |placed| placed.object.velocity.into())
    }

    /// Replaces `near` with the numbers of the objects within `bounds` that are on a layer in `mask`.
    #[inline]
    pub fn objects_on(&self, bounds: Bounds, mask: u32, near: &mut Vec<u32>) {
        if self.objects.len() > FEW_OBJECTS {
            return self.broad.in_box(bounds, mask, near);
        }
        near.clear();
        for (number, placed) in (0..).zip(self.objects.values_as_slice()) {
            let overlaps = |axis: usize| {
                (bounds.min[axis] <= placed.bounds.max[axis]) & (placed.bounds.min[axis] <= bounds.max[axis])
            };
            if overlaps(0) & overlaps(1) & overlaps(2) && placed.layers.on & mask != 0 {
                near.push(number);
            }
        }
    }

    /// Replaces `near` with the numbers of the objects within `bounds` that a body with `layers` meets.
    #[inline]
    pub fn find_objects(&self, bounds: Bounds, layers: Layers, near: &mut Vec<u32>) {
        self.objects_on(bounds, layers.mask, near);
        near.retain(|&number| layers.meets(self.objects.values_as_slice()[number as usize].layers));
    }

    /// The course, and then the objects numbered in `near`.
    pub fn pieces(&self, near: &[u32]) -> impl Iterator<Item = Piece<'_>> {
        let (keys, objects) = self.objects.as_slices();
        let objects = near.iter().map(|&number| {
            let placed = &objects[number as usize];
            Piece { mesh: &placed.object.mesh, object: Some((ObjectId(keys[number as usize]), placed)) }
        });
        std::iter::once(Piece { mesh: &self.course, object: None }).chain(objects)
    }
}

impl Placed {
    fn file(&self, broad: &mut BroadPhase) {
        broad.set_bounds(self.handle, self.bounds);
        broad.set_layers(self.handle, self.layers);
    }
}

impl Piece<'_> {
    pub fn part(&self, prism: u32) -> Part {
        self.object.map_or(Part::Course { prism }, |(id, _)| Part::Object { id, prism })
    }

    /// A contact with the mesh, in the world's frame.
    #[inline]
    pub fn touch(&self, &Contact { prism, mut depth, mut normal, attribute, .. }: &Contact, hitbox: u32) -> Touch {
        if let Some((_, Placed { now, .. })) = self.object {
            (depth, normal) = (depth * now.scale, (now.rotation * Vec3::from(normal)).into());
        }
        Touch { with: self.part(prism), hitbox, depth, normal, attribute }
    }

    /// `cast` in the mesh's frame.
    pub fn localize(&self, cast: Cast) -> Cast {
        let Some((_, Placed { now, .. })) = self.object else { return cast };
        cast.redirected(now.sphere_to_local(cast.sphere()), now.to_local(cast.end().into()))
    }

    pub fn cast(&self, cast: Cast) -> Option<Hit> {
        let hit = self.mesh.cast(self.localize(cast))?;
        Some(Hit::on(self.part(hit.prism), self.object.map_or(hit, |(_, placed)| placed.now.hit_to_world(hit))))
    }

    pub fn each_nearby(&self, sphere: Sphere, mask: Mask, visit: &mut impl FnMut(Nearby, Part)) {
        let Some((_, Placed { now, .. })) = self.object else {
            return self.mesh.each_nearby(sphere, mask, |nearby, ()| visit(nearby, self.part(nearby.hit.prism)));
        };
        self.mesh.each_nearby(now.sphere_to_local(sphere), mask, |mut nearby, ()| {
            let (hit, surfaces) = (now.hit_to_world(nearby.hit), self.mesh.surfaces());
            // Up is a direction in the world, so turning an object can make a wall of its floor.
            if surfaces.is_by_slope() {
                nearby.is_floor = surfaces.is_floor(hit.attribute, hit.normal);
                nearby.is_wall = surfaces.is_wall(hit.attribute, hit.normal);
            }
            visit(Nearby { hit, distance: nearby.distance * f64::from(now.scale), ..nearby }, self.part(hit.prism));
        });
    }
}
