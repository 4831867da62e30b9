//! A course's state as plain values, so that it can be stored or sent to another process.

use kcol_core::{Mask, Sphere};

use crate::Pose;

/// All that a [`Course`](crate::Course) remembers, but for its meshes.
///
/// A cache is given by the fill that made it, so this does not depend on how caches are laid out.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    /// The bounding sphere and the mask of the latest fill.
    pub fill: Option<(Sphere, Mask)>,
    /// The objects, in the order that they were added.
    pub objects: Vec<ObjectSnapshot>,
    /// The sphere of this frame's latest search, and the objects that it found.
    pub search: Option<(Sphere, Vec<usize>)>,
    /// The attribute and the depth of each entry in the log.
    pub log: Vec<(u16, f32)>,
}

/// The state of one object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ObjectSnapshot {
    /// The x and z of its square's centre.
    pub center: [f32; 2],
    /// Half of its square's width.
    pub half_width: f32,
    /// The pose that is in effect.
    pub pose: Pose,
    /// The pose that it was last moved to, if no check has reached it since.
    pub pending_pose: Option<Pose>,
    /// Its velocity.
    pub velocity: [f32; 3],
    /// The bounding sphere, in the frame and units of its mesh, and the mask of the latest fill that reached it.
    pub fill: Option<(Sphere, Mask)>,
}
