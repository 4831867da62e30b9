//! Which glTF extensions a file may require.

use super::json::Json;
use super::{GltfError, Result};
use crate::text;

pub const DRACO: &str = "KHR_draco_mesh_compression";
pub const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
pub const INSTANCING: &str = "EXT_mesh_gpu_instancing";

/// These are read, or are refused only where a triangle needs them.
const HANDLED: [&str; 5] = [DRACO, MESHOPT[0], MESHOPT[1], INSTANCING, "KHR_mesh_quantization"];

/// Extensions that move no triangle, by how their names start after the vendor's prefix.
const IRRELEVANT: &[&str] = &[
    "animation_",
    "audio",
    "blend",
    "image",
    "interactivity",
    "lights_",
    "lod",
    "materials_",
    "mesh_features",
    "node_hoverability",
    "node_selectability",
    "node_visibility",
    "packing_",
    "structural_metadata",
    "technique",
    "texture_",
    "xmp",
];

/// Refuses a file that requires an unknown extension, since that might change the triangles.
pub fn check_required(root: Json<'_>) -> Result<()> {
    let is_irrelevant = |name: &str| {
        name.split_once('_').is_some_and(|(_, topic)| IRRELEVANT.iter().any(|start| topic.starts_with(start)))
    };
    let required = root.list::<&str>("extensionsRequired")?;
    match required.into_iter().find(|name| !HANDLED.contains(name) && !is_irrelevant(name)) {
        Some(name) => Err(unsupported(name)),
        None => Ok(()),
    }
}

/// The extension `name` of `owner`, if it has that.
pub fn find<'a>(owner: Json<'a>, name: &str) -> Option<Json<'a>> {
    owner.optional::<Json>("extensions").ok()??.optional(name).ok()?
}

pub fn unsupported(name: &str) -> GltfError {
    GltfError::Unsupported(text::excerpt(name.as_bytes()))
}
