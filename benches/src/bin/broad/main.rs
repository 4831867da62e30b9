//! The broad phase beside parry's AABB tree and a plain sweep and prune along Z, as a Markdown table.
//!
//! In a frame, every moving box is moved and all pairs are found. The figures are nanoseconds for each box in a frame.
//! The count of pairs is that of the third frame, which must be the same for every engine.

mod engines;
mod scene;

use std::hint::black_box;
use std::time::Duration;

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;
use engines::{Engine, Kcol, Parry, SweepAndPrune};
use kcol_benches::table::{Table, count, figure, speed_up};
use scene::{Layout, Scene, Variation};

/// After three frames to warm up, each engine runs frames until they have taken this long.
const MEASUREMENT_TIME: Duration = Duration::from_millis(200);

const LAYOUTS: [(&str, Layout); 3] =
    [("square", Layout::Square), ("strip along X", Layout::StripX), ("strip along Z", Layout::StripZ)];

/// Scenes in which sweep and prune and a tree perform very differently.
const HARD_SCENES: [(&str, Layout, Variation); 7] = [
    ("spread through a cube", Layout::Cube, Variation::None),
    ("a tower along Y", Layout::Tower, Variation::None),
    ("one box covers the square", Layout::Square, Variation::HugeBox),
    ("every box teleports", Layout::Square, Variation::Teleport),
    ("1 in 100 is 10 to 50 times as wide", Layout::Square, Variation::MixedSizes),
    ("1 in 100 moves", Layout::Square, Variation::OneMovesIn(100)),
    ("1 in 5,000 moves", Layout::Square, Variation::OneMovesIn(5_000)),
];

fn main() -> Result<()> {
    let mut table =
        Table::new(["scene", "boxes", "pairs", "kcol", "parry, fat", "parry, tight", "one axis", "speed-up"]);
    for (name, layout) in LAYOUTS {
        for boxes in [500, 5_000, 50_000] {
            compare(&mut table, name, &Scene::new(layout, boxes, Variation::None))?;
        }
    }
    for (name, layout, variation) in HARD_SCENES {
        compare(&mut table, name, &Scene::new(layout, 20_000, variation))?;
    }
    println!("{table}");
    Ok(())
}

fn compare(table: &mut Table, name: &str, scene: &Scene) -> Result<()> {
    let timings @ [(kcol, pairs), (fat, _), (tight, _), _] = [
        time(Kcol::new(scene), scene),
        time(Parry::new(scene, 0.125), scene),
        time(Parry::new(scene, 0.0), scene),
        time(SweepAndPrune::new(scene), scene),
    ];
    ensure!(timings.iter().all(|&(_, found)| found == pairs), "{name}: the engines find different pairs: {timings:?}");
    let counts = [scene.boxes.len(), pairs].map(count);
    table.add(
        name,
        counts.into_iter().chain(timings.map(|(ns, _)| figure(ns))).chain([speed_up(fat.min(tight) / kcol)]),
    );
    Ok(())
}

/// The nanoseconds for each box in a frame, and the pairs in the third frame.
fn time(mut engine: impl Engine, start: &Scene) -> (f64, usize) {
    let mut scene = start.clone();
    let mut frame = || {
        scene.advance();
        let began = ThreadTime::now();
        (black_box(engine.frame(&scene)), began.elapsed())
    };
    let [.., (pairs, _)] = [frame(), frame(), frame()];
    let mut total = Duration::ZERO;
    let mut frames = 0;
    while total < MEASUREMENT_TIME {
        total += frame().1;
        frames += 1;
    }
    (total.as_secs_f64() * 1e9 / (frames * start.boxes.len()) as f64, pairs)
}
