//! Opening files and triangles.

use js_sys::{Array, Object, Uint8Array};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::author::library_options;
use crate::js::{self, Result};

/// A course or a model, decoded and validated. Meshes, builds and checks start from one.
#[wasm_bindgen]
pub struct Source(pub(crate) kcol::Source);

/// The options of opening that are applied to the decoded model.
#[derive(Default, Deserialize)]
struct ModelOptions {
    scale: Option<f32>,
    up: Option<String>,
}

#[wasm_bindgen]
impl Source {
    /// Opens the file `path` among `files`, which has each file's bytes under its name.
    ///
    /// It may be a KCL, an archive, an OBJ or a glTF. A flag file, a KMP and a glTF's buffers are looked for among
    /// `files` as they would be on disk, and a path such as `track.szs/name.kcl` chooses a file in an archive.
    pub fn open(
        path: &str,
        #[wasm_bindgen(unchecked_param_type = "Record<string, Uint8Array | ArrayBuffer>")] files: &Object,
        #[wasm_bindgen(unchecked_optional_param_type = "OpenOptions")] options: Option<Object>,
    ) -> Result<Source> {
        let ModelOptions { scale, up } = js::options(options.clone())?;
        let files = Object::entries(files).iter().map(named_bytes).collect::<Result<Vec<_>>>()?;
        let mut source = kcol::Source::from_files(path, &files, &library_options(options)?)?;
        if let Some(scale) = scale {
            source = source.scaled(scale)?;
        }
        Ok(Self(source.turned_upright(up.map(|axis| axis.parse()).transpose()?.unwrap_or_default())?))
    }

    /// Takes triangles that run counter-clockwise seen from the front, with one attribute each, or none for all 0.
    ///
    /// `positions` has x, y and z for each vertex. With no `indices`, every three vertices are a triangle.
    #[wasm_bindgen(js_name = fromTriangles)]
    pub fn from_triangles(
        positions: &[f32],
        #[wasm_bindgen(unchecked_optional_param_type = "ArrayLike<number>")] indices: Option<Vec<u32>>,
        #[wasm_bindgen(unchecked_optional_param_type = "ArrayLike<number>")] attributes: Option<Vec<u16>>,
    ) -> Result<Source> {
        let attributes = attributes.unwrap_or_default();
        Ok(Self(match indices {
            None => kcol::Source::from_triangles(js::rows("positions", positions)?, &attributes)?,
            Some(indices) => {
                let vertices = js::rows("positions", positions)?;
                kcol::Source::from_indexed(vertices, js::rows("indices", &indices)?, &attributes)?
            }
        }))
    }

    /// The number of prisms or triangles, degenerate ones included.
    #[wasm_bindgen(getter, js_name = prismCount)]
    pub fn prism_count(&self) -> usize {
        self.0.prism_count()
    }

    /// The dialect, if it is a KCL.
    #[wasm_bindgen(getter, unchecked_return_type = "Dialect | undefined")]
    pub fn dialect(&self) -> Option<String> {
        self.0.dialect().map(|dialect| dialect.to_string())
    }

    /// As `dialect`, but `"odyssey"` or `"deluxe"` in place of `"switch"`.
    #[wasm_bindgen(getter, unchecked_return_type = "Dialect | undefined")]
    pub fn game(&self) -> Option<String> {
        self.0.game().map(|game| game.to_string())
    }

    /// What the user should know about the file, though it could be read. Each is one sentence with its cure.
    #[wasm_bindgen(getter)]
    pub fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }
}

fn named_bytes(entry: JsValue) -> Result<(String, Vec<u8>)> {
    let entry = Array::from(&entry);
    let name = entry.get(0).as_string().unwrap_or_default();
    let bytes = entry.get(1);
    if !bytes.is_instance_of::<Uint8Array>() && !bytes.is_instance_of::<js_sys::ArrayBuffer>() {
        return Err(JsError::new(&format!("`files` has no bytes for `{name}`; give a Uint8Array or an ArrayBuffer")));
    }
    Ok((name, Uint8Array::new(&bytes).to_vec()))
}
