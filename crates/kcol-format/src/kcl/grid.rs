//! The integer grid of an octree, and the cubes within it.

use kcol_core::{Aabb, UVec3, Vec3};

/// The box that an octree covers, cut into equal root cubes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// The lowest corner.
    pub origin: Vec3,
    /// Log2 of the length along each axis, at most 31.
    pub size_log2: [u32; 3],
    /// Log2 of a root cube's side, at most 31.
    pub root_log2: u32,
}

impl Grid {
    /// Log2 of the number of root cubes along each axis.
    #[inline]
    pub fn roots_log2(&self) -> [u32; 3] {
        self.size_log2.map(|size| size.saturating_sub(self.root_log2))
    }

    /// The number of root cubes.
    pub fn root_count(&self) -> usize {
        1 << self.roots_log2().iter().sum::<u32>()
    }

    /// The root cube at `index`. X varies fastest, then y, then z.
    pub fn root_cube(&self, index: usize) -> Cube {
        let [x_bits, y_bits, _] = self.roots_log2();
        let root = [index & ((1 << x_bits) - 1), (index >> x_bits) & ((1 << y_bits) - 1), index >> (x_bits + y_bits)];
        Cube { min: UVec3::from(root.map(|along| along as u32)) << self.root_log2, size_log2: self.root_log2 }
    }

    /// The index of the root cube that holds `cell`.
    #[inline]
    pub fn root_index(&self, cell: UVec3) -> usize {
        let [x_bits, y_bits, _] = self.roots_log2();
        let root = cell >> self.root_log2;
        (root.x | root.y << x_bits | root.z << (x_bits + y_bits)) as usize
    }

    /// The unit cube that holds `point`, counted from the origin, or `None` outside the grid.
    ///
    /// The games round towards zero, so the first cell on each axis also takes the unit below the origin.
    #[inline]
    pub fn cell_of(&self, point: Vec3) -> Option<UVec3> {
        let offset = point - self.origin;
        let cell = offset.as_ivec3().as_uvec3();
        (offset.is_finite() && cell.cmple(self.last_cell()).all()).then_some(cell)
    }

    /// The world's box for `cube`.
    pub fn bounds_of(&self, cube: Cube) -> Aabb {
        Aabb { min: self.origin + cube.min.as_vec3(), max: self.origin + (cube.min + cube.side()).as_vec3() }
    }

    #[inline]
    pub(super) fn last_cell(&self) -> UVec3 {
        UVec3::from(self.size_log2.map(|size| (1 << size) - 1))
    }
}

/// The part of a [`Grid`] that one node covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cube {
    /// The lowest corner, in whole units from the grid's origin.
    pub min: UVec3,
    /// Log2 of the side.
    pub size_log2: u32,
}

impl Cube {
    /// The length of a side.
    #[inline]
    pub fn side(self) -> u32 {
        1 << self.size_log2
    }

    /// One of its eight octants. Bits 0, 1 and 2 of `octant` choose the upper half in x, y and z.
    #[inline]
    #[must_use]
    pub fn child(self, octant: u32) -> Self {
        debug_assert!(octant < 8 && self.size_log2 > 0, "{self:?} has no octant {octant}");
        let size_log2 = self.size_log2 - 1;
        Self { min: self.min + (UVec3::new(octant & 1, octant >> 1 & 1, octant >> 2 & 1) << size_log2), size_log2 }
    }
}
