//! The last stage: the pairs that touch, in any order, become each sphere's contacts in the rules' order.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x8};
use kcol_math::lanes::{count, first_lanes, window};
use kcol_math::{Column, LANES, Pairs};

use crate::{Contact, Feature, Rules, Store, Touch};

/// How each of a list of pairs touches, and room to sort them.
#[derive(Clone, Debug, Default)]
pub struct Hits {
    depths: Column<u32>,
    features: Column<u32>,
    /// Each hit's place among its sphere's, in order of arrival.
    arrivals: Column<u32>,
    /// Where each sphere's hits start.
    starts: Column<u32>,
    /// The prisms, gathered by sphere.
    prisms: Column<u32>,
}

impl Hits {
    /// Room for the bits of `len` depths, and for as many features.
    #[inline(always)]
    pub(crate) fn columns(&mut self, len: usize) -> (&mut [u32], &mut [u32]) {
        (&mut self.depths.at_least(len)[..len], &mut self.features.at_least(len)[..len])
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
}

impl<K: Rules> Store<K> {
    /// Adds the contacts of `pairs` to `output`, and writes in `ends` where each sphere's stop.
    pub fn emit(&self, pairs: &mut Pairs, hits: &mut Hits, output: &mut Output, ends: &mut [u32]) {
        dispatch!(self.level, simd => self.emit_with(simd, pairs, hits, output, ends));
    }

    #[inline(always)]
    fn emit_with<S: Simd>(&self, simd: S, pairs: &mut Pairs, hits: &mut Hits, output: &mut Output, ends: &mut [u32]) {
        let (len, before) = (pairs.len(), output.len as u32);
        let contacts = output.grow(len);
        let (spheres, prisms) = pairs.columns(LANES);
        let (depths, features) = (hits.depths.first(len), hits.features.first(len));
        let describe = |hit: usize, prism: u32| {
            self.describe(
                prism,
                Touch { depth: f32::from_bits(depths[hit]), feature: Feature::from_code(features[hit]) },
            )
        };
        if let ([end], ..=LANES) = (&mut *ends, len) {
            // A lone sphere's few hits are together already.
            *end = before + len as u32;
            let siblings = u32x8::simd_from(simd, *window(prisms, 0));
            for (hit, &prism) in prisms[..len].iter().enumerate() {
                contacts[if K::KEEPS_ORDER { hit } else { rank(prism, siblings, len) }] = describe(hit, prism);
            }
            return;
        }

        let (spheres, prisms, arrivals) = (&spheres[..len], &prisms[..len], &mut hits.arrivals.at_least(len)[..len]);
        let starts = count_by_sphere(simd, spheres, ends.len(), arrivals, &mut hits.starts);
        ends.iter_mut().zip(&starts[1..]).for_each(|(end, next_start)| *end = before + next_start);
        let gathered = hits.prisms.at_least(len + LANES);
        if !K::KEEPS_ORDER {
            for hit in 0..len {
                gathered[(starts[spheres[hit] as usize] + arrivals[hit]) as usize] = prisms[hit];
            }
        }
        let mut has_crowd = false;
        for hit in 0..len {
            let sphere = spheres[hit] as usize;
            let (end, start) = (starts[sphere + 1] as usize, starts[sphere] as usize);
            let place = if K::KEEPS_ORDER || end - start > LANES {
                has_crowd = !K::KEEPS_ORDER;
                arrivals[hit] as usize
            } else {
                rank(prisms[hit], u32x8::simd_from(simd, *window(gathered, start)), end - start)
            };
            contacts[start + place] = describe(hit, prisms[hit]);
        }
        if has_crowd {
            sort_crowds(starts, contacts);
        }
    }
}

/// A prism's place among the first `len` of `siblings`. It takes one comparison, where a sort would guess at branches.
#[inline(always)]
fn rank<S: Simd>(prism: u32, siblings: u32x8<S>, len: usize) -> usize {
    count(siblings.cast_signed().simd_lt(prism.cast_signed()) & first_lanes(siblings.simd, len))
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
    let mut total = 0;
    for counts in starts.as_chunks_mut::<LANES>().0 {
        let mut sums = u32x8::simd_from(simd, *counts);
        sums += sums.shift_elements_right::<1>(0);
        sums += sums.shift_elements_right::<2>(0);
        sums += sums.shift_elements_right::<4>(0);
        *counts = (sums + total).into();
        total += sums[LANES - 1];
    }
    &starts[..=count]
}

/// Sorts the contacts of each sphere that has too many to rank in one vector.
fn sort_crowds(starts: &[u32], contacts: &mut [Contact]) {
    for range in starts.windows(2).filter(|range| (range[1] - range[0]) as usize > LANES) {
        contacts[range[0] as usize..range[1] as usize].sort_unstable_by_key(|contact| contact.prism);
    }
}
