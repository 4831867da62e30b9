//! Building, checking, fixing, comparing and exporting. Options come in, and reports go out, as dicts.

use std::path::PathBuf;

use kcol::author::{self, Archive, BuildOptions, Built, CheckOptions, DiffOptions, FixOptions, Mark, Welded};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Any;
use crate::arrays::array;
use crate::error::{Error, Result};
use crate::kmp::KmpArgument;
use crate::mesh::Source;
use crate::threads::in_pool;

fn options<T: DeserializeOwned>(fields: &Any<'_>) -> Result<T> {
    pythonize::depythonize(fields).map_err(|error| Error::value(format!("the options are not valid: {error}")))
}

pub fn report<'py>(py: Python<'py>, report: &impl Serialize) -> Result<Any<'py>> {
    Ok(pythonize::pythonize(py, report).map_err(PyErr::from)?)
}

/// Adds the file itself to the `fields` of its report.
fn add_file(fields: &Any<'_>, built: &Built) -> PyResult<()> {
    fields.set_item("data", built.bytes())?;
    fields.set_item("prism_count", built.prism_count())
}

/// The contents of a file of marks, its path, or each mark's kind and position.
#[derive(FromPyObject)]
pub enum MarksArgument {
    Bytes(PyBackedBytes),
    Path(PathBuf),
    Rows(Vec<(String, [f32; 3])>),
}

impl MarksArgument {
    fn read(self) -> kcol::Result<Vec<Mark>> {
        match self {
            Self::Bytes(bytes) => Mark::from_bytes(&bytes),
            Self::Path(path) => Mark::open(path),
            Self::Rows(rows) => {
                rows.into_iter().map(|(kind, position)| Ok(Mark::new(kind.parse()?, position))).collect()
            }
        }
    }
}

/// It fixes what it builds if `is_fixed`, or if any of the `cures` is not the default.
#[pyfunction]
pub fn build<'py>(
    source: &Source,
    path: Option<PathBuf>,
    into: Option<PathBuf>,
    given: Any<'py>,
    cures: Any<'py>,
    is_fixed: bool,
) -> Result<Any<'py>> {
    let py = given.py();
    let mut given: BuildOptions = options(&given)?;
    given.fix = Some(options(&cures)?).filter(|cures| is_fixed || *cures != FixOptions::default());
    let (built, saved) = in_pool(py, || {
        let into = into.map(Archive::open).transpose()?;
        match path.as_deref().or(into.as_ref().and_then(Archive::path)) {
            Some(path) => author::build_and_save(&source.0, &given, path, into.as_ref()),
            None => Ok((author::build(&source.0, &given)?, None)),
        }
    })??;
    let fields = report(py, &built)?;
    add_file(&fields, &built)?;
    fields.set_item("warnings", [built.warnings, saved.map(|saved| saved.warnings).unwrap_or_default()].concat())?;
    Ok(fields)
}

#[pyfunction]
pub fn check<'py>(
    py: Python<'py>,
    source: &Source,
    kmp: Option<KmpArgument>,
    intended: Option<MarksArgument>,
) -> Result<Any<'py>> {
    let mut options = CheckOptions::default();
    options.kmp = kmp.map(KmpArgument::read).transpose()?;
    options.intended = intended.map(MarksArgument::read).transpose()?;
    report(py, &in_pool(py, || author::check(&source.0, &options))??)
}

#[pyfunction]
pub fn fix<'py>(source: &Source, path: Option<PathBuf>, cures: Any<'py>, kmp: Option<KmpArgument>) -> Result<Any<'py>> {
    let py = cures.py();
    let mut cures: FixOptions = options(&cures)?;
    cures.kmp = kmp.map(KmpArgument::read).transpose()?;
    let fixed = in_pool(py, || author::fix(&source.0, &cures))??;
    in_pool(py, || path.map(|path| fixed.built.save(path)).transpose())??;
    let fields = report(py, &fixed)?;
    add_file(&fields.get_item("built")?, &fixed.built)?;
    Ok(fields)
}

#[pyfunction]
pub fn export<'py>(py: Python<'py>, source: &Source, path: PathBuf) -> Result<Any<'py>> {
    report(py, &in_pool(py, || author::export(&source.0, path))??)
}

/// The vertices, the triangles, their attributes, and the prisms that were left out as degenerate.
#[pyfunction]
pub fn weld<'py>(py: Python<'py>, source: &Source) -> Result<(Any<'py>, Any<'py>, Any<'py>, Vec<u32>)> {
    let Welded { vertices, triangles, degenerate, .. } = in_pool(py, || author::weld(&source.0))?;
    Ok((
        array(py, &[vertices.len()], |index| vertices[index])?,
        array(py, &[triangles.len(), 3], |corner| triangles[corner / 3].vertices[corner % 3] as u32)?,
        array(py, &[triangles.len()], |index| triangles[index].attribute)?,
        degenerate,
    ))
}

#[pyfunction]
pub fn diff<'py>(py: Python<'py>, before: &Source, after: &Source, tolerance: Option<f32>) -> Result<Any<'py>> {
    let mut options = DiffOptions::default();
    options.tolerance = tolerance.unwrap_or(options.tolerance);
    report(py, &in_pool(py, || author::diff(&before.0, &after.0, &options))??)
}

#[pyfunction]
pub fn count_types<'py>(py: Python<'py>, source: &Source) -> Result<Any<'py>> {
    report(py, &author::count_types(&source.0))
}

#[pyfunction]
pub fn replace_kcl(py: Python<'_>, archive: &[u8], kcl: &[u8], member: Option<&str>) -> Result<Vec<u8>> {
    let path = format!("archive/{}", member.unwrap_or_default());
    Ok(in_pool(py, || Archive::from_files(path, &[("archive", archive)])?.with_kcl(kcl))??)
}
