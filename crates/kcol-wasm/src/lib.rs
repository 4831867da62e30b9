//! The WebAssembly half of the npm package in `web/kcol`, whose TypeScript checks every argument first.
//!
//! Batches and reports are plain objects and typed arrays. The calls of a frame loop pass numbers through shared memory
//! instead, as `arguments` and `answer` lay them out, so that they make no garbage.

mod answer;
mod arguments;
#[cfg(feature = "full")]
mod author;
mod casts;
mod character;
mod contacts;
#[cfg(feature = "full")]
mod game_mesh;
mod js;
mod mesh;
#[cfg(feature = "full")]
mod open;
mod scene;
mod source;
#[cfg(feature = "full")]
mod viewer;
mod world;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = include_str!("types.d.ts");

/// Without this, a panic reaches JavaScript as the one word "unreachable".
#[wasm_bindgen(start)]
fn throw_on_panic() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&format!("kcol {panic}; please report this"))));
}
