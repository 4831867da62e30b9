use std::hint::black_box;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, ensure};
use kcol::twin::{self, InstructionSet};
use kcol::{Batch, Contact, Contacts, GameMesh, Mesh, Source, Sphere};
use kcol_scenes::workload::{KART_SPHERES, KARTS, Workloads};
use serde_json::{Value, json};

use crate::input::OpenArgs;
use crate::output;

const PASSES: usize = 5;

/// The spheres in each workload that `bench` makes for itself.
const SPHERES: usize = 240_000;

/// The slow twin is timed on the first spheres only, about this many sphere and prism tests' worth.
const TWIN_TESTS: usize = 20_000_000;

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
            None => {
                let demo = kcol_scenes::demo_course();
                Source::from_triangles(&demo.triangles, &demo.attributes)?.with_wii_types()
            }
        };
        let workloads = self.workloads(&source)?;
        let subject =
            if self.game { Subject::Game(GameMesh::new(&source)?) } else { Subject::Default(Mesh::new(&source)) };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.into()).build()?;
        let twin_spheres = self.queries.is_none().then(|| TWIN_TESTS / source.prism_count().max(1));
        let time = |workload: &Workload| pool.install(|| subject.time(workload, twin_spheres));
        let timings =
            output::with_spinner("timing", || workloads.iter().map(time).collect::<anyhow::Result<Vec<_>>>())?;
        if self.json { self.print_json(&timings) } else { self.print_table(&source, &timings) }?;
        Ok(ExitCode::SUCCESS)
    }

    fn workloads(&self, source: &Source) -> anyhow::Result<Vec<Workload>> {
        let group = self.group.map(NonZeroUsize::get);
        if let Some(path) = &self.queries {
            let spheres = read_spheres(path).with_context(|| path.display().to_string())?;
            return Ok(vec![Workload { name: "file", spheres, group: group.unwrap_or(1) }]);
        }
        let mut maker = Workloads::new(&Mesh::new(source), 1).with_context(|| {
            format!("{}: there is no sound triangle to put spheres on; see `kcol check`", self.course_name())
        })?;
        let scattered = Workload { name: "scattered", spheres: maker.scattered(SPHERES), group: 1 };
        let spheres = maker.karts(SPHERES / (KARTS * KART_SPHERES));
        let karts = Workload { name: "karts", spheres, group: group.unwrap_or(KART_SPHERES) };
        // The first is the one that JSON gives at its top level.
        Ok(if group.is_some() { vec![karts, scattered] } else { vec![scattered, karts] })
    }

    fn course_name(&self) -> String {
        self.file.as_ref().map_or("the demo course".to_owned(), |file| file.display().to_string())
    }

    fn print_json(&self, timings: &[Timing]) -> std::io::Result<()> {
        let mut report = timings[0].json();
        report["simd"] = InstructionSet::all()[0].name.into();
        report["threads"] = self.threads.into();
        report["workloads"] = timings.iter().map(Timing::json).collect();
        output::json(&report)
    }

    fn print_table(&self, source: &Source, timings: &[Timing]) -> std::io::Result<()> {
        let (rules, simd) = (if self.game { "game" } else { "default" }, InstructionSet::all()[0].name);
        let (course, prisms) = (self.course_name(), source.prism_count());
        let threads = if self.threads == 1 { "1 thread".to_owned() } else { format!("{} threads", self.threads) };
        output::line(format_args!("{course}: {prisms} prisms, {rules} rules, {simd}, {threads}\n"))?;
        let twin = if self.game { "  slow twin (the leaf's prisms)" } else { "  slow twin (every prism)" };
        let twin = if self.queries.is_some() { "" } else { twin };
        output::line(format_args!("workload     spheres   contacts  hash              ns a sphere{twin}"))?;
        for Timing { name, spheres, contacts, hash, ns, twin_ns, .. } in timings {
            let twin = twin_ns.map_or(String::new(), |twin| format!("  {twin:.0} ns, {:.0}x", twin / ns));
            output::line(format_args!("{name:<10}{spheres:>10}{contacts:>11}  {hash:016x}{ns:>13.1}{twin}"))?;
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

struct Workload {
    name: &'static str,
    spheres: Vec<Sphere>,
    group: usize,
}

enum Subject {
    Default(Mesh),
    Game(GameMesh),
}

impl Subject {
    /// Times a workload, and the slow twin on about `twin_spheres` of it.
    fn time(&self, workload: &Workload, twin_spheres: Option<usize>) -> anyhow::Result<Timing> {
        let Workload { name, ref spheres, group } = *workload;
        let previous: Vec<_> = spheres.iter().map(|sphere| sphere.center).collect();
        let first = |count: usize| Batch::moving(&spheres[..count], &previous[..count]).groups_of(group);
        let mut contacts = Contacts::new();
        let pass = |_| match self {
            Self::Default(mesh) => timed(spheres.len(), || mesh.batch(first(spheres.len()), &mut contacts)).0,
            Self::Game(mesh) => timed(spheres.len(), || mesh.batch(first(spheres.len()), &mut contacts)).0,
        };
        let ns = (0..PASSES).map(pass).fold(f64::INFINITY, f64::min);

        let twin = twin_spheres.map(|count| match self {
            Self::Default(mesh) => {
                let count = count.clamp(1, spheres.len());
                timed(count, || twin::contacts(mesh, first(count)))
            }
            Self::Game(mesh) => timed(spheres.len(), || twin::game_contacts(mesh, first(spheres.len()))),
        });
        if let Some((_, slow)) = &twin {
            let differs = slow.iter().zip(contacts.iter()).position(|(slow, fast)| slow != fast);
            ensure!(differs.is_none(), "the slow twin disagrees at {name} sphere {differs:?}; this is a bug in kcol");
        }
        let (twin_ns, hash) = (twin.map(|(ns, _)| ns), hash(contacts.iter()));
        Ok(Timing { name, spheres: spheres.len(), group, contacts: contacts.all().len(), hash, ns, twin_ns })
    }
}

/// The nanoseconds that `work` takes for each of `spheres`, and its result.
fn timed<T>(spheres: usize, work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = black_box(work());
    (start.elapsed().as_secs_f64() * 1e9 / spheres as f64, result)
}

/// FNV-1a over each contact's query, prism and depth, as little-endian 32-bit words.
fn hash<'a>(contacts: impl Iterator<Item = &'a [Contact]>) -> u64 {
    let words = (0..).zip(contacts).flat_map(|(query, contacts)| {
        contacts.iter().flat_map(move |contact| [query, contact.prism, contact.depth.to_bits()])
    });
    words
        .flat_map(u32::to_le_bytes)
        .fold(0xCBF2_9CE4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3))
}

struct Timing {
    name: &'static str,
    spheres: usize,
    group: usize,
    contacts: usize,
    hash: u64,
    ns: f64,
    twin_ns: Option<f64>,
}

impl Timing {
    fn json(&self) -> Value {
        let rounded = |ns: f64| (ns * 100.0).round() / 100.0;
        json!({
            "workload": self.name,
            "spheres": self.spheres,
            "group": self.group,
            "ns_per_sphere": rounded(self.ns),
            "twin_ns_per_sphere": self.twin_ns.map(rounded),
            "contacts": self.contacts,
            "hash": format!("{:016x}", self.hash),
        })
    }
}
