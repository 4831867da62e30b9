use std::path::PathBuf;
use std::process::ExitCode;

use kcol::author;

use crate::input::{FileArgs, ModelArgs};
use crate::output;

/// Write a course as an OBJ that `build` turns back into the same course
///
/// An .mtl of the same name colours it by type.
#[derive(clap::Args)]
pub struct Args {
    /// The OBJ to write
    #[arg(short, long, value_name = "OUT.obj")]
    output: PathBuf,
    #[command(flatten)]
    input: FileArgs,
    #[command(flatten)]
    model: ModelArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let source = self.model.apply(&self.input.source()?)?;
        let exported = output::with_spinner("exporting", || author::export(&source, &self.output))?;
        output::warn_about(&self.input.file, &exported.warnings);
        let copies = match exported.copies.len() {
            0 => String::new(),
            count => format!(", without the {count} copies on the borders of models"),
        };
        output::note(format_args!("{}: {} triangles{copies}", kcol::printable(&self.output), exported.triangles));
        Ok(ExitCode::SUCCESS)
    }
}
