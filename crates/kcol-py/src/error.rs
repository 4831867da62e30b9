//! kcol's errors as Python's exceptions.

use std::collections::TryReserveError;
use std::{fmt, io};

use pyo3::PyErr;
use pyo3::exceptions::{PyMemoryError, PyOSError, PyValueError};

pub type Result<T> = std::result::Result<T, Error>;

/// An exception. Unlike with `PyErr`, `?` can make one from kcol's errors.
pub struct Error(PyErr);

impl Error {
    pub fn value(message: impl fmt::Display) -> Self {
        Self(PyValueError::new_err(message.to_string()))
    }

    pub fn memory(message: impl fmt::Display) -> Self {
        Self(PyMemoryError::new_err(message.to_string()))
    }

    pub fn too_many_answers() -> Self {
        Self::memory("there is not enough memory for the answers; put fewer queries in each call")
    }
}

impl From<TryReserveError> for Error {
    fn from(_: TryReserveError) -> Self {
        Self::too_many_answers()
    }
}

impl From<kcol::Error> for Error {
    fn from(error: kcol::Error) -> Self {
        let Some(cause) = error.io_error() else { return Self::value(error) };
        let Some(code) = cause.raw_os_error() else {
            return Self(io::Error::new(cause.kind(), error.to_string()).into());
        };
        let text = cause.to_string().replace(&format!(" (os error {code})"), "");
        let filename = error.path().map(|path| path.as_os_str().to_owned());
        // `OSError` picks its subclass by the first argument, or on Windows by the fourth.
        Self(PyOSError::new_err((code, text, filename, code)))
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        error.0
    }
}
