//! Nearest points.

use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arguments::{self, Floats, Masks};
use crate::arrays::{Array, NO_POINT, array, prism_or_none, rows, rows_exact};
use crate::error::Result;
use crate::imports::{Class, Import};
use crate::mesh::Mesh;
use crate::threads::{Executor, MIN_CASTS_FOR_POOL, MIN_SPHERES_FOR_POOL};

static CONVERTER: Import = Import::new("kcol._requests", "nearest");
static NEAREST: Class = Class::new("kcol", "Nearest");

#[pyfunction]
pub fn nearest<'py>(py: Python<'py>, mesh: &Mesh, arguments: &Bound<'py, PyTuple>) -> Result<Bound<'py, PyAny>> {
    let (masks, points) = arguments::read(arguments, &CONVERTER, |arguments| {
        let [points, mask] = arguments::unpack(arguments)?;
        let points = Floats::read_rows(&points, 3)?;
        Some((Masks::read(&mask, &points.shape)?, points))
    })?;
    let shape = &points.shape;
    let points: &[[f32; 3]] = points.rows();
    let masks = masks.as_slice();
    let executor = Executor::of(points.len(), MIN_CASTS_FOR_POOL);
    let nearest = |index: usize| mesh.default.nearest(points[index], masks.of(index));
    let found = executor.run(py, || executor.map(points.len(), nearest))??;
    let prism = array(py, shape, |index| prism_or_none(found[index].map(|nearest| nearest.prism)))?;
    let point = array(py, shape, |index| found[index].map_or(NO_POINT, |nearest| nearest.point))?;
    let distance = array(py, shape, |index| found[index].map_or(f32::NAN, |nearest| nearest.distance()))?;
    Ok(NEAREST.dataclass(py, &[prism, point, distance])?)
}

#[pyfunction]
pub fn nearest_on<'py>(mesh: &Mesh, prisms: Array<'py, u32>, points: Array<'py, f32>) -> Result<Bound<'py, PyAny>> {
    let py = points.py();
    let points: &[[f32; 3]] = rows(&points)?;
    let prisms: &[u32] = rows_exact(points.len(), &prisms)?;
    let executor = Executor::of(points.len(), MIN_SPHERES_FOR_POOL);
    let nearest = |index: usize| mesh.default.nearest_on(prisms[index], points[index]).unwrap_or(NO_POINT);
    let found = executor.run(py, || executor.map(points.len(), nearest))??;
    Ok(array(py, &[found.len()], |index| found[index])?)
}
