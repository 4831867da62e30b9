//! A batch's groups, a packet at a time.
//!
//! One group's stages each wait for the one before. Here all the groups of a packet go through a stage before any goes
//! on, so that their waits and cache misses overlap.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use kcol_bvh::Pairs;
use kcol_core::lanes::{lane_numbers, pack, window};
use kcol_core::{LANES, scratch};
use kcol_narrow::{ContactMode, PrismStore, RuleSet, for_each_mode, transpose};

use super::members::{BLOCK_SPHERES, BLOCK_VECTORS, MemberBlock};
use super::{Group, collide_groups, have_few_candidates};
use crate::pair_results::PairResults;
use crate::{Collider, ContactBuf, Mask, Scratch, Spheres, emit, scattered};

/// The most groups in a packet. Their members fill most of the first-level cache.
pub const PACKET_GROUPS: usize = 32;

/// Pairs are tested in runs of this many, so that the room for contacts grows only as they are found.
const PAIRS_PER_RUN: usize = 256;

/// How the gather for a packet ended.
pub enum Gathered {
    /// Each group's candidates are in the order of their contacts.
    InOrder,
    /// Their contacts must be sorted by prism.
    Unordered,
    /// The members are faster as unrelated spheres, which gives the same answers.
    Crowded,
    /// One look-up cannot serve some group.
    Unserved,
}

#[derive(Default)]
struct Packet {
    /// One for each group.
    blocks: [MemberBlock; PACKET_GROUPS],
    /// How far behind a face any member can be and touch it.
    max_behind: f32,
    /// Pairs of a vector of members and a prism whose planes one of them is near. Vectors are numbered across the blocks.
    near: Pairs,
}

/// As [`collide_groups`], for groups that have no caches. They go in packets if there are several, and each fits a block.
#[inline]
pub fn collide_uncached_groups<M: Collider>(
    mesh: &M,
    batch: &Spheres<'_>,
    size: usize,
    contacts: &mut ContactBuf,
    ends: &mut [u32],
) {
    if size <= BLOCK_SPHERES && ends.len() > size {
        collide_packets(mesh, batch, size, contacts, ends);
    } else {
        collide_groups(mesh, batch, size, &mut M::Cache::default(), contacts, ends);
    }
}

#[inline(never)]
fn collide_packets<M: Collider>(
    mesh: &M,
    batch: &Spheres<'_>,
    size: usize,
    contacts: &mut ContactBuf,
    ends: &mut [u32],
) {
    let packet = &mut *scratch!(Packet);
    let store = mesh.store();
    let packet_len = size * PACKET_GROUPS;
    for (first, ends) in (0..).step_by(packet_len).zip(ends.chunks_mut(packet_len)) {
        let batch = batch.slice(first..first + ends.len());
        let mut scratch = Scratch::borrow();
        match dispatch!(store.level, simd => packet.gather(simd, mesh, &batch, size, &mut scratch)) {
            gathered @ (Gathered::InOrder | Gathered::Unordered) => {
                let Scratch { pairs, results, .. } = &mut *scratch;
                dispatch!(store.level, simd => packet.cull(simd, store, pairs, batch.mask));
                dispatch!(store.level, simd => for_each_mode!(batch.mode.map(drop), mode => {
                    if M::Rules::HAS_SLOW_RIM || have_few_candidates(pairs.len(), ends.len().div_ceil(size)) {
                        packet.collide::<_, _, true>(simd, store, mode, pairs, results);
                    } else {
                        packet.collide::<_, _, false>(simd, store, mode, pairs, results);
                    }
                }));
                emit::emit(store, pairs, matches!(gathered, Gathered::Unordered), results, contacts, ends);
            }
            Gathered::Crowded => {
                drop(scratch);
                scattered::collide_spheres(mesh, batch, contacts, ends);
            }
            Gathered::Unserved => {
                drop(scratch);
                collide_groups(mesh, &batch, size, &mut M::Cache::default(), contacts, ends);
            }
        }
        if contacts.is_out_of_memory() {
            return;
        }
    }
}

impl Packet {
    /// Loads the groups, and sets `scratch.pairs` to the prisms that each may touch.
    #[inline(always)]
    fn gather<S: Simd>(
        &mut self,
        simd: S,
        mesh: &impl Collider,
        batch: &Spheres<'_>,
        size: usize,
        scratch: &mut Scratch,
    ) -> Gathered {
        let len = batch.len();
        let mut groups = [Group::EMPTY; PACKET_GROUPS];
        let groups = &mut groups[..len.div_ceil(size)];
        self.max_behind = 0.0;
        for (index, (group, block)) in groups.iter_mut().zip(&mut self.blocks).enumerate() {
            let first = index * size;
            let members = batch.slice(first..len.min(first + size));
            let Some(loaded) = Group::load(simd, &members, first, std::slice::from_mut(block)) else {
                return Gathered::Unserved;
            };
            *group = loaded;
            self.max_behind = self.max_behind.max(group.max_behind(mesh.store().rules));
        }
        scratch.pairs.clear();
        mesh.gather_packet(simd, groups, scratch)
    }

    /// Fills `near` from pairs of a group and a prism.
    #[inline(always)]
    fn cull<S: Simd, K: RuleSet>(&mut self, simd: S, store: &PrismStore<K>, pairs: &Pairs, mask: Mask) {
        let packed = store.prisms();
        let max_behind = f32x8::splat(simd, self.max_behind);
        self.near.clear();
        let (vectors, prisms) = self.near.columns(BLOCK_VECTORS * pairs.len() + LANES);
        let mut len = 0;
        for (&group, &prism) in pairs.queries().iter().zip(pairs.prisms()) {
            if mask != Mask::ALL && !store.has_type(prism, mask) {
                continue;
            }
            let fields = transpose::splat_prism(simd, &packed[prism as usize]);
            let mut near = 0;
            for (vector, members) in self.blocks[group as usize % PACKET_GROUPS].iter().enumerate() {
                near |= u8::from(members.are_near::<S, K>(&fields, max_behind)) << vector;
            }
            *window(vectors, len) = (pack(lane_numbers(simd), near) + group * BLOCK_VECTORS as u32).into();
            *window(prisms, len) = [prism; LANES];
            len += near.count_ones() as usize;
        }
        self.near.set_len(len);
    }

    /// Sets `pairs` to those of a member and a prism that touch, and records their depths and features.
    #[inline(always)]
    fn collide<S: Simd, K: RuleSet, const FACES_FIRST: bool>(
        &self,
        simd: S,
        store: &PrismStore<K>,
        mode: ContactMode<()>,
        pairs: &mut Pairs,
        results: &mut PairResults,
    ) {
        let PrismStore { rules, one_way, .. } = *store;
        let packed = store.prisms();
        let attributes = &store.attributes()[..packed.len()];
        pairs.clear();
        for (vectors, near) in self.near.queries().chunks(PAIRS_PER_RUN).zip(self.near.prisms().chunks(PAIRS_PER_RUN)) {
            let mut len = pairs.len();
            let mut columns = results.penetrations.columns::<K>(len + LANES * near.len());
            let (spheres, prisms) = pairs.columns(LANES * near.len());
            for (&vector, &prism) in vectors.iter().zip(near) {
                let members = &self.blocks.as_flattened()[vector as usize];
                let fields = transpose::splat_prism(simd, &packed[prism as usize]);
                let is_one_way = one_way.contains(attributes[prism as usize]);
                let result = members.collide(rules, &fields, mode, is_one_way, FACES_FIRST);
                let keep = result.touches.to_bitmask() as u8;
                *window(spheres, len) = (pack(lane_numbers(simd), keep) + members.first).into();
                *window(prisms, len) = [prism; LANES];
                columns.append::<S, K>(len, &result, keep);
                len += keep.count_ones() as usize;
            }
            pairs.set_len(len);
        }
    }
}
