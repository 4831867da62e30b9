//! Replays recorded calls of the game's layer: in Rust, through C, and with KCol's own algorithm.

#[path = "../../../../crates/kcol/examples/replay/call.rs"]
#[expect(dead_code, reason = "the benchmark refuses some calls, and so does not read their fields")]
mod call;
mod layer;
mod library;
mod race;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use kcol_benches::table::{self, Table};
use kcol_benches::{Side, time_interleaved};

use layer::{Rust, replay};
use library::Library;
use race::Race;

/// How many moving objects are added out of every check's reach, to show what they cost.
const DISTANT_OBJECTS: usize = 31;

/// Times the game's sequence by replaying files of calls, in the format of docs/simulators.md
#[derive(Parser)]
struct Args {
    /// The files of calls
    #[arg(value_name = "CALLS.csv", default_value = "data/demo.calls.csv")]
    races: Vec<PathBuf>,
    /// A folder of the files that the calls name
    #[arg(long = "folder", value_name = "FOLDER", default_value = "data")]
    folders: Vec<PathBuf>,
    /// A build of kcol's shared C library to time too, of any version
    #[arg(long = "library", value_name = "FILE")]
    libraries: Vec<PathBuf>,
    /// The passes that each side makes, of which the best counts
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

fn main() -> Result<()> {
    let args = Args::parse();
    if args.libraries.is_empty() {
        eprintln!("skipped C: give --library, with the libkcol_c that `cargo build --release -p kcol-c` makes");
    }
    for path in &args.races {
        let table = Race::read(path, &args.folders).and_then(|race| time(&race, &args));
        println!("{}\n\n{}", path.display(), table.with_context(|| path.display().to_string())?);
    }
    Ok(())
}

fn time(race: &Race, args: &Args) -> Result<Table> {
    let mut sides = Vec::new();
    for distant_objects in [0, DISTANT_OBJECTS] {
        let suffix = if distant_objects > 0 { format!(", {distant_objects} distant objects") } else { String::new() };
        let pass = replay(Rust::open(&race.course)?, race, distant_objects)?;
        sides.push(Side::new(format!("Rust{suffix}"), race.frames(), pass));
        for path in &args.libraries {
            let pass = replay(Library::open(path, &race.course)?, race, distant_objects)?;
            sides.push(Side::new(format!("C: {}{suffix}", path.display()), race.frames(), pass));
        }
    }
    let kcol_sides = sides.len();
    sides.push(Side::new("KCol, on the course alone", race.frames(), race.with_original()?));

    let timings = time_interleaved(&mut sides, args.rounds);
    let mut table = Table::new(["side", "hits", "ns a frame", "time beside Rust"]);
    for timing in &timings {
        let ratio = table::ratio(timing.ns / timings[0].ns);
        table.add(&timing.side, [table::count(timing.found), table::figure(timing.ns), ratio]);
    }
    let agree = timings[..kcol_sides].iter().all(|timing| timing.found == timings[0].found);
    ensure!(agree, "the hits disagree, so these timings are not of the same work:\n{table}");
    Ok(table)
}
