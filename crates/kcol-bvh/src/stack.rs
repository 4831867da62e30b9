use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8};
use kcol_math::lanes::{append, count, lane_numbers};

use crate::{Child, Node};

/// The nodes that a depth-first walk has yet to visit.
///
/// A lone query has no other to overlap with, so what counts is the wait from one node to the next. This has no
/// branch to guess wrong, and takes the next node straight from its parent rather than through memory.
pub(crate) struct Stack<'a> {
    /// From 1 on, so that there is always something under the top to read.
    waiting: &'a mut [u32],
    /// How many nodes are left, `next` among them.
    left: usize,
    next: Child,
}

impl<'a> Stack<'a> {
    /// Starts with the `len` nodes from `room[1]` on. It needs a vector more than the most nodes that can wait.
    #[inline(always)]
    pub fn new(room: &'a mut [u32], len: usize) -> Self {
        Self { next: Child(room[len]), waiting: room, left: len }
    }

    #[inline(always)]
    pub fn next(&self) -> Option<Child> {
        (self.left > 0).then_some(self.next)
    }

    /// Replaces the node that was next with those of its children that are `met`. If any are, lane `first` is one.
    #[inline(always)]
    pub fn descend<S: Simd>(&mut self, node: &Node, met: mask32x8<S>, first: usize) {
        let (children, added) = (u32x8::simd_from(met.token(), node.children), count(met));
        self.next = Child(select_unpredictable(added == 0, self.waiting[self.left - 1], node.children[first]));
        append(self.waiting, self.left, children, met & !lane_numbers(met.token()).simd_eq(first as u32));
        self.left = self.left + added - 1;
    }
}
