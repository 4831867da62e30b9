//! The stages that thin a list of pairs down to contacts, eight pairs at a time.
//!
//! A stage packs its survivors together without a branch. Whether a sphere touches a prism is close to a coin's toss,
//! and one wrong guess by the processor costs more than the whole test.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, mask32x8, u16x8, u32x8};
use kcol_math::lanes::{count, first_lanes, pick, window};
use kcol_math::{LANES, Pairs, Sphere, each_lane};

use crate::rules::{Verdict, for_rule, map_rule};
use crate::sieve::Sieve;
use crate::{ContactMode, Feature, Filter, Hits, Output, Rules, Spheres, Store, Touch, gather};

/// How many vectors of pairs are gathered before any is judged. One pass that did both would be too long for the
/// processor to start on the next vector while it waits for this one.
const GATHERED_VECTORS: usize = 8;

impl<K: Rules> Store<K> {
    /// Drops pairs that clearly do not touch, by the rules' cheaper test.
    pub fn sift(&self, spheres: &[Sphere], rule: ContactMode<()>, pairs: &mut Pairs) {
        dispatch!(self.level, simd => self.sift_with(simd, spheres, rule, pairs));
    }

    /// Keeps exactly the pairs that touch, and says how each does in `hits`.
    pub fn judge(&self, spheres: Spheres<'_>, filter: Filter, pairs: &mut Pairs, hits: &mut Hits) {
        dispatch!(self.level, simd => for_rule!(spheres.rule, rule => {
            self.judge_with(simd, Spheres { rule, ..spheres }, filter, pairs, hits);
        }));
    }

    /// Which lanes of a verdict touch a prism of a type that they meet.
    #[inline(always)]
    fn contacts_of<S: Simd>(&self, verdict: &Verdict<f32x8<S>>, prisms: &[u32; LANES], filter: Filter) -> mask32x8<S> {
        if filter.mask == u32::MAX && !verdict.passing.any_true() {
            return verdict.touches;
        }
        let (simd, attributes) = (verdict.depth.simd, pick(&self.attributes, prisms));
        let (low, high) = u16x8::simd_from(simd, each_lane!(lane => *attributes[lane])).widen();
        let two_way = u32x8::splat(simd, filter.mask & !filter.one_way);
        let wanted = verdict.passing.select(two_way, u32x8::splat(simd, filter.mask));
        verdict.touches & (wanted >> (low.combine(high) & 31) << 31).cast_signed().simd_lt(0)
    }

    #[inline(always)]
    fn sift_with<S: Simd>(&self, simd: S, spheres: &[Sphere], rule: ContactMode<()>, pairs: &mut Pairs) {
        let (rules, records, mut sieve) = (self.rules, &self.records[..], Sieve::new(pairs));
        while let Some((queries, prisms)) = sieve.peek() {
            let (center, radius) = gather::spheres(simd, pick(spheres, queries));
            let keep = rules.may_touch(&gather::prisms(simd, pick(records, prisms)), center, radius, rule);
            sieve.keep(simd, keep);
        }
        let kept = sieve.kept;
        pairs.set_len(kept);
    }

    #[inline(always)]
    fn judge_with<S: Simd>(&self, simd: S, batch: Spheres<'_>, filter: Filter, pairs: &mut Pairs, hits: &mut Hits) {
        let (mut columns, mut sieve) = (hits.found.columns(pairs.len() + LANES), Sieve::new(pairs));
        let (rules, records) = (self.rules, &self.records[..]);
        let gathered = &mut hits.gathered.at_least(GATHERED_VECTORS)[..GATHERED_VECTORS];
        while sieve.peek().is_some() {
            let mut vectors = 0;
            for (gathered, (queries, prisms)) in gathered.iter_mut().zip(sieve.ahead()) {
                let (center, radius) = gather::spheres(simd, pick(batch.spheres, queries));
                (gathered.center, gathered.radius) = (gather::stored(center), radius.into());
                if let ContactMode::Moving(previous) = batch.rule {
                    gathered.previous = gather::stored(gather::points(simd, pick(&previous[..batch.len()], queries)));
                }
                gathered.prisms = gather::stored_prisms(gather::prisms(simd, pick(records, prisms)));
                vectors += 1;
            }
            for gathered in &gathered[..vectors] {
                let rule = map_rule!(batch.rule, _ => gather::loaded(simd, gathered.previous));
                let (center, radius) = (gather::loaded(simd, gathered.center), gathered.radius.simd_into(simd));
                let verdict = rules.judge(&gather::loaded_prisms(simd, &gathered.prisms), center, radius, rule);
                let is_contact = self.contacts_of(&verdict, sieve.prisms(), filter);
                columns.append(sieve.kept, &verdict, sieve.keep(simd, is_contact));
            }
        }
        let kept = sieve.kept;
        pairs.set_len(kept);
    }

    /// Adds to `output` one valid sphere's contacts among the prisms of `pairs`. This is the same work as
    /// [`Self::judge`] and [`Self::emit`], without the lists between them, which a lone sphere would have to wait for.
    #[inline(always)]
    pub fn judge_one<S: Simd>(
        &self,
        simd: S,
        (sphere, rule): (Sphere, ContactMode<[f32; 3]>),
        filter: Filter,
        pairs: &mut Pairs,
        output: &mut Output,
    ) {
        let (center, radius) = (gather::splat(simd, sphere.center), f32x8::splat(simd, sphere.radius));
        let rule = map_rule!(rule, previous => gather::splat(simd, previous));
        let (len, before, (_, prisms)) = (pairs.len(), output.as_slice().len(), pairs.columns(LANES));
        *window(prisms, len) = [0; LANES];
        let describe = self.describer();
        for at in (0..len).step_by(LANES) {
            let prisms = window(prisms, at);
            let verdict = self.rules.judge(&gather::prisms(simd, pick(&self.records, prisms)), center, radius, rule);
            let is_contact = self.contacts_of(&verdict, prisms, filter) & first_lanes(simd, len - at);
            let (mut lanes, features) = (is_contact.to_bitmask(), verdict.feature_codes());
            for contact in output.grow(count(is_contact)) {
                let lane = lanes.trailing_zeros() as usize % LANES;
                let touch = Touch { depth: verdict.depth[lane], feature: Feature::from_code(features[lane]) };
                *contact = describe(prisms[lane], touch);
                lanes &= lanes - 1;
            }
        }
        if !K::KEEPS_ORDER {
            output.sort_from(before);
        }
    }
}
