//! The collide stage for groups: one prism, broadcast to every lane, against a vector of members.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, u32x8};
use kcol_math::LANES;
use kcol_math::lanes::{pack, window};
use kcol_narrow::{ContactMode, PrismStore, RuleSet, TypeFilter, for_each_mode, map_mode, transpose};

use super::ORDER;
use crate::pipeline::Scratch;

/// For each of `scratch.group_pairs`, adds the members that touch the prism to `scratch.pairs` and `scratch.hits`.
pub fn collide_groups<K: RuleSet>(
    store: &PrismStore<K>,
    mode: ContactMode<()>,
    filter: TypeFilter,
    scratch: &mut Scratch,
) {
    dispatch!(store.level, simd => {
        cull_by_plane(simd, store, mode, filter.mask, scratch);
        for_each_mode!(mode, mode => collide_vectors(simd, store, mode, filter, scratch));
    });
}

/// Pairs each prism with the vectors that have a member near its plane. On a road, that is only the wheels' vector.
#[inline(always)]
fn cull_by_plane<S: Simd, K: RuleSet>(
    simd: S,
    store: &PrismStore<K>,
    mode: ContactMode<()>,
    mask: u32,
    scratch: &mut Scratch,
) {
    let Scratch { groups, group_pairs, .. } = scratch;
    let rules = store.rules;
    let packed = store.prisms();
    let vectors = groups.vectors;
    let members = groups.members.first(groups.len * vectors);
    let summaries = groups.summaries.first(groups.len);
    groups.vector_pairs.clear();
    let (kept_vectors, kept_prisms) = groups.vector_pairs.columns(group_pairs.len() * vectors);
    let mut len = 0;
    for (&group, &prism) in group_pairs.queries().iter().zip(group_pairs.prisms()) {
        if mask != u32::MAX && !store.has_type(prism, mask) {
            continue;
        }
        let fields = transpose::splat_prism(simd, &packed[prism as usize]);
        let max_behind = f32x8::splat(simd, rules.max_behind(summaries[group as usize].max_cull_radius, mode));
        let first = group as usize * vectors;
        for (vector, members) in (first as u32..).zip(&members[first..][..vectors]) {
            let center = transpose::loaded(simd, members.center);
            let is_near = K::is_near_plane(&fields, center, members.radius.simd_into(simd), max_behind);
            kept_vectors[len] = vector;
            kept_prisms[len] = prism;
            len += usize::from(is_near.to_bitmask() as u8 & members.lanes != 0);
        }
    }
    groups.vector_pairs.set_len(len);
}

#[inline(always)]
fn collide_vectors<S: Simd, K: RuleSet>(
    simd: S,
    store: &PrismStore<K>,
    mode: ContactMode<()>,
    filter: TypeFilter,
    scratch: &mut Scratch,
) {
    let Scratch { groups, pairs, hits, .. } = scratch;
    let rules = store.rules;
    let packed = store.prisms();
    let members = groups.members.first(groups.len * groups.vectors);
    let mut len = pairs.len();
    let max_added = groups.vector_pairs.len() * LANES;
    let (spheres, prisms) = pairs.columns(max_added);
    let mut columns = hits.found.columns(len + max_added);
    for (&vector, &prism) in groups.vector_pairs.queries().iter().zip(groups.vector_pairs.prisms()) {
        let members = &members[vector as usize];
        let fields = transpose::splat_prism(simd, &packed[prism as usize]);
        let mode = map_mode!(mode, () => transpose::loaded(simd, members.previous));
        let result =
            rules.collide(&fields, transpose::loaded(simd, members.center), members.radius.simd_into(simd), mode);
        let mut keep = result.touches.to_bitmask() as u8 & members.lanes;
        if store.has_type(prism, filter.one_way) {
            keep &= !result.passing.to_bitmask() as u8;
        }

        *window(spheres, len) = (pack(u32x8::simd_from(simd, ORDER), keep) + members.first).into();
        *window(prisms, len) = [prism; LANES];
        columns.append(len, &result, keep);
        len += keep.count_ones() as usize;
    }
    pairs.set_len(len);
}
