//! Packet traversal for casts that end at any hit: each goes depth first, and they take turns a node at a time.
//!
//! Depth first, a blocked line of sight meets about a third of the nodes on its path. As in the breadth-first
//! traversal, consecutive steps belong to different casts, so the processor overlaps them and no branch depends on one.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x8};
use kcol_core::LANES;
use kcol_core::lanes::{pack, window};

use crate::{Bvh, Child, PACKET_LEN, Pairs, SegmentPacket, TraversalScratch};

/// This many pairs are worth a pause to test them.
const MIN_PAIRS_TO_PAUSE: usize = 3 * LANES;

/// A traversal that is paused to test the prisms that it has found.
pub struct AnyHitTraversal<'a> {
    bvh: &'a Bvh,
    /// The casts' stacks of nodes, one after another.
    stacks: &'a mut [u32],
    /// The room that each stack has.
    stride: usize,
    /// The nodes on each.
    lens: [u32; PACKET_LEN],
    /// A bit for each cast with nodes left to visit.
    active: u64,
}

impl<'a> AnyHitTraversal<'a> {
    /// Starts from 1 to [`PACKET_LEN`] casts at the root.
    pub fn new(bvh: &'a Bvh, len: usize, scratch: &'a mut TraversalScratch) -> Self {
        let stride = bvh.max_stack_len + LANES;
        let stacks = &mut scratch.steps.ensure_len(len * stride)[..len * stride];
        stacks.iter_mut().step_by(stride).for_each(|bottom| *bottom = Child::ROOT.0);
        Self { bvh, stacks, stride, lens: [1; PACKET_LEN], active: u64::MAX >> (PACKET_LEN - len) }
    }

    /// Ends the traversal of each cast whose bit is set.
    pub fn stop(&mut self, casts: u64) {
        self.active &= !casts;
    }

    /// Replaces `pairs` with the next few of a cast and a prism whose box it meets. Returns false if none are left.
    pub fn find_some(&mut self, level: Level, packet: &SegmentPacket, pairs: &mut Pairs) -> bool {
        pairs.clear();
        dispatch!(level, simd => self.find_some_with(simd, packet, pairs));
        !pairs.is_empty()
    }

    #[inline(always)]
    fn find_some_with<S: Simd>(&mut self, simd: S, packet: &SegmentPacket, pairs: &mut Pairs) {
        let nodes = &self.bvh.nodes[..];
        let stacks = &mut *self.stacks;
        let (queries, prisms) = pairs.columns(MIN_PAIRS_TO_PAUSE + PACKET_LEN * LANES);
        let mut found = 0;
        let mut active = self.active;
        while active != 0 && found < MIN_PAIRS_TO_PAUSE {
            let mut waiting = active;
            while waiting != 0 {
                let query = waiting.trailing_zeros() as usize;
                waiting &= waiting - 1;
                let len = &mut self.lens[query];
                let top = window(stacks, query * self.stride + *len as usize - 1);
                let node = &nodes[Child(top[0]).as_node()];
                let met = packet.segments[query].clip(simd, node, 1.0).0;
                let children = u32x8::simd_from(simd, node.children);
                let (is_prism, indices) = Child::prisms_among(children);
                let met_nodes = (met & !is_prism).to_bitmask() as u8;
                let met_prisms = (met & is_prism).to_bitmask() as u8;

                *top = pack(children, met_nodes).into();
                *len = *len - 1 + met_nodes.count_ones();
                active &= !(u64::from(*len == 0) << query);

                *window(prisms, found) = pack(indices, met_prisms).into();
                *window(queries, found) = [query as u32; LANES];
                found += met_prisms.count_ones() as usize;
            }
        }
        self.active = active;
        pairs.set_len(found);
    }
}
