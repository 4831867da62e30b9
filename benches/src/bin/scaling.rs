//! How kcol's cost grows.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use kcol::{AnyMesh, Contacts, GameMesh, Mesh, Query, Source, Sphere};
use kcol_benches::meshes::{self, Triangles};
use kcol_benches::peers::Parry;
use kcol_benches::table::{Table, count, figure, speed_up};
use kcol_benches::{Course, Queries, QueryCounts, RowResult, ensure_agreement, timed};

/// The rows of the comparison that each mesh gets by default.
const WORK: &str = "one kart,one sphere,one downward ray,scattered spheres,short sweeps";

/// The meshes whose preparation is shown. The others cost what a terrain of their size does.
const COSTED_MESHES: [&str; 2] = ["terrain", "thin"];

/// The short edge of a typical triangle of road, and the mean radius of a scattered sphere.
const ROAD_EDGE: f32 = 1000.0;
const MEAN_RADIUS: f32 = 55.0;

const STADIUM_WIDTH: f32 = 400_000.0;
const RAMP_WIDTH: f32 = 50_000.0;

/// Time kcol and parry on generated meshes of many sizes and shapes, and print Markdown tables
///
/// A cell gives kcol's nanoseconds and contacts or hits for one query, and its speed-up over parry. Queries run on one
/// thread, and their counts must agree as in `compare`. The second table has the time from triangles in memory, or from
/// a file's name, to the first answer.
#[derive(Parser)]
struct Args {
    /// Courses whose size and time to first query are wanted too
    #[arg(value_name = "COURSE")]
    paths: Vec<PathBuf>,
    /// Run only the meshes whose name has one of these in it, as in `--only radius,stadium`
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    only: Vec<String>,
    /// The rows of `compare` to time on each mesh
    #[arg(long, value_name = "ROWS", value_delimiter = ',', default_value = WORK)]
    work: Vec<String>,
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
    fn course(&self, costs: &mut Table, rounds: u32) -> Result<Course> {
        let prepare =
            |triangles: &[_]| Source::from_triangles(triangles, &[]).map(|it| Mesh::new(&it.with_wii_types()));
        let (part, others) = (self.make)();
        let triangles = [&part[..], &others].concat();
        let (times, mesh) = time_preparation(rounds, || prepare(&triangles))?;
        let (parry_time, parry) = best_of(rounds, || Parry::new(&triangles));
        if COSTED_MESHES.iter().any(|start| self.name.starts_with(start)) {
            costs.add(&self.name, cost_figures(mesh.prism_count(), mesh.size_in_bytes(), times, Some(parry_time)));
        }

        let part = if others.is_empty() { &mesh } else { &prepare(&part)? };
        let queries = Queries::on_part(&mesh, part, QueryCounts::STANDARD.divided_by(self.query_divisor), 1);
        let queries = queries.context("the scene has no triangle")?;
        Ok(Course { name: self.name.clone(), mesh, queries, peers: vec![Box::new(parry)], game: None })
    }
}

fn main() -> Result<()> {
    let Args { paths, only, work, rounds } = Args::parse();
    let mut scenes = Scene::all();
    let names = scenes.iter().map(|scene| scene.name.as_str()).collect::<Vec<_>>().join("; ");
    scenes.retain(|scene| only.is_empty() || only.iter().any(|word| scene.name.contains(word)));
    ensure!(!scenes.is_empty(), "--only matches no mesh; the meshes are: {names}");

    let mut costs = Table::new(["prepared", "prisms", "KB", "ms", "ms on one thread", "parry's ms"]);
    paths.iter().try_for_each(|path| add_course_costs(&mut costs, path, rounds))?;
    let (times, prop) = time_preparation(rounds, || Mesh::cuboid([1.0; 3]))?;
    costs.add("a cuboid", cost_figures(prop.prism_count(), prop.size_in_bytes(), times, None));
    let mut queries = Table::new(["mesh"].into_iter().chain(work.iter().map(String::as_str)));
    let mut results = Vec::new();
    for scene in &scenes {
        let course = scene.course(&mut costs, rounds)?;
        let mut rows = course.rows();
        let time = |name: &String| {
            let row = rows.iter_mut().find(|row| row.name == *name);
            Ok(row
                .with_context(|| format!("--work names `{name}`, which is no row of `compare` for parry"))?
                .time(rounds))
        };
        let row_results = work.iter().map(time).collect::<Result<Vec<_>>>()?;
        queries.add(&scene.name, row_results.iter().map(query_cell));
        results.push((scene.name.as_str(), row_results));
    }
    println!("{queries}\n{costs}");
    ensure_agreement(&results)
}

fn query_cell(result: &RowResult) -> String {
    let beside_parry = result.peers.first().map(|parry| format!(", {}", speed_up(result.speed_up(parry))));
    format!(
        "{} ({}){}",
        figure(result.kcol.ns),
        figure(result.kcol.found_per_query()),
        beside_parry.unwrap_or_default()
    )
}

fn add_course_costs(costs: &mut Table, path: &Path, rounds: u32) -> Result<()> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let (times, mesh) = time_preparation(rounds, || Mesh::open(path))?;
    let triangles: Vec<_> = mesh.faces().map(|face| face.corners).collect();
    let (parry_time, _) = best_of(rounds, || Parry::new(&triangles));
    costs.add(&name, cost_figures(mesh.prism_count(), mesh.size_in_bytes(), times, Some(parry_time)));
    let (times, game) = time_preparation(rounds, || GameMesh::open(path))?;
    costs.add(&format!("game: {name}"), cost_figures(mesh.prism_count(), game.size_in_bytes(), times, None));
    Ok(())
}

/// The time to the first answer with every thread, and with one.
fn time_preparation<M: AnyMesh>(rounds: u32, prepare: impl Fn() -> kcol::Result<M>) -> Result<([Duration; 2], M)> {
    let answer_once = |mesh: &M| {
        mesh.contacts(Query::still(Sphere::new([0.0; 3], MEAN_RADIUS)), &mut Contacts::new());
    };
    let (on_one_thread, _) = best_of(rounds, || kcol::on_this_thread(|| prepare().inspect(answer_once)));
    let (on_all_threads, mesh) = best_of(rounds, || prepare().inspect(answer_once));
    Ok(([on_all_threads, on_one_thread], mesh?))
}

fn best_of<T>(rounds: u32, work: impl Fn() -> T) -> (Duration, T) {
    (0..rounds).map(|_| timed(&work)).min_by_key(|&(time, _)| time).expect("there is a round")
}

fn cost_figures(prisms: usize, bytes: usize, times: [Duration; 2], parry_time: Option<Duration>) -> [String; 5] {
    let ms = |time: Duration| figure(time.as_secs_f64() * 1e3);
    [count(prisms), figure(bytes as f64 / 1e3), ms(times[0]), ms(times[1]), parry_time.map(ms).unwrap_or_default()]
}
