//! A mesh that moves on the course.

use crate::pose::Placement;
use crate::{GameCache, Pose, Square};

/// The state of one mesh object on a [`Course`](crate::Course).
#[derive(Debug)]
pub struct ObjectState {
    /// The pose that it was last moved to.
    pub(crate) pose: Pose,
    pub(crate) velocity: [f32; 3],
    /// Whether the mesh in use may not have `pose` yet.
    pub(crate) is_pose_pending: bool,
    /// The value of the race's timer when a check last reached it.
    pub(crate) reached_at: Option<u64>,
    pub(crate) is_enabled: bool,
    pub(crate) meshes: Vec<MeshState>,
    pub(crate) mesh_in_use: usize,
    pub(crate) square: Square,
}

/// The state of one of an object's meshes.
#[derive(Debug)]
pub(crate) struct MeshState {
    pub placement: Placement,
    pub cache: GameCache,
}

impl MeshState {
    pub fn new(pose: Pose) -> Self {
        Self { placement: Placement::new(pose), cache: GameCache::default() }
    }
}

impl ObjectState {
    pub(crate) fn new(pose: Pose, square: Square) -> Self {
        Self {
            pose,
            velocity: [0.0; 3],
            is_pose_pending: false,
            reached_at: None,
            is_enabled: true,
            meshes: vec![MeshState::new(pose)],
            mesh_in_use: 0,
            square,
        }
    }

    /// The square within which it is found.
    pub fn square(&self) -> Square {
        self.square
    }

    /// How many meshes it has.
    pub fn mesh_count(&self) -> usize {
        self.meshes.len()
    }

    /// The prisms in the cache of the mesh in use, in the order that they are tried.
    pub fn cached_prisms(&self) -> &[u32] {
        self.meshes[self.mesh_in_use].cache.prisms()
    }

    /// A check has reached it. Only the first to do so at each value of the timer makes it take up its pose.
    #[inline(always)]
    pub(crate) fn reach(&mut self, timer: u64) {
        if self.reached_at.replace(timer) != Some(timer) && std::mem::take(&mut self.is_pose_pending) {
            self.meshes[self.mesh_in_use].placement = Placement::new(self.pose);
        }
    }
}

kcol_core::impl_clone!(ObjectState {
    pose,
    velocity,
    is_pose_pending,
    reached_at,
    is_enabled,
    meshes,
    mesh_in_use,
    square
});

kcol_core::impl_clone!(MeshState { placement, cache });
