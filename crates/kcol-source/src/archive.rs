//! Reads an archive whose KCL is to be replaced.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use kcol_format::archive::{self, Unpacked};

use crate::files::Files;
use crate::{Error, Result};

/// An archive's bytes, with one member chosen as [`Source::open`](crate::Source::open) would choose it.
#[derive(Clone)]
pub struct ArchiveFile {
    /// The whole archive.
    pub bytes: Vec<u8>,
    /// Its own file, without the path inside it.
    pub path: Option<PathBuf>,
    /// That file's canonical path, if it was read from disk.
    pub on_disk: Option<PathBuf>,
    /// The member, and the files that go with it.
    pub unpacked: Unpacked,
}

impl ArchiveFile {
    /// Reads the archive that `path` names or leads into, among `files` if there are any, and otherwise on disk.
    pub fn open(path: &Path, files: Option<&[(&Path, &[u8])]>) -> Result<Self> {
        let read = RefCell::default();
        let files = files.map_or(Files::Disk(&read), Files::Memory);
        let (file, member) = files.split_at_archive(path);
        let archive = Self::new(files.read(file)?.into_owned(), Some(file), &member);
        Ok(Self { on_disk: read.take().pop(), ..archive.map_err(|error| error.in_file(file))? })
    }

    /// Unpacks the member that is `wanted`, or the course if that is empty.
    pub fn new(bytes: Vec<u8>, path: Option<&Path>, wanted: &str) -> Result<Self> {
        if !archive::is_packed(&bytes) {
            return Err(Error::bad_file("this is not an archive; give the .szs, .arc or .carc that holds the KCL"));
        }
        let name = path.and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        let unpacked = archive::unpack(&bytes, &name, wanted)?;
        Ok(Self { bytes, path: path.map(Path::to_owned), on_disk: None, unpacked })
    }
}
