//! kcol beside its peers.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use kcol::reference::InstructionSet;
use kcol_benches::table::{Table, count, distinct, figure, ratio};
use kcol_benches::{Course, CourseArgs, Row, RowResult, Timing, chart, ensure_agreement};
use serde_json::{Value, json};

/// Time kcol beside KCol's own algorithm and parry, and print Markdown tables
///
/// The sides take turns on one thread, timed by that thread's processor time. A cell gives kcol's speed-up over that
/// peer, the nanoseconds for one sphere or cast, and the count of contacts or hits. The command fails if a peer's count
/// differs from kcol's by more than 0.5% plus 2, which allows for borderline contacts and KCol's phantoms. Build with
/// `--features jolt,embree` to add those two.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    courses: CourseArgs,
    /// Run only the rows whose name or heading has one of these in it, as in `--only game,rays`
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    only: Vec<String>,
    /// Print JSON instead
    #[arg(long)]
    json: bool,
    /// Also draw the speed-ups as a bar chart
    #[arg(long, value_name = "OUT.svg")]
    chart: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let courses = args.courses.open()?;
    let mut results = Vec::new();
    for course in &courses {
        let row_results: Vec<_> = args.rows(course)?.into_iter().map(|mut row| row.time(args.courses.rounds)).collect();
        if !args.json {
            print_tables(course, &row_results);
        }
        results.push((course.name.as_str(), row_results));
    }
    if args.json {
        println!("{:#}", args.json(&results));
    }
    ensure_agreement(&results)?;
    if let Some(path) = &args.chart {
        kcol::write_atomically(path, chart::svg(&results).as_bytes())?;
    }
    Ok(())
}

impl Args {
    fn rows<'a>(&self, course: &'a Course) -> Result<Vec<Row<'a>>> {
        let mut rows = course.rows();
        let names: Vec<_> = rows.iter().map(|row| row.name).collect();
        let is_named = |row: &Row<'_>| self.only.iter().any(|word| row.name.contains(word) || row.family == word);
        rows.retain(|row| self.only.is_empty() || is_named(row));
        ensure!(!rows.is_empty(), "--only matches no row; the rows are: {}", names.join("; "));
        Ok(rows)
    }

    fn json(&self, results: &[(&str, Vec<RowResult>)]) -> Value {
        let mut timings = Vec::new();
        for (course, row_results) in results {
            for result in row_results {
                timings.extend(result.timings().map(|timing| {
                    let Timing { side, ns, queries, found } = timing;
                    json!({
                        "course": course, "row": result.name, "side": side,
                        "ns": ns, "speed_up": result.speed_up(timing), "queries": queries, "found": found,
                    })
                }));
            }
        }
        let CourseArgs { seed, rounds, .. } = self.courses;
        json!({ "simd": InstructionSet::all()[0].name, "seed": seed, "rounds": rounds, "timings": timings })
    }
}

fn print_tables(course: &Course, row_results: &[RowResult]) {
    println!("{}\n", course.heading());
    for family in row_results.chunk_by(|a, b| a.family == b.family) {
        let peers = distinct(family.iter().flat_map(|result| &result.peers).map(|peer| peer.side.as_str()));
        let mut table = Table::new([family[0].family, "kcol"].iter().chain(&peers).copied());
        for result in family {
            let cell = |timing: &Timing| format!("{} ns ({})", figure(timing.ns), count(timing.found));
            let beside = |peer: &Timing| format!("**{}** {}", ratio(result.speed_up(peer)), cell(peer));
            let peers = peers.iter().map(|side| result.peer(side).map(beside).unwrap_or_default());
            table.add(result.name, [cell(&result.kcol)].into_iter().chain(peers));
        }
        println!("{table}");
    }
}
