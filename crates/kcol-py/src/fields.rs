//! The fields of a result, each of which becomes an array only when it is read.
//!
//! A lone query has up to fourteen, and making one takes about as long as the query does.

use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::Any;
use crate::arrays::{Shape, Value, array};

type Make = dyn for<'py> Fn(Field<'_, 'py>) -> PyResult<Any<'py>> + Send + Sync;

/// A mapping from names to values, for a class in `_results.py`.
#[pyclass(frozen, module = "kcol._native")]
pub struct Fields {
    shape: Shape,
    make: Box<Make>,
}

impl Fields {
    /// The fields of queries that have this shape. `make` owns the answers.
    pub fn new(
        shape: &[usize],
        make: impl for<'py> Fn(Field<'_, 'py>) -> PyResult<Any<'py>> + Send + Sync + 'static,
    ) -> Self {
        Self { shape: shape.into(), make: Box::new(make) }
    }
}

#[pymethods]
impl Fields {
    fn __getitem__<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Any<'py>> {
        match name {
            "shape" => Ok(PyTuple::new(py, &self.shape)?.into_any()),
            _ => (self.make)(Field { py, name, shape: &self.shape }),
        }
    }
}

/// A field that is asked for.
#[derive(Clone, Copy)]
pub struct Field<'a, 'py> {
    pub py: Python<'py>,
    pub name: &'a str,
    pub shape: &'a [usize],
}

impl<'py> Field<'_, 'py> {
    /// An array with the value for each query.
    pub fn array<V: Value>(self, value: impl Fn(usize) -> V + Sync) -> PyResult<Any<'py>> {
        array(self.py, self.shape, value)
    }

    /// A field that is itself a result, with fields of its own.
    pub fn nested(
        self,
        make: impl for<'any> Fn(Field<'_, 'any>) -> PyResult<Any<'any>> + Send + Sync + 'static,
    ) -> PyResult<Any<'py>> {
        Ok(Bound::new(self.py, Fields::new(self.shape, make))?.into_any())
    }

    pub fn unknown(self) -> PyResult<Any<'py>> {
        Err(PyKeyError::new_err(self.name.to_owned()))
    }
}
