//! Hits, touches and slides as the fields of the classes in `_results.py`.

use std::sync::Arc;

use kcol::world::Part;
use kcol::{Hit, Slide, Touch};
use pyo3::prelude::*;

use crate::Any;
use crate::arrays::{NO_POINT, array, prism_or_none};
use crate::fields::{Field, Fields};
use crate::ids::object_number;
use crate::lists::Lists;

/// What an answer is with: a triangle of a mesh, or a part of a world.
pub trait With: Copy + Into<Part> + Send + Sync + 'static {}

impl<P: Copy + Into<Part> + Send + Sync + 'static> With for P {}

/// A hit or a touch.
pub trait Answer: Copy + Send + Sync + 'static {
    /// A field of the answers that `answer` gives by index.
    fn field<'py>(field: Field<'_, 'py>, answer: impl Fn(usize) -> Option<Self> + Sync) -> PyResult<Any<'py>>;
}

impl<P: With> Answer for Hit<P> {
    fn field<'py>(field: Field<'_, 'py>, hit: impl Fn(usize) -> Option<Self> + Sync) -> PyResult<Any<'py>> {
        match field.name {
            "t" => field.array(|index| hit(index).map_or(f32::NAN, |hit| hit.t)),
            "distance" => field.array(|index| hit(index).map_or(f32::NAN, |hit| hit.distance)),
            "point" => field.array(|index| hit(index).map_or(NO_POINT, |hit| hit.point)),
            "normal" => field.array(|index| hit(index).map_or(NO_POINT, |hit| hit.normal)),
            _ => part_field(field, |index| Some(hit(index)?.with.into())),
        }
    }
}

impl<P: With> Answer for Touch<P> {
    fn field<'py>(field: Field<'_, 'py>, touch: impl Fn(usize) -> Option<Self> + Sync) -> PyResult<Any<'py>> {
        match field.name {
            "depth" => field.array(|index| touch(index).map_or(f32::NAN, |touch| touch.depth)),
            "distance" => field.array(|index| touch(index).map_or(f32::NAN, |touch| touch.distance())),
            "point" => field.array(|index| touch(index).map_or(NO_POINT, |touch| touch.point)),
            "normal" => field.array(|index| touch(index).map_or(NO_POINT, |touch| touch.normal)),
            "hitbox" => field.array(|index| touch(index).map_or(0, |touch| touch.hitbox)),
            _ => part_field(field, |index| Some(touch(index)?.with.into())),
        }
    }
}

fn part_field<'py>(field: Field<'_, 'py>, part: impl Fn(usize) -> Option<Part> + Sync) -> PyResult<Any<'py>> {
    match field.name {
        "prism" => field.array(|index| prism_or_none(part(index).and_then(|part| part.prism()))),
        "attribute" => field.array(|index| part(index).and_then(|part| part.attribute()).unwrap_or(0)),
        "object" => field.array(|index| part(index).and_then(|part| part.object()).map_or(0, object_number)),
        "body" => field.array(|index| part(index).and_then(|part| part.body()).map_or(0, u64::from)),
        "body_hitbox" => {
            field.array(|index| if let Some(Part::Body { hitbox, .. }) = part(index) { hitbox } else { 0 })
        }
        _ => field.unknown(),
    }
}

/// The fields of `Hits` or `Touches`, which have one answer or none for each query.
pub fn each<A: Answer>(shape: &[usize], answers: Vec<Option<A>>) -> Fields {
    Fields::new(shape, move |field| A::field(field, |index| answers[index]))
}

/// The fields of `AllHits` or `AllTouches`, which have a list for each query.
pub fn lists<A: Answer>(shape: &[usize], Lists { offsets, all }: Lists<A>) -> Fields {
    Fields::new(shape, move |field| match field.name {
        "offsets" => array(field.py, &[offsets.len()], |index| offsets[index] as isize),
        _ => A::field(Field { shape: &[all.len()], ..field }, |index| Some(all[index])),
    })
}

/// The fields of `Slides`.
pub fn slides<P: With>(shape: &[usize], slides: Vec<Slide<P>>) -> Fields {
    let slides = Arc::new(slides);
    Fields::new(shape, move |field| {
        let slides = Arc::clone(&slides);
        match field.name {
            "floor" => field.nested(move |field| Touch::field(field, |index| slides[index].floor)),
            "wall" => field.nested(move |field| Touch::field(field, |index| slides[index].wall)),
            "position" => field.array(|index| slides[index].position),
            "grounded" => field.array(|index| slides[index].grounded),
            "types" => field.array(|index| slides[index].types.0),
            "squeezed" => field.array(|index| slides[index].squeezed),
            "stopped_short" => field.array(|index| slides[index].stopped_short),
            _ => field.unknown(),
        }
    })
}
