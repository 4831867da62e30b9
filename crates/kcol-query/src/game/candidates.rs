//! Gathering candidates from the file's octree, as the game does.

use std::ops::Range;

use kcol_bvh::Pairs;
use kcol_format::{Kcl, Octree};
use kcol_math::{Aabb, Vec3};
use kcol_narrow::{ContactMode, GameRules, PrismStore, TypeFilter};

use super::GameMesh;
use crate::pipeline::{Candidates, Collider, Scratch, Spheres};
use crate::query::UniformBatch;
use crate::{Mask, Sphere};

/// What is added to the radius of a group's bounding sphere, so that every member is strictly inside it.
pub(crate) const BOUND_PADDING: f32 = 1.0;

/// In a larger bounding sphere, rounding could use up the padding.
const MAX_BOUND_RADIUS: f32 = 100_000.0;

/// The octrees of a file's models.
#[derive(Clone)]
pub(crate) struct Octrees {
    /// Each with the number of its model's first prism.
    octrees: Vec<(Octree, u32)>,
    /// Whether a leaf lists what is within the header's radius of it.
    has_margin: bool,
}

impl Octrees {
    pub fn of(kcl: &Kcl) -> Self {
        let mut prisms = 0;
        let numbered = kcl.models.iter().map(|model| {
            let first = prisms;
            prisms += model.prisms.len() as u32;
            (model.octree.clone(), first)
        });
        Self { octrees: numbered.collect(), has_margin: kcl.models[0].radius_limit().is_some() }
    }

    /// Pairs `query` with the prisms that are listed for `sphere`, in the order that they are tried.
    #[inline(always)]
    pub fn list(&self, query: u32, sphere: Sphere, merged: &mut Vec<u32>, pairs: &mut Pairs) {
        let center = Vec3::from(sphere.center);
        for (octree, first) in &self.octrees {
            let number = |&prism: &u16| first + u32::from(prism);
            if self.has_margin {
                pairs.extend(query, octree.leaf_at(center).iter().map(number));
            } else {
                merged.clear();
                let around = Aabb::around(center, sphere.radius);
                octree.leaves_touching(around, |list| merged.extend(list.iter().map(number)));
                merged.sort_unstable();
                merged.dedup();
                pairs.extend(query, merged.iter().copied());
            }
        }
    }
}

impl GameMesh {
    /// Whether one cache serves a group with this bounding sphere.
    pub(crate) fn serves_group(&self, bound: Sphere) -> bool {
        bound.is_valid() && bound.radius <= self.store.rules.max_radius.min(MAX_BOUND_RADIUS)
    }
}

impl Collider for GameMesh {
    type Rules = GameRules;

    const CULLS_SPHERES: bool = true;
    // Filling a group's cache has already run the exact overlap test.
    const CULLS_GROUPS: bool = false;

    fn store(&self) -> &PrismStore<GameRules> {
        &self.store
    }

    fn filter(&self, mask: Mask) -> TypeFilter {
        TypeFilter { mask: mask.0, one_way: self.surfaces.one_way().0 }
    }
}

impl Candidates for &GameMesh {
    fn gather(&mut self, spheres: Spheres<'_>, range: Range<usize>, scratch: &mut Scratch) {
        for index in range {
            if let Some((sphere, _)) = spheres.get(index) {
                self.octrees.list(index as u32, sphere, &mut scratch.merged_leaves, &mut scratch.pairs);
            }
        }
    }

    fn gather_groups(&mut self, chunk: UniformBatch<'_>, scratch: &mut Scratch) {
        for (group, bound) in scratch.groups.bounding_spheres_mut().iter_mut().enumerate() {
            bound.radius += BOUND_PADDING;
            if self.serves_group(*bound) {
                self.octrees.list(group as u32, *bound, &mut scratch.merged_leaves, &mut scratch.group_pairs);
            } else {
                scratch.ungrouped.push(group);
            }
        }
        let bounds = Spheres { spheres: scratch.groups.bounding_spheres(), mode: ContactMode::Overlap };
        self.keep_cached(bounds, chunk.mask, &mut scratch.group_pairs, &mut scratch.hits);
    }
}
