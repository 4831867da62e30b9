//! Short runs of the bot.

use fastrand::Rng;
use glam::{Quat, Vec3};
use kcol::{Cast, Mesh, Sphere};

use crate::bot::{self, Bot, Controller};
use crate::controllers::Kcol;
use crate::faults::{self, Fault};

fn faults_of(level: &Mesh, frames: usize, mut controller: impl Controller) -> Vec<(Fault, bot::Frame)> {
    let mut played = Vec::new();
    Bot::new(level, frames, 2).unwrap().play(&mut controller, &mut played);
    faults::find(level, &played, &mut controller).into_iter().map(|(fault, index)| (fault, played[index])).collect()
}

/// Bumpy ground, with flights of stairs and tumbled boxes that run into it and into each other.
fn ruins(seed: u64) -> Mesh {
    let mut rng = Rng::with_seed(seed);
    let heights: [[f32; 13]; 13] = std::array::from_fn(|_| std::array::from_fn(|_| rng.f32().powi(6) * 3.0));
    let ground = |x: usize, z: usize| Vec3::new(2.0 * x as f32 - 12.0, heights[x][z], 2.0 * z as f32 - 12.0);
    let cells = (0..144).map(|cell| (cell / 12, cell % 12));
    let mut quads =
        Vec::from_iter(cells.map(|(x, z)| [ground(x, z), ground(x, z + 1), ground(x + 1, z + 1), ground(x + 1, z)]));
    for index in 0..40 {
        let mut random = || Vec3::new(rng.f32(), rng.f32(), rng.f32());
        let is_stairs = index % 4 == 0;
        let origin = (random() - 0.5) * Vec3::new(20.0, if is_stairs { 0.0 } else { 5.0 }, 20.0);
        let rotation = Quat::from_scaled_axis(random() * if index % 2 == 0 { Vec3::Y * 6.0 } else { Vec3::ONE });
        let size =
            if is_stairs { random() * Vec3::new(0.3, 0.2, 2.0) + Vec3::new(0.2, 0.1, 1.0) } else { random() * 3.0 };
        for step in 0..if is_stairs { 8u8 } else { 1 } {
            let shift = Vec3::X * size.x * f32::from(step);
            let size = size.with_y(size.y * f32::from(step + 1));
            let place = |corner: Vec3| origin + rotation * (corner * size + shift);
            for [u, v, w] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]].map(|axes| axes.map(|axis| Vec3::AXES[axis])) {
                quads.extend([[Vec3::ZERO, v, u + v, u].map(place), [w, w + u, w + u + v, w + v].map(place)]);
            }
        }
    }
    let triangles = quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]);
    Mesh::from_triangles(&Vec::from_iter(triangles.map(|corners| corners.map(Into::into))), &[]).unwrap()
}

#[test]
fn the_bot_finds_no_fault_in_ruins() {
    for seed in 0..3 {
        let level = ruins(seed);
        let faults = faults_of(&level, 12_000, Kcol::new(&level));
        assert!(faults.is_empty(), "seed {seed}: {faults:?}");
    }
}

#[test]
fn the_bot_finds_no_fault_in_real_levels() {
    let Some(samples) = kcol_testkit::samples() else { return };
    for name in ["dungeon.obj", "nav_test.obj", "platform-large.glb"] {
        let level = Mesh::open(samples.join("levels").join(name)).unwrap();
        let faults = faults_of(&level, 12_000, Kcol::new(&level));
        assert!(faults.is_empty(), "{name}: {faults:?}");
    }
}

/// A sliding ball has no head, creeps down slopes and leaves the ground on them. This one also ignores every
/// hundredth move.
struct Ball<'a> {
    level: &'a Mesh,
    center: Vec3,
    moves: usize,
}

impl Controller for Ball<'_> {
    fn place(&mut self, feet: Vec3) {
        self.center = feet + Vec3::Y * bot::RADIUS;
    }

    fn walk(&mut self, step: Vec3) -> (Vec3, bool) {
        self.moves += 1;
        let goal = if self.moves.is_multiple_of(100) { self.center } else { self.center + step };
        let slide = self.level.slide(Cast::sweep(Sphere::new(self.center, bot::RADIUS), goal));
        self.center = slide.position.into();
        (self.center - Vec3::Y * bot::RADIUS, slide.grounded)
    }
}

#[test]
fn the_bot_finds_every_kind_of_fault_in_a_bad_controller() {
    let level = ruins(0);
    let faults = faults_of(&level, 6000, Ball { level: &level, center: Vec3::ZERO, moves: 0 });
    assert_eq!(Fault::ALL.map(|kind| faults.iter().any(|(fault, _)| *fault == kind)), [true; 4]);
}
