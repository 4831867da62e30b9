//! Rays, sweeps and sliding.

use kcol::{Cast, Hit, Sphere};
use pyo3::prelude::*;

use crate::arrays::{Array, Column, Masks, Points, prism_or_none, rows, rows_exact};
use crate::error::Result;
use crate::memory;
use crate::mesh::Mesh;
use crate::threads::{Executor, MIN_CASTS_FOR_POOL};

/// How many casts make one task, when all their hits are wanted.
const CASTS_PER_TASK: usize = 64;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct CastRequest<'py> {
    /// Whether the starts are points, not spheres.
    rays: bool,
    starts: Array<'py, f32>,
    /// End points, or with `lengths`, directions.
    ends: Array<'py, f32>,
    lengths: Option<Array<'py, f32>>,
    masks: Array<'py, u32>,
    two_sided: bool,
}

impl CastRequest<'_> {
    /// Answers the casts with `batch`, and makes columns of the answers.
    fn answer<T, Columns: Send>(
        &self,
        mesh: &kcol::Mesh,
        batch: fn(&kcol::Mesh, &[Cast], &mut Vec<T>),
        columns: fn(&[T]) -> Columns,
    ) -> Result<Columns> {
        self.with_casts(|casts, _| {
            let mut answers = memory::with_capacity(casts.len())?;
            batch(mesh, &casts, &mut answers);
            drop(casts);
            Ok(columns(&answers))
        })
    }

    /// Gives the casts to `work`, within the executor that suits their number.
    fn with_casts<T: Send>(&self, work: impl FnOnce(Vec<Cast>, Executor) -> Result<T> + Send) -> Result<T> {
        let ends: &[[f32; 3]] = rows(&self.ends)?;
        let count = ends.len();
        let two_sided = self.two_sided;
        let starts = match self.rays {
            true => Starts::Points(rows_exact(count, &self.starts)?),
            false => Starts::Spheres(rows_exact(count, &self.starts)?),
        };
        let lengths: Option<&[f32]> = self.lengths.as_ref().map(|lengths| rows_exact(count, lengths)).transpose()?;
        let masks = Masks::new(count, &self.masks)?;
        let cast = |index: usize| {
            let cast = match lengths {
                Some(lengths) => Cast::sweep_along(starts.get(index), ends[index], lengths[index]),
                None => Cast::sweep(starts.get(index), ends[index]),
            };
            let cast = cast.mask(masks.of(index));
            if two_sided { cast.two_sided() } else { cast }
        };
        let executor = Executor::of(count, MIN_CASTS_FOR_POOL);
        executor.run(self.ends.py(), || work(executor.map(count, cast)?, executor))?
    }
}

enum Starts<'a> {
    Points(&'a [[f32; 3]]),
    Spheres(&'a [Sphere]),
}

impl Starts<'_> {
    fn get(&self, index: usize) -> Sphere {
        match self {
            Self::Points(points) => Sphere::new(points[index], 0.0),
            Self::Spheres(spheres) => spheres[index],
        }
    }
}

#[derive(IntoPyObject)]
pub struct Hits {
    prism: Column<i32>,
    t: Column<f32>,
    distance: Column<f32>,
    point: Points,
    normal: Points,
    attribute: Column<u16>,
}

impl Hits {
    fn of(hits: impl Iterator<Item = Option<Hit>> + Clone) -> Self {
        Self {
            prism: Column::of(hits.clone(), |hit| prism_or_none(hit.map(|hit| hit.prism))),
            t: Column::of(hits.clone(), |hit| hit.map_or(f32::NAN, |hit| hit.t)),
            distance: Column::of(hits.clone(), |hit| hit.map_or(f32::NAN, |hit| hit.distance)),
            point: Points::of(hits.clone(), |hit| Some(hit?.point)),
            normal: Points::of(hits.clone(), |hit| Some(hit?.normal)),
            attribute: Column::of(hits, |hit| hit.map_or(0, |hit| hit.attribute)),
        }
    }
}

#[derive(IntoPyObject)]
pub struct Slides {
    position: Points,
    grounded: Column<bool>,
    floor: Hits,
    wall: Hits,
}

#[pyfunction]
pub fn cast(mesh: &Mesh, request: CastRequest<'_>) -> Result<Hits> {
    request.answer(&mesh.default, kcol::Mesh::cast_batch, |hits| Hits::of(hits.iter().copied()))
}

/// How many hits each cast has, and all of them in a row.
#[pyfunction]
pub fn cast_all(mesh: &Mesh, request: CastRequest<'_>) -> Result<(Column<usize>, Hits)> {
    request.with_casts(|casts, executor| {
        let task = |index: usize| {
            let first = index * CASTS_PER_TASK;
            AllHits::of(&mesh.default, &casts[first..casts.len().min(first + CASTS_PER_TASK)])
        };
        let parts = executor.map(casts.len().div_ceil(CASTS_PER_TASK), task)?;
        let parts = parts.into_iter().collect::<Result<Vec<AllHits>>>()?;
        let mut counts = memory::with_capacity(casts.len())?;
        let mut hits = memory::with_capacity(parts.iter().map(|part| part.hits.len()).sum())?;
        for part in parts {
            counts.extend(part.counts);
            hits.extend(part.hits);
        }
        Ok((Column::of(counts, |count| count), Hits::of(hits.iter().copied().map(Some))))
    })
}

/// Every hit of some casts.
struct AllHits {
    counts: Vec<usize>,
    hits: Vec<Hit>,
}

impl AllHits {
    fn of(mesh: &kcol::Mesh, casts: &[Cast]) -> Result<Self> {
        let mut all = Self { counts: memory::with_capacity(casts.len())?, hits: Vec::new() };
        let mut scratch = Vec::new();
        for &cast in casts {
            mesh.cast_all(cast, &mut scratch);
            all.counts.push(scratch.len());
            all.hits.try_reserve(scratch.len())?;
            all.hits.extend_from_slice(&scratch);
        }
        Ok(all)
    }
}

#[pyfunction]
pub fn is_blocked(mesh: &Mesh, request: CastRequest<'_>) -> Result<Column<bool>> {
    request.answer(&mesh.default, kcol::Mesh::is_blocked_batch, |blocked| Column::of(blocked, |&is_blocked| is_blocked))
}

#[pyfunction]
pub fn slide(mesh: &Mesh, request: CastRequest<'_>) -> Result<Slides> {
    request.answer(&mesh.default, kcol::Mesh::slide_batch, |slides| Slides {
        position: Points::of(slides, |slide| Some(slide.position)),
        grounded: Column::of(slides, |slide| slide.grounded),
        floor: Hits::of(slides.iter().map(|slide| slide.floor)),
        wall: Hits::of(slides.iter().map(|slide| slide.wall)),
    })
}
