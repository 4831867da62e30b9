//! The collide stage for unrelated spheres: the exact test, on eight pairs at a time.
//!
//! The pairs that touch are packed together without a branch. Whether a sphere touches a prism is close to random,
//! and one misprediction costs more than the whole test.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, mask32x8, u16x8, u32x8};
use kcol_bvh::Pairs;
use kcol_core::lanes::pick;
use kcol_core::{LANES, Mask, each_lane, each_of_four};
use kcol_narrow::{ContactMode, PrismStore, RuleSet, TestResult, for_each_mode, map_mode, transpose};

use super::Spheres;
use super::compactor::Compactor;
use super::pair_results::PairResults;

/// How many vectors of pairs are transposed before any is tested. A single loop that did both would be too long for
/// the processor to overlap its iterations.
const TRANSPOSED_VECTORS: usize = 8;

/// Keeps exactly the pairs that touch, and records their depths and features in `results`.
pub fn collide_pairs<K: RuleSet>(
    store: &PrismStore<K>,
    spheres: Spheres<'_>,
    pairs: &mut Pairs,
    results: &mut PairResults,
) {
    dispatch!(store.level, simd => for_each_mode!(spheres.mode, mode => {
        collide_pairs_with(simd, store, Spheres { mode, ..spheres }, pairs, results);
    }));
}

#[inline(always)]
fn collide_pairs_with<S: Simd, K: RuleSet>(
    simd: S,
    store: &PrismStore<K>,
    batch: Spheres<'_>,
    pairs: &mut Pairs,
    results: &mut PairResults,
) {
    let mut columns = results.penetrations.columns::<K>(pairs.len() + LANES);
    let mut compactor = Compactor::new(pairs);
    let rules = store.rules;
    let packed = store.prisms();
    let transposed = &mut results.transposed.ensure_len(TRANSPOSED_VECTORS)[..TRANSPOSED_VECTORS];
    while compactor.peek().is_some() {
        let mut vectors = 0;
        for (lanes, (queries, prisms)) in transposed.iter_mut().zip(compactor.ahead()) {
            let (center, radius) = transpose::spheres(simd, pick(batch.spheres, queries));
            lanes.center = transpose::stored(center);
            lanes.radius = radius.into();
            if let ContactMode::Moving(previous) = batch.mode {
                lanes.previous = transpose::stored(transpose::points(simd, pick(&previous[..batch.len()], queries)));
            }
            let fields = transpose::prisms(simd, pick(packed, prisms));
            lanes.prisms = each_of_four!(row => each_of_four!(column => fields[row][column].into()));
            vectors += 1;
        }
        for lanes in &transposed[..vectors] {
            let mode = map_mode!(batch.mode, _ => transpose::loaded(simd, lanes.previous));
            let center = transpose::loaded(simd, lanes.center);
            let radius = lanes.radius.simd_into(simd);
            let fields = each_of_four!(row => each_of_four!(column => lanes.prisms[row][column].simd_into(simd)));
            let result = rules.collide(&fields, center, radius, mode);
            let is_contact = filter_contacts(store, &result, compactor.prisms(), batch.mask);
            columns.append::<S, K>(compactor.kept, &result, compactor.keep(simd, is_contact));
        }
    }
    let kept = compactor.kept;
    pairs.set_len(kept);
}

/// The lanes that touch a prism of a type in `mask`, and do not pass through it.
#[inline(always)]
pub fn filter_contacts<S: Simd>(
    store: &PrismStore<impl RuleSet>,
    result: &TestResult<f32x8<S>>,
    prisms: &[u32; LANES],
    mask: Mask,
) -> mask32x8<S> {
    if mask == Mask::ALL && !result.passing.any_true() {
        return result.touches;
    }
    filter_by_type(store, result, prisms, mask)
}

/// As [`filter_contacts`], with no branch.
#[inline(always)]
pub fn filter_by_type<S: Simd>(
    store: &PrismStore<impl RuleSet>,
    result: &TestResult<f32x8<S>>,
    prisms: &[u32; LANES],
    mask: Mask,
) -> mask32x8<S> {
    let simd = result.depth.simd;
    let attributes = pick(&store.attributes()[..store.prisms().len()], prisms);
    let (low, high) = u16x8::simd_from(simd, each_lane!(lane => *attributes[lane])).widen();
    let two_way = u32x8::splat(simd, mask.0 & !store.one_way.0);
    let wanted = result.passing.select(two_way, u32x8::splat(simd, mask.0));
    result.touches & (wanted >> (low.combine(high) & 31) << 31).cast_signed().simd_lt(0)
}
