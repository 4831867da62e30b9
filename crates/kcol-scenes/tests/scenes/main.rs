//! The demo course, the maze and the race.

mod demo;
mod maze;
mod race;
