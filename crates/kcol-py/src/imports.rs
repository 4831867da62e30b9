//! The Python objects that this half of the package calls.

use std::sync::OnceLock;

use pyo3::call::PyCallArgs;
use pyo3::prelude::*;

/// The value in `cell`. It is made outside the lock, which would stay held for ever in a child that another thread
/// forked meanwhile.
pub fn get_or_make<T, E>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = make()?;
    Ok(cell.get_or_init(|| value))
}

/// A function or a class of a module. It is imported on first use, since the Python half imports this one.
pub struct Import {
    module: &'static str,
    name: &'static str,
    object: OnceLock<Py<PyAny>>,
}

impl Import {
    pub const fn new(module: &'static str, name: &'static str) -> Self {
        Self { module, name, object: OnceLock::new() }
    }

    pub fn call<'py>(&self, py: Python<'py>, arguments: impl PyCallArgs<'py>) -> PyResult<Bound<'py, PyAny>> {
        let import = || py.import(self.module)?.getattr(self.name).map(Bound::unbind);
        get_or_make(&self.object, import)?.bind(py).call1(arguments)
    }
}
