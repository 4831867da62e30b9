//! Compares discrete and swept motion in a closed maze, on one thread.
//!
//! `cargo run --release -p kcol-scenes --example motions`

use std::time::{Duration, Instant};

use kcol::world::Motion;
use kcol_scenes::maze::{Maze, Phase, Trial, TrialReport};

const SPHERES: usize = 1000;
const PASSES: usize = 3;

fn main() {
    let maze = Maze::new(8, 1);
    println!("| radii a step | steps | motion | escaped, of {SPHERES} | contacts a move | ns a move |");
    println!("| ---: | ---: | --- | ---: | ---: | ---: |");
    for (speed, steps) in [(0.5, 400), (3.0, 60), (10.0, 20), (100.0, 4), (1000.0, 2), (5000.0, 2)] {
        for motion in [Motion::Discrete, Motion::Swept] {
            let trial = Trial { motion, spheres: SPHERES, steps, speeds: [speed; 2] };
            let passes = (0..PASSES).map(|_| kcol::on_this_thread(|| time_collision(&maze, trial)));
            let (time, report) = passes.min_by_key(|&(time, _)| time).expect("there is a pass");
            let contacts = report.contacts as f64 / report.moves as f64;
            let ns = time.as_nanos() as f64 / report.moves as f64;
            println!("| {speed} | {steps} | {motion:?} | {} | {contacts:.2} | {ns:.0} |", report.escaped);
        }
    }
}

/// Runs a trial, and returns the time spent in the world's steps.
fn time_collision(maze: &Maze, trial: Trial) -> (Duration, TrialReport) {
    let mut total = Duration::ZERO;
    let mut start = Instant::now();
    let report = maze.run_with(trial, |phase| match phase {
        Phase::Setup => start = Instant::now(),
        Phase::Collision => total += start.elapsed(),
    });
    (total, report)
}
