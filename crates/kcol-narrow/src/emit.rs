//! The last stage: the pairs that touch, in any order, become each sphere's contacts in the rules' order.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x8};
use kcol_math::{Column, LANES, Pairs};

use crate::stages::{count, first_lanes};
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
        assert!(u32::try_from(new.end).is_ok(), "a batch has more than 2^32 contacts; ask for fewer spheres at once");
        self.len = new.end;
        &mut self.contacts.at_least(new.end)[new]
    }
}

impl<K: Rules> Store<K> {
    /// Adds the contacts of `pairs` to `output`, and writes in `ends` where each sphere's stop.
    pub fn emit(&self, pairs: &Pairs, hits: &mut Hits, output: &mut Output, ends: &mut [u32]) {
        dispatch!(self.level, simd => self.emit_with(simd, pairs, hits, output, ends));
    }

    #[inline(always)]
    fn emit_with<S: Simd>(&self, simd: S, pairs: &Pairs, hits: &mut Hits, output: &mut Output, ends: &mut [u32]) {
        let (len, spheres, prisms) = (pairs.len(), pairs.queries(), pairs.prisms());
        let (depths, features) = (hits.depths.first(len), hits.features.first(len));
        let arrivals = &mut hits.arrivals.at_least(len)[..len];
        let starts = &mut hits.starts.at_least(ends.len() + 1)[..=ends.len()];
        let gathered = hits.prisms.at_least(len + LANES);

        // A counting sort by sphere.
        starts.fill(0);
        for (arrival, &sphere) in arrivals.iter_mut().zip(spheres) {
            *arrival = starts[sphere as usize + 1];
            starts[sphere as usize + 1] += 1;
        }
        let before = output.len as u32;
        let contacts = output.grow(len);
        let mut total = 0;
        for (start, end) in starts[1..].iter_mut().zip(ends) {
            total += *start;
            (*start, *end) = (total, before + total);
        }
        if !K::KEEPS_ORDER {
            for hit in 0..len {
                gathered[(starts[spheres[hit] as usize] + arrivals[hit]) as usize] = prisms[hit];
            }
        }

        let mut has_crowd = false;
        for hit in 0..len {
            let sphere = spheres[hit] as usize;
            let (start, siblings) = (starts[sphere] as usize, (starts[sphere + 1] - starts[sphere]) as usize);
            let place = if K::KEEPS_ORDER || siblings > LANES {
                has_crowd = !K::KEEPS_ORDER;
                arrivals[hit] as usize
            } else {
                // One comparison ranks a prism among its sphere's few, where a sort would guess at branches.
                let others = u32x8::from_slice(simd, &gathered[start..start + LANES]).cast_signed();
                count(others.simd_lt(prisms[hit].cast_signed()) & first_lanes(simd, siblings))
            };
            let touch = Touch { depth: f32::from_bits(depths[hit]), feature: Feature::from_code(features[hit]) };
            contacts[start + place] = self.describe(prisms[hit], touch);
        }
        if has_crowd {
            sort_crowds(starts, contacts);
        }
    }
}

/// Sorts the contacts of each sphere that has too many to rank in one vector.
fn sort_crowds(starts: &[u32], contacts: &mut [Contact]) {
    for range in starts.windows(2).filter(|range| (range[1] - range[0]) as usize > LANES) {
        contacts[range[0] as usize..range[1] as usize].sort_unstable_by_key(|contact| contact.prism);
    }
}
