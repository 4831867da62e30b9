//! Courses and models as kcol reads them.
//!
//! This crate is a part of [kcol](https://docs.rs/kcol), and makes no promise of compatibility on its own.

mod archive;
mod attributes;
mod constructors;
mod files;
mod game;
mod kmp;
mod median;
mod metres;
mod names;
mod naming;
mod open;
mod origin;
mod route;
mod source;
mod units;
mod write;

pub use archive::Archive;
pub use constructors::OpenOptions;
pub use game::game_of;
use kcol_core::{Error, Result, printable};
pub use kcol_format::Dialect;
pub use kcol_format::kcl::UnknownDialect;
pub use kcol_format::kmp::{Checkpoint, Pose, Waypoint};
pub use kmp::Kmp;
pub use median::median;
pub use metres::MAX_WIDTH_IN_METRES;
pub use names::{Name, NameRule, Prefer, Remap};
pub use origin::ArchiveOrigin;
pub use route::{Route, RoutePoint};
pub use source::{Content, Source};
pub use units::Up;
pub use write::{FileKind, Inputs, Output, is_standard_output, write_atomically};
