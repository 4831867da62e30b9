//! An archive whose KCL is to be replaced.

use std::cell::RefCell;
use std::fmt;
use std::path::{Path, PathBuf};

use kcol_format::archive::{self, ArchiveError, Location};
use kcol_format::{Dialect, Kcl, kcl};

use crate::files::Files;
use crate::{Error, FileKind, Inputs, Output, Result};

/// An archive, such as a `.szs`, with one of its KCLs chosen to be replaced.
///
/// The KCL is the one that [`Source::open`](crate::Source::open) would read, and may be damaged.
///
/// ```no_run
/// use kcol::Source;
/// use kcol::author::{self, Archive, BuildOptions};
///
/// let track = Archive::open("track.szs")?;
/// let model = Source::open("course.obj")?;
/// let mut options = BuildOptions::default();
/// options.match_archive(&track, &model);
/// let built = author::build(&model, &options)?;
/// built.save_into(&track, "track.szs")?;
/// // Or, with no files:
/// let bytes = track.with_kcl(built.bytes())?;
/// # Ok::<(), kcol::Error>(())
/// ```
#[derive(Clone)]
pub struct Archive {
    bytes: Vec<u8>,
    path: Option<PathBuf>,
    /// The KCL's path within the archive. It is empty if the KCL is only compressed.
    member: String,
    location: Location,
    /// The header of the KCL that is there, unless that is damaged.
    old_header: Option<Header>,
    dialect: Option<Dialect>,
    /// The archive's own file, if it was read from disk.
    inputs: Inputs,
}

/// The settings in a KCL's header.
#[derive(Clone, Copy, PartialEq)]
struct Header {
    thickness: f32,
    sphere_radius: Option<f32>,
}

impl Header {
    fn of(bytes: &[u8]) -> Option<Self> {
        let model = Kcl::read(bytes, None).ok()?.models.into_iter().next()?;
        Some(Self { thickness: model.thickness, sphere_radius: model.sphere_radius })
    }
}

impl Archive {
    /// Reads the archive at `path`. A path such as `track.szs/name.kcl` chooses the KCL.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let inputs = RefCell::default();
        let archive = Self::read(Files::Disk(&inputs), path.as_ref())?;
        Ok(Self { inputs: inputs.into_inner(), ..archive })
    }

    /// Takes an archive's bytes, and chooses the course's KCL.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::new(bytes, None, "")
    }

    /// As [`Self::open`], but over `files` in memory, as [`Source::from_files`](crate::Source::from_files) is.
    pub fn from_files(path: impl AsRef<Path>, files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<Self> {
        let files: Vec<(&Path, &[u8])> = files.iter().map(|(name, bytes)| (name.as_ref(), bytes.as_ref())).collect();
        Self::read(Files::Memory(&files), path.as_ref())
    }

    fn read(files: Files<'_>, path: &Path) -> Result<Self> {
        let (file, member) = files.split_at_archive(path);
        Self::new(&files.read(file)?, Some(file), &member).map_err(|error| error.in_file(file))
    }

    fn new(bytes: &[u8], path: Option<&Path>, wanted: &str) -> Result<Self> {
        if !archive::is_packed(bytes) {
            return Err(Error::bad_file("this is not an archive; give the .szs, .arc or .carc that holds the KCL"));
        }
        let name = path.and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        let archive::Unpacked { file, location, .. } = archive::unpack(bytes, &name, wanted).map_err(error_of)?;
        if !kcl::is_kcl(&file.data) && !has_extension(Path::new(&file.path), "kcl") {
            return Err(Error::bad_file(match file.path.as_str() {
                "" => "it unpacks to neither a KCL nor an archive; give the file that holds the KCL".to_owned(),
                member => format!("`{member}` is not a KCL, and would be lost; name the KCL to replace"),
            }));
        }
        Ok(Self {
            bytes: bytes.to_vec(),
            path: path.map(Path::to_owned),
            member: file.path,
            location,
            old_header: Header::of(&file.data),
            dialect: kcl::dialect_of(&file.data),
            inputs: Inputs::default(),
        })
    }

    /// The dialect of the KCL that is there, or `None` if it is too damaged to tell.
    pub fn dialect(&self) -> Option<Dialect> {
        self.dialect
    }

    /// The archive with `kcl` in place of the old KCL. It has been unpacked again and compared.
    ///
    /// It keeps its format and its compression, and every other file keeps its bytes, its name and its place in the
    /// order.
    ///
    /// # Errors
    ///
    /// If `kcl` is not a valid KCL of [the archive's dialect](Self::dialect), or the format cannot hold it.
    pub fn with_kcl(&self, kcl: &[u8]) -> Result<Vec<u8>> {
        let new = Kcl::read(kcl, None).map_err(|error| Error::bad_input(format!("the new KCL: {error}")))?;
        self.check_dialect(Some(new.dialect))?;
        archive::replace(&self.bytes, &self.location, kcl).map_err(|error| error_of(error).in_file(self.path()))
    }

    /// Fails if the user asked for a dialect that is not the archive's.
    #[doc(hidden)]
    pub fn check_dialect(&self, asked: Option<Dialect>) -> Result<()> {
        match (self.dialect, asked) {
            (Some(own), Some(asked)) if own != asked => Err(Error::bad_input(format!(
                "its KCL is in the dialect {own}, so its game could not read one in {asked}; build in {own}"
            ))
            .in_file(self.path())),
            _ => Ok(()),
        }
    }

    /// The thickness of the KCL that is there, unless that is damaged.
    #[doc(hidden)]
    pub fn thickness(&self) -> Option<f32> {
        Some(self.old_header?.thickness)
    }

    /// Its sphere radius, if it has one.
    #[doc(hidden)]
    pub fn sphere_radius(&self) -> Option<f32> {
        self.old_header?.sphere_radius
    }

    /// The archive's own file, without the path inside it.
    #[doc(hidden)]
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The KCL's path within the archive.
    #[doc(hidden)]
    pub fn member(&self) -> &str {
        &self.member
    }

    /// Checks that a job that read `inputs` may write a new version of this archive at `path`, which may be its own.
    #[doc(hidden)]
    pub fn output(&self, inputs: &Inputs, path: &Path) -> Result<Output> {
        let own_extension = self.path().filter(|own| FileKind::Archive.is_named_by(own)).and_then(Path::extension);
        if let Some(own) = own_extension.map(|own| own.to_string_lossy())
            && FileKind::Archive.is_named_by(path)
            && !has_extension(path, &own)
        {
            let message =
                format!("this would keep the format and the compression of the .{own}; end the name in .{own}");
            return Err(Error::bad_input(message).in_file(path));
        }
        let others = self.inputs.files().iter().fold(inputs.clone(), |others, own| others.replacing(own));
        // Super Mario 64 DS compresses a KCL on its own, and still calls it `.kcl`.
        let is_lone_kcl = self.member.is_empty() && has_extension(path, "kcl");
        others.output(path, if is_lone_kcl { FileKind::Kcl } else { FileKind::Archive })
    }

    /// What the author should know about putting `kcl` into this archive.
    #[doc(hidden)]
    pub fn warning(&self, kcl: &[u8]) -> Option<String> {
        let old = self.old_header.filter(|&old| Some(old) != Header::of(kcl))?;
        let radius = old.sphere_radius.map(|radius| format!(" and radius {radius}")).unwrap_or_default();
        Some(format!(
            "the KCL that was replaced had thickness {}{radius}, unlike the new one; build with the same if the game \
             relies on it",
            old.thickness
        ))
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

pub(crate) fn error_of(error: ArchiveError) -> Error {
    if error.is_limit() { Error::limit(error) } else { Error::bad_file(error) }
}

impl fmt::Debug for Archive {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Archive");
        fields.field("path", &self.path).field("member", &self.member).field("dialect", &self.dialect);
        fields.finish_non_exhaustive()
    }
}

/// The path, as it was given but absolute, of the archive on disk that a KCL came from.
///
/// The archive is read again when it is needed, so that a source does not hold all of it, and saving cannot undo
/// changes that were made to its other files in the meantime.
#[derive(Clone, Debug, Default)]
pub struct ArchiveOrigin(pub(crate) Option<PathBuf>);

impl ArchiveOrigin {
    /// Whether the KCL came from an archive on disk.
    pub fn is_archive(&self) -> bool {
        self.0.is_some()
    }

    /// The archive to save a new KCL into, if `output` is named as an archive is.
    pub fn archive_for(&self, output: &Path) -> Result<Option<Archive>> {
        if !FileKind::Archive.is_named_by(output) {
            return Ok(None);
        }
        let message = "that names an archive, but the course was not read from an archive file; \
                       name the archive to put it into (--into), or end the name in .kcl";
        Archive::open(self.0.as_ref().ok_or_else(|| Error::bad_input(message).in_file(output))?).map(Some)
    }
}
