mod timing;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use kcol::reference::{self, InstructionSet};
use kcol::{AnyMesh, Batch, GameMesh, Mesh, Source, Sphere};
use kcol_scenes::workload::{KART_SPHERES, KARTS, Workloads};
use timing::{Reference, Timing, Workload};

use crate::input::OpenArgs;
use crate::output;

/// The spheres in each workload that `bench` makes for itself.
const SPHERES: usize = 240_000;

/// The default rules' reference tests every prism, so it gets only enough spheres for this many tests.
const MAX_REFERENCE_TESTS: usize = 20_000_000;

/// The largest query file: 2^28 spheres.
const MAX_QUERY_BYTES: u64 = 1 << 32;

/// Time sphere queries, on the built-in demo course or on a file
///
/// Each sphere uses the moving rule with a zero step, and every contact is computed and stored. The time is the best
/// of five passes. Without --queries it makes scattered and kart-like spheres, and also times the slow twin, a plain
/// loop that must give the same answers.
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
    /// How many threads share the spheres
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
        let workloads = self.workloads(&source)?;
        let timings = if self.game {
            let mesh = GameMesh::new(&source)?;
            let contacts = &|batch: Batch<'_>| reference::game_contacts(&mesh, batch);
            self.time(&workloads, &mesh, Reference { contacts, max_spheres: usize::MAX })?
        } else {
            let mesh = Mesh::new(&source);
            let contacts = &|batch: Batch<'_>| reference::contacts(&mesh, batch);
            let max_spheres = MAX_REFERENCE_TESTS / source.prism_count().max(1);
            self.time(&workloads, &mesh, Reference { contacts, max_spheres })?
        };
        if self.json { self.print_json(&timings) } else { self.print_table(&source, &timings) }?;
        Ok(ExitCode::SUCCESS)
    }

    fn time(
        &self,
        workloads: &[Workload],
        mesh: &dyn AnyMesh,
        reference: Reference<'_>,
    ) -> anyhow::Result<Vec<Timing>> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.into()).build()?;
        let reference = self.queries.is_none().then_some(&reference);
        let time = |workload: &Workload| pool.install(|| workload.time(mesh, reference));
        output::with_spinner("timing", || workloads.iter().map(time).collect())
    }

    fn workloads(&self, source: &Source) -> anyhow::Result<Vec<Workload>> {
        let group = self.group.map(NonZeroUsize::get);
        if let Some(path) = &self.queries {
            let spheres = read_spheres(path).with_context(|| kcol::printable(path))?;
            return Ok(vec![Workload { name: "file", spheres, group: group.unwrap_or(1) }]);
        }
        let mut generator = Workloads::new(&Mesh::new(source), 1).with_context(|| {
            format!("{}: there is no sound triangle to put spheres on; see `kcol check`", self.course_name())
        })?;
        let scattered = Workload { name: "scattered", spheres: generator.scattered(SPHERES), group: 1 };
        let spheres = generator.karts(SPHERES / (KARTS * KART_SPHERES));
        let karts = Workload { name: "karts", spheres, group: group.unwrap_or(KART_SPHERES) };
        // The first is the one that JSON gives at its top level.
        Ok(if group.is_some() { vec![karts, scattered] } else { vec![scattered, karts] })
    }

    fn course_name(&self) -> String {
        self.file.as_ref().map_or("the demo course".to_owned(), |file| kcol::printable(file))
    }

    fn print_json(&self, timings: &[Timing]) -> std::io::Result<()> {
        let mut report = timings[0].json();
        report["simd"] = InstructionSet::all()[0].name.into();
        report["threads"] = self.threads.into();
        report["workloads"] = timings.iter().map(Timing::json).collect();
        output::json(&report)
    }

    fn print_table(&self, source: &Source, timings: &[Timing]) -> std::io::Result<()> {
        let rules = if self.game { "game" } else { "default" };
        let simd = InstructionSet::all()[0].name;
        let course = self.course_name();
        let prisms = source.prism_count();
        let threads = if self.threads == 1 { "1 thread".to_owned() } else { format!("{} threads", self.threads) };
        output::line(format_args!("{course}: {prisms} prisms, {rules} rules, {simd}, {threads}\n"))?;
        let heading = if self.game { "  slow twin (the leaf's prisms)" } else { "  slow twin (every prism)" };
        let heading = if self.queries.is_some() { "" } else { heading };
        output::line(format_args!("workload     spheres   contacts  hash              ns a sphere{heading}"))?;
        for Timing { name, spheres, contacts, hash, ns, reference_ns, .. } in timings {
            let reference = reference_ns.map_or(String::new(), |slow| format!("  {slow:.0} ns, {:.0}x", slow / ns));
            output::line(format_args!("{name:<10}{spheres:>10}{contacts:>11}  {hash:016x}{ns:>13.1}{reference}"))?;
        }
        Ok(())
    }
}

fn read_spheres(path: &Path) -> anyhow::Result<Vec<Sphere>> {
    use std::io::Read;
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MAX_QUERY_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_QUERY_BYTES, "it is over the limit of 4 GiB; time fewer spheres");
    let layout = "it needs 16 bytes a sphere: x, y, z and radius as little-endian 32-bit floats";
    ensure!(!bytes.is_empty(), "it is empty; {layout}");
    let is_text = bytes.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    ensure!(!is_text, "it is text; {layout}. For a CSV file, use `kcol query`");
    let (records, rest) = bytes.as_chunks::<16>();
    ensure!(rest.is_empty(), "byte {}: the last sphere is cut short; {layout}", bytes.len() - rest.len());
    let sphere = |(index, record): (usize, &[u8; 16])| {
        let [x, y, z, radius] = bytemuck::cast::<_, [[u8; 4]; 4]>(*record).map(f32::from_le_bytes);
        let sphere = Sphere::new([x, y, z], radius);
        ensure!(
            sphere.is_valid(),
            "byte {}: sphere {index} is not finite, or has a negative radius; {layout}",
            16 * index
        );
        Ok(sphere)
    };
    records.iter().enumerate().map(sphere).collect()
}
