//! The world, and adding and removing what is in it.

use std::fmt;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use slotmap::{DefaultKey, DenseSlotMap};

use crate::body::Entry;
use crate::scenery::Scenery;
use crate::{Body, BodyId, Object, ObjectId, Outcome, step};
use kcol_broad::BroadPhase;
use kcol_query::Mesh;

/// One course, bodies made of spheres, and mesh objects.
///
/// Indexing it with a [`BodyId`] or an [`ObjectId`] gives that body or object, and panics if it has been removed.
pub struct World {
    pub(crate) scenery: Scenery,
    pub(crate) bodies: DenseSlotMap<DefaultKey, Entry>,
    /// The bodies' boxes. Each one's id is its body's position in `bodies`.
    pub(crate) broad: BroadPhase,
    pub(crate) stepper: step::Stepper,
}

impl World {
    /// A world with nothing on `course`.
    pub fn new(course: impl Into<Arc<Mesh>>) -> Self {
        let scenery = Scenery::new(course.into());
        Self { scenery, bodies: DenseSlotMap::new(), broad: BroadPhase::new(), stepper: Default::default() }
    }

    /// The course.
    pub fn course(&self) -> &Mesh {
        &self.scenery.course
    }

    /// Adds a body. If it overlaps something, the next steps push it out.
    pub fn add_body(&mut self, body: Body) -> BodyId {
        let handle = self.broad.insert(self.bodies.len() as u32, Default::default(), body.layers);
        let entry = Entry::new(body, handle);
        entry.file(&mut self.broad);
        BodyId(self.bodies.insert(entry))
    }

    /// Removes a body and returns it, unless it is gone already. The next step reports it as leaving its triggers.
    pub fn remove_body(&mut self, id: BodyId) -> Option<Body> {
        let last = *self.bodies.keys_as_slice().last()?;
        let Entry { body, handle, .. } = self.bodies.remove(id.0)?;
        // The last body fills the gap, and takes over the box that has the gap's number.
        match self.bodies.get_mut(last) {
            Some(moved) => {
                self.broad.remove(std::mem::replace(&mut moved.handle, handle));
                moved.file(&mut self.broad);
            }
            None => _ = self.broad.remove(handle),
        }
        Some(body)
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
        self.bodies.iter().map(|(key, entry)| (BodyId(key), &entry.body))
    }

    /// Every body, to move or change, with what the last step did to it.
    pub fn bodies_mut(&mut self) -> impl ExactSizeIterator<Item = (BodyId, &mut Body, &Outcome)> {
        self.bodies.iter_mut().map(|(key, entry)| (BodyId(key), &mut entry.body, &entry.outcome))
    }

    /// What the last step did to a body, unless the body has been removed.
    pub fn outcome(&self, id: BodyId) -> Option<&Outcome> {
        self.bodies.get(id.0).map(|entry| &entry.outcome)
    }

    /// Puts a body at `position` without its travelling there. Returns `false` if it has been removed.
    pub fn teleport(&mut self, id: BodyId, position: impl Into<[f32; 3]>) -> bool {
        let Some(entry) = self.bodies.get_mut(id.0) else { return false };
        entry.body.position = position.into();
        entry.start_afresh();
        entry.file(&mut self.broad);
        true
    }

    /// Adds a mesh object.
    pub fn add_object(&mut self, object: Object) -> ObjectId {
        self.scenery.add(object)
    }

    /// Removes a mesh object and returns it, unless it is gone already.
    pub fn remove_object(&mut self, id: ObjectId) -> Option<Object> {
        self.scenery.remove(id)
    }

    /// A mesh object, unless it has been removed.
    pub fn object(&self, id: ObjectId) -> Option<&Object> {
        self.scenery.objects.get(id.0).map(|placed| &placed.object)
    }

    /// A mesh object to move or change, unless it has been removed.
    pub fn object_mut(&mut self, id: ObjectId) -> Option<&mut Object> {
        self.scenery.objects.get_mut(id.0).map(|placed| &mut placed.object)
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
        fields.field("bodies", &self.bodies.len()).field("objects", &self.scenery.objects.len());
        fields.finish_non_exhaustive()
    }
}
