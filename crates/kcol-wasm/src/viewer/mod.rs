//! What only the viewer needs. The npm package does not export it, so it can change with the page.

mod author;
mod course;
mod probe;
mod race;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = include_str!("types.d.ts");
