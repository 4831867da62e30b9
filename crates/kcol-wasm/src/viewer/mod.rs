//! What only the viewer needs. The npm package does not export it, so it can change with the page.

mod build;
mod check;
mod course;
mod kmp;
mod probe;
mod race;
mod track;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = include_str!("types.d.ts");
