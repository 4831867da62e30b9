//! Where a build is saved, and replacing the KCL in an archive's bytes.

use std::path::PathBuf;

use kcol::author::{Archive, BuildOptions, Built};
use kcol::{Dialect, Source};
use pyo3::prelude::*;

use crate::error::Result;
use crate::threads::in_pool;

/// The file that a build writes, if any, and the archive that the KCL goes into, if any.
pub struct Target {
    path: Option<PathBuf>,
    archive: Option<Archive>,
}

impl Target {
    pub fn new(source: &Source, path: Option<PathBuf>, into: Option<PathBuf>) -> kcol::Result<Self> {
        if let Some(into) = into {
            let archive = Archive::open(into)?;
            return Ok(Self { path: path.or(archive.path().map(Into::into)), archive: Some(archive) });
        }
        let archive = path.as_deref().map(|path| source.archive_origin().archive_for(path)).transpose()?.flatten();
        Ok(Self { path, archive })
    }

    /// Sets the dialect that was `asked` for, and takes what the archive's KCL decides.
    pub fn configure(&self, options: &mut BuildOptions, source: &Source, asked: Option<Dialect>) -> kcol::Result<()> {
        options.dialect = asked.unwrap_or(options.dialect);
        if let Some(archive) = &self.archive {
            archive.check_dialect(asked)?;
            options.match_archive(archive, source);
        }
        Ok(())
    }

    /// Saves `built`, and returns any warnings about that.
    pub fn save(&self, built: &Built) -> kcol::Result<Vec<String>> {
        match (&self.path, &self.archive) {
            (Some(path), Some(archive)) => Ok(built.save_into(archive, path)?.warnings),
            (Some(path), None) => built.save(path).map(|()| Vec::new()),
            (None, _) => Ok(Vec::new()),
        }
    }
}

#[pyfunction]
pub fn replace_kcl(py: Python<'_>, archive: &[u8], kcl: &[u8], member: Option<&str>) -> Result<Vec<u8>> {
    let path = format!("archive/{}", member.unwrap_or_default());
    Ok(in_pool(py, || Archive::from_files(path, &[("archive", archive)])?.with_kcl(kcl))??)
}
