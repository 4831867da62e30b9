//! Triangles, before they are prepared.

use std::iter::repeat_n;

use js_sys::Array;
use kcol::Name;
use kcol_source::Labels;
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::js::{self, Result, array, object};

/// A course or a model, decoded and validated. Meshes, builds and checks start from one.
#[wasm_bindgen]
pub struct Source(pub(crate) kcol::Source);

/// A run of triangles that are drawn together.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Piece {
    name: Name,
    is_double_sided: bool,
}

#[wasm_bindgen]
impl Source {
    /// Takes triangles that run counter-clockwise seen from the front, with one attribute each, or none for all 0.
    ///
    /// `positions` has x, y and z for each vertex. With no `indices`, every three vertices are a triangle.
    #[wasm_bindgen(js_name = fromTriangles)]
    pub fn from_triangles(
        positions: &[f32],
        indices: Option<Vec<u32>>,
        attributes: Option<Vec<u16>>,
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

    /// Takes the corners of triangles, and the runs of them that are drawn together.
    #[wasm_bindgen(js_name = fromPieces)]
    pub fn from_pieces(corners: &[f32], pieces: JsValue) -> Result<Source> {
        let pieces: Vec<Piece> = serde_wasm_bindgen::from_value(pieces)?;
        let each_triangle =
            || pieces.iter().zip(0..).flat_map(|entry @ (piece, _)| repeat_n(entry, piece.name.triangles));
        let attributes: Vec<u16> = each_triangle().map(|(piece, _)| piece.name.attribute.unwrap_or(0)).collect();
        let labels = Labels {
            names: pieces.iter().map(|piece| piece.name.clone()).collect(),
            name_indices: each_triangle().map(|(_, index)| index).collect(),
            is_double_sided: each_triangle().map(|(piece, _)| piece.is_double_sided).collect(),
            has_stray_wii_names: false,
        };
        Ok(Self(labels.given_to(kcol::Source::from_triangles(js::rows("corners", corners)?, &attributes)?)?))
    }

    /// Each pair of a group and a material.
    pub fn names(&self) -> Array {
        array(self.0.names().iter().map(describe_name))
    }

    /// The triangles of the names for which `wanted` has a 1.
    pub fn select(&self, wanted: &[u8]) -> Result<Source> {
        let mut wanted = wanted.iter();
        Ok(Self(self.0.select(|_| wanted.next() == Some(&1))?))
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

pub fn describe_name(name: &Name) -> JsValue {
    object! { group: &name.group, material: &name.material }
}
