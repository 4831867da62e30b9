//! Reads the arguments of queries.
//!
//! Converting an argument with NumPy takes longer than a lone query does. So the *plain* forms, which need no
//! broadcasting, are read here: numbers, lists and tuples of them, and contiguous arrays of the usual types. If any
//! argument is not plain, they all go to a converter in Python, which returns plain ones or says what is wrong.

use std::ops::Deref;

use bytemuck::Pod;
use kcol::Mask;
use numpy::prelude::*;
use numpy::{Element, PyArrayDyn, PyUntypedArray, dtype};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyList, PyString, PyTuple};
use smallvec::SmallVec;

use crate::arrays::{Array, Shape};
use crate::imports::Import;

/// Up to this many numbers are copied, which is quicker than borrowing their array.
const MAX_COPIED: usize = 1024;

/// Lists are read as far as lists of points.
const MAX_NESTING: usize = 2;

/// Up to this an integer is exact in `f64`, so it rounds to the same `f32` whichever way NumPy would take it there.
const MAX_EXACT_INTEGER: u64 = 1 << f64::MANTISSA_DIGITS;

static PARSE_MASK: Import = Import::new("kcol._arguments", "parse_mask");

/// Reads `arguments` with `read_plain`, after giving them to `converter` if they are not plain.
pub fn read<'py, T>(
    arguments: &Bound<'py, PyTuple>,
    converter: &Import,
    read_plain: impl Fn(&Bound<'py, PyAny>) -> Option<T>,
) -> PyResult<T> {
    read_or_convert(arguments, || converter.get(arguments.py())?.call1(arguments), read_plain)
}

/// Reads `value` with `read_plain`, or if it is not plain, what `convert` returns.
pub fn read_or_convert<'py, T>(
    value: &Bound<'py, PyAny>,
    convert: impl FnOnce() -> PyResult<Bound<'py, PyAny>>,
    read_plain: impl Fn(&Bound<'py, PyAny>) -> Option<T>,
) -> PyResult<T> {
    if let Some(plain) = read_plain(value) {
        return Ok(plain);
    }
    read_plain(&convert()?).ok_or_else(|| PyTypeError::new_err("an array has the wrong type; give what kcol returned"))
}

/// The items of a tuple of `N` arguments.
pub fn unpack<'a, 'py, const N: usize>(arguments: &'a Bound<'py, PyAny>) -> Option<[Borrowed<'a, 'py, PyAny>; N]> {
    let tuple = arguments.cast::<PyTuple>().ok().filter(|tuple| tuple.len() == N)?;
    Some(std::array::from_fn(|index| tuple.get_borrowed_item(index).expect("the tuple has that many items")))
}

/// `Some(None)` for Python's `None`, and otherwise what `read_plain` makes of the value.
pub fn optional<'py, T>(
    value: &Bound<'py, PyAny>,
    read_plain: impl FnOnce(&Bound<'py, PyAny>) -> Option<T>,
) -> Option<Option<T>> {
    if value.is_none() { Some(None) } else { read_plain(value).map(Some) }
}

/// The numbers of an argument, in C order.
pub enum Numbers<'py, T: Element> {
    Copied(SmallVec<[T; 4]>),
    Borrowed(Array<'py, T>),
}

impl<'py, T: Element + Copy + Default> Numbers<'py, T> {
    fn of(array: &Bound<'py, PyArrayDyn<T>>) -> Option<Self> {
        match copy(array, Some) {
            Some(numbers) => Some(Self::Copied(numbers)),
            None => array.try_readonly().ok().map(Self::Borrowed),
        }
    }
}

/// Converts the numbers of a plain array, unless they are too many to copy.
fn copy<T: Element + Copy, U: Copy + Default>(
    array: &Bound<'_, PyArrayDyn<T>>,
    convert: impl Fn(T) -> Option<U>,
) -> Option<SmallVec<[U; 4]>> {
    // SAFETY: no Python code runs while the slice is in use, and callers must not write to an argument meanwhile.
    let numbers = unsafe { array.as_slice() }.ok().filter(|numbers| numbers.len() <= MAX_COPIED)?;
    let mut copies = SmallVec::from_elem(U::default(), numbers.len());
    for (copy, &number) in copies.iter_mut().zip(numbers) {
        *copy = convert(number)?;
    }
    Some(copies)
}

impl<T: Element> Deref for Numbers<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match self {
            Self::Copied(numbers) => numbers,
            Self::Borrowed(array) => array.as_slice().expect("a plain array is aligned and contiguous"),
        }
    }
}

/// An argument's floats, and its shape.
pub struct Floats<'py> {
    pub shape: Shape,
    numbers: Numbers<'py, f32>,
}

impl<'py> Floats<'py> {
    /// Reads floats of any shape.
    pub fn read(value: &Bound<'py, PyAny>) -> Option<Self> {
        if let Some(array) = plain_array(value) {
            return Self::from_array(array);
        }
        let mut shape = Shape::new();
        let mut numbers = SmallVec::new();
        append_nested(value, 0, &mut shape, &mut numbers)?;
        Some(Self { shape, numbers: Numbers::Copied(numbers) })
    }

    /// Reads points, if `width` is 3, or spheres, if it is 4. The shape is left without that last axis.
    pub fn read_rows(value: &Bound<'py, PyAny>, width: usize) -> Option<Self> {
        let mut floats = Self::read(value)?;
        (floats.shape.pop()? == width).then_some(floats)
    }

    fn from_array(array: &Bound<'py, PyUntypedArray>) -> Option<Self> {
        let numbers = match array.dtype().char() {
            b'f' => Numbers::of(array.cast().ok()?)?,
            b'd' => Numbers::Copied(copy(array.cast().ok()?, narrow_float)?),
            b'l' | b'q' => Numbers::Copied(copy(array.cast().ok()?, narrow_integer)?),
            _ => return None,
        };
        Some(Self { shape: array.shape().iter().copied().collect(), numbers })
    }

    /// The numbers, taken as many at a time as make one `Row`.
    pub fn rows<Row: Pod>(&self) -> &[Row] {
        bytemuck::cast_slice(&self.numbers)
    }
}

fn plain_array<'a, 'py>(value: &'a Bound<'py, PyAny>) -> Option<&'a Bound<'py, PyUntypedArray>> {
    let array = value.cast::<PyUntypedArray>().ok()?;
    (array.is_c_contiguous() && array.is_aligned()).then_some(array)
}

/// Appends a number, or the numbers in a list or a tuple, that is nested `depth` deep in an argument.
///
/// The first list at each depth gives `shape` its axis, and all the others must be as long.
fn append_nested(
    value: &Bound<'_, PyAny>,
    depth: usize,
    shape: &mut Shape,
    numbers: &mut SmallVec<[f32; 4]>,
) -> Option<()> {
    if let Ok(list) = value.cast_exact::<PyList>() {
        append_items(list.iter(), depth, shape, numbers)
    } else if let Ok(tuple) = value.cast_exact::<PyTuple>() {
        append_items(tuple.iter(), depth, shape, numbers)
    } else {
        numbers.push(float(value)?);
        (depth == shape.len()).then_some(())
    }
}

fn append_items<'py>(
    mut items: impl ExactSizeIterator<Item = Bound<'py, PyAny>>,
    depth: usize,
    shape: &mut Shape,
    numbers: &mut SmallVec<[f32; 4]>,
) -> Option<()> {
    let len = items.len();
    if numbers.is_empty() {
        shape.push(len);
        let total = shape.iter().product();
        if shape.len() > MAX_NESTING || !(1..=MAX_COPIED).contains(&total) {
            return None;
        }
        numbers.reserve(total);
    }
    if shape.get(depth) != Some(&len) {
        return None;
    }
    items.try_for_each(|item| match item.cast_exact::<PyFloat>() {
        Ok(float) if depth + 1 == shape.len() => narrow_float(float.value()).map(|number| numbers.push(number)),
        _ => append_nested(&item, depth + 1, shape, numbers),
    })
}

fn float(value: &Bound<'_, PyAny>) -> Option<f32> {
    if value.is_exact_instance_of::<PyInt>() {
        return narrow_integer(value.extract().ok()?);
    }
    let is_float = value.is_instance_of::<PyFloat>() || value.get_type().is(dtype::<f32>(value.py()).typeobj());
    narrow_float(is_float.then(|| value.extract())?.ok()?)
}

/// A number that overflows is left to NumPy, which warns of it.
fn narrow_float(wide: f64) -> Option<f32> {
    let narrow = wide as f32;
    (narrow.is_finite() == wide.is_finite()).then_some(narrow)
}

fn narrow_integer(wide: i64) -> Option<f32> {
    (wide.unsigned_abs() <= MAX_EXACT_INTEGER).then_some(wide as f32)
}

/// Reads names or a number.
pub fn mask(value: &Bound<'_, PyAny>) -> Option<Mask> {
    if let Ok(names) = value.cast_exact::<PyString>() {
        // This is the default, so it is spared even a call to the cache.
        if names == "all" {
            return Some(Mask::ALL);
        }
        return PARSE_MASK.get(value.py()).ok()?.call1((value,)).ok()?.extract().ok().map(Mask);
    }
    let number: i64 = value.cast_exact::<PyInt>().ok()?.extract().ok()?;
    // Python's `~mask` is negative.
    (-(1 << 32)..1 << 32).contains(&number).then_some(Mask(number as u32))
}

/// The masks of some queries: one for all, or one for each.
#[derive(Clone, Copy)]
pub enum Masks<Each> {
    Shared(Mask),
    Each(Each),
}

impl<'py> Masks<Numbers<'py, u32>> {
    /// Reads the masks of queries that have this shape.
    pub fn read(value: &Bound<'py, PyAny>, shape: &[usize]) -> Option<Self> {
        let Some(array) = plain_array(value) else { return mask(value).map(Self::Shared) };
        Numbers::of(array.cast().ok().filter(|_| array.shape() == shape)?).map(Self::Each)
    }

    /// The same masks, in a form that needs no GIL.
    pub fn as_slice(&self) -> Masks<&[u32]> {
        match self {
            Self::Shared(mask) => Masks::Shared(*mask),
            Self::Each(masks) => Masks::Each(masks),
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
