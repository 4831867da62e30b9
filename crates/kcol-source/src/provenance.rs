//! Where a source came from, which decides what a build of it may replace and how it numbers its changes.

use std::hash::{DefaultHasher, Hasher};
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use kcol_format::Dialect;
use kcol_format::archive::File;

use crate::Source;

/// What is known of a source's files.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// As [`Source::files`].
    pub files: Vec<PathBuf>,
    /// Whether it is a KCL with a file on disk to itself, rather than a model or a member of an archive.
    pub is_whole_kcl_file: bool,
    /// The archive on disk that it was read from.
    pub archive: Option<ArchiveOrigin>,
    /// What a flag file changed in a KCL.
    pub remaps: Arc<[Remap]>,
}

impl Provenance {
    /// That of `source`.
    pub fn of(source: &Source) -> &Self {
        &source.provenance
    }

    /// Gives it to a `copy` that was made from the bytes of its original.
    pub fn given_to(self, copy: Source) -> Source {
        Source { provenance: self, ..copy }
    }
}

/// Prisms of a KCL that a flag file changed in the same way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remap {
    /// The attribute that they have in the file.
    pub old: u16,
    /// The one that they were given, or `None` if they were dropped.
    pub new: Option<u16>,
    /// Their indices in the file, in ascending order.
    pub prisms: Vec<u32>,
    /// The indices of their copies on the borders of models.
    pub copies: Vec<u32>,
}

/// Where a KCL was in an archive on disk, and what it was.
///
/// The archive is read again when it is needed, so that a source does not hold all of it, and saving cannot undo
/// changes that were made to its other files in the meantime.
#[derive(Clone, Debug)]
pub struct ArchiveOrigin {
    /// The archive's absolute path.
    pub file: PathBuf,
    /// The same, continued by the name that chose the KCL, if one did.
    pub path: PathBuf,
    /// The game that the KCL is for.
    pub game: Option<Dialect>,
    /// The KCL's path within it. It is empty if the KCL is only compressed.
    member: String,
    kcl_hash: u64,
}

impl ArchiveOrigin {
    /// The origin of `kcl`, which was found in `file` by asking for `wanted`.
    pub(crate) fn new(file: &Path, wanted: &str, kcl: &File, game: Option<Dialect>) -> Option<Self> {
        let file = path::absolute(file).ok()?;
        let path = if wanted.is_empty() { file.clone() } else { file.join(wanted) };
        Some(Self { file, path, member: kcl.path.clone(), kcl_hash: hash(&kcl.data), game })
    }

    /// Whether `kcl`, a member of the same archive, is the one that was read, but now has other bytes than it had.
    pub fn has_changed_to(&self, kcl: &File) -> bool {
        self.member == kcl.path && self.kcl_hash != hash(&kcl.data)
    }
}

fn hash(kcl: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(kcl);
    hasher.finish()
}
