//! What each sphere's contacts add up to.

use kcol::{Contact, Response};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::arrays::{NO_POINT, prism_or_none};
use crate::error::{Error, Result};
use crate::fields::{Field, Fields};
use crate::memory;
use crate::mesh::Mesh;

/// The arrays of a `kcol.Contacts`. They may be strided.
#[derive(FromPyObject)]
pub struct ContactArrays<'py>(
    PyReadonlyArray1<'py, u32>,
    PyReadonlyArray1<'py, u32>,
    PyReadonlyArray1<'py, f32>,
    PyReadonlyArray2<'py, f32>,
    PyReadonlyArray1<'py, u16>,
);

#[pyfunction]
pub fn response(py: Python<'_>, mesh: &Mesh, shape: Vec<usize>, arrays: ContactArrays<'_>) -> Result<Fields> {
    let responses = add_up(py, &mesh.default, &arrays)?;
    if shape.iter().try_fold(1, |count: usize, &len| count.checked_mul(len)) != Some(responses.len()) {
        return Err(mismatch());
    }
    Ok(Fields::new(&shape, move |field| {
        if let Some(field) = field.within("floor") {
            return deepest(field, |index| responses[index].floor);
        }
        if let Some(field) = field.within("wall") {
            return deepest(field, |index| responses[index].wall);
        }
        match field.name {
            "push" => field.array(|index| responses[index].push),
            "types" => field.array(|index| responses[index].types.0),
            _ => field.unknown(),
        }
    }))
}

fn add_up(py: Python<'_>, mesh: &kcol::Mesh, arrays: &ContactArrays<'_>) -> Result<Vec<Response>> {
    let ContactArrays(offsets, prism, depth, normal, attribute) = arrays;
    let offsets = offsets.as_slice().map_err(|_| mismatch())?;
    let prism = prism.as_array();
    let depth = depth.as_array();
    let normal = normal.as_array();
    let attribute = attribute.as_array();
    let count = prism.len();
    let offsets_match = offsets.is_sorted() && offsets.last().is_some_and(|&end| end as usize == count);
    if !offsets_match || (depth.len(), normal.dim(), attribute.len()) != (count, (count, 3), count) {
        return Err(mismatch());
    }
    let contact = |row: u32| {
        let row = row as usize;
        let mut contact = Contact::default();
        contact.prism = prism[row];
        contact.depth = depth[row];
        contact.attribute = attribute[row];
        contact.normal = [0, 1, 2].map(|axis| normal[[row, axis]]);
        contact
    };
    py.detach(|| {
        let mut scratch = Vec::new();
        let mut responses = memory::with_capacity(offsets.len() - 1)?;
        for ends in offsets.windows(2) {
            memory::refill(&mut scratch, (ends[0]..ends[1]).map(contact))?;
            responses.push(mesh.response(&scratch));
        }
        Ok(responses)
    })
}

fn mismatch() -> Error {
    Error::value("the arrays of these contacts do not match; give what Mesh.contacts returned")
}

/// A field of `Deepest`.
fn deepest<'py>(
    field: Field<'_, 'py>,
    contact: impl Fn(usize) -> Option<Contact> + Sync,
) -> PyResult<Bound<'py, PyAny>> {
    match field.name {
        "prism" => field.array(|index| prism_or_none(contact(index).map(|contact| contact.prism))),
        "depth" => field.array(|index| contact(index).map_or(f32::NAN, |contact| contact.depth)),
        "normal" => field.array(|index| contact(index).map_or(NO_POINT, |contact| contact.normal)),
        "attribute" => field.array(|index| contact(index).map_or(0, |contact| contact.attribute)),
        _ => field.unknown(),
    }
}
