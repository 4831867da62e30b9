//! The stages that thin a list of pairs down to contacts, eight pairs at a time.
//!
//! A stage packs its survivors together without a branch. Whether a sphere touches a prism is close to a coin's toss,
//! and one wrong guess by the processor costs more than the whole test.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, mask32x8, u32x8};
use kcol_math::{LANES, Pairs, Sphere, append};

use crate::gather::{self, each_lane};
use crate::rules::Fields;
use crate::{Feature, Filter, Groups, Hits, Rule, Rules, Spheres, Store};

pub(crate) const LANE_NUMBERS: [u32; LANES] = [0, 1, 2, 3, 4, 5, 6, 7];

/// The first `count` lanes, or all of them.
#[inline(always)]
pub(crate) fn first_lanes<S: Simd>(simd: S, count: usize) -> mask32x8<S> {
    let count = u32x8::splat(simd, count.min(LANES) as u32);
    u32x8::simd_from(simd, LANE_NUMBERS).cast_signed().simd_lt(count.cast_signed())
}

/// How many lanes are set.
#[inline(always)]
pub(crate) fn count<S: Simd>(lanes: mask32x8<S>) -> usize {
    lanes.to_bitmask().count_ones() as usize
}

/// Walks a list of pairs a vector at a time, and moves those that are kept to its front.
struct Sieve<'a> {
    queries: &'a mut [u32],
    prisms: &'a mut [u32],
    len: usize,
    kept: usize,
}

impl<'a> Sieve<'a> {
    #[inline(always)]
    fn new(pairs: &'a mut Pairs) -> Self {
        let len = pairs.len();
        let (queries, prisms) = pairs.columns(LANES);
        // The last vector's spare lanes are read too, so they must name something.
        queries[len..len + LANES].fill(0);
        prisms[len..len + LANES].fill(0);
        Self { queries, prisms, len, kept: 0 }
    }

    /// The queries and the prisms of the vector that starts at pair `at`.
    #[inline(always)]
    fn lanes(&self, at: usize) -> (&[u32], &[u32]) {
        (&self.queries[at..at + LANES], &self.prisms[at..at + LANES])
    }

    /// Keeps those of that vector's pairs that `keep` names.
    #[inline(always)]
    fn keep<S: Simd>(&mut self, simd: S, at: usize, keep: mask32x8<S>) {
        let (queries, prisms) = self.lanes(at);
        let (queries, prisms) = (u32x8::from_slice(simd, queries), u32x8::from_slice(simd, prisms));
        let keep = keep & first_lanes(simd, self.len - at);
        append(self.queries, self.kept, queries, keep);
        append(self.prisms, self.kept, prisms, keep);
        self.kept += count(keep);
    }
}

impl<K: Rules> Store<K> {
    /// Drops pairs that clearly do not touch, by the rules' cheaper test.
    pub fn sift(&self, spheres: &[Sphere], rule: Rule<()>, pairs: &mut Pairs) {
        dispatch!(self.level, simd => self.sift_with(simd, spheres, rule, pairs));
    }

    /// Keeps exactly the pairs that touch, and says how each does in `hits`.
    pub fn judge(&self, spheres: Spheres<'_>, filter: Filter, pairs: &mut Pairs, hits: &mut Hits) {
        dispatch!(self.level, simd => self.judge_with(simd, spheres, filter, pairs, hits));
    }

    /// For each pair of a group and a prism in `near`, adds to `pairs` the members that reach the prism's plane.
    pub fn spread(&self, groups: &Groups, near: &Pairs, pairs: &mut Pairs) {
        dispatch!(self.level, simd => self.spread_with(simd, groups, near, pairs));
    }

    #[inline(always)]
    fn fields<S: Simd>(&self, simd: S, prisms: &[u32]) -> Fields<f32x8<S>> {
        gather::prisms(simd, each_lane!(lane => &self.records[prisms[lane] as usize]))
    }

    #[inline(always)]
    fn sift_with<S: Simd>(&self, simd: S, spheres: &[Sphere], rule: Rule<()>, pairs: &mut Pairs) {
        let mut sieve = Sieve::new(pairs);
        for at in (0..sieve.len).step_by(LANES) {
            let (queries, prisms) = sieve.lanes(at);
            let (center, radius) = gather::spheres(simd, each_lane!(lane => &spheres[queries[lane] as usize]));
            let keep = self.rules.may_touch(&self.fields(simd, prisms), center, radius, rule);
            sieve.keep(simd, at, keep);
        }
        let kept = sieve.kept;
        pairs.set_len(kept);
    }

    #[inline(always)]
    fn judge_with<S: Simd>(&self, simd: S, batch: Spheres<'_>, filter: Filter, pairs: &mut Pairs, hits: &mut Hits) {
        let (depths, features) = hits.columns(pairs.len() + LANES);
        let attributes = &self.attributes[..self.records.len()];
        let mut sieve = Sieve::new(pairs);
        for at in (0..sieve.len).step_by(LANES) {
            let (queries, prisms) = sieve.lanes(at);
            let (center, radius) = gather::spheres(simd, each_lane!(lane => &batch.spheres[queries[lane] as usize]));
            let rule = match batch.rule {
                Rule::Still => Rule::Still,
                Rule::Overlap => Rule::Overlap,
                Rule::Moving(previous) => {
                    let previous = &previous[..batch.len()];
                    Rule::Moving(gather::points(simd, each_lane!(lane => &previous[queries[lane] as usize])))
                }
            };
            let verdict = self.rules.judge(&self.fields(simd, prisms), center, radius, rule);

            let attribute = u32x8::simd_from(simd, each_lane!(lane => u32::from(attributes[prisms[lane] as usize])));
            let type_bit = u32x8::splat(simd, 1) << (attribute & 31);
            let wanted = verdict
                .passing
                .select(u32x8::splat(simd, filter.mask & !filter.one_way), u32x8::splat(simd, filter.mask));
            let keep = verdict.touches & !(type_bit & wanted).simd_eq(0);

            let corner = u32x8::splat(simd, Feature::Corner as u32);
            let rim = verdict.on_corner.select(corner, u32x8::splat(simd, Feature::Edge as u32));
            let feature = verdict.on_face.select(u32x8::splat(simd, Feature::Face as u32), rim);
            append(depths, sieve.kept, verdict.depth.to_bits(), keep);
            append(features, sieve.kept, feature, keep);
            sieve.keep(simd, at, keep);
        }
        let kept = sieve.kept;
        pairs.set_len(kept);
    }

    #[inline(always)]
    fn spread_with<S: Simd>(&self, simd: S, groups: &Groups, near: &Pairs, pairs: &mut Pairs) {
        let mut len = pairs.len();
        let (queries, prisms) = pairs.columns(near.len() * groups.padded_size());
        for (&group, &prism) in near.queries().iter().zip(near.prisms()) {
            let [[ax, ay, az, _], [nx, ny, nz, _], ..] = self.records[prism as usize].0;
            let (origin, normal) = (gather::splat(simd, [ax, ay, az]), gather::splat(simd, [nx, ny, nz]));
            let behind = f32x8::splat(simd, groups.get(group as usize).behind);
            let mut members = u32x8::simd_from(simd, LANE_NUMBERS) + group * groups.size() as u32;
            for lanes in groups.members(group as usize) {
                let (center, radius) = lanes.load(simd);
                let keep = K::meets_plane(center - origin, normal, radius, behind);
                append(queries, len, members, keep);
                prisms[len..len + LANES].fill(prism);
                len += count(keep);
                members += LANES as u32;
            }
        }
        pairs.set_len(len);
    }
}
