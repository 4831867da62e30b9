use std::path::PathBuf;
use std::process::ExitCode;

use kcol::{AnyMesh, Batch, Cast, Contact, Contacts, GameMesh, Mask, Mesh, Query, Response, Sphere};

use crate::input::queries::{self, SphereRow};
use crate::input::{self, RowArgs};
use crate::output::{Cell, RowWriter};

const CONTACT_COLUMNS: &[&str] = &["query", "prism", "depth", "nx", "ny", "nz", "attribute", "feature"];
const RESPONSE_COLUMNS: &[&str] = &["query", "push_x", "push_y", "push_z", "types", "floor_prism", "wall_prism"];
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
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        if self.game {
            let source = self.rows.source()?;
            let mesh = GameMesh::new(&source)?;
            self.answer(&mesh, source.prism_count(), |_, response| response.push)?;
        } else {
            let mesh = self.rows.mesh(self.thickness)?;
            self.answer(&mesh, mesh.prism_count(), |row, _| self.push_out(&mesh, row))?;
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Answers and prints the queries, one batch at a time. `push` gives the push of a row of `--response`.
    fn answer(
        &self,
        mesh: &dyn AnyMesh,
        prisms: usize,
        push: impl Fn(&SphereRow, &Response) -> [f32; 3],
    ) -> anyhow::Result<()> {
        let rows = match &self.queries {
            Some(path) => queries::spheres(path)?,
            None => Vec::from_iter(self.sphere.map(|sphere| SphereRow { sphere, previous: self.from, mask: None })),
        };
        let mut out = RowWriter::new(self.rows.format, if self.response { RESPONSE_COLUMNS } else { CONTACT_COLUMNS })?;
        let mut buffer = Contacts::new();
        let mut numbers = (0..).map(Cell::Integer);
        for rows in rows.chunks((MAX_BATCH_CONTACTS / prisms.max(1)).clamp(1, MAX_BATCH_QUERIES)) {
            let queries: Vec<_> = rows.iter().map(|row| self.query(row)).collect();
            mesh.batch(Batch::each(&queries), &mut buffer);
            for ((row, contacts), number) in rows.iter().zip(buffer.iter()).zip(&mut numbers) {
                if self.response {
                    let response = mesh.response(contacts);
                    out.push(&response_cells(number, push(row, &response), &response))?;
                } else {
                    contacts.iter().try_for_each(|contact| out.push(&contact_cells(number, contact)))?;
                }
            }
        }
        Ok(out.finish()?)
    }

    /// The push of `push_out`, among the types in the row's mask.
    fn push_out(&self, mesh: &Mesh, row: &SphereRow) -> [f32; 3] {
        let center = row.sphere.center;
        let freed = mesh.slide(Cast::sweep(row.sphere, center).mask(self.mask(row))).position;
        std::array::from_fn(|axis| freed[axis] - center[axis])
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

fn contact_cells(query: Cell, &Contact { prism, depth, normal, attribute, feature, .. }: &Contact) -> [Cell; 8] {
    let [nx, ny, nz] = Cell::point(normal);
    [
        query,
        Cell::Integer(prism),
        Cell::Float(depth),
        nx,
        ny,
        nz,
        Cell::Integer(attribute.into()),
        Cell::Text(feature.name()),
    ]
}

fn response_cells(query: Cell, push: [f32; 3], response: &Response) -> [Cell; 7] {
    let prism_of = |contact: Option<Contact>| contact.map_or(Cell::Missing, |contact| Cell::Integer(contact.prism));
    let [x, y, z] = Cell::point(push);
    [query, x, y, z, Cell::Integer(response.types.0), prism_of(response.floor), prism_of(response.wall)]
}
