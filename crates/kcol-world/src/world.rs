//! The world, and adding and removing what is in it.

use std::fmt;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use kcol_math::Vec3;
use kcol_query::Mesh;

use crate::arena::Arena;
use crate::body_entry::BodyEntry;
use crate::object_entry::ObjectEntry;
use crate::static_geometry::StaticGeometry;
use crate::{Body, BodyId, Object, ObjectId, Outcome, step};

/// One course, bodies made of spheres, and mesh objects.
///
/// Indexing it with a [`BodyId`] or an [`ObjectId`] gives that body or object, and panics if it has been removed.
///
/// A clone shares the meshes, and replays to the same bits and events. To roll back, keep a clone and restore it with
/// `clone_from`, which allocates nothing once its buffers are warm.
pub struct World {
    pub(crate) geometry: StaticGeometry,
    pub(crate) bodies: Arena<BodyEntry>,
    pub(crate) state: step::StepState,
}

impl World {
    /// A world with nothing on `course`.
    pub fn new(course: impl Into<Arc<Mesh>>) -> Self {
        Self { geometry: StaticGeometry::new(course.into()), bodies: Arena::default(), state: Default::default() }
    }

    /// The course.
    pub fn course(&self) -> &Mesh {
        &self.geometry.course
    }

    /// Replaces the course, and returns the old one. The next step pushes out the bodies that overlap the new one.
    pub fn set_course(&mut self, course: impl Into<Arc<Mesh>>) -> Arc<Mesh> {
        self.bodies.as_mut_slices().1.iter_mut().for_each(|entry| entry.state.is_newly_placed = true);
        std::mem::replace(&mut self.geometry.course, course.into())
    }

    /// The unit direction away from gravity. Unless it has been set, it is the course's, or else +y.
    pub fn up(&self) -> [f32; 3] {
        self.geometry.up().into()
    }

    /// Sets the direction from which the course and every object measure their slopes. It is an error if `up` is zero
    /// or not finite.
    pub fn set_up(&mut self, up: impl Into<[f32; 3]>) -> kcol_source::Result<()> {
        let up = up.into();
        let error = || kcol_source::Error::bad_input(format!("up is {up:?}; give a finite direction that is not zero"));
        self.geometry.chosen_up = Some(Vec3::from(up).try_normalize().ok_or_else(error)?);
        Ok(())
    }

    /// Adds a body. If it overlaps something, the next steps push it out.
    pub fn add_body(&mut self, body: Body) -> BodyId {
        BodyId(self.bodies.insert(BodyEntry::new(body)))
    }

    /// Removes a body and returns it, unless it is gone already. The next step reports it as leaving its triggers.
    pub fn remove_body(&mut self, id: BodyId) -> Option<Body> {
        self.bodies.remove(id.0).map(|entry| entry.body)
    }

    /// A body, unless it has been removed.
    pub fn body(&self, id: BodyId) -> Option<&Body> {
        self.bodies.get(id.0).map(|entry| &entry.body)
    }

    /// A body to move or change, unless it has been removed.
    pub fn body_mut(&mut self, id: BodyId) -> Option<&mut Body> {
        self.bodies.get_mut(id.0).map(|entry| &mut entry.body)
    }

    /// Every body.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = (BodyId, &Body)> {
        let (keys, entries) = self.bodies.as_slices();
        keys.iter().zip(entries).map(|(&key, entry)| (BodyId(key), &entry.body))
    }

    /// Every body, to move or change, with what the last step did to it.
    pub fn bodies_mut(&mut self) -> impl ExactSizeIterator<Item = (BodyId, &mut Body, &Outcome)> {
        let (keys, entries) = self.bodies.as_mut_slices();
        keys.iter().zip(entries).map(|(&key, entry)| (BodyId(key), &mut entry.body, &entry.outcome))
    }

    /// What the last step did to a body, unless the body has been removed.
    pub fn outcome(&self, id: BodyId) -> Option<&Outcome> {
        self.bodies.get(id.0).map(|entry| &entry.outcome)
    }

    /// Puts a body at `position` without testing the path there. Returns `false` if it has been removed.
    pub fn teleport(&mut self, id: BodyId, position: impl Into<[f32; 3]>) -> bool {
        let Some(index) = self.bodies.index_of(id.0) else { return false };
        let entry = &mut self.bodies.as_mut_slices().1[index];
        entry.body.position = position.into();
        entry.reset();
        self.bodies.update_proxy(index);
        true
    }

    /// Adds a mesh object.
    pub fn add_object(&mut self, object: Object) -> ObjectId {
        ObjectId(self.geometry.objects.insert(ObjectEntry::new(object)))
    }

    /// Removes a mesh object and returns it, unless it is gone already.
    pub fn remove_object(&mut self, id: ObjectId) -> Option<Object> {
        self.geometry.objects.remove(id.0).map(|entry| entry.object)
    }

    /// A mesh object, unless it has been removed.
    pub fn object(&self, id: ObjectId) -> Option<&Object> {
        self.geometry.objects.get(id.0).map(|entry| &entry.object)
    }

    /// A mesh object to move or change, unless it has been removed.
    pub fn object_mut(&mut self, id: ObjectId) -> Option<&mut Object> {
        self.geometry.wake(id).map(|entry| &mut entry.object)
    }

    /// Every mesh object.
    pub fn objects(&self) -> impl ExactSizeIterator<Item = (ObjectId, &Object)> {
        let (keys, entries) = self.geometry.objects.as_slices();
        keys.iter().zip(entries).map(|(&key, entry)| (ObjectId(key), &entry.object))
    }

    /// Puts an object at `position`, with the rotation and scale that it has been given. It takes no rider along, and
    /// pushes nothing on the way. Returns `false` if it has been removed.
    pub fn teleport_object(&mut self, id: ObjectId, position: impl Into<[f32; 3]>) -> bool {
        self.geometry.teleport(id, position.into()).is_some()
    }
}

impl Clone for World {
    fn clone(&self) -> Self {
        let mut copy = Self::new(Arc::clone(&self.geometry.course));
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, Self { geometry, bodies, state }: &Self) {
        self.geometry.copy_from(geometry);
        self.bodies.clone_from(bodies);
        self.state.copy_from(state);
    }
}

impl Index<BodyId> for World {
    type Output = Body;

    fn index(&self, id: BodyId) -> &Body {
        self.body(id).expect("the body has been removed")
    }
}

impl IndexMut<BodyId> for World {
    fn index_mut(&mut self, id: BodyId) -> &mut Body {
        self.body_mut(id).expect("the body has been removed")
    }
}

impl Index<ObjectId> for World {
    type Output = Object;

    fn index(&self, id: ObjectId) -> &Object {
        self.object(id).expect("the object has been removed")
    }
}

impl IndexMut<ObjectId> for World {
    fn index_mut(&mut self, id: ObjectId) -> &mut Object {
        self.object_mut(id).expect("the object has been removed")
    }
}

impl fmt::Debug for World {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("World");
        fields.field("bodies", &self.bodies.len()).field("objects", &self.geometry.objects.len());
        fields.finish_non_exhaustive()
    }
}
