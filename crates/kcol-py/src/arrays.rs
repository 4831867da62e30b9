//! NumPy arrays as slices, and vectors as NumPy arrays, with no copy either way.

use bytemuck::Pod;
use kcol::Mask;
use numpy::{Element, IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArrayDyn};
use pyo3::prelude::*;

use crate::error::{Error, Result};
use crate::memory::{self, TryVec};

/// An argument: contiguous, in C order, and of any shape.
pub type Array<'py, T> = PyReadonlyArrayDyn<'py, T>;

/// An array's numbers, taken as many at a time as make one `Row`.
pub fn rows<'a, Row: Pod, T: Element + Pod>(array: &'a Array<'_, T>) -> Result<&'a [Row]> {
    match array.as_slice().map_err(Error::value)? {
        // NumPy need not align an empty array.
        [] => Ok(&[]),
        numbers => bytemuck::try_cast_slice(numbers).map_err(Error::value),
    }
}

/// As [`rows`], where there must be `count` of them.
pub fn rows_exact<'a, Row: Pod, T: Element + Pod>(count: usize, array: &'a Array<'_, T>) -> Result<&'a [Row]> {
    let rows = rows(array)?;
    if rows.len() == count { Ok(rows) } else { Err(Error::value(format!("{} rows must be {count}", rows.len()))) }
}

/// The masks of some queries: one for all, or one for each.
#[derive(Clone, Copy)]
pub enum Masks<'a> {
    Shared(Mask),
    Each(&'a [u32]),
}

impl<'a> Masks<'a> {
    pub fn new(queries: usize, array: &'a Array<'_, u32>) -> Result<Self> {
        match rows(array)? {
            &[mask] => Ok(Self::Shared(Mask(mask))),
            _ => rows_exact(queries, array).map(Self::Each),
        }
    }

    pub fn of(self, query: usize) -> Mask {
        match self {
            Self::Shared(mask) => mask,
            Self::Each(masks) => Mask(masks[query]),
        }
    }
}

/// Becomes an array of shape `(n,)`. It can be filled without the GIL, so a lack of memory is raised only as it
/// becomes one.
pub struct Column<T>(TryVec<T>);

impl<T> Column<T> {
    pub fn of<Row>(rows: impl IntoIterator<Item = Row>, value: impl FnMut(Row) -> T) -> Self {
        Self(memory::collect(rows.into_iter().map(value)))
    }
}

impl<'py, T: Element> IntoPyObject<'py> for Column<T> {
    type Target = PyArray1<T>;
    type Output = Bound<'py, Self::Target>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Ok(self.0.map_err(Error::from)?.into_pyarray(py))
    }
}

/// Becomes an array of shape `(n, 3)`.
pub struct Points(TryVec<[f32; 3]>);

impl Points {
    /// A point that is missing becomes three NaNs.
    pub fn of<Row>(rows: impl IntoIterator<Item = Row>, mut point: impl FnMut(Row) -> Option<[f32; 3]>) -> Self {
        Self(memory::collect(rows.into_iter().map(|row| point(row).unwrap_or([f32::NAN; 3]))))
    }
}

impl<'py> IntoPyObject<'py> for Points {
    type Target = PyArray2<f32>;
    type Output = Bound<'py, Self::Target>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let points = self.0.map_err(Error::from)?;
        let shape = [points.len(), 3];
        points.into_flattened().into_pyarray(py).reshape(shape)
    }
}

/// A prism's number, or -1. A mesh has far fewer than 2^31.
pub fn prism_or_none(prism: Option<u32>) -> i32 {
    prism.map_or(-1, u32::cast_signed)
}
