//! The error type of all of kcol.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// A result whose error is kcol's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Its text names the file, the place in it, the cause and the cure.
pub struct Error(Box<Details>);

struct Details {
    path: Option<PathBuf>,
    kind: ErrorKind,
    cause: Box<dyn std::error::Error + Send + Sync>,
}

/// The broad class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system could not read or write a file. See [`Error::io_error`].
    Io,
    /// A file is damaged, is in no known format, or does not hold what was asked for.
    BadFile,
    /// An argument or a setting is not valid.
    BadInput,
    /// Valid input is more than kcol, or the format being written, can hold.
    Limit,
}

impl Error {
    /// Its broad class.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file that it is about, if there is one.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// The system's error, if its kind is [`ErrorKind::Io`].
    pub fn io_error(&self) -> Option<&io::Error> {
        self.0.cause.downcast_ref()
    }

    /// The system's error in reading or writing `path`.
    pub fn io(path: &Path, error: io::Error) -> Self {
        Self(Box::new(Details { path: Some(path.to_owned()), kind: ErrorKind::Io, cause: Box::new(error) }))
    }

    /// An error of the kind [`ErrorKind::BadFile`].
    pub fn bad_file(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::BadFile, message)
    }

    /// An error of the kind [`ErrorKind::BadInput`].
    pub fn bad_input(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::BadInput, message)
    }

    /// An error of the kind [`ErrorKind::Limit`].
    pub fn limit(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    /// Names the file that the error is about, unless it already names one.
    #[must_use]
    pub fn in_file<'a>(mut self, path: impl Into<Option<&'a Path>>) -> Self {
        self.0.path = self.0.path.or_else(|| path.into().map(Path::to_owned));
        self
    }

    // Only the text is kept, so that no type of an inner crate can be reached by downcasting.
    fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Box::new(Details { path: None, kind, cause: message.to_string().into() }))
    }
}

/// A path for a message, without control characters, which a terminal could take for commands.
pub fn printable(path: &Path) -> String {
    path.to_string_lossy().replace(char::is_control, "?")
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = self.path() {
            write!(formatter, "{}: ", printable(path))?;
        }
        self.0.cause.fmt(formatter)
    }
}

// `unwrap` and a `main` that returns an error both print this, so it has the whole text.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}
