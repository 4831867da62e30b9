//! The game's collision layer.

#[path = "../../examples/replay/call.rs"]
mod call;
#[path = "../../examples/replay/replay.rs"]
mod replay;
#[path = "../../examples/replay/row.rs"]
mod row;

mod demo;
mod recorded;
mod rules;
mod state;

use std::path::PathBuf;

/// What the `replay` example prints for these calls.
fn results(calls: &str, folders: &[PathBuf]) -> Result<String, String> {
    replay::Replay::new(folders).rows(calls).map(|row| Ok(row? + "\n")).collect()
}
