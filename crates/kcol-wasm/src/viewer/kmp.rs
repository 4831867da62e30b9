//! What a course's KMP holds.

use kcol::author::{Checkpoint, Kmp, KmpPose, Waypoint};
use kcol::{Cast, Mask, Mesh};
use wasm_bindgen::prelude::*;

use super::course::Course;
use crate::js::{array, object};

#[wasm_bindgen]
impl Course {
    /// Where its KMP puts karts. A KMP that cannot be read is a warning of the check.
    #[wasm_bindgen(unchecked_return_type = "KmpData | undefined")]
    pub fn kmp(&self) -> JsValue {
        self.usable_kmp().map(|kmp| describe(&kmp, &self.mesh)).into()
    }
}

fn describe(kmp: &Kmp, mesh: &Mesh) -> JsValue {
    let pose = |pose: &KmpPose| object! { position: array(pose.position), forward: array(pose.forward) };
    let waypoint = |point: &Waypoint| object! { position: array(point.position), next: array(point.next.clone()) };
    let checkpoint = |checkpoint @ Checkpoint { ends, key, next, .. }: &Checkpoint| {
        let y = height_of(checkpoint, kmp, mesh);
        object! { ends: array(ends.map(|[x, z]| array([x, y, z]))), key: *key, next: array(next.clone()) }
    };
    object! {
        starts: array(kmp.starts().iter().map(pose)),
        respawns: array(kmp.respawns().iter().map(pose)),
        cannonTargets: array(kmp.cannon_targets().iter().map(pose)),
        enemyRoute: array(kmp.enemy_route().iter().map(waypoint)),
        itemRoute: array(kmp.item_route().iter().map(waypoint)),
        checkpoints: array(kmp.checkpoints().iter().map(checkpoint)),
    }
}

/// A checkpoint has no height, so it is drawn on the floor at its middle. Of several, the route chooses one.
fn height_of(Checkpoint { ends: [left, right], .. }: &Checkpoint, kmp: &Kmp, mesh: &Mesh) -> f32 {
    let [x, z] = [0, 1].map(|axis| left[axis].midpoint(right[axis]));
    let [[_, bottom, _], [_, top, _]] = mesh.bounds().unwrap_or_default();
    let distance = |point: &[f32; 3]| (point[0] - x).powi(2) + (point[2] - z).powi(2);
    let route = kmp.enemy_route().iter().map(|point| point.position);
    let y = route.min_by(|a, b| distance(a).total_cmp(&distance(b))).map_or(top, |[_, y, _]| y);
    let floor_towards = |end: f32| mesh.cast(Cast::ray([x, y, z], [x, end, z]).mask(Mask::FLOOR).two_sided());
    let floors = [bottom - 1.0, top + 1.0].into_iter().filter_map(floor_towards).map(|hit| hit.point[1]);
    floors.min_by(|a, b| (a - y).abs().total_cmp(&(b - y).abs())).unwrap_or(y)
}
