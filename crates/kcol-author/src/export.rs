//! Writing a course as an OBJ and its material file.

use std::path::Path;

use kcol_source::{Error, Result, Source, write_atomically};

use crate::list_of;
use crate::obj::{Mtl, Obj};

/// Writes `source` as an OBJ at `path`, with an `.mtl` of the same name that colours it by type.
///
/// Triangles keep their order, and each material's name holds its attribute, so [`build`](crate::build) turns the
/// OBJ back into the same course.
///
/// # Errors
///
/// If a file cannot be written, or `path` itself ends in `.mtl`.
pub fn export(source: &Source, path: impl AsRef<Path>) -> Result<Exported> {
    let path = path.as_ref();
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mtl")) {
        return Err(Error::bad_input("that is the name of its material file; end it in .obj").in_file(path));
    }
    let mtl_path = path.with_extension("mtl");
    let text = export_text(source, &mtl_path.file_name().unwrap_or_default().to_string_lossy());
    write_atomically(path, text.obj.as_bytes())?;
    // No file can be put beside a pipe, or beside a link such as /dev/stdout.
    if path.is_file() && (path.extension().is_some() || !path.is_symlink()) {
        write_atomically(&mtl_path, text.mtl.as_bytes())?;
    }
    Ok(text.report)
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
    // A line break in the name would start a new statement in the OBJ.
    let (obj, degenerate) = Obj::new(source, mtl_name.replace(char::is_control, "_"));
    let warning = (!degenerate.is_empty()).then(|| format!("left out {}", list_of("degenerate prism", &degenerate)));
    let report = Exported { triangles: obj.triangles.len(), degenerate, warnings: warning.into_iter().collect() };
    ExportedText { obj: obj.to_string(), mtl: Mtl(&obj).to_string(), report }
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
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exported {
    /// The number of triangles.
    pub triangles: usize,
    /// The prisms that were left out, since they have no triangle.
    pub degenerate: Vec<u32>,
    /// What the author should know, a sentence each.
    pub warnings: Vec<String>,
}
