use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use kcol_math::lanes::{pack, window};
use kcol_math::{LANES, PaddedBuf};

use kcol_narrow::{Feature, Fields, Penetration, TestResult, V3};

/// The depth and feature of each pair that touches, and scratch for the collide and emit stages.
#[derive(Clone, Debug, Default)]
pub struct Hits {
    pub(crate) found: Found,
    pub(crate) transposed: PaddedBuf<Transposed>,
    /// Where each hit goes.
    pub(crate) places: PaddedBuf<u32>,
    /// Where each sphere's hits start.
    pub(crate) starts: PaddedBuf<u32>,
    /// The prisms, in order of sphere.
    pub(crate) prisms: PaddedBuf<u32>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Found {
    depths: PaddedBuf<u32>,
    features: PaddedBuf<u32>,
}

impl Found {
    /// The first `len` hits.
    #[inline(always)]
    pub fn penetrations(&self, len: usize) -> impl Iterator<Item = Penetration> {
        let unpack =
            |(&depth, &feature)| Penetration { depth: f32::from_bits(depth), feature: Feature::from_code(feature) };
        self.depths.first(len).iter().zip(self.features.first(len)).map(unpack)
    }

    /// Storage for `len` hits.
    #[inline(always)]
    pub fn columns(&mut self, len: usize) -> HitColumns<'_> {
        HitColumns {
            depths: &mut self.depths.ensure_len(len)[..len],
            features: &mut self.features.ensure_len(len)[..len],
        }
    }
}

pub(crate) struct HitColumns<'a> {
    /// As bits.
    depths: &'a mut [u32],
    features: &'a mut [u32],
}

impl HitColumns<'_> {
    /// Writes the `keep` lanes of a result, from hit `at` on.
    #[inline(always)]
    pub fn append<S: Simd>(&mut self, at: usize, result: &TestResult<f32x8<S>>, keep: u8) {
        let depths = pack(result.depth.to_bits(), keep);
        let features = pack(result.feature_codes(), keep);
        *window(self.depths, at) = depths.into();
        *window(self.features, at) = features.into();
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
