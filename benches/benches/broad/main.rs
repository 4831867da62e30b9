//! The broad phase beside parry's AABB tree and a plain sweep and prune along Z.
//!
//! One iteration is one frame: every moving box is moved, and all pairs are found. Each benchmark's name ends with
//! the count of pairs in its third frame, which must be the same for every engine.

mod engines;
mod scene;

use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use engines::{Engine, Kcol, Parry, SweepAndPrune};
use scene::{Layout, Scene, Variation};

type Constructor = fn(&Scene) -> Box<dyn Engine>;

const ENGINES: [(&str, Constructor); 4] = [
    ("kcol", |scene| Box::new(Kcol::new(scene))),
    ("parry-fat", |scene| Box::new(Parry::new(scene, 0.125))),
    ("parry-tight", |scene| Box::new(Parry::new(scene, 0.0))),
    ("sweep", |scene| Box::new(SweepAndPrune::new(scene))),
];

fn layouts(criterion: &mut Criterion) {
    for layout in [Layout::Square, Layout::StripX, Layout::StripZ] {
        for count in [500, 5_000, 50_000] {
            compare(criterion, &format!("layout/{layout:?}/{count}"), &Scene::new(layout, count, Variation::None));
        }
    }
}

/// Scenes in which sweep and prune and a tree perform very differently.
fn hard_scenes(criterion: &mut Criterion) {
    for layout in [Layout::Cube, Layout::Tower] {
        compare(criterion, &format!("hard/{layout:?}"), &Scene::new(layout, 20_000, Variation::None));
    }
    let variations = [
        Variation::HugeBox,
        Variation::Teleport,
        Variation::MixedSizes,
        Variation::OneMovesIn(100),
        Variation::OneMovesIn(5_000),
    ];
    for variation in variations {
        compare(criterion, &format!("hard/{variation:?}"), &Scene::new(Layout::Square, 20_000, variation));
    }
}

fn compare(criterion: &mut Criterion, name: &str, start: &Scene) {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(start.boxes.len() as u64));
    let mut agreed = None;
    for (engine_name, make) in ENGINES {
        let mut scene = start.clone();
        let mut engine = make(start);
        let mut frame = || {
            scene.advance();
            let began = Instant::now();
            (std::hint::black_box(engine.frame(&scene)), began.elapsed())
        };
        let [.., (pairs, _)] = [frame(), frame(), frame()];
        assert_eq!(pairs, *agreed.get_or_insert(pairs), "{engine_name} finds other pairs in {name}");
        group.bench_function(BenchmarkId::new(engine_name, format!("{pairs} pairs")), |bencher| {
            bencher.iter_custom(|frames| (0..frames).map(|_| frame().1).sum());
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .nresamples(2_000)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(400));
    targets = layouts, hard_scenes
}
criterion_main!(benches);
