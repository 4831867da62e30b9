//! What each part of kcol contributes.

use anyhow::Result;
use clap::Parser;
use kcol::reference::{self, InstructionSet};
use kcol::{AnyMesh, Batch, Mesh, Sphere};
use kcol_benches::passes::{batch, centers, each_kart, each_sphere, kart_by_kart};
use kcol_benches::table::{Table, figure, ratio};
use kcol_benches::{Course, CourseArgs, Game, Queries, Side, time_interleaved};
use kcol_scenes::workload::KART_SPHERES;

/// A loop over every prism gets only enough spheres for about this many tests.
const EVERY_PRISM_TESTS: usize = 5_000_000;

/// Add kcol's techniques one at a time, and print Markdown tables of what each gains
///
/// Each line's gain is over the line above it. The loops over every prism get an even sample of the spheres, so their
/// contacts differ a little. SSE has no fused multiply-add, which kcol then has to emulate.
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

    fn step(mut self, name: &str, spheres: &[Sphere], pass: impl FnMut() -> usize + 'a) -> Self {
        self.steps.push(Side::new(name, spheres.len(), pass));
        self
    }

    fn print(mut self, rounds: u32) {
        let mut table = Table::new([self.name.as_str(), "ns a sphere", "gain", "contacts a sphere"]);
        let mut last_ns = None;
        for timing in time_interleaved(&mut self.steps, rounds) {
            let gain = last_ns.replace(timing.ns).map(|last| ratio(last / timing.ns)).unwrap_or_default();
            table.add(&timing.side, [figure(timing.ns), gain, format!("{:.3}", timing.found_per_query())]);
        }
        println!("{table}");
    }
}

fn main() -> Result<()> {
    let Args { courses } = Args::parse();
    for course @ Course { mesh, queries, game, .. } in &courses.open()? {
        println!("{}\n", course.heading());
        let stride = (queries.scattered.len() * mesh.prism_count()).div_ceil(EVERY_PRISM_TESTS);
        let sample: Vec<_> = queries.scattered.iter().copied().step_by(stride).collect();
        let game_ablations = game.iter().flat_map(|game| game_rules(game, queries, &sample));
        default_rules(mesh, queries, &sample).into_iter().chain(game_ablations).for_each(|it| it.print(courses.rounds));

        print_instruction_sets("default", queries, courses.rounds, |set| set.mesh(mesh.clone()));
        if let Some(game) = game {
            print_instruction_sets("game", queries, courses.rounds, |set| set.game_mesh(game.mesh.clone()));
        }
    }
    Ok(())
}

fn default_rules<'a>(mesh: &'a Mesh, queries: &'a Queries, sample: &'a [Sphere]) -> [Ablation<'a>; 2] {
    let Queries { scattered, karts, .. } = queries;
    let previous = centers(sample);
    let every_prism = move || reference::contacts(mesh, Batch::moving(sample, &previous)).iter().map(Vec::len).sum();
    let uncached = kart_by_kart(karts, |_, _, kart, contacts| mesh.batch(kart.groups_of(KART_SPHERES), contacts));
    [
        Ablation::new("default rules, scattered")
            .step("every prism, scalar", sample, every_prism)
            .step("the tree, one sphere a call", scattered, each_sphere(mesh, scattered))
            .step("one batch", scattered, batch(mesh, scattered, 1)),
        Ablation::new("default rules, karts")
            .step("the tree, one sphere a call", karts, each_sphere(mesh, karts))
            .step("one kart a call", karts, kart_by_kart(karts, |_, _, kart, contacts| mesh.batch(kart, contacts)))
            .step("one look-up a kart", karts, uncached)
            .step("a cache kept between frames", karts, each_kart(mesh, karts))
            .step("one batch of karts, no cache", karts, batch(mesh, karts, KART_SPHERES)),
    ]
}

fn game_rules<'a>(Game { mesh, original }: &'a Game, queries: &'a Queries, sample: &'a [Sphere]) -> [Ablation<'a>; 2] {
    let Queries { scattered, karts, .. } = queries;
    [
        Ablation::new("game rules, scattered")
            .step("every prism, scalar", sample, || original.every_prism(sample))
            .step("the octree, scalar (KCol)", scattered, || original.scattered(scattered))
            .step("SIMD, one sphere a call", scattered, each_sphere(mesh, scattered))
            .step("one batch", scattered, batch(mesh, scattered, 1)),
        Ablation::new("game rules, karts")
            .step("the octree, scalar", karts, || original.scattered(karts))
            .step("the prism cache, scalar (KCol)", karts, || original.karts(karts))
            .step("SIMD, one kart a call", karts, each_kart(mesh, karts))
            .step("one batch of karts", karts, batch(mesh, karts, KART_SPHERES)),
    ]
}

/// Times both kinds of batch on each instruction set, from the oldest.
fn print_instruction_sets<M: AnyMesh>(rules: &str, queries: &Queries, rounds: u32, on: impl Fn(InstructionSet) -> M) {
    let meshes: Vec<_> = InstructionSet::all().into_iter().rev().map(|set| (set.name, on(set))).collect();
    for (work, spheres, group) in [("scattered", &queries.scattered, 1), ("karts", &queries.karts, KART_SPHERES)] {
        let mut ablation = Ablation::new(format!("{rules} rules, {work}: one batch on"));
        for (set, mesh) in &meshes {
            ablation = ablation.step(set, spheres, batch(mesh, spheres, group));
        }
        ablation.print(rounds);
    }
}
