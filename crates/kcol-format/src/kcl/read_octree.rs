//! Decoding a model's octree. Each block and each list entry is read once, however often it is shared.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::error::{KclFault, ReadError};
use super::read::Reader;
use super::structure::{LEAF_BIT, LIST_SKIP, model_header};
use super::{Grid, Octree, OctreeNode};

/// Reads the octree at `start`, and subtracts the total length of its leaves' lists from `listed_budget`.
pub(super) fn read(
    model: Reader<'_>,
    start: usize,
    prism_count: usize,
    listed_budget: &mut u64,
) -> Result<Octree, ReadError> {
    let grid = grid(&model)?;
    let max_keys = (model.end() - start) / 4;
    let log2 = grid.roots_log2().iter().sum();
    if 1usize.checked_shl(log2).is_none_or(|roots| roots > max_keys) {
        return Err(KclFault::TooManyRoots { log2, max_keys }.at(model.start + model_header::MASKS));
    }
    let [y_shift, z_shift] = root_shifts(&model, &grid)?;

    let nodes = vec![OctreeNode::EMPTY; grid.root_count()];
    let mut keys = KeyDecoder { model, max_keys, nodes, blocks: FxHashMap::default(), leaves: Vec::new() };
    for node in 0..grid.root_count() {
        // The header's shifts need not pack the roots tightly. They are repacked here, so look-ups can assume it.
        let root = grid.root_cube(node).min >> grid.root_log2;
        let key = u64::from(root.x) | u64::from(root.y) << y_shift | u64::from(root.z) << z_shift;
        if key >= max_keys as u64 {
            return Err(KclFault::BadShift(y_shift.max(z_shift)).at(model.start + model_header::SHIFTS + 4));
        }
        keys.decode(start, key as usize, node, grid.root_log2)?;
    }

    let mut octree = Octree { grid, nodes: keys.nodes, entries: Vec::new() };
    let listed = read_lists(&model, keys.leaves, prism_count, &mut octree)?;
    *listed_budget = listed_budget.checked_sub(listed).ok_or(KclFault::TooManyListed.at(start))?;
    debug_assert_eq!(octree.validate(prism_count), Ok(()));
    Ok(octree)
}

fn grid(model: &Reader<'_>) -> Result<Grid, ReadError> {
    let origin = model.vector(model_header::ORIGIN, model.layout.position)?;
    if let Some(value) = origin.to_array().into_iter().find(|value| !value.is_finite()) {
        return Err(KclFault::BadNumber { what: "grid's origin", value }.at(model.start + model_header::ORIGIN));
    }
    let size_log2 = |axis: usize| {
        let field = model_header::MASKS + axis * 4;
        let mask = model.word(field)?;
        let side = mask.wrapping_neg();
        if side.is_power_of_two() { Ok(side.ilog2()) } else { Err(KclFault::BadMask(mask).at(model.start + field)) }
    };
    let size_log2 = [size_log2(0)?, size_log2(1)?, size_log2(2)?];
    Ok(Grid { origin, size_log2, root_log2: shift(model, model_header::SHIFTS)? })
}

/// How far a root's y and z are shifted in its key's index. An axis with one root may store anything.
fn root_shifts(model: &Reader<'_>, grid: &Grid) -> Result<[u32; 2], ReadError> {
    let along = |axis: usize| match grid.roots_log2()[axis] {
        0 => Ok(0),
        _ => shift(model, model_header::SHIFTS + axis * 4),
    };
    Ok([along(1)?, along(2)?])
}

fn shift(model: &Reader<'_>, field: usize) -> Result<u32, ReadError> {
    let shift = model.word(field)?;
    if shift < 32 { Ok(shift) } else { Err(KclFault::BadShift(shift).at(model.start + field)) }
}

/// A leaf whose list is still to be read.
struct PendingLeaf {
    list_at: usize,
    node: usize,
}

/// A block of eight keys that has been decoded.
#[derive(Clone, Copy)]
struct Block {
    first: u32,
    /// The height of the subtree, this block included.
    levels: u32,
}

/// Turns keys into nodes.
struct KeyDecoder<'a> {
    model: Reader<'a>,
    /// How many keys the octree's bytes could hold.
    max_keys: usize,
    nodes: Vec<OctreeNode>,
    /// The decoded blocks, by their offset.
    blocks: FxHashMap<usize, Block>,
    leaves: Vec<PendingLeaf>,
}

impl KeyDecoder<'_> {
    /// Decodes key `index` of the block at `block_at` into `node`, and returns the number of levels below it.
    #[inline]
    fn decode(&mut self, block_at: usize, index: usize, node: usize, size_log2: u32) -> Result<u32, ReadError> {
        let bytes = self.model.bytes;
        let end = self.model.end();
        let key_at = block_at + index * 4;
        let key = bytes.u32(key_at).expect("the block is known to fit");
        let target = block_at + (key & !LEAF_BIT) as usize;
        if key & LEAF_BIT == 0 {
            let block = self.block(key_at, block_at, target, size_log2)?;
            self.nodes[node] = OctreeNode::Branch { first: block.first };
            return Ok(block.levels);
        }
        let list_at = target + LIST_SKIP;
        match bytes.u16(list_at) {
            None => return Err(KclFault::PastTheEnd { what: "this key's list", target: list_at, end }.at(key_at)),
            Some(_) if !list_at.is_multiple_of(2) => return Err(KclFault::OddList(list_at).at(key_at)),
            Some(entry) if entry == self.model.layout.list_end() => {}
            Some(_) => self.leaves.push(PendingLeaf { list_at, node }),
        }
        Ok(0)
    }

    /// Decodes the block at `at`: the children of the key at `key_at`, whose cube has a side of 2^`size_log2`.
    fn block(&mut self, key_at: usize, parent_at: usize, at: usize, size_log2: u32) -> Result<Block, ReadError> {
        // Offsets are never negative, so the only possible cycle is a block that points to itself.
        if at == parent_at {
            return Err(KclFault::Loop.at(key_at));
        }
        let known = self.blocks.get(&at).copied();
        if known.map_or(1, |block| block.levels) > size_log2 {
            return Err(KclFault::TooDeep.at(key_at));
        }
        if let Some(block) = known {
            return Ok(block);
        }
        let end = self.model.end();
        if self.model.bytes.slice(at, 8 * 4).is_none() {
            return Err(
                KclFault::PastTheEnd { what: "the end of this key's block", target: at + 8 * 4, end }.at(key_at)
            );
        }
        let first = self.nodes.len();
        if first + 8 > self.max_keys {
            return Err(KclFault::OverlappingBlocks.at(key_at));
        }
        self.nodes.extend([OctreeNode::EMPTY; 8]);
        let mut below = 0;
        for octant in 0..8 {
            below = below.max(self.decode(at, octant, first + octant, size_log2 - 1)?);
        }
        let block = Block { first: first as u32, levels: below + 1 };
        self.blocks.insert(at, block);
        Ok(block)
    }
}

/// Fills in the lists of `leaves`, and returns the sum of their lengths.
fn read_lists(
    model: &Reader<'_>,
    mut leaves: Vec<PendingLeaf>,
    prism_count: usize,
    octree: &mut Octree,
) -> Result<u64, ReadError> {
    // In file order, a list that is shared, or is the tail of another, starts within the last one read.
    leaves.sort_unstable_by_key(|leaf| leaf.list_at);
    let mut last_read = 0..0;
    let mut listed = 0;
    for PendingLeaf { list_at, node } in leaves {
        if !last_read.contains(&list_at) {
            last_read = read_list(model, list_at, prism_count, &mut octree.entries)?;
        }
        let len = (last_read.end - list_at) / 2;
        octree.nodes[node] = OctreeNode::Leaf { start: (octree.entries.len() - len) as u32, len: len as u32 };
        listed += len as u64;
    }
    Ok(listed)
}

/// Appends the list at `start` to `entries`, and returns the bytes that its entries take.
fn read_list(
    model: &Reader<'_>,
    start: usize,
    count: usize,
    entries: &mut Vec<u16>,
) -> Result<Range<usize>, ReadError> {
    let first_prism = model.layout.first_prism();
    let listed_before = entries.len();
    let prisms = model.bytes.u16s(start).map(|entry| entry.wrapping_sub(first_prism));
    entries.extend(prisms.take_while(|&prism| usize::from(prism) < count));
    let at = start + 2 * (entries.len() - listed_before);
    match model.bytes.u16(at) {
        None => Err(KclFault::EndlessList.at(start)),
        Some(entry) if entry == model.layout.list_end() => Ok(start..at),
        Some(entry) => Err(KclFault::ListedOutOfRange { prism: entry.wrapping_sub(first_prism), count }.at(at)),
    }
}
