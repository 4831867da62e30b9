mod batches;
mod calls;
mod input;

use std::hint::black_box;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Context;
use batches::Timing;
use calls::CallTiming;
use input::{Input, read_spheres};
use kcol::{AnyMesh, GameMesh, Mesh, Source};
use kcol_scenes::workload::calls::FILL_RADIUS;
use kcol_scenes::workload::{Moves, Queries, QueryCounts};
use serde::Serialize;

use crate::input::OpenArgs;
use crate::{output, threads};

/// Each time is the best of this many.
const PASSES: usize = 5;

/// Time queries, on the built-in demo course or on a file
///
/// It shows one call at a time, as a game or a simulator makes them, and then whole batches. Spheres use the moving
/// rule, and every contact is computed and stored. Each time is the best of five passes. Without --queries it makes its
/// own spheres, rays and walks.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  kcol bench\n  kcol bench course.kcl --game\n  \
                        kcol bench course.kcl --queries karts.f32 --group 20 --json")]
pub struct Args {
    /// A KCL, an archive, an OBJ or a glTF [default: the demo course]
    file: Option<PathBuf>,
    /// Spheres to time, as little-endian 32-bit floats: x, y, z, radius
    #[arg(long, value_name = "Q.f32")]
    queries: Option<PathBuf>,
    /// Take each N spheres as one kart, with one look-up between them
    #[arg(long, value_name = "N")]
    group: Option<NonZeroUsize>,
    /// Use Mario Kart Wii's own rules and the file's octree
    #[arg(long)]
    game: bool,
    /// How many threads share a batch's spheres
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: u16,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    open: OpenArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let source = match &self.file {
            Some(file) => self.open.source(file)?,
            None => kcol_scenes::demo_course().source(),
        };
        let input = self.input(&source)?;
        let report = output::with_spinner("timing", || self.time(&source, &input))?;
        if self.json { output::json(&report) } else { self.print_tables(&source, &report) }?;
        Ok(ExitCode::SUCCESS)
    }

    fn input(&self, source: &Source) -> anyhow::Result<Input> {
        if let Some(path) = &self.queries {
            let spheres = read_spheres(path).with_context(|| kcol::printable(path))?;
            return Ok(Input::File(Moves::at_rest(spheres)));
        }
        let queries = Queries::new(&Mesh::new(source), QueryCounts::STANDARD, 1).with_context(|| {
            format!("{}: there is no sound triangle to put spheres on; see `kcol check`", self.course_name())
        })?;
        Ok(Input::Generated(Box::new(queries)))
    }

    /// The batches run first, since they give an error if the contacts do not fit in memory.
    fn time(&self, source: &Source, input: &Input) -> anyhow::Result<Report> {
        let group = self.group.map(NonZeroUsize::get);
        let workloads = input.workloads(group);
        let pool = threads::pool(self.threads.into())?;
        let time_batches = |mesh: &dyn AnyMesh| -> kcol::Result<Vec<Timing>> {
            pool.install(|| {
                workloads.iter().map(|&(name, moves, size)| Timing::measure(mesh, name, moves, size)).collect()
            })
        };
        let (workloads, calls) = if self.game {
            let mesh = GameMesh::new(source)?;
            let fill_radius = source.sphere_radius().map_or(FILL_RADIUS, |limit| limit.min(FILL_RADIUS));
            (time_batches(&mesh)?, calls::time_game_rules(&mesh, input, group, fill_radius))
        } else {
            let mesh = Mesh::new(source);
            (time_batches(&mesh)?, calls::time_default_rules(&mesh, input, group))
        };
        Ok(Report { simd: kcol::instruction_set(), workloads, calls, threads: pool.current_num_threads() })
    }

    fn course_name(&self) -> String {
        self.file.as_ref().map_or("the demo course".to_owned(), |file| kcol::printable(file))
    }

    fn print_tables(&self, source: &Source, report: &Report) -> std::io::Result<()> {
        let rules = if self.game { "game" } else { "default" };
        let simd = report.simd;
        let course = self.course_name();
        let prisms = source.prism_count();
        let threads = output::findings::counted(report.threads, "thread");
        output::line(format_args!("{course}: {prisms} prisms, {rules} rules, {simd}, {threads}\n"))?;
        calls::print_table(&report.calls)?;
        output::line("\nbatch        spheres   contacts  hash              ns a sphere")?;
        for Timing { workload, spheres, contacts, hash, ns_per_sphere, .. } in &report.workloads {
            output::line(format_args!("{workload:<10}{spheres:>10}{contacts:>11}  {hash}{ns_per_sphere:>13.1}"))?;
        }
        Ok(())
    }
}

#[derive(Serialize)]
struct Report {
    simd: &'static str,
    threads: usize,
    workloads: Vec<Timing>,
    calls: Vec<CallTiming>,
}

/// The least time that `pass` takes for each of its `queries`, in nanoseconds to two decimals, and its result.
fn best_time<T>(queries: usize, mut pass: impl FnMut() -> T) -> (f64, T) {
    let timed = |_| {
        let start = Instant::now();
        let result = black_box(pass());
        (start.elapsed(), result)
    };
    let (time, result) = (0..PASSES).map(timed).min_by_key(|(time, _)| *time).expect("there are passes");
    ((time.as_secs_f64() * 1e11 / queries as f64).round() / 100.0, result)
}
