//! One cast of any radius, front to back.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use kcol_core::LANES;
use kcol_core::lanes::pick;
use kcol_narrow::cast::{PackedCast, Path, may_hit};
use kcol_narrow::transpose;

use super::Caster;
use super::first_hit::FirstHit;
use crate::{Cast, Mesh};

impl Mesh {
    /// The first hit, or `ANY` hit.
    pub(super) fn search_sweep<const ANY: bool>(&self, cast: &Cast, path: &Path) -> FirstHit {
        let mut first = FirstHit::NONE;
        if cast.is_capsule() {
            Caster { instance: self.into(), cast, path }.for_each_hit(&mut |t, prism| {
                first.keep_first(FirstHit { t, prism });
                if ANY { -1.0 } else { first.t }
            });
            return first;
        }
        dispatch!(self.store.level, simd => self.for_each_candidate(
            simd,
            cast,
            path,
            #[inline(always)]
            |prism| {
                first.consider(self, path, cast.types(self), prism);
                first.limit::<ANY>()
            },
        ));
        first
    }

    /// Visits every prism that the cast may hit before a limit, at least once and roughly the nearest first. `visit`
    /// returns the new limit, or a negative one to stop.
    #[inline(always)]
    pub(super) fn for_each_candidate<S: Simd>(
        &self,
        simd: S,
        cast: &Cast,
        path: &Path,
        mut visit: impl FnMut(u32) -> f32,
    ) {
        let PackedCast([start, step]) = cast.packed(self, path);
        let mut limit = 1.0;
        self.bvh.cast(
            simd,
            &cast.segment(path),
            #[inline(always)]
            |prisms, mut lanes| {
                let fields = transpose::prisms(simd, pick(self.store.prisms(), prisms));
                lanes &= may_hit(&fields, transpose::splat_row(simd, start), transpose::splat_row(simd, step))
                    .to_bitmask() as u8;
                while lanes != 0 && limit >= 0.0 {
                    limit = visit(prisms[lanes.trailing_zeros() as usize % LANES]);
                    lanes &= lanes - 1;
                }
                limit
            },
        );
    }
}
