//! Where named files come from: the file system, or a list in memory.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use crate::{Error, Result};

/// The most bytes that are read from one file. A pipe or a device may never end.
const MAX_BYTES: u64 = 1 << 30;

/// A set of files, each with a path.
#[derive(Clone, Copy)]
pub(crate) enum Files<'a> {
    /// The file system. Each file that is read is noted, so that no output replaces it.
    Disk(&'a RefCell<Vec<PathBuf>>),
    Memory(&'a [(&'a Path, &'a [u8])]),
}

impl<'a> Files<'a> {
    /// The whole file at `path`.
    pub fn read(self, path: &Path) -> Result<Cow<'a, [u8]>> {
        match self {
            Self::Disk(inputs) => {
                inputs.borrow_mut().extend(canonical(path));
                read_from_disk(path).map(Cow::Owned)
            }
            Self::Memory(files) => find(files, path).map(Cow::Borrowed).ok_or_else(|| {
                let message = "no file of this name was given; add it to the files, or correct the name";
                Error::io(path, io::Error::new(io::ErrorKind::NotFound, message))
            }),
        }
    }

    /// Whether there is an ordinary file at `path`.
    pub fn is_file(self, path: &Path) -> bool {
        match self {
            Self::Disk(_) => path.is_file(),
            Self::Memory(files) => find(files, path).is_some(),
        }
    }

    /// Splits `track.szs/name.kcl` into the archive and the member's path inside it. Any other path has no member.
    pub fn split_at_archive(self, path: &Path) -> (&Path, String) {
        let file = path.ancestors().find(|ancestor| self.is_file(ancestor)).unwrap_or(path);
        let member = path.strip_prefix(file).into_iter().flatten().map(|part| part.to_string_lossy());
        (file, member.collect::<Vec<_>>().join("/"))
    }

    /// The file beside `path` that has the same name and another extension, if there is one.
    pub fn beside(self, path: &Path, extension: &str) -> Option<PathBuf> {
        let candidates = [path.with_extension(extension), path.with_extension(extension.to_uppercase())];
        candidates.into_iter().find(|candidate| self.is_file(candidate))
    }
}

pub(crate) fn read_from_disk(path: &Path) -> Result<Vec<u8>> {
    let failed = |error| Error::io(path, error);
    let file = File::open(path).map_err(failed)?;
    let size = file.metadata().ok().filter(|metadata| metadata.is_file()).map_or(0, |metadata| metadata.len());
    let mut bytes = Vec::new();
    if size <= MAX_BYTES {
        bytes.try_reserve_exact(size as usize).map_err(|error| failed(error.into()))?;
        file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(failed)?;
    }
    if size.max(bytes.len() as u64) > MAX_BYTES {
        let message = "it has more than 1 GiB; split the model, or open it from Rust with `Source::open_mapped`";
        return Err(Error::limit(message).in_file(path));
    }
    Ok(bytes)
}

/// A name for the ordinary file at `path` that still holds after the working folder has changed.
pub(crate) fn canonical(path: &Path) -> Option<PathBuf> {
    path.is_file().then(|| path.canonicalize().or_else(|_| std::path::absolute(path)).ok())?
}

/// The first file whose name is `path`, or else the first whose name differs from it only in ASCII case.
///
/// Windows and macOS ignore case, so files that find each other there must also do so here.
fn find<'a>(files: &[(&Path, &'a [u8])], path: &Path) -> Option<&'a [u8]> {
    let wanted = normalize(path);
    let exact = files.iter().find(|(name, _)| normalize(name) == wanted);
    let any_case = || files.iter().find(|(name, _)| normalize(name).as_os_str().eq_ignore_ascii_case(&wanted));
    exact.or_else(any_case).map(|&(_, bytes)| bytes)
}

/// Resolves `.` and `..`, which a glTF may use in the name of a buffer.
fn normalize(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normalized.file_name().is_some() => _ = normalized.pop(),
            other => normalized.push(other),
        }
    }
    normalized
}
