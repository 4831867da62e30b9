//! Spheres that travel together, such as a kart's: one look-up, and eight of them across the lanes.

mod members;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, u32x8};
use kcol_bvh::Pairs;
use kcol_math::lanes::{lane_numbers, pack, running_sums, window};
use kcol_math::{LANES, PaddedBuf};
use kcol_narrow::{PrismStore, RuleSet, TypeFilter, map_mode, transpose};
use kcol_threads::{Borrowed, ScratchSlot};
pub(crate) use members::Group;
use members::Members;

use super::hits::Found;
use super::{Collider, ContactBuf};
use crate::GameCache;
use crate::query::UniformBatch;

/// Where a mesh can put a group's candidates.
#[derive(Default)]
pub(crate) struct GroupCandidates {
    pub list: Pairs,
    pub game_cache: GameCache,
}

#[derive(Default)]
struct GroupScratch {
    members: PaddedBuf<Members>,
    candidates: GroupCandidates,
    /// Pairs of a vector of members and a prism whose plane is near one of them.
    near: Pairs,
    /// Pairs of a member and a prism that it touches.
    touching: Pairs,
    found: Found,
}

thread_local!(static SCRATCH: ScratchSlot<GroupScratch> = const { ScratchSlot::new(None) });

/// Appends the contacts of each `size` spheres to `contacts`, and writes in `ends` where each sphere's stop.
pub fn collide_groups<M: Collider>(
    mesh: &M,
    batch: UniformBatch<'_>,
    size: usize,
    mut cache: M::Cache<'_>,
    contacts: &mut ContactBuf,
    mut ends: &mut [u32],
) {
    let GroupScratch { members, candidates, near, touching, found } = &mut *Borrowed::from_slot(&SCRATCH);
    let store = mesh.store();
    let filter = mesh.filter(batch.mask);
    dispatch!(store.level, simd => {
        let mut first = 0;
        while !ends.is_empty() && !contacts.is_out_of_memory() {
            let ends = ends.split_off_mut(..size.min(ends.len())).expect("that many are left");
            let one_group = UniformBatch { spheres: batch.spheres.slice(first..first + ends.len()), ..batch };
            first += ends.len();

            // Gather: one look-up for the sphere around the group.
            let Some(mut group) = Group::load(simd, one_group, members) else {
                mesh.collide_members(&cache, one_group, contacts, ends);
                continue;
            };
            let Some(prisms) = mesh.gather_group(simd, &group, &mut cache, candidates) else {
                mesh.collide_members(&cache, one_group, contacts, ends);
                continue;
            };
            group.disable_duplicates(simd);

            cull_by_plane(simd, store, &group, prisms, near);
            collide_vectors(simd, store, &mut group, filter, near, touching, found);
            emit(simd, store, &group, touching, found, contacts, ends);
        }
    });
}

/// Pairs each prism with the vectors that have a member near its plane. On a road, that is only the wheels' vector.
#[inline(always)]
fn cull_by_plane<S: Simd, K: RuleSet>(
    simd: S,
    store: &PrismStore<K>,
    group: &Group<'_>,
    prisms: &[u32],
    near: &mut Pairs,
) {
    let max_behind = f32x8::splat(simd, store.rules.max_behind(group.max_radius, group.mode));
    near.clear();
    let (near_vectors, near_prisms) = near.columns(prisms.len() * group.members.len());
    let mut len = 0;
    for &prism in prisms {
        let fields = transpose::splat_prism(simd, &store.prisms()[prism as usize]);
        let has_type = store.has_type(prism, group.mask.0);
        for (vector, members) in (0..).zip(&*group.members) {
            let center = transpose::loaded(simd, members.center);
            let is_near = K::is_near_plane(&fields, center, members.radius.simd_into(simd), max_behind);
            near_vectors[len] = vector;
            near_prisms[len] = prism;
            len += usize::from(is_near.any_true() & has_type);
        }
    }
    near.set_len(len);
}

/// The exact test of each prism, broadcast to every lane, against a vector of members.
#[inline(always)]
fn collide_vectors<S: Simd, K: RuleSet>(
    simd: S,
    store: &PrismStore<K>,
    group: &mut Group<'_>,
    filter: TypeFilter,
    near: &Pairs,
    touching: &mut Pairs,
    found: &mut Found,
) {
    let rules = store.rules;
    touching.clear();
    let (spheres, prisms) = touching.columns(near.len() * LANES);
    let mut columns = found.columns::<K>(near.len() * LANES);
    let mut len = 0;
    for (&vector, &prism) in near.queries().iter().zip(near.prisms()) {
        let members = &mut group.members[vector as usize];
        let fields = transpose::splat_prism(simd, &store.prisms()[prism as usize]);
        let mode = map_mode!(group.mode, _ => transpose::loaded(simd, members.previous));
        let result =
            rules.collide(&fields, transpose::loaded(simd, members.center), members.radius.simd_into(simd), mode);
        let is_one_way = store.has_type(prism, filter.one_way);
        let touches = if is_one_way { result.touches & !result.passing } else { result.touches };

        let counts = u32x8::simd_from(simd, members.contact_counts);
        members.contact_counts = touches.select(counts + 1, counts).into();
        let keep = touches.to_bitmask() as u8;
        *window(spheres, len) = (pack(lane_numbers(simd), keep) + members.first).into();
        *window(prisms, len) = [prism; LANES];
        columns.append::<S, K>(len, &result, keep);
        len += keep.count_ones() as usize;
    }
    touching.set_len(len);
}

/// Writes each contact straight to its place. The prisms were tried in order, so each member's contacts come in order.
#[inline(always)]
fn emit<S: Simd, K: RuleSet>(
    simd: S,
    store: &PrismStore<K>,
    group: &Group<'_>,
    touching: &Pairs,
    found: &Found,
    contacts: &mut ContactBuf,
    ends: &mut [u32],
) {
    let before = contacts.as_slice().len();
    if contacts.try_grow(touching.len()).is_none() {
        return;
    }
    // Each member's cursor starts where its contacts do, and so finishes where they end.
    let mut short_group = [0; LANES];
    let is_short = ends.len() < LANES;
    let cursors = if is_short { &mut short_group } else { &mut *ends };
    let mut total = u32x8::splat(simd, before as u32);
    for members in &*group.members {
        let counts = u32x8::simd_from(simd, members.contact_counts);
        *window(cursors, members.first as usize) = (running_sums(counts, &mut total) - counts).into();
    }

    let places = contacts.as_mut_slice();
    let make_contact = store.contact_maker();
    let pairs = touching.queries().iter().zip(touching.prisms());
    for ((&member, &prism), (depth, feature)) in pairs.zip(found.penetrations::<K>(touching.len())) {
        let cursor = &mut cursors[member as usize];
        places[*cursor as usize] = make_contact(prism, depth, feature);
        *cursor += 1;
    }
    if is_short {
        ends.copy_from_slice(&short_group[..ends.len()]);
    }
}
