//! Opening files.

use js_sys::{Array, Object, Uint8Array};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::author::library_options;
use crate::js::{self, Result};
use crate::source::Source;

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
        #[wasm_bindgen(unchecked_param_type = "Record<string, Uint8Array>")] files: &Object,
        #[wasm_bindgen(unchecked_optional_param_type = "OpenOptions")] options: Option<Object>,
    ) -> Result<Source> {
        let ModelOptions { scale, up } = js::options(options.clone())?;
        let files = Object::entries(files).iter().map(named_bytes).collect::<Vec<_>>();
        let mut source = kcol::Source::from_files(path, &files, &library_options(options)?)?;
        if let Some(scale) = scale {
            source = source.scaled(scale)?;
        }
        Ok(Self(source.turned_upright(up.map(|axis| axis.parse()).transpose()?.unwrap_or_default())?))
    }
}

fn named_bytes(entry: JsValue) -> (String, Vec<u8>) {
    let entry = Array::from(&entry);
    (entry.get(0).as_string().unwrap_or_default(), Uint8Array::new(&entry.get(1)).to_vec())
}
