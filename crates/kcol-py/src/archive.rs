//! Replacing the KCL in an archive's bytes.

use kcol::author::Archive;
use pyo3::prelude::*;

use crate::error::Result;
use crate::threads::in_pool;

#[pyfunction]
pub fn replace_kcl(py: Python<'_>, archive: &[u8], kcl: &[u8], member: Option<&str>) -> Result<Vec<u8>> {
    let path = format!("archive/{}", member.unwrap_or_default());
    Ok(in_pool(py, || Archive::from_files(path, &[("archive", archive)])?.with_kcl(kcl))??)
}
