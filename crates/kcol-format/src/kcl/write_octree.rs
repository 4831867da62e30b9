//! Laying out an octree: the root keys, the blocks breadth first, and then the lists.

use rustc_hash::FxHashMap;

use super::error::WriteError;
use super::structure::{LEAF_BIT, LIST_SKIP};
use super::{Layout, Octree, OctreeNode};
use crate::bytes::ByteWriter;

pub(super) fn write(octree: &Octree, layout: &Layout, out: &mut ByteWriter) -> Result<(), WriteError> {
    let roots = &octree.nodes[..octree.grid.root_count()];
    let order = block_order(octree)?;
    let block_at = |rank: usize| (roots.len() + rank * 8) * 4;
    let block_offsets: FxHashMap<u32, usize> =
        (0..).zip(&order).map(|(rank, &first)| (first, block_at(rank))).collect();
    let blocks = || {
        let inner = order.iter().enumerate().map(|(rank, &first)| (block_at(rank), block(octree, first)));
        std::iter::once((0, roots)).chain(inner)
    };

    let lists = Lists::pack(octree, blocks().flat_map(|(_, nodes)| nodes), layout);
    let lists_at = block_at(order.len());
    for (at, nodes) in blocks() {
        for node in nodes {
            out.u32(match node {
                OctreeNode::Branch { first } => (block_offsets[first] - at) as u32,
                leaf => LEAF_BIT | (lists_at + lists.starts[leaf] * 2 - LIST_SKIP - at) as u32,
            });
        }
    }
    lists.words.into_iter().for_each(|word| out.u16(word));
    Ok(())
}

fn block(octree: &Octree, first: u32) -> &[OctreeNode] {
    &octree.nodes[first as usize..][..8]
}

fn branches(nodes: &[OctreeNode]) -> impl Iterator<Item = u32> + '_ {
    nodes.iter().filter_map(|node| match *node {
        OctreeNode::Branch { first } => Some(first),
        OctreeNode::Leaf { .. } => None,
    })
}

/// The blocks in use, breadth first. Keys only point forwards, so a shared block comes after all its parents.
fn block_order(octree: &Octree) -> Result<Vec<u32>, WriteError> {
    let roots = &octree.nodes[..octree.grid.root_count()];
    let mut parents = FxHashMap::<u32, u32>::default();
    let mut pending: Vec<u32> = branches(roots).collect();
    while let Some(first) = pending.pop() {
        let count = parents.entry(first).or_default();
        *count += 1;
        if *count == 1 {
            pending.extend(branches(block(octree, first)));
        }
    }

    let mut order = Vec::with_capacity(parents.len());
    let mut next = Some(roots);
    let mut placed = 0;
    while let Some(nodes) = next {
        for first in branches(nodes) {
            let waiting = parents.get_mut(&first).expect("the first pass counted every block");
            *waiting -= 1;
            if *waiting == 0 {
                order.push(first);
            }
        }
        next = order.get(placed).map(|&first| block(octree, first));
        placed += 1;
    }
    if order.len() == parents.len() { Ok(order) } else { Err(WriteError::Invalid("the octree loops".into())) }
}

/// Every list, as the file stores them.
struct Lists {
    words: Vec<u16>,
    /// Where each leaf's list starts in `words`.
    starts: FxHashMap<OctreeNode, usize>,
}

impl Lists {
    /// Packs the lists of `nodes` in order of first use, so that neighbouring leaves share cache lines.
    fn pack<'a>(octree: &Octree, nodes: impl Iterator<Item = &'a OctreeNode>, layout: &Layout) -> Self {
        let mut starts = FxHashMap::default();
        let mut leaves = Vec::new();
        let mut lists = Vec::new();
        for &node in nodes {
            if let OctreeNode::Leaf { start, len } = node
                && starts.insert(node, 0).is_none()
            {
                leaves.push(node);
                lists.push(octree.list(start, len));
            }
        }

        let mut words = Vec::new();
        let mut ends = vec![None; lists.len()];
        for ((leaf, list), containing) in leaves.into_iter().zip(&lists).zip(containing_lists(&lists)) {
            let end = *ends[containing].get_or_insert_with(|| {
                words.extend(lists[containing].iter().map(|prism| prism + layout.first_prism()));
                words.push(layout.list_end());
                words.len() - 1
            });
            starts.insert(leaf, end - list.len());
        }
        Self { words, starts }
    }
}

/// For each list, the index of the list that stores it as a suffix. That is its own index if no other list does.
fn containing_lists(lists: &[&[u16]]) -> Vec<usize> {
    // When lists are sorted by their reversed contents, each comes just before those that end with it.
    let mut sorted: Vec<usize> = (0..lists.len()).collect();
    sorted.sort_by(|&a, &b| lists[a].iter().rev().cmp(lists[b].iter().rev()));
    let mut containing_lists: Vec<usize> = (0..lists.len()).collect();
    for pair in sorted.windows(2).rev() {
        if lists[pair[1]].ends_with(lists[pair[0]]) {
            containing_lists[pair[0]] = containing_lists[pair[1]];
        }
    }
    containing_lists
}
