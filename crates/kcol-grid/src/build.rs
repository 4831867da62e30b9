//! What the two builders share: the sizes of cells, writing them, and the limits on memory and work.

use kcol_format::Cube;
use kcol_math::{UVec3, Vec3A};

use crate::block::{BLOCK_LEN, Block, STEPS_LOG2};
use crate::quantize::GridPlanes;
use crate::survivors::MASKED_PRISMS;
use crate::table::{Entry, Kind, Slot, Table, Tree};
use crate::{Margins, PlaneGrid, Space};

/// The longest axis of a grid, in units. An `f32` counts them exactly up to here.
pub const MAX_SIZE: f32 = (1 << 24) as f32;

/// A cell holds at most this many prisms. More make the place [`Kind::Crowded`].
const MAX_CELL_PRISMS: usize = Slot::MAX_CELL_BLOCKS * BLOCK_LEN;

/// A grid may take this many bytes for each prism, or for [`MIN_BUDGET_PRISMS`] if that is more.
const BYTES_PER_PRISM: usize = 420;
const MIN_BUDGET_PRISMS: usize = 6000;

/// Likewise, how many times each prism may be looked at. It bounds the time that any mesh or octree can take.
const WORK_PER_PRISM: usize = 1000;

/// The prisms of a full cell, and how many times its side is doubled. Each is tried in turn until the grid fits those
/// limits, and after that the mesh goes without one.
const ATTEMPTS: [(usize, u32); 4] =
    [(MASKED_PRISMS / 2, 0), (MASKED_PRISMS, 0), (MASKED_PRISMS, 1), (MASKED_PRISMS, 2)];

/// The grid does not fit its limits.
pub struct OverBudget;

pub struct Builder<'a> {
    planes: &'a [GridPlanes],
    /// In grid units.
    pub margins: Margins,
    /// Log2 of the side of a full cell, and of the smallest that is worth making.
    pub usual_log2: u32,
    pub min_log2: u32,
    /// The prisms of a full cell.
    usual_prisms: usize,
    blocks: Vec<Block>,
    prisms: Vec<u16>,
    work_left: usize,
    max_bytes: usize,
}

impl Builder<'_> {
    /// The most prisms that a cube may have without being split. A larger cell is coarser, and so culls less well.
    pub fn max_prisms(&self, cube: Cube) -> usize {
        match cube.size_log2.saturating_sub(self.usual_log2) {
            0 => self.usual_prisms,
            1 => BLOCK_LEN,
            _ => 4,
        }
    }

    pub fn spend(&mut self, work: usize) -> Result<(), OverBudget> {
        self.work_left = self.work_left.checked_sub(work + 1).ok_or(OverBudget)?;
        Ok(())
    }

    /// Those of `prisms` that may be within the margins of `cube` and that `also` accepts, in order.
    #[inline]
    pub fn near(&mut self, cube: Cube, prisms: &[u16], also: impl Fn(u16) -> bool) -> Result<Vec<u16>, OverBudget> {
        self.spend(prisms.len())?;
        let half_side = cube.side() as f32 / 2.0;
        let center = cube.min.as_vec3a() + Vec3A::splat(half_side);
        let mut near = vec![0; prisms.len()];
        let mut len = 0;
        for &prism in prisms {
            near[len] = prism;
            len += usize::from(also(prism) & self.planes[usize::from(prism)].is_near(center, half_side, self.margins));
        }
        near.truncate(len);
        Ok(near)
    }

    /// Adds the cell of `cube`, in which all of `prisms` count.
    pub fn add_cell(&mut self, cube: Cube, prisms: &[u16]) -> Result<Entry, OverBudget> {
        if prisms.is_empty() {
            return Ok(Entry::default());
        }
        if prisms.len() > MAX_CELL_PRISMS {
            return Ok(Entry { slot: Slot::CROWDED, mask: 0 });
        }
        let frame_log2 = cube.size_log2.max(self.min_log2);
        let frame = Cube { min: cube.min >> frame_log2 << frame_log2, size_log2: frame_log2 };
        let first = self.blocks.len();
        for lanes in prisms.chunks(BLOCK_LEN) {
            let block = self.blocks.push_mut(Block::EMPTY);
            for (lane, &prism) in lanes.iter().enumerate() {
                self.planes[usize::from(prism)].write(frame, block, lane);
            }
        }
        self.prisms.extend(prisms);
        self.prisms.resize(self.blocks.len() * BLOCK_LEN, prisms[0]);
        if size_of_val(&*self.blocks) + size_of_val(&*self.prisms) > self.max_bytes {
            return Err(OverBudget);
        }
        let kind = if prisms.is_sorted_by(|a, b| a < b) { Kind::Sorted } else { Kind::Unsorted };
        let slot = Slot::cell(kind, frame_log2 - STEPS_LOG2, first..self.blocks.len());
        Ok(Entry { slot, mask: u64::MAX >> MASKED_PRISMS.saturating_sub(prisms.len()) })
    }
}

/// Builds a grid from the trees that `make_trees` gives. Their cubes are all the same size, and cover the space.
pub fn build(
    planes: &[GridPlanes],
    space: Space,
    margins: Margins,
    make_trees: impl Fn(&mut Builder<'_>) -> Result<Vec<(Cube, Tree)>, OverBudget>,
) -> Option<PlaneGrid> {
    let scaled = Margins { front: margins.front * space.scale, behind: margins.behind * space.scale };
    let fits = |length: f32| (0.0..=MAX_SIZE).contains(&length);
    if !(fits(space.size.max_element()) && fits(scaled.front * 32.0) && fits(scaled.behind)) || planes.is_empty() {
        return None;
    }
    // Cells that are small beside the radius all hold the same prisms.
    let radius_log2 = (scaled.front.ceil() as u32).next_power_of_two().ilog2();
    let budget_prisms = planes.len().max(MIN_BUDGET_PRISMS);
    ATTEMPTS.into_iter().find_map(|(usual_prisms, doublings)| {
        let mut builder = Builder {
            planes,
            margins: scaled,
            usual_log2: (radius_log2 + 3).max(STEPS_LOG2) + doublings,
            min_log2: (radius_log2 + 1).max(STEPS_LOG2) + doublings,
            usual_prisms,
            // Empty cells point at this block.
            blocks: vec![Block::EMPTY],
            prisms: vec![0; BLOCK_LEN],
            work_left: WORK_PER_PRISM * budget_prisms,
            max_bytes: BYTES_PER_PRISM * budget_prisms,
        };
        let trees = make_trees(&mut builder).ok()?;
        let size = space.size.as_uvec3();
        let table =
            Table::new(size, root_log2(size, builder.usual_log2, planes.len()).min(trees[0].0.size_log2), &trees);
        let Builder { mut blocks, mut prisms, max_bytes, .. } = builder;
        prisms.resize(prisms.len() + MASKED_PRISMS, 0);
        blocks.shrink_to_fit();
        prisms.shrink_to_fit();
        let behind_padding = 2.0 * planes.iter().map(|planes| planes.face_padding).fold(0.0, f32::max);
        let grid = PlaneGrid { space, margins, behind_padding, table, blocks, prisms };
        (grid.size_in_bytes() <= max_bytes).then_some(grid)
    })
}

/// Roots are as small as a full cell, unless their table would then be large beside the mesh.
fn root_log2(size: UVec3, usual_log2: u32, prisms: usize) -> u32 {
    let count = |log2| Table::root_counts(size, log2).as_vec3().element_product();
    (usual_log2..).find(|&log2| count(log2) <= 16.0 * prisms as f32).expect("one root always fits")
}
