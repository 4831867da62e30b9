use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use kcol::{AnyMesh, Batch, Cast, Contact, Contacts, GameMesh, Mask, Mesh, Query, Sphere};

use crate::input::queries::{self, SphereRow};
use crate::input::{self, FileArgs, RowArgs, ScaleArgs, SurfaceArgs};
use crate::output::{self, Cell, Format, RowWriter};

/// The most queries in one batch.
const MAX_BATCH_QUERIES: usize = 4096;

/// A batch is kept small enough that it stays within this many contacts even if every sphere touches every prism.
const MAX_BATCH_CONTACTS: usize = 1 << 23;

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
    #[arg(long, conflicts_with_all = ["up", "max_slope"])]
    game: bool,
    /// Report all that each sphere overlaps, whatever its previous centre
    #[arg(long)]
    overlap: bool,
    /// Print how to free each sphere instead, in one row: query,push_x,push_y,push_z,types,floor_prism,wall_prism
    #[arg(long)]
    response: bool,
    /// How deep behind a face a sphere is still found [default: a KCL's own, otherwise 0]
    #[arg(long, value_name = "T", value_parser = input::length, conflicts_with = "game", allow_hyphen_values = true)]
    thickness: Option<f32>,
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
        let mesh = match self.game {
            true => Rules::Game(Box::new(GameMesh::new(&source)?)),
            false => Rules::Default(Box::new(self.surfaces.mesh(&source, self.thickness)?)),
        };
        let rows = match &self.queries {
            Some(path) => queries::spheres(path)?,
            None => Vec::from_iter(self.sphere.map(|sphere| SphereRow { sphere, previous: self.from, mask: None })),
        };
        let batch_len = (MAX_BATCH_CONTACTS / source.prism_count().max(1)).clamp(1, MAX_BATCH_QUERIES);
        let job = Job { args: &self, mesh, rows, batch_len };
        match self.response {
            true => job.print_responses(self.rows.format)?,
            false => job.print_contacts(self.rows.format)?,
        }
        Ok(ExitCode::SUCCESS)
    }

    fn mask(&self, row: &SphereRow) -> Mask {
        row.mask.or(self.rows.mask).unwrap_or(Mask::ALL)
    }

    fn query(&self, row: &SphereRow) -> Query {
        let query = match row.previous {
            _ if self.overlap => Query::overlap(row.sphere),
            Some(previous) => Query::moving(row.sphere, previous),
            None => Query::still(row.sphere),
        };
        query.mask(self.mask(row))
    }
}

fn sphere(text: &str) -> Result<Sphere, String> {
    let [x, y, z, radius] = input::numbers(text)?;
    let sphere = Some(Sphere::new([x, y, z], radius)).filter(Sphere::is_valid);
    sphere.ok_or_else(|| "the radius must be 0 or more, and every number within 1e18".to_owned())
}

enum Rules {
    Default(Box<Mesh>),
    Game(Box<GameMesh>),
}

impl Rules {
    fn any(&self) -> &dyn AnyMesh {
        match self {
            Self::Default(mesh) => &**mesh,
            Self::Game(mesh) => &**mesh,
        }
    }
}

/// Queries on a mesh, which are answered and printed one batch at a time.
struct Job<'a> {
    args: &'a Args,
    mesh: Rules,
    rows: Vec<SphereRow>,
    batch_len: usize,
}

impl Job<'_> {
    /// Calls `visit` with each query's number and contacts, in order.
    fn for_each(&self, mut visit: impl FnMut(u32, &[Contact]) -> io::Result<()>) -> io::Result<()> {
        let mut buffer = Contacts::new();
        let mut numbers = 0..;
        for rows in self.rows.chunks(self.batch_len) {
            let queries: Vec<_> = rows.iter().map(|row| self.args.query(row)).collect();
            self.mesh.any().batch(Batch::each(&queries), &mut buffer);
            buffer.iter().zip(&mut numbers).try_for_each(|(contacts, number)| visit(number, contacts))?;
        }
        Ok(())
    }

    /// The push of `push_out`, among the types in the row's mask. The game's rules have only their own.
    fn push_out(&self, row: &SphereRow) -> Option<[f32; 3]> {
        let Rules::Default(mesh) = &self.mesh else { return None };
        let center = row.sphere.center;
        let freed = mesh.slide(Cast::sweep(row.sphere, center).mask(self.args.mask(row))).position;
        Some(std::array::from_fn(|axis| freed[axis] - center[axis]))
    }

    fn print_contacts(&self, format: Format) -> io::Result<()> {
        let columns = ["query", "prism", "depth", "nx", "ny", "nz", "attribute", "feature"];
        let mut rows = RowWriter::new(output::stdout(), format, columns)?;
        self.for_each(|number, contacts| {
            for &Contact { prism, depth, normal, attribute, feature, .. } in contacts {
                let [nx, ny, nz] = normal.map(Cell::Float);
                let feature = Cell::Text(feature.name());
                rows.push([number.into(), prism.into(), depth.into(), nx, ny, nz, attribute.into(), feature])?;
            }
            Ok(())
        })?;
        rows.finish()
    }

    fn print_responses(&self, format: Format) -> io::Result<()> {
        let columns = ["query", "push_x", "push_y", "push_z", "types", "floor_prism", "wall_prism"];
        let mut rows = RowWriter::new(output::stdout(), format, columns)?;
        let prism_of = |contact: Option<Contact>| contact.map_or(Cell::Missing, |contact| contact.prism.into());
        self.for_each(|number, contacts| {
            let response = self.mesh.any().response(contacts);
            let [x, y, z] = self.push_out(&self.rows[number as usize]).unwrap_or(response.push).map(Cell::Float);
            rows.push([
                number.into(),
                x,
                y,
                z,
                response.types.0.into(),
                prism_of(response.floor),
                prism_of(response.wall),
            ])
        })?;
        rows.finish()
    }
}
