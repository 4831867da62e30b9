//! Building, checking and exporting.

mod archives;
mod build;
mod check;
mod circuit;
mod copies;
mod dialects;
mod diff;
mod export;
mod fix;
mod other_games;
mod play;
mod play_checkpoints;
mod play_cures;
mod play_kmp;
mod play_lap;
mod play_marks;
mod play_real_files;
mod play_slips;
mod real_files;
mod refusals;
mod strays;
mod support;
mod track;
