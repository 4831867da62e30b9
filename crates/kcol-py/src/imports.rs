//! The objects of the package's Python half that this half calls: its converters, and the classes of its results.

use std::sync::OnceLock;
use std::{mem, ptr};

use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use pyo3::{PyTypeInfo, ffi};

/// The value in `cell`. It is made outside the lock, which would stay held for ever in a child that another thread
/// forked meanwhile.
pub fn get_or_make<T, E>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = make()?;
    Ok(cell.get_or_init(|| value))
}

/// An attribute of a module. It is imported on first use, since the Python half imports this one.
pub struct Import {
    module: &'static str,
    name: &'static str,
    object: OnceLock<Py<PyAny>>,
}

impl Import {
    pub const fn new(module: &'static str, name: &'static str) -> Self {
        Self { module, name, object: OnceLock::new() }
    }

    pub fn get<'py>(&self, py: Python<'py>) -> PyResult<&Bound<'py, PyAny>> {
        let import = || py.import(self.module)?.getattr(self.name).map(Bound::unbind);
        Ok(get_or_make(&self.object, import)?.bind(py))
    }
}

/// A class of results. Its own constructor is Python code, which takes longer than a query, so these go round it.
pub struct Class {
    class: Import,
    fields: OnceLock<Vec<Py<PyString>>>,
}

impl Class {
    pub const fn new(module: &'static str, name: &'static str) -> Self {
        Self { class: Import::new(module, name), fields: OnceLock::new() }
    }

    /// What `Class(*values)` gives, for a frozen dataclass with no `__post_init__`.
    pub fn dataclass<'py>(&self, py: Python<'py>, values: &[Bound<'py, PyAny>]) -> PyResult<Bound<'py, PyAny>> {
        let class = self.class.get(py)?;
        let fields = get_or_make(&self.fields, || class.getattr("__match_args__")?.extract())?;
        debug_assert_eq!(fields.len(), values.len());
        let instance = new_instance::<PyAny>(class, &PyTuple::empty(py))?;
        for (field, value) in fields.iter().zip(values) {
            // SAFETY: all three are live objects, and this thread has the GIL. It is `object.__setattr__`.
            if unsafe { ffi::PyObject_GenericSetAttr(instance.as_ptr(), field.as_ptr(), value.as_ptr()) } != 0 {
                return Err(PyErr::fetch(py));
            }
        }
        Ok(instance)
    }

    /// What `Class(*values)` gives, for a named tuple.
    pub fn named_tuple<'py>(&self, py: Python<'py>, values: impl IntoPyObject<'py>) -> PyResult<Bound<'py, PyAny>> {
        new_instance::<PyTuple>(self.class.get(py)?, &(values,).into_pyobject(py)?)
    }
}

/// `Base.__new__(class, *arguments)`, without looking the method up or copying the arguments.
fn new_instance<'py, Base: PyTypeInfo>(
    class: &Bound<'py, PyAny>,
    arguments: &Bound<'py, PyTuple>,
) -> PyResult<Bound<'py, PyAny>> {
    let py = class.py();
    // SAFETY: `Base` is `object` or `tuple`, whose slot holds a `newfunc`, and `class` is one of this package's
    // subclasses of it. The function returns a new reference, or null.
    unsafe {
        let new: ffi::newfunc = mem::transmute(ffi::PyType_GetSlot(Base::type_object_raw(py), ffi::Py_tp_new));
        Bound::from_owned_ptr_or_err(py, new(class.as_ptr().cast(), arguments.as_ptr(), ptr::null_mut()))
    }
}
