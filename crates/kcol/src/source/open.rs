//! From a path or from bytes to a [`Source`].

use std::path::{Path, PathBuf};

use kcol_format::Kcl;

use super::file::Contents;
use super::{Content, OpenOptions, Source};
use crate::{Error, Result};

pub(super) fn path(path: &Path, options: &OpenOptions) -> Result<Source> {
    let source = bytes(&Contents::of(path)?, options).map_err(|error| error.in_file(path))?;
    Ok(Source { path: Some(path.to_owned()), ..source })
}

pub(super) fn bytes(bytes: &[u8], options: &OpenOptions) -> Result<Source> {
    Ok(Source::new(Content::Kcl(Kcl::read(bytes, options.dialect).map_err(Error::bad_file)?)))
}

/// The file beside `path` with the same name and another extension.
pub(super) fn beside(path: &Path, extension: &str) -> Option<PathBuf> {
    [extension, &extension.to_uppercase()].into_iter().map(|it| path.with_extension(it)).find(|path| path.is_file())
}
