//! Compares discrete, stepped and swept motion in a closed maze, on one thread.
//!
//! `cargo run --release -p kcol-scenes --example motions`

use kcol::world::Motion;
use kcol_scenes::maze::Maze;

const SPHERES: usize = 1000;
const PASSES: usize = 3;

fn main() -> Result<(), rayon::ThreadPoolBuildError> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let maze = Maze::new(8, 1);
    println!("| radii a step | steps | motion | escaped, of {SPHERES} | contacts a move | ns a move |");
    println!("| ---: | ---: | --- | ---: | ---: | ---: |");
    for (speed, steps) in [(0.5, 400), (3.0, 60), (10.0, 20), (100.0, 4), (1000.0, 2), (5000.0, 2)] {
        for motion in [Motion::Discrete, Motion::Stepped, Motion::Swept] {
            let trials = (0..PASSES).map(|_| maze.trial(motion, SPHERES, steps, [speed; 2]));
            let best = trials.min_by_key(|trial| trial.time).expect("there is a pass");
            let [contacts, ns] = [best.contacts as f64, best.time.as_nanos() as f64].map(|all| all / best.moves as f64);
            println!("| {speed} | {steps} | {motion:?} | {} | {contacts:.2} | {ns:.0} |", best.escaped);
        }
    }
    Ok(())
}
