//! Unrelated casts together: one packet traversal of the BVH, culling in lanes, and the exact test for the few left.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x8};
use kcol_bvh::{PACKET_LEN, Pairs, Segment, SegmentPacket, TraversalScratch};
use kcol_math::lanes::{append, count, first_lanes, pick, window};
use kcol_math::{LANES, each_lane};
use kcol_narrow::cast::{Crossing, PackedCast, Path, may_hit};
use kcol_narrow::transpose;

use super::first_hit::FirstHit;
use crate::{Cast, Mesh};

/// A packet traversal cannot stop at a hit. Casts that meet this many nodes in one level are faster one by one.
const MAX_WIDTH: usize = 16;
/// The same for rays that can stop at any hit.
const MAX_WIDTH_FOR_ANY_RAY_HIT: usize = 5;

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
            segments: SegmentPacket { segments: [Segment::NOWHERE; PACKET_LEN], len: 0, max_width: 0 },
            traversal: TraversalScratch::default(),
            pairs: Pairs::default(),
        }
    }
}

impl Packet {
    /// Finds each cast's first hit, or `ANY` hit. Returns false if they cross too much of the mesh.
    pub fn search<const ANY: bool>(&mut self, mesh: &Mesh, casts: &[Cast]) -> bool {
        let are_rays = casts.iter().all(Cast::is_ray);
        self.segments.len = casts.len();
        self.segments.max_width = if ANY && are_rays { MAX_WIDTH_FOR_ANY_RAY_HIT } else { MAX_WIDTH };
        for (index, cast) in (0..PACKET_LEN).zip(casts) {
            self.firsts[index] = FirstHit::NONE;
            self.segments.segments[index] = Segment::NOWHERE;
            if let Some(path) = mesh.path_of(cast) {
                self.segments.segments[index] = cast.segment(&path);
                self.packed[index] = cast.packed(&path);
                self.paths[index] = path;
            }
        }
        self.pairs.clear();
        if !mesh.bvh.cast_packet(mesh.store.level, &self.segments, &mut self.traversal, &mut self.pairs) {
            return false;
        }
        self.cull(mesh, are_rays);
        dispatch!(mesh.store.level, _simd => {
            for (&query, &prism) in self.pairs.queries().iter().zip(self.pairs.prisms()) {
                let index = query as usize % PACKET_LEN;
                let first = &mut self.firsts[index];
                let types = casts[index].types();
                if query & SURE != 0 && mesh.store.has_type(prism, types.0) {
                    first.add_sure::<ANY>(mesh, &self.paths[index], prism);
                } else if !(ANY && first.is_found()) {
                    first.consider(mesh, &self.paths[index], types, prism);
                }
            }
        });
        true
    }

    /// Drops the pairs that clearly do not meet, and marks those that are [`SURE`].
    fn cull(&mut self, mesh: &Mesh, are_rays: bool) {
        dispatch!(mesh.store.level, simd => {
            if are_rays { self.cull_with::<_, true>(simd, mesh) } else { self.cull_with::<_, false>(simd, mesh) }
        });
    }

    #[inline(always)]
    fn cull_with<S: Simd, const ARE_RAYS: bool>(&mut self, simd: S, mesh: &Mesh) {
        let packed_prisms = mesh.store.prisms();
        let len = self.pairs.len();
        let (query_column, prism_column) = self.pairs.columns(LANES);
        // The last vector's spare lanes are read too, so they must name a prism.
        *window(prism_column, len) = [0; LANES];
        let mut kept = 0;
        for at in (0..len).step_by(LANES) {
            let queries = window(query_column, at);
            let prisms = window(prism_column, at);
            let casts = each_lane!(lane => &self.packed[queries[lane] as usize % PACKET_LEN]);
            let start = transpose::transpose(simd, each_lane!(lane => casts[lane].0[0]));
            let step = transpose::transpose(simd, each_lane!(lane => casts[lane].0[1]));
            let fields = transpose::prisms(simd, pick(packed_prisms, prisms));
            let prisms = u32x8::simd_from(simd, *prisms);
            let mut queries = u32x8::simd_from(simd, *queries);
            let keep = if ARE_RAYS {
                let crossing = Crossing::of(&fields, start, step);
                queries = crossing.is_sure.select(queries | SURE, queries);
                crossing.may_hit
            } else {
                may_hit(&fields, start, step)
            };
            let keep = keep & first_lanes(simd, len - at);
            append(query_column, kept, queries, keep);
            append(prism_column, kept, prisms, keep);
            kept += count(keep);
        }
        self.pairs.set_len(kept);
    }
}
