//! The cull stage: a cheap, conservative test drops pairs, eight at a time.

use fearless_simd::{Simd, dispatch, mask32x8};
use kcol_bvh::Pairs;
use kcol_math::lanes::pick;
use kcol_math::{LANES, Sphere, each_lane};
use kcol_narrow::cast::{PackedCast, may_hit};
use kcol_narrow::{ContactMode, DefaultRules, PrismStore, RuleSet, transpose};

use super::compactor::Compactor;

/// Drops pairs of a sphere and a prism that clearly do not touch.
pub fn cull_spheres<K: RuleSet>(store: &PrismStore<K>, spheres: &[Sphere], mode: ContactMode<()>, pairs: &mut Pairs) {
    dispatch!(store.level, simd => cull_spheres_with(simd, store, spheres, mode, pairs));
}

#[inline(always)]
fn cull_spheres_with<S: Simd, K: RuleSet>(
    simd: S,
    store: &PrismStore<K>,
    spheres: &[Sphere],
    mode: ContactMode<()>,
    pairs: &mut Pairs,
) {
    let rules = store.rules;
    let packed = store.prisms();
    let mut compactor = Compactor::new(pairs);
    while let Some((queries, prisms)) = compactor.peek() {
        let (center, radius) = transpose::spheres(simd, pick(spheres, queries));
        let keep = rules.may_touch(&transpose::prisms(simd, pick(packed, prisms)), center, radius, mode);
        compactor.keep(simd, keep);
    }
    let kept = compactor.kept;
    pairs.set_len(kept);
}

/// Drops pairs of a cast and a prism that clearly do not meet.
pub fn cull_casts(store: &PrismStore<DefaultRules>, casts: &[PackedCast], pairs: &mut Pairs) {
    dispatch!(store.level, simd => cull_casts_with(simd, store, casts, pairs));
}

#[inline(always)]
fn cull_casts_with<S: Simd>(simd: S, store: &PrismStore<DefaultRules>, casts: &[PackedCast], pairs: &mut Pairs) {
    let packed = store.prisms();
    let mut compactor = Compactor::new(pairs);
    while let Some((queries, prisms)) = compactor.peek() {
        let casts = pick(casts, queries);
        let start = transpose::transpose(simd, each_lane!(lane => casts[lane].0[0]));
        let step = transpose::transpose(simd, each_lane!(lane => casts[lane].0[1]));
        let keep = may_hit(&transpose::prisms(simd, pick(packed, prisms)), start, step);
        compactor.keep(simd, keep);
    }
    let kept = compactor.kept;
    pairs.set_len(kept);
}

/// Which of eight prisms one cast may meet.
#[inline(always)]
pub fn cull_one_cast<S: Simd>(
    simd: S,
    store: &PrismStore<DefaultRules>,
    &PackedCast([start, step]): &PackedCast,
    prisms: &[u32; LANES],
) -> mask32x8<S> {
    let prisms = transpose::prisms(simd, pick(store.prisms(), prisms));
    may_hit(&prisms, transpose::splat_row(simd, start), transpose::splat_row(simd, step))
}
