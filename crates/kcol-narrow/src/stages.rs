//! The stages that thin a list of pairs down to contacts, eight pairs at a time.
//!
//! A stage packs its survivors together without a branch. Whether a sphere touches a prism is close to a coin's toss,
//! and one wrong guess by the processor costs more than the whole test.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, mask32x8, u16x8, u32x8};
use kcol_math::lanes::{append, count, lane_numbers, pick, window};
use kcol_math::{LANES, Pairs, Sphere, each_lane};

use crate::sieve::Sieve;
use crate::{Feature, Filter, Groups, Hits, Rule, Rules, Spheres, Store, gather};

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

    /// Which of eight prisms have a type that is in their own lane's mask.
    #[inline(always)]
    pub(crate) fn have_types<S: Simd>(&self, simd: S, prisms: &[u32; LANES], masks: u32x8<S>) -> mask32x8<S> {
        let attributes = pick(simd, &self.attributes, prisms);
        let (low, high) = u16x8::simd_from(simd, each_lane!(lane => *attributes[lane])).widen();
        (masks >> (low.combine(high) & 31) << 31).cast_signed().simd_lt(0)
    }

    #[inline(always)]
    fn sift_with<S: Simd>(&self, simd: S, spheres: &[Sphere], rule: Rule<()>, pairs: &mut Pairs) {
        let (rules, records, mut sieve) = (self.rules, &self.records[..], Sieve::new(pairs));
        while let Some((queries, prisms)) = sieve.peek() {
            let (center, radius) = gather::spheres(simd, pick(simd, spheres, queries));
            let keep = rules.may_touch(&gather::prisms(simd, pick(simd, records, prisms)), center, radius, rule);
            sieve.keep(simd, keep);
        }
        let kept = sieve.kept;
        pairs.set_len(kept);
    }

    #[inline(always)]
    fn judge_with<S: Simd>(&self, simd: S, batch: Spheres<'_>, filter: Filter, pairs: &mut Pairs, hits: &mut Hits) {
        let (depths, features) = hits.columns(pairs.len() + LANES);
        let (rules, records, mut sieve) = (self.rules, &self.records[..], Sieve::new(pairs));
        let splat = |value: u32| u32x8::splat(simd, value);
        let (all_types, two_way_types) = (splat(filter.mask), splat(filter.mask & !filter.one_way));
        let [face, edge, corner] =
            [splat(Feature::Face as u32), splat(Feature::Edge as u32), splat(Feature::Corner as u32)];
        while let Some((queries, prisms)) = sieve.peek() {
            let (center, radius) = gather::spheres(simd, pick(simd, batch.spheres, queries));
            let rule = match batch.rule {
                Rule::Still => Rule::Still,
                Rule::Overlap => Rule::Overlap,
                Rule::Moving(previous) => Rule::Moving(gather::points(simd, pick(simd, previous, queries))),
            };
            let verdict = rules.judge(&gather::prisms(simd, pick(simd, records, prisms)), center, radius, rule);
            let is_wanted = self.have_types(simd, prisms, verdict.passing.select(two_way_types, all_types));

            let at = sieve.kept;
            let kept = sieve.keep(simd, verdict.touches & is_wanted);
            append(depths, at, verdict.depth.to_bits(), kept);
            append(features, at, verdict.on_face.select(face, verdict.on_corner.select(corner, edge)), kept);
        }
        let kept = sieve.kept;
        pairs.set_len(kept);
    }

    #[inline(always)]
    fn spread_with<S: Simd>(&self, simd: S, groups: &Groups, near: &Pairs, pairs: &mut Pairs) {
        let (mut len, size, members) = (pairs.len(), groups.size(), groups.members());
        let vectors = size.div_ceil(LANES);
        let (queries, prisms) = pairs.columns(near.len() * vectors * LANES);
        for (&group, &prism) in near.queries().iter().zip(near.prisms()) {
            let [[ax, ay, az, _], [nx, ny, nz, _], ..] = self.records[prism as usize].0;
            let (origin, normal) = (gather::splat(simd, [ax, ay, az]), gather::splat(simd, [nx, ny, nz]));
            let behind = f32x8::splat(simd, groups.get(group as usize).behind);
            let mut numbers = lane_numbers(simd) + group * size as u32;
            for lanes in &members[group as usize * vectors..][..vectors] {
                let (center, radius) = lanes.load(simd);
                let keep = K::meets_plane(center - origin, normal, radius, behind);
                append(queries, len, numbers, keep);
                *window(prisms, len) = [prism; LANES];
                len += count(keep);
                numbers += LANES as u32;
            }
        }
        pairs.set_len(len);
    }
}
