//! One walk for many queries, a level of the tree at a time.
//!
//! Each step tests one node for one query, and packs the children that it meets onto a list without a branch.
//! Consecutive steps do not depend on each other, so the processor overlaps them and their cache misses.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8};
use kcol_math::lanes::{append, count, first_lanes, window};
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
            let met = queue.met.at_least((waiting + 1) * LANES);
            let met_len = self.step_down(simd, wave, queue.steps.first(waiting), met);

            let steps = queue.steps.at_least(met_len + LANES);
            let mut found = pairs.len();
            let (queries, prisms) = pairs.columns(met_len + LANES);
            waiting = 0;
            for at in (0..met_len).step_by(LANES) {
                let (children, real) = (u32x8::simd_from(simd, *window(met, at)), first_lanes(simd, met_len - at));
                let (is_prism, indices) = Child::prisms_among(children);
                append(steps, waiting, children, real & !is_prism);
                waiting += count(real & !is_prism);
                append(prisms, found, indices, real & is_prism);
                append(queries, found, (children & (Boxes::MOST as u32 - 1)) + first, real & is_prism);
                found += count(real & is_prism);
            }
            pairs.set_len(found);
        }
        waiting == 0
    }

    /// Writes in `met` the children that the steps lead to, and says how many they are.
    #[inline(always)]
    fn step_down<S: Simd>(&self, simd: S, wave: &impl Wave, steps: &[u32], met: &mut [u32]) -> usize {
        let (nodes, mut len) = (&self.nodes[..], 0);
        for &step in steps {
            let (node, query) = (&nodes[Child(step).as_node()], step % Boxes::MOST as u32);
            let meets = wave.meets(simd, query as usize, node);
            append(met, len, u32x8::simd_from(simd, node.children) | query, meets);
            len += count(meets);
        }
        len
    }
}
