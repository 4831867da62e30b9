//! What each sphere's contacts add up to.

use std::sync::Arc;

use kcol::{AnyMesh, Contact, Response};
use pyo3::prelude::*;

use crate::Any;
use crate::arrays::{NO_POINT, prism_or_none};
use crate::contacts::ContactFields;
use crate::error::Result;
use crate::fields::{Field, Fields};
use crate::memory::{self, TryVec};
use crate::mesh::Mesh;

#[pyfunction]
pub fn response(py: Python<'_>, mesh: &Mesh, contacts: &ContactFields) -> Result<Fields> {
    let (offsets, all) = contacts.lists();
    let mesh: &dyn AnyMesh = if contacts.game { mesh.game(py)?.as_ref() } else { mesh.default.as_ref() };
    let responses = py.detach(|| -> TryVec<Response> {
        let mut responses = memory::with_capacity(offsets.len() - 1)?;
        responses.extend(offsets.windows(2).map(|ends| mesh.response(&all[ends[0] as usize..ends[1] as usize])));
        Ok(responses)
    })?;
    let responses = Arc::new(responses);
    Ok(Fields::new(&contacts.shape, move |field| response_field(field, Arc::clone(&responses))))
}

fn response_field<'py>(field: Field<'_, 'py>, responses: Arc<Vec<Response>>) -> PyResult<Any<'py>> {
    match field.name {
        "push" => field.array(|index| responses[index].push),
        "types" => field.array(|index| responses[index].types.0),
        "floor" => field.nested(move |field| deepest_field(field, |index| responses[index].floor)),
        "wall" => field.nested(move |field| deepest_field(field, |index| responses[index].wall)),
        _ => field.unknown(),
    }
}

fn deepest_field<'py>(field: Field<'_, 'py>, contact: impl Fn(usize) -> Option<Contact> + Sync) -> PyResult<Any<'py>> {
    match field.name {
        "prism" => field.array(|index| prism_or_none(contact(index).map(|contact| contact.prism))),
        "depth" => field.array(|index| contact(index).map_or(f32::NAN, |contact| contact.depth)),
        "normal" => field.array(|index| contact(index).map_or(NO_POINT, |contact| contact.normal)),
        "attribute" => field.array(|index| contact(index).map_or(0, |contact| contact.attribute)),
        _ => field.unknown(),
    }
}
