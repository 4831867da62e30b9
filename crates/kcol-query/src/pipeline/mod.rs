//! The sphere query pipeline, which both rule sets share. [`collide_spheres`] is the whole of it.

pub(crate) mod bounds;
pub(crate) mod collide;
pub(crate) mod compactor;
mod contact_buf;
pub(crate) mod cull;
mod emit;
mod groups;
pub(crate) mod hits;
mod parallel;
mod spheres;

use std::ops::Range;

pub(crate) use contact_buf::ContactBuf;
use groups::Groups;
use hits::Hits;
use kcol_bvh::{BoxPacket, PACKET_LEN, Pairs, TraversalScratch};
use kcol_narrow::{ContactMode, PrismStore, RuleSet, TypeFilter};
use kcol_threads::{Borrowed, ScratchSlot};
pub(crate) use parallel::collide_in_parallel;
pub(crate) use spheres::Spheres;

use crate::query::{Items, UniformBatch};
use crate::{Batch, Mask, Query, Sphere};

/// About how many spheres go through the stages together. More would push their lists out of the L1 cache.
const CHUNK_SPHERES: usize = PACKET_LEN;
const CHUNK_GROUPED_SPHERES: usize = 480;

/// What the pipeline needs of a mesh.
pub(crate) trait Collider: Sync {
    type Rules: RuleSet;

    /// Whether single spheres get so many candidates that culling them first is faster.
    const CULLS_SPHERES: bool;
    /// Likewise for groups.
    const CULLS_GROUPS: bool;

    fn store(&self) -> &PrismStore<Self::Rules>;

    fn filter(&self, mask: Mask) -> TypeFilter;
}

/// A source of candidate prisms: a BVH, an octree, or a cache in front of either.
pub(crate) trait Candidates {
    /// Adds to `scratch.pairs` the prisms that each sphere in `range` may touch.
    fn gather(&mut self, spheres: Spheres<'_>, range: Range<usize>, scratch: &mut Scratch);

    /// Adds to `scratch.group_pairs` the prisms that each of `scratch.groups` may touch. A group that one look-up
    /// cannot serve goes into `scratch.ungrouped` instead.
    fn gather_groups(&mut self, chunk: UniformBatch<'_>, scratch: &mut Scratch);
}

/// The lists that pass between the stages.
#[derive(Default)]
pub(crate) struct Scratch {
    /// Pairs of a sphere and a prism.
    pub pairs: Pairs,
    /// Pairs of a group and a prism.
    pub group_pairs: Pairs,
    pub groups: Groups,
    /// The groups whose members are looked up one by one.
    pub ungrouped: Vec<usize>,
    pub hits: Hits,
    pub boxes: BoxPacket,
    pub traversal: TraversalScratch,
    /// Prisms from several octree leaves, while their duplicates are removed.
    pub merged_leaves: Vec<u32>,
}

impl Scratch {
    /// The calling thread's.
    #[inline(always)]
    pub fn borrow() -> Borrowed<Self> {
        thread_local!(static SCRATCH: ScratchSlot<Scratch> = const { ScratchSlot::new(None) });
        Borrowed::from_slot(&SCRATCH)
    }
}

/// Appends a batch's contacts to `contacts`, and writes in `ends` where each sphere's stop.
fn collide_spheres<M: Collider>(
    mesh: &M,
    candidates: &mut dyn Candidates,
    batch: UniformBatch<'_>,
    contacts: &mut ContactBuf,
    ends: &mut [u32],
) {
    let scratch = &mut *Scratch::borrow();
    let store = mesh.store();
    let filter = mesh.filter(batch.mask);
    let mode = batch.spheres.mode.map(drop);
    for (range, chunk) in chunks(batch) {
        let spheres = chunk.spheres;
        scratch.pairs.clear();
        scratch.group_pairs.clear();

        // Gather: list the prisms near each group, or near each sphere.
        if let Some(size) = chunk.group_size {
            scratch.groups.load(store, spheres, size);
            candidates.gather_groups(chunk, scratch);
            while let Some(group) = scratch.ungrouped.pop() {
                candidates.gather(spheres, group * size..(group + 1) * size, scratch);
            }
        } else {
            candidates.gather(spheres, 0..spheres.len(), scratch);
        }

        // Cull: drop the pairs that a cheap test rules out.
        if M::CULLS_SPHERES && !scratch.pairs.is_empty() {
            cull::cull_spheres(store, spheres.spheres, mode, &mut scratch.pairs);
        }
        if M::CULLS_GROUPS && !scratch.group_pairs.is_empty() {
            cull::cull_spheres(store, scratch.groups.bounding_spheres(), mode, &mut scratch.group_pairs);
        }

        // Collide: run the exact test, which leaves in `pairs` only those that touch.
        if !scratch.pairs.is_empty() {
            collide::collide_pairs(store, spheres, filter, &mut scratch.pairs, &mut scratch.hits);
        }
        if !scratch.group_pairs.is_empty() {
            groups::collide_groups(store, mode, filter, scratch);
        }

        // Emit: write the contacts in order of sphere.
        emit::emit(store, &scratch.pairs, &mut scratch.hits, contacts, &mut ends[range]);
    }
}

/// Runs [`collide_spheres`] on a batch, or on each run of its queries that share a mode and a mask.
pub(crate) fn collide_batch<M: Collider>(
    mesh: &M,
    candidates: &mut dyn Candidates,
    batch: Batch<'_>,
    contacts: &mut ContactBuf,
    mut ends: &mut [u32],
) {
    let queries = match batch.items {
        Items::Uniform(uniform) => return collide_spheres(mesh, candidates, uniform, contacts, ends),
        Items::Each(queries) => queries,
    };
    let are_alike = |a: &Query, b: &Query| a.mask == b.mask && a.mode.map(drop) == b.mode.map(drop);
    let mut spheres = [Sphere::default(); CHUNK_SPHERES];
    let mut previous = [[0.0; 3]; CHUNK_SPHERES];
    for run in queries.queries.chunk_by(are_alike).flat_map(|run| run.chunks(CHUNK_SPHERES)) {
        for (index, query) in run.iter().enumerate() {
            spheres[index] = query.sphere;
            if let ContactMode::Moving(center) = query.mode {
                previous[index] = center;
            }
        }
        let spheres = Spheres { spheres: &spheres[..run.len()], mode: run[0].mode.map(|_| &previous[..run.len()]) };
        let uniform = UniformBatch { spheres, mask: run[0].mask & queries.mask, group_size: None };
        let run_ends = ends.split_off_mut(..run.len()).expect("there is an end for each query");
        collide_spheres(mesh, candidates, uniform, contacts, run_ends);
    }
}

/// Cuts a batch into chunks of whole groups. A short group at the end is a chunk of its own.
#[inline(always)]
fn chunks(batch: UniformBatch<'_>) -> impl Iterator<Item = (Range<usize>, UniformBatch<'_>)> {
    let mut first = 0;
    std::iter::from_fn(move || {
        let left = Some(batch.spheres.len() - first).filter(|&left| left > 0)?;
        let len = match batch.group_size {
            None => left.min(CHUNK_SPHERES),
            Some(size) if size >= left => left,
            Some(size) => left.min(chunk_len(batch.group_size)) / size * size,
        };
        let range = first..first + len;
        first = range.end;
        let group_size = batch.group_size.map(|size| size.min(len));
        Some((range.clone(), UniformBatch { spheres: batch.spheres.slice(range), group_size, ..batch }))
    })
}

/// The spheres in a full chunk: a whole number of groups, few enough to share one traversal.
#[inline(always)]
fn chunk_len(group_size: Option<usize>) -> usize {
    group_size.map_or(CHUNK_SPHERES, |size| (CHUNK_GROUPED_SPHERES / size).clamp(1, PACKET_LEN) * size)
}
