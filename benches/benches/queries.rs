//! Spheres, rays and sweeps beside the peers, on the demo, and on both real courses where the samples are present.
//!
//! These are the rows of the `compare` command. One iteration is one pass over a row's queries, and each benchmark's
//! name ends with the contacts or hits that it finds. To run a part, name it: `cargo bench --bench queries -- casts`.

use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use kcol_benches::{Course, QueryCounts, Row, Side, ensure_agreement};

fn queries(criterion: &mut Criterion) {
    let real = kcol_testkit::samples().map(|folder| kcol_testkit::REAL_COURSES.map(|course| folder.join(course)));
    let real = real.into_iter().flatten().map(|path| Course::open(&path, QueryCounts::STANDARD, 1));
    for course in [Course::demo(QueryCounts::STANDARD, 1)].into_iter().chain(real) {
        let course = course.expect("the standard courses open");
        course.rows().into_iter().for_each(|row| compare(criterion, &course.name, row));
    }
}

fn compare(criterion: &mut Criterion, course: &str, mut row: Row<'_>) {
    let result = row.time(1);
    let unit = row.family.counted();
    let mut group = criterion.benchmark_group(format!("{}/{course}/{}", row.family.heading(), row.name));
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(result.kcol.queries as u64));
    for (Side { name, method, pass, .. }, timing) in row.sides.iter_mut().zip(result.timings()) {
        let name = method.map_or(name.clone(), |method| format!("{name}, {method}"));
        let id = BenchmarkId::new(name, format!("{} {unit}", timing.found));
        group.bench_function(id, |bencher| bencher.iter(&mut *pass));
    }
    ensure_agreement(&[(course, vec![result])]).unwrap();
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .nresamples(2_000)
        .warm_up_time(Duration::from_millis(50))
        .measurement_time(Duration::from_secs(1));
    targets = queries
}
criterion_main!(benches);
