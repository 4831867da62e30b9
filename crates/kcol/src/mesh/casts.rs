//! Rays, sweeps and sliding against a mesh.

use fearless_simd::{Simd, dispatch};
use kcol_bvh::Segment;
use kcol_narrow::Frame;
use kcol_narrow::cast::Path;
use rayon::prelude::*;

use super::Mesh;
use crate::slide::{self, Nearby, Obstacles};
use crate::{Cast, Hit, Mask, Slide, Sphere};

/// The fewest casts that are worth handing to another thread.
const PART_CASTS: usize = 256;

impl Mesh {
    /// The first thing that a ray or a moving sphere hits. The lowest prism wins a tie.
    ///
    /// ```
    /// use kcol::{Cast, Mesh, Sphere};
    ///
    /// let floor = Mesh::from_triangles(&[[[0.0, 0.0, 0.0], [0.0, 0.0, 700.0], [700.0, 0.0, 0.0]]], &[])?;
    /// let ball = Sphere::new([100.0, 1005.0, 100.0], 5.0);
    /// let hit = floor.cast(Cast::sweep(ball, [100.0, -995.0, 100.0])).expect("the floor is in the way");
    /// assert_eq!((hit.t, hit.normal), (0.5, [0.0, 1.0, 0.0]));
    /// # Ok::<(), kcol::Error>(())
    /// ```
    pub fn cast(&self, cast: Cast) -> Option<Hit> {
        let path = cast.path()?;
        let (t, prism) = dispatch!(self.store.level, simd => self.search::<_, false>(simd, &cast, &path))?;
        Some(self.describe_hit(&path, t, prism))
    }

    /// Whether [`Self::cast`] would hit anything. This is faster, and is all that a line of sight needs.
    pub fn is_blocked(&self, cast: Cast) -> bool {
        let Some(path) = cast.path() else { return false };
        dispatch!(self.store.level, simd => self.search::<_, true>(simd, &cast, &path)).is_some()
    }

    /// Replaces `hits` with what [`Self::cast`] gives for each cast. Many are spread over the current rayon pool.
    pub fn cast_batch(&self, casts: &[Cast], hits: &mut Vec<Option<Hit>>) {
        answer_each(casts, hits, |cast| self.cast(cast));
    }

    /// Replaces `blocked` with what [`Self::is_blocked`] gives for each cast, as [`Self::cast_batch`] does.
    pub fn is_blocked_batch(&self, casts: &[Cast], blocked: &mut Vec<bool>) {
        answer_each(casts, blocked, |cast| self.is_blocked(cast));
    }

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
        slide::slide(self, cast.mask(cast.mask.unwrap_or(self.surfaces.solid()))).0
    }

    /// Replaces `slides` with what [`Self::slide`] gives for each cast, as [`Self::cast_batch`] does.
    pub fn slide_batch(&self, casts: &[Cast], slides: &mut Vec<Slide>) {
        answer_each(casts, slides, |cast| self.slide(cast));
    }

    /// The fraction and the prism of the first hit, or of any hit.
    #[inline(always)]
    fn search<S: Simd, const ANY: bool>(&self, simd: S, cast: &Cast, path: &Path) -> Option<(f64, u32)> {
        let (mask, records) = (cast.types().0, self.store.records());
        let segment = Segment::new(cast.sphere.center.into(), cast.to.into(), cast.sphere.radius);
        let mut best = (1.0, u32::MAX);
        self.tree.along(
            simd,
            &segment,
            #[inline(always)]
            |prism| {
                if self.store.has_type(prism, mask)
                    && let Some(t) = path.first_hit(&Frame::of(&records[prism as usize]))
                    && (t, prism) < best
                {
                    best = (if ANY { -1.0 } else { t }, prism);
                }
                best.0 as f32
            },
        );
        (best.1 != u32::MAX).then_some(best)
    }

    pub(crate) fn describe_hit(&self, path: &Path, t: f64, prism: u32) -> Hit {
        let (point, normal) = path.describe(&Frame::of(&self.store.records()[prism as usize]), t);
        // Adding zero turns -0 into 0.
        let (point, normal) = (point.as_vec3().into(), (normal.as_vec3() + 0.0).into());
        Hit { prism, t: t as f32, point, normal, attribute: self.store.attributes()[prism as usize] }
    }
}

pub(crate) fn answer_each<T: Send>(casts: &[Cast], answers: &mut Vec<T>, answer: impl Fn(Cast) -> T + Sync) {
    if casts.len() < 2 * PART_CASTS || rayon::current_num_threads() == 1 {
        answers.clear();
        answers.extend(casts.iter().map(|&cast| answer(cast)));
    } else {
        casts.par_iter().with_min_len(PART_CASTS).map(|&cast| answer(cast)).collect_into_vec(answers);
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
