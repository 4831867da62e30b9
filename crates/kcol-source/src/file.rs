//! Reading and writing whole files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::ops::Deref;
use std::path::Path;

use memmap2::Mmap;

use crate::{Error, Result};

/// The most that is read from a pipe or a device, which may never end.
const MAX_STREAM: u64 = 1 << 30;

/// A file's bytes, for as long as it takes to decode them.
pub(crate) enum Contents {
    Mapped(Mmap),
    Read(Vec<u8>),
}

impl Contents {
    /// Maps the file, or reads it if it cannot be mapped, as a pipe or an empty file cannot.
    pub fn of(path: &Path) -> Result<Self> {
        let failed = |error| Error::io(path, error);
        let file = File::open(path).map_err(failed)?;
        if file.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0) {
            // SAFETY: the map is read-only, and is dropped as soon as it is decoded. The one hazard left is another
            // process changing the file in those moments, which no mapping can rule out and `Source::open` documents.
            if let Ok(map) = unsafe { Mmap::map(&file) } {
                return Ok(Self::Mapped(map));
            }
        }
        let mut bytes = Vec::new();
        file.take(MAX_STREAM + 1).read_to_end(&mut bytes).map_err(failed)?;
        if bytes.len() as u64 > MAX_STREAM {
            return Err(Error::limit("more than 1 GiB came through a pipe; save it as a file first").in_file(path));
        }
        Ok(Self::Read(bytes))
    }
}

impl Deref for Contents {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Read(bytes) => bytes,
        }
    }
}

/// Writes `bytes` as the file at `path`, which then holds either all of them or what it held before.
///
/// They go to a temporary file in the same folder, which is then renamed. A link is followed, an existing file keeps
/// its permissions, and a pipe or a device is written to directly.
pub fn write_atomically(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    let path = path.as_ref();
    replace(path, bytes).map_err(|error| Error::io(path, error))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    // `File::create_new` gives the usual permissions, where a temporary file's own would be private.
    let mut file = tempfile::Builder::new()
        .prefix(".kcol-")
        .make_in(path.parent().unwrap_or(&path), |temporary| File::create_new(temporary))?;
    if let Some(metadata) = existing {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(&path).map(drop).map_err(|failure| failure.error)
}
