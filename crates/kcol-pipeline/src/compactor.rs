//! Filtering a list of pairs in place, a vector at a time.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8};
use kcol_bvh::Pairs;
use kcol_core::LANES;
use kcol_core::lanes::{first_bits, pack, window};

/// Stream compaction: reads a list of pairs a vector at a time, and moves those that are kept to its front.
pub struct Compactor<'a> {
    queries: &'a mut [u32],
    prisms: &'a mut [u32],
    len: usize,
    at: usize,
    /// How many pairs have been kept so far.
    pub kept: usize,
}

impl<'a> Compactor<'a> {
    /// Starts at the first pair.
    #[inline(always)]
    pub fn new(pairs: &'a mut Pairs) -> Self {
        let len = pairs.len();
        let (queries, prisms) = pairs.columns(LANES);
        // The last vector's spare lanes are read too, so they must hold valid indices.
        *window(queries, len) = [0; LANES];
        *window(prisms, len) = [0; LANES];
        Self { queries, prisms, len, at: 0, kept: 0 }
    }

    /// The queries and the prisms of the next vector, if any are left.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<(&[u32; LANES], &[u32; LANES])> {
        if self.at < self.len { Some((window(self.queries, self.at), window(self.prisms, self.at))) } else { None }
    }

    /// The queries of that vector, which may be marked before they are kept.
    #[inline(always)]
    pub fn queries(&mut self) -> &mut [u32; LANES] {
        window(self.queries, self.at)
    }

    /// The prisms of that vector.
    #[inline(always)]
    pub fn prisms(&mut self) -> &[u32; LANES] {
        window(self.prisms, self.at)
    }

    /// That vector and those after it.
    #[inline(always)]
    pub fn ahead(&self) -> impl Iterator<Item = (&[u32; LANES], &[u32; LANES])> {
        let rest = self.at..self.len.next_multiple_of(LANES);
        self.queries[rest.clone()].as_chunks().0.iter().zip(self.prisms[rest].as_chunks().0)
    }

    /// Keeps those of that vector's pairs that `keep` names, and moves on. Returns the lanes that were kept.
    #[inline(always)]
    pub fn keep<S: Simd>(&mut self, simd: S, keep: mask32x8<S>) -> u8 {
        let queries = u32x8::simd_from(simd, *window(self.queries, self.at));
        let prisms = u32x8::simd_from(simd, *window(self.prisms, self.at));
        let keep = keep.to_bitmask() as u8 & first_bits(self.len - self.at);
        *window(self.queries, self.kept) = pack(queries, keep).into();
        *window(self.prisms, self.kept) = pack(prisms, keep).into();
        self.kept += keep.count_ones() as usize;
        self.at += LANES;
        keep
    }
}
