//! Unrelated casts together: one packet traversal of the BVH, culling in lanes, and the exact test for the few left.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x8};
use kcol_bvh::{AnyHitTraversal, PACKET_LEN, Pairs, Segment, SegmentPacket, TraversalScratch};
use kcol_core::each_lane;
use kcol_core::lanes::pick;
use kcol_narrow::cast::{Crossing, PackedCast, Path, may_hit};
use kcol_narrow::transpose;

use super::first_hit::FirstHit;
use crate::{Cast, Mesh};
use kcol_pipeline::compactor::Compactor;

/// Is added to a pair's query if the ray is sure to hit the prism.
const SURE: u32 = PACKET_LEN as u32;

/// Up to [`PACKET_LEN`] casts in the forms that the tests read, and their hits.
pub(super) struct Packet {
    pub paths: [Path; PACKET_LEN],
    pub packed: [PackedCast; PACKET_LEN],
    pub firsts: [FirstHit; PACKET_LEN],
    segments: SegmentPacket,
    traversal: TraversalScratch,
    pairs: Pairs,
}

impl Default for Packet {
    fn default() -> Self {
        Self {
            paths: [Path::new([0.0; 3], [0.0; 3], 0.0, false); PACKET_LEN],
            packed: [PackedCast::default(); PACKET_LEN],
            firsts: [FirstHit::NONE; PACKET_LEN],
            segments: SegmentPacket { segments: [Segment::NOWHERE; PACKET_LEN], len: 0 },
            traversal: TraversalScratch::default(),
            pairs: Pairs::default(),
        }
    }
}

impl Packet {
    /// Finds each cast's first hit, or `ANY` hit. Returns false if they cross too much of the mesh, or one is a capsule.
    pub fn search<const ANY: bool>(&mut self, mesh: &Mesh, casts: &[Cast]) -> bool {
        let are_rays = casts.iter().all(Cast::is_ray);
        if !are_rays && casts.iter().any(Cast::is_capsule) {
            return false;
        }
        self.segments.len = casts.len();
        for (index, cast) in (0..PACKET_LEN).zip(casts) {
            self.firsts[index] = FirstHit::NONE;
            self.segments.segments[index] = Segment::NOWHERE;
            if let Some(path) = mesh.path_of(cast) {
                self.segments.segments[index] = cast.segment(&path);
                self.packed[index] = cast.packed(mesh, &path);
                self.paths[index] = path;
            }
        }
        let level = mesh.store.level;
        let Self { paths, packed, firsts, segments, traversal, pairs } = self;
        let mut test = |pairs: &mut Pairs| {
            cull(mesh, packed, are_rays, pairs);
            dispatch!(level, _simd => test_exactly::<ANY>(mesh, casts, paths, pairs, firsts))
        };
        if ANY {
            let mut traversal = AnyHitTraversal::new(&mesh.bvh, casts.len(), traversal);
            while traversal.find_some(level, segments, pairs) {
                traversal.stop(test(pairs));
            }
            return true;
        }
        pairs.clear();
        let is_finished = mesh.bvh.cast_packet(level, segments, traversal, pairs);
        if is_finished {
            test(pairs);
        }
        is_finished
    }
}

/// Takes each pair's prism into its cast's first hit. Returns a bit for each of those casts that has a hit.
#[inline(always)]
fn test_exactly<const ANY: bool>(
    mesh: &Mesh,
    casts: &[Cast],
    paths: &[Path; PACKET_LEN],
    pairs: &Pairs,
    firsts: &mut [FirstHit; PACKET_LEN],
) -> u64 {
    let mut have_hit = 0;
    for (&query, &prism) in pairs.queries().iter().zip(pairs.prisms()) {
        let index = query as usize % PACKET_LEN;
        let first = &mut firsts[index];
        let types = casts[index].filter.types(mesh);
        if query & SURE != 0 && mesh.store.has_type(prism, types) {
            first.add_sure::<ANY>(mesh, &paths[index], prism);
        } else if !(ANY && first.is_found()) {
            first.consider(mesh, &paths[index], types, prism);
        }
        have_hit |= u64::from(ANY && first.is_found()) << index;
    }
    have_hit
}

/// Drops the pairs that clearly do not meet, and marks those that are [`SURE`].
fn cull(mesh: &Mesh, casts: &[PackedCast; PACKET_LEN], are_rays: bool, pairs: &mut Pairs) {
    dispatch!(mesh.store.level, simd => {
        if are_rays { cull_with::<_, true>(simd, mesh, casts, pairs) } else { cull_with::<_, false>(simd, mesh, casts, pairs) }
    });
}

#[inline(always)]
fn cull_with<S: Simd, const ARE_RAYS: bool>(simd: S, mesh: &Mesh, casts: &[PackedCast; PACKET_LEN], pairs: &mut Pairs) {
    let packed_prisms = mesh.store.prisms();
    let mut compactor = Compactor::new(pairs);
    while let Some((queries, prisms)) = compactor.peek() {
        let casts = each_lane!(lane => &casts[queries[lane] as usize % PACKET_LEN]);
        let start = transpose::transpose(simd, each_lane!(lane => casts[lane].0[0]));
        let step = transpose::transpose(simd, each_lane!(lane => casts[lane].0[1]));
        let fields = transpose::prisms(simd, pick(packed_prisms, prisms));
        if ARE_RAYS {
            let crossing = Crossing::of(&fields, start, step);
            let queries = u32x8::simd_from(simd, *queries);
            *compactor.queries() = crossing.is_sure.select(queries | SURE, queries).into();
            compactor.keep(simd, crossing.may_hit);
        } else {
            compactor.keep(simd, may_hit(&fields, start, step));
        }
    }
    let kept = compactor.kept;
    pairs.set_len(kept);
}
