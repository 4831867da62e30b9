use std::path::PathBuf;
use std::process::ExitCode;

use crate::input::{RowArgs, queries};
use crate::output::{self, Cell, RowWriter};

/// Move spheres as far as they can go, sliding along what they hit
///
/// Prints a row for every query: query,x,y,z,grounded. That is where its centre ends, and whether it ends on a floor.
/// Only solid types stop it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kcol slide course.kcl --queries moves.csv --format csv
  echo 1200,1500,-300,50,1400,500,-300 | kcol slide course.kcl --queries -")]
pub struct Args {
    /// A CSV file of x,y,z,radius,to_x,to_y,to_z and optionally mask, or - for standard input
    #[arg(long, value_name = "Q.csv")]
    queries: PathBuf,
    #[command(flatten)]
    rows: RowArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mesh = self.rows.mesh(None)?;
        let casts = queries::casts(&self.queries, self.rows.mask)?;
        let mut slides = Vec::new();
        output::with_spinner("sliding", || mesh.slide_batch(&casts, &mut slides));

        let mut rows = RowWriter::new(self.rows.format, &["query", "x", "y", "z", "grounded"])?;
        for (number, slide) in (0u32..).zip(slides) {
            if slide.stopped_short {
                output::warn(format_args!(
                    "query {number} stopped short of its goal; give it as several shorter moves"
                ));
            }
            let [x, y, z] = Cell::point(slide.position);
            rows.push(&[Cell::Integer(number), x, y, z, Cell::Bool(slide.grounded)])?;
        }
        rows.finish()?;
        Ok(ExitCode::SUCCESS)
    }
}
