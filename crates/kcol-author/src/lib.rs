//! Builds, checks and exports courses.
//!
//! This crate is a part of [kcol](https://docs.rs/kcol), and makes no promise of compatibility on its own.

mod build;
mod check;
mod color;
mod export;
mod finding;
mod shape;
mod wall_edges;

pub use build::{Built, build};
pub use check::check;
pub use color::color;
pub use export::{Exported, export};
pub use finding::{Finding, FindingKind, Severity};

/// Such as `2 needles (5, 17)`, cut short if there are many.
fn list_of(noun: &str, numbers: &[u32]) -> String {
    const MOST: usize = 20;
    let shown: Vec<String> = numbers.iter().take(MOST).map(u32::to_string).collect();
    let rest = if numbers.len() > MOST { format!(" and {} more", numbers.len() - MOST) } else { String::new() };
    let plural = if numbers.len() == 1 { "" } else { "s" };
    format!("{} {noun}{plural} ({}{rest})", numbers.len(), shown.join(", "))
}
