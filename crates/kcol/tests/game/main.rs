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

use std::path::Path;

/// What the `replay` example prints for these calls.
fn results(calls: &str, courses: &Path) -> Result<String, String> {
    replay::Replay::new(courses).rows(calls).map(|row| Ok(row? + "\n")).collect()
}
