//! Rays and sweeps against a mesh.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use kcol_bvh::Segment;
use kcol_math::LANES;
use kcol_narrow::LocalTriangle;
use kcol_narrow::cast::{PackedCast, Path};

use super::Mesh;
use crate::pipeline::cull::cull_one_cast;
use crate::{Cast, Hit, Mask};

/// The first hit among the prisms tried so far.
#[derive(Clone, Copy)]
pub(super) struct FirstHit {
    t: f64,
    prism: u32,
}

impl Default for FirstHit {
    fn default() -> Self {
        Self { t: 1.0, prism: u32::MAX }
    }
}

impl FirstHit {
    #[inline(always)]
    pub fn consider(&mut self, mesh: &Mesh, path: &Path, mask: Mask, prism: u32) {
        if let Some(t) = mesh.time_of_impact(path, mask, prism) {
            let is_first = (t < self.t) | ((t == self.t) & (prism < self.prism));
            *self = std::hint::select_unpredictable(is_first, Self { t, prism }, *self);
        }
    }

    /// Its fraction and its prism.
    #[inline(always)]
    pub fn found(self) -> Option<(f64, u32)> {
        (self.prism != u32::MAX).then_some((self.t, self.prism))
    }
}

impl Cast {
    #[inline(always)]
    pub(super) fn segment(&self, path: &Path) -> Segment {
        Segment::with_step(self.sphere.center.into(), path.step().as_vec3a(), self.sphere.radius)
    }

    #[inline(always)]
    pub(super) fn packed_cast(&self, path: &Path) -> PackedCast {
        PackedCast::new(self.sphere.center.into(), path.step().as_vec3(), self.sphere.radius, self.two_sided)
    }
}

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
        let path = self.path_of(&cast)?;
        let (t, prism) = self.search_alone::<false>(&cast, &path)?;
        Some(self.describe_hit(&cast, &path, t, prism))
    }

    /// Whether [`Self::cast`] would hit anything. This is faster, and is all that a line of sight needs.
    pub fn is_blocked(&self, cast: Cast) -> bool {
        let Some(path) = self.path_of(&cast) else { return false };
        self.search_alone::<true>(&cast, &path).is_some()
    }

    /// Replaces `hits` with what [`Self::cast`] gives for each cast. Many are spread over the current rayon pool.
    ///
    /// Only `hits` grows with the batch. So to get an error rather than an abort when memory is short, first make room
    /// for an answer to each cast with [`Vec::try_reserve`].
    pub fn cast_batch(&self, casts: &[Cast], hits: &mut Vec<Option<Hit>>) {
        self.search_batch::<false, _>(casts, hits, |cast, path, (t, prism)| {
            Some(self.describe_hit(cast, path, t, prism))
        });
    }

    /// Replaces `blocked` with what [`Self::is_blocked`] gives for each cast, as [`Self::cast_batch`] does.
    pub fn is_blocked_batch(&self, casts: &[Cast], blocked: &mut Vec<bool>) {
        self.search_batch::<true, _>(casts, blocked, |_, _, _| true);
    }

    /// The fraction and the prism of the first hit, or of any hit.
    pub(super) fn search_alone<const ANY: bool>(&self, cast: &Cast, path: &Path) -> Option<(f64, u32)> {
        dispatch!(self.store.level, simd => self.search::<_, ANY>(simd, cast, path))
    }

    #[inline(always)]
    fn search<S: Simd, const ANY: bool>(&self, simd: S, cast: &Cast, path: &Path) -> Option<(f64, u32)> {
        let mut first = FirstHit::default();
        let packed_cast = cast.packed_cast(path);
        self.bvh.cast(
            simd,
            &cast.segment(path),
            #[inline(always)]
            |prisms, lanes| {
                let mut lanes = (lanes & cull_one_cast(simd, &self.store, &packed_cast, prisms)).to_bitmask();
                while lanes != 0 {
                    first.consider(self, path, cast.types(), prisms[lanes.trailing_zeros() as usize % LANES]);
                    lanes &= lanes - 1;
                }
                if ANY && first.found().is_some() { -1.0 } else { first.t as f32 }
            },
        );
        first.found()
    }

    /// The path of a cast against this mesh, or `None` if the cast is not valid.
    #[inline(always)]
    pub(crate) fn path_of(&self, cast: &Cast) -> Option<Path> {
        cast.path_within(&self.bounds)
    }

    /// The exact test: the fraction at which the path meets a prism, if it has a type in `mask`.
    #[inline(always)]
    pub(super) fn time_of_impact(&self, path: &Path, mask: Mask, prism: u32) -> Option<f64> {
        if !self.store.has_type(prism, mask.0) {
            return None;
        }
        path.first_hit(&LocalTriangle::of(&self.store.prisms()[prism as usize]))
    }

    #[inline]
    pub(crate) fn describe_hit(&self, cast: &Cast, path: &Path, t: f64, prism: u32) -> Hit {
        let (point, normal) = path.describe(&LocalTriangle::of(&self.store.prisms()[prism as usize]), t);
        // Adding zero turns -0 into 0.
        let point = point.as_vec3().into();
        let normal = (normal.as_vec3() + 0.0).into();
        let (t, distance) = cast.progress(path, t);
        Hit { prism, t, distance, point, normal, attribute: self.store.attributes()[prism as usize] }
    }
}
