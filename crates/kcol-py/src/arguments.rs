//! Reads points, spheres and masks, and broadcasts them against each other.

use std::array::from_fn;

use bytemuck::Pod;
use kcol::Mask;
use numpy::prelude::*;
use numpy::{PyArrayDyn, PyUntypedArray};
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyList, PyString, PyTuple};

use crate::Any;
use crate::arrays::{Array, Shape, rows};
use crate::error::{Error, Result};
use crate::imports::Import;

static BROADCAST: Import = Import::new("kcol._arguments", "broadcast");
static COMMON_SHAPE: Import = Import::new("kcol._arguments", "common_shape");
pub static FLOATS: Import = Import::new("kcol._arguments", "floats");
static LENGTHS: Import = Import::new("kcol._arguments", "lengths");
static MASKS: Import = Import::new("kcol._arguments", "masks");
static PARSE_MASK: Import = Import::new("kcol._arguments", "parse_mask");

/// The shape of the queries, given each argument's name and own shape.
pub fn common_shape(py: Python<'_>, shapes: &[(&str, Option<&[usize]>)]) -> PyResult<Shape> {
    let given = || shapes.iter().filter_map(|&(name, shape)| Some((name, shape?)));
    let first = given().next().map_or(&[][..], |(_, shape)| shape);
    if given().all(|(_, shape)| shape == first) {
        return Ok(first.into());
    }
    Ok(COMMON_SHAPE.call(py, (given().collect::<Vec<_>>(),))?.extract::<Vec<usize>>()?.into())
}

/// Reads a number, or an array of them.
pub fn read_lengths<'py>(name: &str, value: &Any<'py>) -> PyResult<Array<'py, f32>> {
    LENGTHS.call(value.py(), (name, value))?.extract()
}

/// Points, if `N` is 3, spheres, if it is 4, or capsules, if it is 7.
pub enum Rows<'py, const N: usize> {
    One([f32; N]),
    List(Vec<[f32; N]>, [usize; 1]),
    Array(Array<'py, f32>),
}

impl<'py, const N: usize> Rows<'py, N> {
    /// Whatever pyo3 and rust-numpy cannot extract goes through `floats`, which converts it or says what is wrong.
    pub fn read(name: &str, value: &Any<'py>) -> PyResult<Self> {
        match Self::extract(value) {
            Some(rows) => Ok(rows),
            None => Ok(Self::Array(FLOATS.call(value.py(), (name, value, N))?.extract()?)),
        }
    }

    pub fn extract(value: &Any<'py>) -> Option<Self> {
        let is_sequence = |it: &Any<'_>| it.is_instance_of::<PyList>() || it.is_instance_of::<PyTuple>();
        if is_sequence(value) {
            if !is_sequence(&value.get_item(0).ok()?) {
                return value.extract().ok().map(Self::One);
            }
            let rows: Vec<_> = value.extract().ok()?;
            let shape = [rows.len()];
            return Some(Self::List(rows, shape));
        }
        let array = value.cast::<PyUntypedArray>().ok()?;
        if array.shape().last() != Some(&N) || !array.is_c_contiguous() || !array.is_aligned() {
            return None;
        }
        let Ok(wide) = array.cast::<PyArrayDyn<f64>>() else { return array.extract().ok().map(Self::Array) };
        if array.ndim() == 1 {
            return Some(Self::One(from_fn(|axis| {
                wide.get_owned(&[axis][..]).map_or(f32::NAN, |number| number as f32)
            })));
        }
        wide.cast_array(false).ok()?.try_readonly().ok().map(Self::Array)
    }

    /// The shape without the axis of the coordinates.
    pub fn shape(&self) -> &[usize] {
        match self {
            Self::One(_) => &[],
            Self::List(_, shape) => shape,
            Self::Array(array) => &array.shape()[..array.ndim() - 1],
        }
    }

    /// Repeats them so that each query has one.
    pub fn broadcast(self, py: Python<'py>, shape: &[usize]) -> Result<Self> {
        if self.shape() == shape {
            return Ok(self);
        }
        let array = match &self {
            Self::Array(array) => (**array).clone(),
            _ => self.rows::<[f32; N]>()?.as_flattened().to_pyarray(py).reshape([self.shape(), &[N]].concat())?,
        };
        Ok(Self::Array(broadcast(&array, &[shape, &[N]].concat())?))
    }

    /// Each as a `Row`, such as a `Sphere`, in C order.
    pub fn rows<Row: Pod>(&self) -> Result<&[Row]> {
        match self {
            Self::One(row) => Ok(bytemuck::cast_slice(row)),
            Self::List(rows, _) => Ok(bytemuck::cast_slice(rows)),
            Self::Array(array) => rows(array),
        }
    }
}

/// Repeats an array to fill `shape`.
pub fn broadcast<'py, T: numpy::Element>(
    array: &Bound<'py, PyArrayDyn<T>>,
    shape: &[usize],
) -> PyResult<Array<'py, T>> {
    let py = array.py();
    BROADCAST.call(py, (array, PyTuple::new(py, shape)?))?.extract()
}

/// The masks of some queries: one for all, or one for each.
#[derive(Clone, Copy)]
pub enum Masks<Each> {
    Shared(Mask),
    Each(Each),
}

impl<'py> Masks<Array<'py, u32>> {
    /// Reads names, a number or an array of numbers.
    pub fn read(value: &Any<'py>) -> PyResult<Self> {
        if value.is_instance_of::<PyString>() {
            return Ok(Self::Shared(Mask(PARSE_MASK.call(value.py(), (value,))?.extract()?)));
        }
        if let Some(bits) = value.cast_exact::<PyInt>().ok().and_then(|number| number.extract().ok()) {
            return Ok(Self::Shared(Mask(bits)));
        }
        let masks: Array<'py, u32> = MASKS.call(value.py(), (value,))?.extract()?;
        Ok(if masks.ndim() == 0 { Self::Shared(Mask(masks.as_array()[[]])) } else { Self::Each(masks) })
    }

    /// Reads a mask that must not be an array.
    pub fn read_one(value: &Any<'py>) -> Result<Mask> {
        match Self::read(value)? {
            Self::Shared(mask) => Ok(mask),
            Self::Each(_) => Err(Error::value("mask has several numbers; give one number, or names")),
        }
    }

    /// Their shape, unless there is one for all.
    pub fn shape(&self) -> Option<&[usize]> {
        match self {
            Self::Shared(_) => None,
            Self::Each(masks) => Some(masks.shape()),
        }
    }

    pub fn broadcast(self, shape: &[usize]) -> PyResult<Self> {
        match self {
            Self::Each(masks) => broadcast(&masks, shape).map(Self::Each),
            shared => Ok(shared),
        }
    }

    /// The same masks, in a form that needs no GIL.
    pub fn as_slice(&self) -> Result<Masks<&[u32]>> {
        match self {
            Self::Shared(mask) => Ok(Masks::Shared(*mask)),
            Self::Each(masks) => rows(masks).map(Masks::Each),
        }
    }
}

impl Masks<&[u32]> {
    pub fn of(self, query: usize) -> Mask {
        match self {
            Self::Shared(mask) => mask,
            Self::Each(masks) => Mask(masks[query]),
        }
    }
}
