//! How a move's cost grows with the number of triangles that it touches.

use std::f32::consts::TAU;
use std::time::Duration;

use anyhow::Result;
use cpu_time::ThreadTime;
use glam::Vec3;
use kcol::world::{Body, Object, Shape, World};
use kcol::{Cast, Character, Mask, Mesh, Sphere};
use kcol_benches::meshes::{self, Triangles};
use kcol_benches::table::{Table, count, figure, ratio};

const FRAMES: u16 = 60;
const ROUNDS: usize = 3;

/// Plays a frame, and returns its number of contacts.
type Frame = Box<dyn FnMut(u16) -> usize>;

/// Sets a scene up at some size.
type Scene = fn(usize) -> Result<Frame>;

fn main() -> Result<()> {
    let scenes: [(&str, usize, Scene); 5] = [
        ("a ball in a tight pipe, by sides", 32, ball_in_pipe),
        ("a character in a funnel, by sides", 32, character_in_funnel),
        ("a ball in a mesh that is not solid, by triangles", 5000, ball_in_sensor),
        ("a ball between rough meshes, by triangles", 2000, ball_in_press),
        ("a capsule's cast that stops at once, by length", 1000, capsule_at_floor),
    ];
    let mut table = Table::new(["scene", "size", "contacts", "µs a frame", "longest frame, µs", "growth"]);
    for (name, size, make) in scenes {
        let mut smaller = None;
        for size in [size, 10 * size] {
            let rounds = (0..ROUNDS).map(|_| Ok(play(make(size)?))).collect::<Result<Vec<_>>>()?;
            let (total, longest, contacts) = rounds.into_iter().min().expect("there is a round");
            let growth = smaller.replace(total).map(|before| ratio(total.div_duration_f64(before)));
            let [mean, longest] = [total / FRAMES.into(), longest].map(|time| figure(time.as_secs_f64() * 1e6));
            table.add(name, [count(size), count(contacts), mean, longest, growth.unwrap_or_default()]);
        }
    }
    print!("{table}");
    Ok(())
}

/// The time of all frames, that of the longest, and the contacts.
fn play(mut frame: Frame) -> (Duration, Duration, usize) {
    (0..FRAMES).fold(Default::default(), |(total, longest, contacts), number| {
        let start = ThreadTime::now();
        let found = kcol::on_this_thread(|| frame(number));
        let time = start.elapsed();
        (total + time, time.max(longest), contacts + found)
    })
}

/// The inside of a surface of revolution between two circles, each a height and the distance to the middle of a side.
fn funnel(sides: usize, ends: [[f32; 2]; 2]) -> Result<Mesh> {
    let corner = |side: usize, [y, apothem]: [f32; 2]| {
        let (sine, cosine) = (TAU * (side % sides) as f32 / sides as f32).sin_cos();
        let radius = apothem / (0.5 * TAU / sides as f32).cos();
        [radius * cosine, y, radius * sine]
    };
    let quad = |side| {
        let [[a, d], [b, c]] = [side, side + 1].map(|side| ends.map(|end| corner(side, end)));
        [[a, b, c], [a, c, d]]
    };
    Ok(Mesh::from_triangles(&Triangles::from_iter((0..sides).flat_map(quad)), &[])?)
}

/// Steps a world with one ball, after `prepare` has had its turn.
fn ball_in(mut world: World, at: Vec3, mut prepare: impl FnMut(&mut World, u16) -> Vec3 + 'static) -> Result<Frame> {
    let ball = world.add_body(Body::new(&Shape::ball(0.5)?, at));
    world[ball].mask = Mask::ALL;
    Ok(Box::new(move |number| {
        let step = prepare(&mut world, number);
        world[ball].position = (Vec3::from(world[ball].position) + step).into();
        world.step();
        world.contacts(ball).count()
    }))
}

fn ball_in_pipe(sides: usize) -> Result<Frame> {
    let pipe = funnel(sides, [[-10.0, 0.5], [10.0, 0.5]])?;
    ball_in(World::new(pipe), Vec3::ZERO, |_, _| Vec3::new(0.01, -0.1, 0.0))
}

fn character_in_funnel(sides: usize) -> Result<Frame> {
    let funnel = funnel(sides, [[0.0, 0.01], [4.0, 2.0]])?;
    let mut character = Character::new(0.4, 1.8, [0.0, 1.0, 0.0])?;
    Ok(Box::new(move |_| {
        character.walk(&funnel, [0.02, -0.1, 0.0]);
        character.hits().len()
    }))
}

fn ball_in_sensor(triangles: usize) -> Result<Frame> {
    let sensor = Mesh::from_triangles(&meshes::mound(triangles, 2.0), &[])?.into_zone();
    ball_in(World::new(sensor), Vec3::Y * 0.6, |_, number| Vec3::X * (f32::from(number % 2) - 0.5) * 0.1)
}

fn ball_in_press(triangles: usize) -> Result<Frame> {
    let mut rough = meshes::terrain(triangles, 3.0 / (triangles as f32).sqrt());
    for [x, y, z] in rough.as_flattened_mut() {
        *y = 0.02 * (977.0 * *x).sin() * (631.0 * *z).sin();
    }
    let mut world = World::new(Mesh::from_triangles(&rough, &[])?);
    let mut lid = Object::new(Mesh::from_triangles(&rough, &[])?, [0.0, 1.1, 0.0]);
    lid.stretch = [1.0, -1.0, 1.0];
    let lid = world.add_object(lid);
    ball_in(world, Vec3::Y * 0.55, move |world, number| {
        world[lid].position[1] = 1.1 - 0.005 * f32::from(number);
        Vec3::new(0.002, -0.01, 0.0)
    })
}

fn capsule_at_floor(length: usize) -> Result<Frame> {
    let ground = Mesh::from_triangles(&meshes::terrain(100_000, 1.0), &[])?;
    Ok(Box::new(move |number| {
        let capsule = kcol_scenes::workload::upright(Sphere::new([0.0, 1.0, 0.1 * f32::from(number)], 0.4));
        ground.cast(Cast::sweep_along(capsule, [1.0, -0.1, 0.0], length as f32 / 100.0)).into_iter().count()
    }))
}
