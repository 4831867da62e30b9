//! Meshes under the default rules, and their batches.

use std::sync::Arc;

use js_sys::Object;
use kcol::{Face, Mask, Settings, Surfaces};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::casts;
use crate::contacts::Request;
use crate::js::{self, Result, object};
use crate::source::{Source, describe_name};

/// Triangles prepared for queries. Worlds and objects share it.
#[wasm_bindgen]
pub struct Mesh(pub(crate) Arc<kcol::Mesh>);

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct MeshOptions {
    thickness: Option<f32>,
    two_sided: Option<bool>,
    up: Option<[f32; 3]>,
    max_slope: Option<f32>,
    solid: Option<Mask>,
    one_way: Option<Mask>,
}

impl MeshOptions {
    fn settings(&self, own: Surfaces) -> Settings {
        let floors = self.max_slope.map(|degrees| Surfaces::by_slope([0.0, 1.0, 0.0], degrees));
        let floors = self.up.map(|up| floors.unwrap_or_default().with_up(up)).or(floors).unwrap_or(own);
        let surfaces = floors.with_solid(self.solid.unwrap_or(own.solid()));
        let mut settings = Settings::default();
        settings.surfaces = Some(surfaces.with_one_way(self.one_way.unwrap_or(own.one_way())));
        settings.thickness = self.thickness;
        settings.two_sided = self.two_sided;
        settings
    }
}

#[wasm_bindgen]
impl Mesh {
    /// Prepares `source`.
    #[wasm_bindgen(constructor)]
    pub fn new(source: &Source, options: Option<Object>) -> Result<Mesh> {
        let settings = js::options::<MeshOptions>(options)?.settings(source.0.surfaces());
        Ok(Self(kcol::Mesh::with_settings(&source.0, &settings)?.into()))
    }

    /// A closed box around the origin.
    pub fn cuboid(x: f32, y: f32, z: f32) -> Result<Mesh> {
        Ok(Self(kcol::Mesh::cuboid([x, y, z])?.into()))
    }

    /// A copy with no solid type.
    #[wasm_bindgen(js_name = toZone)]
    pub fn to_zone(&self) -> Mesh {
        Self(kcol::Mesh::clone(&self.0).into_zone().into())
    }

    /// The group and the material of a prism, or null.
    #[wasm_bindgen(js_name = nameOf)]
    pub fn name_of(&self, prism: u32) -> JsValue {
        self.0.name_of(prism).map_or(JsValue::NULL, describe_name)
    }

    /// Every triangle that is not degenerate.
    pub fn faces(&self) -> JsValue {
        faces(&self.0.faces().collect::<Vec<_>>())
    }

    /// What each sphere touches.
    pub fn contacts(&self, spheres: &[f32], options: Option<Object>) -> Result<JsValue> {
        let request = Request::read(spheres, options)?;
        let answers = request.answer(self.0.as_ref())?;
        Ok(answers.into_js(request.wants_pushes.then(|| request.pushes(&self.0).flatten().collect())))
    }

    /// The first hit of each sphere on its way to its target.
    #[wasm_bindgen(js_name = castBatch)]
    pub fn cast_batch(&self, spheres: &[f32], targets: &[f32], options: Option<Object>) -> Result<JsValue> {
        let casts = casts::read(spheres, targets, options)?;
        let mut hits = Vec::new();
        // The answers are the same either way. The code for packets of rays is left out of a game's download.
        if cfg!(feature = "full") {
            self.0.cast_batch(&casts, &mut hits);
        } else {
            hits.extend(casts.iter().map(|&cast| self.0.cast(cast)));
        }
        Ok(casts::hits(&hits))
    }

    /// The slide of each sphere towards its target.
    #[wasm_bindgen(js_name = slideBatch)]
    pub fn slide_batch(&self, spheres: &[f32], targets: &[f32], options: Option<Object>) -> Result<JsValue> {
        let mut slides = Vec::new();
        self.0.slide_batch(&casts::read(spheres, targets, options)?, &mut slides);
        Ok(casts::slides(&slides))
    }
}

/// The bits of a mask that is given by names.
#[wasm_bindgen(js_name = parseMask)]
pub fn parse_mask(names: &str) -> Result<u32> {
    Ok(names.parse::<Mask>()?.0)
}

pub fn faces(faces: &[Face]) -> JsValue {
    object! {
        prisms: faces.iter().map(|face| face.prism).collect::<Vec<_>>(),
        corners: faces.iter().flat_map(|face| face.corners).flatten().collect::<Vec<_>>(),
        normals: faces.iter().flat_map(|face| face.normal).collect::<Vec<_>>(),
        attributes: faces.iter().map(|face| face.attribute).collect::<Vec<_>>(),
    }
}
