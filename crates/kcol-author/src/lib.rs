//! Builds, checks and exports courses.
//!
//! This crate is a part of kcol, and makes no promise of compatibility on its own.

mod archive;
mod build;
mod build_options;
mod change;
mod color;
mod diff;
mod export;
mod file_check;
mod finding;
mod fix;
mod loading;
mod metres;
mod obj;
mod output;
mod play;
mod rows;
mod save;
mod strays;
mod triangles;
mod types;
mod wall_edges;
mod warnings;
mod weld;

pub use archive::Archive;
pub use build::{Built, build};
pub use build_options::BuildOptions;
pub use change::FixChange;
pub use color::color;
pub use diff::{Diff, DiffOptions, FacePair, diff};
pub use export::{Exported, ExportedText, export, export_text};
pub use finding::{Finding, FindingKind, Severity};
pub use fix::{AttributeEdit, BeanCure, FixOptions, Fixed, HorizontalWallCure, fix};
pub use kcol_source::Up;
pub use obj::material_name;
pub use output::{FileKind, Output, is_standard_output};
pub use play::*;
pub use save::{SavedArchive, build_and_save};
pub use types::{TypeCount, VariantCount, count_types, variant_names};
pub use weld::{Welded, WeldedTriangle, weld};

/// A count and a list, such as `2 needles (5, 17)`. A long list is cut short.
fn list_of(noun: &str, numbers: &[u32]) -> String {
    const MAX_SHOWN: usize = 20;
    let plural = if numbers.len() == 1 { "" } else { "s" };
    format!("{} {noun}{plural} ({})", numbers.len(), kcol_core::abridged(numbers, MAX_SHOWN))
}

/// A track's mesh. Any name with a Wii type makes it a Wii track, and a kart meets only the fronts of its faces.
fn track_mesh(source: &kcol_source::Source) -> kcol_query::Mesh {
    let mut settings = kcol_query::Settings::default();
    settings.surfaces = source.has_wii_types().then_some(kcol_core::Surfaces::MARIO_KART_WII);
    settings.two_sided = Some(false);
    kcol_query::Mesh::with_settings(source, &settings).expect("no thickness is given")
}
