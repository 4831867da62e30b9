//! Building a KCL's bytes, and the report that goes with them.

use std::fmt;

use kcol_encode::{Assembly, BuildOptions, assemble, tolerances};
use kcol_format::Kcl;
use kcol_source::{ArchiveOrigin, Error, Inputs, Name, NameRule, Result, Source};

use crate::{check, list_of};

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
    let Assembly { kcl, degenerate, needles, tolerance, .. } = assemble(source, options)?;
    if degenerate.len() == source.prism_count() {
        let message = format!("no triangle has an area that {} can store; check the model and its scale", kcl.dialect);
        return Err(Error::bad_input(message).in_file(source.path()));
    }
    let bytes = write_checked(&kcl).map_err(|error| error.in_file(source.path()))?;
    let prism_count = kcl.prism_count();
    let models = kcl.models.len();
    let inputs = source.inputs_of_rebuild();
    let origin = source.archive_origin().clone();
    let mut built =
        Built { bytes, prism_count, models, degenerate, needles, tolerance, warnings: Vec::new(), inputs, origin };
    built.warnings = warnings(&built, source, options);
    Ok(built)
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

fn warnings(built: &Built, source: &Source, options: &BuildOptions) -> Vec<String> {
    let is_kcl = source.kcl().is_some();
    let mut warnings = Vec::new();
    // Reading a model warns of this only where some name has an attribute, since queries can do without.
    let is_unmatched = |name: &Name| name.rule == NameRule::Unmatched;
    if !is_kcl && !source.has_wii_types() && !source.names().is_empty() && source.names().iter().all(is_unmatched) {
        warnings.push(
            "no name gives an attribute, so every triangle has 0; end each material's name in _Fxxxx, or give a flag file"
                .to_owned(),
        );
    }
    if !built.degenerate.is_empty() {
        warnings.push(if is_kcl {
            format!("left {} out of the octree's lists", list_of("degenerate prism", &built.degenerate))
        } else {
            format!(
                "dropped {}; `kcol check` on the model says where",
                list_of("degenerate triangle", &built.degenerate)
            )
        });
    }
    if !built.needles.is_empty() {
        let which = list_of("needle", &built.needles);
        warnings.push(format!(
            "{} cannot store the corners of {which} exactly; use wider triangles there",
            options.dialect
        ));
    }
    if built.tolerance > tolerances(options.tolerance, is_kcl)[0] {
        warnings.push(format!(
            "corners have moved by up to {}, so that the normals fit; simplify the model to keep them in place",
            built.tolerance
        ));
    }
    warnings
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
