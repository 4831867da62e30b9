//! Nearest points.

use pyo3::prelude::*;

use crate::arrays::{Array, Column, Masks, Points, exactly, prism_or_none, rows};
use crate::error::Result;
use crate::mesh::Mesh;
use crate::threads::{MANY_CASTS, MANY_SPHERES, Place};

#[derive(IntoPyObject)]
pub struct Nearest {
    prism: Column<i32>,
    point: Points,
    distance: Column<f32>,
}

#[pyfunction]
pub fn nearest(py: Python<'_>, mesh: &Mesh, points: Array<'_, f32>, masks: Array<'_, u32>) -> Result<Nearest> {
    let points: &[[f32; 3]] = rows(&points)?;
    let (masks, place) = (Masks::new(points.len(), &masks)?, Place::of(points.len(), MANY_CASTS));
    Ok(place.run(py, || {
        let found = place.map(points.len(), |index| mesh.default.nearest(points[index], masks.of(index)));
        Nearest {
            prism: Column::of(&found, |nearest| prism_or_none(nearest.map(|nearest| nearest.prism))),
            point: Points::of(&found, |nearest| nearest.map(|nearest| nearest.point)),
            distance: Column::of(&found, |nearest| nearest.map_or(f32::NAN, |nearest| nearest.distance)),
        }
    })?)
}

#[pyfunction]
pub fn nearest_on(py: Python<'_>, mesh: &Mesh, prisms: Array<'_, u32>, points: Array<'_, f32>) -> Result<Points> {
    let points: &[[f32; 3]] = rows(&points)?;
    let (prisms, place): (&[u32], _) = (exactly(points.len(), &prisms)?, Place::of(points.len(), MANY_SPHERES));
    Ok(place.run(py, || {
        let found = place.map(points.len(), |index| mesh.default.nearest_on(prisms[index], points[index]));
        Points::of(found, |point| point)
    })?)
}
