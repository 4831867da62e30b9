//! A course's KMP, as an argument and as a report.

use std::path::PathBuf;

use kcol::author::{Kmp, KmpPose, Waypoint};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use serde::Serialize;

use crate::author::report;
use crate::error::Result;
use crate::threads::in_pool;

/// A KMP's contents, or its path.
#[derive(FromPyObject)]
pub enum KmpArgument {
    Bytes(PyBackedBytes),
    Path(PathBuf),
}

impl KmpArgument {
    pub fn read(self) -> kcol::Result<Kmp> {
        match self {
            Self::Bytes(bytes) => Kmp::from_bytes(&bytes),
            Self::Path(path) => Kmp::open(path),
        }
    }
}

#[derive(Serialize)]
struct KmpFields<'a> {
    starts: Vec<PoseFields>,
    enemy_route: Vec<WaypointFields<'a>>,
    item_route: Vec<WaypointFields<'a>>,
    checkpoints: Vec<CheckpointFields<'a>>,
    respawns: Vec<PoseFields>,
    cannon_targets: Vec<PoseFields>,
}

#[derive(Serialize)]
struct PoseFields {
    position: [f32; 3],
    rotation: [f32; 3],
    forward: [f32; 3],
}

#[derive(Serialize)]
struct WaypointFields<'a> {
    position: [f32; 3],
    width: f32,
    next: &'a [usize],
}

#[derive(Serialize)]
struct CheckpointFields<'a> {
    left: [f32; 2],
    right: [f32; 2],
    respawn: u8,
    key: Option<u8>,
    next: &'a [usize],
}

fn poses(poses: &[KmpPose]) -> Vec<PoseFields> {
    let fields =
        |pose: &KmpPose| PoseFields { position: pose.position, rotation: pose.rotation, forward: pose.forward() };
    poses.iter().map(fields).collect()
}

fn route(points: &[Waypoint]) -> Vec<WaypointFields<'_>> {
    points
        .iter()
        .map(|point| WaypointFields { position: point.position, width: point.width, next: &point.next })
        .collect()
}

fn checkpoints(kmp: &Kmp) -> Vec<CheckpointFields<'_>> {
    let lines = kmp.checkpoints().iter().zip(&kcol_source::sections_of(kmp).next_checkpoints);
    lines
        .map(|(line, next)| {
            let [left, right] = line.ends;
            CheckpointFields { left, right, respawn: line.respawn, key: line.key, next }
        })
        .collect()
}

#[pyfunction]
pub fn read_kmp(py: Python<'_>, kmp: KmpArgument) -> Result<Bound<'_, PyAny>> {
    let kmp = in_pool(py, || kmp.read())??;
    let fields = KmpFields {
        starts: poses(kmp.starts()),
        enemy_route: route(kmp.enemy_route()),
        item_route: route(kmp.item_route()),
        checkpoints: checkpoints(&kmp),
        respawns: poses(kmp.respawns()),
        cannon_targets: poses(kmp.cannon_targets()),
    };
    report(py, &fields)
}
