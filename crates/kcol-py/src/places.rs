//! Queries about shapes that stand still: what they overlap, what is nearest, and where they come free.

use kcol::Cast;
use numpy::prelude::*;
use pyo3::prelude::*;

use crate::arguments::{Rows, broadcast, common_shape, read_lengths};
use crate::arrays::{Array, NO_POINT, array, rows};
use crate::casts::SPHERES;
use crate::error::Result;
use crate::fields::Fields;
use crate::lists::Lists;
use crate::mesh::Mesh;
use crate::queries::{Queries, ShapesArgument};
use crate::scene::{Scene, with_scene};
use crate::threads::{Executor, MIN_CASTS_FOR_POOL, MIN_SPHERES_FOR_POOL};
use crate::{Any, answers};

const POINTS: ShapesArgument = ("points", &[3, 4, 7]);

#[pyfunction]
pub fn overlaps<'py>(
    scene: Scene<'py>,
    spheres: &Any<'py>,
    mask: Option<&Any<'py>>,
    targets: Option<&Any<'py>>,
) -> Result<Fields> {
    let queries = Queries::read(SPHERES, spheres, mask, targets, &[])?;
    let (count, query) = (queries.count(), queries.each()?);
    let executor = Executor::of(count, MIN_CASTS_FOR_POOL);
    with_scene!(scene => {
        let overlaps = |index, touches: &mut _| {
            let (shape, filter) = query(index);
            scene.overlaps(shape, filter, touches);
        };
        Ok(answers::lists(&queries.shape, executor.run(queries.py, || Lists::of_each(executor, count, overlaps))??))
    })
}

#[pyfunction]
pub fn push_out<'py>(
    scene: Scene<'py>,
    spheres: &Any<'py>,
    mask: Option<&Any<'py>>,
    targets: Option<&Any<'py>>,
) -> Result<Fields> {
    let queries = Queries::read(SPHERES, spheres, mask, targets, &[])?;
    let query = queries.each()?;
    let stay = |index| {
        let (shape, filter) = query(index);
        Cast::sweep(shape, shape.center()).filter(filter)
    };
    with_scene!(scene => Ok(answers::slides(&queries.shape, answer_each(&queries, |index| scene.slide(stay(index)))?)))
}

#[pyfunction]
pub fn nearest<'py>(
    scene: Scene<'py>,
    points: &Any<'py>,
    limit: Option<&Any<'py>>,
    mask: Option<&Any<'py>>,
    targets: Option<&Any<'py>>,
) -> Result<Fields> {
    let limits = limit.map(|given| read_lengths("limit", given)).transpose()?;
    let others = [("limit", limits.as_ref().map(|limits| limits.shape()))];
    let queries = Queries::read(POINTS, points, mask, targets, &others)?;
    let limits = limits.map(|limits| broadcast(&limits, &queries.shape)).transpose()?;
    let limits: Option<&[f32]> = limits.as_ref().map(rows).transpose()?;
    let query = queries.each()?;
    with_scene!(scene => {
        let nearest = |index| {
            let (shape, filter) = query(index);
            scene.nearest_within(shape, limits.map_or(f32::INFINITY, |limits| limits[index]), filter)
        };
        Ok(answers::each(&queries.shape, answer_each(&queries, nearest)?))
    })
}

fn answer_each<T: Send>(queries: &Queries<'_>, answer: impl Fn(usize) -> T + Send + Sync) -> Result<Vec<T>> {
    let count = queries.count();
    let executor = Executor::of(count, MIN_CASTS_FOR_POOL);
    Ok(executor.run(queries.py, || executor.map(count, answer))??)
}

#[pyfunction]
pub fn nearest_on<'py>(mesh: &Mesh, prisms: Array<'py, u32>, points: &Any<'py>) -> Result<Any<'py>> {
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
