//! Checking a course for play, fixing it, and putting the result back into its archive.

use js_sys::Object;
use kcol::author::{self, Archive, CheckOptions, FixOptions, Kmp, KmpPose, Mark, Waypoint};
use wasm_bindgen::prelude::*;

use super::course::Course;
use crate::author::{library_options, report};
use crate::js::{Result, array, object};

#[wasm_bindgen]
impl Course {
    /// Where its KMP puts karts. A KMP that cannot be read is a warning of the check.
    #[wasm_bindgen(unchecked_return_type = "KmpData | undefined")]
    pub fn kmp(&self) -> JsValue {
        self.usable_kmp().as_ref().map(describe_kmp).into()
    }

    /// What `kcol check` finds, given the text of a file of marks.
    #[wasm_bindgen(unchecked_return_type = "CheckReport")]
    pub fn check(&self, marks: &str) -> Result<Object> {
        let mut options = CheckOptions::default();
        options.kmp = self.kmp.clone();
        options.intended = Some(Mark::from_bytes(marks.as_bytes())?);
        report(&author::check(&self.source, &options)?)
    }

    /// What `kcol fix` makes of it.
    #[wasm_bindgen(unchecked_return_type = "Fixed")]
    pub fn fix(&self, #[wasm_bindgen(unchecked_param_type = "FixOptions")] options: Object) -> Result<Object> {
        let mut options: FixOptions = library_options(Some(options))?;
        options.kmp = self.kmp.clone();
        let fixed = author::fix(&self.source, &options)?;
        Ok(Object::assign(&report(&fixed)?, object! { bytes: fixed.built.bytes().to_vec() }.unchecked_ref()))
    }
}

/// The archive `name` with `kcl` in place of the KCL at `path`.
#[wasm_bindgen(js_name = replaceKcl, unchecked_return_type = "Uint8Array<ArrayBuffer>")]
pub fn replace_kcl(path: &str, name: &str, archive: &[u8], kcl: &[u8]) -> Result<Vec<u8>> {
    Ok(Archive::from_files(path, &[(name, archive)])?.with_kcl(kcl)?)
}

fn describe_kmp(kmp: &Kmp) -> JsValue {
    let pose = |pose: &KmpPose| object! { position: array(pose.position), forward: array(pose.forward()) };
    let waypoint = |point: &Waypoint| object! { position: array(point.position), next: array(point.next.clone()) };
    object! {
        starts: array(kmp.starts().iter().map(pose)),
        respawns: array(kmp.respawns().iter().map(pose)),
        cannonTargets: array(kmp.cannon_targets().iter().map(pose)),
        enemyRoute: array(kmp.enemy_route().iter().map(waypoint)),
        itemRoute: array(kmp.item_route().iter().map(waypoint)),
    }
}
