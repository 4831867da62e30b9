//! NumPy arrays as slices, and new arrays for results.

use bytemuck::Pod;
use numpy::prelude::*;
use numpy::{Element, PyArrayDyn, PyReadonlyArrayDyn};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use smallvec::SmallVec;

use crate::Any;
use crate::error::{Error, Result};
use crate::imports::Import;

/// rust-numpy's own constructors are quicker, but panic if there is no memory.
static EMPTY: Import = Import::new("numpy", "empty");

/// Fewer values than this are written in less time than it can take to get the GIL back.
const MIN_LONG_LEN: usize = 1 << 16;

/// The lengths of an array's axes.
pub type Shape = SmallVec<[usize; 2]>;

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

/// What a result has for each query: a number, or a point, which adds a last axis to the array.
pub trait Value {
    type Number: Element + Send;
    const ROW_LEN: Option<usize> = None;

    fn write(self, row: &mut [Self::Number]);
}

macro_rules! number_values {
    ($($number:ty),*) => {$(
        impl Value for $number {
            type Number = Self;

            fn write(self, row: &mut [Self]) {
                row[0] = self;
            }
        }
    )*};
}

number_values!(bool, u8, u16, i32, u32, u64, isize, f32);

impl<const N: usize> Value for [f32; N] {
    type Number = f32;
    const ROW_LEN: Option<usize> = Some(N);

    fn write(self, row: &mut [f32]) {
        row.copy_from_slice(&self);
    }
}

/// Stands for a point that is missing.
pub const NO_POINT: [f32; 3] = [f32::NAN; 3];

/// A new array of this shape, with the value for each index in C order.
pub fn array<'py, V: Value>(py: Python<'py>, shape: &[usize], value: impl Fn(usize) -> V + Sync) -> PyResult<Any<'py>> {
    let axes: Shape = shape.iter().copied().chain(V::ROW_LEN).collect();
    let name_the_cure =
        |error: PyErr| if error.is_instance_of::<PyMemoryError>(py) { Error::too_many_answers().into() } else { error };
    let is_long = shape.iter().product::<usize>() >= MIN_LONG_LEN;
    let array = match is_long {
        true => {
            EMPTY.call(py, (PyTuple::new(py, axes)?, V::Number::get_dtype(py))).map_err(name_the_cure)?.cast_into()?
        }
        false => PyArrayDyn::<V::Number>::zeros(py, &*axes, false),
    };
    let mut writable = array.readwrite();
    // NumPy need not align an empty array.
    let numbers = if writable.is_empty() { &mut [] } else { writable.as_slice_mut()? };
    let mut fill = || {
        let rows = numbers.chunks_exact_mut(V::ROW_LEN.unwrap_or(1));
        rows.enumerate().for_each(|(index, row)| value(index).write(row));
    };
    if is_long {
        py.detach(fill)
    } else {
        fill()
    }
    Ok(array.into_any())
}

/// A prism's number, or -1. A mesh has far fewer than 2^31.
pub fn prism_or_none(prism: Option<u32>) -> i32 {
    prism.map_or(-1, u32::cast_signed)
}
