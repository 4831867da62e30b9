//! Batches of casts and slides: reading their arguments, and laying out their answers.

use js_sys::Object;
use kcol::{Cast, Hit, Slide, Sphere, Touch};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::js::{self, Result, object};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct CastOptions {
    mask: Option<kcol::Mask>,
    two_sided: Option<bool>,
}

pub fn read(spheres: &[f32], targets: &[f32], options: Option<Object>) -> Result<Vec<Cast>> {
    let CastOptions { mask, two_sided } = js::options(options)?;
    let spheres: &[Sphere] = js::rows("spheres", spheres)?;
    let targets: &[[f32; 3]] = js::exact_rows("targets", targets, spheres.len())?;
    let cast = |(&sphere, &target)| {
        let cast = Cast::sweep(sphere, target);
        let cast = mask.map_or(cast, |mask| cast.mask(mask));
        if two_sided == Some(true) { cast.two_sided() } else { cast }
    };
    Ok(spheres.iter().zip(targets).map(cast).collect())
}

pub fn hits(hits: &[Option<Hit>]) -> JsValue {
    let hits = || hits.iter();
    object! {
        found: hits().map(|hit| u8::from(hit.is_some())).collect::<Vec<_>>(),
        prisms: hits().map(|hit| hit.map_or(-1, |hit| hit.prism.cast_signed())).collect::<Vec<_>>(),
        t: hits().map(|hit| hit.map_or(f32::NAN, |hit| hit.t)).collect::<Vec<_>>(),
        points: hits().flat_map(|hit| hit.map_or([f32::NAN; 3], |hit| hit.point)).collect::<Vec<_>>(),
        normals: hits().flat_map(|hit| hit.map_or([f32::NAN; 3], |hit| hit.normal)).collect::<Vec<_>>(),
        attributes: hits().map(|hit| hit.map_or(0, |hit| hit.attribute)).collect::<Vec<_>>(),
    }
}

fn touches(touches: impl Iterator<Item = Option<Touch>> + Clone) -> JsValue {
    let touches = || touches.clone();
    object! {
        found: touches().map(|touch| u8::from(touch.is_some())).collect::<Vec<_>>(),
        prisms: touches().map(|touch| touch.map_or(-1, |touch| touch.prism.cast_signed())).collect::<Vec<_>>(),
        depths: touches().map(|touch| touch.map_or(f32::NAN, |touch| touch.depth)).collect::<Vec<_>>(),
        points: touches().flat_map(|touch| touch.map_or([f32::NAN; 3], |touch| touch.point)).collect::<Vec<_>>(),
        normals: touches().flat_map(|touch| touch.map_or([f32::NAN; 3], |touch| touch.normal)).collect::<Vec<_>>(),
        attributes: touches().map(|touch| touch.map_or(0, |touch| touch.attribute)).collect::<Vec<_>>(),
    }
}

pub fn slides(slides: &[Slide]) -> JsValue {
    object! {
        positions: slides.iter().flat_map(|slide| slide.position).collect::<Vec<_>>(),
        grounded: slides.iter().map(|slide| u8::from(slide.grounded)).collect::<Vec<_>>(),
        floors: touches(slides.iter().map(|slide| slide.floor)),
        walls: touches(slides.iter().map(|slide| slide.wall)),
        types: slides.iter().map(|slide| slide.types.0).collect::<Vec<_>>(),
        squeezed: slides.iter().map(|slide| u8::from(slide.squeezed)).collect::<Vec<_>>(),
        stoppedShort: slides.iter().map(|slide| u8::from(slide.stopped_short)).collect::<Vec<_>>(),
    }
}
