//! Writes files so that nothing is lost. Every file that kcol writes goes through an [`Output`].

mod destination;
mod kind;

use std::path::{Path, PathBuf};

use destination::Destination;
pub(crate) use destination::changed_since_read;
pub use destination::is_standard_output;
use kcol_core::{Error, Result, printable};
pub use kind::FileKind;

/// A path that a job may write. Making it first lets a job check all its paths before it does any work.
///
/// ```no_run
/// use kcol::author::{FileKind, Output};
///
/// let course = kcol::Source::open("course.kcl")?;
/// let picture = Output::new("course.png", FileKind::Png, course.files())?;
/// # let png = [];
/// picture.write(&png)?;
/// # Ok::<(), kcol::Error>(())
/// ```
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
    destination: Destination,
}

impl Output {
    /// Checks that a job that read the files `inputs` may write a file of `kind` at `path`.
    ///
    /// # Errors
    ///
    /// If `path` is one of the inputs under any name, if its extension is another format's, if it is read-only, or if
    /// its folder is missing.
    pub fn new(path: impl AsRef<Path>, kind: FileKind, inputs: &[PathBuf]) -> Result<Self> {
        let path = path.as_ref();
        if let Some(input) = inputs.iter().find(|input| is_same_file(input, path)) {
            let message = format!("that is the input {}, and would be lost; choose another output", printable(input));
            return Err(Error::bad_input(message).in_file(path));
        }
        let destination = Destination::of(path).map_err(|error| Error::io(path, error))?;
        kind.check_extension(path)?;
        // A link's target is the file that gets the bytes, so its name must be true too.
        destination.file().map_or(Ok(()), |target| kind.check_extension(target))?;
        Ok(Self { path: path.to_owned(), destination })
    }

    /// Writes `bytes`. A file then holds either all of them or what it held before.
    ///
    /// A link is followed, an existing file keeps its permissions, and a pipe or a device is written to directly.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        self.write_over(None, bytes)
    }

    /// As [`Self::write`], but given `expected` bytes, it fails unless the file still holds exactly those.
    pub(crate) fn write_over(&self, expected: Option<&[u8]>, bytes: &[u8]) -> Result<()> {
        self.destination.write(expected, bytes).map_err(|error| Error::io(&self.path, error))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The ordinary file that it writes, unless it is a pipe, a device or standard output.
    pub(crate) fn file(&self) -> Option<&Path> {
        self.destination.file()
    }
}

/// Compares the files as well as their names, which links and letter case can make differ.
pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    // Another job may replace the file between the opening of `a` and of `b`, and then only the names agree.
    let has_same_name = || a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b));
    // The comparison opens both, which would block on a pipe.
    a.is_file() && b.is_file() && (has_same_name() || same_file::is_same_file(a, b).unwrap_or(false))
}
