//! Turns a file into a [`Source`]: unpacks it, detects its format, decodes it, and assigns attributes.

use std::path::{Path, PathBuf};

use kcol_format::archive;
use kcol_format::named::NamedTriangles;
use kcol_format::{FileFormat, Kcl, obj};

use crate::attributes::{self, Flags};
use crate::files::Files;
use crate::kmp::KmpFile;
use crate::{ArchiveOrigin, Error, OpenOptions, Result, Source, game};

/// Opens a course or a model, with the other files that it needs.
pub(crate) struct Opener<'a> {
    pub files: Files<'a>,
    pub options: &'a OpenOptions,
}

impl Opener<'_> {
    /// Opens the file at `path`, which may lead into an archive.
    pub fn open(&self, path: &Path) -> Result<Source> {
        let (file, member) = self.files.split_at_archive(path);
        self.open_bytes(&self.files.read(file)?, file, &member)
    }

    /// Opens `member`, if that is not empty, of the `file` that has these `bytes`.
    pub fn open_bytes(&self, bytes: &[u8], file: &Path, member: &str) -> Result<Source> {
        let mut source = self.unpack(bytes, Some(file), member).map_err(|error| error.in_file(file))?;
        if source.kmp_file.is_none() {
            source.kmp_file = source.path().and_then(|path| KmpFile::beside(self.files, path));
        }
        Ok(source)
    }

    /// Decodes `bytes`, or the `member` inside them. If `member` is empty and they are an archive, it picks the course.
    pub fn unpack(&self, bytes: &[u8], path: Option<&Path>, member: &str) -> Result<Source> {
        if member.is_empty() && !archive::is_packed(bytes) {
            return self.decode(bytes, path);
        }
        let name = path.and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        let unpacked = archive::unpack(bytes, &name, member)?;
        let packed_for = game::by_packing(&unpacked);
        let archive::Unpacked { file, route, .. } = unpacked;

        let path_of = |member: &str| match member {
            "" => path.map(Path::to_owned),
            _ => Some(path.unwrap_or(Path::new("")).join(member)),
        };
        let member_path = path_of(&file.path);
        // If the archive has no path, a name inside it must not lead to files in the working folder.
        let decoded = self.decode(&file.data, path.and(member_path.as_deref()));
        let source = decoded.map_err(|error| error.in_file(member_path.as_deref()))?;
        let kmp_file =
            route.and_then(|route| Some(KmpFile::InMemory { path: path_of(&route.path)?, bytes: route.data.into() }));
        let known_game = source.known_game.or(packed_for);
        let mut source = Source { kmp_file, known_game, ..source };
        let on_disk = path.filter(|path| matches!(self.files, Files::Disk(_)) && path.is_file());
        source.provenance.archive = on_disk.and_then(|path| ArchiveOrigin::new(path, member, &file, source.game()));
        Ok(source)
    }

    fn decode(&self, bytes: &[u8], path: Option<&Path>) -> Result<Source> {
        let is_named_obj =
            path.and_then(Path::extension).is_some_and(|extension| extension.eq_ignore_ascii_case("obj"));
        let format = FileFormat::of(bytes).or((is_named_obj && !bytes.is_empty()).then_some(FileFormat::Obj));
        let source = match format {
            Some(FileFormat::Obj) => self.assign_attributes(obj::read(bytes).map_err(Error::bad_file)?, path)?,
            Some(FileFormat::Gltf) => self.assign_attributes(self.read_gltf(bytes, path)?, path)?,
            Some(FileFormat::Kmp) => {
                return Err(Error::bad_file("byte 0x0: this is a KMP, which has no collision; give the course's KCL"));
            }
            // The KCL reader also has the error messages for an empty or an unknown file.
            Some(FileFormat::Kcl | FileFormat::Packed) | None => {
                let kcl = Kcl::read(bytes, self.options.dialect).map_err(Error::bad_file)?;
                let known_game = self.options.dialect.filter(|&named| named != kcl.dialect);
                Source { known_game, ..attributes::remapped(kcl, self.read_flags(self.options.flags.clone())?) }
            }
        };
        Ok(Source { path: path.map(Path::to_owned), ..source })
    }

    pub fn assign_attributes(&self, model: NamedTriangles, path: Option<&Path>) -> Result<Source> {
        let flags_path = self.options.flags.clone().or_else(|| self.flags_beside(path?));
        attributes::from_names(model, self.read_flags(flags_path)?, self.options)
    }

    /// `course.flag` or else `course.obj.flag`, for the model `course.obj`.
    fn flags_beside(&self, model: &Path) -> Option<PathBuf> {
        let mut long_name = model.as_os_str().to_owned();
        long_name.push(".flag");
        [model, Path::new(&long_name)].into_iter().find_map(|path| self.files.beside(path, "flag"))
    }

    fn read_flags(&self, path: Option<PathBuf>) -> Result<Option<Flags>> {
        path.map(|path| Flags::decode(&self.files.read(&path)?, path)).transpose()
    }

    #[cfg(feature = "gltf")]
    fn read_gltf(&self, bytes: &[u8], path: Option<&Path>) -> Result<NamedTriangles> {
        let load_buffer = |relative: &str, length: usize| {
            let file = path.ok_or("bytes have no folder to find it in")?.with_file_name(relative);
            // Reading a pipe or a device could block for ever, so a glTF may not name one.
            if matches!(self.files, Files::Disk(_)) && file.exists() && !file.is_file() {
                return Err("it is not an ordinary file".to_owned());
            }
            let buffer = self.files.read(&file).map_err(|error| error.to_string())?;
            Ok(buffer[..length.min(buffer.len())].to_vec())
        };
        kcol_format::gltf::read(bytes, load_buffer).map_err(Error::bad_file)
    }

    #[cfg(not(feature = "gltf"))]
    fn read_gltf(&self, _: &[u8], _: Option<&Path>) -> Result<NamedTriangles> {
        Err(Error::bad_file("this is a glTF; turn on kcol's `gltf` feature, or export the model as OBJ"))
    }
}
