use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use kcol_core::lanes::{pack, prefetch, window};

use crate::{Child, Node};

/// The nodes that a depth-first traversal has yet to visit.
///
/// A single query is bound by the latency from one node to the next. So this has no branch to mispredict, and
/// takes the next node straight from its parent rather than through memory.
pub(crate) struct Stack<'a> {
    /// Entry 0 is a sentinel, so that the entry under the top can always be read.
    entries: &'a mut [u32],
    /// How many nodes are left, `next` among them.
    left: usize,
    next: Child,
}

impl<'a> Stack<'a> {
    /// Starts with the `len` nodes from `storage[1]` on. It must be a vector longer than the stack can grow.
    #[inline(always)]
    pub fn new(storage: &'a mut [u32], len: usize) -> Self {
        Self { next: Child(storage[len]), entries: storage, left: len }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.left == 0
    }

    /// The node to visit now. Prefetches the top of the stack.
    #[inline(always)]
    pub fn next<'n>(&self, nodes: &'n [Node]) -> &'n Node {
        if let Some(later) = nodes.get(Child(self.entries[self.left - 1]).as_node()) {
            prefetch(later);
        }
        &nodes[self.next.as_node()]
    }

    /// Replaces the node that was next with those of its children that are `met`. If any are, lane `first` is one.
    #[inline(always)]
    pub fn descend<S: Simd>(&mut self, simd: S, node: &Node, met: u8, first: usize) {
        debug_assert!(met == 0 || met >> first & 1 == 1);
        self.next = Child(select_unpredictable(met == 0, self.entries[self.left - 1], node.children[first]));
        *window(self.entries, self.left) = pack(u32x8::simd_from(simd, node.children), met & !(1 << first)).into();
        self.left = self.left + met.count_ones() as usize - 1;
    }
}
