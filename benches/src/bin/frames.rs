//! Whole frames of many karts or fast balls, beside rapier and Box3D.

use std::time::{Duration, Instant};

use anyhow::Result;
use clap::{Parser, value_parser};
use cpu_time::ThreadTime;
use kcol_benches::balls::{BallEngine, Balls, KcolBalls};
use kcol_benches::frames::{FrameEngine, KcolWorld, Recording};
#[cfg(feature = "rapier")]
use kcol_benches::peers::RapierPipeline;
#[cfg(feature = "box3d")]
use kcol_benches::peers::{Box3dBalls, Box3dKarts, Job, KartShape};
use kcol_benches::table::{Table, count, figure, speed_up};
use kcol_benches::timed;

/// Each race or flight lasts for about this many moves of a body.
const MOVES: usize = 60_000;
/// The balls' speeds, in radii a step.
const SPEEDS: [f32; 5] = [0.5, 3.0, 10.0, 30.0, 100.0];
/// The kernel may keep threads on one core until they have been busy for a while.
const THREADED_TURN: Duration = Duration::from_secs(1);

/// Time kcol's world beside the peers that were built in, and print Markdown tables
///
/// Karts replay the poses of a race. kcol sweeps each to its pose and resolves the contacts, while a peer marked
/// "finds" only finds them. Balls bounce in a closed maze. The counts are for an average frame, but for the escapes.
#[derive(Parser)]
struct Args {
    /// The karts in each race
    #[arg(long, value_name = "N,N", value_delimiter = ',', default_value = "12,100,1000,10000")]
    #[arg(value_parser = value_parser!(u32).range(1..=20_000))]
    karts: Vec<u32>,
    /// The balls in the maze
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u32).range(1..=20_000))]
    balls: u32,
    /// The threads for kcol and Box3D. rapier always has one
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=32))]
    threads: u32,
    /// Chooses the karts' speeds, the maze and the balls
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The turns that each engine takes, of which the best counts
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u32).range(1..))]
    rounds: u32,
}

/// An engine's name, and how to set it up for a scene. kcol is the first in each list.
type Entrant<Scene, Engine> = (&'static str, fn(&Scene) -> Result<Box<Engine>>);

const KART_ENGINES: &[Entrant<Recording, dyn FrameEngine>] = &[
    ("kcol", |race| Ok(Box::new(KcolWorld::new(race)))),
    #[cfg(feature = "rapier")]
    ("rapier, spheres, finds", |race| Ok(Box::new(RapierPipeline::new(race)?))),
    #[cfg(feature = "box3d")]
    ("Box3D, spheres, finds", |race| Ok(Box::new(Box3dKarts::new(race, KartShape::Spheres, Job::Find)))),
    #[cfg(feature = "box3d")]
    ("Box3D, spheres, resolves", |race| Ok(Box::new(Box3dKarts::new(race, KartShape::Spheres, Job::Resolve)))),
    #[cfg(feature = "box3d")]
    ("Box3D, one box, finds", |race| Ok(Box::new(Box3dKarts::new(race, KartShape::Box, Job::Find)))),
    #[cfg(feature = "box3d")]
    ("Box3D, one box, resolves", |race| Ok(Box::new(Box3dKarts::new(race, KartShape::Box, Job::Resolve)))),
];

const BALL_ENGINES: &[Entrant<Balls, dyn BallEngine>] = &[
    ("kcol", |balls| Ok(Box::new(KcolBalls::new(balls)))),
    #[cfg(feature = "box3d")]
    ("Box3D", |balls| Ok(Box::new(Box3dBalls::new(balls)))),
];

fn main() -> Result<()> {
    let args = Args::parse();
    rayon::ThreadPoolBuilder::new().num_threads(args.threads as usize).build()?.install(|| {
        println!("{}", karts(&args)?);
        println!("{}", balls(&args)?);
        Ok(())
    })
}

fn karts(args: &Args) -> Result<Table> {
    let mut table = Table::new(["karts", "engine", "µs a frame", "karts on the course", "pairs", "speed-up"]);
    for karts in args.karts.iter().map(|&karts| karts as usize) {
        let race = Recording::new(karts, MOVES / karts, args.seed);
        let mean = |total: f64| figure(total / race.frames.len() as f64);
        let times = best_times(args, KART_ENGINES, &race, |engine| race.replay(engine))?;
        for ((name, set_up), time) in KART_ENGINES.iter().zip(&times) {
            let touching = race.count(&mut *set_up(&race)?);
            let [on_course, pairs] = [touching.karts_on_course, touching.kart_pairs].map(|n| mean(n as f64));
            table.add(&count(karts), [name.to_string(), mean(time * 1e6), on_course, pairs, speed_up(time / times[0])]);
        }
    }
    Ok(table)
}

fn balls(args: &Args) -> Result<Table> {
    let mut table =
        Table::new(["radii a step", "engine", "µs a frame", "contacts", "escaped", "radii moved", "speed-up"]);
    for speed in SPEEDS {
        let balls = Balls::new(args.balls as usize, speed, MOVES / args.balls as usize, args.seed);
        let mean = |total: f64| figure(total / balls.steps as f64);
        let times = best_times(args, BALL_ENGINES, &balls, |engine| balls.fly(engine))?;
        for ((name, set_up), time) in BALL_ENGINES.iter().zip(&times) {
            let flight = balls.count(&mut *set_up(&balls)?);
            let cells = [
                name.to_string(),
                mean(time * 1e6),
                mean(flight.contacts as f64),
                count(flight.escaped),
                figure(flight.radii_a_step),
                speed_up(time / times[0]),
            ];
            table.add(&speed.to_string(), cells);
        }
    }
    Ok(table)
}

/// Each engine's least seconds for `run`, from a fresh start. The engines take turns, so that noise affects all alike.
fn best_times<Scene, Engine: ?Sized>(
    args: &Args,
    entrants: &[Entrant<Scene, Engine>],
    scene: &Scene,
    run: impl Fn(&mut Engine),
) -> Result<Vec<f64>> {
    let mut best = vec![f64::MAX; entrants.len()];
    for _ in 0..args.rounds {
        for ((_, set_up), best) in entrants.iter().zip(&mut best) {
            let turn = Instant::now();
            loop {
                let mut engine = set_up(scene)?;
                let start = ThreadTime::now();
                let (wall_time, ()) = timed(|| run(&mut engine));
                *best = best.min(if args.threads == 1 { start.elapsed() } else { wall_time }.as_secs_f64());
                if args.threads == 1 || turn.elapsed() >= THREADED_TURN {
                    break;
                }
            }
        }
    }
    Ok(best)
}
