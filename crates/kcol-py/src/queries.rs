//! What every query of a scene has: a shape and a filter.

use kcol::world::Targets;
use kcol::{Capsule, Filter, Sphere};
use numpy::prelude::*;
use pyo3::prelude::*;
use smallvec::SmallVec;

use crate::Any;
use crate::arguments::{FLOATS, Masks, Rows, broadcast, common_shape};
use crate::arrays::{Array, Shape, rows};
use crate::error::Result;
use crate::imports::Import;

static TARGETS: Import = Import::new("kcol._scene", "plain_targets");

/// An argument of points, spheres or capsules, which the length of its last axis tells apart.
pub enum Shapes<'py> {
    Points(Rows<'py, 3>),
    Spheres(Rows<'py, 4>),
    Capsules(Rows<'py, 7>),
}

impl<'py> Shapes<'py> {
    /// Reads those whose last axis has one of these lengths.
    fn read(name: &str, value: &Any<'py>, widths: &[usize]) -> PyResult<Self> {
        if let Some(shapes) = Self::extract(value, widths) {
            return Ok(shapes);
        }
        let array: Array<'py, f32> = FLOATS.call(value.py(), (name, value, widths))?.extract()?;
        Ok(match array.shape().last() {
            Some(3) => Self::Points(Rows::Array(array)),
            Some(4) => Self::Spheres(Rows::Array(array)),
            _ => Self::Capsules(Rows::Array(array)),
        })
    }

    fn extract(value: &Any<'py>, widths: &[usize]) -> Option<Self> {
        widths.iter().find_map(|width| match width {
            3 => Rows::extract(value).map(Self::Points),
            4 => Rows::extract(value).map(Self::Spheres),
            _ => Rows::extract(value).map(Self::Capsules),
        })
    }

    fn shape(&self) -> &[usize] {
        match self {
            Self::Points(points) => points.shape(),
            Self::Spheres(spheres) => spheres.shape(),
            Self::Capsules(capsules) => capsules.shape(),
        }
    }

    fn broadcast(self, py: Python<'py>, shape: &[usize]) -> Result<Self> {
        Ok(match self {
            Self::Points(points) => Self::Points(points.broadcast(py, shape)?),
            Self::Spheres(spheres) => Self::Spheres(spheres.broadcast(py, shape)?),
            Self::Capsules(capsules) => Self::Capsules(capsules.broadcast(py, shape)?),
        })
    }

    /// Gives each by its index, with no need of the GIL.
    fn each(&self) -> Result<impl Fn(usize) -> Capsule + Sync> {
        let (points, spheres, capsules): (&[[f32; 3]], &[Sphere], &[[f32; 7]]) = match self {
            Self::Points(points) => (points.rows()?, &[], &[]),
            Self::Spheres(spheres) => (&[], spheres.rows()?, &[]),
            Self::Capsules(capsules) => (&[], &[], capsules.rows()?),
        };
        Ok(move |index: usize| match (spheres.get(index), capsules.get(index)) {
            (Some(&sphere), _) => sphere.into(),
            (_, Some(&[x0, y0, z0, x1, y1, z1, radius])) => Capsule::new([x0, y0, z0], [x1, y1, z1], radius),
            _ => points[index].into(),
        })
    }
}

/// The name of an argument of shapes, and the lengths that its last axis may have.
pub type ShapesArgument = (&'static str, &'static [usize]);

/// A `kcol.Targets` as the layers of objects, those of bodies, and the id of a body to leave out, or 0.
pub fn targets_of((objects, bodies, exclude): (u32, u32, u64)) -> Targets {
    let targets = Targets::on_layers(objects, bodies);
    if exclude == 0 { targets } else { targets.except(exclude.into()) }
}

/// Shapes, masks and targets, broadcast to one shape.
pub struct Queries<'py> {
    pub py: Python<'py>,
    pub shape: Shape,
    shapes: Shapes<'py>,
    masks: Option<Masks<Array<'py, u32>>>,
    targets: Option<(u32, u32, Array<'py, u64>)>,
}

impl<'py> Queries<'py> {
    /// `others` has the names and the shapes of the call's other arguments, which the caller then broadcasts.
    pub fn read(
        (name, widths): ShapesArgument,
        shapes: &Any<'py>,
        mask: Option<&Any<'py>>,
        targets: Option<&Any<'py>>,
        others: &[(&str, Option<&[usize]>)],
    ) -> Result<Self> {
        let py = shapes.py();
        let shapes = Shapes::read(name, shapes, widths)?;
        let masks = mask.map(Masks::read).transpose()?;
        let read_targets = |given| -> PyResult<(u32, u32, Array<'py, u64>)> { TARGETS.call(py, (given,))?.extract() };
        let targets = targets.map(read_targets).transpose()?;

        let shape = {
            let mut all = SmallVec::<[_; 5]>::from_slice(&[(name, Some(shapes.shape()))]);
            all.extend_from_slice(others);
            all.push(("mask", masks.as_ref().and_then(Masks::shape)));
            all.push(("exclude", targets.as_ref().map(|(.., excluded)| excluded.shape())));
            common_shape(py, &all)?
        };
        let broadcast_targets = |(objects, bodies, excluded): (u32, u32, Array<'py, u64>)| {
            broadcast(&excluded, &shape).map(|excluded| (objects, bodies, excluded))
        };
        Ok(Self {
            py,
            shapes: shapes.broadcast(py, &shape)?,
            masks: masks.map(|masks| masks.broadcast(&shape)).transpose()?,
            targets: targets.map(broadcast_targets).transpose()?,
            shape,
        })
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// Gives each query's shape and filter by its index, with no need of the GIL.
    pub fn each(&self) -> Result<impl Fn(usize) -> (Capsule, Filter) + Sync> {
        let shape = self.shapes.each()?;
        let masks = self.masks.as_ref().map(Masks::as_slice).transpose()?;
        let targets: Option<(u32, u32, &[u64])> = match &self.targets {
            Some((objects, bodies, excluded)) => Some((*objects, *bodies, rows(excluded)?)),
            None => None,
        };
        Ok(move |index: usize| {
            let mut filter = masks.map_or(Filter::SOLID, |masks| masks.of(index).into());
            if let Some((objects, bodies, excluded)) = targets {
                filter = filter.targets(targets_of((objects, bodies, excluded[index])));
            }
            (shape(index), filter)
        })
    }
}
