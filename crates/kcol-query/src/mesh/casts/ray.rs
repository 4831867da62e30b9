//! One ray. Its candidates are decided in `f32` lanes, so that `f64` is needed only for the fraction of its hit.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, mask32x8};
use kcol_bvh::{Ray, RayScratch};
use kcol_math::LANES;
use kcol_math::lanes::pick;
use kcol_narrow::cast::{Crossing, PackedCast, Path};
use kcol_narrow::transpose;
use kcol_threads::{Borrowed, ScratchSlot};

use super::first_hit::FirstHit;
use crate::{Cast, Mask, Mesh};

/// The search for a ray's first hit, or for `ANY` hit.
pub(super) struct RaySearch<'a, const ANY: bool> {
    pub mesh: &'a Mesh,
    pub cast: &'a Cast,
    pub path: &'a Path,
}

impl<const ANY: bool> RaySearch<'_, ANY> {
    #[inline(always)]
    pub fn run<S: Simd>(self, simd: S) -> FirstHit {
        thread_local!(static SCRATCH: ScratchSlot<RayScratch> = const { ScratchSlot::new(None) });
        let Self { mesh, cast, path } = self;
        let ray = Ray { segment: cast.segment(path), bounds: cast.center_bounds(path), takes_any_hit: ANY };
        let mut first = FirstHit::NONE;
        let is_finished = mesh.bvh.cast_ray(
            simd,
            &ray,
            &mut Borrowed::from_slot(&SCRATCH),
            #[inline(always)]
            |prisms, lanes| self.test(simd, prisms, lanes, &mut first),
        );
        if is_finished { first } else { self.run_front_to_back(first) }
    }

    #[inline(never)]
    fn run_front_to_back(self, mut first: FirstHit) -> FirstHit {
        dispatch!(self.mesh.store.level, simd => self.mesh.bvh.cast(
            simd,
            &self.cast.segment(self.path),
            #[inline(always)]
            |prisms, lanes| self.test(simd, prisms, lanes, &mut first),
        ));
        first
    }

    /// Tests some lanes of a vector of prisms, and returns the traversal's new limit.
    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, prisms: &[u32; LANES], mut lanes: u8, first: &mut FirstHit) -> f32 {
        let Self { mesh, cast, path } = *self;
        if cast.types() != Mask::ALL {
            for (lane, &prism) in prisms.iter().enumerate() {
                lanes &= !(u8::from(!mesh.store.has_type(prism, cast.types().0)) << lane);
            }
        }
        let PackedCast([start, step]) = cast.packed(path);
        let fields = transpose::prisms(simd, pick(mesh.store.prisms(), prisms));
        let crossing = Crossing::of(&fields, transpose::splat_row(simd, start), transpose::splat_row(simd, step));
        let sure = lanes & crossing.is_sure.to_bitmask() as u8;
        if ANY && sure != 0 {
            first.add_sure::<ANY>(mesh, path, prisms[sure.trailing_zeros() as usize]);
            return first.limit::<ANY>();
        }

        lanes &= crossing.may_hit.to_bitmask() as u8;
        if !ANY && lanes.count_ones() > 1 {
            let so_far = f32x8::splat(simd, first.limit::<ANY>());
            let limit = mask32x8::from_bitmask(simd, sure.into()).select(crossing.latest, so_far).reduce_min();
            lanes &= !crossing.earliest.simd_gt(limit).to_bitmask() as u8;
        }
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            if sure >> lane & 1 != 0 {
                first.add_sure::<ANY>(mesh, path, prisms[lane]);
            } else {
                *first = first.with_doubtful(mesh, path, cast.types(), prisms[lane]);
            }
            lanes &= lanes - 1;
        }
        first.limit::<ANY>()
    }
}
