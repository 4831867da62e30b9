//! Deduplicates vectors: exactly, or by welding those that are close together.

use glam::Vec3;
use rustc_hash::FxHashMap;

/// Distinct vectors, indexed in order of first use.
#[derive(Default)]
pub struct VectorTable {
    /// The vectors.
    pub vectors: Vec<Vec3>,
    indices: FxHashMap<[u32; 3], u32>,
}

impl VectorTable {
    /// The index of the vector with exactly these bits, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, vector: Vec3) -> usize {
        let next = self.vectors.len() as u32;
        let index = *self.indices.entry(bits(vector)).or_insert(next);
        if index == next {
            self.vectors.push(vector);
        }
        index as usize
    }

    /// Whether it has a vector with exactly these bits.
    #[inline]
    pub fn contains(&self, vector: Vec3) -> bool {
        self.indices.contains_key(&bits(vector))
    }
}

fn bits(vector: Vec3) -> [u32; 3] {
    vector.to_array().map(f32::to_bits)
}

/// A [`VectorTable`] with a spatial hash, so that a new vector can be welded to a nearby one.
pub struct Welder {
    /// The vectors.
    pub table: VectorTable,
    range: f32,
    /// The newest vector in each cell of a grid.
    newest: FxHashMap<[i64; 3], u32>,
    /// For each vector, the one before it in its cell.
    older: Vec<Option<u32>>,
}

impl Welder {
    /// A cell's side, as a multiple of the range. Most searches then stay within one or two cells.
    const CELL_SIZE: f64 = 6.0;
    /// The most vectors tried in one cell, so that a dense cluster cannot make welding quadratic.
    const MAX_TRIED: usize = 64;

    /// A welder that joins vectors only if they are closer than `range`.
    pub fn new(range: f32) -> Self {
        Self { table: VectorTable::default(), range, newest: FxHashMap::default(), older: Vec::new() }
    }

    /// The index of `vector`, or else of the nearest in range if `accept` takes it. Failing both, `vector` is added.
    pub fn weld(&mut self, vector: Vec3, accept: impl FnOnce(Vec3) -> bool) -> usize {
        if let Some(&index) = self.table.indices.get(&bits(vector)) {
            return index as usize;
        }
        if let Some(index) = self.nearest(vector).filter(|&index| accept(self.table.vectors[index])) {
            return index;
        }
        let index = self.table.intern(vector);
        self.older.push(self.newest.insert(self.cell_of(vector, 0.0), index as u32));
        index
    }

    fn nearest(&self, vector: Vec3) -> Option<usize> {
        let low = self.cell_of(vector, -self.range);
        let high = self.cell_of(vector, self.range);
        let mut nearest = None;
        let mut nearest_distance_sq = self.range * self.range;
        for x in low[0]..=high[0] {
            for y in low[1]..=high[1] {
                for z in low[2]..=high[2] {
                    let newest = self.newest.get(&[x, y, z]).copied();
                    let in_cell = std::iter::successors(newest, |&index| self.older[index as usize]);
                    for index in in_cell.take(Self::MAX_TRIED).map(|index| index as usize) {
                        let distance_sq = self.table.vectors[index].distance_squared(vector);
                        if distance_sq < nearest_distance_sq {
                            nearest = Some(index);
                            nearest_distance_sq = distance_sq;
                        }
                    }
                }
            }
        }
        nearest
    }

    fn cell_of(&self, vector: Vec3, offset: f32) -> [i64; 3] {
        let side = Self::CELL_SIZE * f64::from(self.range.max(f32::MIN_POSITIVE));
        // Many normals have a component of 0, so 0 is put in the middle of a cell and not on a border.
        vector.to_array().map(|value| ((f64::from(value) + f64::from(offset)) / side + 0.5).floor() as i64)
    }
}

/// One triangle's use of an edge.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct HalfEdge {
    /// The edge's welded vertices, the lower first.
    pub ends: [u32; 2],
    /// The triangle's number.
    pub triangle: u32,
    /// The corner that it runs from, to the next.
    pub corner: u8,
    /// Whether it runs from the lower vertex to the higher.
    pub is_ascending: bool,
}

/// The edges of some numbered triangles, sorted so that the uses of one edge are together. Corners that are closer than
/// `range` are one vertex.
pub fn half_edges(triangles: impl Iterator<Item = (u32, [[f32; 3]; 3])>, range: f32) -> Vec<HalfEdge> {
    let mut welder = Welder::new(range);
    let mut edges = Vec::new();
    for (triangle, corners) in triangles {
        let [a, b, c] = corners.map(|corner| welder.weld(corner.into(), |_| true) as u32);
        for (corner, [from, to]) in (0..).zip([[a, b], [b, c], [c, a]]) {
            edges.push(HalfEdge { ends: [from.min(to), from.max(to)], triangle, corner, is_ascending: from < to });
        }
    }
    edges.sort_unstable();
    edges
}
