//! Building a KCL's bytes, and the report that goes with them.

use std::fmt;

use kcol_encode::{Assembly, BuildOptions, assemble};
use kcol_format::Kcl;
use kcol_source::{ArchiveOrigin, Error, Inputs, Result, Source};

use crate::{check, warnings};

/// Builds a KCL from a model, or from another KCL.
///
/// The bytes are read back and searched for holes before they are returned. They are the same on every run, machine
/// and thread count. A KCL keeps its prisms' numbers, unless version 2 must split it into models, and their bits too,
/// unless they are moved, merged or rounded to fixed point.
///
/// ```
/// use kcol::{Source, author};
///
/// let floor = Source::from_triangles(&[[[0.0, 0.0, 0.0], [0.0, 0.0, 700.0], [700.0, 0.0, 0.0]]], &[])?;
/// let built = author::build(&floor, &author::BuildOptions::default())?;
/// assert_eq!(Source::from_bytes(built.bytes())?.sphere_radius(), Some(250.0));
/// # Ok::<(), kcol::Error>(())
/// ```
///
/// # Errors
///
/// If an option is not valid, if no triangle has an area, or if the dialect cannot hold the course.
pub fn build(source: &Source, options: &BuildOptions) -> Result<Built> {
    let assembly = assemble(source, options)?;
    if assembly.degenerate.len() == source.prism_count() {
        let dialect = options.dialect;
        let message = format!("no triangle has an area that {dialect} can store; check the model and its scale");
        return Err(Error::bad_input(message).in_file(source.path()));
    }
    let bytes = write_checked(&assembly.kcl).map_err(|error| error.in_file(source.path()))?;
    let warnings = warnings::of_build(&assembly, source, options);
    let Assembly { kcl, degenerate, needles, tolerance, .. } = assembly;
    let prism_count = kcl.prism_count();
    let models = kcl.models.len();
    let inputs = source.inputs_of_rebuild();
    let origin = source.archive_origin().clone();
    Ok(Built { bytes, prism_count, models, degenerate, needles, tolerance, warnings, inputs, origin })
}

fn write_checked(kcl: &Kcl) -> Result<Vec<u8>> {
    let bytes = kcl.write().map_err(Error::limit)?;
    let written = Kcl::read(&bytes, None).map_err(Error::limit)?;
    match check::holes(&written)?.first() {
        None => Ok(bytes),
        Some(hole) => Err(Error::limit(format!(
            "the built file would have a hole at prism {}; this is a fault in kcol, so please report it",
            hole.prism
        ))),
    }
}

/// A finished KCL file, and a report of what the build changed. Triangles are numbered as in the source, from 0.
#[derive(Clone)]
pub struct Built {
    bytes: Vec<u8>,
    prism_count: usize,
    models: usize,
    degenerate: Vec<u32>,
    needles: Vec<u32>,
    tolerance: f32,
    warnings: Vec<String>,
    pub(crate) inputs: Inputs,
    pub(crate) origin: ArchiveOrigin,
}

impl Built {
    /// The file's contents.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The number of prisms. In version 2 a triangle has one in each model that can reach it.
    pub fn prism_count(&self) -> usize {
        self.prism_count
    }

    /// The number of models.
    pub fn models(&self) -> usize {
        self.models
    }

    /// The triangles that have no area or are too thin for the dialect.
    ///
    /// A model's are dropped. A KCL's keep their numbers, and are in no leaf of the octree.
    pub fn degenerate(&self) -> &[u32] {
        &self.degenerate
    }

    /// The triangles that are so thin that a stored corner is more than 0.1 from where it should be, and farther than
    /// the tolerance and the dialect's precision account for.
    pub fn needles(&self) -> &[u32] {
        &self.needles
    }

    /// The [tolerance](BuildOptions::tolerance) that was used.
    pub fn tolerance(&self) -> f32 {
        self.tolerance
    }

    /// What the author should know, a sentence each. Those about reading the source are [`Source::warnings`].
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl fmt::Debug for Built {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Built");
        fields.field("bytes", &self.bytes.len()).field("prisms", &self.prism_count).field("warnings", &self.warnings);
        fields.finish_non_exhaustive()
    }
}
