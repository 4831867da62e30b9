//! Writes a file so that a failure never leaves it half written.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use crate::{Error, Result};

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
