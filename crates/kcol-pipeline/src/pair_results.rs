use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use kcol_core::lanes::{pack, window};
use kcol_core::{LANES, PaddedBuf};
use kcol_narrow::{Feature, Fields, RuleSet, TestResult, V3, feature_of_code};

/// The depth and feature of each pair that touches, and scratch for the collide and emit stages.
#[derive(Clone, Debug, Default)]
pub struct PairResults {
    pub(crate) penetrations: Penetrations,
    pub(crate) transposed: PaddedBuf<Transposed>,
    /// Where each contact goes.
    pub(crate) places: PaddedBuf<u32>,
    /// Where each sphere's contacts start.
    pub(crate) starts: PaddedBuf<u32>,
    /// The prisms, in order of sphere.
    pub(crate) prisms: PaddedBuf<u32>,
}

/// The results of the pairs that touch, as columns. Floats are held as bits.
#[derive(Clone, Debug, Default)]
pub(crate) struct Penetrations {
    depths: PaddedBuf<u32>,
    radicands: PaddedBuf<u32>,
    features: PaddedBuf<u32>,
}

impl Penetrations {
    /// The depth and feature of the first `len` contacts.
    #[inline(always)]
    pub fn iter<K: RuleSet>(&self, len: usize) -> impl Iterator<Item = (f32, Feature)> {
        let radicands = if K::DEFERS_SQRT { &self.radicands } else { &self.depths };
        let columns = self.depths.first(len).iter().zip(radicands.first(len)).zip(self.features.first(len));
        columns.map(|((&depth, &radicand), &feature)| {
            (K::final_depth(f32::from_bits(depth), f32::from_bits(radicand)), feature_of_code(feature))
        })
    }

    /// Storage for `len` contacts.
    #[inline(always)]
    pub fn columns<K: RuleSet>(&mut self, len: usize) -> PenetrationColumns<'_> {
        PenetrationColumns {
            depths: &mut self.depths.ensure_len(len)[..len],
            radicands: if K::DEFERS_SQRT { &mut self.radicands.ensure_len(len)[..len] } else { &mut [] },
            features: &mut self.features.ensure_len(len)[..len],
        }
    }
}

pub(crate) struct PenetrationColumns<'a> {
    depths: &'a mut [u32],
    radicands: &'a mut [u32],
    features: &'a mut [u32],
}

impl PenetrationColumns<'_> {
    /// Writes the `keep` lanes of a result, from contact `at` on.
    #[inline(always)]
    pub fn append<S: Simd, K: RuleSet>(&mut self, at: usize, result: &TestResult<f32x8<S>>, keep: u8) {
        *window(self.depths, at) = pack(result.depth.to_bits(), keep).into();
        *window(self.features, at) = pack(result.feature_codes(), keep).into();
        if K::DEFERS_SQRT {
            *window(self.radicands, at) = pack(result.radicand.to_bits(), keep).into();
        }
    }
}

/// Eight pairs, in lanes.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(crate) struct Transposed {
    pub prisms: Fields<[f32; LANES]>,
    pub center: V3<[f32; LANES]>,
    pub previous: V3<[f32; LANES]>,
    pub radius: [f32; LANES],
}
