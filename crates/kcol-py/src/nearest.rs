//! Nearest points.

use pyo3::prelude::*;

use crate::arrays::{Array, Column, Masks, Points, prism_or_none, rows, rows_exact};
use crate::error::Result;
use crate::mesh::Mesh;
use crate::threads::{Executor, MIN_CASTS_FOR_POOL, MIN_SPHERES_FOR_POOL};

#[derive(IntoPyObject)]
pub struct Nearest {
    prism: Column<i32>,
    point: Points,
    distance: Column<f32>,
}

#[pyfunction]
pub fn nearest(py: Python<'_>, mesh: &Mesh, points: Array<'_, f32>, masks: Array<'_, u32>) -> Result<Nearest> {
    let points: &[[f32; 3]] = rows(&points)?;
    let masks = Masks::new(points.len(), &masks)?;
    let executor = Executor::of(points.len(), MIN_CASTS_FOR_POOL);
    executor.run(py, || {
        let found = executor.map(points.len(), |index| mesh.default.nearest(points[index], masks.of(index)))?;
        Ok(Nearest {
            prism: Column::of(&found, |nearest| prism_or_none(nearest.map(|nearest| nearest.prism))),
            point: Points::of(&found, |nearest| nearest.map(|nearest| nearest.point)),
            distance: Column::of(&found, |nearest| nearest.map_or(f32::NAN, |nearest| nearest.distance)),
        })
    })?
}

#[pyfunction]
pub fn nearest_on(py: Python<'_>, mesh: &Mesh, prisms: Array<'_, u32>, points: Array<'_, f32>) -> Result<Points> {
    let points: &[[f32; 3]] = rows(&points)?;
    let prisms: &[u32] = rows_exact(points.len(), &prisms)?;
    let executor = Executor::of(points.len(), MIN_SPHERES_FOR_POOL);
    executor.run(py, || {
        let found = executor.map(points.len(), |index| mesh.default.nearest_on(prisms[index], points[index]))?;
        Ok(Points::of(found, |point| point))
    })?
}
