//! Nearest points.

use kcol::Filter;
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
pub fn nearest(mesh: &Mesh, points: &Bound<'_, PyAny>, mask: Option<&Bound<'_, PyAny>>) -> Result<Fields> {
    let py = points.py();
    let (points, masks) = (Rows::<3>::read("points", points)?, mask.map(Masks::read).transpose()?);
    let shape = common_shape(py, &[("points", Some(points.shape())), ("mask", masks.as_ref().and_then(Masks::shape))])?;
    let (points, masks) = (points.broadcast(py, &shape)?, masks.map(|masks| masks.broadcast(&shape)).transpose()?);
    let (points, masks) = (points.rows::<[f32; 3]>()?, masks.as_ref().map(Masks::as_slice).transpose()?);
    let executor = Executor::of(points.len(), MIN_CASTS_FOR_POOL);
    let filter = |index: usize| masks.map_or(Filter::SOLID, |masks| masks.of(index).into());
    let nearest = |index: usize| mesh.default.nearest(points[index], filter(index));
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
