//! The world, and adding and removing what is in it.

use std::fmt;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use kcol_broad::BroadPhase;
use kcol_query::Mesh;
use slotmap::{DefaultKey, DenseSlotMap};

use crate::body::BodyEntry;
use crate::static_geometry::StaticGeometry;
use crate::{Body, BodyId, Object, ObjectId, Outcome, step};

/// One course, bodies made of spheres, and mesh objects.
///
/// Indexing it with a [`BodyId`] or an [`ObjectId`] gives that body or object, and panics if it has been removed.
pub struct World {
    pub(crate) geometry: StaticGeometry,
    pub(crate) bodies: DenseSlotMap<DefaultKey, BodyEntry>,
    /// The bodies' boxes. Each one's id is its body's index in `bodies`.
    pub(crate) broad: BroadPhase,
    pub(crate) state: step::StepState,
}

impl World {
    /// A world with nothing on `course`.
    pub fn new(course: impl Into<Arc<Mesh>>) -> Self {
        let geometry = StaticGeometry::new(course.into());
        Self { geometry, bodies: DenseSlotMap::new(), broad: BroadPhase::new(), state: Default::default() }
    }

    /// The course.
    pub fn course(&self) -> &Mesh {
        &self.geometry.course
    }

    /// Adds a body. If it overlaps something, the next steps push it out.
    pub fn add_body(&mut self, body: Body) -> BodyId {
        let proxy = self.broad.insert(self.bodies.len() as u32, Default::default(), body.layers);
        let entry = BodyEntry::new(body, proxy);
        entry.update_proxy(&mut self.broad);
        BodyId(self.bodies.insert(entry))
    }

    /// Removes a body and returns it, unless it is gone already. The next step reports it as leaving its triggers.
    pub fn remove_body(&mut self, id: BodyId) -> Option<Body> {
        let last = *self.bodies.keys_as_slice().last()?;
        let BodyEntry { body, proxy, .. } = self.bodies.remove(id.0)?;
        // The last body moves into the gap, so it takes over the proxy whose id is the gap's index.
        match self.bodies.get_mut(last) {
            Some(moved) => {
                self.broad.remove(std::mem::replace(&mut moved.proxy, proxy));
                moved.update_proxy(&mut self.broad);
            }
            None => _ = self.broad.remove(proxy),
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

    /// Puts a body at `position` without testing the path there. Returns `false` if it has been removed.
    pub fn teleport(&mut self, id: BodyId, position: impl Into<[f32; 3]>) -> bool {
        let Some(entry) = self.bodies.get_mut(id.0) else { return false };
        entry.body.position = position.into();
        entry.reset();
        entry.update_proxy(&mut self.broad);
        true
    }

    /// Adds a mesh object.
    pub fn add_object(&mut self, object: Object) -> ObjectId {
        self.geometry.add(object)
    }

    /// Removes a mesh object and returns it, unless it is gone already.
    pub fn remove_object(&mut self, id: ObjectId) -> Option<Object> {
        self.geometry.remove(id)
    }

    /// A mesh object, unless it has been removed.
    pub fn object(&self, id: ObjectId) -> Option<&Object> {
        self.geometry.objects.get(id.0).map(|entry| &entry.object)
    }

    /// A mesh object to move or change, unless it has been removed.
    pub fn object_mut(&mut self, id: ObjectId) -> Option<&mut Object> {
        self.geometry.objects.get_mut(id.0).map(|entry| &mut entry.object)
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
