//! What a path leads to, and how each such thing is written.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{self, Component, Path, PathBuf, Prefix};

use tempfile::{Builder, NamedTempFile};

const TEMPORARY_PREFIX: &str = ".kcol-";

/// Where an output's bytes go.
#[derive(Debug)]
pub(super) enum Destination {
    /// An ordinary file, which need not exist yet. The path is absolute, and is not a link.
    File(PathBuf),
    /// A pipe or a device, which cannot be replaced by renaming.
    Stream(PathBuf),
    /// It is already open, and opening it again would fail for a socket and truncate a file that `>>` appends to.
    StandardOutput,
}

impl Destination {
    pub fn of(path: &Path) -> io::Result<Self> {
        if is_standard_output(path) {
            return Ok(Self::StandardOutput);
        }
        if is_windows_device(path) {
            return Ok(Self::Stream(path.to_owned()));
        }
        let metadata = match fs::metadata(path) {
            Ok(metadata) => metadata,
            // Unix has an error of its own for this, but Windows reports it as not found.
            Err(_) if path.ancestors().skip(1).any(Path::is_file) => {
                let message = "it leads into a file; to replace the KCL in an archive, build into that (--into)";
                return Err(io::Error::new(ErrorKind::NotADirectory, message));
            }
            Err(error) if error.kind() == ErrorKind::NotFound => return new_file(path).map(Self::File),
            Err(error) => return Err(error),
        };
        if !metadata.is_file() && !metadata.is_dir() {
            return Ok(Self::Stream(path.to_owned()));
        }
        if metadata.is_file() && metadata.permissions().readonly() {
            let message = "it is read-only; make it writable, or choose another output";
            return Err(io::Error::new(ErrorKind::PermissionDenied, message));
        }
        // Renaming needs only the folder's permission, so this asks for the file's. It also refuses a folder.
        File::options().write(true).open(path)?;
        // An open file that has no name, as `/dev/fd/3` may be, can only be written in place.
        Ok(follow_links(path).ok().filter(|file| file.is_file()).map_or(Self::Stream(path.to_owned()), Self::File))
    }

    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Stream(_) | Self::StandardOutput => None,
        }
    }

    pub fn write(&self, expected: Option<&[u8]>, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::File(path) => replace(path, expected, bytes),
            // A device of Windows, such as `NUL`, must be opened as it is, and neither created nor truncated.
            Self::Stream(path) => File::options().write(true).truncate(path.is_file()).open(path)?.write_all(bytes),
            Self::StandardOutput => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        }
    }
}

/// Where a file that is created at `path` appears.
fn new_file(path: &Path) -> io::Result<PathBuf> {
    let file = follow_links(path)?;
    fs::metadata(file.parent().unwrap_or(&file))?;
    Ok(file)
}

/// Unlike `canonicalize`, this also follows a link whose target does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const MAX_LINKS: usize = 64;
    let mut path = path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        if !path.is_symlink() {
            return Ok(path);
        }
        path = path.with_file_name(fs::read_link(&path)?);
    }
    Err(io::Error::other("its links form a loop; choose another output"))
}

/// Replaces the file at `path`, provided that it holds the `expected` bytes, if there are any.
fn replace(path: &Path, expected: Option<&[u8]>, bytes: &[u8]) -> io::Result<()> {
    let mut file = if expected.is_some() { lock_file(path) } else { create_beside(path, &mut Builder::new()) }?;
    if let Ok(existing) = fs::metadata(path) {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    if let Some(expected) = expected
        && fs::read(path)? != expected
    {
        return Err(changed_since_read());
    }
    // `NamedTempFile::persist` fails on Windows for a path of 260 characters or more, and this does not.
    fs::rename(file.path(), path)?;
    file.disable_cleanup(true);
    Ok(())
}

fn create_beside(path: &Path, builder: &mut Builder<'_, '_>) -> io::Result<NamedTempFile> {
    // `File::create_new` gives the usual permissions, where a temporary file's own would be private.
    builder.prefix(TEMPORARY_PREFIX).make_in(path.parent().unwrap_or(path), |temporary| File::create_new(temporary))
}

/// A temporary file whose name depends only on `path`, as Git's lock files do.
///
/// Only one job can hold it, so no other can replace the file between that job's comparing and its renaming.
fn lock_file(path: &Path) -> io::Result<NamedTempFile> {
    // The whole name might leave no room for the prefix, and its letter case may not count.
    const MAX_LETTERS: usize = 48;
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.chars().take(MAX_LETTERS).collect::<String>() + ".lock";
    create_beside(path, Builder::new().rand_bytes(0).suffix(&name)).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => {
            let message = format!(
                "another job is writing it; run this one again, or if there is no other, remove {TEMPORARY_PREFIX}{name}"
            );
            io::Error::new(ErrorKind::ResourceBusy, message)
        }
        _ => error,
    })
}

/// The error for a write that would undo another program's.
pub(crate) fn changed_since_read() -> io::Error {
    io::Error::other(
        "it has changed since it was read, and that change would be lost; run the job again from reading it",
    )
}

/// Whether it is a name such as `NUL` or `CON`, which Windows reserves in every folder.
fn is_windows_device(path: &Path) -> bool {
    path::absolute(path).is_ok_and(|path| {
        matches!(path.components().next(), Some(Component::Prefix(prefix)) if matches!(prefix.kind(), Prefix::DeviceNS(_)))
    })
}

/// Whether bytes written to `path` would mix with what the process prints to standard output.
#[cfg(unix)]
pub fn is_standard_output(path: &Path) -> bool {
    use std::os::fd::AsFd;
    use std::os::unix::fs::MetadataExt;

    let identity = |metadata: io::Result<fs::Metadata>| metadata.ok().map(|file| (file.dev(), file.ino()));
    let stdout = identity(io::stdout().as_fd().try_clone_to_owned().and_then(|fd| File::from(fd).metadata()));
    stdout.is_some() && stdout == identity(fs::metadata(path)) && path != Path::new("/dev/null")
}

/// Whether bytes written to `path` would mix with what the process prints to standard output.
#[cfg(not(unix))]
pub fn is_standard_output(path: &Path) -> bool {
    path == Path::new("/dev/stdout")
}
