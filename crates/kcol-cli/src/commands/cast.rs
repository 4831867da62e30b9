use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use kcol::{Hit, Mesh};

use crate::input::{FileArgs, RowArgs, ScaleArgs, SurfaceArgs, queries};
use crate::output::{self, Cell, RowWriter};

/// Find the first thing that each ray or moving sphere hits
///
/// Prints a row for each query that hits: query,prism,t,nx,ny,nz,attribute. `t` is the fraction of the way, from 0
/// to 1. The normal points from the place touched to the sphere's centre; for a ray it is the face's. With --up or
/// --max-slope, a last column, floor, says whether that normal is a floor's.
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
    #[command(flatten)]
    surfaces: SurfaceArgs,
    #[command(flatten)]
    input: FileArgs,
    #[command(flatten)]
    scale: ScaleArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let source = self.scale.apply(&self.input.source()?)?;
        let mesh = self.surfaces.mesh(&source, None)?;
        let mut casts = queries::casts(&self.queries, self.rows.mask)?;
        if self.two_sided {
            casts.iter_mut().for_each(|cast| *cast = cast.two_sided());
        }
        let mut hits = Vec::new();
        output::with_spinner("casting", || mesh.cast_batch(&casts, &mut hits));

        let format = self.rows.format;
        if self.surfaces.is_given() {
            let columns = ["query", "prism", "t", "nx", "ny", "nz", "attribute", "floor"];
            print_hits(&mesh, &hits, RowWriter::new(output::stdout(), format, columns)?)?;
        } else {
            let columns = ["query", "prism", "t", "nx", "ny", "nz", "attribute"];
            print_hits(&mesh, &hits, RowWriter::new(output::stdout(), format, columns)?)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Prints the first `N` cells of each hit's row.
fn print_hits<const N: usize>(mesh: &Mesh, hits: &[Option<Hit>], mut rows: RowWriter<impl Write, N>) -> io::Result<()> {
    for (number, hit) in (0u32..).zip(hits).filter_map(|(number, hit)| Some((number, hit.as_ref()?))) {
        let [nx, ny, nz] = hit.normal.map(Cell::Float);
        let floor = Cell::Bool(mesh.surfaces().is_floor(hit.attribute, hit.normal));
        let cells = [number.into(), hit.prism.into(), hit.t.into(), nx, ny, nz, hit.attribute.into(), floor];
        rows.push(std::array::from_fn(|column| cells[column]))?;
    }
    rows.finish()
}
