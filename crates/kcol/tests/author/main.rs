//! Building, checking and exporting.

mod archives;
mod build;
mod check;
mod dialects;
mod diff;
mod export;
mod other_games;
mod real_files;
mod support;
