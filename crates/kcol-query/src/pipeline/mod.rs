//! Sphere queries, under either rule set.
//!
//! Every query gathers candidate prisms, culls them, runs the exact test in lanes, and emits contacts. What goes
//! across the lanes depends on the call, and each case reads top to bottom in one function:
//!
//! | call | across the lanes | function |
//! | --- | --- | --- |
//! | one sphere | eight prisms | [`single::collide_sphere`] |
//! | a group, such as a kart | eight of its spheres | [`group::collide_groups`] |
//! | many small groups | the same, with a packet of groups in each stage | [`group::collide_uncached_groups`] |
//! | many unrelated spheres | eight pairs of a sphere and a prism | [`scattered::collide_spheres`] |

pub(crate) mod bounds;
pub(crate) mod collide;
pub(crate) mod compactor;
mod contact_buf;
pub(crate) mod cull;
mod emit;
pub(crate) mod group;
mod pair_results;
mod parallel;
pub(crate) mod scattered;
pub(crate) mod single;
mod spheres;

pub(crate) use contact_buf::ContactBuf;
use fearless_simd::Simd;
use group::{Candidates, Gathered, Group};
use kcol_bvh::{BoxPacket, PACKET_LEN, Pairs, TraversalScratch};
use kcol_core::threads::{Borrowed, ScratchSlot};
use kcol_grid::PlaneGrid;
use kcol_narrow::{ContactMode, PrismStore, RuleSet, TypeFilter};
use pair_results::PairResults;
pub(crate) use parallel::collide_in_parallel;
pub(crate) use spheres::Spheres;

use crate::query::{Items, UniformBatch};
use crate::{Batch, Mask, Query, Sphere};

/// A mesh as a source of candidates. Its grid serves most queries, and its BVH or octree serves the rest.
pub(crate) trait Collider: Sync {
    type Rules: RuleSet;

    /// A group's cache, if it has one.
    type Cache<'c>: Default;

    fn store(&self) -> &PrismStore<Self::Rules>;

    fn filter(&self, mask: Mask) -> TypeFilter;

    fn grid(&self) -> Option<&PlaneGrid>;

    /// Adds to `scratch.pairs`, without the grid, the prisms that a valid query may touch.
    fn gather_one<S: Simd>(&self, simd: S, query: &Query, scratch: &mut Scratch);

    /// Likewise for each of up to [`PACKET_LEN`] spheres whose bit is set in `wanted`.
    fn gather_each(&self, spheres: Spheres<'_>, wanted: u64, scratch: &mut Scratch);

    /// The prisms that a group may touch, unless one look-up cannot serve it. `list` is empty scratch.
    fn gather_group<'a, S: Simd>(
        &self,
        simd: S,
        group: &Group<'_>,
        cache: &'a mut Self::Cache<'_>,
        list: &'a mut Vec<u32>,
    ) -> Option<Candidates<'a>>;

    /// Likewise for each of a packet's groups, which have no caches. It adds them to `scratch.pairs`, which is empty.
    fn gather_packet<S: Simd>(&self, simd: S, groups: &[Group<'_>], scratch: &mut Scratch) -> Gathered;

    /// Answers on their own the members of a group that one look-up cannot serve.
    fn collide_members(
        &self,
        _: &Self::Cache<'_>,
        members: UniformBatch<'_>,
        contacts: &mut ContactBuf,
        ends: &mut [u32],
    ) where
        Self: Sized,
    {
        scattered::collide_spheres(self, members, contacts, ends);
    }
}

/// The lists that pass between the stages.
#[derive(Default)]
pub(crate) struct Scratch {
    /// Pairs of a query and a prism.
    pub pairs: Pairs,
    pub results: PairResults,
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
#[inline]
pub(crate) fn collide_batch<M: Collider>(mesh: &M, batch: &Batch<'_>, contacts: &mut ContactBuf, ends: &mut [u32]) {
    match &batch.items {
        Items::Uniform(uniform) => match uniform.group_size {
            Some(size) => group::collide_uncached_groups(mesh, uniform, size, contacts, ends),
            None => scattered::collide_spheres(mesh, *uniform, contacts, ends),
        },
        Items::Each(mixed) => collide_runs(mesh, mixed.queries, mixed.mask, contacts, ends),
    }
}

/// Answers each run of queries that share a mode and a mask as a batch of its own.
fn collide_runs<M: Collider>(mesh: &M, queries: &[Query], mask: Mask, contacts: &mut ContactBuf, mut ends: &mut [u32]) {
    let are_alike = |a: &Query, b: &Query| a.mask == b.mask && a.mode.map(drop) == b.mode.map(drop);
    let mut spheres = [Sphere::default(); PACKET_LEN];
    let mut previous = [[0.0; 3]; PACKET_LEN];
    for run in queries.chunk_by(are_alike).flat_map(|run| run.chunks(PACKET_LEN)) {
        for (index, query) in run.iter().enumerate() {
            spheres[index] = query.sphere;
            if let ContactMode::Moving(center) = query.mode {
                previous[index] = center;
            }
        }
        let spheres = Spheres { spheres: &spheres[..run.len()], mode: run[0].mode.map(|_| &previous[..run.len()]) };
        let uniform = UniformBatch { spheres, mask: run[0].mask & mask, group_size: None };
        let run_ends = ends.split_off_mut(..run.len()).expect("there is an end for each query");
        scattered::collide_spheres(mesh, uniform, contacts, run_ends);
    }
}
