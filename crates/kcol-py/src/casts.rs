//! Rays, sweeps and sliding.

use kcol::{Cast, Hit, Sphere};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arguments::{self, Floats, Masks, Numbers, optional};
use crate::arrays::{NO_POINT, array, prism_or_none};
use crate::error::Result;
use crate::imports::{Class, Import};
use crate::memory;
use crate::mesh::Mesh;
use crate::threads::{Executor, MIN_CASTS_FOR_POOL};

/// How many casts make one task, when all their hits are wanted.
const CASTS_PER_TASK: usize = 64;

static CONVERTER: Import = Import::new("kcol._requests", "casts");
static ALL_HITS: Class = Class::new("kcol", "AllHits");
static HITS: Class = Class::new("kcol", "Hits");
static SLIDES: Class = Class::new("kcol", "Slides");

/// The arguments of `Mesh.ray`, `Mesh.sweep` and the like.
struct Request<'py> {
    py: Python<'py>,
    /// 3 if the starts are points, and 4 if they are spheres.
    start_width: usize,
    starts: Floats<'py>,
    /// End points, or directions.
    ends: Floats<'py>,
    has_directions: bool,
    /// Without them, casts in a direction have no end.
    lengths: Option<Floats<'py>>,
    masks: Masks<Numbers<'py, u32>>,
    two_sided: bool,
}

impl<'py> Request<'py> {
    fn read(arguments: &Bound<'py, PyTuple>) -> PyResult<Self> {
        arguments::read(arguments, &CONVERTER, Self::read_plain)
    }

    fn read_plain(arguments: &Bound<'py, PyAny>) -> Option<Self> {
        let [width, starts, end, direction, length, mask, two_sided] = arguments::unpack(arguments)?;
        let start_width = width.extract().ok()?;
        let starts = Floats::read_rows(&starts, start_width)?;
        let has_one_each = |floats: &Floats<'_>| floats.shape == starts.shape;
        let (ends, has_directions) = match (end.is_none(), direction.is_none(), length.is_none()) {
            (false, true, true) => (end, false),
            (true, false, _) => (direction, true),
            _ => return None,
        };
        let ends = Floats::read_rows(&ends, 3).filter(has_one_each)?;
        let lengths = optional(&length, |given| Floats::read(given).filter(has_one_each))?;
        let masks = Masks::read(&mask, &starts.shape)?;
        let two_sided = two_sided.is_truthy().ok()?;
        Some(Self { py: arguments.py(), start_width, starts, ends, has_directions, lengths, masks, two_sided })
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
        let Self { start_width, has_directions, two_sided, .. } = *self;
        let starts: &[f32] = self.starts.rows();
        let ends: &[[f32; 3]] = self.ends.rows();
        let lengths: Option<&[f32]> = self.lengths.as_ref().map(Floats::rows);
        let masks = self.masks.as_slice();
        let cast = |index: usize| {
            let start = &starts[index * start_width..][..start_width];
            let sphere = Sphere::new([start[0], start[1], start[2]], start.get(3).copied().unwrap_or(0.0));
            let cast = if has_directions {
                Cast::sweep_along(sphere, ends[index], lengths.map_or(f32::INFINITY, |lengths| lengths[index]))
            } else {
                Cast::sweep(sphere, ends[index])
            };
            let cast = cast.mask(masks.of(index));
            if two_sided { cast.two_sided() } else { cast }
        };
        let executor = Executor::of(ends.len(), MIN_CASTS_FOR_POOL);
        executor.run(self.py, || work(&executor.map(ends.len(), cast)?, executor))?
    }
}

/// The arrays of some hits: the prism, `t`, the point, the normal, the attribute and the distance.
fn hit_arrays<'a, 'py>(
    py: Python<'py>,
    shape: &[usize],
    hit: impl Fn(usize) -> Option<&'a Hit> + Sync,
) -> PyResult<[Bound<'py, PyAny>; 6]> {
    Ok([
        array(py, shape, |index| prism_or_none(hit(index).map(|hit| hit.prism)))?,
        array(py, shape, |index| hit(index).map_or(f32::NAN, |hit| hit.t))?,
        array(py, shape, |index| hit(index).map_or(NO_POINT, |hit| hit.point))?,
        array(py, shape, |index| hit(index).map_or(NO_POINT, |hit| hit.normal))?,
        array(py, shape, |index| hit(index).map_or(0, |hit| hit.attribute))?,
        array(py, shape, |index| hit(index).map_or(f32::NAN, |hit| hit.distance))?,
    ])
}

#[pyfunction]
pub fn cast<'py>(py: Python<'py>, mesh: &Mesh, arguments: &Bound<'py, PyTuple>) -> Result<Bound<'py, PyAny>> {
    let request = Request::read(arguments)?;
    let hits = request.answer(&mesh.default, kcol::Mesh::cast, kcol::Mesh::cast_batch)?;
    Ok(HITS.dataclass(py, &hit_arrays(py, &request.starts.shape, |index| hits[index].as_ref())?)?)
}

#[pyfunction]
pub fn is_blocked<'py>(py: Python<'py>, mesh: &Mesh, arguments: &Bound<'py, PyTuple>) -> Result<Bound<'py, PyAny>> {
    let request = Request::read(arguments)?;
    let blocked = request.answer(&mesh.default, kcol::Mesh::is_blocked, kcol::Mesh::is_blocked_batch)?;
    Ok(array(py, &request.starts.shape, |index| blocked[index])?)
}

#[pyfunction]
pub fn slide<'py>(py: Python<'py>, mesh: &Mesh, arguments: &Bound<'py, PyTuple>) -> Result<Bound<'py, PyAny>> {
    let request = Request::read(arguments)?;
    let slides = request.answer(&mesh.default, kcol::Mesh::slide, kcol::Mesh::slide_batch)?;
    let shape = &request.starts.shape;
    let position = array(py, shape, |index| slides[index].position)?;
    let grounded = array(py, shape, |index| slides[index].grounded)?;
    let touches = |touch: &(dyn Fn(usize) -> Option<kcol::Touch> + Sync)| {
        let arrays = [
            array(py, shape, |index| prism_or_none(touch(index).map(|touch| touch.prism)))?,
            array(py, shape, |index| touch(index).map_or(f32::NAN, |_| 1.0))?,
            array(py, shape, |index| touch(index).map_or(NO_POINT, |touch| touch.point))?,
            array(py, shape, |index| touch(index).map_or(NO_POINT, |touch| touch.normal))?,
            array(py, shape, |index| touch(index).map_or(0, |touch| touch.attribute))?,
            array(py, shape, |index| touch(index).map_or(f32::NAN, |_| 0.0))?,
        ];
        HITS.dataclass(py, &arrays)
    };
    let floor = touches(&|index| slides[index].floor)?;
    let wall = touches(&|index| slides[index].wall)?;
    Ok(SLIDES.dataclass(py, &[position, grounded, floor, wall])?)
}

#[pyfunction]
pub fn cast_all<'py>(py: Python<'py>, mesh: &Mesh, arguments: &Bound<'py, PyTuple>) -> Result<Bound<'py, PyAny>> {
    let request = Request::read(arguments)?;
    let all = request.with_casts(|casts, executor| {
        let task = |index: usize| {
            let first = index * CASTS_PER_TASK;
            AllHits::of(&mesh.default, &casts[first..casts.len().min(first + CASTS_PER_TASK)])
        };
        let mut all = AllHits::default();
        for part in executor.map(casts.len().div_ceil(CASTS_PER_TASK), task)? {
            let part = part?;
            all.extend(&part.ends, &part.hits)?;
        }
        Ok(all)
    })?;
    let shape = PyTuple::new(py, &request.starts.shape)?.into_any();
    let offset = |index: usize| index.checked_sub(1).map_or(0, |before| all.ends[before].cast_signed());
    let offsets = array(py, &[all.ends.len() + 1], offset)?;
    let [prism, t, point, normal, attribute, distance] =
        hit_arrays(py, &[all.hits.len()], |index| all.hits.get(index))?;
    Ok(ALL_HITS.dataclass(py, &[shape, offsets, prism, t, distance, point, normal, attribute])?)
}

/// Every hit of some casts, in a row.
#[derive(Default)]
struct AllHits {
    /// Where each cast's hits end.
    ends: Vec<usize>,
    hits: Vec<Hit>,
}

impl AllHits {
    fn of(mesh: &kcol::Mesh, casts: &[Cast]) -> Result<Self> {
        let mut all = Self::default();
        let mut hits = Vec::new();
        for &cast in casts {
            mesh.cast_all(cast, &mut hits);
            all.extend(&[hits.len()], &hits)?;
        }
        Ok(all)
    }

    fn extend(&mut self, ends: &[usize], hits: &[Hit]) -> Result<()> {
        self.ends.try_reserve(ends.len())?;
        self.hits.try_reserve(hits.len())?;
        self.ends.extend(ends.iter().map(|end| self.hits.len() + end));
        self.hits.extend_from_slice(hits);
        Ok(())
    }
}
