//! NumPy arrays as slices, and new arrays for results.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::{ptr, slice};

use bytemuck::Pod;
use numpy::npyffi::{self, NPY_ARRAY_WRITEABLE, NpyTypes, PY_ARRAY_API};
use numpy::prelude::*;
use numpy::{Element, PyReadonlyArrayDyn, PyUntypedArray};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use smallvec::SmallVec;

use crate::error::{Error, Result};
use crate::reuse::{RecentArrays, fields};

/// Fewer values than this are written in less time than it can take to get the GIL back.
const MIN_VALUES_WITHOUT_GIL: usize = 1 << 16;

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

/// As [`rows`], where there must be `count` of them.
pub fn rows_exact<'a, Row: Pod, T: Element + Pod>(count: usize, array: &'a Array<'_, T>) -> Result<&'a [Row]> {
    let rows = rows(array)?;
    if rows.len() == count { Ok(rows) } else { Err(Error::value(format!("{} rows must be {count}", rows.len()))) }
}

/// What a result has for each query: a number, or a point, which adds a last axis to the array.
///
/// # Safety
///
/// It must be laid out as `ROW_LEN` of `Number`, or as one if that is `None`. `recent` must serve only
/// arrays of that `Number`.
pub unsafe trait Value: Send {
    type Number: Element;
    const ROW_LEN: Option<usize> = None;

    fn recent() -> &'static RecentArrays;
}

macro_rules! number_values {
    ($($number:ty),*) => {$(
        // SAFETY: it is that number, and the static is its own.
        unsafe impl Value for $number {
            type Number = Self;

            fn recent() -> &'static RecentArrays {
                static RECENT: RecentArrays = RecentArrays::new();
                &RECENT
            }
        }
    )*};
}

number_values!(bool, u8, u16, i32, u32, isize, f32);

// SAFETY: an array has no padding, and the static serves only rows of `f32`.
unsafe impl<const N: usize> Value for [f32; N] {
    type Number = f32;
    const ROW_LEN: Option<usize> = Some(N);

    fn recent() -> &'static RecentArrays {
        static RECENT: RecentArrays = RecentArrays::new();
        &RECENT
    }
}

/// Stands for a point that is missing.
pub const NO_POINT: [f32; 3] = [f32::NAN; 3];

/// A new array of this shape, with the value for each index in C order.
pub fn array<'py, V: Value>(
    py: Python<'py>,
    shape: &[usize],
    value: impl Fn(usize) -> V + Sync,
) -> PyResult<Bound<'py, PyAny>> {
    let mut axes: Shape = shape.iter().copied().collect();
    axes.extend(V::ROW_LEN);
    let array = V::recent().reuse_or(py, shape, &axes, || uninitialised::<V::Number>(py, &axes))?;
    let len: usize = shape.iter().product();
    if len > 0 {
        // SAFETY: the array owns aligned, contiguous room for that many values, and nothing in Python can reach it yet.
        let slots = unsafe { slice::from_raw_parts_mut((*fields(&array)).data.cast::<MaybeUninit<V>>(), len) };
        let mut fill = || slots.iter_mut().enumerate().for_each(|(index, slot)| _ = slot.write(value(index)));
        if len < MIN_VALUES_WITHOUT_GIL { fill() } else { py.detach(fill) }
    }
    Ok(array.into_any())
}

/// The `numpy` crate's own constructors panic if there is no memory.
fn uninitialised<'py, T: Element>(py: Python<'py>, axes: &[usize]) -> PyResult<Bound<'py, PyUntypedArray>> {
    // SAFETY: NumPy only reads the axes, and refuses too many or too long. It takes over the reference to the dtype,
    // and returns a new reference to an array of that dtype, or null.
    let array = unsafe {
        let array = PY_ARRAY_API.PyArray_NewFromDescr(
            py,
            npyffi::get_type_object(py, NpyTypes::PyArray_Type),
            T::get_dtype(py).into_dtype_ptr(),
            axes.len() as c_int,
            axes.as_ptr().cast_mut().cast(),
            ptr::null_mut(),
            ptr::null_mut(),
            0,
            ptr::null_mut(),
        );
        Bound::from_owned_ptr_or_err(py, array).map(|array| array.cast_into_unchecked())
    };
    array.map_err(
        |error| if error.is_instance_of::<PyMemoryError>(py) { Error::too_many_answers().into() } else { error },
    )
}

/// Makes a new array read-only.
pub fn read_only(array: Bound<'_, PyAny>) -> PyResult<Bound<'_, PyAny>> {
    let fields = fields(array.cast()?);
    // SAFETY: it is a live array, and this thread has the GIL. It is NumPy's `PyArray_CLEARFLAGS`.
    unsafe { (*fields).flags &= !NPY_ARRAY_WRITEABLE };
    Ok(array)
}

/// A prism's number, or -1. A mesh has far fewer than 2^31.
pub fn prism_or_none(prism: Option<u32>) -> i32 {
    prism.map_or(-1, u32::cast_signed)
}
