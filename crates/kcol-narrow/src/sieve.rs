use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8};
use kcol_math::lanes::{append, count, first_lanes, window};
use kcol_math::{LANES, Pairs};

/// Walks a list of pairs a vector at a time, and moves those that are kept to its front.
pub(crate) struct Sieve<'a> {
    queries: &'a mut [u32],
    prisms: &'a mut [u32],
    len: usize,
    at: usize,
    pub kept: usize,
}

impl<'a> Sieve<'a> {
    #[inline(always)]
    pub fn new(pairs: &'a mut Pairs) -> Self {
        let len = pairs.len();
        let (queries, prisms) = pairs.columns(LANES);
        // The last vector's spare lanes are read too, so they must name something.
        (*window(queries, len), *window(prisms, len)) = ([0; LANES], [0; LANES]);
        Self { queries, prisms, len, at: 0, kept: 0 }
    }

    /// The queries and the prisms of the next vector, if any are left.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<(&[u32; LANES], &[u32; LANES])> {
        if self.at < self.len { Some((window(self.queries, self.at), window(self.prisms, self.at))) } else { None }
    }

    /// Keeps those of that vector's pairs that `keep` names, and moves on. Returns the lanes that were kept.
    #[inline(always)]
    pub fn keep<S: Simd>(&mut self, simd: S, keep: mask32x8<S>) -> mask32x8<S> {
        let queries = u32x8::simd_from(simd, *window(self.queries, self.at));
        let prisms = u32x8::simd_from(simd, *window(self.prisms, self.at));
        let keep = keep & first_lanes(simd, self.len - self.at);
        append(self.queries, self.kept, queries, keep);
        append(self.prisms, self.kept, prisms, keep);
        self.kept += count(keep);
        self.at += LANES;
        keep
    }
}
