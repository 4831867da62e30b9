//! The contacts of spheres with a mesh, under either rule set.
//!
//! This crate is a part of kcol, and makes no promise of compatibility on its own.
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

mod any_mesh;
pub mod bounds;
pub mod collide;
pub mod compactor;
mod contact_buf;
mod contacts;
pub mod cull;
mod emit;
pub mod group;
mod pair_results;
mod parallel;
mod query;
pub mod reference;
mod response;
pub mod scattered;
pub mod single;
mod spheres;

pub use any_mesh::AnyMesh;
pub use contact_buf::ContactBuf;
pub use contacts::{Contacts, answer_one};
use fearless_simd::Simd;
use group::{Candidates, Gathered, Group};
use kcol_bvh::{BoxPacket, PACKET_LEN, Pairs, TraversalScratch};
use kcol_core::threads::Borrowed;
use kcol_core::{Error, Mask, Result, Sphere, Surfaces, scratch};
use kcol_grid::PlaneGrid;
pub use kcol_narrow::{Contact, ContactMode, Feature};
use kcol_narrow::{PrismStore, RuleSet};
use pair_results::PairResults;
pub use parallel::{batch, try_batch};
use query::Items;
pub use query::{Batch, Query};
pub use response::{Response, respond};
pub use spheres::Spheres;

/// What a call that returns no error relies on.
const FITS: &str = "a batch's contacts fit in memory";

/// A mesh as a source of candidates. Its grid serves most queries, and its BVH or octree serves the rest.
pub trait Collider: Sync + Sized {
    /// The test of a sphere against a prism.
    type Rules: RuleSet;

    /// A group's cache, if it has one.
    type Cache<'c>: Default;

    /// Its packed prisms, their attributes, and the instruction set that it runs on.
    fn store(&self) -> &PrismStore<Self::Rules>;

    /// The same, so that a test can choose the instruction set.
    fn store_mut(&mut self) -> &mut PrismStore<Self::Rules>;

    /// Its grid, if it has one.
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

    /// Answers the members of a group that one look-up cannot serve.
    fn collide_members(&self, _: &Self::Cache<'_>, members: Batch<'_>, contacts: &mut ContactBuf, ends: &mut [u32]) {
        collide_apart(self, members, contacts, ends);
    }

    /// Answers a group whose members' modes or masks differ. Each run of those that are alike shares a look-up.
    fn collide_mixed(
        &self,
        cache: &mut Self::Cache<'_>,
        members: Batch<'_>,
        contacts: &mut ContactBuf,
        ends: &mut [u32],
    ) {
        for_each_run(members, ends, |run, ends| group::collide_groups(self, &run, ends.len(), cache, contacts, ends));
    }
}

/// The lists that pass between the stages.
#[derive(Default)]
pub struct Scratch {
    /// Pairs of a query and a prism.
    pub pairs: Pairs,
    /// What the exact test found for each pair.
    pub results: PairResults,
    /// The boxes of a packet of queries.
    pub boxes: BoxPacket,
    /// The BVH's own scratch.
    pub traversal: TraversalScratch,
    /// Prisms from several octree leaves, while their duplicates are removed.
    pub merged_leaves: Vec<u32>,
}

impl Scratch {
    /// The calling thread's.
    #[inline(always)]
    pub fn borrow() -> Borrowed<Self> {
        scratch!(Scratch)
    }
}

/// Answers one group through its cache, on this thread.
#[inline(always)]
pub fn collide_cached<M: Collider>(mesh: &M, batch: Batch<'_>, mut cache: M::Cache<'_>, contacts: &mut Contacts) {
    let (all, ends) = contacts.begin(batch.len());
    match &batch.items {
        Items::Uniform(uniform) => group::collide_groups(mesh, uniform, ends.len(), &mut cache, all, ends),
        Items::Each(..) => mesh.collide_mixed(&mut cache, batch, all, ends),
    }
    contacts.finish().expect(FITS);
}

/// Appends a batch's contacts to `contacts`, and writes in `ends` where each sphere's stop.
#[inline]
fn collide_batch<M: Collider>(mesh: &M, batch: &Batch<'_>, contacts: &mut ContactBuf, ends: &mut [u32]) {
    match (&batch.items, batch.group_size) {
        (Items::Uniform(uniform), None) => scattered::collide_spheres(mesh, *uniform, contacts, ends),
        (Items::Each(..), None) => collide_apart(mesh, *batch, contacts, ends),
        (Items::Uniform(uniform), Some(size)) => group::collide_uncached_groups(mesh, uniform, size, contacts, ends),
        (Items::Each(..), Some(size)) => {
            for (first, ends) in (0..).step_by(size).zip(ends.chunks_mut(size)) {
                mesh.collide_mixed(&mut Default::default(), batch.slice(first..first + ends.len()), contacts, ends);
            }
        }
    }
}

/// Answers a batch's spheres with a look-up for each.
#[inline]
pub fn collide_apart<M: Collider>(mesh: &M, batch: Batch<'_>, contacts: &mut ContactBuf, ends: &mut [u32]) {
    for_each_run(batch, ends, |run, ends| scattered::collide_spheres(mesh, run, contacts, ends));
}

/// Visits each run of queries that share a mode and a mask, with its part of `ends`.
#[inline]
fn for_each_run(batch: Batch<'_>, mut ends: &mut [u32], mut visit: impl FnMut(Spheres<'_>, &mut [u32])) {
    let (queries, mask) = match batch.items {
        Items::Uniform(uniform) => return visit(uniform, ends),
        Items::Each(queries, mask) => (queries, mask),
    };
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
        let mode = run[0].mode.map(|_| &previous[..run.len()]);
        let run_ends = ends.split_off_mut(..run.len()).expect("there is an end for each query");
        visit(Spheres { spheres: &spheres[..run.len()], mode, mask: run[0].mask & mask }, run_ends);
    }
}
