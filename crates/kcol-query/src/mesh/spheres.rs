//! What spheres touch, under the default rules.

use fearless_simd::dispatch;
use kcol_math::AabbA;
use kcol_narrow::{RuleSet, V3};

use super::cache::ThroughCaches;
use super::{Mesh, PrismCache};
use crate::pipeline::collide::collide_one;
use crate::pipeline::{self, Scratch};
use crate::{Batch, Contact, Contacts, Query};

impl Mesh {
    /// What one sphere touches, in order of prism. The slice is also `contacts.all()`.
    pub fn contacts<'c>(&self, query: Query, contacts: &'c mut Contacts) -> &'c [Contact] {
        let (all, ends) = contacts.begin(1);
        if query.mode.is_valid_for(query.sphere) {
            let Scratch { traversal, pairs, .. } = &mut *Scratch::borrow();
            pairs.clear();
            dispatch!(self.store.level, simd => {
                // The true length would be tighter, but the whole traversal would wait for its square root.
                let step = query.mode.map(|previous| (V3::from(query.sphere.center) - V3::from(previous)).l1_norm());
                let radius = self.store.rules.cull_radius(query.sphere.radius, step);
                let bounds = AabbA::around(query.sphere.center.into(), radius);
                self.bvh_for(query.mode).0.overlaps_one_with(simd, bounds, 0, traversal, pairs);
                collide_one(simd, self, &query, pairs, all);
            });
        }
        ends[0] = all.as_slice().len() as u32;
        contacts.all()
    }

    /// What each of one body's spheres touches: the call that a game makes for a kart on each frame.
    ///
    /// The whole batch is one group, on this thread. Give each body a cache of its own.
    pub fn group(&self, batch: Batch<'_>, cache: &mut PrismCache, contacts: &mut Contacts) {
        self.groups(batch.groups_of(batch.len()), &mut [cache].into_iter(), contacts);
    }

    /// As [`Self::group`], for each of the batch's groups with its own cache. Their stages overlap, which is faster.
    #[doc(hidden)]
    pub fn groups(&self, batch: Batch<'_>, caches: &mut dyn Iterator<Item = &mut PrismCache>, contacts: &mut Contacts) {
        let (all, ends) = contacts.begin(batch.len());
        // A body of one sphere still goes through its cache.
        let batch = batch.with_group_size(batch.group_size().or(Some(1)));
        pipeline::collide_batch(self, &mut ThroughCaches { mesh: self, caches }, batch, all, ends);
    }

    /// What each sphere touches, in order of prism. For each sphere this is several times faster than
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
    }
}
