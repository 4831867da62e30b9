//! Saving a built KCL, on its own or in an archive.

use std::path::Path;

use kcol_source::{Archive, FileKind, Result};

use crate::Built;

/// What [`Built::save_into`] wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SavedArchive {
    /// The archive's size in bytes.
    pub size: usize,
    /// What the author should know, a sentence each.
    pub warnings: Vec<String>,
}

impl Built {
    /// Writes the file. If that fails or is interrupted, whatever was at `path` is left as it was.
    ///
    /// If `path` ends in an archive's extension, such as `.szs`, this reads the archive that the source was opened from
    /// again, and does as [`Self::save_into`].
    ///
    /// # Errors
    ///
    /// If `path` cannot be written, has another format's extension, or is a file that the source was read from. A KCL
    /// may replace the KCL that it was built from, and an archive its old version.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        match self.origin.archive_for(path)? {
            Some(archive) => self.save_into(&archive, path).map(drop),
            None => self.inputs.output(path, FileKind::Kcl)?.write(self.bytes()),
        }
    }

    /// Writes `archive` at `path`, which may be its own, with this KCL in place of the old one.
    ///
    /// # Errors
    ///
    /// As [`Self::save`] and [`Archive::with_kcl`].
    pub fn save_into(&self, archive: &Archive, path: impl AsRef<Path>) -> Result<SavedArchive> {
        let path = path.as_ref();
        let output = archive.output(&self.inputs, path)?;
        let bytes = archive.with_kcl(self.bytes())?;
        output.write(&bytes)?;
        Ok(SavedArchive { size: bytes.len(), warnings: Vec::from_iter(archive.warning(self.bytes())) })
    }
}
