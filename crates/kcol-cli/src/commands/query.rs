use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use kcol::{AnyMesh, Contacts, GameMesh, Mask, Mesh, Query, Settings, Source, Sphere};

use crate::input::queries::{self, SphereRow};
use crate::input::{self, FileArgs, RowArgs};
use crate::output::{self, Cell, Format, RowWriter};

/// Find what spheres touch
///
/// Prints a row for each contact: query,prism,depth,nx,ny,nz,attribute,feature. Queries and prisms count from 0.
///
/// A sphere with no previous centre uses the still rule, and one with a previous centre the moving rule. A radius of
/// 0 is a point.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("spheres").required(true))]
#[command(after_help = "Examples:
  kcol query course.kcl --sphere 1200,1040,-300,50
  kcol query course.kcl --sphere 1200,1040,-300,50 --from 1200,1100,-300 --mask kart --response
  kcol query track.szs --queries spheres.csv --game --format csv")]
pub struct Args {
    /// One sphere: its centre and radius
    #[arg(long, value_name = "X,Y,Z,R", group = "spheres", value_parser = sphere, allow_hyphen_values = true)]
    sphere: Option<Sphere>,
    /// Where that sphere's centre was before
    #[arg(long, value_name = "X,Y,Z", value_parser = input::numbers::<3>, allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["queries", "overlap"])]
    from: Option<[f32; 3]>,
    /// A CSV file of x,y,z,radius and optionally prev_x,prev_y,prev_z and mask, or - for standard input
    #[arg(long, value_name = "Q.csv", group = "spheres")]
    queries: Option<PathBuf>,
    /// Use Mario Kart Wii's own rules and the KCL's octree, faults included
    #[arg(long)]
    game: bool,
    /// Report all that each sphere overlaps, whatever its previous centre
    #[arg(long)]
    overlap: bool,
    /// Print one row for every query instead: query,push_x,push_y,push_z,types,floor_prism,wall_prism
    #[arg(long)]
    response: bool,
    /// How deep behind a face a sphere is still found [default: a KCL's own, otherwise 0]
    #[arg(long, value_name = "T", value_parser = input::length, conflicts_with = "game", allow_hyphen_values = true)]
    thickness: Option<f32>,
    #[command(flatten)]
    rows: RowArgs,
    #[command(flatten)]
    input: FileArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mesh = self.mesh(&self.input.source()?)?;
        let rows = match &self.queries {
            Some(path) => queries::spheres(path)?,
            None => Vec::from_iter(self.sphere.map(|sphere| SphereRow { sphere, previous: self.from, mask: None })),
        };
        let queries = (0..).zip(rows.iter().map(|row| self.query(row)));
        match self.response {
            true => print_responses(&*mesh, queries, self.rows.format)?,
            false => print_contacts(&*mesh, queries, self.rows.format)?,
        }
        Ok(ExitCode::SUCCESS)
    }

    fn mesh(&self, source: &Source) -> kcol::Result<Box<dyn AnyMesh>> {
        let mut settings = Settings::default();
        settings.thickness = self.thickness;
        Ok(match self.game {
            true => Box::new(GameMesh::new(source)?),
            false => Box::new(Mesh::with_settings(source, &settings)?),
        })
    }

    fn query(&self, row: &SphereRow) -> Query {
        let query = match row.previous {
            _ if self.overlap => Query::overlap(row.sphere),
            Some(previous) => Query::moving(row.sphere, previous),
            None => Query::still(row.sphere),
        };
        query.mask(row.mask.or(self.rows.mask).unwrap_or(Mask::ALL))
    }
}

fn sphere(text: &str) -> Result<Sphere, String> {
    let [x, y, z, radius] = input::numbers(text)?;
    let sphere = Some(Sphere::new([x, y, z], radius)).filter(Sphere::is_valid);
    sphere.ok_or_else(|| "the radius must be 0 or more, and every number within 1e18".to_owned())
}

fn print_contacts(mesh: &dyn AnyMesh, queries: impl Iterator<Item = (u32, Query)>, format: Format) -> io::Result<()> {
    let columns = ["query", "prism", "depth", "nx", "ny", "nz", "attribute", "feature"];
    let mut rows = RowWriter::new(output::stdout(), format, columns)?;
    let mut buffer = Contacts::new();
    for (number, query) in queries {
        for contact in mesh.contacts(query, &mut buffer) {
            let [nx, ny, nz] = contact.normal.map(Cell::Float);
            let prism = contact.prism.into();
            let depth = contact.depth.into();
            let attribute = contact.attribute.into();
            rows.push([number.into(), prism, depth, nx, ny, nz, attribute, Cell::Text(contact.feature.name())])?;
        }
    }
    rows.finish()
}

fn print_responses(mesh: &dyn AnyMesh, queries: impl Iterator<Item = (u32, Query)>, format: Format) -> io::Result<()> {
    let columns = ["query", "push_x", "push_y", "push_z", "types", "floor_prism", "wall_prism"];
    let mut rows = RowWriter::new(output::stdout(), format, columns)?;
    let mut buffer = Contacts::new();
    for (number, query) in queries {
        let response = mesh.response(mesh.contacts(query, &mut buffer));
        let [x, y, z] = response.push.map(Cell::Float);
        let [floor, wall] = [response.floor, response.wall].map(|it| it.map_or(Cell::Missing, |it| it.prism.into()));
        rows.push([number.into(), x, y, z, response.types.0.into(), floor, wall])?;
    }
    rows.finish()
}
