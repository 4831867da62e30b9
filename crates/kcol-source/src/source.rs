//! What a file holds, decoded: the input to meshes, builds, checks and exports.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kcol_core::Vec3;
use kcol_format::{Dialect, Kcl};

use crate::kmp::KmpFile;
use crate::{Error, Kmp, Labels, Name, Provenance, Result, game_of};

/// A KCL, or triangles with attributes, decoded and validated. Cloning it is cheap.
///
/// ```
/// let floor = [[[0.0, 0.0, 0.0], [0.0, 0.0, 700.0], [700.0, 0.0, 0.0]]];
/// let source = kcol::Source::from_triangles(&floor, &[])?;
/// assert_eq!((source.prism_count(), source.dialect()), (1, None));
/// # Ok::<(), kcol::Error>(())
/// ```
#[derive(Clone)]
pub struct Source {
    pub(crate) content: Arc<Content>,
    pub(crate) path: Option<PathBuf>,
    /// The game of a `switch` KCL, if the user or its packing told.
    pub(crate) known_game: Option<Dialect>,
    pub(crate) wii_types: bool,
    /// Whether the user gave its scale.
    pub(crate) has_scale: bool,
    pub(crate) labels: Labels,
    pub(crate) warnings: Vec<String>,
    pub(crate) kmp_file: Option<KmpFile>,
    pub(crate) provenance: Provenance,
}

/// The geometry of a [`Source`].
pub enum Content {
    /// A decoded KCL.
    Kcl(Kcl),
    /// A model's triangles. Degenerate ones stay, so that every triangle keeps its index.
    Triangles {
        /// Each triangle's corners.
        corners: Vec<[Vec3; 3]>,
        /// Each triangle's attribute.
        attributes: Vec<u16>,
    },
}

impl Content {
    /// That of `source`.
    pub fn of(source: &Source) -> &Self {
        &source.content
    }

    /// The same file as `source`, with this geometry.
    pub fn in_place_of(self, source: &Source) -> Source {
        Source { content: Arc::new(self), ..source.clone() }
    }

    /// This KCL, which was built from `source` for `game`, as a source with the same path.
    pub fn built_from(self, source: &Source, game: Dialect) -> Source {
        Source { path: source.path.clone(), known_game: Some(game), ..Source::new(self) }
    }
}

/// The KCL that `source` holds, unless it is a model.
pub fn kcl_of(source: &Source) -> Option<&Kcl> {
    match Content::of(source) {
        Content::Kcl(kcl) => Some(kcl),
        Content::Triangles { .. } => None,
    }
}

/// The prisms that repeat one of an earlier model, as those on the borders of models do, in ascending order.
pub fn copies_of(source: &Source) -> Vec<u32> {
    kcl_of(source).map(Kcl::copies).unwrap_or_default()
}

impl Source {
    /// Which of its faces are floors, walls, solid or one-way, unless a mesh's settings say otherwise.
    ///
    /// They are Mario Kart Wii's if it [has those types](Self::has_wii_types), unless it has them from just one name
    /// among others, or from fewer names than have none.
    pub fn surfaces(&self) -> kcol_core::Surfaces {
        if self.wii_types && !self.labels.has_stray_wii_names {
            kcol_core::Surfaces::MARIO_KART_WII
        } else {
            kcol_core::Surfaces::default()
        }
    }

    /// Declares that the attributes have Mario Kart Wii's meanings.
    #[must_use]
    pub fn with_wii_types(self) -> Self {
        Self { wii_types: true, labels: Labels { has_stray_wii_names: false, ..self.labels }, ..self }
    }

    /// Whether the attributes have Mario Kart Wii's meanings, as in its own files and in models that carry its flags.
    pub fn has_wii_types(&self) -> bool {
        self.wii_types
    }

    /// The file that it came from, with the name inside the archive if it came from one.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The dialect, or `None` if it is not a KCL.
    pub fn dialect(&self) -> Option<Dialect> {
        kcl_of(self).map(|kcl| kcl.dialect)
    }

    /// As [`Self::dialect`], but [`Dialect::Odyssey`] or [`Dialect::Deluxe`] in place of [`Dialect::Switch`].
    ///
    /// [`OpenOptions::dialect`](crate::OpenOptions::dialect) can name the game. Otherwise a KCL with a table of
    /// attributes in its archive is Odyssey's, and one that is only compressed is Deluxe's. Any other is Deluxe's if it
    /// has a sphere radius above 0.
    pub fn game(&self) -> Option<Dialect> {
        Some(game_of(self.dialect()?, self.known_game, self.sphere_radius()))
    }

    /// The number of models, which is 1 except in version 2 KCLs.
    pub fn models(&self) -> usize {
        kcl_of(self).map_or(1, |kcl| kcl.models.len())
    }

    /// The number of prisms or triangles, degenerate ones included.
    pub fn prism_count(&self) -> usize {
        match Content::of(self) {
            Content::Kcl(kcl) => kcl.prism_count(),
            Content::Triangles { corners, .. } => corners.len(),
        }
    }

    /// The thickness in a KCL's header (its first model's), or `None` if it is not a KCL.
    pub fn thickness(&self) -> Option<f32> {
        kcl_of(self).map(|kcl| kcl.models[0].thickness)
    }

    /// The sphere radius in a KCL's header, or `None` if there is no such field. A radius of 0 sets no limit.
    pub fn sphere_radius(&self) -> Option<f32> {
        kcl_of(self).and_then(|kcl| kcl.models[0].sphere_radius)
    }

    /// A model's triangles, degenerate ones included, or `None` if it is a KCL.
    pub fn triangles(&self) -> Option<&[[[f32; 3]; 3]]> {
        match Content::of(self) {
            Content::Kcl(_) => None,
            Content::Triangles { corners, .. } => Some(bytemuck::cast_slice(corners)),
        }
    }

    /// The KCL as a file that reads back to the same prisms and octree, or `None` if it is not a KCL.
    ///
    /// It is an error if the KCL holds something that kcol reads but will not write.
    pub fn to_kcl(&self) -> Result<Option<Vec<u8>>> {
        kcl_of(self).map(Kcl::write).transpose().map_err(|error| Error::limit(error).in_file(self.path()))
    }

    /// The attribute that each of a model's names was given, in order of first use.
    pub fn names(&self) -> &[Name] {
        &self.labels.names
    }

    /// The names of a model's triangle, or `None` if the source is not a model or has no such triangle.
    pub fn name_of(&self, prism: u32) -> Option<&Name> {
        self.labels.name_of(prism)
    }

    /// Whether a triangle is from a glTF whose material there is `doubleSided`.
    pub fn is_double_sided(&self, prism: u32) -> bool {
        self.labels.is_double_sided.get(prism as usize) == Some(&true)
    }

    /// What the user should know about the file, though it could be read. Each is one sentence with its cure.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The KMP in the same archive, or else in the `.kmp` file of the same name beside this one, if there is one.
    pub fn kmp(&self) -> Result<Option<Kmp>> {
        self.kmp_file.as_ref().map_or(Ok(None), KmpFile::decode)
    }

    /// The files on disk that it was read from, as absolute paths: its own, and then any flag file, buffers and KMP.
    pub fn files(&self) -> &[PathBuf] {
        &self.provenance.files
    }

    pub(crate) fn new(content: Content) -> Self {
        let wii_types = matches!(&content, Content::Kcl(kcl) if kcl.dialect == Dialect::Wii);
        let content = Arc::new(content);
        Self {
            content,
            path: None,
            known_game: None,
            wii_types,
            has_scale: false,
            labels: Labels::default(),
            warnings: Vec::new(),
            kmp_file: None,
            provenance: Provenance::default(),
        }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Source");
        fields.field("path", &self.path).field("dialect", &self.dialect()).field("prisms", &self.prism_count());
        fields.finish_non_exhaustive()
    }
}
