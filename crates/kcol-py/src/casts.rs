//! Rays, sweeps and sliding.

use kcol::Cast;
use numpy::prelude::*;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::arguments::{Rows, broadcast, read_lengths};
use crate::arrays::{Array, array, rows};
use crate::error::Result;
use crate::fields::Fields;
use crate::lists::Lists;
use crate::memory;
use crate::queries::{Queries, ShapesArgument};
use crate::scene::{Scene, SharedScene, with_scene};
use crate::threads::{Executor, MIN_CASTS_FOR_POOL};
use crate::{Any, answers};

const START: ShapesArgument = ("start", &[3]);
pub const SPHERES: ShapesArgument = ("spheres", &[4, 7]);

type Optional<'py> = Option<Any<'py>>;

/// The arguments of `Scene.ray`, `Scene.sweep` and the like, after a flag that says whether the starts have a radius.
type Arguments<'py> =
    (bool, Any<'py>, Optional<'py>, Optional<'py>, Optional<'py>, Optional<'py>, Optional<'py>, Any<'py>);

/// Those arguments, broadcast to one shape.
struct Request<'py> {
    starts: Queries<'py>,
    /// End points, or directions.
    ends: Rows<'py, 3>,
    has_directions: bool,
    /// Without them, casts in a direction have no end.
    lengths: Option<Array<'py, f32>>,
    two_sided: bool,
}

impl<'py> Request<'py> {
    fn read((are_sweeps, starts, end, direction, length, mask, targets, two_sided): Arguments<'py>) -> Result<Self> {
        let (end_name, ends) = match (&end, &direction, &length) {
            (Some(end), None, None) => ("end", end),
            (None, Some(direction), _) => ("direction", direction),
            _ => Err(PyTypeError::new_err("give either an end, or a direction and optionally a length"))?,
        };
        let ends = Rows::read(end_name, ends)?;
        let lengths = length.map(|given| read_lengths("length", &given)).transpose()?;
        let others = [(end_name, Some(ends.shape())), ("length", lengths.as_ref().map(|lengths| lengths.shape()))];
        let argument = if are_sweeps { SPHERES } else { START };
        let starts = Queries::read(argument, &starts, mask.as_ref(), targets.as_ref(), &others)?;
        Ok(Self {
            ends: ends.broadcast(starts.py, &starts.shape)?,
            has_directions: direction.is_some(),
            lengths: lengths.map(|lengths| broadcast(&lengths, &starts.shape)).transpose()?,
            two_sided: two_sided.is_truthy()?,
            starts,
        })
    }

    /// An answer for each cast, from `alone` if there is only one, and otherwise from `batch`.
    fn answer<S: SharedScene, T: Send>(
        &self,
        scene: &S,
        alone: fn(&S, Cast) -> T,
        batch: fn(&S, &[Cast], &mut Vec<T>),
    ) -> Result<Vec<T>> {
        self.with_casts(|casts, _| {
            let mut answers = memory::with_capacity(casts.len())?;
            match *casts {
                [cast] => answers.push(alone(scene, cast)),
                _ => batch(scene, casts, &mut answers),
            }
            Ok(answers)
        })
    }

    /// Gives the casts to `work`, within the executor that suits their number.
    fn with_casts<T: Send>(&self, work: impl FnOnce(&[Cast], Executor) -> Result<T> + Send) -> Result<T> {
        let Self { has_directions, two_sided, .. } = *self;
        let start = self.starts.each()?;
        let ends: &[[f32; 3]] = self.ends.rows()?;
        let lengths: Option<&[f32]> = self.lengths.as_ref().map(rows).transpose()?;
        let cast = |index: usize| {
            let (shape, filter) = start(index);
            let cast = if has_directions {
                Cast::sweep_along(shape, ends[index], lengths.map_or(f32::INFINITY, |lengths| lengths[index]))
            } else {
                Cast::sweep(shape, ends[index])
            };
            if two_sided { cast.filter(filter).two_sided() } else { cast.filter(filter) }
        };
        let executor = Executor::of(ends.len(), MIN_CASTS_FOR_POOL);
        executor.run(self.starts.py, || work(&executor.map(ends.len(), cast)?, executor))?
    }
}

#[pyfunction]
pub fn cast(scene: Scene<'_>, arguments: Arguments<'_>) -> Result<Fields> {
    let request = Request::read(arguments)?;
    with_scene!(scene => {
        let hits = request.answer(scene, kcol::Scene::cast, kcol::Scene::cast_batch)?;
        Ok(answers::each(&request.starts.shape, hits))
    })
}

#[pyfunction]
pub fn is_blocked<'py>(scene: Scene<'py>, arguments: Arguments<'py>) -> Result<Any<'py>> {
    let request = Request::read(arguments)?;
    let blocked = with_scene!(scene => request.answer(scene, kcol::Scene::is_blocked, kcol::Scene::is_blocked_batch))?;
    Ok(array(request.starts.py, &request.starts.shape, |index| blocked[index])?)
}

#[pyfunction]
pub fn slide(scene: Scene<'_>, arguments: Arguments<'_>) -> Result<Fields> {
    let request = Request::read(arguments)?;
    with_scene!(scene => {
        let slides = request.answer(scene, kcol::Scene::slide, kcol::Scene::slide_batch)?;
        Ok(answers::slides(&request.starts.shape, slides))
    })
}

#[pyfunction]
pub fn cast_all(scene: Scene<'_>, arguments: Arguments<'_>) -> Result<Fields> {
    let request = Request::read(arguments)?;
    with_scene!(scene => {
        let hits = request.with_casts(|casts, executor| {
            Lists::of_each(executor, casts.len(), |index, hits| scene.cast_all(casts[index], hits))
        })?;
        Ok(answers::lists(&request.starts.shape, hits))
    })
}
