//! Meshes under the game's rules.

use js_sys::Object;
use kcol::{Contacts, GameCache, Sphere};
use wasm_bindgen::prelude::*;

use crate::contacts::{Answers, Request};
use crate::js::{self, Result};
use crate::source::Source;

/// A KCL that answers as Mario Kart Wii does: the same prisms in the same order, with the same bits and faults.
#[wasm_bindgen]
pub struct GameMesh(kcol::GameMesh);

#[wasm_bindgen]
impl GameMesh {
    /// Prepares `source`, which can then be freed. A model is first built into a KCL.
    #[wasm_bindgen(constructor)]
    pub fn new(source: &Source) -> Result<GameMesh> {
        Ok(Self(kcol::GameMesh::new(&source.0)?))
    }

    /// What each sphere touches. `bounds` has the spheres that the game's cache is filled for.
    pub fn contacts(&self, spheres: &[f32], options: Option<Object>, bounds: Option<Vec<f32>>) -> Result<JsValue> {
        let request = Request::read(spheres, options)?;
        let answers = match &bounds {
            Some(bounds) => self.answer_through_cache(&request, bounds)?,
            None => request.answer(&self.0)?,
        };
        let pushes = answers.lists().flat_map(|contacts| self.0.response(contacts).push).collect();
        Ok(answers.into_js(Some(pushes)))
    }

    fn answer_through_cache(&self, request: &Request<'_>, bounds: &[f32]) -> Result<Answers> {
        let group_size = request.group_size.unwrap_or(request.spheres.len().max(1));
        let bounds: &[Sphere] = js::exact_rows("bounds", bounds, request.spheres.len().div_ceil(group_size))?;
        let mut cache = GameCache::new();
        let mut contacts = Contacts::new();
        let mut answers = Answers::new();
        for (group, &bound) in bounds.iter().enumerate() {
            self.0.fill_cache(&mut cache, bound, request.mask);
            self.0.group(request.batch(group * group_size, group_size), &cache, &mut contacts);
            answers.extend(&contacts)?;
        }
        Ok(answers)
    }
}
