//! Which prisms the game tries.

use std::ops::Range;

use fearless_simd::Simd;
use kcol_format::{Kcl, Octree};
use kcol_math::{Aabb, Pairs, Vec3};
use kcol_narrow::{ContactMode, GameRules, Spheres, Store};

use super::GameMesh;
use crate::pipeline::{Engine, Scratch};
use crate::{Mask, Sphere, Surfaces};

/// What a group's bounding sphere has to spare, so that every member is strictly inside it.
pub(crate) const SPARE_RADIUS: f32 = 1.0;

/// In a larger bounding sphere, rounding could use up the spare.
const LARGEST_BOUND: f32 = 100_000.0;

/// The octrees of a file's models.
#[derive(Clone)]
pub(crate) struct Leaves {
    /// Each with the number of its model's first prism.
    octrees: Vec<(Octree, u32)>,
    /// Whether a leaf lists what is within the header's radius of it.
    has_margin: bool,
}

impl Leaves {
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
    pub fn list(&self, query: u32, sphere: Sphere, spare: &mut Vec<u32>, pairs: &mut Pairs) {
        let center = Vec3::from(sphere.center);
        for (octree, first) in &self.octrees {
            let number = |&prism: &u16| first + u32::from(prism);
            if self.has_margin {
                pairs.extend(query, octree.leaf_at(center).iter().map(number));
            } else {
                spare.clear();
                let around = Aabb::around(center, sphere.radius);
                octree.leaves_touching(around, |list| spare.extend(list.iter().map(number)));
                spare.sort_unstable();
                spare.dedup();
                pairs.extend(query, spare.iter().copied());
            }
        }
    }
}

impl GameMesh {
    /// Whether one cache serves a group with this bounding sphere.
    pub(crate) fn serves_group(&self, bound: Sphere) -> bool {
        bound.is_valid() && bound.radius <= self.store.rules.max_radius.min(LARGEST_BOUND)
    }
}

impl Engine for GameMesh {
    type Rules = GameRules;

    fn store(&self) -> &Store<GameRules> {
        &self.store
    }

    fn surfaces(&self) -> &Surfaces {
        &self.surfaces
    }

    fn look_up(&self, chunk: Spheres<'_>, range: Range<usize>, scratch: &mut Scratch) {
        for index in range {
            if let Some((sphere, _)) = chunk.get(index) {
                self.leaves.list(index as u32, sphere, &mut scratch.listed, &mut scratch.pairs);
            }
        }
        self.store.sift(chunk.spheres, chunk.rule.map(drop), &mut scratch.pairs);
    }

    #[inline(always)]
    fn look_up_one<S: Simd>(&self, _: S, (sphere, rule): (Sphere, ContactMode<[f32; 3]>), scratch: &mut Scratch) {
        self.leaves.list(0, sphere, &mut scratch.listed, &mut scratch.pairs);
        self.store.sift(&[sphere], rule.map(drop), &mut scratch.pairs);
    }

    fn look_up_groups(&self, _: Spheres<'_>, mask: Mask, scratch: &mut Scratch) {
        for (group, bound) in scratch.groups.all().1.iter_mut().enumerate() {
            bound.radius += SPARE_RADIUS;
            if self.serves_group(*bound) {
                self.leaves.list(group as u32, *bound, &mut scratch.listed, &mut scratch.near);
            } else {
                scratch.scattered.push(group);
            }
        }
        let bounds = Spheres { spheres: scratch.groups.all().1, rule: ContactMode::Overlap };
        self.keep_cached(bounds, mask, &mut scratch.near, &mut scratch.hits);
    }
}
