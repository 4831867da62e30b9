//! Meshes under the two rule sets.

use js_sys::Object;
use kcol::{Contacts, Face, GameCache, Settings, Sphere};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::casts;
use crate::contacts::{Answers, Request};
use crate::js::{self, Result, object};
use crate::source::Source;

/// Triangles prepared for queries under the default rules. It never changes.
#[wasm_bindgen]
pub struct Mesh(kcol::Mesh);

#[derive(Default, Deserialize)]
struct MeshOptions {
    thickness: Option<f32>,
}

#[wasm_bindgen]
impl Mesh {
    /// Prepares `source`, which can then be freed.
    #[wasm_bindgen(constructor)]
    pub fn new(
        source: &Source,
        #[wasm_bindgen(unchecked_optional_param_type = "MeshOptions")] options: Option<Object>,
    ) -> Result<Mesh> {
        let mut settings = Settings::default();
        settings.thickness = js::options::<MeshOptions>(options)?.thickness;
        Ok(Self(kcol::Mesh::with_settings(&source.0, &settings)?))
    }

    /// Every triangle that is not degenerate, ready to draw.
    #[wasm_bindgen(unchecked_return_type = "Faces")]
    pub fn faces(&self) -> JsValue {
        faces(&self.0.faces().collect::<Vec<_>>())
    }

    /// What each sphere touches. `spheres` has x, y, z and the radius of each.
    #[wasm_bindgen(unchecked_return_type = "Contacts")]
    pub fn contacts(
        &self,
        spheres: &[f32],
        #[wasm_bindgen(unchecked_optional_param_type = "ContactOptions")] options: Option<Object>,
    ) -> Result<JsValue> {
        let request = Request::read(spheres, options)?;
        let pushes = request.wants_pushes.then(|| request.pushes(&self.0).flatten().collect());
        Ok(request.answer(&self.0).into_js(pushes))
    }

    /// The first hit of each sphere on its way to its target. A sphere of radius 0 is a ray.
    ///
    /// With no mask, it hits only solid types.
    #[wasm_bindgen(unchecked_return_type = "Hits")]
    pub fn cast(
        &self,
        spheres: &[f32],
        targets: &[f32],
        #[wasm_bindgen(unchecked_optional_param_type = "CastOptions")] options: Option<Object>,
    ) -> Result<JsValue> {
        let mut hits = Vec::new();
        self.0.cast_batch(&casts::read(spheres, targets, options)?, &mut hits);
        Ok(casts::hits(&hits))
    }

    /// Moves each sphere as near to its target as it can get by sliding along what it hits.
    ///
    /// It first leaves anything that it overlaps. Only solid types stop it.
    #[wasm_bindgen(unchecked_return_type = "Slides")]
    pub fn slide(
        &self,
        spheres: &[f32],
        targets: &[f32],
        #[wasm_bindgen(unchecked_optional_param_type = "CastOptions")] options: Option<Object>,
    ) -> Result<JsValue> {
        let mut slides = Vec::new();
        self.0.slide_batch(&casts::read(spheres, targets, options)?, &mut slides);
        Ok(casts::slides(&slides))
    }
}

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

    /// What each sphere touches. `spheres` has x, y, z and the radius of each.
    #[wasm_bindgen(unchecked_return_type = "GameContacts")]
    pub fn contacts(
        &self,
        spheres: &[f32],
        #[wasm_bindgen(unchecked_optional_param_type = "GameContactOptions")] options: Option<Object>,
    ) -> Result<JsValue> {
        let request = Request::read(spheres, options)?;
        let answers = match &request.bounds {
            Some(bounds) => self.answer_through_cache(&request, bounds)?,
            None => request.answer(&self.0),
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
            answers.extend(&contacts);
        }
        Ok(answers)
    }
}

pub fn faces(faces: &[Face]) -> JsValue {
    object! {
        prisms: faces.iter().map(|face| face.prism).collect::<Vec<_>>(),
        corners: faces.iter().flat_map(|face| face.corners).flatten().collect::<Vec<_>>(),
        normals: faces.iter().flat_map(|face| face.normal).collect::<Vec<_>>(),
        attributes: faces.iter().map(|face| face.attribute).collect::<Vec<_>>(),
    }
}
