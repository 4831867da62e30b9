//! What spheres touch, under the default rules.

use kcol_core::wide;
use kcol_pipeline::{self as pipeline, ContactBuf, single};

use super::{Mesh, PrismCache};
use crate::{Batch, Contact, Contacts, Query, Response, Result};

impl Mesh {
    /// What one sphere touches, in order of prism. The slice is also `contacts.all()`.
    #[inline]
    pub fn contacts<'c>(&self, query: Query, contacts: &'c mut Contacts) -> &'c [Contact] {
        pipeline::answer_one(contacts, |all| self.collide_sphere(&query, all))
    }

    #[inline(never)]
    fn collide_sphere(&self, query: &Query, contacts: &mut ContactBuf) {
        single::collide_sphere(self, self.store.rules, query, contacts);
    }

    /// What each of one body's spheres touches: the call that a game makes for a kart on each frame.
    ///
    /// The whole batch is one group, on this thread. Give each body a cache of its own.
    pub fn group(&self, batch: Batch<'_>, cache: &mut PrismCache, contacts: &mut Contacts) {
        pipeline::collide_cached(self, batch, Some(cache), contacts);
    }

    /// What each sphere touches, in order of prism. For each sphere this is faster than
    /// [`Self::contacts`].
    ///
    /// ```
    /// use kcol::{Batch, Contacts, Mesh, Sphere};
    ///
    /// let floor = Mesh::from_triangles(&[[[0.0, 0.0, 0.0], [0.0, 0.0, 700.0], [700.0, 0.0, 0.0]]], &[])?;
    /// let spheres = [Sphere::new([100.0, 90.0, 100.0], 50.0), Sphere::new([100.0, 40.0, 100.0], 50.0)];
    /// let mut contacts = Contacts::new();
    /// floor.batch(Batch::overlap(&spheres), &mut contacts);
    /// assert_eq!(contacts.offsets(), [0, 0, 1]);
    /// assert_eq!(contacts.of(1)[0].depth, 10.0);
    /// # Ok::<(), kcol::Error>(())
    /// ```
    pub fn batch(&self, batch: Batch<'_>, contacts: &mut Contacts) {
        pipeline::batch(self, batch, contacts);
    }

    /// As [`Self::batch`], but it is an [error](kcol_core::ErrorKind::Limit) if the contacts do not fit in memory or are
    /// over 2^31, where that would panic. `contacts` is then empty.
    pub fn try_batch(&self, batch: Batch<'_>, contacts: &mut Contacts) -> Result<()> {
        pipeline::try_batch(self, batch, contacts)
    }

    /// Adds contacts up to one push, floor and wall. They may be one sphere's or a whole body's.
    ///
    /// The push is the shortest that leaves the planes of all the solid contacts. If there is no room, it ends midway.
    /// It knows of nothing else, so it can push into another face; [`Self::push_out`] does not.
    pub fn response(&self, contacts: &[Contact]) -> Response {
        let solid = contacts.iter().filter(|contact| self.surfaces.solid().contains(contact.attribute));
        let push = kcol_mover::least_push(solid.map(|contact| (wide(contact.normal), contact.depth.into())));
        // Adding zero turns -0 into 0.
        pipeline::respond(contacts, &self.surfaces, (push.as_vec3() + 0.0).into())
    }
}

pipeline::impl_any_mesh!(Mesh);
