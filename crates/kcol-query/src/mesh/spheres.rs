//! What spheres touch, under the default rules.

use super::{Mesh, PrismCache};
use crate::pipeline::{self, ContactBuf, group, single};
use crate::query::Items;
use crate::{Batch, Contact, Contacts, Query, Result};

impl Mesh {
    /// What one sphere touches, in order of prism. The slice is also `contacts.all()`.
    #[inline]
    pub fn contacts<'c>(&self, query: Query, contacts: &'c mut Contacts) -> &'c [Contact] {
        let (all, ends) = contacts.begin(1);
        self.collide_sphere(&query, all);
        ends[0] = all.as_slice().len() as u32;
        contacts.all()
    }

    #[inline(never)]
    fn collide_sphere(&self, query: &Query, contacts: &mut ContactBuf) {
        single::collide_sphere(self, self.store.rules, query, contacts);
    }

    /// What each of one body's spheres touches: the call that a game makes for a kart on each frame.
    ///
    /// The whole batch is one group, on this thread. Give each body a cache of its own.
    pub fn group(&self, batch: Batch<'_>, cache: &mut PrismCache, contacts: &mut Contacts) {
        let (all, ends) = contacts.begin(batch.len());
        match &batch.items {
            Items::Uniform(uniform) => group::collide_groups(self, uniform, ends.len(), &mut Some(cache), all, ends),
            Items::Each(_) => pipeline::collide_batch(self, &batch, all, ends),
        }
        contacts.expect_finished();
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
        pipeline::collide_in_parallel(self, batch, contacts);
        contacts.expect_finished();
    }

    /// As [`Self::batch`], but it is an [error](kcol_core::ErrorKind::Limit) if the contacts do not fit in memory or are
    /// over 2^31, where that would panic. `contacts` is then empty.
    pub fn try_batch(&self, batch: Batch<'_>, contacts: &mut Contacts) -> Result<()> {
        pipeline::collide_in_parallel(self, batch, contacts);
        contacts.finish()
    }
}
