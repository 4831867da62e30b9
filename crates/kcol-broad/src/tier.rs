//! A grid of columns along Z, for boxes of similar size.
//!
//! The grid wraps around, as a spatial hash does, so empty space and outliers need no extra columns.

use std::ops::Range;

use kcol_core::{AabbA, Vec3A, Vec4};

/// Up to this many boxes go into one column, whatever their sizes.
pub const MAX_UNDIVIDED: usize = 128;
/// A grid is laid out from this many of its boxes.
const SAMPLES: usize = 31;
/// There is a column for about this many boxes.
const BOXES_PER_COLUMN: usize = 32;
/// In median boxes. Narrower columns repeat more boxes, and wider ones make a sweep test more.
const MIN_COLUMN_WIDTH: f32 = 2.5;
/// In columns. A larger box goes to a later tier.
const MAX_BOX_SIZE: f32 = 3.0;
/// An axis is cut into at least this many columns, or not at all. So no two boxes reach right around the grid.
const MIN_COLUMNS: u32 = 8;
/// A column's number has this many bits.
pub const COLUMN_BITS: u32 = 14;
/// Y is cut too if a box would otherwise be swept against more than this many.
const MAX_SWEPT: f32 = 16.0;

#[derive(Clone, Copy, Debug)]
pub struct Tier {
    /// For X and Y, the number of columns, which is a power of two.
    counts: [u32; 2],
    /// For X, Y, X and Y, the reciprocal of their width.
    scales: Vec4,
    /// The longest side that a box may have.
    max_size: f32,
    /// Z is measured from here for sorting, where floats are finest.
    middle_z: f32,
    /// The number of its first column among those of all tiers.
    pub first_column: u32,
}

impl Tier {
    /// A tier that suits about half or more of `len` boxes. An empty box counts as a point.
    pub fn new(len: usize, first_column: u32, box_at: impl Fn(usize) -> AabbA) -> Self {
        if len <= MAX_UNDIVIDED {
            let middle_z = box_at(0).min.z.min(f32::MAX);
            return Self { counts: [1; 2], scales: Vec4::ZERO, max_size: f32::INFINITY, middle_z, first_column };
        }
        // The place within each interval varies, so that no regular order of adding boxes misleads the samples.
        let interval = len / SAMPLES;
        let samples: [AabbA; SAMPLES] = std::array::from_fn(|at| {
            Some(box_at(at * interval + at * 79 % interval)).filter(|bounds| !bounds.is_empty()).unwrap_or_default()
        });
        let quartiles = |measure: &dyn Fn(AabbA) -> f32| {
            let mut values = samples.map(measure);
            values.sort_unstable_by(f32::total_cmp);
            [1, 2, 3].map(|quarter| values[quarter * SAMPLES / 4])
        };
        let size = quartiles(&longest_side)[1];
        let positions = [0, 1, 2].map(|axis| quartiles(&|bounds| bounds.min[axis]));
        let spread = Vec3A::from(positions.map(|[low, _, high]| 2.0 * (high - low))) + size;

        let columns = ((len / BOXES_PER_COLUMN) as u32).next_power_of_two().clamp(MIN_COLUMNS, 1 << COLUMN_BITS);
        let least_width = MIN_COLUMN_WIDTH * size;
        let swept = len as f32 * (least_width / spread.x).min(1.0) * (size / spread.z);
        let (counts, width) = if swept > MAX_SWEPT && spread.y > least_width {
            let columns = columns.max(MIN_COLUMNS * MIN_COLUMNS);
            let square_width = (spread.x * spread.y / columns as f32).sqrt();
            let along_x = ((spread.x / square_width) as u32).clamp(MIN_COLUMNS, columns / MIN_COLUMNS);
            ([along_x.next_power_of_two(), columns / along_x.next_power_of_two()], square_width)
        } else {
            ([columns, 1], spread.x / columns as f32)
        };
        // Scaling by a power of two is exact, so rounding cannot stretch a box over more columns.
        let width = f32::from_bits((2.0 * width.max(least_width)).to_bits() & f32::INFINITY.to_bits());
        let width = width.max(f32::MIN_POSITIVE);
        let [x, y] = counts.map(|count| if count > 1 { width.recip() } else { 0.0 });
        let scales = Vec4::new(x, y, x, y);
        Self { counts, scales, max_size: MAX_BOX_SIZE * width, middle_z: positions[2][1], first_column }
    }

    pub fn column_count(&self) -> u32 {
        self.counts[0] * self.counts[1]
    }

    /// Whether a box is small enough, and not empty.
    #[inline(always)]
    pub fn accepts(&self, bounds: AabbA) -> bool {
        (bounds.min.cmple(bounds.max) & (bounds.max - bounds.min).cmple(Vec3A::splat(self.max_size))).all()
    }

    /// The first cell that `bounds` covers along X and along Y, and then the last, before they wrap around.
    #[inline(always)]
    pub fn cells(&self, AabbA { min, max }: AabbA) -> [u32; 4] {
        const LIMIT: f32 = (1 << 22) as f32;
        let scaled = Vec4::new(min.x, min.y, max.x, max.y) * self.scales;
        // Adding this leaves a number, rounded, in the low bits.
        (scaled.clamp(Vec4::splat(-LIMIT), Vec4::splat(LIMIT)) + 3.0 * LIMIT).to_array().map(f32::to_bits)
    }

    /// Along X and along Y, the cells that a query has to visit, and the one that it starts in. A query that could meet
    /// a box from both sides of the grid visits each column once, and starts in none.
    #[inline(always)]
    pub fn cells_to_visit(&self, bounds: AabbA) -> [(Range<u32>, Option<u32>); 2] {
        let [first_x, first_y, last_x, last_y] = self.cells(bounds);
        let along = |first: u32, last: u32, count: u32| {
            if last - first < count / 2 { (first..last + 1, Some(first)) } else { (0..count, None) }
        };
        [along(first_x, last_x, self.counts[0]), along(first_y, last_y, self.counts[1])]
    }

    /// The number of a cell's column within the tier.
    #[inline(always)]
    pub fn column(&self, x: u32, y: u32) -> u32 {
        (y & (self.counts[1] - 1)) * self.counts[0] + (x & (self.counts[0] - 1))
    }

    /// A number that ascends with a box's least Z.
    #[inline(always)]
    pub fn z_order(&self, bounds: AabbA) -> u32 {
        let bits = (bounds.min.z - self.middle_z).to_bits();
        bits ^ ((bits as i32 >> 31) as u32 | 1 << 31)
    }
}

fn longest_side(bounds: AabbA) -> f32 {
    (bounds.max - bounds.min).max_element()
}
