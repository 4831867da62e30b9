//! The bodies' caches and their sleep, against a world that forgets both before every step.

use std::sync::Arc;

use fastrand::Rng;
use kcol_broad::Layers;
use kcol_math::{Quat, Sphere, Vec3};
use kcol_query::Mesh;
use kcol_source::Mask;

use crate::sleep::motion_bits;
use crate::{Body, Kind, Motion, Object, Shape, World};

const TILE: f32 = 150.0;
const TILES: usize = 8;
const WIDTH: f32 = TILE * TILES as f32;

/// Tiles of two types of floor. Most are level, so that bodies come to rest.
fn terrain(rng: &mut Rng) -> Arc<Mesh> {
    let heights = [[(); TILES + 1]; TILES + 1].map(|row| row.map(|()| if rng.u8(..8) == 0 { 60.0 } else { 0.0 }));
    let corner = |x: usize, z: usize| [TILE * x as f32, heights[x][z], TILE * z as f32];
    let tile = |index: usize| {
        let [x, z] = [index / TILES, index % TILES];
        [[corner(x, z), corner(x, z + 1), corner(x + 1, z)], [corner(x + 1, z), corner(x, z + 1), corner(x + 1, z + 1)]]
    };
    let triangles = Vec::from_iter((0..TILES * TILES).flat_map(tile));
    let attributes = Vec::from_iter(triangles.iter().map(|_| rng.u16(..2)));
    Mesh::from_triangles(&triangles, &attributes).unwrap().into()
}

fn plate(size: f32) -> Arc<Mesh> {
    Mesh::from_triangles(&[[[-size, 0.0, -size], [0.0, 0.0, size], [size, 0.0, -size]]], &[]).unwrap().into()
}

fn spot(rng: &mut Rng) -> Vec3 {
    Vec3::new(WIDTH * rng.f32(), 20.0 + 60.0 * rng.f32(), WIDTH * rng.f32())
}

fn shape(rng: &mut Rng) -> Shape {
    let radius = [10.0, 20.0][rng.usize(..2)];
    let row = [-15.0, 0.0, 15.0].map(|x| Sphere::new([x, 0.0, 0.0], radius));
    Shape::new([&row[1..2], &row[..], &row[1..]][rng.usize(..3)]).unwrap()
}

/// Changes one of the things that a move depends on.
fn disturb(world: &mut World, rng: &mut Rng) {
    let (id, _) = world.bodies().nth(rng.usize(..world.bodies().len())).unwrap();
    let (object, _) = world.objects().nth(rng.usize(..world.objects().len())).unwrap();
    let under_body = Vec3::from(world[id].position) - Vec3::Y * 5.0;
    match rng.u32(..17) {
        0 => world[id].shape = shape(rng),
        1 => world[id].mask = [Mask::ALL, Mask::ALL, Mask::of(0)][rng.usize(..3)],
        2 => world[id].layers = [Layers::ALL, Layers::new(2, 2)][rng.usize(..2)],
        3 => world[id].kind = [Kind::Solid, Kind::Solid, Kind::Ghost, Kind::Trigger][rng.usize(..4)],
        4 => world[id].motion = [Motion::Discrete, Motion::Swept][rng.usize(..2)],
        5 => world[id].bounce = rng.f32(),
        6 => world[id].rotation = Quat::from_rotation_z(rng.f32()).to_array(),
        7 | 8 => world[id].velocity = (0.1 * (spot(rng) - under_body)).into(),
        9 => _ = world.teleport(id, spot(rng)),
        10 => _ = world.teleport_object(object, under_body),
        11 => world[object].position[0] += 50.0,
        12 => world[object].layers = [Layers::ALL, Layers::new(1, 1)][rng.usize(..2)],
        13 if rng.u8(..4) == 0 => world.set_up([[0.0, 1.0, 0.0], [1.0, 0.1, 0.0]][rng.usize(..2)]).unwrap(),
        14 if rng.u8(..4) == 0 => _ = world.set_course(terrain(rng)),
        15 => world[id].velocity[0] = -0.0,
        16 => world[object].mesh = plate(40.0 + 40.0 * rng.f32()),
        _ => {}
    }
}

/// Applies gravity, and friction that soon stops a body.
fn integrate(world: &mut World, rng: &mut Rng) {
    for (_, body, _) in world.bodies_mut().filter(|(_, body, _)| body.kind != Kind::Trigger) {
        let velocity = (Vec3::from(body.velocity) * Vec3::new(0.8, 1.0, 0.8)).trunc() - Vec3::Y * 2.0;
        body.velocity = velocity.into();
        body.position = (Vec3::from(body.position) + velocity).into();
    }
    let lost = Vec::from_iter(world.bodies().filter(|(_, body)| body.position[1] < -100.0).map(|(id, _)| id));
    for id in lost {
        world[id].velocity = [0.0; 3];
        world.teleport(id, spot(rng));
    }
}

#[test]
fn caches_and_sleep_change_no_result() {
    let mut rng = Rng::with_seed(9);
    let mut fast = World::new(terrain(&mut rng));
    for _ in 0..3 {
        fast.add_object(Object::new(plate(40.0), spot(&mut rng)));
    }
    for _ in 0..40 {
        fast.add_body(Body::new(&shape(&mut rng), spot(&mut rng)));
    }
    let mut plain = fast.clone();
    let mut spare = fast.clone();
    let [mut sleepers, mut saved_gathers] = [0; 2];
    for frame in 0..2500 {
        // A world that is restored must lose the caches and the sleep that it had.
        if frame % 50 == 0 {
            spare.clone_from(&fast);
            std::mem::swap(&mut spare, &mut fast);
        }
        for entry in plain.bodies.as_mut_slices().1 {
            entry.cache.clear();
            entry.wake();
        }
        let [fast_report, plain_report] = [&mut fast, &mut plain].map(|world| {
            let mut rng = Rng::with_seed(frame);
            disturb(world, &mut rng);
            integrate(world, &mut rng);
            world.step().clone()
        });
        assert_eq!((&fast_report.events, fast_report.pairs), (&plain_report.events, plain_report.pairs));
        for (entry, expected) in fast.bodies.values().iter().zip(plain.bodies.values()) {
            assert_eq!((&entry.body, &entry.outcome), (&expected.body, &expected.outcome), "frame {frame}");
            assert_eq!(motion_bits(&entry.body), motion_bits(&expected.body), "frame {frame}");
            sleepers += u64::from(entry.state.has_slept && entry.body.kind != Kind::Trigger);
        }
        saved_gathers += plain_report.cache_misses.saturating_sub(fast_report.cache_misses);
    }
    assert!(sleepers > 10_000 && saved_gathers > sleepers + 5000, "{sleepers} and {saved_gathers}");
}
