//! The results of a block of members, and how they become contacts.
//!
//! Each result is stored whole, with a bit for each lane that touches. Packing the lanes together would make each
//! store's address wait for the test before it.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};
use kcol_core::LANES;
use kcol_core::lanes::{running_sums, window};
use kcol_narrow::{RuleSet, TestResult, feature_of_code};

use super::members::{BLOCK_VECTORS, MemberBlock};
use crate::Contact;
use crate::ContactBuf;

const PAGE_LEN: usize = u64::BITS as usize / LANES;

/// The result of one prism for one vector of members.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
struct Tested {
    depths: [f32; LANES],
    radicands: [f32; LANES],
    features: [u32; LANES],
    /// How many contacts each member had before this prism.
    ranks: [u32; LANES],
    /// What the lanes' contacts have in common.
    template: Contact,
    vector: u8,
}

/// As many results as one word has bits for.
#[derive(Clone, Copy, Default)]
pub struct ResultPage {
    results: [Tested; PAGE_LEN],
    touches: u64,
}

impl ResultPage {
    /// How many hold a block's results for this many prisms.
    #[inline(always)]
    pub fn count_for(prisms: usize) -> usize {
        (BLOCK_VECTORS * prisms).div_ceil(PAGE_LEN)
    }
}

pub struct Results<'a, S: Simd> {
    pub simd: S,
    pages: &'a mut [ResultPage],
    len: usize,
    /// A copy of the last page's `touches`.
    touches: u64,
    /// Each member's contacts so far.
    counts: [u32x8<S>; BLOCK_VECTORS],
}

impl<'a, S: Simd> Results<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, pages: &'a mut [ResultPage]) -> Self {
        Self { simd, pages, len: 0, touches: 0, counts: [u32x8::splat(simd, 0); BLOCK_VECTORS] }
    }

    #[inline(always)]
    pub fn push<K: RuleSet>(&mut self, template: Contact, vector: usize, result: &TestResult<f32x8<S>>) {
        let page = &mut self.pages[self.len / PAGE_LEN];
        let slot = self.len % PAGE_LEN;
        let tested = &mut page.results[slot];
        tested.depths = result.depth.into();
        if K::DEFERS_SQRT {
            tested.radicands = result.radicand.into();
        }
        tested.features = result.feature_codes().into();
        tested.ranks = self.counts[vector].into();
        tested.template = template;
        tested.vector = vector as u8;
        self.touches = if slot == 0 { 0 } else { self.touches } | result.touches.to_bitmask() << (LANES * slot);
        page.touches = self.touches;
        // A set lane of a mask is -1.
        self.counts[vector] -= result.touches.to_vector().cast_unsigned();
        self.len += 1;
    }

    /// Appends the contacts, and writes where each member's stop in the group's `ends`.
    ///
    /// The prisms were tried in order, so a contact's rank among its member's is already known.
    #[inline(always)]
    pub fn emit<K: RuleSet>(&self, block: &MemberBlock, contacts: &mut ContactBuf, ends: &mut [u32]) {
        let before = contacts.as_slice().len() as u32;
        let mut total = u32x8::splat(self.simd, 0);
        let mut starts = [[0; LANES]; BLOCK_VECTORS + 1];
        let mut short_ends = [0; LANES];
        let padded_ends = if ends.len() < LANES { &mut short_ends } else { &mut *ends };
        let mut sums = self.counts;
        for (sums, starts) in sums.iter_mut().zip(&mut starts) {
            let counts = *sums;
            *sums = running_sums(counts, &mut total);
            *starts = (*sums - counts).into();
        }
        // An earlier vector overwrites the duplicates at the start of a later one.
        for vector in (0..BLOCK_VECTORS).rev() {
            *window(padded_ends, block[vector].first as usize) = (sums[vector] + before).into();
        }
        if ends.len() < LANES {
            ends.copy_from_slice(&short_ends[..ends.len()]);
        }

        let Some(places) = contacts.try_grow(total[0] as usize) else { return };
        for page in &self.pages[..self.len.div_ceil(PAGE_LEN)] {
            let mut touches = page.touches;
            while touches != 0 {
                let bit = touches.trailing_zeros() as usize;
                let tested = &page.results[bit / LANES];
                let lane = bit % LANES;
                let place = starts[usize::from(tested.vector) % starts.len()][lane] + tested.ranks[lane];
                let contact = &mut places[place as usize];
                *contact = tested.template;
                contact.depth = K::final_depth(tested.depths[lane], tested.radicands[lane]);
                contact.feature = feature_of_code(tested.features[lane]);
                touches &= touches - 1;
            }
        }
    }
}
