use std::path::PathBuf;
use std::process::ExitCode;

use crate::input::{RowArgs, queries};
use crate::output::{Cell, RowWriter};

/// The casts are answered and printed this many at a time, so that their hits stay in the cache.
const BATCH_LEN: usize = 1 << 14;

/// Find the first thing that each ray or moving sphere hits
///
/// Prints a row for each query that hits: query,prism,t,nx,ny,nz,attribute,floor. `t` is the fraction of the way, from
/// 0 to 1. The normal points from the place touched to the sphere's centre; for a ray it is the face's.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kcol cast course.kcl --queries rays.csv --format csv
  echo 1200,5000,-300,0,1200,-5000,-300 | kcol cast course.kcl --queries - --mask floors")]
pub struct Args {
    /// A CSV file of x,y,z,radius,to_x,to_y,to_z and optionally mask, or - for standard input. Radius 0 is a ray
    #[arg(long, value_name = "Q.csv")]
    queries: PathBuf,
    /// Hit the backs of faces too
    #[arg(long)]
    two_sided: bool,
    #[command(flatten)]
    rows: RowArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mesh = self.rows.mesh(None)?;
        let mut casts = queries::casts(&self.queries, self.rows.mask)?;
        if self.two_sided {
            casts.iter_mut().for_each(|cast| *cast = cast.two_sided());
        }
        let columns = &["query", "prism", "t", "nx", "ny", "nz", "attribute", "floor"];
        let mut rows = RowWriter::new(self.rows.format, columns)?;
        let mut hits = Vec::new();
        for (first, casts) in (0u32..).step_by(BATCH_LEN).zip(casts.chunks(BATCH_LEN)) {
            mesh.cast_batch(casts, &mut hits);
            for (number, hit) in (first..).zip(&hits).filter_map(|(number, hit)| Some((number, (*hit)?))) {
                let [nx, ny, nz] = Cell::point(hit.normal);
                let floor = Cell::Bool(mesh.surfaces().is_floor(hit.attribute, hit.normal));
                let (prism, attribute) = (Cell::Integer(hit.prism), Cell::Integer(hit.attribute.into()));
                rows.push(&[Cell::Integer(number), prism, Cell::Float(hit.t), nx, ny, nz, attribute, floor])?;
            }
        }
        rows.finish()?;
        Ok(ExitCode::SUCCESS)
    }
}
