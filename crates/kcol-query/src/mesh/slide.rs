//! Sliding against a mesh.

use super::Mesh;
use crate::slide::{self, Nearby, Obstacles};
use crate::{Cast, Hit, MIN_CASTS_PER_TASK, Mask, Slide, Sphere};

impl Mesh {
    /// Moves a sphere as near to the cast's end as it can get by sliding along what it hits.
    ///
    /// It first leaves anything that it overlaps. Unless the cast has a mask, only solid types stop it.
    ///
    /// ```
    /// use kcol::{Cast, Mesh, Sphere};
    ///
    /// let floor = Mesh::from_triangles(&[[[0.0, 0.0, 0.0], [0.0, 0.0, 700.0], [700.0, 0.0, 0.0]]], &[])?;
    /// let slide = floor.slide(Cast::sweep(Sphere::new([100.0, 80.0, 100.0], 50.0), [300.0, -40.0, 100.0]));
    /// assert_eq!(slide.position.map(f32::round), [300.0, 50.0, 100.0]);
    /// assert!(slide.grounded);
    /// # Ok::<(), kcol::Error>(())
    /// ```
    pub fn slide(&self, cast: Cast) -> Slide {
        slide::slide(self, cast.or_mask(self.surfaces.solid())).0
    }

    /// Replaces `slides` with what [`Self::slide`] gives for each cast, as [`Self::cast_batch`] does.
    pub fn slide_batch(&self, casts: &[Cast], slides: &mut Vec<Slide>) {
        kcol_threads::map_into(casts, MIN_CASTS_PER_TASK, slides, |&cast| self.slide(cast));
    }

    /// Where a cast meets one prism, whatever its type.
    #[doc(hidden)]
    pub fn cast_prism(&self, cast: Cast, prism: u32) -> Option<Hit> {
        let path = self.path_of(&cast)?;
        Some(self.describe_hit(&cast, &path, path.first_hit(&self.local_triangle(prism)?)?, prism))
    }
}

impl Obstacles for Mesh {
    type Part = ();

    fn first_hit(&self, cast: Cast) -> Option<Hit> {
        self.cast(cast)
    }

    fn each_nearby(&self, sphere: Sphere, mask: Mask, mut visit: impl FnMut(Nearby, ())) {
        self.nearby(sphere, mask, |nearby| visit(nearby, ()));
    }
}
