use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use kcol_math::lanes::{pack, window};
use kcol_math::{Column, LANES};

use crate::rules::{Fields, Verdict};
use crate::{Feature, Touch, V3};

/// How each of a list of pairs touches, and room to judge and to sort them.
#[derive(Clone, Debug, Default)]
pub struct Hits {
    pub(crate) found: Found,
    pub(crate) gathered: Column<Gathered>,
    /// Where each hit goes.
    pub(crate) places: Column<u32>,
    /// Where each sphere's hits start.
    pub(crate) starts: Column<u32>,
    /// The prisms, in order of sphere.
    pub(crate) prisms: Column<u32>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Found {
    depths: Column<u32>,
    features: Column<u32>,
}

impl Found {
    /// The first `len` hits.
    #[inline(always)]
    pub fn touches(&self, len: usize) -> impl Iterator<Item = Touch> {
        let touch = |(&depth, &feature)| Touch { depth: f32::from_bits(depth), feature: Feature::from_code(feature) };
        self.depths.first(len).iter().zip(self.features.first(len)).map(touch)
    }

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

/// Eight pairs, in lanes.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(crate) struct Gathered {
    pub prisms: Fields<[f32; LANES]>,
    pub center: V3<[f32; LANES]>,
    pub previous: V3<[f32; LANES]>,
    pub radius: [f32; LANES],
}
