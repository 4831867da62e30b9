//! Rays in a world of many bodies or objects, beside the same rays against its course alone.

use std::hint::black_box;
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::Parser;
use kcol::world::{Body, Object, Shape, World};
use kcol::{Cast, Mesh, Scene, Sphere};
use kcol_benches::table::{Table, count, figure, ratio};
use kcol_benches::{Course, CourseArgs, Segment, Side, time_interleaved};
use kcol_scenes::workload::Workloads;

/// A batch of this many stays on one thread.
const BATCH_LEN: usize = 960;

/// Time rays in worlds of many sizes, and print a Markdown table
///
/// A cell gives the nanoseconds for one ray, and how many times the course's own that is. Bodies and objects lie on
/// random floors.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    courses: CourseArgs,
}

#[derive(Clone, Copy)]
enum Thing {
    Ball,
    Crate,
}

const ROWS: [(&str, Thing, usize); 6] = [
    ("balls", Thing::Ball, 0),
    ("balls", Thing::Ball, 60),
    ("balls", Thing::Ball, 1000),
    ("balls", Thing::Ball, 10_000),
    ("crates", Thing::Crate, 1000),
    ("crates", Thing::Crate, 10_000),
];

fn main() -> Result<()> {
    let Args { courses } = Args::parse();
    for Course { name, mesh, queries, .. } in courses.open()? {
        let mesh = Arc::new(mesh);
        let casts = |segments: &[Segment]| segments.iter().map(Segment::cast).collect::<Vec<_>>();
        let [long, downward] = [casts(&queries.long_rays), casts(&queries.downward_rays)];
        let mut table =
            Table::new([&name, "hits", "one long ray", "long rays", "downward rays", "a copy and its first ray, µs"]);
        for (things, thing, size) in ROWS {
            let spheres = Workloads::new(&mesh, courses.seed + 1).context("there is no floor")?.scattered(size).spheres;
            let world = world_of(&mesh, thing, &spheres)?;
            let mut copy = world.clone();
            let mut sides = [
                one_by_one(&world, &long),
                one_by_one(&*mesh, &long),
                in_batches(&world, &long),
                in_batches(&*mesh, &long),
                in_batches(&world, &downward),
                in_batches(&*mesh, &downward),
                Side::new("first", 1, || {
                    copy.clone_from(&world);
                    usize::from(copy.cast(long[0]).is_some())
                }),
            ];
            let timings = time_interleaved(&mut sides, courses.rounds);
            let (pairs, first) = timings.as_chunks();
            let cells = pairs.iter().map(|[own, alone]| format!("{}, {}", figure(own.ns), ratio(own.ns / alone.ns)));
            let cells = [count(timings[0].found)].into_iter().chain(cells).chain([figure(first[0].ns / 1e3)]);
            table.add(&format!("{} {things}", count(size)), cells);
        }
        println!("{table}");
    }
    Ok(())
}

/// A world with a ball or a turned cube in the place of each sphere.
fn world_of(course: &Arc<Mesh>, thing: Thing, spheres: &[Sphere]) -> Result<World> {
    let mut world = World::new(Arc::clone(course));
    let cube = Arc::new(Mesh::cuboid([1.5; 3])?);
    for (&Sphere { center, radius }, turn) in spheres.iter().zip(0u16..) {
        match thing {
            Thing::Ball => _ = world.add_body(Body::new(&Shape::ball(radius)?, center)),
            Thing::Crate => {
                let mut object = Object::new(Arc::clone(&cube), center);
                object.rotation = glam::Quat::from_rotation_y(turn.into()).to_array();
                object.scale = radius;
                world.add_object(object);
            }
        }
    }
    Ok(world)
}

fn one_by_one<'a>(scene: &'a impl Scene, casts: &'a [Cast]) -> Side<'a> {
    Side::new("one by one", casts.len(), || casts.iter().filter(|&&cast| black_box(scene.cast(cast)).is_some()).count())
}

fn in_batches<'a, S: Scene<Part: 'a> + Sync>(scene: &'a S, casts: &'a [Cast]) -> Side<'a> {
    let mut hits = Vec::new();
    Side::new("in batches", casts.len(), move || {
        let hits_of = |batch| {
            scene.cast_batch(batch, &mut hits);
            black_box(&hits).iter().flatten().count()
        };
        casts.chunks(BATCH_LEN).map(hits_of).sum()
    })
}
