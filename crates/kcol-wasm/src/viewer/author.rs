//! Checking a course for play, fixing it, and putting the result back into its archive.

use js_sys::Object;
use kcol::author::{self, Archive, Kmp, Mark, PlayOptions, Pose, Waypoint};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use super::course::Course;
use crate::author::finding;
use crate::cures::Cures;
use crate::js::{Result, array, object};

#[derive(Deserialize)]
struct Raise {
    raise: f32,
}

#[wasm_bindgen]
impl Course {
    /// Where its KMP puts karts. A KMP that cannot be read is a warning of the check.
    #[wasm_bindgen(unchecked_return_type = "KmpData | undefined")]
    pub fn kmp(&self) -> JsValue {
        self.kmp.clone().or_else(|| self.source.kmp().ok()?).as_ref().map(describe_kmp).into()
    }

    /// What `kcol check` finds, given the text of a file of marks.
    #[wasm_bindgen(unchecked_return_type = "Report")]
    pub fn check(&self, marks: &str) -> Result<JsValue> {
        let mut options = PlayOptions::default();
        options.kmp = self.kmp.clone();
        options.intended = Some(Mark::from_bytes(marks.as_bytes())?);
        let report = author::check_play(&self.source, &options)?;
        let places = report.places.iter().map(|place| {
            object! {
                isReachable: place.is_reachable,
                isIntended: place.is_intended,
                isPressing: place.is_pressing(),
                findings: array(place.findings.iter().map(play_finding)),
            }
        });
        Ok(object! { places: array(places), warnings: array(&report.warnings) })
    }

    /// What `kcol fix` makes of it.
    #[wasm_bindgen(unchecked_return_type = "Fixed")]
    pub fn fix(&self, #[wasm_bindgen(unchecked_param_type = "Cures")] cures: Object) -> Result<JsValue> {
        let Raise { raise } = serde_wasm_bindgen::from_value(cures.clone().into())?;
        let mut options = serde_wasm_bindgen::from_value::<Cures>(cures.into())?.to_options()?;
        options.translation = [0.0, raise, 0.0];
        options.kmp = self.kmp.clone();
        let fixed = author::fix(&self.source, &options)?;
        let changes =
            fixed.changes.iter().map(|change| object! { action: &change.action, prisms: change.prisms.len() });
        Ok(object! {
            bytes: fixed.built.bytes().to_vec(),
            changes: array(changes),
            added: array(fixed.added.iter().map(play_finding)),
            warnings: array(&fixed.warnings),
        })
    }
}

/// The archive `name` with `kcl` in place of the KCL at `path`.
#[wasm_bindgen(js_name = replaceKcl, unchecked_return_type = "Uint8Array<ArrayBuffer>")]
pub fn replace_kcl(path: &str, name: &str, archive: &[u8], kcl: &[u8]) -> Result<Vec<u8>> {
    Ok(Archive::from_files(path, &[(name, archive)])?.with_kcl(kcl)?)
}

fn play_finding(found: &author::Finding) -> JsValue {
    let more = object! { floor: found.floor, name: found.name.as_deref() };
    Object::assign(finding(found).unchecked_ref::<Object>(), more.unchecked_ref::<Object>()).into()
}

fn describe_kmp(kmp: &Kmp) -> JsValue {
    let pose = |pose: &Pose| object! { position: array(pose.position), forward: array(pose.forward()) };
    let waypoint = |point: &Waypoint| object! { position: array(point.position), next: array(point.next.clone()) };
    object! {
        starts: array(kmp.starts().iter().map(pose)),
        respawns: array(kmp.respawns().iter().map(pose)),
        cannonTargets: array(kmp.cannon_targets().iter().map(pose)),
        enemyRoute: array(kmp.enemy_route().iter().map(waypoint)),
        itemRoute: array(kmp.item_route().iter().map(waypoint)),
    }
}
