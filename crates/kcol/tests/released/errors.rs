//! Errors.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;

use kcol::{Error, ErrorKind, Result, UnknownDialect};

// Error

implements!(Error: Debug, Display, std::error::Error);
implements!(Error: Send, Sync, Unpin);
const _: fn(&Error) -> ErrorKind = Error::kind;
const _: fn(&Error) -> Option<&Path> = Error::path;
const _: fn(&Error) -> Option<&std::io::Error> = Error::io_error;

// ErrorKind

implements!(ErrorKind: Clone, Copy, Debug, Eq, Hash, PartialEq);
implements!(ErrorKind: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: () = assert!(ErrorKind::Io as u8 == 0);
const _: () = assert!(ErrorKind::BadFile as u8 == 1);
const _: () = assert!(ErrorKind::BadInput as u8 == 2);
const _: () = assert!(ErrorKind::Limit as u8 == 3);

// Result

const _: fn(Result<u8>) -> std::result::Result<u8, Error> = |result| result;
const _: fn(Result<u8, u16>) -> std::result::Result<u8, u16> = |result| result;

// UnknownDialect

implements!(UnknownDialect: Clone, Debug, Display, Eq, PartialEq, std::error::Error);
implements!(UnknownDialect: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
