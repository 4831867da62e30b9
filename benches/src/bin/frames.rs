//! A whole frame of many karts, beside rapier's collision pipeline.

use std::time::Duration;

use anyhow::{Context, Result};
use clap::Parser;
use kcol_benches::frames::{KcolWorld, Recording, Touching};
use kcol_benches::peers::RapierPipeline;
use kcol_benches::table::{Table, count, figure, speed_up};

/// Each race is recorded for about this many moves of a kart.
const KART_FRAMES: usize = 60_000;

/// Replay a race's poses to kcol's world and to rapier's collision pipeline, and print a Markdown table
///
/// The sides take turns on one thread. kcol's step finds the contacts and resolves them, and rapier only finds them.
/// In brackets are the karts that touch the course and the pairs of karts that touch, in an average frame.
#[derive(Parser)]
struct Args {
    /// The karts in each race
    #[arg(long, value_name = "N,N", value_delimiter = ',', default_value = "12,100,1000,10000")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=20_000))]
    karts: Vec<u32>,
    /// Chooses the karts' speeds
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The replays that each side makes, of which the best counts
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut table = Table::new(["karts", "kcol, µs a frame", "rapier, µs a frame", "speed-up"]);
    for karts in args.karts.iter().map(|&karts| karts as usize) {
        let recording = Recording::new(karts, KART_FRAMES / karts, args.seed);
        let mut ours = Vec::new();
        let mut theirs = Vec::new();
        for _ in 0..args.rounds {
            ours.push(recording.replay(&mut KcolWorld::new(&recording)));
            theirs.push(recording.replay(&mut RapierPipeline::new(&recording)?));
        }
        let best = |replays: Vec<(Duration, Touching)>| replays.into_iter().min_by_key(|&(time, _)| time);
        let (ours, theirs) = best(ours).zip(best(theirs)).context("there is no round")?;
        let frames = recording.frames.len() as f64;
        let cell = |(time, touching): (Duration, Touching)| {
            let [on_course, pairs] = [touching.karts_on_course, touching.kart_pairs].map(|n| figure(n as f64 / frames));
            format!("{} ({on_course}; {pairs})", figure(time.as_secs_f64() * 1e6 / frames))
        };
        table.add(&count(karts), [cell(ours), cell(theirs), speed_up(theirs.0.div_duration_f64(ours.0))]);
    }
    println!("{table}");
    Ok(())
}
