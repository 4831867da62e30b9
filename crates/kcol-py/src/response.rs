//! What each sphere's contacts add up to.

use kcol::{Contact, Response};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::arrays::{Array, Column, Points, prism_or_none, rows};
use crate::error::{Error, Result};
use crate::memory;
use crate::mesh::Mesh;

/// The arrays of a `kcol.Contacts`. They may be strided.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct ContactArrays<'py> {
    offsets: Array<'py, u32>,
    prism: PyReadonlyArray1<'py, u32>,
    depth: PyReadonlyArray1<'py, f32>,
    normal: PyReadonlyArray2<'py, f32>,
    attribute: PyReadonlyArray1<'py, u16>,
}

#[derive(IntoPyObject)]
pub struct Responses {
    push: Points,
    types: Column<u32>,
    floor: Deepest,
    wall: Deepest,
}

#[derive(IntoPyObject)]
struct Deepest {
    prism: Column<i32>,
    depth: Column<f32>,
    normal: Points,
    attribute: Column<u16>,
}

impl Deepest {
    fn of(responses: &[Response], pick: impl Fn(&Response) -> Option<Contact>) -> Self {
        let picked = || responses.iter().map(&pick);
        Self {
            prism: Column::of(picked(), |contact| prism_or_none(contact.map(|contact| contact.prism))),
            depth: Column::of(picked(), |contact| contact.map_or(f32::NAN, |contact| contact.depth)),
            normal: Points::of(picked(), |contact| Some(contact?.normal)),
            attribute: Column::of(picked(), |contact| contact.map_or(0, |contact| contact.attribute)),
        }
    }
}

#[pyfunction]
pub fn response(py: Python<'_>, mesh: &Mesh, contacts: ContactArrays<'_>) -> Result<Responses> {
    let offsets: &[u32] = rows(&contacts.offsets)?;
    let prism = contacts.prism.as_array();
    let depth = contacts.depth.as_array();
    let normal = contacts.normal.as_array();
    let attribute = contacts.attribute.as_array();
    let count = prism.len();
    let offsets_match = offsets.is_sorted() && offsets.last().is_some_and(|&end| end as usize == count);
    if !offsets_match || (depth.len(), normal.dim(), attribute.len()) != (count, (count, 3), count) {
        return Err(Error::value("the arrays of these contacts do not match; give what Mesh.contacts returned"));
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
            responses.push(mesh.default.response(&scratch));
        }
        Ok(Responses {
            push: Points::of(&responses, |response| Some(response.push)),
            types: Column::of(&responses, |response| response.types.0),
            floor: Deepest::of(&responses, |response| response.floor),
            wall: Deepest::of(&responses, |response| response.wall),
        })
    })
}
