//! Building, checking and exporting.

mod archives;
mod build;
mod check;
mod copies;
mod dialects;
mod diff;
mod export;
mod fix;
mod other_games;
mod play;
mod play_kmp;
mod play_real_files;
mod real_files;
mod refusals;
mod strays;
mod support;
mod track;
