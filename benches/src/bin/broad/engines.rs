//! The engines. Only kcol's pairs are sorted, which is to the others' advantage.

use kcol::broad::{Bounds, BroadPhase, Handle, Layers};
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhLeafUpdateStatus, BvhWorkspace};

use crate::scene::Scene;

pub trait Engine {
    /// Takes in the boxes that moved, lists all the pairs, and returns their count.
    fn frame(&mut self, scene: &Scene) -> usize;
}

pub struct Kcol {
    broad: BroadPhase,
    handles: Vec<Handle>,
}

impl Kcol {
    pub fn new(scene: &Scene) -> Self {
        let mut broad = BroadPhase::new();
        let handles = (0..).zip(&scene.boxes).map(|(id, &bounds)| broad.insert(id, bounds, Layers::ALL)).collect();
        Self { broad, handles }
    }
}

impl Engine for Kcol {
    fn frame(&mut self, scene: &Scene) -> usize {
        for (&handle, &bounds) in self.handles.iter().zip(&scene.boxes[..scene.moving]) {
            self.broad.set_bounds(handle, bounds);
        }
        self.broad.pairs().len()
    }
}

/// Parry's tree, driven as by rapier 0.36: when many leaves change they are updated in place and the tree is optimised
/// and refitted, and when few do they are inserted again. Only changed parts are traversed.
///
/// Rapier keeps the pairs in a hash map; a list is faster here. With no margin the whole tree is traversed instead.
pub struct Parry {
    tree: Bvh,
    workspace: BvhWorkspace,
    margin: f32,
    changed: Vec<u32>,
    changed_before: Vec<u32>,
    has_changed: Vec<bool>,
    fat_pairs: Vec<[u32; 2]>,
    pairs: Vec<[u32; 2]>,
}

impl Parry {
    pub fn new(scene: &Scene, margin: f32) -> Self {
        let leaves: Vec<_> = scene.boxes.iter().map(|&bounds| aabb(bounds)).collect();
        let mut tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &leaves);
        let mut workspace = BvhWorkspace::default();
        tree.refit(&mut workspace);
        let mut fat_pairs = Vec::new();
        tree.traverse_bvtt_single_tree::<false>(&mut workspace, &mut |a, b| fat_pairs.push([a, b]));
        let changed_before = (0..leaves.len() as u32).collect();
        let has_changed = vec![false; leaves.len()];
        Self { tree, workspace, margin, changed: Vec::new(), changed_before, has_changed, fat_pairs, pairs: Vec::new() }
    }

    fn update_tree(&mut self, scene: &Scene) {
        let is_few = |count: usize| count * 16 < scene.boxes.len();
        self.changed.clear();
        for (leaf, &bounds) in (0..).zip(&scene.boxes[..scene.moving]) {
            let status = if is_few(scene.moving) {
                self.tree.reinsert_or_update_with_change_detection(aabb(bounds), leaf, self.margin)
            } else {
                self.tree.insert_or_update_partially(aabb(bounds), leaf, self.margin)
            };
            if status != BvhLeafUpdateStatus::Unchanged {
                self.changed.push(leaf);
            }
        }
        if is_few(self.changed.len() + self.changed_before.len()) {
            self.tree.refit_partial(&self.changed_before, &self.changed);
        } else {
            self.tree.optimize_incremental(&mut self.workspace);
            self.tree.refit(&mut self.workspace);
        }
        self.changed_before.clone_from(&self.changed);
    }
}

impl Engine for Parry {
    fn frame(&mut self, scene: &Scene) -> usize {
        self.update_tree(scene);
        self.pairs.clear();
        if self.margin == 0.0 {
            self.tree.traverse_bvtt_single_tree::<false>(&mut self.workspace, &mut |a, b| self.pairs.push([a, b]));
            return self.pairs.len();
        }
        self.changed.iter().for_each(|&leaf| self.has_changed[leaf as usize] = true);
        self.fat_pairs.retain(|pair| pair.iter().all(|&leaf| !self.has_changed[leaf as usize]));
        self.changed.iter().for_each(|&leaf| self.has_changed[leaf as usize] = false);
        self.tree.traverse_bvtt_single_tree::<true>(&mut self.workspace, &mut |a, b| self.fat_pairs.push([a, b]));
        let is_tight = |&&[a, b]: &&[u32; 2]| overlap(&scene.boxes[a as usize], &scene.boxes[b as usize]);
        self.pairs.extend(self.fat_pairs.iter().filter(is_tight));
        self.pairs.len()
    }
}

/// The boxes in order of minimum Z, kept from frame to frame so that the sort has little to do.
pub struct SweepAndPrune {
    sorted: Vec<(Bounds, u32)>,
    pairs: Vec<[u32; 2]>,
}

impl SweepAndPrune {
    pub fn new(scene: &Scene) -> Self {
        Self { sorted: scene.boxes.iter().copied().zip(0..).collect(), pairs: Vec::new() }
    }
}

impl Engine for SweepAndPrune {
    fn frame(&mut self, scene: &Scene) -> usize {
        self.sorted.iter_mut().for_each(|(bounds, id)| *bounds = scene.boxes[*id as usize]);
        self.sorted.sort_by(|(a, _), (b, _)| a.min[2].total_cmp(&b.min[2]));
        self.pairs.clear();
        for (at, (first, id)) in self.sorted.iter().enumerate() {
            let near = self.sorted[at + 1..].iter().take_while(|(second, _)| second.min[2] <= first.max[2]);
            self.pairs.extend(near.filter(|(second, _)| overlap(first, second)).map(|&(_, other)| [*id, other]));
        }
        self.pairs.len()
    }
}

fn aabb(bounds: Bounds) -> Aabb {
    Aabb::new(bounds.min.into(), bounds.max.into())
}

fn overlap(a: &Bounds, b: &Bounds) -> bool {
    (0..3).fold(true, |all, axis| all & (a.min[axis] <= b.max[axis]) & (b.min[axis] <= a.max[axis]))
}
