mod times;
mod trails;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::ensure;
use kcol::Source;
use kcol::author::{Kmp, Output};
use kcol_scenes::race::{Race, Track};
use serde_json::json;
use times::PhaseTimes;
use trails::Trails;

use crate::input::OpenArgs;
use crate::output;

const FRAME_AT_60_HZ_US: f64 = 1e6 / 60.0;

/// Race karts round the built-in demo course or a file, and time the collision work
///
/// Karts drive with gravity, steering and collision responses, among shells, bananas, item boxes and moving platforms.
/// They follow the course's route if it has one, and otherwise wander on the road. If they do not fit, they race on
/// copies of it. The same arguments give the same hash on any machine and any number of threads.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  kcol race --picture race.png\n  kcol race track.szs\n  \
                        kcol race --karts 10000 --frames 600 --json")]
pub struct Args {
    /// A KCL, an archive, an OBJ or a glTF [default: the demo course]
    file: Option<PathBuf>,
    /// A KMP with the route to follow [default: the one in FILE's archive, or of the same name beside it]
    #[arg(long, value_name = "F.kmp", requires = "file")]
    route: Option<PathBuf>,
    /// How many karts, of 20 spheres each
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    karts: u32,
    /// How many items, of one sphere each
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    items: u32,
    /// How many frames to run, at 60 to a second of racing
    #[arg(long, value_name = "N", default_value_t = 3600, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// The most threads to use; a small race uses one [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Chooses the karts' speeds and the items' places
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Draw the course from above, with the trails of the first 12 karts over the first 18,000 frames
    #[arg(long, value_name = "OUT.png")]
    picture: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    open: OpenArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (source, track) = self.track()?;
        let picture = self.picture_output(&source)?;
        let karts = self.karts as usize;
        let items = self.items as usize;
        let capacity = track.capacity();
        ensure!(
            karts + items <= capacity,
            "{}: there is room for {capacity} karts and items together, not {}; lower --karts or --items",
            self.course_name(),
            karts + items
        );
        let pool = crate::threads::pool(self.threads.unwrap_or(0).into())?;
        let mut race = Race::new(track, karts, items, self.seed);
        let mut trails = Trails::new(if self.picture.is_some() { karts } else { 0 });
        let mut times = PhaseTimes::default();
        pool.install(|| {
            let progress = output::progress("racing", self.frames.into());
            for _ in 0..self.frames {
                times.time_frame(&mut race);
                trails.extend(&race);
                progress.inc(1);
            }
        });
        // The figures come first, so that a picture that cannot be saved does not lose them.
        let printed = match self.json {
            true => self.print_json(&race, &times, pool.current_num_threads()),
            false => self.print_text(&race, &times),
        };
        if let Some(picture) = picture {
            picture.write(&trails.into_png(&source, &race))?;
        }
        printed?;
        Ok(ExitCode::SUCCESS)
    }

    fn picture_output(&self, source: &Source) -> kcol::Result<Option<Output>> {
        let inputs = [source.files(), self.route.as_slice()].concat();
        self.picture.as_deref().map(|path| output::picture(path, &inputs)).transpose()
    }

    fn track(&self) -> anyhow::Result<(Source, Track)> {
        let Some(file) = &self.file else { return Ok((kcol_scenes::demo_course().source(), Track::demo())) };
        let source = self.open.source(file)?;
        let route = match &self.route {
            Some(path) => Some(Kmp::open(path)?),
            None => source.kmp().unwrap_or_else(|error| {
                output::warn(format_args!("{error}; the karts will wander instead"));
                None
            }),
        };
        let track = Track::new(&source, route.as_ref());
        if route.is_some() && !track.has_lap() {
            output::warn(format_args!(
                "{}: the route is missing or mostly off the road, so the karts will wander; give this course's own with --route",
                kcol::printable(file)
            ));
        }
        Ok((source, track))
    }

    fn course_name(&self) -> String {
        self.file.as_ref().map_or("the demo course".to_owned(), |file| kcol::printable(file))
    }

    /// How many karts would fill a frame, if the cost grew in proportion.
    fn karts_at_60_hz(&self, race: &Race, times: &PhaseTimes) -> u64 {
        (f64::from(self.karts) * FRAME_AT_60_HZ_US / us_per_frame(race, times.collision()).max(0.01)) as u64
    }

    fn print_json(&self, race: &Race, times: &PhaseTimes, threads: usize) -> std::io::Result<()> {
        let totals = race.totals();
        let us = |time| us_per_frame(race, time);
        output::json(&json!({
            "karts": self.karts,
            "items": self.items,
            "frames": self.frames,
            "threads": threads,
            "copies": race.copies(),
            // Widening the float itself would print 0.1 as 0.10000000149011612.
            "scale": race.track().scale().to_string().parse::<f64>().ok(),
            "us_per_frame": us(times.collision()),
            "worst_us": in_us(times.worst),
            "phases": { "meshes": us(times.meshes), "broad": us(times.broad), "bodies": us(times.bodies) },
            "driving_us_per_frame": us(times.driving),
            "karts_at_60_hz": self.karts_at_60_hz(race, times),
            "contacts": totals.contacts,
            "pairs": totals.pairs,
            "proved_rate": proved_rate(race),
            "laps": laps(race).map(|laps| laps.map(|laps| (f64::from(laps) * 100.0).round() / 100.0)),
            "respawns": totals.respawns,
            "fell_through": totals.fell_through,
            "hash": format!("{:016x}", totals.hash),
        }))
    }

    fn print_text(&self, race: &Race, times: &PhaseTimes) -> std::io::Result<()> {
        let totals = race.totals();
        let track = race.track();
        let us = |time| format!("{:.1} µs a frame", us_per_frame(race, time));
        let count = |all: u64| format!("{all} ({:.1} a frame)", all as f64 / totals.frames as f64);
        let scale =
            if track.scale() == 1.0 { String::new() } else { format!(", karts at scale {:.3e}", track.scale()) };
        let copies = if race.copies() == 1 { String::new() } else { format!("{} copies of ", race.copies()) };
        let no_laps = if track.has_lap() { "none" } else { "none: with no route, the karts wander" };
        output::fields(&[
            ("course", format!("{copies}{}, {} prisms{scale}", self.course_name(), track.mesh().prism_count())),
            ("race", format!("{} karts, {} items, {} frames", self.karts, self.items, self.frames)),
            ("laps", laps(race).map_or(no_laps.to_owned(), |[min, max]| format!("{min:.2} to {max:.2}"))),
            ("collision", us(times.collision())),
            ("  meshes", us(times.meshes)),
            ("  broad phase", us(times.broad)),
            ("  bodies", us(times.bodies)),
            ("worst frame", format!("{:.1} µs", in_us(times.worst))),
            ("driving", us(times.driving)),
            ("at 60 Hz", format!("{} karts would fit, at this cost for each", self.karts_at_60_hz(race, times))),
            ("contacts", count(totals.contacts)),
            ("pairs", count(totals.pairs)),
            ("proved", format!("{:.1}% of the moves", 100.0 * proved_rate(race))),
            ("respawns", totals.respawns.to_string()),
            ("fell through", totals.fell_through.to_string()),
            ("hash", format!("{:016x}", totals.hash)),
        ])
    }
}

fn us_per_frame(race: &Race, time: Duration) -> f64 {
    in_us(time.div_f64(race.totals().frames as f64))
}

fn in_us(time: Duration) -> f64 {
    (time.as_secs_f64() * 1e8).round() / 100.0
}

fn proved_rate(race: &Race) -> f64 {
    let totals = race.totals();
    (1e4 * totals.proved_moves as f64 / totals.moves.max(1) as f64).round() / 1e4
}

/// The fewest and the most laps that a kart has driven.
fn laps(race: &Race) -> Option<[f32; 2]> {
    let range = race.laps().map(|laps| [laps; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    range.filter(|_| race.track().has_lap())
}
