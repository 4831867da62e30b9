//! The collide stage for single spheres: the exact test, on eight pairs at a time.
//!
//! The pairs that touch are packed together without a branch. Whether a sphere touches a prism is close to random,
//! and one misprediction costs more than the whole test.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, mask32x8, u16x8, u32x8};
use kcol_bvh::Pairs;
use kcol_math::lanes::{count, first_lanes, pick, window};
use kcol_math::{LANES, each_lane};
use kcol_narrow::{
    ContactMode, Feature, Penetration, PrismStore, RuleSet, TestResult, TypeFilter, for_each_mode, map_mode, transpose,
};

use super::compactor::Compactor;
use super::hits::Hits;
use super::{Collider, ContactBuf, Spheres};
use crate::Query;

/// How many vectors of pairs are transposed before any is tested. A single loop that did both would be too long for
/// the processor to overlap its iterations.
const TRANSPOSED_VECTORS: usize = 8;

/// Keeps exactly the pairs that touch, and records their depths and features in `hits`.
pub fn collide_pairs<K: RuleSet>(
    store: &PrismStore<K>,
    spheres: Spheres<'_>,
    filter: TypeFilter,
    pairs: &mut Pairs,
    hits: &mut Hits,
) {
    dispatch!(store.level, simd => for_each_mode!(spheres.mode, mode => {
        collide_pairs_with(simd, store, Spheres { mode, ..spheres }, filter, pairs, hits);
    }));
}

#[inline(always)]
fn collide_pairs_with<S: Simd, K: RuleSet>(
    simd: S,
    store: &PrismStore<K>,
    batch: Spheres<'_>,
    filter: TypeFilter,
    pairs: &mut Pairs,
    hits: &mut Hits,
) {
    let mut columns = hits.found.columns(pairs.len() + LANES);
    let mut compactor = Compactor::new(pairs);
    let rules = store.rules;
    let packed = store.prisms();
    let transposed = &mut hits.transposed.ensure_len(TRANSPOSED_VECTORS)[..TRANSPOSED_VECTORS];
    while compactor.peek().is_some() {
        let mut vectors = 0;
        for (lanes, (queries, prisms)) in transposed.iter_mut().zip(compactor.ahead()) {
            let (center, radius) = transpose::spheres(simd, pick(batch.spheres, queries));
            lanes.center = transpose::stored(center);
            lanes.radius = radius.into();
            if let ContactMode::Moving(previous) = batch.mode {
                lanes.previous = transpose::stored(transpose::points(simd, pick(&previous[..batch.len()], queries)));
            }
            lanes.prisms = transpose::stored_prisms(transpose::prisms(simd, pick(packed, prisms)));
            vectors += 1;
        }
        for lanes in &transposed[..vectors] {
            let mode = map_mode!(batch.mode, _ => transpose::loaded(simd, lanes.previous));
            let center = transpose::loaded(simd, lanes.center);
            let radius = lanes.radius.simd_into(simd);
            let result = rules.collide(&transpose::loaded_prisms(simd, &lanes.prisms), center, radius, mode);
            let is_contact = filter_contacts(store.attributes(), &result, compactor.prisms(), filter);
            columns.append(compactor.kept, &result, compactor.keep(simd, is_contact));
        }
    }
    let kept = compactor.kept;
    pairs.set_len(kept);
}

/// Appends one valid query's contacts among the prisms of `pairs`.
///
/// It does the work of the collide and emit stages in one pass, since a single sphere would wait on their lists.
#[inline(always)]
pub fn collide_one<S: Simd, M: Collider>(
    simd: S,
    mesh: &M,
    query: &Query,
    pairs: &mut Pairs,
    contacts: &mut ContactBuf,
) {
    let store = mesh.store();
    let filter = mesh.filter(query.mask);
    let center = transpose::splat(simd, query.sphere.center);
    let radius = f32x8::splat(simd, query.sphere.radius);
    let mode = map_mode!(query.mode, previous => transpose::splat(simd, previous));
    let len = pairs.len();
    let before = contacts.as_slice().len();
    let (_, prisms) = pairs.columns(LANES);
    *window(prisms, len) = [0; LANES];
    let make_contact = store.contact_maker();
    for at in (0..len).step_by(LANES) {
        let prisms = window(prisms, at);
        let result = store.rules.collide(&transpose::prisms(simd, pick(store.prisms(), prisms)), center, radius, mode);
        let is_contact = filter_contacts(store.attributes(), &result, prisms, filter) & first_lanes(simd, len - at);
        let mut lanes = is_contact.to_bitmask();
        let features = result.feature_codes();
        for contact in contacts.grow(count(is_contact)) {
            let lane = lanes.trailing_zeros() as usize % LANES;
            let penetration = Penetration { depth: result.depth[lane], feature: Feature::from_code(features[lane]) };
            *contact = make_contact(prisms[lane], penetration);
            lanes &= lanes - 1;
        }
    }
    if !M::Rules::KEEPS_ORDER {
        contacts.sort_from(before);
    }
}

/// The lanes that touch a prism whose type the filter accepts.
#[inline(always)]
fn filter_contacts<S: Simd>(
    attributes: &[u16],
    result: &TestResult<f32x8<S>>,
    prisms: &[u32; LANES],
    filter: TypeFilter,
) -> mask32x8<S> {
    if filter.mask == u32::MAX && !result.passing.any_true() {
        return result.touches;
    }
    let simd = result.depth.simd;
    let attributes = pick(attributes, prisms);
    let (low, high) = u16x8::simd_from(simd, each_lane!(lane => *attributes[lane])).widen();
    let two_way = u32x8::splat(simd, filter.mask & !filter.one_way);
    let wanted = result.passing.select(two_way, u32x8::splat(simd, filter.mask));
    result.touches & (wanted >> (low.combine(high) & 31) << 31).cast_signed().simd_lt(0)
}
