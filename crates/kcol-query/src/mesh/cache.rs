//! A body's cache of nearby prisms, in front of the BVH.

use std::ops::Range;

use kcol_math::{Aabb, Vec3};
use kcol_narrow::ContactMode;

use super::Mesh;
use super::candidates::group_boxes;
use crate::Sphere;
use crate::pipeline::{Candidates, Scratch, Spheres};
use crate::query::UniformBatch;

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

    /// Adds the prisms around a group to `scratch.group_pairs`.
    fn gather(&mut self, mesh: &Mesh, group: usize, mode: ContactMode<()>, scratch: &mut Scratch) {
        let needed = scratch.boxes.get(group);
        if needed.is_empty() {
            return;
        }
        let (bvh, is_thick) = mesh.bvh_for(mode);
        let Sphere { center, radius } = scratch.groups.bounding_spheres()[group];
        let moved = Vec3::from(center) - std::mem::replace(&mut self.last_center, center.into());
        let covers = |it: Coverage| it.mesh == mesh.identity && it.is_thick == is_thick && it.bounds.contains(needed);
        if self.coverage.is_some_and(covers) {
            self.hits += 1;
            return scratch.group_pairs.extend(group as u32, self.prisms.iter().copied());
        }
        self.misses += 1;
        let scale = 1.0 - self.margin_reduction;
        let ahead = if moved.length() <= 2.0 * radius { moved * MOVES_AHEAD * scale } else { Vec3::ZERO };
        let bounds =
            needed.union(Aabb { min: needed.min + ahead, max: needed.max + ahead }).grown(radius * MARGIN * scale);
        let before = scratch.group_pairs.len();
        bvh.overlaps_one(
            mesh.store.level,
            bounds.into(),
            group as u32,
            &mut scratch.traversal,
            &mut scratch.group_pairs,
        );
        self.coverage = Some(Coverage { mesh: mesh.identity, is_thick, bounds });
        scratch.group_pairs.prisms()[before..].clone_into(&mut self.prisms);
        self.margin_reduction = self.margin_reduction.midpoint(if self.prisms.len() > MAX_PRISMS { 1.0 } else { 0.0 });
    }
}

/// Gathers each group's candidates through a cache of its own.
pub(super) struct ThroughCaches<'a, 'c> {
    pub mesh: &'a Mesh,
    pub caches: &'a mut dyn Iterator<Item = &'c mut PrismCache>,
}

impl Candidates for ThroughCaches<'_, '_> {
    fn gather(&mut self, spheres: Spheres<'_>, range: Range<usize>, scratch: &mut Scratch) {
        self.mesh.gather(spheres, range, scratch);
    }

    fn gather_groups(&mut self, chunk: UniformBatch<'_>, scratch: &mut Scratch) {
        group_boxes(scratch);
        for (group, cache) in (0..scratch.boxes.len).zip(&mut *self.caches) {
            cache.gather(self.mesh, group, chunk.spheres.mode.map(drop), scratch);
        }
    }
}
