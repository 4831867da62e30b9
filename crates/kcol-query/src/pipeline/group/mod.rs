//! Spheres that travel together, such as a kart's: one look-up, and eight of them across the lanes.

mod members;
mod results;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use kcol_math::lanes::first_bits;
use kcol_math::{LANES, PaddedBuf};
use kcol_narrow::{ContactMode, PrismStore, RuleSet, TypeFilter, for_each_mode, map_mode, transpose};
use kcol_threads::{Borrowed, ScratchSlot};
pub(crate) use members::Group;
use members::{BLOCK_VECTORS, MemberBlock};
use results::{ResultPage, Results};

use super::{Collider, ContactBuf};
use crate::query::UniformBatch;

/// A group with more vectors of candidates than this is answered sphere by sphere. Each vector takes 4 kB of scratch.
const MAX_CANDIDATE_VECTORS: usize = 4096;

/// Eight prisms, with a bit for each that a group may touch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CandidateVector {
    pub prisms: [u32; LANES],
    pub lanes: u8,
}

impl CandidateVector {
    #[inline(always)]
    pub fn first((prisms, len): ([u32; LANES], usize)) -> Self {
        Self { prisms, lanes: first_bits(len) }
    }
}

#[derive(Default)]
struct GroupScratch {
    blocks: PaddedBuf<MemberBlock>,
    candidates: Vec<CandidateVector>,
    pages: PaddedBuf<ResultPage>,
}

thread_local!(static SCRATCH: ScratchSlot<GroupScratch> = const { ScratchSlot::new(None) });

/// Appends the contacts of each `size` spheres to `contacts`, and writes in `ends` where each sphere's stop.
#[inline(never)]
pub fn collide_groups<M: Collider>(
    mesh: &M,
    batch: &UniformBatch<'_>,
    size: usize,
    cache: &mut M::Cache<'_>,
    contacts: &mut ContactBuf,
    ends: &mut [u32],
) {
    let scratch = &mut *Borrowed::from_slot(&SCRATCH);
    let mut first = 0;
    while first < ends.len() && !contacts.is_out_of_memory() {
        let range = first..first + size.min(ends.len() - first);
        first = range.end;
        let one_group = UniformBatch { spheres: batch.spheres.slice(range.clone()), ..*batch };
        let ends = &mut ends[range];
        let served = dispatch!(mesh.store().level, simd => collide_group(simd, mesh, &one_group, cache, scratch, contacts, ends));
        if served.is_none() {
            mesh.collide_members(cache, one_group, contacts, ends);
        }
    }
}

/// Returns `None`, having added no contact, if one look-up cannot serve the group.
#[inline(always)]
fn collide_group<S: Simd, M: Collider>(
    simd: S,
    mesh: &M,
    batch: &UniformBatch<'_>,
    cache: &mut M::Cache<'_>,
    GroupScratch { blocks, candidates, pages }: &mut GroupScratch,
    contacts: &mut ContactBuf,
    ends: &mut [u32],
) -> Option<()> {
    // Gather: one look-up for the sphere around the group.
    let group = Group::load(simd, batch, blocks)?;
    candidates.clear();
    mesh.gather_group(simd, &group, cache, candidates)?;
    if candidates.len() > MAX_CANDIDATE_VECTORS {
        return None;
    }

    let store = mesh.store();
    let filter = mesh.filter(batch.mask);
    let max_behind = f32x8::splat(simd, store.rules.max_behind(group.max_radius, group.mode));
    let pages = pages.ensure_len(BLOCK_VECTORS * candidates.len());
    for block in group.blocks {
        let mut results = Results::new(simd, pages);
        for CandidateVector { prisms, lanes } in &*candidates {
            // Cull: on a road, only the wheels' vector is near any prism's plane.
            let near = near_planes(store, block, prisms, *lanes, max_behind);
            // Collide: one prism at a time, broadcast to every lane.
            for_each_mode!(group.mode, mode => collide_near(store, block, prisms, near, mode, filter, &mut results));
        }
        // Emit: each contact goes straight to its place.
        results.emit::<M::Rules>(block, contacts, ends);
    }
    Some(())
}

/// Four bits for each of `prisms`: one for each vector of `block` that has a member near its plane.
#[inline(always)]
fn near_planes<S: Simd, K: RuleSet>(
    store: &PrismStore<K>,
    block: &MemberBlock,
    prisms: &[u32; LANES],
    mut lanes: u8,
    max_behind: f32x8<S>,
) -> u32 {
    let simd = max_behind.simd;
    let mut near = 0;
    while lanes != 0 {
        let lane = lanes.trailing_zeros() as usize;
        let fields = transpose::splat_prism(simd, &store.prisms()[prisms[lane] as usize]);
        let mut vectors = 0;
        for (index, members) in block.iter().enumerate() {
            let center = transpose::loaded(simd, members.center);
            let is_near = K::is_near_plane(&fields, center, members.radius.simd_into(simd), max_behind);
            vectors |= u32::from(is_near.any_true()) << index;
        }
        near |= vectors << (4 * lane);
        lanes &= lanes - 1;
    }
    near
}

#[inline(always)]
fn collide_near<S: Simd, K: RuleSet>(
    store: &PrismStore<K>,
    block: &MemberBlock,
    prisms: &[u32; LANES],
    mut near: u32,
    mode: ContactMode<f32>,
    filter: TypeFilter,
    results: &mut Results<'_, S>,
) {
    let simd = results.simd;
    let make_contact = store.contact_maker();
    while near != 0 {
        let bit = near.trailing_zeros() as usize;
        near &= near - 1;
        let prism = prisms[bit / 4];
        let vector = (bit % 4).min(BLOCK_VECTORS - 1);
        let template = make_contact(prism, 0.0, Default::default());
        let type_bit = 1 << (template.attribute & 31);
        if type_bit & filter.mask == 0 {
            continue;
        }
        let members = &block[vector];
        let fields = transpose::splat_prism(simd, &store.prisms()[prism as usize]);
        let mode = map_mode!(mode, _ => transpose::loaded(simd, members.previous));
        let center = transpose::loaded(simd, members.center);
        let mut result = store.rules.collide_faces_first(&fields, center, members.radius.simd_into(simd), mode);
        result.touches &= members.distinct(simd);
        if type_bit & filter.one_way != 0 {
            std::hint::cold_path();
            result.touches &= !result.passing;
        }
        results.push::<K>(template, vector, &result);
    }
}
