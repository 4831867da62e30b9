//! A course as the viewer draws it.

use std::path::Path;

use kcol::author::{self, Kmp};
use kcol::{Cast, Face, Hit, Mask, Mesh};
use kcol_map::Palette;
use wasm_bindgen::prelude::*;

use super::probe::GameRules;
use crate::js::{self, Result, array, object};
use crate::mesh;
use crate::source::Source;

/// An open course.
#[wasm_bindgen]
pub struct Course {
    pub(super) source: kcol::Source,
    pub(super) mesh: Mesh,
    /// It is prepared when the probe first needs it, since for a model that takes a build.
    pub(super) game: Option<GameRules>,
    /// A KMP that the user gave, which comes before one in the archive.
    pub(super) kmp: Option<Kmp>,
    palette: Palette,
}

#[wasm_bindgen]
impl Course {
    /// Prepares `source`.
    #[wasm_bindgen(constructor)]
    pub fn new(source: &Source) -> Course {
        let mesh = Mesh::new(&source.0);
        let palette = Palette::new(&mesh, source.0.has_wii_types());
        Self { source: source.0.clone(), mesh, game: None, kmp: None, palette }
    }

    /// Takes the KMP file `name` in place of the course's own.
    #[wasm_bindgen(js_name = setKmp)]
    pub fn set_kmp(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.kmp = Some(Kmp::from_bytes(bytes).map_err(|error| error.in_file(Path::new(name)))?);
        Ok(())
    }

    /// Its faces, their colours and its header.
    #[wasm_bindgen(unchecked_return_type = "CourseData")]
    pub fn describe(&self) -> JsValue {
        let faces: Vec<Face> = self.mesh.faces().collect();
        let entries = faces.iter().map(|face| self.palette.entry_of(face.attribute, face.normal) as u8);
        let types = author::count_types(&self.source);
        let legend = self.palette.legend_entries().into_iter();
        object! {
            dialect: self.source.dialect().map(|dialect| dialect.to_string()),
            prismCount: self.source.prism_count(),
            sphereRadius: self.source.sphere_radius().filter(|&radius| radius > 0.0),
            types: self.source.has_wii_types().then(|| serde_wasm_bindgen::to_value(&types).unwrap_or_default()),
            legend: array(legend.map(|(color, label)| object! { color: array(color), label: label })),
            faces: mesh::faces(&faces),
            entries: entries.collect::<Vec<_>>(),
        }
    }

    /// The first face that can be seen along `segment`, which is two points. `hidden` has entries of the legend.
    #[wasm_bindgen(unchecked_return_type = "Picked | undefined")]
    pub fn pick(&self, segment: &[f32], hidden: &[u8], shows_backs: bool) -> Result<JsValue> {
        let ends: &[[f32; 3]] = js::exact_rows("segment", segment, 2)?;
        let normal = |hit: &Hit| self.mesh.face(hit.prism).map_or(hit.normal, |face| face.normal);
        let is_shown = |hit: &Hit| !hidden.contains(&(self.palette.entry_of(hit.attribute, normal(hit)) as u8));
        let ray = Cast::ray(ends[0], ends[1]).mask(Mask::ALL);
        let hit = self.mesh.cast_where(if shows_backs { ray.two_sided() } else { ray }, is_shown);
        Ok(hit.map(|hit| object! { prism: hit.prism, point: array(hit.point), normal: array(normal(&hit)) }).into())
    }
}

impl Course {
    /// The KMP that the user gave, or else its own if that can be read.
    pub(super) fn usable_kmp(&self) -> Option<Kmp> {
        self.kmp.clone().or_else(|| self.source.kmp().ok()?)
    }
}
