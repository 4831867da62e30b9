//! A mesh that moves on the course.

use crate::cache::Cache;
use crate::{GameMesh, ObjectSnapshot, Pose, Square};

/// The state of one mesh object on a [`Course`](crate::Course).
#[derive(Debug)]
pub struct ObjectState {
    pub(crate) pose: Pose,
    /// The pose that it was last moved to, until a check reaches it.
    pub(crate) pending_pose: Option<Pose>,
    pub(crate) velocity: [f32; 3],
    pub(crate) cache: Cache,
    square: Square,
}

impl ObjectState {
    pub(crate) fn new(pose: Pose, square: Square) -> Self {
        Self { pose, pending_pose: None, velocity: [0.0; 3], cache: Cache::default(), square }
    }

    /// The square within which it is found.
    pub fn square(&self) -> Square {
        self.square
    }

    /// The prisms in its cache, in the order that they are tried.
    pub fn cached_prisms(&self) -> &[u32] {
        self.cache.contents.prisms()
    }

    pub(crate) fn snapshot(&self) -> ObjectSnapshot {
        let Self { pose, pending_pose, velocity, square: Square { center, half_width }, .. } = *self;
        ObjectSnapshot { center, half_width, pose, pending_pose, velocity, fill: self.cache.latest_fill }
    }

    pub(crate) fn restore(mesh: &GameMesh, snapshot: ObjectSnapshot) -> Self {
        let ObjectSnapshot { center, half_width, pose, pending_pose, velocity, fill } = snapshot;
        Self { pose, pending_pose, velocity, cache: Cache::restore(mesh, fill), square: Square { center, half_width } }
    }

    #[inline]
    pub(crate) fn apply_pending_pose(&mut self) {
        if let Some(pose) = self.pending_pose.take() {
            self.pose = pose;
        }
    }
}

// A derived `clone_from` would allocate.
impl Clone for ObjectState {
    fn clone(&self) -> Self {
        Self { cache: self.cache.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { pose, pending_pose, velocity, cache, square } = self;
        *pose = source.pose;
        *pending_pose = source.pending_pose;
        *velocity = source.velocity;
        cache.clone_from(&source.cache);
        *square = source.square;
    }
}
