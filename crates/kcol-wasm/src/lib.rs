//! kcol for JavaScript. The npm package in `web/kcol` exports all of this but the module `viewer`.
//!
//! Results are plain objects and typed arrays, copied out of WebAssembly's memory. `types.d.ts` declares them.

mod author;
mod casts;
mod contacts;
mod js;
mod mesh;
mod source;
mod viewer;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = include_str!("types.d.ts");

/// Without this, a panic reaches JavaScript as the one word "unreachable".
#[wasm_bindgen(start)]
fn throw_on_panic() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&format!("kcol {panic}; please report this"))));
}
