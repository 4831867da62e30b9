use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::ensure;
use kcol::{Route, Source};
use kcol_scenes::race::{Race, Track};
use serde_json::json;

use crate::input::OpenArgs;
use crate::map::{Map, Rgb, Symbol};
use crate::output;

const FRAME_AT_60_HZ_US: f64 = 1e6 / 60.0;

/// Race karts round the built-in demo course or a file, and time the collision work
///
/// Karts drive with gravity, steering and collision responses, among shells, bananas, item boxes and moving platforms.
/// They follow the course's route if it has one, and otherwise wander on the road. The same arguments give the same
/// hash on any machine and any number of threads.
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
        let (karts, items, room) = (self.karts as usize, self.items as usize, track.room());
        ensure!(
            karts + items <= room,
            "{}: there is room for {room} karts and items together, not {}; lower --karts or --items",
            self.course_name(),
            karts + items
        );
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0).into()).build()?;
        let mut race = Race::new(track, karts, items, self.seed);
        let mut trails = Trails::new(if self.picture.is_some() { karts } else { 0 });
        pool.install(|| {
            let progress = output::progress("racing", self.frames.into());
            for _ in 0..self.frames {
                race.frame();
                trails.extend(&race);
                progress.inc(1);
            }
        });
        // The figures come first, so that a picture that cannot be saved does not lose them.
        let printed = match self.json {
            true => self.print_json(&race, pool.current_num_threads()),
            false => self.print_text(&race),
        };
        if let Some(path) = &self.picture {
            trails.draw(&source, &race, path)?;
        }
        printed?;
        Ok(ExitCode::SUCCESS)
    }

    fn track(&self) -> anyhow::Result<(Source, Track)> {
        let Some(file) = &self.file else { return Ok((kcol_scenes::demo_course().source(), Track::demo())) };
        let source = self.open.source(file)?;
        let route = match &self.route {
            Some(path) => Some(Route::open(path)?),
            None => source.route().unwrap_or_else(|error| {
                output::warn(format_args!("{error}; the karts will wander instead"));
                None
            }),
        };
        let track = Track::new(&source, route.as_ref());
        if route.is_some() && !track.has_lap() {
            output::warn(format_args!(
                "{}: most of the route is off the road, so the karts will wander; give this course's own with --route",
                file.display()
            ));
        }
        Ok((source, track))
    }

    fn course_name(&self) -> String {
        self.file.as_ref().map_or("the demo course".to_owned(), |file| file.display().to_string())
    }

    /// How many karts would fill a frame, if the cost grew in proportion.
    fn karts_at_60_hz(&self, race: &Race) -> u64 {
        (f64::from(self.karts) * FRAME_AT_60_HZ_US / us_a_frame(race, race.totals().collision()).max(0.01)) as u64
    }

    fn print_json(&self, race: &Race, threads: usize) -> std::io::Result<()> {
        let totals = race.totals();
        let us = |time| us_a_frame(race, time);
        output::json(&json!({
            "karts": self.karts,
            "items": self.items,
            "frames": self.frames,
            "threads": threads,
            "scale": serde_json::Value::from(output::Float(race.track().scale())),
            "us_per_frame": us(totals.collision()),
            "phases": { "meshes": us(totals.meshes), "broad": us(totals.broad), "bodies": us(totals.bodies) },
            "driving_us_per_frame": us(totals.driving),
            "karts_at_60_hz": self.karts_at_60_hz(race),
            "contacts": totals.contacts,
            "pairs": totals.pairs,
            "cache_hit_rate": cache_hit_rate(race),
            "laps": laps(race).map(|laps| laps.map(|laps| (f64::from(laps) * 100.0).round() / 100.0)),
            "respawns": totals.respawns,
            "fell_through": totals.fell_through,
            "hash": format!("{:016x}", totals.hash),
        }))
    }

    fn print_text(&self, race: &Race) -> std::io::Result<()> {
        let (totals, track) = (race.totals(), race.track());
        let us = |time| format!("{:.1} µs a frame", us_a_frame(race, time));
        let count = |all: u64| format!("{all} ({:.1} a frame)", all as f64 / totals.frames as f64);
        let scale =
            if track.scale() == 1.0 { String::new() } else { format!(", karts at scale {:.3e}", track.scale()) };
        let no_laps = if track.has_lap() { "none" } else { "none: with no route, the karts wander" };
        output::fields(&[
            ("course", format!("{}, {} prisms{scale}", self.course_name(), track.mesh().prism_count())),
            ("race", format!("{} karts, {} items, {} frames", self.karts, self.items, self.frames)),
            ("laps", laps(race).map_or(no_laps.to_owned(), |[least, most]| format!("{least:.2} to {most:.2}"))),
            ("collision", us(totals.collision())),
            ("  meshes", us(totals.meshes)),
            ("  broad phase", us(totals.broad)),
            ("  bodies", us(totals.bodies)),
            ("driving", us(totals.driving)),
            ("at 60 Hz", format!("{} karts would fit, at this cost for each", self.karts_at_60_hz(race))),
            ("contacts", count(totals.contacts)),
            ("pairs", count(totals.pairs)),
            ("cache hits", format!("{:.1}%", 100.0 * cache_hit_rate(race))),
            ("respawns", totals.respawns.to_string()),
            ("fell through", totals.fell_through.to_string()),
            ("hash", format!("{:016x}", totals.hash)),
        ])
    }
}

fn us_a_frame(race: &Race, time: Duration) -> f64 {
    (time.as_secs_f64() * 1e8 / race.totals().frames as f64).round() / 100.0
}

fn cache_hit_rate(race: &Race) -> f64 {
    let totals = race.totals();
    (1e4 * totals.cache_hits as f64 / (totals.cache_hits + totals.cache_misses).max(1) as f64).round() / 1e4
}

/// The fewest and the most laps that a kart has driven.
fn laps(race: &Race) -> Option<[f32; 2]> {
    let range = race.laps().map(|laps| [laps; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    range.filter(|_| race.track().has_lap())
}

/// The first karts' paths. Each is in pieces, since a respawn is a jump.
struct Trails(Vec<Vec<Vec<[f32; 3]>>>);

impl Trails {
    const FRAMES: u64 = 18_000;
    const FRAMES_APART: u64 = 3;
    #[rustfmt::skip]
    const COLORS: [Rgb; 12] = [
        [255, 82, 82], [64, 196, 255], [255, 235, 59], [224, 64, 251], [255, 255, 255], [105, 240, 174],
        [255, 145, 0], [124, 140, 255], [255, 128, 171], [24, 255, 255], [198, 255, 0], [255, 204, 128],
    ];

    fn new(karts: usize) -> Self {
        Self(vec![vec![Vec::new()]; karts.min(Self::COLORS.len())])
    }

    fn extend(&mut self, race: &Race) {
        let frame = race.totals().frames;
        for (pieces, (position, has_respawned)) in self.0.iter_mut().zip(race.karts()).filter(|_| frame <= Self::FRAMES)
        {
            match pieces.last_mut() {
                _ if has_respawned => pieces.push(vec![position]),
                Some(piece) if frame.is_multiple_of(Self::FRAMES_APART) => piece.push(position),
                _ => {}
            }
        }
    }

    fn draw(self, source: &Source, race: &Race, path: &Path) -> anyhow::Result<()> {
        const ITEM: Rgb = [255, 235, 59];
        const PLATFORM: Rgb = [255, 255, 255];
        let mut map = Map::new(source, race.track().mesh(), Map::SIZE);
        for (pieces, color) in self.0.into_iter().zip(Self::COLORS) {
            pieces.into_iter().for_each(|piece| map.trail(piece, color));
        }
        race.items().for_each(|position| map.marker(position, Symbol::Cross, ITEM));
        race.platforms().for_each(|position| map.marker(position, Symbol::Ring, PLATFORM));
        for ((position, _), color) in race.karts().zip(Self::COLORS) {
            map.marker(position, Symbol::Patch, color);
        }
        map.key(Symbol::Patch, Self::COLORS[0], "kart, with its trail");
        map.key(Symbol::Cross, ITEM, "item");
        map.key(Symbol::Ring, PLATFORM, "moving platform");
        map.save(path)
    }
}
