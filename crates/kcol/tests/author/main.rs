//! Building, checking and exporting.

mod build;
mod check;
mod dialects;
mod export;
mod real_files;
mod support;
