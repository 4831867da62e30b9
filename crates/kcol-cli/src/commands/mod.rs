//! One module for each command. The comment on its `Args` is its help.

pub mod bench;
pub mod build;
pub mod cast;
pub mod check;
pub mod diff;
pub mod export;
pub mod fix;
pub mod info;
pub mod query;
pub mod race;
pub mod slide;
pub mod view;
