//! Building a KCL's bytes, and the report that goes with them.

use std::fmt;

use kcol_core::{Error, Result};
use kcol_encode::{Assembly, assemble, octree};
use kcol_format::Kcl;
use kcol_source::{Dialect, Source};
use serde::{Serialize, Serializer};

use crate::save::Origin;
use crate::{BuildOptions, FixChange, change, fix, strays, warnings};

/// Builds a KCL from a model, or from another KCL.
///
/// The bytes are read back and searched for holes before they are returned. They are the same on every run, machine
/// and thread count. A KCL keeps its dialect unless another is asked for. It keeps its prisms' numbers, unless its
/// models are split or joined, and their bits too, unless they are moved, merged or rounded to fixed point.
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
    let built = match &options.fix {
        Some(cures) => fix::build_and_fix(source, options, cures)?,
        None => build_without(source, options, &[]).map_err(|error| strays::blame(error, source, options.scale))?,
    };
    Ok(Built { changes: change::since_file(source, built.changes), ..built })
}

/// As [`build`], but without the triangles that are `dropped`. Its changes are numbered as in `source`.
pub(crate) fn build_without(source: &Source, options: &BuildOptions, dropped: &[u32]) -> Result<Built> {
    let assembly = assemble(source, &options.recipe(source)?, dropped).map_err(|error| error.in_file(source.path()))?;
    if assembly.kcl.prisms().all(|prism| prism.triangle().is_none()) {
        let dialect = assembly.game;
        let message = format!("no triangle has an area that {dialect} can store; check the model and its scale");
        return Err(Error::bad_input(message).in_file(source.path()));
    }
    let bytes = write_checked(&assembly.kcl).map_err(|error| error.in_file(source.path()))?;
    let warnings = warnings::of_build(&assembly, source, options);
    let Assembly { kcl, game, numbers, degenerate, needles, lowered, copies, tolerance } = assembly;
    let changes = [
        FixChange::of("dropped copies from the borders of models", copies),
        FixChange::of(format!("lowered walls by {}", options.lower_walls), lowered),
    ];
    Ok(Built {
        bytes,
        game,
        numbers,
        models: kcl.models.len(),
        thickness: kcl.models[0].thickness,
        sphere_radius: kcl.models[0].sphere_radius,
        degenerate,
        needles,
        tolerance,
        changes: changes.into_iter().flatten().collect(),
        warnings,
        origin: Origin::of(source, options),
    })
}

fn write_checked(kcl: &Kcl) -> Result<Vec<u8>> {
    let bytes = kcl.write().map_err(Error::limit)?;
    let written = Kcl::read(&bytes, None).map_err(Error::limit)?;
    match octree::holes(&written)?.first() {
        None => Ok(bytes),
        Some(hole) => Err(Error::limit(format!(
            "the built file would have a hole at prism {}; this is a fault in kcol, so please report it",
            hole.prism
        ))),
    }
}

/// A finished KCL file, and a report of what the build changed. Triangles are numbered as in the source, from 0.
#[derive(Clone, Serialize)]
pub struct Built {
    #[serde(skip)]
    pub(crate) bytes: Vec<u8>,
    #[serde(serialize_with = "by_name")]
    game: Dialect,
    /// Each prism's index in the source.
    #[serde(skip)]
    pub(crate) numbers: Vec<u32>,
    /// The number of models.
    pub models: usize,
    /// The thickness in the file's header.
    pub thickness: f32,
    /// The sphere radius in the file's header, or `None` if the dialect has no such field.
    pub sphere_radius: Option<f32>,
    /// The triangles that have no area or are too thin for the dialect.
    ///
    /// A model's are dropped. A KCL's keep their numbers, and are in no leaf of the octree.
    pub degenerate: Vec<u32>,
    /// The triangles that are so thin that a stored corner is more than 0.1 from where it should be, and farther than
    /// the tolerance and the dialect's precision account for.
    pub needles: Vec<u32>,
    /// The [tolerance](BuildOptions::tolerance) that was used.
    pub tolerance: f32,
    /// What was done to some of the triangles and not to all, such as the lowering of walls, in order.
    pub changes: Vec<FixChange>,
    /// What the author should know, a sentence each. Those about reading the source are [`Source::warnings`].
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub(crate) origin: Origin,
}

fn by_name<S: Serializer>(game: &Dialect, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(game)
}

impl Built {
    /// The file's contents.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The dialect, with [`Dialect::Odyssey`] or [`Dialect::Deluxe`] in place of [`Dialect::Switch`].
    pub fn game(&self) -> Dialect {
        self.game
    }

    /// The number of prisms. In version 2 a triangle has one in each model that can reach it.
    pub fn prism_count(&self) -> usize {
        self.numbers.len()
    }

    /// For each prism, the index in the source of the triangle or prism that it was made from.
    pub fn source_indices(&self) -> &[u32] {
        &self.numbers
    }

    /// The file as the game will read it.
    pub(crate) fn decode(&self) -> Result<Kcl> {
        Kcl::read(&self.bytes, Some(self.game)).map_err(Error::limit)
    }
}

impl fmt::Debug for Built {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Built");
        fields.field("bytes", &self.bytes.len()).field("prisms", &self.prism_count()).field("warnings", &self.warnings);
        fields.finish_non_exhaustive()
    }
}
