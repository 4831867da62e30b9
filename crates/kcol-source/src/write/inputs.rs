//! The files that a job read, which its outputs must not replace.

use std::path::{Path, PathBuf};

use super::{FileKind, Output};
use crate::{Error, Result, printable};

/// The files on disk that a job read. [`Source::inputs`](crate::Source::inputs) has those of a course.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// Canonical paths, which still name the same files after the working folder has changed.
    files: Vec<PathBuf>,
}

impl Inputs {
    /// Notes that the job read the file at `path`, which may lead into an archive.
    pub fn add(&mut self, path: &Path) {
        self.files.extend(file_on_disk(path));
    }

    /// Notes that the job also read all of `other`.
    pub fn extend(&mut self, other: &Self) {
        self.files.extend_from_slice(&other.files);
    }

    /// Allows the job to replace the input at `path`, because its output is a new version of that whole file.
    #[must_use]
    pub fn replacing(mut self, path: &Path) -> Self {
        let replaced = file_on_disk(path);
        self.files.retain(|file| Some(file) != replaced.as_ref());
        self
    }

    /// The files, as absolute paths.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Checks that a file of `kind` may be written at `path`.
    ///
    /// # Errors
    ///
    /// If `path` is one of the inputs under any name, if its extension is another format's, if it is read-only, or if
    /// its folder is missing.
    pub fn output(&self, path: &Path, kind: FileKind) -> Result<Output> {
        if let Some(input) = self.files.iter().find(|input| is_same_file(input, path)) {
            let message = format!("that is the input {}, and would be lost; choose another output", printable(input));
            return Err(Error::bad_input(message).in_file(path));
        }
        let output = Output::new(path)?;
        kind.check_extension(path)?;
        // A link's target is the file that gets the bytes, so its name must be true too.
        output.destination.file().map_or(Ok(()), |target| kind.check_extension(target))?;
        Ok(output)
    }
}

impl From<Vec<PathBuf>> for Inputs {
    /// Takes back what [`Inputs::files`] gave.
    fn from(files: Vec<PathBuf>) -> Self {
        Self { files }
    }
}

/// The ordinary file that `path` names or leads into.
fn file_on_disk(path: &Path) -> Option<PathBuf> {
    let file = path.ancestors().find(|ancestor| ancestor.is_file())?;
    file.canonicalize().or_else(|_| std::path::absolute(file)).ok()
}

/// Compares the files rather than their names, which links and letter case can make differ.
pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    // The comparison opens both, which would block on a pipe.
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}
