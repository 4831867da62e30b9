//! A bot walks, runs and jumps on kcol's character controller, and on its peers'.

mod bot;
mod controllers;
mod faults;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use bot::{Bot, Controller};
use clap::Parser;
use controllers::Kcol;
use faults::Fault;
use kcol::Mesh;
use kcol_benches::table::{Table, count, figure, ratio};
use kcol_benches::{Side, time_interleaved};

/// Play levels with a seeded bot, and print each controller's time and faults as a Markdown table
///
/// A level is in metres, with y up. Build with `--features box3d,rapier` to add their controllers. A fault
/// is counted once for each frame that has it. The exit status is 1 if kcol has any.
#[derive(Parser)]
struct Args {
    /// The levels
    #[arg(value_name = "LEVEL", required = true)]
    paths: Vec<PathBuf>,
    /// The frames to play on each
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    frames: u32,
    /// The seed of the bot's inputs
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The passes that each side makes, of which the best counts
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let header =
        ["level", "controller", "µs a frame", "time", "grounded", "tunnelling", "sticking", "trembling", "lost ground"];
    let mut table = Table::new(header);
    let mut own_faults = Vec::new();
    for path in &args.paths {
        let level = Mesh::open(path)?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let bot = Bot::new(&level, args.frames as usize, args.seed).with_context(|| {
            format!("{} has no floor with room for the bot; give a level in metres", path.display())
        })?;
        let players = [
            judge("kcol", &level, &bot, Kcol::new(&level)),
            #[cfg(feature = "box3d")]
            judge("Box3D", &level, &bot, controllers::Box3d::new(&level)),
            #[cfg(feature = "rapier")]
            judge("rapier", &level, &bot, controllers::Rapier::new(&level)?),
        ];
        let (mut sides, faults): (Vec<_>, Vec<_>) = players.into_iter().unzip();
        let timings = time_interleaved(&mut sides, args.rounds);
        for (timing, faults) in timings.iter().zip(&faults) {
            let times = [
                timing.side.clone(),
                figure(timing.ns / 1000.0),
                ratio(timing.ns / timings[0].ns),
                count(timing.found),
            ];
            let counts = Fault::ALL.map(|kind| count(faults.iter().filter(|(fault, _)| *fault == kind).count()));
            table.add(&name, times.into_iter().chain(counts));
        }
        own_faults
            .extend(faults[0].iter().take(10).map(|(fault, frame)| format!("\n  {name}: {fault:?} in {frame:?}")));
    }
    print!("{table}");
    ensure!(own_faults.is_empty(), "kcol has faults, such as:{}", own_faults.concat());
    Ok(())
}

/// Plays once to find a controller's faults. The side that plays again counts the frames on the ground.
fn judge<'a>(
    name: &str,
    level: &Mesh,
    bot: &'a Bot,
    mut controller: impl Controller + 'a,
) -> (Side<'a>, Vec<(Fault, bot::Frame)>) {
    let mut frames = Vec::new();
    bot.play(&mut controller, &mut frames);
    let faults = faults::find(level, &frames, &mut controller)
        .into_iter()
        .map(|(fault, index)| (fault, frames[index]))
        .collect();
    let side = Side::new(name, frames.len(), move || {
        bot.play(&mut controller, &mut frames);
        frames.iter().filter(|frame| frame.is_grounded).count()
    });
    (side, faults)
}
