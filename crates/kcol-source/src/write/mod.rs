//! Writes files so that nothing is lost. Every file that kcol writes goes through [`Output::write`].

mod destination;
mod inputs;
mod kind;
mod signals;

use std::path::{Path, PathBuf};

use destination::Destination;
pub(crate) use destination::changed_since_read;
pub use destination::is_standard_output;
pub use inputs::Inputs;
pub(crate) use inputs::is_same_file;
pub use kind::FileKind;

use crate::files::read_from_disk;
use crate::{Error, Result};

/// A path that a job may write. [`Inputs::output`] makes one, so a job can check all its paths before it does any work.
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
    destination: Destination,
}

impl Output {
    fn new(path: &Path) -> Result<Self> {
        let destination = Destination::of(path).map_err(|error| Error::io(path, error))?;
        Ok(Self { path: path.to_owned(), destination })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it is an ordinary file, rather than a pipe, a device or standard output.
    pub fn is_file(&self) -> bool {
        self.destination.file().is_some()
    }

    /// The contents of the file that it would replace, if there is one.
    pub fn existing(&self) -> Result<Option<Vec<u8>>> {
        let file = self.destination.file().filter(|file| file.exists());
        file.map(|file| Ok(read_from_disk(file)?.to_vec())).transpose()
    }

    /// Writes `bytes`. A file then holds either all of them or what it held before.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        self.write_over(None, bytes)
    }

    /// As [`Self::write`], but given `expected` bytes, it fails unless the file still holds exactly those.
    pub(crate) fn write_over(&self, expected: Option<&[u8]>, bytes: &[u8]) -> Result<()> {
        self.destination.write(expected, bytes).map_err(|error| Error::io(&self.path, error))
    }
}

/// Writes `bytes` as the file at `path`, which then holds either all of them or what it held before.
///
/// They go to a temporary file in the same folder, which is then renamed. A link is followed, an existing file keeps
/// its permissions, a read-only one is refused, and a pipe or a device is written to directly. It knows of no inputs
/// to protect, so kcol's own jobs use [`Inputs::output`].
pub fn write_atomically(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    Output::new(path.as_ref())?.write(bytes)
}
