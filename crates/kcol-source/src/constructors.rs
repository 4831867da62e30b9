//! The ways to make a [`Source`]: from a path, from bytes, from named files in memory, or from triangles.

use std::cell::RefCell;
use std::fs::File;
use std::path::{Path, PathBuf};

use kcol_core::Vec3;
use kcol_format::Dialect;
use kcol_format::named::{MAX_TRIANGLES, NamedPart, NamedTriangles};
use memmap2::Mmap;
use serde::Deserialize;

use crate::files::{Files, canonical};
use crate::open::Opener;
use crate::{Content, Error, Prefer, Result, Source, kcl_of, parsed};

/// How to open a file.
///
/// ```
/// let mut options = kcol::OpenOptions::default();
/// options.dialect = Some(kcol::Dialect::Ds);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct OpenOptions {
    /// The dialect of a KCL. By default it is detected from the bytes, and [its game](Source::game) is inferred.
    #[serde(deserialize_with = "parsed::option")]
    pub dialect: Option<Dialect>,
    /// A flag file, which gives attributes to a model's names or remaps a KCL's attributes by number.
    ///
    /// By default a model uses the `.flag` file of the same name beside it, if there is one, and a KCL uses none.
    pub flags: Option<PathBuf>,
    /// Which name wins where a model's names disagree. By default a fixed order decides, with a warning.
    #[serde(deserialize_with = "parsed::option")]
    pub prefer: Option<Prefer>,
    /// Whether to leave out a model's faces that no name gives an attribute. By default they get 0.
    pub skip_unflagged: bool,
}

impl Source {
    /// Opens a KCL of any dialect, an archive that holds one, an OBJ or a glTF. The format is detected from the
    /// contents.
    ///
    /// A path such as `track.szs/name.kcl` chooses a file in an archive. No file stays open after the call.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &OpenOptions::default())
    }

    /// As [`Self::open`], with options.
    pub fn open_with(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self> {
        let inputs = RefCell::default();
        Opener { files: Files::Disk(&inputs), options }.open(path.as_ref())?.read_from(inputs.take())
    }

    /// As [`Self::open_with`], but maps the file rather than reading it, which saves a copy and lifts the limit of 1 GiB.
    ///
    /// # Safety
    ///
    /// Nothing may change the file during the call. If it is cut short, the system ends the process.
    pub unsafe fn open_mapped(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self> {
        let inputs = RefCell::default();
        let files = Files::Disk(&inputs);
        let (file, member) = files.split_at_archive(path.as_ref());
        inputs.borrow_mut().extend(canonical(file));
        // SAFETY: the caller keeps the file from changing, and the map is dropped before this returns.
        let map = File::open(file).and_then(|file| unsafe { Mmap::map(&file) });
        let map = map.map_err(|error| Error::io(file, error))?;
        Opener { files, options }.open_bytes(&map, file, &member)?.read_from(inputs.take())
    }

    /// Decodes the bytes of any file that [`Self::open`] takes. No file beside it is looked for.
    ///
    /// To give a file name, a flag file, a KMP or a glTF's buffers too, use [`Self::from_files`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_bytes_with(bytes, &OpenOptions::default())
    }

    /// As [`Self::from_bytes`], with options. A flag file that they name is read from disk.
    pub fn from_bytes_with(bytes: &[u8], options: &OpenOptions) -> Result<Self> {
        let inputs = RefCell::default();
        Opener { files: Files::Disk(&inputs), options }.unpack(bytes, None, "")?.read_from(inputs.take())
    }

    /// A version 2 KCL can have any number of models, and so more prisms than a mesh holds.
    fn within_limit(self) -> Result<Self> {
        check_triangle_count(self.prism_count()).map_err(|error| error.in_file(self.path()))?;
        Ok(self)
    }

    /// Notes the `files` on disk that it was read from.
    fn read_from(mut self, files: Vec<PathBuf>) -> Result<Self> {
        self.provenance.files = files;
        self.provenance.is_whole_kcl_file = kcl_of(&self).is_some() && self.path().is_some_and(Path::is_file);
        self.within_limit()
    }

    /// As [`Self::open_with`], but over `files` in memory, each a name and its bytes. It never reads the disk.
    ///
    /// `path`, a flag file, a KMP and a glTF's buffers are all looked for among `files`, by the same rules as on disk.
    /// If no name matches exactly, one that differs only in ASCII case will do. Of two equal names the first is used.
    ///
    /// ```
    /// use kcol::{OpenOptions, Source};
    ///
    /// let files = [
    ///     ("course.obj", "v 0 0 0\nv 0 0 700\nv 700 0 0\nusemtl grass\nf 1 2 3"),
    ///     ("course.flag", "grass = 0x0003"),
    /// ];
    /// let source = Source::from_files("course.obj", &files, &OpenOptions::default())?;
    /// assert_eq!(source.names()[0].attribute, Some(3));
    /// # Ok::<(), kcol::Error>(())
    /// ```
    pub fn from_files(
        path: impl AsRef<Path>,
        files: &[(impl AsRef<Path>, impl AsRef<[u8]>)],
        options: &OpenOptions,
    ) -> Result<Self> {
        let files: Vec<(&Path, &[u8])> = files.iter().map(|(name, bytes)| (name.as_ref(), bytes.as_ref())).collect();
        Opener { files: Files::Memory(&files), options }.open(path.as_ref())?.within_limit()
    }

    /// Takes triangles that run counter-clockwise seen from the front, with one attribute each, or none for all 0.
    ///
    /// A triangle that is not finite or has no area keeps its index, and is never touched.
    pub fn from_triangles(triangles: &[[[f32; 3]; 3]], attributes: &[u16]) -> Result<Self> {
        let attributes = one_attribute_each(triangles.len(), attributes)?;
        let corners = triangles.iter().map(|triangle| triangle.map(Vec3::from)).collect();
        Ok(Self::new(Content::Triangles { corners, attributes }))
    }

    /// As [`Self::from_triangles`], with each corner an index into `vertices`.
    pub fn from_indexed(vertices: &[[f32; 3]], triangles: &[[u32; 3]], attributes: &[u16]) -> Result<Self> {
        let attributes = one_attribute_each(triangles.len(), attributes)?;
        let count = vertices.len();
        if let Some((corner, index)) = triangles.as_flattened().iter().enumerate().find(|&(_, &i)| i as usize >= count)
        {
            return Err(Error::bad_input(format!(
                "triangle {} uses vertex {index}, but there are only {count}; vertices count from 0",
                corner / 3
            )));
        }
        let corners = triangles.iter().map(|triangle| triangle.map(|index| vertices[index as usize].into())).collect();
        Ok(Self::new(Content::Triangles { corners, attributes }))
    }

    /// As [`Self::from_triangles`], with the attributes that names give, as in a model's file.
    ///
    /// Each of `names` is a group and a material, and `name_indices` has each triangle's index among them. A flag file
    /// that the options name is read from disk.
    ///
    /// ```
    /// use kcol::{OpenOptions, Source};
    ///
    /// let floor = [[[0.0, 0.0, 0.0], [0.0, 0.0, 700.0], [700.0, 0.0, 0.0]]];
    /// let source = Source::from_named(&floor, &[("Lawn", "grass_F0003")], &[0], &OpenOptions::default())?;
    /// assert_eq!(source.names()[0].attribute, Some(3));
    /// # Ok::<(), kcol::Error>(())
    /// ```
    pub fn from_named(
        triangles: &[[[f32; 3]; 3]],
        names: &[(&str, &str)],
        name_indices: &[u32],
        options: &OpenOptions,
    ) -> Result<Self> {
        if name_indices.len() != triangles.len() || name_indices.iter().any(|&index| index as usize >= names.len()) {
            let (triangles, names) = (triangles.len(), names.len());
            let message = format!("give each of the {triangles} triangles one index among the {names} names, from 0");
            return Err(Error::bad_input(message));
        }
        let part = |&(group, material): &(&str, &str)| NamedPart {
            group: group.to_owned(),
            material: material.to_owned(),
            parent: None,
        };
        let model = NamedTriangles {
            corners: triangles.iter().map(|triangle| triangle.map(Vec3::from)).collect(),
            part_of: name_indices.to_vec(),
            parts: names.iter().map(part).collect(),
            ..NamedTriangles::default()
        };
        let inputs = RefCell::default();
        Opener { files: Files::Disk(&inputs), options }.assign_attributes(model, None)?.read_from(inputs.take())
    }
}

fn check_triangle_count(count: usize) -> Result<()> {
    if count > MAX_TRIANGLES {
        return Err(Error::limit(format!(
            "there are {count} triangles, and the limit is {MAX_TRIANGLES}; split the mesh"
        )));
    }
    Ok(())
}

fn one_attribute_each(triangles: usize, attributes: &[u16]) -> Result<Vec<u16>> {
    check_triangle_count(triangles)?;
    match attributes.len() {
        0 => Ok(vec![0; triangles]),
        count if count == triangles => Ok(attributes.to_vec()),
        count => Err(Error::bad_input(format!(
            "there are {triangles} triangles but {count} attributes; give one for each triangle, or none"
        ))),
    }
}

#[cfg(test)]
mod tests {
    use kcol_format::Kcl;

    use super::*;

    #[test]
    fn a_kcl_of_more_prisms_than_a_mesh_holds_is_refused() {
        let floor =
            kcol::Source::from_triangles(&[[[0.0, 0.0, 0.0], [0.0, 0.0, 700.0], [700.0, 0.0, 0.0]]], &[]).unwrap();
        let mut kcl = Kcl::read(kcol::author::build(&floor, &Default::default()).unwrap().bytes(), None).unwrap();
        let prisms = &mut kcl.models[0].prisms;
        prisms.resize(MAX_TRIANGLES + 1, prisms[0]);
        let error = Source::new(Content::Kcl(kcl)).within_limit().unwrap_err();
        assert!(
            error.kind() == kcol_core::ErrorKind::Limit && error.to_string().contains("limit is 33554432"),
            "{error}"
        );
    }
}
