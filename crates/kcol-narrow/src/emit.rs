//! The last stage: the pairs that touch, in any order, become each sphere's contacts in the rules' order.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, u32x8};
use kcol_math::lanes::{pack, window};
use kcol_math::{Column, LANES, Pairs};

use crate::rules::Verdict;
use crate::stages::Gathered;
use crate::{Contact, Feature, Rules, Store, Touch};

/// How each of a list of pairs touches, and room to judge and to sort them.
#[derive(Clone, Debug, Default)]
pub struct Hits {
    pub(crate) found: Found,
    pub(crate) gathered: Column<Gathered>,
    /// Where each hit goes.
    places: Column<u32>,
    /// Where each sphere's hits start.
    starts: Column<u32>,
    /// The prisms, in order of sphere.
    prisms: Column<u32>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Found {
    depths: Column<u32>,
    features: Column<u32>,
}

impl Found {
    /// Room for `len` hits.
    #[inline(always)]
    pub fn columns(&mut self, len: usize) -> HitColumns<'_> {
        HitColumns { depths: &mut self.depths.at_least(len)[..len], features: &mut self.features.at_least(len)[..len] }
    }
}

pub(crate) struct HitColumns<'a> {
    /// As bits.
    depths: &'a mut [u32],
    features: &'a mut [u32],
}

impl HitColumns<'_> {
    /// Writes the `keep` lanes of a verdict, from hit `at` on.
    #[inline(always)]
    pub fn append<S: Simd>(&mut self, at: usize, verdict: &Verdict<f32x8<S>>, keep: u8) {
        let (depths, features) = (pack(verdict.depth.to_bits(), keep), pack(verdict.feature_codes(), keep));
        (*window(self.depths, at), *window(self.features, at)) = (depths.into(), features.into());
    }
}

/// Contacts, one sphere's after another's.
#[derive(Clone, Debug, Default)]
pub struct Output {
    contacts: Column<Contact>,
    len: usize,
}

impl Output {
    /// The contacts.
    #[inline(always)]
    pub fn as_slice(&self) -> &[Contact] {
        self.contacts.first(self.len)
    }

    /// Forgets the contacts, and keeps their room.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Adds places for `more` contacts, and returns them to be filled.
    #[inline(always)]
    pub fn grow(&mut self, more: usize) -> &mut [Contact] {
        let new = self.len..self.len + more;
        self.len = new.end;
        &mut self.contacts.at_least(new.end)[new]
    }

    /// Sorts the contacts from `first` on by prism.
    #[inline(always)]
    pub(crate) fn sort_from(&mut self, first: usize) {
        self.contacts.at_least(self.len)[first..self.len].sort_unstable_by_key(|contact| contact.prism);
    }
}

impl<K: Rules> Store<K> {
    /// Adds the contacts of `pairs` to `output`, and writes in `ends` where each sphere's stop.
    pub fn emit(&self, pairs: &Pairs, hits: &mut Hits, output: &mut Output, ends: &mut [u32]) {
        dispatch!(self.level, simd => self.emit_with(simd, pairs, hits, output, ends));
    }

    #[inline(always)]
    fn emit_with<S: Simd>(&self, simd: S, pairs: &Pairs, hits: &mut Hits, output: &mut Output, ends: &mut [u32]) {
        let (len, before, spheres, prisms) = (pairs.len(), output.len as u32, pairs.queries(), pairs.prisms());
        let places = &mut hits.places.at_least(len)[..len];
        let starts = count_by_sphere(simd, spheres, ends.len(), places, &mut hits.starts);
        ends.iter_mut().zip(&starts[1..]).for_each(|(end, next_start)| *end = before + next_start);
        let by_sphere = hits.prisms.at_least(len + LANES);
        for hit in 0..len {
            places[hit] += starts[spheres[hit] as usize];
            if !K::KEEPS_ORDER {
                by_sphere[places[hit] as usize] = prisms[hit];
            }
        }
        let mut has_crowd = false;
        for hit in 0..if K::KEEPS_ORDER { 0 } else { len } {
            let (end, start) = (starts[spheres[hit] as usize + 1], starts[spheres[hit] as usize]);
            if end - start > LANES as u32 {
                has_crowd = true;
            } else {
                places[hit] =
                    start + rank(prisms[hit], u32x8::simd_from(simd, *window(by_sphere, start as usize)), end - start);
            }
        }

        let (contacts, describe) = (output.grow(len), self.describer());
        let (depths, features) = (hits.found.depths.first(len), hits.found.features.first(len));
        for hit in 0..len {
            let touch = Touch { depth: f32::from_bits(depths[hit]), feature: Feature::from_code(features[hit]) };
            contacts[places[hit] as usize] = describe(prisms[hit], touch);
        }
        if has_crowd {
            sort_crowds(starts, contacts);
        }
    }
}

/// A prism's place among the first `len` of `siblings`. It takes one comparison, where a sort would guess at branches.
#[inline(always)]
fn rank<S: Simd>(prism: u32, siblings: u32x8<S>, len: u32) -> u32 {
    (siblings.cast_signed().simd_lt(prism.cast_signed()).to_bitmask() & ((1 << len) - 1)).count_ones()
}

/// The first half of a counting sort. Gives each hit its place among its sphere's, and returns where each of `count`
/// spheres' hits start, and then where they all end.
#[inline(always)]
fn count_by_sphere<'a, S: Simd>(
    simd: S,
    spheres: &[u32],
    count: usize,
    arrivals: &mut [u32],
    starts: &'a mut Column<u32>,
) -> &'a [u32] {
    let padded = (count + 1).next_multiple_of(LANES);
    let starts = &mut starts.at_least(padded)[..padded];
    starts.fill(0);
    for (arrival, &sphere) in arrivals.iter_mut().zip(spheres) {
        *arrival = starts[sphere as usize + 1];
        starts[sphere as usize + 1] += 1;
    }
    let mut total = u32x8::splat(simd, 0);
    for counts in starts.as_chunks_mut::<LANES>().0 {
        let mut sums = u32x8::simd_from(simd, *counts);
        let zero = u32x8::splat(simd, 0);
        sums += zero.slide_within_blocks::<3>(sums);
        sums += zero.slide_within_blocks::<2>(sums);
        let ends = sums.swizzle_dyn_within_blocks(u32x8::splat(simd, 0x0F0E_0D0C).to_bytes());
        let (low, high) = ends.split();
        *counts = (sums + zero.split().0.combine(low) + total).into();
        total += ends + high.combine(low);
    }
    &starts[..=count]
}

/// Sorts the contacts of each sphere that has too many to rank in one vector.
fn sort_crowds(starts: &[u32], contacts: &mut [Contact]) {
    for range in starts.windows(2).filter(|range| (range[1] - range[0]) as usize > LANES) {
        contacts[range[0] as usize..range[1] as usize].sort_unstable_by_key(|contact| contact.prism);
    }
}
