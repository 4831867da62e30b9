//! kcol beside its peers.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use kcol::reference::InstructionSet;
use kcol_benches::table::{Table, count, distinct, figure, speed_up};
use kcol_benches::{Course, CourseArgs, Row, RowResult, Timing, chart, ensure_agreement};
use serde_json::{Value, json};

/// Time kcol beside KCol's own algorithm and parry, and print Markdown tables
///
/// The sides take turns on one thread, timed by that thread's processor time. A row gives kcol's count of contacts or
/// hits, its nanoseconds for one sphere, cast or move, and its speed-up over each peer, for each course in turn. The
/// command fails if a peer's count differs from kcol's by more than 0.5% plus 2, which allows for borderline contacts,
/// or by 10% where its rules differ. Build with `--features box3d,jolt,embree,rapier` to add those four.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    courses: CourseArgs,
    /// Run only the rows whose name or heading has one of these in it, as in `--only game,rays`
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    only: Vec<String>,
    /// Print JSON instead, with every side's own time and count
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
        results.push((course.name.as_str(), row_results));
    }
    if args.json {
        println!("{:#}", args.json(&results));
    } else {
        let names =
            courses.iter().map(|course| format!("{} ({} prisms)", course.name, count(course.mesh.prism_count())));
        println!("{}, on {}\n", names.collect::<Vec<_>>().join(" / "), InstructionSet::all()[0].name);
        print_tables(&results);
    }
    ensure_agreement(&results)?;
    if let Some(path) = &args.chart {
        std::fs::write(path, chart::svg(&results))?;
    }
    Ok(())
}

impl Args {
    fn rows<'a>(&self, course: &'a Course) -> Result<Vec<Row<'a>>> {
        let mut rows = course.rows();
        let names: Vec<_> = rows.iter().map(|row| row.name.clone()).collect();
        let is_named =
            |row: &Row<'_>| self.only.iter().any(|word| row.name.contains(word) || row.family.heading() == word);
        rows.retain(|row| self.only.is_empty() || is_named(row));
        ensure!(!rows.is_empty(), "--only matches no row; the rows are: {}", names.join("; "));
        Ok(rows)
    }

    fn json(&self, results: &[(&str, Vec<RowResult>)]) -> Value {
        let mut timings = Vec::new();
        for (course, row_results) in results {
            for result in row_results {
                timings.extend(result.timings().map(|timing| {
                    let Timing { side, method, ns, queries, found } = timing;
                    json!({
                        "course": course, "row": result.name, "side": side, "method": method,
                        "ns": ns, "speed_up": result.speed_up(timing), "queries": queries, "found": found,
                    })
                }));
            }
        }
        let CourseArgs { seed, rounds, .. } = self.courses;
        json!({ "simd": InstructionSet::all()[0].name, "seed": seed, "rounds": rounds, "timings": timings })
    }
}

/// Prints a table for each family. A cell has a figure for each course.
fn print_tables(results: &[(&str, Vec<RowResult>)]) {
    let all = || results.iter().flat_map(|(_, row_results)| row_results);
    for family in distinct(all().map(|result| result.family)) {
        let members = || all().filter(move |result| result.family == family);
        let peers = distinct(members().flat_map(|result| &result.peers).map(|peer| peer.side.as_str()));
        let mut table = Table::new([family.heading(), family.counted(), "kcol, ns"].iter().chain(&peers).copied());
        for name in distinct(members().map(|result| &result.name)) {
            let row: Vec<_> = results.iter().map(|(_, rows)| rows.iter().find(|result| result.name == *name)).collect();
            let found = cell(&row, |result| Some(count(result.kcol.found)));
            let ns = cell(&row, |result| Some(figure(result.kcol.ns)));
            let speed_ups =
                peers.iter().map(|side| cell(&row, |result| Some(speed_up(result.speed_up(result.peer(side)?)))));
            table.add(name, [found, ns].into_iter().chain(speed_ups));
        }
        println!("{table}");
    }
}

/// It is empty if no course has the figure.
fn cell(row: &[Option<&RowResult>], figure: impl Fn(&RowResult) -> Option<String>) -> String {
    let figures: Vec<_> = row.iter().map(|result| result.and_then(&figure)).collect();
    if figures.iter().all(Option::is_none) {
        return String::new();
    }
    figures.iter().map(|figure| figure.as_deref().unwrap_or("-")).collect::<Vec<_>>().join(" / ")
}
