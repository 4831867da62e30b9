//! An archive whose KCL is to be replaced.

use std::fmt;
use std::path::{Path, PathBuf};

use kcol_core::{Error, Result};
use kcol_format::archive::{self, File, Scheme};
use kcol_format::{Dialect, Kcl, Layout, kcl, table};
use kcol_source::{ArchiveFile, ArchiveOrigin, by_packing, game_of};

use crate::output::{changed_since_read, is_same_file};
use crate::{FileKind, Output};

/// An archive, such as a `.szs`, with one of its KCLs chosen to be replaced.
///
/// The KCL is the one that [`Source::open`](kcol_source::Source::open) would read, and may be damaged.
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
/// let bytes = built.pack_into(&track)?;
/// # Ok::<(), kcol::Error>(())
/// ```
#[derive(Clone)]
pub struct Archive {
    file: ArchiveFile,
    /// The KCL that is there, unless that is damaged.
    pub(crate) old_kcl: Option<Kcl>,
    dialect: Option<Dialect>,
}

impl Archive {
    /// Reads the archive at `path`. A path such as `track.szs/name.kcl` chooses the KCL.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(ArchiveFile::open(path.as_ref(), None)?)
    }

    /// Takes an archive's bytes, and chooses the course's KCL.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::new(ArchiveFile::new(bytes.to_vec(), None, "")?)
    }

    /// As [`Self::open`], but over `files` in memory, as [`Source::from_files`](kcol_source::Source::from_files) is.
    pub fn from_files(path: impl AsRef<Path>, files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<Self> {
        let files: Vec<(&Path, &[u8])> = files.iter().map(|(name, bytes)| (name.as_ref(), bytes.as_ref())).collect();
        Self::new(ArchiveFile::open(path.as_ref(), Some(&files))?)
    }

    /// The archive that a KCL for `game` goes into if it is saved at `output`, or `None` if that names no archive.
    ///
    /// It is the one that the source came from, or for Mario Kart 8 a new one.
    pub(crate) fn for_output(output: &Path, origin: Option<&ArchiveOrigin>, game: Dialect) -> Result<Option<Self>> {
        if !FileKind::Archive.is_named_by(output) {
            return Ok(None);
        }
        let can_be_new = game.is_mario_kart_8() && has_extension(output, "szs");
        match origin {
            Some(origin) if origin.game == Some(game) || !can_be_new => Self::open(&origin.path).map(Some),
            _ if can_be_new => Self::for_lone_kcl(output, game).map(Some),
            _ => {
                let message = "that names an archive, but the course was not read from an archive file; \
                               name the archive to put it into (--into), or end the name in .kcl";
                Err(Error::bad_input(message).in_file(output))
            }
        }
    }

    /// An empty `course_kcl.szs`, in which Mario Kart 8 keeps its KCL and nothing else, to be saved at `output`.
    fn for_lone_kcl(output: &Path, game: Dialect) -> Result<Self> {
        let has_other_contents = |file: &Path| !Self::open(file).is_ok_and(|old| old.member().is_empty());
        if output.metadata().is_ok_and(|old| old.is_file() && old.len() > 0) && has_other_contents(output) {
            let message = "it is not just a compressed KCL, and what it holds would be lost; \
                           build into it (--into), or choose another output";
            return Err(Error::bad_input(message).in_file(output));
        }
        let file = ArchiveFile::new(Scheme::Yaz0.compress(&[]), None, "")?;
        Ok(Self { file, old_kcl: None, dialect: Some(game.stored()) })
    }

    fn new(file: ArchiveFile) -> Result<Self> {
        let File { path, data } = &file.unpacked.file;
        if !kcl::is_kcl(data) && !has_extension(Path::new(path), "kcl") {
            let message = match path.as_str() {
                "" => "it unpacks to neither a KCL nor an archive; give the file that holds the KCL".to_owned(),
                member => format!("`{member}` is not a KCL, and would be lost; name the KCL to replace"),
            };
            return Err(Error::bad_file(message).in_file(file.path.as_deref()));
        }
        Ok(Self { old_kcl: Kcl::read(data, None).ok(), dialect: kcl::dialect_of(data), file })
    }

    /// The dialect of the KCL that is there, or `None` if it is too damaged to tell.
    pub fn dialect(&self) -> Option<Dialect> {
        self.dialect
    }

    /// The game to build for, if the user `asked` for one. The archive decides wherever it can.
    pub(crate) fn game(&self, asked: Option<Dialect>) -> Option<Dialect> {
        let Some(dialect) = self.dialect else { return asked };
        let sphere_radius = self.old_kcl.as_ref().and_then(|kcl| kcl.models[0].sphere_radius);
        Some(game_of(dialect, by_packing(&self.file.unpacked).or(asked), sphere_radius))
    }

    /// The archive with `kcl` in place of the old KCL. It has been unpacked again and compared.
    ///
    /// It keeps its format and its compression, and every other file keeps its bytes, its name and its place in the
    /// order. For a KCL that was just built, prefer [`Built::pack_into`](crate::Built::pack_into), which also knows its model's units and types.
    ///
    /// # Errors
    ///
    /// If `kcl` is not a valid KCL of [the archive's dialect](Self::dialect), if one of its attributes is beyond the
    /// archive's table of them, if it is so much smaller than the old one that it seems to be in metres, or if the format
    /// cannot hold it.
    pub fn with_kcl(&self, kcl: &[u8]) -> Result<Vec<u8>> {
        self.with_kcl_in_units(kcl, false)
    }

    /// As [`Self::with_kcl`], but a KCL that is known to be in the game's units may be of any size.
    pub(crate) fn with_kcl_in_units(&self, kcl: &[u8], has_game_units: bool) -> Result<Vec<u8>> {
        let new = Kcl::read(kcl, None).map_err(|error| Error::bad_input(format!("the new KCL: {error}")))?;
        self.check_dialect(Some(new.dialect))?;
        self.check_attributes(&new).map_err(|error| error.in_file(self.path()))?;
        if !has_game_units {
            self.check_kcl_units(&new)?;
        }
        archive::replace(&self.file.bytes, &self.file.unpacked.location, kcl)
            .map_err(|error| Error::from(error).in_file(self.path()))
    }

    /// Fails if the user asked for a dialect or a game that is not the archive's.
    pub(crate) fn check_dialect(&self, asked: Option<Dialect>) -> Result<()> {
        match (self.game(asked), asked) {
            (Some(own), Some(asked)) if own != asked && own.stored() != asked => Err(Error::bad_input(format!(
                "its KCL is in the dialect {own}, so its game could not use one in {asked}; build in {own}"
            ))
            .in_file(self.path())),
            _ => Ok(()),
        }
    }

    /// Fails if an attribute of `kcl` names a row that the table does not have.
    fn check_attributes(&self, kcl: &Kcl) -> Result<()> {
        let Some(File { path, data }) = &self.file.unpacked.table else { return Ok(()) };
        let rows = table::rows(path, data, Layout::of(kcl.dialect).big_endian);
        let rows = rows.map_err(|error| Error::bad_file(format!("`{path}`: {error}")))?;
        match kcl.prisms().enumerate().find(|(_, prism)| usize::from(prism.attribute) >= rows) {
            None => Ok(()),
            Some((index, prism)) => Err(Error::bad_input(format!(
                "prism {index} of the new KCL has the attribute {:#06X}, which is a row of `{path}`, but that has only \
                 {rows}; count rows from 0, as in the material `COL_0`, or add the row to the table first",
                prism.attribute
            ))),
        }
    }

    /// The path of the table that the KCL's attributes index, if the archive has one.
    pub(crate) fn table(&self) -> Option<&str> {
        self.file.unpacked.table.as_ref().map(|table| table.path.as_str())
    }

    /// The archive's own file, without the path inside it.
    pub fn path(&self) -> Option<&Path> {
        self.file.path.as_deref()
    }

    /// The KCL's path within the archive. It is empty if the KCL is only compressed.
    pub fn member(&self) -> &str {
        &self.file.unpacked.file.path
    }

    /// Checks that a job that read `inputs` may write a new version of this archive at `path`, which may be its own.
    pub(crate) fn output(&self, inputs: &[PathBuf], path: &Path) -> Result<Output> {
        let own_extension = self.path().filter(|own| FileKind::Archive.is_named_by(own)).and_then(Path::extension);
        if let Some(own) = own_extension.map(|own| own.to_string_lossy())
            && FileKind::Archive.is_named_by(path)
            && !has_extension(path, &own)
        {
            let message =
                format!("this would keep the format and the compression of the .{own}; end the name in .{own}");
            return Err(Error::bad_input(message).in_file(path));
        }
        let others: Vec<_> =
            inputs.iter().filter(|&input| Some(input) != self.file.on_disk.as_ref()).cloned().collect();
        // Super Mario 64 DS compresses a KCL on its own, and still calls it `.kcl`.
        let is_lone_kcl = self.member().is_empty() && has_extension(path, "kcl");
        Output::new(path, if is_lone_kcl { FileKind::Kcl } else { FileKind::Archive }, &others)
    }

    /// Writes `bytes`, a new version of this archive, whose KCL was made from the one at `origin`.
    ///
    /// If `output` is the archive's own file, it is an error if another job has changed that since it was read.
    pub(crate) fn write(&self, bytes: &[u8], output: &Output, origin: Option<&ArchiveOrigin>) -> Result<()> {
        let replaces = |file: &Path| is_same_file(file, output.path());
        if !self.file.on_disk.as_deref().is_some_and(replaces) {
            return output.write(bytes);
        }
        if origin.is_some_and(|origin| replaces(&origin.file) && origin.has_changed_to(&self.file.unpacked.file)) {
            return Err(Error::io(output.path(), changed_since_read()));
        }
        output.write_over(Some(&self.file.bytes), bytes)
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

impl fmt::Debug for Archive {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Archive");
        fields.field("path", &self.path()).field("member", &self.member()).field("dialect", &self.dialect);
        fields.finish_non_exhaustive()
    }
}
