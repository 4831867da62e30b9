//! Rays, sweeps and sliding.

use std::sync::Arc;

use kcol::{Cast, Hit, Slide, Sphere, Touch};
use numpy::prelude::*;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::arguments::{Masks, Rows, broadcast, common_shape};
use crate::arrays::{Array, NO_POINT, Shape, array, prism_or_none, rows};
use crate::error::Result;
use crate::fields::{Field, Fields};
use crate::imports::Import;
use crate::lists::Lists;
use crate::memory;
use crate::mesh::Mesh;
use crate::threads::{Executor, MIN_CASTS_FOR_POOL};

/// How many casts make one task, when all their hits are wanted.
const CASTS_PER_TASK: usize = 64;

static LENGTHS: Import = Import::new("kcol._arguments", "lengths");

type Any<'py> = Bound<'py, PyAny>;

/// The arguments of `Mesh.ray`, `Mesh.sweep` and the like, after a flag that says whether the starts are spheres.
type Arguments<'py> =
    (bool, Any<'py>, Option<Any<'py>>, Option<Any<'py>>, Option<Any<'py>>, Option<Any<'py>>, Any<'py>);

enum Starts<'py> {
    Points(Rows<'py, 3>),
    Spheres(Rows<'py, 4>),
}

/// Those arguments, broadcast to one shape.
struct Request<'py> {
    py: Python<'py>,
    shape: Shape,
    starts: Starts<'py>,
    /// End points, or directions.
    ends: Rows<'py, 3>,
    has_directions: bool,
    /// Without them, casts in a direction have no end.
    lengths: Option<Array<'py, f32>>,
    masks: Option<Masks<Array<'py, u32>>>,
    two_sided: bool,
}

impl<'py> Request<'py> {
    fn read((are_spheres, starts, end, direction, length, mask, two_sided): Arguments<'py>) -> Result<Self> {
        let py = starts.py();
        let starts = match are_spheres {
            true => Starts::Spheres(Rows::read("spheres", &starts)?),
            false => Starts::Points(Rows::read("start", &starts)?),
        };
        let (end_name, ends) = match (&end, &direction, &length) {
            (Some(end), None, None) => ("end", end),
            (None, Some(direction), _) => ("direction", direction),
            _ => Err(PyTypeError::new_err("give either an end, or a direction and optionally a length"))?,
        };
        let ends = Rows::read(end_name, ends)?;
        let read_lengths = |given| -> PyResult<Array<'py, f32>> { LENGTHS.call(py, ("length", given))?.extract() };
        let lengths = length.map(read_lengths).transpose()?;
        let masks = mask.as_ref().map(Masks::read).transpose()?;
        let shapes = [
            match &starts {
                Starts::Spheres(spheres) => ("spheres", Some(spheres.shape())),
                Starts::Points(points) => ("start", Some(points.shape())),
            },
            (end_name, Some(ends.shape())),
            ("length", lengths.as_ref().map(|lengths| lengths.shape())),
            ("mask", masks.as_ref().and_then(Masks::shape)),
        ];
        let shape = common_shape(py, &shapes)?;
        Ok(Self {
            py,
            starts: match starts {
                Starts::Spheres(spheres) => Starts::Spheres(spheres.broadcast(py, &shape)?),
                Starts::Points(points) => Starts::Points(points.broadcast(py, &shape)?),
            },
            ends: ends.broadcast(py, &shape)?,
            has_directions: direction.is_some(),
            lengths: lengths.map(|lengths| broadcast(&lengths, &shape)).transpose()?,
            masks: masks.map(|masks| masks.broadcast(&shape)).transpose()?,
            two_sided: two_sided.is_truthy()?,
            shape,
        })
    }

    /// An answer for each cast, from `alone` if there is only one, and otherwise from `batch`.
    fn answer<T: Send>(
        &self,
        mesh: &kcol::Mesh,
        alone: fn(&kcol::Mesh, Cast) -> T,
        batch: fn(&kcol::Mesh, &[Cast], &mut Vec<T>),
    ) -> Result<Vec<T>> {
        self.with_casts(|casts, _| {
            let mut answers = memory::with_capacity(casts.len())?;
            match *casts {
                [cast] => answers.push(alone(mesh, cast)),
                _ => batch(mesh, casts, &mut answers),
            }
            Ok(answers)
        })
    }

    /// Gives the casts to `work`, within the executor that suits their number.
    fn with_casts<T: Send>(&self, work: impl FnOnce(&[Cast], Executor) -> Result<T> + Send) -> Result<T> {
        let Self { has_directions, two_sided, .. } = *self;
        let (points, spheres): (&[[f32; 3]], &[Sphere]) = match &self.starts {
            Starts::Points(points) => (points.rows()?, &[]),
            Starts::Spheres(spheres) => (&[], spheres.rows()?),
        };
        let ends: &[[f32; 3]] = self.ends.rows()?;
        let lengths: Option<&[f32]> = self.lengths.as_ref().map(rows).transpose()?;
        let masks = self.masks.as_ref().map(Masks::as_slice).transpose()?;
        let cast = |index: usize| {
            let sphere = spheres.get(index).copied().unwrap_or_else(|| Sphere::new(points[index], 0.0));
            let cast = if has_directions {
                Cast::sweep_along(sphere, ends[index], lengths.map_or(f32::INFINITY, |lengths| lengths[index]))
            } else {
                Cast::sweep(sphere, ends[index])
            };
            let cast = masks.map_or(cast, |masks| cast.mask(masks.of(index)));
            if two_sided { cast.two_sided() } else { cast }
        };
        let executor = Executor::of(ends.len(), MIN_CASTS_FOR_POOL);
        executor.run(self.py, || work(&executor.map(ends.len(), cast)?, executor))?
    }
}

/// A field of `Hits`.
fn hit_field<'a, 'py>(field: Field<'_, 'py>, hit: impl Fn(usize) -> Option<&'a Hit> + Sync) -> PyResult<Any<'py>> {
    match field.name {
        "prism" => field.array(|index| prism_or_none(hit(index).map(|hit| hit.prism))),
        "t" => field.array(|index| hit(index).map_or(f32::NAN, |hit| hit.t)),
        "distance" => field.array(|index| hit(index).map_or(f32::NAN, |hit| hit.distance)),
        "point" => field.array(|index| hit(index).map_or(NO_POINT, |hit| hit.point)),
        "normal" => field.array(|index| hit(index).map_or(NO_POINT, |hit| hit.normal)),
        "attribute" => field.array(|index| hit(index).map_or(0, |hit| hit.attribute)),
        _ => field.unknown(),
    }
}

#[pyfunction]
pub fn cast(mesh: &Mesh, arguments: Arguments<'_>) -> Result<Fields> {
    let request = Request::read(arguments)?;
    let hits = request.answer(&mesh.default, kcol::Mesh::cast, kcol::Mesh::cast_batch)?;
    Ok(Fields::new(&request.shape, move |field| hit_field(field, |index| hits[index].as_ref())))
}

#[pyfunction]
pub fn is_blocked<'py>(mesh: &Mesh, arguments: Arguments<'py>) -> Result<Any<'py>> {
    let request = Request::read(arguments)?;
    let blocked = request.answer(&mesh.default, kcol::Mesh::is_blocked, kcol::Mesh::is_blocked_batch)?;
    Ok(array(request.py, &request.shape, |index| blocked[index])?)
}

/// A field of `Touches`.
pub fn touch_field<'py>(field: Field<'_, 'py>, touch: impl Fn(usize) -> Option<Touch> + Sync) -> PyResult<Any<'py>> {
    match field.name {
        "prism" => field.array(|index| prism_or_none(touch(index).map(|touch| touch.prism))),
        "depth" => field.array(|index| touch(index).map_or(f32::NAN, |touch| touch.depth)),
        "distance" => field.array(|index| touch(index).map_or(f32::NAN, |touch| touch.distance())),
        "point" => field.array(|index| touch(index).map_or(NO_POINT, |touch| touch.point)),
        "normal" => field.array(|index| touch(index).map_or(NO_POINT, |touch| touch.normal)),
        "attribute" => field.array(|index| touch(index).map_or(0, |touch| touch.attribute)),
        _ => field.unknown(),
    }
}

#[pyfunction]
pub fn slide(mesh: &Mesh, arguments: Arguments<'_>) -> Result<Fields> {
    let request = Request::read(arguments)?;
    let slides = request.answer(&mesh.default, kcol::Mesh::slide, kcol::Mesh::slide_batch)?;
    let slides = Arc::new(slides);
    Ok(Fields::new(&request.shape, move |field| slide_field(field, Arc::clone(&slides))))
}

fn slide_field<'py>(field: Field<'_, 'py>, slides: Arc<Vec<Slide>>) -> PyResult<Any<'py>> {
    match field.name {
        "floor" => field.nested(move |field| touch_field(field, |index| slides[index].floor)),
        "wall" => field.nested(move |field| touch_field(field, |index| slides[index].wall)),
        "position" => field.array(|index| slides[index].position),
        "grounded" => field.array(|index| slides[index].grounded),
        "types" => field.array(|index| slides[index].types.0),
        "squeezed" => field.array(|index| slides[index].squeezed),
        "stopped_short" => field.array(|index| slides[index].stopped_short),
        _ => field.unknown(),
    }
}

#[pyfunction]
pub fn cast_all(mesh: &Mesh, arguments: Arguments<'_>) -> Result<Fields> {
    let request = Request::read(arguments)?;
    let Lists { offsets, all } = request.with_casts(|casts, executor| {
        Lists::gather(executor, casts.len(), CASTS_PER_TASK, |range, lists| {
            let mut hits = Vec::new();
            casts[range].iter().try_for_each(|&cast| {
                mesh.default.cast_all(cast, &mut hits);
                lists.extend(&[0, hits.len() as u32], &hits)
            })
        })
    })?;
    Ok(Fields::new(&request.shape, move |field| match field.name {
        "offsets" => array(field.py, &[offsets.len()], |index| offsets[index] as isize),
        _ => hit_field(Field { shape: &[all.len()], ..field }, |index| all.get(index)),
    }))
}
