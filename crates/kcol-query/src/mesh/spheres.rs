//! What spheres touch, under the default rules.

use std::ops::Range;

use fearless_simd::Simd;
use kcol_bvh::Bvh;
use kcol_math::{Aabb, Boxes, Vec3, Vec3A};
use kcol_narrow::{ContactMode, DefaultRules, Rules, Spheres, Store, V3};

use super::Mesh;
use crate::pipeline::{self, Engine, Scratch};
use crate::{Batch, Contact, Contacts, Mask, Query, Sphere, Surfaces};

/// A group that is wider than this many of its largest sphere has too many prisms in its bounds that no member is
/// near, so its members are looked up one by one.
const WIDEST_GROUP: f32 = 12.0;

/// How far a cache reaches beyond its group all round, as a part of the group's radius.
const CACHE_MARGIN: f32 = 0.5;

/// How many of the group's latest moves it reaches ahead. A move longer than the group is a jump, and not repeated.
const CACHE_MOVES: f32 = 8.0;

/// The most prisms that a cache keeps for those margins. More take longer to sift than the tree takes to walk.
const CACHE_PRISMS: usize = 48;

/// The prisms around one body, kept from frame to frame for [`Mesh::group`].
///
/// It refills itself when the body leaves its reach or meets another mesh, so it never changes an answer.
#[derive(Clone, Debug, Default)]
pub struct PrismCache {
    /// The mesh, whether its thick tree was used, and the box that was looked up.
    filled: Option<(u64, bool, Aabb)>,
    prisms: Vec<u32>,
    /// Where the group was last.
    middle: Vec3,
    /// The part of the margins that is given up, where the mesh is dense.
    thrift: f32,
    hits: u64,
    misses: u64,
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

    /// Puts the prisms around a group in `scratch.near`.
    fn look_up(&mut self, mesh: &Mesh, group: usize, chunk: Spheres<'_>, scratch: &mut Scratch) {
        let (around, (tree, is_thick)) = (scratch.boxes.get(group), mesh.tree_for(chunk.rule));
        if around.is_empty() {
            return;
        }
        let Sphere { center, radius } = scratch.groups.all().1[group];
        let moved = Vec3::from(center) - std::mem::replace(&mut self.middle, center.into());
        let covers = |(identity, thick, bounds): (_, _, Aabb)| {
            identity == mesh.identity && thick == is_thick && bounds.contains(around)
        };
        if self.filled.is_some_and(covers) {
            self.hits += 1;
            return scratch.near.extend(group as u32, self.prisms.iter().copied());
        }
        self.misses += 1;
        let ahead = if moved.length() <= 2.0 * radius { moved * CACHE_MOVES * (1.0 - self.thrift) } else { Vec3::ZERO };
        let bounds = around.union(Aabb { min: around.min + ahead, max: around.max + ahead });
        let bounds = bounds.grown(radius * CACHE_MARGIN * (1.0 - self.thrift));
        let before = scratch.near.len();
        tree.overlaps_one(mesh.store.level, bounds.corners(), group as u32, &mut scratch.queue, &mut scratch.near);
        self.filled = Some((mesh.identity, is_thick, bounds));
        scratch.near.prisms()[before..].clone_into(&mut self.prisms);
        self.thrift = f32::midpoint(self.thrift, if self.prisms.len() > CACHE_PRISMS { 1.0 } else { 0.0 });
    }
}

impl Mesh {
    /// What one sphere touches, in order of prism. The slice is also `contacts.all()`.
    pub fn contacts<'c>(&self, query: Query, contacts: &'c mut Contacts) -> &'c [Contact] {
        pipeline::run_one(self, &query, contacts);
        contacts.all()
    }

    /// What each of one body's spheres touches: the call that a game makes for a kart on each frame.
    ///
    /// The whole batch is one group, on this thread. Give each body a cache of its own.
    pub fn group(&self, batch: Batch<'_>, cache: &mut PrismCache, contacts: &mut Contacts) {
        self.groups(batch.groups_of(batch.spheres.len()), &mut [cache].into_iter(), contacts);
    }

    /// As [`Self::group`], for each of the batch's groups with its own cache. Their stages overlap, which is faster.
    #[doc(hidden)]
    pub fn groups<'c>(
        &self,
        batch: Batch<'_>,
        caches: &mut dyn Iterator<Item = &'c mut PrismCache>,
        contacts: &mut Contacts,
    ) {
        let (worker, _, ends) = contacts.begin(batch.spheres.len());
        worker.answer(self, batch, ends, |chunk @ Batch { spheres, .. }, scratch| {
            scratch.judge_groups(self, chunk, |scratch| {
                box_groups(scratch);
                for (group, cache) in (0..scratch.boxes.len).zip(&mut *caches) {
                    cache.look_up(self, group, spheres, scratch);
                }
                self.store.sift(scratch.groups.all().1, spheres.rule.map(drop), &mut scratch.near);
            });
        });
    }

    /// What each sphere touches, in order of prism. For each sphere this is several times faster than
    /// [`Self::contacts`].
    ///
    /// ```
    /// use kcol::{Batch, Contacts, Mesh, Sphere};
    ///
    /// let floor = Mesh::from_triangles(&[[[0.0, 0.0, 0.0], [0.0, 0.0, 700.0], [700.0, 0.0, 0.0]]], &[])?;
    /// let spheres = [Sphere::new([100.0, 90.0, 100.0], 50.0), Sphere::new([100.0, 40.0, 100.0], 50.0)];
    /// let mut contacts = Contacts::new();
    /// floor.batch(Batch::overlap(&spheres), &mut contacts);
    /// assert_eq!(contacts.offsets(), [0, 0, 1]);
    /// assert_eq!(contacts.of(1)[0].depth, 10.0);
    /// # Ok::<(), kcol::Error>(())
    /// ```
    pub fn batch(&self, batch: Batch<'_>, contacts: &mut Contacts) {
        pipeline::run(self, batch, contacts);
    }

    /// The tree for a rule, and whether it is the thick one.
    #[inline(always)]
    fn tree_for<P>(&self, rule: ContactMode<P>) -> (&Bvh, bool) {
        match &self.thick_tree {
            Some(tree) if self.store.rules.thickness_for(rule) > 0.0 => (tree, true),
            _ => (&self.tree, false),
        }
    }
}

/// Puts the box around each group's reach in `scratch.boxes`. A wide group, or one with an invalid member, gets an empty
/// box and is set aside.
#[inline(always)]
fn box_groups(scratch: &mut Scratch) {
    let (groups, bounds) = scratch.groups.all();
    scratch.boxes.len = groups.len();
    for (index, (group, bound)) in groups.iter().zip(bounds).enumerate() {
        if bound.radius <= WIDEST_GROUP * group.reach {
            // Both boxes hold every member, and so does their overlap. The sphere's needs room for its own rounding.
            let (middle, radius) = (Vec3A::from(bound.center), bound.radius * (1.0 + 8.0 * f32::EPSILON));
            let min = (group.min - group.reach).max(middle - radius);
            let max = (group.max + group.reach).min(middle + radius);
            scratch.boxes.set(index, Aabb { min: min.into(), max: max.into() });
        } else {
            scratch.boxes.set(index, Aabb::EMPTY);
            scratch.scattered.push(index);
        }
    }
}

impl Engine for Mesh {
    type Rules = DefaultRules;

    fn store(&self) -> &Store<DefaultRules> {
        &self.store
    }

    fn surfaces(&self) -> &Surfaces {
        &self.surfaces
    }

    fn look_up(&self, chunk: Spheres<'_>, range: Range<usize>, scratch: &mut Scratch) {
        let (tree, Scratch { boxes, queue, pairs, .. }) = (self.tree_for(chunk.rule).0, scratch);
        for first in range.clone().step_by(Boxes::MOST) {
            self.store.boxes(chunk.slice(first..range.end.min(first + Boxes::MOST)), boxes);
            tree.overlaps(self.store.level, boxes, first as u32, queue, pairs);
        }
    }

    #[inline(always)]
    fn look_up_one<S: Simd>(&self, simd: S, (sphere, rule): (Sphere, ContactMode<[f32; 3]>), scratch: &mut Scratch) {
        // A root would be tighter, but the whole walk would wait for it.
        let step = rule.map(|previous| (V3::from(sphere.center) - V3::from(previous)).taxicab());
        let reach = self.store.rules.reach(sphere.radius, step);
        let corners = [Vec3A::from(sphere.center) - reach, Vec3A::from(sphere.center) + reach];
        self.tree_for(rule).0.overlaps_one_with(simd, corners, 0, &mut scratch.queue, &mut scratch.pairs);
    }

    fn look_up_groups(&self, chunk: Spheres<'_>, _: Mask, scratch: &mut Scratch) {
        box_groups(scratch);
        let Scratch { groups, boxes, queue, near, .. } = scratch;
        self.tree_for(chunk.rule).0.overlaps(self.store.level, boxes, 0, queue, near);
        self.store.sift(groups.all().1, chunk.rule.map(drop), near);
    }
}
