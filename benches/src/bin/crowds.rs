//! How the cost of a step grows, on one thread, in scenes that could make it quadratic.
//!
//! Each row of the first table is timed at two sizes. Ten times the size should take about ten times as long.

use std::f32::consts::TAU;
use std::sync::Arc;

use cpu_time::ThreadTime;
use fastrand::Rng;
use glam::{Quat, Vec3};
use kcol::broad::Layers;
use kcol::world::{Body, Kind, Object, Shape, World};
use kcol::{Mesh, Sphere};
use kcol_benches::meshes;
use kcol_benches::table::{Table, count, figure, ratio};

/// Each scene is built and timed this many times, and the best counts.
const ROUNDS: usize = 3;
const RADIUS: f32 = 0.5;
/// In lengths for each step squared.
const GRAVITY: f32 = 0.0055;
const SLEEPERS: usize = 3000;

/// A world, and what a game does to it before each step.
struct Scene {
    world: World,
    drive: fn(&mut Body),
    untimed_steps: usize,
    timed_steps: usize,
}

/// The means of a scene's timed steps.
struct Cost {
    microseconds: f64,
    contacts: f64,
}

/// A scene's name, its smaller size, and how to build it at any size.
type Row = (&'static str, usize, fn(usize) -> Scene);

const ROWS: [Row; 10] = [
    ("solid bodies at one point", 100, |size| pile(size, Kind::Solid, Layers::ALL)),
    ("solid bodies at one point", 1000, |size| pile(size, Kind::Solid, Layers::ALL)),
    ("ghosts at one point", 1000, |size| pile(size, Kind::Ghost, Layers::ALL)),
    ("at one point, on a layer that does not meet itself", 2500, |size| pile(size, Kind::Solid, Layers::new(1, 2))),
    ("a stack added top first", 100, stack),
    ("a stack added top first", 1000, stack),
    ("the hitboxes of two swept bodies", 100, swept_pair),
    ("the hitboxes of two swept bodies", 1000, swept_pair),
    ("balls on a terrain", 1000, |size| roamers(size, |_| ball())),
    ("lopsided compounds on a terrain", 1000, |size| roamers(size, lopsided)),
];

fn main() {
    let cells = |cost: &Cost| [figure(cost.microseconds), figure(cost.contacts)];
    let mut growth = Table::new(["scene", "size", "µs a step", "contacts", "size", "µs a step", "contacts", "ratio"]);
    for (name, size, build) in ROWS {
        let sizes = [size, 10 * size];
        let [small, large] = best_costs(sizes, build);
        let figures = sizes.into_iter().zip([&small, &large]).flat_map(|(size, cost)| {
            let [time, contacts] = cells(cost);
            [count(size), time, contacts]
        });
        growth.add(name, figures.chain([ratio(large.microseconds / small.microseconds)]));
    }
    println!("{growth}");

    let mut sleep = Table::new([&format!("{} bodies asleep", count(SLEEPERS)), "µs a step", "contacts", "ratio"]);
    let costs = best_costs([false, true], sleepers);
    for (name, cost) in ["on the course", "on a still object"].into_iter().zip(&costs) {
        sleep.add(name, cells(cost).into_iter().chain([ratio(cost.microseconds / costs[0].microseconds)]));
    }
    println!("{sleep}");
}

/// Two variants of a scene take turns, so that noise affects both alike.
fn best_costs<T: Copy>(variants: [T; 2], build: fn(T) -> Scene) -> [Cost; 2] {
    let round = || variants.map(|variant| kcol::on_this_thread(|| build(variant).time()));
    let mut best = round();
    for _ in 1..ROUNDS {
        for (best, cost) in best.iter_mut().zip(round()) {
            best.microseconds = best.microseconds.min(cost.microseconds);
        }
    }
    best
}

impl Scene {
    fn time(mut self) -> Cost {
        let mut cost = Cost { microseconds: 0.0, contacts: 0.0 };
        for step in 0..self.untimed_steps + self.timed_steps {
            self.world.bodies_mut().for_each(|(_, body, _)| (self.drive)(body));
            let start = ThreadTime::now();
            let contacts = self.world.step().contacts;
            if step >= self.untimed_steps {
                cost.microseconds += start.elapsed().as_secs_f64() * 1e6 / self.timed_steps as f64;
                cost.contacts += contacts as f64 / self.timed_steps as f64;
            }
        }
        cost
    }
}

fn mesh(triangles: &[[[f32; 3]; 3]]) -> Arc<Mesh> {
    Mesh::from_triangles(triangles, &[]).expect("the triangles are valid").into()
}

fn ball() -> Shape {
    Shape::ball(RADIUS).expect("the radius is valid")
}

fn coast(body: &mut Body) {
    body.position = (Vec3::from(body.position) + Vec3::from(body.velocity)).into();
}

fn fall(body: &mut Body) {
    body.velocity[1] -= GRAVITY;
    coast(body);
}

/// The first steps are timed, since solid bodies then part.
fn pile(size: usize, kind: Kind, layers: Layers) -> Scene {
    let mut world = World::new(mesh(&meshes::floor(400.0)));
    let mut body = Body::new(&ball(), [7.0, RADIUS, 3.0]);
    body.kind = kind;
    body.layers = layers;
    for _ in 0..size {
        world.add_body(body.clone());
    }
    Scene { world, drive: fall, untimed_steps: 0, timed_steps: 3 }
}

fn stack(size: usize) -> Scene {
    let mut world = World::new(mesh(&meshes::floor(400.0)));
    let shape = ball();
    for level in (0..size).rev() {
        world.add_body(Body::new(&shape, [7.0, (2 * level + 1) as f32 * RADIUS, 3.0]));
    }
    Scene { world, drive: fall, untimed_steps: 0, timed_steps: 5 }
}

/// Two clouds of hitboxes, as dense at any size, that would pass through each other in one step.
fn swept_pair(size: usize) -> Scene {
    let mut rng = Rng::with_seed(1);
    let width = 2.0 * (size as f32).cbrt();
    let hitbox = |_| Sphere::new((Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * width, RADIUS);
    let shape = Shape::new(&Vec::from_iter((0..size).map(hitbox))).expect("the hitboxes are valid");
    let mut world = World::new(mesh(&[]));
    for side in [-1.0, 1.0] {
        let mut body = Body::new(&shape, [side * 3.0 * width, 0.0, 0.0]);
        body.velocity[0] = -side * 2.0 * width;
        world.add_body(body);
    }
    Scene { world, drive: coast, untimed_steps: 1, timed_steps: 1 }
}

fn sleepers(is_on_object: bool) -> Scene {
    let floor = mesh(&meshes::floor(400.0));
    let mut world = World::new(if is_on_object { mesh(&[]) } else { Arc::clone(&floor) });
    if is_on_object {
        world.add_object(Object::new(floor, [0.0; 3]));
    }
    let shape = ball();
    for index in 0..SLEEPERS {
        let [x, z] = [index % 60, index / 60].map(|place| 3.0 * place as f32 - 80.3);
        world.add_body(Body::new(&shape, [x, RADIUS, z]));
    }
    Scene { world, drive: fall, untimed_steps: 20, timed_steps: 100 }
}

fn lopsided(rng: &mut Rng) -> Shape {
    let size = 0.4 + 0.8 * rng.f32();
    let hitboxes = (0..rng.u32(2..9)).map(|_| {
        let center = (Vec3::new(rng.f32(), 0.6 * rng.f32() + 0.2, rng.f32()) - 0.5) * 1.5 * size;
        Sphere::new(center, size * (0.25 + 0.35 * rng.f32()))
    });
    Shape::new(&Vec::from_iter(hitboxes)).expect("the hitboxes are valid")
}

/// Bodies that drive in circles over rolling ground, as far apart at any size.
fn roamers(size: usize, shape: fn(&mut Rng) -> Shape) -> Scene {
    let height = |x: f32, z: f32| 3.0 * (0.05 * x).sin() * (0.043 * z).cos();
    let mut ground = meshes::terrain(20_000, 4.0);
    ground.as_flattened_mut().iter_mut().for_each(|[x, y, z]| *y = height(*x, *z));
    let mut world = World::new(mesh(&ground));
    let mut rng = Rng::with_seed(1);
    let width = 3.4 * (size as f32).sqrt();
    for _ in 0..size {
        let [x, z] = [rng.f32(), rng.f32()].map(|share| width * (share - 0.5));
        let mut body = Body::new(&shape(&mut rng), [x, height(x, z) + 1.5, z]);
        body.rotation = Quat::from_rotation_y(TAU * rng.f32()).to_array();
        world.add_body(body);
    }
    let drive = |body: &mut Body| {
        let rotation = (Quat::from_array(body.rotation) * Quat::from_rotation_y(0.02)).normalize();
        body.rotation = rotation.to_array();
        body.velocity = (rotation * Vec3::new(0.0, body.velocity[1], 0.1)).into();
        fall(body);
    };
    Scene { world, drive, untimed_steps: 40, timed_steps: 40 }
}
