//! The arguments that name the files that a check for play reads beside the course.

use std::path::PathBuf;

use kcol::author::{CheckOptions, Kmp, Mark};

/// A course's KMP, and its marks.
#[derive(clap::Args)]
pub struct PlayArgs {
    /// The course's KMP, or an archive that holds it [default: the one in the archive, or the .kmp file beside the course]
    #[arg(long, value_name = "F.kmp")]
    kmp: Option<PathBuf>,
    /// Rows of kind,x,y,z that mark places as intended [default: the .intended.csv file beside the course]
    #[arg(long, value_name = "F.csv")]
    intended: Option<PathBuf>,
}

impl PlayArgs {
    /// Reads the files that were named.
    pub fn options(&self) -> kcol::Result<CheckOptions> {
        let mut options = CheckOptions::default();
        options.kmp = self.kmp.as_ref().map(Kmp::open).transpose()?;
        options.intended = self.intended.as_ref().map(Mark::open).transpose()?;
        Ok(options)
    }
}
