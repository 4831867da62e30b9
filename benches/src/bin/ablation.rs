//! What each part of kcol contributes.

use anyhow::Result;
use clap::Parser;
use kcol::Mesh;
use kcol::reference::{self, InstructionSet};
use kcol_benches::table::{Table, figure, ratio};
use kcol_benches::{Course, CourseArgs, Game, Queries, Side, time_interleaved};
use kcol_scenes::workload::calls::{batch, each_kart, each_sphere, each_uncached_kart};
use kcol_scenes::workload::{KART_SPHERES, Moves};

/// A loop over every prism gets only enough spheres for about this many tests.
const EVERY_PRISM_TESTS: usize = 5_000_000;

/// Add kcol's techniques one at a time, and print a Markdown table of what each gains
///
/// Each line's gain is over the line above it. The loops over every prism get an even sample of the spheres, so their
/// contacts differ a little.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    courses: CourseArgs,
}

/// Ways to do the same work, each with one more technique than the last.
struct Ablation<'a> {
    name: String,
    steps: Vec<Side<'a>>,
}

impl<'a> Ablation<'a> {
    fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), steps: Vec::new() }
    }

    fn step(mut self, name: &str, moves: &Moves, pass: impl FnMut() -> usize + 'a) -> Self {
        self.steps.push(Side::new(name, moves.count(), pass));
        self
    }

    fn add_to(mut self, table: &mut Table, rounds: u32) {
        table.add(&format!("**{}**", self.name), <[String; 3]>::default());
        let mut last_ns = None;
        for timing in time_interleaved(&mut self.steps, rounds) {
            let gain = last_ns.replace(timing.ns).map(|last| ratio(last / timing.ns)).unwrap_or_default();
            table.add(&timing.side, [figure(timing.ns), gain, format!("{:.3}", timing.found_per_query())]);
        }
    }
}

fn main() -> Result<()> {
    let Args { courses } = Args::parse();
    for Course { name, mesh, queries, game, .. } in &courses.open()? {
        let stride = (queries.scattered.count() * mesh.prism_count()).div_ceil(EVERY_PRISM_TESTS);
        // A stride that shares no factor with a kart's 20 spheres samples each of them.
        let stride = stride.next_multiple_of(KART_SPHERES) + 1;
        let sample = |moves: &Moves| Moves::at_rest(moves.spheres.iter().copied().step_by(stride).collect());
        let [scattered_sample, kart_sample] = [&queries.scattered, &queries.karts].map(sample);
        let meshes: Vec<_> =
            InstructionSet::all().into_iter().rev().map(|set| (set.name, set.mesh(mesh.clone()))).collect();

        let mut ablations = Vec::from(default_rules(mesh, queries, &scattered_sample));
        ablations.extend(game.iter().map(|game| game_rules(game, queries, &kart_sample)));
        ablations.push(instruction_sets(&meshes, &queries.karts));
        let mut table = Table::new(["technique", "ns a sphere", "gain", "contacts a sphere"]);
        ablations.into_iter().for_each(|ablation| ablation.add_to(&mut table, courses.rounds));
        println!("{name}\n\n{table}");
    }
    Ok(())
}

fn default_rules<'a>(mesh: &'a Mesh, queries: &'a Queries, sample: &'a Moves) -> [Ablation<'a>; 2] {
    let Queries { scattered, karts, .. } = queries;
    let every_prism = move || reference::contacts(mesh, sample.batch()).iter().map(Vec::len).sum();
    [
        Ablation::new("default rules, scattered")
            .step("every prism, scalar", sample, every_prism)
            .step("the grid and SIMD, one sphere a call", scattered, each_sphere(mesh, scattered))
            .step("one batch", scattered, batch(mesh, scattered, 1)),
        Ablation::new("default rules, karts")
            .step("one sphere a call", karts, each_sphere(mesh, karts))
            .step("a batch of one kart a call", karts, each_uncached_kart(mesh, karts, KART_SPHERES))
            .step("`group`, one kart a call", karts, each_kart(mesh, karts, KART_SPHERES))
            .step("one batch of karts", karts, batch(mesh, karts, KART_SPHERES)),
    ]
}

fn game_rules<'a>(game: &'a Game, queries: &'a Queries, sample: &'a Moves) -> Ablation<'a> {
    let Game { mesh, original, .. } = game;
    let karts = &queries.karts;
    Ablation::new("game rules, karts")
        .step("every prism, scalar", sample, || original.every_prism(sample))
        .step("the octree, scalar", karts, || original.scattered(karts))
        .step("the prism cache, scalar (KCol)", karts, || original.karts(karts))
        .step("the grid and SIMD, one kart a call", karts, each_uncached_kart(mesh, karts, KART_SPHERES))
        .step("one batch of karts", karts, batch(mesh, karts, KART_SPHERES))
}

fn instruction_sets<'a>(meshes: &'a [(&str, Mesh)], karts: &'a Moves) -> Ablation<'a> {
    let ablation = Ablation::new("default rules, one kart a call");
    meshes
        .iter()
        .fold(ablation, |ablation, (set, mesh)| ablation.step(set, karts, each_kart(mesh, karts, KART_SPHERES)))
}
