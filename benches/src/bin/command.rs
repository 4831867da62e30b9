//! A million rows through builds of the `kcol` command.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use kcol::Mesh;
use kcol_benches::table::{Table, count, figure, speed_up};
use kcol_benches::{Queries, QueryCounts, Segment, Side, time_interleaved};

const ROWS: usize = 1_000_000;

/// Time `kcol query` and `kcol cast` on a million rows of CSV, and print a Markdown table
///
/// The time is by the wall clock, from starting the command until its last row has been read from a pipe.
#[derive(Parser)]
struct Args {
    /// A KCL file, archive, OBJ or glTF
    course: PathBuf,
    /// Builds of the command. The first is compared with each of the others
    #[arg(value_name = "KCOL", required = true)]
    programs: Vec<PathBuf>,
    /// The passes that each makes, of which the best counts
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

fn main() -> Result<()> {
    let Args { course, programs, rounds } = Args::parse();
    let queries =
        Queries::new(&Mesh::open(&course)?, QueryCounts::STANDARD, 1).context("there is no sound triangle")?;
    let spheres = queries.scattered.spheres.iter().map(|sphere| [&sphere.center[..], &[sphere.radius]].concat());
    let ray = |&Segment { from, to, radius }| vec![from.x, from.y, from.z, radius, to.x, to.y, to.z];
    let files = [("query", file_of(spheres)?), ("cast", file_of(queries.downward_rays.iter().map(ray))?)];

    let mut table = Table::new(["command", "lines printed", "seconds", "speed-ups"]);
    for (command, file) in &files {
        for format in ["csv", "table", "json"] {
            let run = |program: &PathBuf| {
                let mut call = Command::new(program);
                call.arg(command).arg(&course).args(["--format", format, "--queries"]).arg(file.path());
                let output = call.stderr(Stdio::inherit()).output().ok().filter(|output| output.status.success());
                output.map_or(0, |output| output.stdout.iter().filter(|&&byte| byte == b'\n').count())
            };
            let side = |program| Side { uses_threads: true, ..Side::new(*command, ROWS, move || run(program)) };
            let timings = time_interleaved(&mut programs.iter().map(side).collect::<Vec<_>>(), rounds);
            ensure!(timings.iter().all(|timing| timing.found > 0), "`kcol {command}` failed; check each KCOL's path");
            let (own, others) = (&timings[0], &timings[1..]);
            let speed_ups: Vec<_> = others.iter().map(|other| speed_up(other.ns / own.ns)).collect();
            let cells = [count(own.found), figure(own.ns * ROWS as f64 / 1e9), speed_ups.join(", ")];
            table.add(&format!("`{command} --format {format}`"), cells);
        }
    }
    println!("{table}");
    Ok(())
}

/// A file that repeats these rows until it has enough.
fn file_of(rows: impl Iterator<Item = Vec<f32>>) -> Result<tempfile::NamedTempFile> {
    let line = |row: Vec<f32>| row.iter().map(f32::to_string).collect::<Vec<_>>().join(",") + "\n";
    let lines: Vec<_> = rows.map(line).collect();
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(lines.iter().cycle().take(ROWS).map(String::as_str).collect::<String>().as_bytes())?;
    Ok(file)
}
