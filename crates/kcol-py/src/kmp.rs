//! A course's KMP, as an argument and as a report.

use std::path::PathBuf;

use kcol::author::Kmp;
use kcol_source::sections_of;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::Any;
use crate::author::report;
use crate::error::Result;
use crate::threads::in_pool;

/// A KMP's contents, or its path.
#[derive(FromPyObject)]
pub enum KmpArgument {
    Bytes(PyBackedBytes),
    Path(PathBuf),
}

impl KmpArgument {
    pub fn read(self) -> kcol::Result<Kmp> {
        match self {
            Self::Bytes(bytes) => Kmp::from_bytes(&bytes),
            Self::Path(path) => Kmp::open(path),
        }
    }
}

#[pyfunction]
pub fn read_kmp(py: Python<'_>, kmp: KmpArgument) -> Result<Any<'_>> {
    report(py, sections_of(&in_pool(py, || kmp.read())??))
}
