//! How kcol's cost grows.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use kcol::{Contacts, GameMesh, Mesh, Query, Source, Sphere};
use kcol_benches::meshes::{self, Triangles};
use kcol_benches::peers::Parry;
use kcol_benches::rows::{CASTS, SPHERES};
use kcol_benches::table::{Table, count, figure, ratio};
use kcol_benches::{Course, Queries, QueryCounts, RowResult, ensure_agreement, timed};

/// The rows of the comparison that each mesh gets.
const ROWS: [&str; 6] = ["scattered spheres", "karts", "downward rays", "long rays", "short sweeps", "long sweeps"];

/// The short edge of a typical triangle of road, and the mean radius of a scattered sphere.
const ROAD_EDGE: f32 = 1000.0;
const MEAN_RADIUS: f32 = 55.0;

const STADIUM_WIDTH: f32 = 400_000.0;
const RAMP_WIDTH: f32 = 50_000.0;

/// Time kcol and parry on generated meshes of many sizes and shapes, and print Markdown tables
///
/// A cell gives kcol's speed-up over parry, and kcol's nanoseconds and contacts or hits for one query. Queries run on
/// one thread, and their counts must agree as in `compare`. The time to first query runs from triangles in memory, or
/// from a file's name, to the first answer; there kcol may use every thread.
#[derive(Parser)]
struct Args {
    /// Courses whose size and time to first query are wanted too
    #[arg(value_name = "COURSE")]
    paths: Vec<PathBuf>,
    /// Run only the meshes whose name has one of these in it, as in `--only radius,stadium`
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    only: Vec<String>,
    /// The passes that each side makes, of which the best counts
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

/// A mesh to measure, not yet made.
struct Scene {
    name: String,
    /// The triangles that queries start on, and the others.
    make: Box<dyn Fn() -> (Triangles, Triangles)>,
    /// The standard query counts are divided by this, so that a costly scene takes no longer than the others.
    query_divisor: usize,
}

impl Scene {
    fn new(name: impl Into<String>, query_divisor: usize, make: impl Fn() -> Triangles + 'static) -> Self {
        Self { name: name.into(), make: Box::new(move || (make(), Vec::new())), query_divisor }
    }

    fn all() -> Vec<Self> {
        let sizes = [10_000, 100_000, 500_000, 2_000_000]
            .map(|size| Self::new(format!("terrain of {}", count(size)), 4, move || meshes::terrain(size, ROAD_EDGE)));
        let radii =
            [(0.005, 4), (0.05, 4), (0.5, 8), (2.0, 30), (5.0, 100), (20.0, 500)].map(|(edges, query_divisor)| {
                Self::new(format!("radius {edges} edges"), query_divisor, move || {
                    meshes::terrain(100_000, MEAN_RADIUS / edges)
                })
            });
        let floor = || meshes::floor(STADIUM_WIDTH);
        let mound = || meshes::mound(200_000, STADIUM_WIDTH / 50.0);
        let shapes = [
            Self { name: "stadium, on its floor".into(), make: Box::new(move || (floor(), mound())), query_divisor: 4 },
            Self {
                name: "stadium, on its object".into(),
                make: Box::new(move || (mound(), floor())),
                query_divisor: 30,
            },
            Self::new("the object alone", 30, mound),
            Self::new("thin, along an axis", 10, || meshes::planks(2000, RAMP_WIDTH, 0.0)),
            Self::new("thin, diagonal", 100, || meshes::planks(2000, RAMP_WIDTH, 45.0)),
        ];
        sizes.into_iter().chain(radii).chain(shapes).collect()
    }

    /// Makes the mesh, and notes what that cost.
    fn course(&self, costs: &mut Table) -> Result<Course> {
        let prepare =
            |triangles: &[_]| Source::from_triangles(triangles, &[]).map(|it| Mesh::new(&it.with_wii_types()));
        let (part, others) = (self.make)();
        let triangles = [&part[..], &others].concat();
        let (time, mesh) = timed(|| prepare(&triangles).inspect(query_once));
        let (parry_time, parry) = timed(|| Parry::new(&triangles));
        let mesh = mesh?;
        costs.add(&self.name, cost_figures(&mesh, time, parry_time));

        let part = if others.is_empty() { &mesh } else { &prepare(&part)? };
        let queries = Queries::on_part(&mesh, part, QueryCounts::STANDARD.divided_by(self.query_divisor), 1);
        let queries = queries.context("the scene has no triangle")?;
        Ok(Course { name: self.name.clone(), mesh, queries, peers: vec![Box::new(parry)], game: None })
    }
}

fn main() -> Result<()> {
    let Args { paths, only, rounds } = Args::parse();
    let mut scenes = Scene::all();
    let names = scenes.iter().map(|scene| scene.name.as_str()).collect::<Vec<_>>().join("; ");
    scenes.retain(|scene| only.is_empty() || only.iter().any(|word| scene.name.contains(word)));
    ensure!(!scenes.is_empty(), "--only matches no mesh; the meshes are: {names}");
    if !paths.is_empty() {
        println!("{}", opening_table(&paths, rounds)?);
    }

    let mut costs = Table::new(["mesh", "prisms", "bytes a prism", "ms to first query", "parry's ms"]);
    let mut results = Vec::new();
    for scene in &scenes {
        let course = scene.course(&mut costs)?;
        let rows = course.rows().into_iter().filter(|row| ROWS.contains(&row.name));
        results.push((scene.name.as_str(), rows.map(|mut row| row.time(rounds)).collect()));
    }
    println!("{costs}\n{}\n{}", query_table(&results, SPHERES), query_table(&results, CASTS));
    ensure_agreement(&results)
}

fn query_once(mesh: &Mesh) {
    mesh.contacts(Query::still(Sphere::new([0.0; 3], MEAN_RADIUS)), &mut Contacts::new());
}

fn cost_figures(mesh: &Mesh, time: Duration, other_time: Duration) -> [String; 4] {
    let bytes = mesh.size_in_bytes() as f64 / mesh.prism_count() as f64;
    let [ms, other_ms] = [time, other_time].map(|time| figure(time.as_secs_f64() * 1e3));
    [count(mesh.prism_count()), figure(bytes), ms, other_ms]
}

fn opening_table(paths: &[PathBuf], rounds: u32) -> Result<Table> {
    fn best<T>(rounds: u32, path: &Path, open: impl Fn(&Path) -> kcol::Result<T>) -> Result<(Duration, T)> {
        let (time, opened) =
            (0..rounds).map(|_| timed(|| open(path))).min_by_key(|&(time, _)| time).context("no round")?;
        Ok((time, opened?))
    }
    let mut table = Table::new(["course", "prisms", "bytes a prism", "ms to first query", "ms to open as a GameMesh"]);
    for path in paths {
        let (time, mesh) = best(rounds, path, |path| Mesh::open(path).inspect(query_once))?;
        let (game_time, _) = best(rounds, path, |path| GameMesh::open(path))?;
        table.add(&path.file_name().unwrap_or_default().to_string_lossy(), cost_figures(&mesh, time, game_time));
    }
    Ok(table)
}

fn query_table(results: &[(&str, Vec<RowResult>)], family: &str) -> Table {
    let columns: Vec<_> = results[0].1.iter().filter(|it| it.family == family).map(|it| it.name).collect();
    let cell = |result: &RowResult| {
        let ns = result.kcol.ns;
        let found = result.kcol.found_per_query();
        let found = match family {
            SPHERES => format!("{} contacts, {} ns each", figure(found), figure(ns / found)),
            _ => format!("{:.0}% hit", 100.0 * found),
        };
        format!("**{}** {} ns ({found})", ratio(result.speed_up(&result.peers[0])), figure(ns))
    };
    let mut table = Table::new(["beside parry"].iter().chain(&columns).copied());
    for (name, row_results) in results {
        let result = |&column| row_results.iter().find(|result| result.name == column);
        table.add(name, columns.iter().map(|column| result(column).map(cell).unwrap_or_default()));
    }
    table
}
