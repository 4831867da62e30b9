//! The grid of quantised planes that finds the prisms near a small sphere, for kcol.
//!
//! This crate is a part of kcol, and makes no promise of compatibility on its own.
//!
//! A BVH traversal waits for one node after another. Here, as a rule, two table reads find the cell that holds a
//! sphere's centre. The cell lists every prism within the grid's [`PlaneMargins`] of it, each as its face plane and
//! three edge planes in 8 bits, rounded outward. One vector then culls 16 prisms.
//!
//! Both rule sets reject a sphere that is over a radius outside any of those planes, so both can use the grid. Culling
//! by planes also keeps the game's phantom contacts, which lie outside a triangle's box.

mod block;
mod build;
mod from_boxes;
mod from_octree;
mod packet;
mod quantize;
mod survivors;
mod table;
#[cfg(test)]
mod tests;

use block::Block;
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, i32x4};
use kcol_core::{UVec3, Vec3A};
pub use packet::Located;
pub use survivors::Survivors;
use table::{Entry, Table};

/// How far from a prism the centre of a sphere can be, if it touches the prism.
#[derive(Clone, Copy, Debug)]
pub struct PlaneMargins {
    /// Outside each edge plane, and in front of the face.
    pub front: f32,
    /// Behind the face.
    pub behind: f32,
}

/// A sparse grid whose cells hold the planes of the prisms near them.
#[derive(Clone, Debug)]
pub struct PlaneGrid {
    space: Space,
    /// The largest that a query may have.
    margins: PlaneMargins,
    /// Twice the most that any plane was moved outward for rounding, in grid units.
    behind_padding: f32,
    table: Table,
    blocks: Vec<Block>,
    /// The prism in each lane of each block.
    prisms: Vec<u16>,
}

/// The grid's integer coordinates.
#[derive(Clone, Copy, Debug)]
struct Space {
    origin: Vec3A,
    /// The length of each axis, in grid units.
    size: Vec3A,
    /// Grid units for each unit of length. It is a power of two.
    scale: f32,
}

/// A point, with the cell that holds it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Location {
    point: UVec3,
    entry: Entry,
    /// The side of the aligned cube around the point that has this entry. It is 0 outside the grid.
    side: u32,
}

impl PlaneGrid {
    /// The most prisms that a grid can index.
    pub const MAX_PRISMS: usize = 1 << 16;

    /// The largest [`PlaneMargins::front`] that a query may have.
    #[inline(always)]
    pub fn max_radius(&self) -> f32 {
        self.margins.front
    }

    /// Finds the cell that holds `center`. Outside the grid, and for a NaN, that is an empty cell.
    #[inline(always)]
    pub fn locate<S: Simd>(&self, simd: S, center: Vec3A) -> Location {
        match self.point_of(simd, center) {
            Some(point) => self.find(point),
            None => Location::default(),
        }
    }

    /// Moves `location` to `center`, and returns whether that took no table read: it is in the same cell, or outside.
    #[inline(always)]
    pub fn relocate<S: Simd>(&self, simd: S, location: &mut Location, center: Vec3A) -> bool {
        let Some(point) = self.point_of(simd, center) else {
            *location = Location::default();
            return true;
        };
        let differences = location.point ^ point;
        let is_same = (differences.x | differences.y | differences.z) < location.side;
        *location = if is_same { Location { point, ..*location } } else { self.find(point) };
        is_same
    }

    #[inline(always)]
    fn find(&self, point: UVec3) -> Location {
        let (entry, size_log2) = self.table.find(point);
        Location { point, entry, side: 1 << size_log2 }
    }

    /// Truncates towards zero, as the game does, so the unit below the origin is inside.
    #[inline(always)]
    fn point_of<S: Simd>(&self, simd: S, center: Vec3A) -> Option<UVec3> {
        let offset = (center - self.space.origin) * self.space.scale;
        let is_inside = (offset.cmpgt(Vec3A::NEG_ONE) & offset.cmplt(self.space.size)).all();
        let whole: i32x4<S> = f32x4::simd_from(simd, offset.extend(0.0).to_array()).to_int();
        is_inside.then(|| UVec3::new(whole[0] as u32, whole[1] as u32, whole[2] as u32))
    }

    /// The bytes that it holds.
    pub fn size_in_bytes(&self) -> usize {
        self.table.size_in_bytes() + size_of_val(&*self.blocks) + size_of_val(&*self.prisms)
    }
}
