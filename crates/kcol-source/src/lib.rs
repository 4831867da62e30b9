//! Reads courses and models. It writes nothing.
//!
//! This crate is a part of kcol, and makes no promise of compatibility on its own.

mod archive;
mod attributes;
mod constructors;
mod files;
mod game;
mod kmp;
mod labels;
mod names;
mod naming;
mod open;
pub mod parsed;
mod provenance;
mod select;
mod source;
mod units;

pub use archive::ArchiveFile;
pub use constructors::OpenOptions;
pub use game::{by_packing, game_of};
use kcol_core::{Error, Result, printable};
pub use kcol_format::Dialect;
pub use kcol_format::kmp::{Checkpoint, KmpPose, Waypoint};
pub use kmp::{Kmp, sections_of};
pub use labels::Labels;
pub use names::{Name, Prefer};
pub use provenance::{ArchiveOrigin, Provenance, Remap};
pub use source::{Content, Source, copies_of, kcl_of};
pub use units::Up;
