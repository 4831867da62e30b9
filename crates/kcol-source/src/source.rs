//! What a file holds, decoded: the input to meshes, builds, checks and exports.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kcol_format::{Dialect, Kcl};
use kcol_math::Vec3;

use crate::{Error, Name, Result, Route, open};

/// How to open a file.
///
/// ```
/// let mut options = kcol::OpenOptions::default();
/// options.dialect = Some(kcol::Dialect::Ds);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenOptions {
    /// The dialect of a KCL. By default its bytes tell.
    pub dialect: Option<Dialect>,
    /// A flag file, which gives attributes to a model's names or remaps a KCL's attributes by number.
    ///
    /// By default a model uses the `.flag` file of the same name beside it, if there is one, and a KCL uses none.
    pub flags: Option<PathBuf>,
}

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
    pub(crate) wii_types: bool,
    pub(crate) names: Arc<[Name]>,
    pub(crate) warnings: Vec<String>,
    /// The KMP from the same archive, with its path. It is decoded on demand, so that a bad one stops only a race.
    pub(crate) packed_route: Option<(PathBuf, Arc<[u8]>)>,
}

/// The geometry of a [`Source`].
pub enum Content {
    /// A decoded KCL.
    Kcl(Kcl),
    /// The two have the same length. Degenerate triangles stay, so that every triangle keeps its number.
    Triangles {
        /// Each triangle's corners.
        corners: Vec<[Vec3; 3]>,
        /// Each triangle's attribute.
        attributes: Vec<u16>,
    },
}

impl Source {
    /// Opens a KCL of any dialect, an archive that holds one, an OBJ or a glTF. The contents tell which it is.
    ///
    /// A path such as `track.szs/name.kcl` chooses a file in an archive. The file is mapped, decoded and unmapped,
    /// so it must not change during the call, and may at any time after it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &OpenOptions::default())
    }

    /// As [`Self::open`], with options.
    pub fn open_with(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self> {
        open::path(path.as_ref(), options)
    }

    /// Decodes the bytes of any file that [`Self::open`] takes. No file beside it is looked for.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_bytes_with(bytes, &OpenOptions::default())
    }

    /// As [`Self::from_bytes`], with options.
    pub fn from_bytes_with(bytes: &[u8], options: &OpenOptions) -> Result<Self> {
        open::bytes(bytes, options)
    }

    /// Takes triangles that run counter-clockwise seen from the front, with one attribute each, or none for all 0.
    ///
    /// A triangle that is not finite or has no area keeps its number, and is never touched.
    pub fn from_triangles(triangles: &[[[f32; 3]; 3]], attributes: &[u16]) -> Result<Self> {
        let attributes = one_attribute_each(triangles.len(), attributes)?;
        let corners = triangles.iter().map(|triangle| triangle.map(Vec3::from)).collect();
        Ok(Self::new(Content::Triangles { corners, attributes }))
    }

    /// As [`Self::from_triangles`], with each corner an index into `vertices`.
    pub fn from_indexed(vertices: &[[f32; 3]], triangles: &[[u32; 3]], attributes: &[u16]) -> Result<Self> {
        let attributes = one_attribute_each(triangles.len(), attributes)?;
        let count = vertices.len();
        if let Some((at, index)) = triangles.as_flattened().iter().enumerate().find(|&(_, &i)| i as usize >= count) {
            return Err(Error::bad_input(format!(
                "triangle {} uses vertex {index}, but there are only {count}; vertices count from 0",
                at / 3
            )));
        }
        let corners = triangles.iter().map(|triangle| triangle.map(|index| vertices[index as usize].into())).collect();
        Ok(Self::new(Content::Triangles { corners, attributes }))
    }

    /// Declares that the attributes have Mario Kart Wii's meanings.
    #[must_use]
    pub fn with_wii_types(self) -> Self {
        Self { wii_types: true, ..self }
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
        self.kcl().map(|kcl| kcl.dialect)
    }

    /// The number of models, which is 1 except in version 2 KCLs.
    pub fn models(&self) -> usize {
        self.kcl().map_or(1, |kcl| kcl.models.len())
    }

    /// The number of prisms or triangles, degenerate ones included.
    pub fn prism_count(&self) -> usize {
        match self.content() {
            Content::Kcl(kcl) => kcl.prism_count(),
            Content::Triangles { corners, .. } => corners.len(),
        }
    }

    /// The thickness in a KCL's header (its first model's), or `None` if it is not a KCL.
    pub fn thickness(&self) -> Option<f32> {
        self.kcl().map(|kcl| kcl.models[0].thickness)
    }

    /// The sphere radius in a KCL's header, or `None` if there is no such field. A radius of 0 sets no limit.
    pub fn sphere_radius(&self) -> Option<f32> {
        self.kcl().and_then(|kcl| kcl.models[0].sphere_radius)
    }

    /// A model's triangles, degenerate ones included, or `None` if it is a KCL.
    pub fn triangles(&self) -> Option<&[[[f32; 3]; 3]]> {
        match self.content() {
            Content::Kcl(_) => None,
            Content::Triangles { corners, .. } => Some(bytemuck::cast_slice(corners)),
        }
    }

    /// The KCL as a file that reads back to the same prisms and octree, or `None` if it is not a KCL.
    ///
    /// It is an error if the KCL holds something that kcol reads but will not write.
    pub fn to_kcl(&self) -> Result<Option<Vec<u8>>> {
        self.kcl().map(Kcl::write).transpose().map_err(|error| Error::limit(error).in_file(self.path()))
    }

    /// What each of a model's names became, in order of first use.
    pub fn names(&self) -> &[Name] {
        &self.names
    }

    /// What the user should know about the file, though it could be read. Each is one sentence with its cure.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The route in the same archive, or else in the `.kmp` file of the same name beside this one, if there is one.
    pub fn route(&self) -> Result<Option<Route>> {
        match &self.packed_route {
            Some((path, bytes)) => Route::from_bytes(bytes).map(Some).map_err(|error| error.in_file(path.as_path())),
            None => self.path().and_then(|path| open::beside(path, "kmp")).map(Route::open).transpose(),
        }
    }

    pub(crate) fn new(content: Content) -> Self {
        let wii_types = matches!(&content, Content::Kcl(kcl) if kcl.dialect == Dialect::Wii);
        let content = Arc::new(content);
        Self { content, path: None, wii_types, names: Arc::default(), warnings: Vec::new(), packed_route: None }
    }

    #[doc(hidden)]
    pub fn content(&self) -> &Content {
        &self.content
    }

    #[doc(hidden)]
    pub fn kcl(&self) -> Option<&Kcl> {
        match self.content() {
            Content::Kcl(kcl) => Some(kcl),
            Content::Triangles { .. } => None,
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

fn one_attribute_each(triangles: usize, attributes: &[u16]) -> Result<Vec<u16>> {
    let limit = kcol_format::named::MAX_TRIANGLES;
    match attributes.len() {
        _ if triangles > limit => {
            Err(Error::limit(format!("there are {triangles} triangles, and the limit is {limit}; split the mesh")))
        }
        0 => Ok(vec![0; triangles]),
        count if count == triangles => Ok(attributes.to_vec()),
        count => Err(Error::bad_input(format!(
            "there are {triangles} triangles but {count} attributes; give one for each triangle, or none"
        ))),
    }
}
