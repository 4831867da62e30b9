//! The second step of a build: the binary tree's nodes are collapsed into wide ones.
//!
//! A wide node costs one test however full it is, so the best choice is the one whose nodes the fewest queries meet.
//! Dynamic programming finds it, as in Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through
//! Compressed Wide BVHs" (2017). There a node's cost is its area, which suits a ray from afar. Here its share of the
//! prisms counts as much, since most queries start beside one. That keeps the tree shallow where prisms are small.

use kcol_core::LANES;

use crate::binary::{BinaryNode, Kind};
use crate::{Child, Node};

/// For a binary node given `n + 1` lanes of a wide node: how many go to its left child, or 0 if it takes one lane
/// itself. The last entry says how it divides the lanes of a wide node of its own.
type Plan = [u8; LANES];

/// The wide nodes, and the most entries that the stack of a depth-first traversal can hold.
pub fn collapse(binary: &[BinaryNode]) -> (Vec<Node>, usize) {
    if binary.is_empty() {
        return (vec![Node::EMPTY], 0);
    }
    let mut collapser = Collapser { binary, plans: vec![[0; LANES]; binary.len()], nodes: Vec::new() };
    collapser.plan(0, binary.len());
    let max_stack_len = collapser.make_node(0);
    collapser.nodes.shrink_to_fit();
    (collapser.nodes, max_stack_len)
}

struct Collapser<'a> {
    binary: &'a [BinaryNode],
    plans: Vec<Plan>,
    nodes: Vec<Node>,
}

impl Collapser<'_> {
    /// Plans the tree of `len` nodes under `at`, and returns its least cost when given each number of lanes, from 1.
    fn plan(&mut self, at: usize, len: usize) -> [f32; LANES - 1] {
        let Kind::Branch { right } = self.binary[at].kind else { return [0.0; LANES - 1] };
        let left = self.plan(at + 1, right as usize - 1);
        let right = self.plan(at + right as usize, len - right as usize);
        let share = |lanes: usize| {
            let choices = (1..lanes).map(|to_left| (left[to_left - 1] + right[lanes - to_left - 1], to_left as u8));
            choices.fold((f32::INFINITY, 1), |best, choice| if choice.0 < best.0 { choice } else { best })
        };
        let (children_cost, to_left) = share(LANES);
        self.plans[at][LANES - 1] = to_left;
        let own_cost = self.binary[at].area + len as f32 / self.binary.len() as f32;
        let mut costs = [own_cost + children_cost; LANES - 1];
        for lanes in 2..LANES {
            let (cost, to_left) = share(lanes);
            if cost <= costs[0] {
                costs[lanes - 1] = cost;
                self.plans[at][lanes - 1] = to_left;
            }
        }
        costs
    }

    /// Adds the wide node for `at` and those under it, and returns the most stack entries that its traversal needs.
    fn make_node(&mut self, at: usize) -> usize {
        let index = self.nodes.len();
        self.nodes.push(Node::EMPTY);
        let mut children = [0; LANES];
        let mut count = 0;
        self.visit_children(at, LANES, &mut |child| (children[count], count) = (child, count + 1));
        let mut deepest = 1;
        for (lane, &child) in children[..count].iter().enumerate() {
            self.nodes[index].set_bounds(lane, self.binary[child].bounds);
            if let Kind::Prism(prism) = self.binary[child].kind {
                self.nodes[index].children[lane] = Child::prism(prism).0;
            } else {
                self.nodes[index].children[lane] = Child::node(self.nodes.len()).0;
                deepest = deepest.max(self.make_node(child));
            }
        }
        count - 1 + deepest
    }

    /// Visits the binary nodes that fill up to `lanes` lanes for `at`.
    fn visit_children(&self, at: usize, lanes: usize, visit: &mut impl FnMut(usize)) {
        match (self.binary[at].kind, usize::from(self.plans[at][lanes - 1])) {
            (Kind::Branch { right }, to_left @ 1..) => {
                self.visit_children(at + 1, to_left, visit);
                self.visit_children(at + right as usize, lanes - to_left, visit);
            }
            _ => visit(at),
        }
    }
}
