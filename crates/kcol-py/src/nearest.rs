//! Nearest points.

use numpy::prelude::*;
use pyo3::prelude::*;

use crate::arguments::{Masks, Rows, broadcast, common_shape};
use crate::arrays::{Array, NO_POINT, array, rows};
use crate::casts::touch_field;
use crate::error::Result;
use crate::fields::Fields;
use crate::mesh::Mesh;
use crate::threads::{Executor, MIN_CASTS_FOR_POOL, MIN_SPHERES_FOR_POOL};

#[pyfunction]
pub fn nearest(mesh: &Mesh, points: &Bound<'_, PyAny>, mask: &Bound<'_, PyAny>) -> Result<Fields> {
    let py = points.py();
    let (points, masks) = (Rows::<3>::read("points", points)?, Masks::read(mask)?);
    let shape = common_shape(py, &[("points", Some(points.shape())), ("mask", masks.shape())])?;
    let (points, masks) = (points.broadcast(py, &shape)?, masks.broadcast(&shape)?);
    let (points, masks) = (points.rows::<[f32; 3]>()?, masks.as_slice()?);
    let executor = Executor::of(points.len(), MIN_CASTS_FOR_POOL);
    let nearest = |index: usize| mesh.default.nearest(points[index], masks.of(index));
    let found = executor.run(py, || executor.map(points.len(), nearest))??;
    Ok(Fields::new(&shape, move |field| touch_field(field, |index| found[index])))
}

#[pyfunction]
pub fn nearest_on<'py>(mesh: &Mesh, prisms: Array<'py, u32>, points: &Bound<'py, PyAny>) -> Result<Bound<'py, PyAny>> {
    let py = points.py();
    let points = Rows::<3>::read("points", points)?;
    let shape = common_shape(py, &[("prisms", Some(prisms.shape())), ("points", Some(points.shape()))])?;
    let (prisms, points) = (broadcast(&prisms, &shape)?, points.broadcast(py, &shape)?);
    let (prisms, points): (&[u32], &[[f32; 3]]) = (rows(&prisms)?, points.rows()?);
    let executor = Executor::of(points.len(), MIN_SPHERES_FOR_POOL);
    let nearest = |index: usize| mesh.default.nearest_on(prisms[index], points[index]).unwrap_or(NO_POINT);
    let found = executor.run(py, || executor.map(points.len(), nearest))??;
    Ok(array(py, &shape, |index| found[index])?)
}
