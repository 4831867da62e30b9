//! Replays a file of calls through Mario Kart Wii's collision layer, and prints their results.
//!
//! ```sh
//! cargo run --release --example replay -- data/demo.calls.csv data
//! ```
//!
//! `docs/simulators.md` describes both formats.

mod call;
mod replay;
mod row;

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use replay::Replay;

fn main() -> ExitCode {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let Some((calls, folders @ [_, ..])) = arguments.split_first() else {
        eprintln!("usage: replay CALLS.csv FOLDER...");
        return ExitCode::from(2);
    };
    match run(calls, folders) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(calls: &Path, folders: &[PathBuf]) -> io::Result<()> {
    let in_file = |message: String| io::Error::other(format!("{}: {message}", calls.display()));
    let bytes = std::fs::read(calls).map_err(|error| in_file(error.to_string()))?;
    let text = kcol_format::text::decode(&bytes);
    let mut output = BufWriter::new(io::stdout().lock());
    for row in Replay::new(folders).rows(&text) {
        writeln!(output, "{}", row.map_err(in_file)?)?;
    }
    output.flush()
}
