//! Making courses: [`build`] a KCL from a model, [`check`] it, and [`export`] it as a model again.
//!
//! ```no_run
//! use kcol::{Source, author};
//!
//! let built = author::build(&Source::open("course.obj")?, &author::BuildOptions::default())?;
//! built.save("course.kcl")?;
//! for finding in author::check(&Source::open("course.kcl")?)? {
//!     println!("{finding}");
//! }
//! # Ok::<(), kcol::Error>(())
//! ```

pub(crate) mod assemble;
mod build;
mod check;
mod color;
mod encode;
mod export;
mod finding;
mod merge;
mod options;
mod pool;
mod shape;
mod wall_edges;

pub use build::{Built, build};
pub use check::check;
pub use color::color;
pub use export::{Exported, export};
pub use finding::{Finding, FindingKind, Severity};
pub use options::{BuildOptions, Up};

/// Such as `2 needles (5, 17)`, cut short if there are many.
fn list_of(noun: &str, numbers: &[u32]) -> String {
    const MOST: usize = 20;
    let shown: Vec<String> = numbers.iter().take(MOST).map(u32::to_string).collect();
    let rest = if numbers.len() > MOST { format!(" and {} more", numbers.len() - MOST) } else { String::new() };
    let plural = if numbers.len() == 1 { "" } else { "s" };
    format!("{} {noun}{plural} ({}{rest})", numbers.len(), shown.join(", "))
}
