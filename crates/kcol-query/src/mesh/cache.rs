//! A body's cache: its cell of the grid, or the prisms that the BVH gave for a box around it.

use fearless_simd::Simd;
use kcol_bvh::{Pairs, TraversalScratch};
use kcol_core::{Aabb, Vec3, Vec3A};
use kcol_grid::{Location, PlaneGrid};
use kcol_narrow::ContactMode;

use super::Mesh;
use crate::Sphere;

/// How far a cache extends beyond its group all round, as a fraction of the group's radius.
const MARGIN: f32 = 0.5;

/// How many of the group's latest moves it extends ahead. A move longer than the group is a jump, and does not count.
const MOVES_AHEAD: f32 = 8.0;

/// With more prisms than this, the margins shrink. More take longer to cull than the BVH takes to traverse.
const MAX_PRISMS: usize = 48;

/// The prisms around one body, kept from frame to frame for [`Mesh::group`].
///
/// It refills itself when the body leaves its bounds or meets another mesh, so it never changes an answer.
#[derive(Clone, Debug, Default)]
pub struct PrismCache {
    /// Where the body last was in the grid of the mesh with this identity.
    location: Location,
    grid_mesh: u64,
    coverage: Option<Coverage>,
    prisms: Vec<u32>,
    last_center: Vec3,
    /// The fraction of the margins that is given up, where the mesh is dense.
    margin_reduction: f32,
    hits: u64,
    misses: u64,
}

/// What a cache was filled from.
#[derive(Clone, Copy, Debug)]
struct Coverage {
    mesh: u64,
    is_thick: bool,
    bounds: Aabb,
}

impl PrismCache {
    /// An empty cache.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many queries it has served without a look-up.
    pub fn hits(&self) -> u64 {
        self.hits
    }

    /// How many queries have needed a look-up.
    pub fn misses(&self) -> u64 {
        self.misses
    }

    #[inline(always)]
    fn count(&mut self, is_hit: bool) {
        self.hits += u64::from(is_hit);
        self.misses += u64::from(!is_hit);
    }

    /// The location of `center` in a mesh's grid. It is a hit if that is in the same cell as last time.
    #[inline(always)]
    pub(super) fn relocate<S: Simd>(&mut self, simd: S, mesh: &Mesh, grid: &PlaneGrid, center: Vec3A) -> Location {
        if std::mem::replace(&mut self.grid_mesh, mesh.identity) != mesh.identity {
            self.location = Location::default();
        }
        let is_hit = grid.relocate(simd, &mut self.location, center);
        self.count(is_hit);
        self.location
    }

    /// Sets `list` to the prisms of a box around `needed`. `bound` is the sphere around the group.
    pub(super) fn gather(
        &mut self,
        mesh: &Mesh,
        needed: Aabb,
        bound: Sphere,
        mode: ContactMode<()>,
        traversal: &mut TraversalScratch,
        list: &mut Pairs,
    ) {
        let (bvh, is_thick) = mesh.bvh_for(mode);
        let moved = Vec3::from(bound.center) - std::mem::replace(&mut self.last_center, bound.center.into());
        let covers = |it: Coverage| it.mesh == mesh.identity && it.is_thick == is_thick && it.bounds.contains(needed);
        let is_hit = self.coverage.is_some_and(covers);
        self.count(is_hit);
        if is_hit {
            return list.extend(0, self.prisms.iter().copied());
        }
        let scale = 1.0 - self.margin_reduction;
        let ahead = if moved.length() <= 2.0 * bound.radius { moved * MOVES_AHEAD * scale } else { Vec3::ZERO };
        let stretched = needed.union(Aabb { min: needed.min + ahead, max: needed.max + ahead });
        let bounds = stretched.grown(bound.radius * MARGIN * scale);
        bvh.overlaps_one(mesh.store.level, bounds.into(), 0, traversal, list);
        list.prisms().clone_into(&mut self.prisms);
        self.coverage = Some(Coverage { mesh: mesh.identity, is_thick, bounds });
        self.margin_reduction = self.margin_reduction.midpoint(if self.prisms.len() > MAX_PRISMS { 1.0 } else { 0.0 });
    }
}
