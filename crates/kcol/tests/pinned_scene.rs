//! A short script of casts, a character and a world, which the tests of Python and JavaScript repeat to the bit.
//!
//! `data/pinned-scene.tsv` holds its answers. Each line has a name, a tab, and the shortest decimals of some `f32`s, of
//! which a miss has none. With `KCOL_PIN=1`, this test rewrites that file.

use std::{env, fs};

use kcol::world::{Body, Event, Object, Shape, Targets, World};
use kcol::{Capsule, Cast, Character, Filter, Hit, Mesh, Sphere};

/// A floor, and a ramp that rises along +x.
const COURSE: [[[f32; 3]; 3]; 4] = [
    [[-9.0, 0.0, -9.0], [-9.0, 0.0, 9.0], [9.0, 0.0, 9.0]],
    [[-9.0, 0.0, -9.0], [9.0, 0.0, 9.0], [9.0, 0.0, -9.0]],
    [[2.0, 0.0, -3.0], [2.0, 0.0, 3.0], [8.0, 2.0, 3.0]],
    [[2.0, 0.0, -3.0], [8.0, 2.0, 3.0], [8.0, 2.0, -3.0]],
];

type Row = (&'static str, Vec<f32>);

fn numbers<P>(hit: Option<Hit<P>>) -> Vec<f32> {
    hit.map_or(Vec::new(), |hit| [&[hit.t, hit.distance][..], &hit.point, &hit.normal].concat())
}

fn queries(course: &Mesh) -> Vec<Row> {
    let roll = Cast::sweep(Sphere::new([0.0, 1.0, 0.1], 0.3), [7.0, 0.7, 0.2]);
    let log = Capsule::new([3.0, 4.0, 0.0], [4.0, 5.0, 1.0], 0.3);
    let sunk = Sphere::new([2.1, 0.2, 0.3], 0.5);
    let nearest = course.nearest([4.0, 3.0, 0.3], Filter::SOLID).unwrap();
    let mut touches = Vec::new();
    course.overlaps(sunk, Filter::SOLID, &mut touches);
    vec![
        ("mesh/ray", numbers(course.cast(Cast::ray([3.0, 5.0, 0.3], [4.0, -1.0, 0.7])))),
        ("mesh/miss", numbers(course.cast(Cast::ray([3.0, 5.0, 0.3], [4.0, 6.0, 0.7])))),
        ("mesh/sphere", numbers(course.cast(roll))),
        ("mesh/capsule", numbers(course.cast(Cast::sweep(log, [5.0, -1.0, 0.2])))),
        ("mesh/nearest", [&[nearest.depth][..], &nearest.point, &nearest.normal].concat()),
        ("mesh/overlaps", touches.iter().map(|touch| touch.depth).collect()),
        ("mesh/push-out", course.push_out(sunk).position.to_vec()),
        ("mesh/slide", course.slide(roll).position.to_vec()),
    ]
}

fn walk(course: &Mesh) -> kcol::Result<Row> {
    let mut hero = Character::new(0.4, 1.8, [0.0, 1.0, 0.0])?;
    for _ in 0..60 {
        hero.walk(course, [0.1, -0.1, 0.02]);
    }
    Ok(("character", [&hero.position[..], &[hero.is_grounded().into()]].concat()))
}

fn play(course: Mesh) -> kcol::Result<Vec<Row>> {
    let mut world = World::new(course);
    let lift = world.add_object(Object::new(Mesh::cuboid([2.0, 0.5, 2.0])?, [-4.0, 0.25, 0.0]));
    world.add_object(Object::new(Mesh::cuboid([1.0, 4.0, 4.0])?.into_zone(), [1.0, 1.0, 0.0]));
    let ball = world.add_body(Body::new(&Shape::ball(0.5)?, [-1.0, 2.0, 0.1]));
    (world[ball].velocity, world[ball].bounce) = ([3.0, 0.0, 0.0], 0.5);
    let heavy = world.add_body(Body::new(&Shape::ball(0.5)?, [1.5, 0.5, 0.0]));
    world[heavy].mass = 2.0;
    let rider = world.add_character(Character::new(0.4, 1.8, [-4.0, 0.5, 0.0])?);

    let mut events = Vec::new();
    for frame in (1..=96u8).map(f32::from) {
        world[lift].position = [-4.0, 0.25 + frame / 128.0, frame / 64.0];
        for body in [ball, heavy, rider] {
            world[body].velocity[1] -= 0.25;
        }
        for &event in &world.advance(1.0 / 64.0).events {
            let (Event::EnterZone { body, .. } | Event::ExitZone { body, .. }) = event else { panic!("{event:?}") };
            events.extend([frame, matches!(event, Event::EnterZone { .. }).into(), (body == heavy).into()]);
        }
    }

    let state = |id| {
        let is_grounded = world.outcome(id).unwrap().is_grounded();
        [&world[id].position[..], &world[id].velocity, &[is_grounded.into()]].concat()
    };
    let sight = Cast::ray([-8.0, 2.0, 1.4], [8.0, 2.0, 1.4]);
    assert_eq!(world.cast(sight).and_then(|hit| hit.body()), Some(rider));
    Ok(vec![
        ("world/ball", state(ball)),
        ("world/crate", state(heavy)),
        ("world/rider", state(rider)),
        ("world/events", events),
        ("world/ray", numbers(world.cast(sight))),
        ("world/past", numbers(world.cast(sight.targets(Targets::ALL.except(rider))))),
    ])
}

#[test]
fn the_scene_is_pinned() -> kcol::Result<()> {
    let course = Mesh::from_triangles(&COURSE, &[])?;
    let rows = [queries(&course), vec![walk(&course)?], play(course)?].concat();
    let line = |(name, numbers): &Row| {
        format!("{name}\t{}\n", numbers.iter().map(f32::to_string).collect::<Vec<_>>().join(" "))
    };
    let found: String = rows.iter().map(line).collect();

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../data/pinned-scene.tsv");
    if env::var_os("KCOL_PIN").is_some() {
        fs::write(path, &found).unwrap();
    }
    let pinned = fs::read_to_string(path).unwrap();
    assert_eq!(
        Vec::from_iter(found.lines()),
        Vec::from_iter(pinned.lines()),
        "if this is meant, run it with KCOL_PIN=1"
    );
    Ok(())
}
