//! Some fat boxes, sorted into tiers, columns and blocks.

use std::ops::{ControlFlow, Range};

use fearless_simd::Simd;
use kcol_core::lanes::set_bits;
use kcol_core::{AabbA, LANES, threads};

use crate::Proxy;
use crate::block::{Block, Entry, LATER_LANES};
use crate::lazy::Lazy;
use crate::ray::Tree;
use crate::sort::sort_by_key;
use crate::tier::{COLUMN_BITS, Tier};

/// Fewer blocks than this are not worth waking another thread to fill.
const MIN_BLOCKS_PER_TASK: usize = 512;

#[derive(Debug, Default)]
pub struct Index {
    /// From the smallest boxes up.
    tiers: Vec<Tier>,
    /// The blocks of each column.
    columns: Vec<Range<u32>>,
    blocks: Vec<Block>,
    tree: Lazy<Tree>,
}

/// Scratch space for building an [`Index`].
#[derive(Debug, Default)]
pub struct Builder {
    /// The slots that no tier has taken yet.
    left: Vec<u32>,
    items: Vec<Item>,
    spare: Vec<Item>,
    /// Where each column's next entry goes.
    places: Vec<u32>,
    entries: Vec<Entry>,
}

/// An entry under what it is sorted by: from the highest bit, its Z and its column.
#[derive(Clone, Copy, Debug, Default)]
struct Item(u64);

impl Item {
    const Z_BITS: u32 = u64::BITS - COLUMN_BITS - Entry::BITS;

    #[inline(always)]
    fn new(z_order: u32, column: u32, entry: Entry) -> Self {
        let z = u64::from(z_order >> (u32::BITS - Self::Z_BITS));
        Self((z << COLUMN_BITS | u64::from(column)) << Entry::BITS | u64::from(entry.0))
    }

    #[inline(always)]
    fn z(self) -> u64 {
        self.0 >> (u64::BITS - Self::Z_BITS)
    }

    #[inline(always)]
    fn column(self) -> usize {
        (self.0 >> Entry::BITS) as usize % (1 << COLUMN_BITS)
    }

    #[inline(always)]
    fn entry(self) -> Entry {
        Entry(self.0 as u32 % (1 << Entry::BITS))
    }
}

impl Index {
    /// Replaces the contents with the fat boxes in `slots`.
    pub fn build(&mut self, proxies: &[Proxy], slots: impl Iterator<Item = u32>, builder: &mut Builder) {
        self.tree.edit();
        self.tiers.clear();
        self.columns.clear();
        builder.entries.clear();
        builder.left.clear();
        builder.left.extend(slots);
        while !builder.left.is_empty() {
            let box_at = |at: usize| proxies[builder.left[at] as usize].fat;
            let tier = Tier::new(builder.left.len(), self.columns.len() as u32, box_at);
            builder.take_boxes(&tier, proxies);
            builder.sort_into_columns(&tier, &mut self.columns);
            self.tiers.push(tier);
        }
        self.fill_blocks(builder.entries.as_chunks().0, proxies);
    }

    fn fill_blocks(&mut self, entries: &[[Entry; LANES]], proxies: &[Proxy]) {
        self.blocks.resize(entries.len(), Block::default());
        let len = threads::task_len(entries.len(), MIN_BLOCKS_PER_TASK);
        threads::for_each(self.blocks.chunks_mut(len).zip(entries.chunks(len)), |(blocks, entries)| {
            blocks.iter_mut().zip(entries).for_each(|(block, entries)| block.fill(entries, proxies));
        });
        for column in &self.columns {
            let blocks = &mut self.blocks[column.start as usize..column.end as usize];
            let mut greatest = f32::NEG_INFINITY;
            for block in &mut *blocks {
                greatest = greatest.max(block.max_z);
                block.running_max_z = greatest;
            }
            let mut least = f32::INFINITY;
            for block in blocks.iter_mut().rev() {
                block.later_min_z = least;
                least = least.min(block.min_z);
            }
        }
    }

    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// A BVH of its fat boxes, unless it has none.
    #[inline]
    pub fn tree(&self) -> Option<&Tree> {
        (!self.blocks.is_empty()).then(|| self.tree.read(|tree| tree.build(&self.blocks)))
    }

    /// Visits each fat box that overlaps the finite box `bounds`, once.
    #[inline(always)]
    pub fn query<S: Simd>(
        &self,
        simd: S,
        bounds: AabbA,
        visit: &mut impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        for tier in &self.tiers {
            self.query_tier(simd, tier, bounds, visit)?;
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn query_tier<S: Simd>(
        &self,
        simd: S,
        tier: &Tier,
        bounds: AabbA,
        visit: &mut impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let [(along_x, first_x), (along_y, first_y)] = tier.cells_to_visit(bounds);
        for y in along_y {
            for x in along_x.clone() {
                let column = &self.columns[(tier.first_column + tier.column(x, y)) as usize];
                let blocks = &self.blocks[column.start as usize..column.end as usize];
                for block in &blocks[blocks.partition_point(|block| block.running_max_z < bounds.min.z)..] {
                    let lanes = block.overlapping(simd, bounds.min.into(), bounds.max.into())
                        & block.counting_with([Some(x) == first_x, Some(y) == first_y]);
                    for lane in set_bits(lanes.into()) {
                        visit(block.slots[lane % LANES])?;
                    }
                    if block.later_min_z > bounds.max.z {
                        break;
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// Visits the pairs of overlapping fat boxes that one block answers for. Over all blocks, each pair comes once.
    #[inline(always)]
    pub fn pairs_of<S: Simd>(
        &self,
        simd: S,
        index: usize,
        visit: &mut impl FnMut(u32, u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let block = &self.blocks[index];
        let mut wanted = LATER_LANES;
        for later in &self.blocks[index..] {
            for bit in set_bits(block.pairs_with(simd, later) & std::mem::replace(&mut wanted, !0)) {
                visit(block.slots[bit / LANES % LANES], later.slots[bit % LANES])?;
            }
            if later.later_min_z > block.max_z {
                break;
            }
        }
        // Of two boxes in different tiers, the larger looks for the smaller.
        for [smaller, next] in self.tiers.array_windows() {
            if index < self.columns[next.first_column as usize].start as usize {
                break;
            }
            for (slot, fat) in block.starting_boxes() {
                self.query_tier(simd, smaller, fat, &mut |other| visit(slot, other))?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Becomes a copy of `source`, and keeps its buffers.
    pub fn copy_from(&mut self, Self { tiers, columns, blocks, tree: _ }: &Self) {
        self.tree.edit();
        self.tiers.clone_from(tiers);
        self.columns.clone_from(columns);
        self.blocks.clone_from(blocks);
    }
}

impl Builder {
    /// Makes an item for each column of each box that `tier` accepts.
    fn take_boxes(&mut self, tier: &Tier, proxies: &[Proxy]) {
        let mut items = std::mem::take(&mut self.items);
        items.clear();
        let mut left = 0;
        for at in 0..self.left.len() {
            let slot = self.left[at];
            let fat = proxies[slot as usize].fat;
            if !tier.accepts(fat) {
                self.left[left] = slot;
                left += usize::from(!fat.is_empty());
                continue;
            }
            let z_order = tier.z_order(fat);
            if tier.column_count() == 1 {
                items.push(Item::new(z_order, 0, Entry::new(slot, [true; 2])));
                continue;
            }
            let [first_x, first_y, last_x, last_y] = tier.cells(fat);
            let item =
                |x: u32, y: u32| Item::new(z_order, tier.column(x, y), Entry::new(slot, [x == first_x, y == first_y]));
            if (first_y == last_y) & (last_x - first_x <= 1) {
                // Whether a box is in one column or two is unpredictable, so this does not branch on it.
                items.extend_from_slice(&[item(first_x, first_y), item(first_x + 1, first_y)]);
                items.truncate(items.len() - usize::from(first_x == last_x));
            } else {
                (first_y..=last_y).for_each(|y| (first_x..=last_x).for_each(|x| items.push(item(x, y))));
            }
        }
        self.left.truncate(left);
        self.items = items;
    }

    /// Adds the items to the entries, in order of column and then of Z, and pads each column to whole blocks.
    fn sort_into_columns(&mut self, tier: &Tier, columns: &mut Vec<Range<u32>>) {
        sort_by_key(&mut self.items, &mut self.spare, Item::Z_BITS, |item| item.z());
        self.places.clear();
        self.places.resize(tier.column_count() as usize, 0);
        self.items.iter().for_each(|item| self.places[item.column()] += 1);
        let mut end = (self.entries.len() / LANES) as u32;
        for place in &mut self.places {
            let start = end;
            end += std::mem::replace(place, start * LANES as u32).div_ceil(LANES as u32);
            columns.push(start..end);
        }
        self.entries.resize(end as usize * LANES, Entry::PADDING);
        for item in &self.items {
            let place = &mut self.places[item.column()];
            self.entries[*place as usize] = item.entry();
            *place += 1;
        }
    }
}
