//! A course's state as built-in Python values, for its pickle.
//!
//! The names and forms of these fields are a stored format, which every later version must read.

use kcol::game::Pose;
use kcol::{Mask, Sphere};
use pyo3::prelude::*;

/// A matrix and a scale.
type StoredPose = ([[f32; 4]; 3], f32);

/// A bounding sphere and a mask.
type StoredFill = ([f32; 4], u32);

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct Snapshot {
    fill: Option<StoredFill>,
    objects: Vec<Object>,
    /// The sphere of this frame's latest search, and the objects that it found.
    search: Option<([f32; 4], Vec<usize>)>,
    log: Vec<(u16, f32)>,
}

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
struct Object {
    center: [f32; 2],
    half_width: f32,
    pose: StoredPose,
    pending_pose: Option<StoredPose>,
    velocity: [f32; 3],
    fill: Option<StoredFill>,
}

impl From<kcol_game::Snapshot> for Snapshot {
    fn from(snapshot: kcol_game::Snapshot) -> Self {
        let pose = |pose: Pose| (pose.matrix(), pose.scale());
        let fill = |(bound, mask): (Sphere, Mask)| (bytemuck::cast(bound), mask.0);
        let objects = snapshot.objects.into_iter().map(|object| Object {
            center: object.center,
            half_width: object.half_width,
            pose: pose(object.pose),
            pending_pose: object.pending_pose.map(pose),
            velocity: object.velocity,
            fill: object.fill.map(fill),
        });
        Self {
            fill: snapshot.fill.map(fill),
            objects: objects.collect(),
            search: snapshot.search.map(|(sphere, objects)| (bytemuck::cast(sphere), objects)),
            log: snapshot.log,
        }
    }
}

impl TryFrom<Snapshot> for kcol_game::Snapshot {
    type Error = kcol::Error;

    fn try_from(snapshot: Snapshot) -> kcol::Result<Self> {
        let pose = |(matrix, scale): StoredPose| Pose::new(matrix, scale);
        let fill = |(bound, mask): StoredFill| (bytemuck::cast(bound), Mask(mask));
        let objects = snapshot.objects.into_iter().map(|object| {
            Ok(kcol_game::ObjectSnapshot {
                center: object.center,
                half_width: object.half_width,
                pose: pose(object.pose)?,
                pending_pose: object.pending_pose.map(pose).transpose()?,
                velocity: object.velocity,
                fill: object.fill.map(fill),
            })
        });
        Ok(Self {
            fill: snapshot.fill.map(fill),
            objects: objects.collect::<kcol::Result<_>>()?,
            search: snapshot.search.map(|(sphere, objects)| (bytemuck::cast(sphere), objects)),
            log: snapshot.log,
        })
    }
}
