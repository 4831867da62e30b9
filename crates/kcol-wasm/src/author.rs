//! Building and checking.

use js_sys::Object;
use kcol::author::{self, FixOptions};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::cures::Cures;
use crate::js::{self, Result, array, object};
use crate::source::Source;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct BuildOptions {
    dialect: Option<String>,
    scale: Option<f32>,
    up: Option<String>,
    thickness: Option<f32>,
    radius: Option<f32>,
    leaf_size: Option<usize>,
    tolerance: Option<f32>,
    lower_walls: Option<f32>,
    fix: Option<bool>,
}

/// Builds a KCL from a model, or from another KCL. The bytes are searched for holes before they are returned.
#[wasm_bindgen(unchecked_return_type = "Built")]
pub fn build(
    source: &Source,
    #[wasm_bindgen(unchecked_optional_param_type = "BuildOptions")] options: Option<Object>,
) -> Result<JsValue> {
    let given: BuildOptions = js::options(options.clone())?;
    let cures: Cures = js::options(options)?;
    let mut options = author::BuildOptions::default();
    options.dialect = given.dialect.map(|name| name.parse()).transpose()?;
    options.scale = given.scale.unwrap_or(options.scale);
    options.up = given.up.map_or(Ok(options.up), |axis| axis.parse())?;
    options.thickness = given.thickness;
    options.radius = given.radius;
    options.leaf_size = given.leaf_size.unwrap_or(options.leaf_size);
    options.tolerance = given.tolerance;
    options.lower_walls = given.lower_walls.unwrap_or(options.lower_walls);
    let fix_options = cures.to_options()?;
    let built = match given.fix == Some(true) || cures.bean_corners.is_some() || fix_options != FixOptions::default() {
        true => author::build_and_fix(&source.0, &options, &fix_options)?,
        false => author::build(&source.0, &options)?,
    };
    let changes =
        built.changes().iter().map(|change| object! { action: &change.action, prisms: change.prisms.clone() });
    Ok(object! {
        bytes: built.bytes().to_vec(),
        prismCount: built.prism_count(),
        changes: array(changes),
        warnings: array(built.warnings()),
    })
}

/// The holes in a KCL and the faults in its triangles, sorted by severity, then by kind, then by prism.
#[wasm_bindgen(unchecked_return_type = "Finding[]")]
pub fn check(source: &Source) -> Result<js_sys::Array> {
    Ok(array(author::check(&source.0)?.iter().map(finding)))
}

pub fn finding(finding: &author::Finding) -> JsValue {
    object! {
        kind: finding.kind.to_string(),
        severity: finding.severity.to_string(),
        prism: finding.prism,
        position: array(finding.position),
        radius: finding.radius,
        previous: finding.previous.map(array),
        message: &finding.message,
        cure: finding.kind.cure(),
    }
}
