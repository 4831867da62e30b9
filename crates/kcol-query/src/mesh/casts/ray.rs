//! One ray. Its candidates are decided in `f32` lanes, so that `f64` is needed only for the fraction of its hit.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, mask32x8};
use kcol_bvh::{RayScratch, RayTraversal};
use kcol_core::lanes::{pick, set_bits};
use kcol_core::{LANES, scratch};
use kcol_narrow::cast::{Crossing, PackedCast, Path};
use kcol_narrow::transpose;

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
        let Self { mesh, cast, path } = self;
        let mut scratch = scratch!(RayScratch);
        let mut traversal =
            RayTraversal::new(simd, &mesh.bvh, cast.segment(path), cast.center_bounds(path), &mut scratch);
        let mut first = FirstHit::NONE;
        if ANY {
            while traversal.find_some() {
                let Some((prisms, lanes)) = traversal.take() else { return first };
                if self.test_out_of_line(simd, prisms, lanes, &mut first) < 0.0 {
                    return first;
                }
            }
        } else if traversal.find_all() {
            while let Some((prisms, lanes)) = traversal.take() {
                self.test(simd, prisms, lanes, &mut first);
            }
            return first;
        }
        self.run_front_to_back()
    }

    #[inline(never)]
    fn run_front_to_back(self) -> FirstHit {
        let mut first = FirstHit::NONE;
        dispatch!(self.mesh.store.level, simd => self.mesh.bvh.cast(
            simd,
            &self.cast.segment(self.path),
            #[inline(always)]
            |prisms, lanes| self.test_out_of_line(simd, prisms, lanes, &mut first),
        ));
        first
    }

    /// [`Self::test`] needs every register. Inlined into a traversal, it would push the loop's values out to memory.
    #[inline(never)]
    fn test_out_of_line<S: Simd>(&self, simd: S, prisms: &[u32; LANES], lanes: u8, first: &mut FirstHit) -> f32 {
        simd.vectorize(
            #[inline(always)]
            || self.test(simd, prisms, lanes, first),
        )
    }

    /// Tests some lanes of a vector of prisms, and returns the traversal's new limit.
    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, prisms: &[u32; LANES], mut lanes: u8, first: &mut FirstHit) -> f32 {
        let Self { mesh, cast, path } = *self;
        let PackedCast([start, step]) = cast.packed(mesh, path);
        let fields = transpose::prisms(simd, pick(mesh.store.prisms(), prisms));
        let crossing = Crossing::of(&fields, transpose::splat_row(simd, start), transpose::splat_row(simd, step));
        lanes &= crossing.may_hit.to_bitmask() as u8;
        // Few lanes are left by now, and a mesh may have no type to leave out.
        let unwanted = mesh.types & !cast.filter.types(mesh);
        if unwanted != Mask::NONE {
            for lane in set_bits(lanes.into()) {
                lanes &= !(u8::from(mesh.store.has_type(prisms[lane % LANES], unwanted)) << lane);
            }
        }
        let sure = lanes & crossing.is_sure.to_bitmask() as u8;
        if ANY && sure != 0 {
            first.add_sure::<ANY>(mesh, path, prisms[sure.trailing_zeros() as usize]);
            return first.limit::<ANY>();
        }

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
                *first = first.with_exact_test(mesh, path, cast.filter.types(mesh), prisms[lane]);
            }
            lanes &= lanes - 1;
        }
        first.limit::<ANY>()
    }
}
