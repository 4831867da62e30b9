//! Building and checking.

use js_sys::Object;
use kcol::author::{self, Up};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::js::{self, Result, array, object};
use crate::source::Source;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct BuildOptions {
    dialect: Option<String>,
    scale: Option<f32>,
    up: Option<UpAxis>,
    thickness: Option<f32>,
    radius: Option<f32>,
    leaf_size: Option<usize>,
    tolerance: Option<f32>,
    lower_walls: Option<f32>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum UpAxis {
    Y,
    Z,
}

/// Builds a KCL from a model, or from another KCL. The bytes are searched for holes before they are returned.
#[wasm_bindgen(unchecked_return_type = "Built")]
pub fn build(
    source: &Source,
    #[wasm_bindgen(unchecked_optional_param_type = "BuildOptions")] options: Option<Object>,
) -> Result<JsValue> {
    let given: BuildOptions = js::options(options)?;
    let mut options = author::BuildOptions::default();
    options.dialect = given.dialect.map_or(Ok(options.dialect), |name| name.parse())?;
    options.scale = given.scale.unwrap_or(options.scale);
    options.up = if given.up == Some(UpAxis::Z) { Up::Z } else { Up::Y };
    options.thickness = given.thickness;
    options.radius = given.radius;
    options.leaf_size = given.leaf_size.unwrap_or(options.leaf_size);
    options.tolerance = given.tolerance;
    options.lower_walls = given.lower_walls.unwrap_or(options.lower_walls);
    let built = author::build(&source.0, &options)?;
    Ok(object! { bytes: built.bytes().to_vec(), prismCount: built.prism_count(), warnings: array(built.warnings()) })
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
