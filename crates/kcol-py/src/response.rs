//! What each sphere's contacts add up to.

use kcol::{Contact, Response};
use numpy::prelude::*;
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arguments;
use crate::arrays::{NO_POINT, array, prism_or_none};
use crate::error::{Error, Result};
use crate::imports::{Class, Import};
use crate::memory;
use crate::mesh::Mesh;

static CONVERTER: Import = Import::new("kcol._requests", "response");
static DEEPEST: Class = Class::new("kcol", "Deepest");
static RESPONSES: Class = Class::new("kcol", "Responses");

/// The arrays of a `kcol.Contacts`. They may be strided.
#[derive(FromPyObject)]
struct ContactArrays<'py>(
    PyReadonlyArray1<'py, u32>,
    PyReadonlyArray1<'py, u32>,
    PyReadonlyArray1<'py, f32>,
    PyReadonlyArray2<'py, f32>,
    PyReadonlyArray1<'py, u16>,
);

impl<'py> ContactArrays<'py> {
    fn read_plain(arrays: &Bound<'py, PyAny>) -> Option<Self> {
        let arrays: Self = arrays.extract().ok()?;
        let Self(offsets, prism, depth, normal, attribute) = &arrays;
        let all =
            [offsets.as_untyped(), prism.as_untyped(), depth.as_untyped(), normal.as_untyped(), attribute.as_untyped()];
        all.iter().all(|array| array.is_aligned()).then_some(arrays)
    }
}

#[pyfunction]
pub fn response<'py>(mesh: &Mesh, shape: Vec<usize>, arrays: &Bound<'py, PyTuple>) -> Result<Bound<'py, PyAny>> {
    let py = arrays.py();
    let responses = add_up(py, &mesh.default, &arguments::read(arrays, &CONVERTER, ContactArrays::read_plain)?)?;
    if shape.iter().try_fold(1, |count: usize, &len| count.checked_mul(len)) != Some(responses.len()) {
        return Err(mismatch());
    }
    let push = array(py, &shape, |index| responses[index].push)?;
    let types = array(py, &shape, |index| responses[index].types.0)?;
    let floor = deepest(py, &shape, |index| responses[index].floor)?;
    let wall = deepest(py, &shape, |index| responses[index].wall)?;
    Ok(RESPONSES.dataclass(py, &[push, types, floor, wall])?)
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

fn deepest<'py>(
    py: Python<'py>,
    shape: &[usize],
    contact: impl Fn(usize) -> Option<Contact> + Sync,
) -> PyResult<Bound<'py, PyAny>> {
    let prism = array(py, shape, |index| prism_or_none(contact(index).map(|contact| contact.prism)))?;
    let depth = array(py, shape, |index| contact(index).map_or(f32::NAN, |contact| contact.depth))?;
    let normal = array(py, shape, |index| contact(index).map_or(NO_POINT, |contact| contact.normal))?;
    let attribute = array(py, shape, |index| contact(index).map_or(0, |contact| contact.attribute))?;
    DEEPEST.dataclass(py, &[prism, depth, normal, attribute])
}
