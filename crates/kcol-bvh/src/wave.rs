//! One walk for many queries, a level of the tree at a time.
//!
//! Each step tests one node for one query, and packs the children that it meets onto a list without a branch.
//! Consecutive steps do not depend on each other, so the processor overlaps them and their cache misses.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8};
use kcol_math::lanes::{first_bits, pack, window};
use kcol_math::{Boxes, Column, LANES, Pairs};

use crate::{Bvh, Child, Node};

/// The steps of a walk, kept between walks for their room. A step is a child, with a query in its low bits.
#[derive(Clone, Debug, Default)]
pub struct Queue {
    pub(crate) steps: Column<u32>,
    met: Column<u32>,
    sorted: Vec<u64>,
}

impl Queue {
    /// Of the first `len` children met, adds the prisms to `pairs` and makes the nodes the next steps. Says how many
    /// those are.
    #[inline(always)]
    fn sort_out<S: Simd>(&mut self, simd: S, len: usize, first: u32, pairs: &mut Pairs) -> usize {
        let (met, steps) = (self.met.at_least(len + LANES), self.steps.at_least(len + LANES));
        let (mut found, mut waiting, (queries, prisms)) = (pairs.len(), 0, pairs.columns(len + LANES));
        for (at, &children) in (0..).step_by(LANES).zip(met[..len.next_multiple_of(LANES)].as_chunks().0) {
            let (children, real) = (u32x8::simd_from(simd, children), first_bits(len - at));
            let is_prism = Child::prisms_among(children).0.to_bitmask() as u8;
            *window(steps, waiting) = pack(children, !is_prism).into();
            waiting += (real & !is_prism).count_ones() as usize;
            let children = pack(children, is_prism);
            *window(prisms, found) = Child::prisms_among(children).1.into();
            *window(queries, found) = ((children & (Boxes::MOST as u32 - 1)) + first).into();
            found += (real & is_prism).count_ones() as usize;
        }
        pairs.set_len(found);
        waiting
    }

    /// Drops the repeats among the pairs from `first` on.
    pub(crate) fn drop_repeats(&mut self, pairs: &mut Pairs, first: usize) {
        let new = pairs.queries()[first..].iter().zip(&pairs.prisms()[first..]);
        self.sorted.clear();
        self.sorted.extend(new.map(|(&query, &prism)| u64::from(query) << 32 | u64::from(prism)));
        self.sorted.sort_unstable();
        self.sorted.dedup();
        pairs.set_len(first + self.sorted.len());
        let (queries, prisms) = pairs.columns(0);
        for (at, pair) in (first..).zip(&self.sorted) {
            (queries[at], prisms[at]) = ((pair >> 32) as u32, *pair as u32);
        }
    }
}

/// Up to [`Boxes::MOST`] queries.
pub(crate) trait Wave {
    /// A walk is given up once a level has more steps than this.
    const MOST_STEPS: usize;

    fn len(&self) -> usize;

    /// The children of `node` that one query meets.
    fn meets<S: Simd>(&self, simd: S, query: usize, node: &Node) -> mask32x8<S>;
}

impl Bvh {
    /// Adds to `pairs` the prisms that each query meets, numbering the queries from `first`. Says whether it finished.
    #[inline(always)]
    pub(crate) fn flood<S: Simd, W: Wave>(
        &self,
        simd: S,
        wave: &W,
        first: u32,
        queue: &mut Queue,
        pairs: &mut Pairs,
    ) -> bool {
        let mut waiting = wave.len();
        (0..)
            .zip(&mut queue.steps.at_least(waiting)[..waiting])
            .for_each(|(query, step)| *step = Child::ROOT.0 | query);
        while (1..=W::MOST_STEPS).contains(&waiting) {
            let (nodes, met, mut len) = (&self.nodes[..], queue.met.at_least((waiting + 1) * LANES), 0);
            for &step in queue.steps.first(waiting) {
                let (node, query) = (&nodes[Child(step).as_node()], step % Boxes::MOST as u32);
                let lanes = wave.meets(simd, query as usize, node).to_bitmask() as u8;
                *window(met, len) = (pack(u32x8::simd_from(simd, node.children), lanes) | query).into();
                len += lanes.count_ones() as usize;
            }
            waiting = queue.sort_out(simd, len, first, pairs);
        }
        waiting == 0
    }
}
