//! Spheres that travel together, such as a kart's: one look-up, and eight of them across the lanes.

mod members;
mod packet;
mod results;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use kcol_core::lanes::prefetch;
use kcol_core::{Mask, PaddedBuf, Sphere, scratch};
use kcol_grid::Survivors;
use kcol_narrow::{ContactMode, Fields, PrismStore, RuleSet, for_each_mode, transpose};
pub use members::Group;
use members::{BLOCK_SPHERES, BLOCK_VECTORS, MemberBlock};
pub use packet::{Gathered, PACKET_GROUPS, collide_uncached_groups};
use results::{ResultPage, Results};

use super::{Collider, ContactBuf, Spheres};

/// A group with more candidates than this is answered sphere by sphere. Each takes 500 bytes of scratch.
pub const MAX_CANDIDATES: usize = 1 << 15;

/// A group with more candidates than this is among small triangles, so its members are often near a rim.
const MAX_FACES_FIRST_CANDIDATES: usize = 8;

/// A word has four bits for each of this many prisms.
const CULLED_PRISMS: usize = u64::BITS as usize / 4;

/// The prisms that a group may touch.
#[derive(Clone, Copy)]
pub struct Candidates<'a> {
    /// In the order of their contacts.
    pub prisms: &'a [u32],
    /// The game's cache holds only the prisms that its bound overlaps. Where no cache was filled, that test is put off
    /// until a member touches the prism.
    pub must_overlap: Option<Sphere>,
}

impl<'a> Candidates<'a> {
    /// Prisms that need no further test.
    #[inline(always)]
    pub fn new(prisms: &'a [u32]) -> Self {
        Self { prisms, must_overlap: None }
    }

    /// Lists the survivors in `list`, which is empty, and starts to load their prisms.
    #[inline(always)]
    pub fn from_grid<S: Simd>(
        store: &PrismStore<impl RuleSet>,
        mut survivors: Survivors<'_, S>,
        list: &'a mut Vec<u32>,
    ) -> Self {
        while let Some(prism) = survivors.pop() {
            prefetch(store.prisms().as_ptr().wrapping_add(prism as usize));
            list.push(prism);
        }
        Self::new(list)
    }
}

#[derive(Default)]
struct GroupScratch {
    blocks: PaddedBuf<MemberBlock>,
    list: Vec<u32>,
    pages: PaddedBuf<ResultPage>,
}

/// Appends the contacts of each `size` spheres to `contacts`, and writes in `ends` where each sphere's stop.
#[inline(never)]
pub fn collide_groups<M: Collider>(
    mesh: &M,
    batch: &Spheres<'_>,
    size: usize,
    cache: &mut M::Cache<'_>,
    contacts: &mut ContactBuf,
    ends: &mut [u32],
) {
    let scratch = &mut *scratch!(GroupScratch);
    dispatch!(mesh.store().level, simd => {
        let mut first = 0;
        while first < ends.len() && !contacts.is_out_of_memory() {
            let range = first..first + size.min(ends.len() - first);
            first = range.end;
            // It is made again for the fallback, so that the usual path can keep it in registers.
            let one_group = || batch.slice(range.clone());
            let ends = &mut ends[range.clone()];
            if collide_group(simd, mesh, &one_group(), cache, scratch, contacts, ends).is_none() {
                mesh.collide_members(cache, one_group().into(), contacts, ends);
            }
        }
    });
}

/// Returns `None`, having added no contact, if one look-up cannot serve the group.
#[inline(always)]
fn collide_group<S: Simd, M: Collider>(
    simd: S,
    mesh: &M,
    batch: &Spheres<'_>,
    cache: &mut M::Cache<'_>,
    GroupScratch { blocks, list, pages }: &mut GroupScratch,
    contacts: &mut ContactBuf,
    ends: &mut [u32],
) -> Option<()> {
    // Gather: one look-up for the sphere around the group.
    let group = if ends.len() <= BLOCK_SPHERES {
        // The usual case is compiled with no loop over blocks.
        Group::load(simd, batch, 0, &mut blocks.ensure_len(1)[..1])?
    } else {
        let count = ends.len().div_ceil(BLOCK_SPHERES);
        Group::load(simd, batch, 0, &mut blocks.ensure_len(count)[..count])?
    };
    list.clear();
    let candidates = mesh.gather_group(simd, &group, cache, list)?;
    if candidates.prisms.len() > MAX_CANDIDATES {
        return None;
    }

    let store = mesh.store();
    let max_behind = f32x8::splat(simd, group.max_behind(store.rules));
    let has_few = have_few_candidates(candidates.prisms.len(), 1);
    let pages = pages.ensure_len(ResultPage::count_for(candidates.prisms.len()));
    for block in group.blocks {
        let mut results = Results::new(simd, pages);
        for prisms in candidates.prisms.chunks(CULLED_PRISMS) {
            // Cull: on a road, only the wheels' vector is near any prism's planes.
            let near = near_planes(store, block, prisms, max_behind);
            // Collide: one prism at a time, broadcast to every lane.
            let candidates = Candidates { prisms, ..candidates };
            for_each_mode!(group.mode, mode => if M::Rules::HAS_SLOW_RIM || has_few {
                collide_near::<_, _, true>(store, block, candidates, near, mode, batch.mask, &mut results);
            } else {
                collide_near::<_, _, false>(store, block, candidates, near, mode, batch.mask, &mut results);
            });
        }
        // Emit: each contact goes straight to its place.
        results.emit::<M::Rules>(block, contacts, ends);
    }
    Some(())
}

/// Whether some groups with this many candidates gain from [testing faces first](RuleSet::test), under any rules.
///
/// Callers test [`RuleSet::HAS_SLOW_RIM`] themselves, since only a constant in the branch keeps its other arm from being
/// compiled.
#[inline(always)]
fn have_few_candidates(candidates: usize, groups: usize) -> bool {
    candidates <= MAX_FACES_FIRST_CANDIDATES * groups
}

/// Four bits for each of `prisms`: one for each vector of `block` that has a member near its planes.
#[inline(always)]
fn near_planes<S: Simd, K: RuleSet>(
    store: &PrismStore<K>,
    block: &MemberBlock,
    prisms: &[u32],
    max_behind: f32x8<S>,
) -> u64 {
    let simd = max_behind.simd;
    let mut near = 0;
    for &prism in prisms.iter().rev() {
        let fields = transpose::splat_prism(simd, &store.prisms()[prism as usize]);
        near <<= 4 - BLOCK_VECTORS;
        for members in block.iter().rev() {
            near = near << 1 | u64::from(members.are_near::<S, K>(&fields, max_behind));
        }
    }
    near
}

#[inline(always)]
fn collide_near<S: Simd, K: RuleSet, const FACES_FIRST: bool>(
    store: &PrismStore<K>,
    block: &MemberBlock,
    Candidates { prisms, must_overlap }: Candidates<'_>,
    mut near: u64,
    mode: ContactMode<f32>,
    mask: Mask,
    results: &mut Results<'_, S>,
) {
    let simd = results.simd;
    let rules = store.rules;
    let packed = store.prisms();
    let make_contact = store.contact_maker();
    while near != 0 {
        let bit = near.trailing_zeros() as usize;
        near &= near - 1;
        let prism = prisms[bit / 4];
        let vector = (bit % 4).min(BLOCK_VECTORS - 1);
        let template = make_contact(prism, 0.0, Default::default());
        if !mask.contains(template.attribute) {
            continue;
        }
        let fields = transpose::splat_prism(simd, &packed[prism as usize]);
        let is_one_way = store.one_way.contains(template.attribute);
        let result = block[vector].collide(rules, &fields, mode.map(drop), is_one_way, FACES_FIRST);
        if let Some(bound) = must_overlap
            && !(result.touches.any_true() && overlaps(simd, rules, &fields, bound))
        {
            continue;
        }
        results.push::<K>(template, vector, &result);
    }
}

#[inline(always)]
fn overlaps<S: Simd>(simd: S, rules: impl RuleSet, prism: &Fields<f32x8<S>>, sphere: Sphere) -> bool {
    let center = transpose::splat(simd, sphere.center);
    rules.test(prism, center, f32x8::splat(simd, sphere.radius), ContactMode::Overlap, true).touches.any_true()
}
