//! The emit stage: the pairs that touch, in any order, become each sphere's contacts in the rules' order.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x8};
use kcol_bvh::Pairs;
use kcol_core::lanes::{running_sums, window};
use kcol_core::{LANES, PaddedBuf};
use kcol_narrow::{Contact, PrismStore, RuleSet};

use super::ContactBuf;
use super::pair_results::PairResults;

/// Adds the contacts of `pairs` to `output`, and writes in `ends` where each sphere's stop.
///
/// Each sphere's contacts keep the order of its pairs, unless they need ranking by prism.
pub fn emit<K: RuleSet>(
    store: &PrismStore<K>,
    pairs: &Pairs,
    needs_ranking: bool,
    results: &mut PairResults,
    output: &mut ContactBuf,
    ends: &mut [u32],
) {
    dispatch!(store.level, simd => {
        let len = pairs.len();
        let spheres = pairs.queries();
        let prisms = pairs.prisms();
        let places = &mut results.places.ensure_len(len)[..len];
        let starts = count_by_sphere(simd, spheres, ends.len(), places, &mut results.starts);
        let before = output.as_slice().len() as u32;
        ends.iter_mut().zip(&starts[1..]).for_each(|(end, next_start)| *end = before + next_start);
        places.iter_mut().zip(spheres).for_each(|(place, &sphere)| *place += starts[sphere as usize]);
        let has_long_list = needs_ranking && rank_by_prism(simd, pairs, starts, places, &mut results.prisms);

        let Some(contacts) = output.try_grow(len) else { return };
        let make_contact = store.contact_maker();
        for ((&place, &prism), (depth, feature)) in places.iter().zip(prisms).zip(results.penetrations.iter::<K>(len)) {
            contacts[place as usize] = make_contact(prism, depth, feature);
        }
        if has_long_list {
            sort_long_lists(starts, contacts);
        }
    });
}

/// Puts each sphere's places in order of prism. One comparison ranks a contact among a vector's worth, where a sort
/// would mispredict. Returns whether some sphere has more contacts than that, and is left unsorted.
#[inline(always)]
fn rank_by_prism<S: Simd>(
    simd: S,
    pairs: &Pairs,
    starts: &[u32],
    places: &mut [u32],
    scratch: &mut PaddedBuf<u32>,
) -> bool {
    let by_sphere = scratch.ensure_len(pairs.len() + LANES);
    let mut has_long_list = false;
    places.iter().zip(pairs.prisms()).for_each(|(&place, &prism)| by_sphere[place as usize] = prism);
    for ((place, &sphere), &prism) in places.iter_mut().zip(pairs.queries()).zip(pairs.prisms()) {
        let end = starts[sphere as usize + 1];
        let start = starts[sphere as usize];
        if end - start > LANES as u32 {
            has_long_list = true;
            continue;
        }
        let siblings = u32x8::simd_from(simd, *window(by_sphere, start as usize)).cast_signed();
        let earlier = siblings.simd_lt(prism.cast_signed()).to_bitmask() & ((1 << (end - start)) - 1);
        *place = start + earlier.count_ones();
    }
    has_long_list
}

/// The first half of a counting sort. Gives each contact its place among its sphere's, and returns where each of
/// `count` spheres' contacts start, and then where they all end.
#[inline(always)]
fn count_by_sphere<'a, S: Simd>(
    simd: S,
    spheres: &[u32],
    count: usize,
    arrivals: &mut [u32],
    starts: &'a mut PaddedBuf<u32>,
) -> &'a [u32] {
    let padded = (count + 1).next_multiple_of(LANES);
    let starts = &mut starts.ensure_len(padded)[..padded];
    starts.fill(0);
    for (arrival, &sphere) in arrivals.iter_mut().zip(spheres) {
        *arrival = starts[sphere as usize + 1];
        starts[sphere as usize + 1] += 1;
    }
    let mut total = u32x8::splat(simd, 0);
    for counts in starts.as_chunks_mut::<LANES>().0 {
        *counts = running_sums(u32x8::simd_from(simd, *counts), &mut total).into();
    }
    &starts[..=count]
}

/// Sorts the contacts of each sphere that has too many to rank in one vector.
fn sort_long_lists(starts: &[u32], contacts: &mut [Contact]) {
    for range in starts.windows(2).filter(|range| (range[1] - range[0]) as usize > LANES) {
        contacts[range[0] as usize..range[1] as usize].sort_unstable_by_key(|contact| contact.prism);
    }
}
