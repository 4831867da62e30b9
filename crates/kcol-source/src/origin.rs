//! The archive on disk that a KCL came from.

use std::hash::{DefaultHasher, Hasher};
use std::path::{self, Path, PathBuf};

use kcol_format::Dialect;
use kcol_format::archive::File;

use crate::write::is_same_file;
use crate::{Archive, Result};

/// Where a KCL was in an archive on disk, and what it was.
///
/// The archive is read again when it is needed, so that a source does not hold all of it, and saving cannot undo
/// changes that were made to its other files in the meantime.
#[derive(Clone, Debug)]
pub struct ArchiveOrigin {
    /// The archive's absolute path.
    file: PathBuf,
    /// The same, continued by the name that chose the KCL, if one did.
    path: PathBuf,
    /// The KCL's path within it. It is empty if the KCL is only compressed.
    member: String,
    kcl_hash: u64,
    pub(crate) game: Option<Dialect>,
}

impl ArchiveOrigin {
    /// The origin of `kcl`, which was found in `file` by asking for `wanted`.
    pub(crate) fn new(file: &Path, wanted: &str, kcl: &File, game: Option<Dialect>) -> Option<Self> {
        let file = path::absolute(file).ok()?;
        let path = if wanted.is_empty() { file.clone() } else { file.join(wanted) };
        Some(Self { file, path, member: kcl.path.clone(), kcl_hash: hash(&kcl.data), game })
    }

    /// The archive as it is now, with the same choice of KCL.
    pub(crate) fn reopen(&self) -> Result<Archive> {
        Archive::open(&self.path)
    }

    /// Whether the KCL `member` of `file` is the one that was read, but now has other bytes than it had.
    pub(crate) fn has_changed_to(&self, file: &Path, member: &str, kcl_hash: u64) -> bool {
        is_same_file(&self.file, file) && self.member == member && self.kcl_hash != kcl_hash
    }
}

pub(crate) fn hash(kcl: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(kcl);
    hasher.finish()
}
