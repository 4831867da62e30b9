//! A quick build, for boxes that move in every frame. Each split is at the middle of the longest axis of their centres.

use std::ops::Range;

use kcol_core::{Aabb, AabbA, LANES, Vec3, Vec3A};

use crate::binary::MAX_SPATIAL_DEPTH;
use crate::entry_table::EntryTable;
use crate::{Bvh, Child, Node};

/// Scratch space for [`Bvh::rebuild`].
#[derive(Debug, Default)]
pub struct RebuildScratch {
    boxes: Vec<(u32, Aabb)>,
    items: Vec<Item>,
}

/// What a split moves about. It is smaller than the box that it stands for.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(16))]
struct Item {
    center: Vec3,
    index: u32,
}

impl Bvh {
    /// Becomes a tree of these numbered, finite boxes, and keeps its buffers. This is several times as fast as
    /// [`Self::new`], and the tree is slower to query.
    pub fn rebuild(&mut self, source: impl Iterator<Item = (u32, AabbA)>, scratch: &mut RebuildScratch) {
        let RebuildScratch { boxes, items } = scratch;
        boxes.clear();
        source.for_each(|(number, bounds)| boxes.push((number, bounds.into())));
        assert!(boxes.iter().all(|&(number, _)| (number as usize) < Self::MAX_PRISMS));
        let center = |bounds: Aabb| 0.5 * bounds.min + 0.5 * bounds.max;
        items.clear();
        items.extend(boxes.iter().zip(0..).map(|(&(_, bounds), index)| Item { center: center(bounds), index }));
        self.nodes.clear();
        self.max_stack_len = add_node(&mut self.nodes, boxes, items, 0).1;
        self.has_split_prisms = false;
        self.entry_table = EntryTable::of_root();
    }
}

/// Adds the node of `items` and those under it. Returns its box, and the most stack entries that its traversal needs.
fn add_node(nodes: &mut Vec<Node>, boxes: &[(u32, Aabb)], items: &mut [Item], depth: usize) -> (AabbA, usize) {
    let index = nodes.len();
    nodes.push(Node::EMPTY);
    let (parts, part_count) = divide(items, depth);
    let (mut all, mut lane, mut deepest) = (AabbA::EMPTY, 0, 1);
    let mut add_child = |node: &mut Node, child: Child, bounds: AabbA| {
        node.children[lane] = child.0;
        node.set_bounds(lane, bounds.into());
        all = all.union(bounds);
        lane += 1;
    };
    let mut spare_lanes = LANES - part_count;
    for part in &parts[..part_count] {
        // A part that fits in the lanes that are left needs no node of its own.
        if let Some(left) = (spare_lanes + 1).checked_sub(part.len()) {
            spare_lanes = left;
            for (number, bounds) in items[part.clone()].iter().map(|item| boxes[item.index as usize]) {
                add_child(&mut nodes[index], Child::prism(number), bounds.into());
            }
        } else {
            let child = Child::node(nodes.len());
            let (bounds, stack_len) = add_node(nodes, boxes, &mut items[part.clone()], depth + 1);
            add_child(&mut nodes[index], child, bounds);
            deepest = deepest.max(stack_len);
        }
    }
    (all, lane + deepest - 1)
}

/// Splits the largest part until there is one for each lane, or each fits in a node. Returns the parts and their count.
fn divide(items: &mut [Item], depth: usize) -> ([Range<usize>; LANES], usize) {
    let mut parts = [const { 0..0 }; LANES];
    parts[0] = 0..items.len();
    for count in 1..LANES {
        let largest = parts[..count].iter_mut().max_by_key(|part| part.len()).expect("there is a part");
        if largest.len() <= LANES {
            return (parts, count);
        }
        let left = if depth < MAX_SPATIAL_DEPTH { split(&mut items[largest.clone()]) } else { None };
        let cut = largest.start + left.unwrap_or(largest.len() / 2);
        parts[count] = cut..std::mem::replace(&mut largest.end, cut);
    }
    (parts, LANES)
}

/// Puts the items below the middle first, and says how many they are, unless that is none or all of them.
fn split(items: &mut [Item]) -> Option<usize> {
    let centers = items.iter().map(|item| Vec3A::from(item.center));
    let AabbA { min, max } = centers.fold(AabbA::EMPTY, |all, center| all.union(AabbA { min: center, max: center }));
    let axis = (max - min).max_position();
    let middle = 0.5 * min[axis] + 0.5 * max[axis];
    let left = crate::binary::partition(items, |item| item.center.as_ref()[axis] < middle);
    (1..items.len()).contains(&left).then_some(left)
}
