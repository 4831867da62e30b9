//! Rays and sweeps against a mesh.
//!
//! Every search culls in `f32` and takes a hit's fraction from the same `f64` code, so all of them give the same bits.

mod batch;
mod caster;
mod fan;
mod first_hit;
mod packet;
mod ray;

pub(crate) use caster::Caster;
use fearless_simd::dispatch;
use first_hit::FirstHit;
use kcol_bvh::Segment;
use kcol_core::{AabbA, Vec3A};
use kcol_narrow::cast::{PackedCast, Path};
use ray::RaySearch;

use super::Mesh;
use crate::{Cast, Hit};

impl Mesh {
    /// The first hit. The lowest prism wins a tie.
    pub(crate) fn first_hit(&self, cast: &Cast) -> Option<Hit> {
        if cast.is_ray() {
            return dispatch!(self.store.level, simd => {
                let path = &self.path_of(cast)?;
                self.hit_of(cast, path, RaySearch::<false> { mesh: self, cast, path }.run(simd))
            });
        }
        let path = &self.path_of(cast)?;
        self.hit_of(cast, path, self.search_sweep::<false>(cast, path))
    }

    /// Whether there is any hit.
    pub(crate) fn has_hit(&self, cast: &Cast) -> bool {
        if cast.is_ray() {
            return dispatch!(self.store.level, simd => {
                let Some(path) = &self.path_of(cast) else { return false };
                RaySearch::<true> { mesh: self, cast, path }.run(simd).is_found()
            });
        }
        self.path_of(cast).is_some_and(|path| self.search_sweep::<true>(cast, &path).is_found())
    }

    /// The first hit, or `ANY` hit, of a shape that is not a ray.
    fn search_sweep<const ANY: bool>(&self, cast: &Cast, path: &Path) -> FirstHit {
        let mut first = FirstHit::NONE;
        Caster { instance: self.into(), cast, path }.for_each_hit(
            #[inline(always)]
            |t, prism| {
                first.keep_first(FirstHit { t, prism });
                if ANY { -1.0 } else { first.t }
            },
        );
        first
    }

    /// The path of a cast against this mesh, or `None` if the cast is not valid.
    #[inline(always)]
    pub(crate) fn path_of(&self, cast: &Cast) -> Option<Path> {
        cast.path_within(&self.bounds)
    }

    #[inline(always)]
    fn hit_of(&self, cast: &Cast, path: &Path, first: FirstHit) -> Option<Hit> {
        if first.is_found() { Some(self.describe_hit(cast, path, first.t, first.prism)) } else { None }
    }

    #[inline(always)]
    pub(crate) fn describe_hit(&self, cast: &Cast, path: &Path, t: f64, prism: u32) -> Hit {
        Caster { instance: self.into(), cast, path }.describe(t, prism)
    }
}

/// A cast in the forms that culling reads, given its path against the mesh.
impl Cast {
    /// A cast between points subtracts them in `f32`, so that the traversal need not wait for the path in `f64`.
    #[inline(always)]
    fn step(&self, path: &Path) -> Vec3A {
        match self.along() {
            None => Vec3A::from(self.end()) - Vec3A::from(self.sphere().center),
            Some(_) => path.step().as_vec3a(),
        }
    }

    /// The box around the path of the centre. Rounding is monotonic, so it overlaps every box that the path meets.
    #[inline(always)]
    fn center_bounds(&self, path: &Path) -> AabbA {
        let from = Vec3A::from(self.sphere().center);
        let to = if self.along().is_none() { self.end().into() } else { path.at(1.0).as_vec3a() };
        AabbA { min: from.min(to), max: from.max(to) }
    }

    #[inline(always)]
    fn segment(&self, path: &Path) -> Segment {
        Segment::with_step(self.sphere().center.into(), self.step(path), self.sphere().radius)
    }

    #[inline(always)]
    fn packed(&self, mesh: &Mesh, path: &Path) -> PackedCast {
        let backs = if self.two_sided { 1.0 } else { 0.5 * f32::from(mesh.has_two_sided()) };
        PackedCast::new(self.sphere().center.into(), self.step(path).into(), self.sphere().radius, backs)
    }
}
