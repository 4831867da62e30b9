//! Judging groups: one prism at a time, spread over all the lanes, against a vector of members.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, u32x8};
use kcol_math::lanes::{pack, window};
use kcol_math::{LANES, Pairs};

use super::ORDER;
use crate::rules::{for_rule, map_rule};
use crate::{ContactMode, Filter, Groups, Hits, Rules, Store, gather};

impl<K: Rules> Store<K> {
    /// For each pair of a group and a prism in `near`, adds the members that touch the prism to `pairs` and `hits`.
    pub fn spread(
        &self,
        groups: &mut Groups,
        near: &Pairs,
        (rule, filter): (ContactMode<()>, Filter),
        found: (&mut Pairs, &mut Hits),
    ) {
        dispatch!(self.level, simd => {
            self.reach_planes(simd, groups, near, rule, filter.mask);
            for_rule!(rule, rule => self.judge_reached(simd, groups, rule, filter, found));
        });
    }

    /// On a road this leaves only the vector that holds the wheels.
    #[inline(always)]
    fn reach_planes<S: Simd>(&self, simd: S, groups: &mut Groups, near: &Pairs, rule: ContactMode<()>, mask: u32) {
        let (rules, records, vectors) = (self.rules, &self.records[..], groups.vectors);
        let (members, summaries) = (groups.members.first(groups.len * vectors), groups.groups.first(groups.len));
        groups.reached.set_len(0);
        let ((reached, prisms), mut len) = (groups.reached.columns(near.len() * vectors), 0);
        for (&group, &prism) in near.queries().iter().zip(near.prisms()) {
            if mask != u32::MAX && !self.has_type(prism, mask) {
                continue;
            }
            let fields = gather::splat_prism(simd, &records[prism as usize]);
            let behind = f32x8::splat(simd, rules.behind(summaries[group as usize].reach, rule));
            let first = group as usize * vectors;
            for (vector, members) in (first as u32..).zip(&members[first..][..vectors]) {
                let (center, radius) = (gather::loaded(simd, members.center), members.radius.simd_into(simd));
                (reached[len], prisms[len]) = (vector, prism);
                len += usize::from(
                    K::meets_plane(&fields, center, radius, behind).to_bitmask() as u8 & members.lanes != 0,
                );
            }
        }
        groups.reached.set_len(len);
    }

    #[inline(always)]
    fn judge_reached<S: Simd>(
        &self,
        simd: S,
        groups: &Groups,
        rule: ContactMode<()>,
        filter: Filter,
        (pairs, hits): (&mut Pairs, &mut Hits),
    ) {
        let (rules, records, members) =
            (self.rules, &self.records[..], groups.members.first(groups.len * groups.vectors));
        let (mut len, room) = (pairs.len(), groups.reached.len() * LANES);
        let ((spheres, prisms), mut columns) = (pairs.columns(room), hits.found.columns(len + room));
        for (&vector, &prism) in groups.reached.queries().iter().zip(groups.reached.prisms()) {
            let (members, fields) = (&members[vector as usize], gather::splat_prism(simd, &records[prism as usize]));
            let rule = map_rule!(rule, () => gather::loaded(simd, members.previous));
            let verdict =
                rules.judge(&fields, gather::loaded(simd, members.center), members.radius.simd_into(simd), rule);
            let mut keep = verdict.touches.to_bitmask() as u8 & members.lanes;
            if self.has_type(prism, filter.one_way) {
                keep &= !verdict.passing.to_bitmask() as u8;
            }

            *window(spheres, len) = (pack(u32x8::simd_from(simd, ORDER), keep) + members.first).into();
            *window(prisms, len) = [prism; LANES];
            columns.append(len, &verdict, keep);
            len += keep.count_ones() as usize;
        }
        pairs.set_len(len);
    }
}
