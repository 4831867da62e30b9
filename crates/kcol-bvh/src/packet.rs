//! Packet traversal: many queries go through the tree together, breadth first.
//!
//! Each step tests one node for one query, and packs the children that it meets onto a list without a branch.
//! Consecutive steps do not depend on each other, so the processor overlaps them and their cache misses.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8};
use kcol_core::lanes::{first_bits, pack, window};
use kcol_core::{LANES, PaddedBuf};

use crate::{Bvh, Child, Node, PACKET_LEN, Pairs};

/// The traversal queue, reused to avoid allocation. A step is a child, with a query in its low bits.
#[derive(Clone, Debug, Default)]
pub struct TraversalScratch {
    pub(crate) steps: PaddedBuf<u32>,
    met: PaddedBuf<u32>,
    sorted: Vec<u64>,
}

impl TraversalScratch {
    /// Of the first `len` children met, adds the prisms to `pairs` and makes the nodes the next steps. Returns the number
    /// of steps.
    #[inline(always)]
    fn partition<S: Simd>(&mut self, simd: S, len: usize, first: u32, pairs: &mut Pairs) -> usize {
        let met = self.met.ensure_len(len + LANES);
        let steps = self.steps.ensure_len(len + LANES);
        let mut found = pairs.len();
        let mut step_count = 0;
        let (queries, prisms) = pairs.columns(len + LANES);
        for (at, &children) in (0..).step_by(LANES).zip(met[..len.next_multiple_of(LANES)].as_chunks().0) {
            let children = u32x8::simd_from(simd, children);
            let in_use = first_bits(len - at);
            let is_prism = Child::prisms_among(children).0.to_bitmask() as u8;
            *window(steps, step_count) = pack(children, !is_prism).into();
            step_count += (in_use & !is_prism).count_ones() as usize;
            let children = pack(children, is_prism);
            *window(prisms, found) = Child::prisms_among(children).1.into();
            *window(queries, found) = ((children & (PACKET_LEN as u32 - 1)) + first).into();
            found += (in_use & is_prism).count_ones() as usize;
        }
        pairs.set_len(found);
        step_count
    }

    /// Removes duplicates among the pairs from `first` on.
    pub(crate) fn dedup(&mut self, pairs: &mut Pairs, first: usize) {
        let new = pairs.queries()[first..].iter().zip(&pairs.prisms()[first..]);
        self.sorted.clear();
        self.sorted.extend(new.map(|(&query, &prism)| u64::from(query) << 32 | u64::from(prism)));
        self.sorted.sort_unstable();
        self.sorted.dedup();
        pairs.set_len(first + self.sorted.len());
        let (queries, prisms) = pairs.columns(0);
        for (at, pair) in (first..).zip(&self.sorted) {
            queries[at] = (pair >> 32) as u32;
            prisms[at] = *pair as u32;
        }
    }
}

/// Up to [`PACKET_LEN`] queries.
pub(crate) trait QueryPacket {
    /// The traversal is abandoned once a level has more steps than this.
    const MAX_STEPS: usize;

    fn len(&self) -> usize;

    /// The children of `node` that one query meets.
    fn test_children<S: Simd>(&self, simd: S, query: usize, node: &Node) -> mask32x8<S>;
}

impl Bvh {
    /// Adds to `pairs` the prisms that each query meets, numbering the queries from `first`. Says whether it finished.
    #[inline(always)]
    pub(crate) fn traverse_packet<S: Simd, P: QueryPacket>(
        &self,
        simd: S,
        packet: &P,
        first: u32,
        scratch: &mut TraversalScratch,
        pairs: &mut Pairs,
    ) -> bool {
        let mut step_count = packet.len();
        (0..)
            .zip(&mut scratch.steps.ensure_len(step_count)[..step_count])
            .for_each(|(query, step)| *step = Child::ROOT.0 | query);
        while (1..=P::MAX_STEPS).contains(&step_count) {
            let nodes = &self.nodes[..];
            let met = scratch.met.ensure_len((step_count + 1) * LANES);
            let mut len = 0;
            for &step in scratch.steps.first(step_count) {
                let node = &nodes[Child(step).as_node()];
                let query = step % PACKET_LEN as u32;
                let lanes = packet.test_children(simd, query as usize, node).to_bitmask() as u8;
                *window(met, len) = (pack(u32x8::simd_from(simd, node.children), lanes) | query).into();
                len += lanes.count_ones() as usize;
            }
            step_count = scratch.partition(simd, len, first, pairs);
        }
        step_count == 0
    }
}
