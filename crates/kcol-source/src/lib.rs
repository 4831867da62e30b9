//! Courses and models as kcol reads them, with the errors and surface types that the crates above share.
//!
//! This crate is a part of [kcol](https://docs.rs/kcol), and makes no promise of compatibility on its own.

mod attributes;
mod error;
mod file;
mod mask;
mod names;
mod open;
mod route;
mod source;
mod surfaces;

pub use error::{Error, ErrorKind, Result};
pub use file::write_atomically;
pub use kcol_format::Dialect;
pub use kcol_format::kcl::UnknownDialect;
pub use mask::Mask;
pub use names::{Name, NameRule};
pub use route::{Route, RoutePoint};
pub use source::{Content, OpenOptions, Source};
pub use surfaces::Surfaces;
