//! Writing a course as an OBJ and its material file.

use std::fs;
use std::path::Path;

use kcol_core::{Error, Result};
use kcol_source::{Source, kcl_of};
use serde::Serialize;

use crate::obj::{Mtl, Obj};
use crate::{FileKind, Output, Welded, list_of, weld};

/// Writes `source` as an OBJ at `path`, with an `.mtl` of the same name that colours it by type.
///
/// Triangles keep their order, and each material's name holds its attribute, so [`build`](crate::build) turns the
/// OBJ back into the same course.
///
/// # Errors
///
/// If a file cannot be written, if `path` has another format's extension, if either file is one that the source was read
/// from, or if the `.mtl` is another model's. Both are checked before either is written.
pub fn export(source: &Source, path: impl AsRef<Path>) -> Result<Exported> {
    let path = path.as_ref();
    let obj = Output::new(path, FileKind::Obj, source.files())?;
    let mtl_path = path.with_extension("mtl");
    // No file can be put beside a pipe, or beside a link such as /dev/fd/3.
    let has_mtl = obj.file().is_some() && (path.extension().is_some() || !path.is_symlink());
    let mtl = has_mtl.then(|| material_output(source, path, &mtl_path)).transpose()?;

    let text = export_text(source, &mtl_path.file_name().unwrap_or_default().to_string_lossy());
    obj.write(text.obj.as_bytes())?;
    mtl.map_or(Ok(()), |mtl| mtl.write(text.mtl.as_bytes()))?;
    Ok(text.report)
}

/// Checks the `.mtl`. The caller never named it, so it may hold materials that they do not mean to give up.
fn material_output(source: &Source, obj_path: &Path, mtl_path: &Path) -> Result<Output> {
    let output = Output::new(mtl_path, FileKind::Mtl, source.files())?;
    // Materials go with the OBJ that is being replaced, unless the source is a model that may use them too.
    let source_is_model_file = kcl_of(source).is_none() && source.path().is_some();
    let goes_with_obj = obj_path.exists() && !source_is_model_file;
    let old = output.file().filter(|file| file.exists()).map(fs::read).transpose();
    if goes_with_obj || old.map_err(|error| Error::io(mtl_path, error))?.is_none_or(|old| Mtl::is_exported(&old)) {
        return Ok(output);
    }
    let message =
        "it holds a model's own materials, which would be lost; give the OBJ another name, or remove this file";
    Err(Error::bad_input(message).in_file(mtl_path))
}

/// As [`export`], but returns the two files as text. `mtl_name` is the name by which the OBJ refers to the other.
///
/// ```
/// use kcol::{Source, author};
///
/// let floor = Source::from_triangles(&[[[0.0, 0.0, 0.0], [0.0, 0.0, 700.0], [700.0, 0.0, 0.0]]], &[])?;
/// let text = author::export_text(&floor, "floor.mtl");
/// assert!(text.obj.contains("mtllib floor.mtl") && text.mtl.starts_with("newmtl"));
/// # Ok::<(), kcol::Error>(())
/// ```
pub fn export_text(source: &Source, mtl_name: &str) -> ExportedText {
    let mesh = weld(source);
    // A line break in the name would start a new statement in the OBJ.
    let obj = Obj { source, mesh: &mesh, mtl_name: mtl_name.replace(char::is_control, "_") };
    let (obj, mtl) = (obj.to_string(), Mtl(&obj).to_string());
    let Welded { triangles, degenerate, copies, .. } = mesh;
    let warning = (!degenerate.is_empty()).then(|| format!("left out {}", list_of("degenerate prism", &degenerate)));
    let report = Exported { triangles: triangles.len(), degenerate, copies, warnings: warning.into_iter().collect() };
    ExportedText { obj, mtl, report }
}

/// The result of [`export_text`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExportedText {
    /// The OBJ file.
    pub obj: String,
    /// Its material file.
    pub mtl: String,
    /// What the OBJ holds, and what was left out.
    pub report: Exported,
}

/// What [`export`] wrote.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Exported {
    /// The number of triangles.
    pub triangles: usize,
    /// The prisms that were left out, since they have no triangle.
    pub degenerate: Vec<u32>,
    /// The prisms that were left out as copies. A triangle on the border of a KCL's models has a prism in each.
    pub copies: Vec<u32>,
    /// What the author should know, a sentence each.
    pub warnings: Vec<String>,
}
