//! Characters, on a mesh and in a world. Lengths are in metres, and there are 60 frames a second.

mod capsules;
mod crowds;
mod in_world;
mod reports;
mod slopes;
mod steps;

use kcol::world::Motion;
use kcol::{Character, Mesh};
use kcol_core::{Quat, Vec3};

use crate::setting::{Setting, Triangle, block, solid};

pub const FRAME: f32 = 1.0 / 60.0;
pub const GRAVITY: f32 = 20.0;

/// As written, turned, with z up, tilted and far out, at scales from 0.01 to 125.
pub fn settings() -> impl Iterator<Item = Setting> {
    let transforms = [
        (Quat::IDENTITY, Vec3::ZERO, 1.0),
        (Quat::from_rotation_y(0.7), Vec3::new(9.0, -3.0, 17.0), 0.01),
        (Quat::from_rotation_x(std::f32::consts::FRAC_PI_2), Vec3::new(-50.0, 4.0, 33.0), 125.0),
        (Quat::from_scaled_axis(Vec3::new(0.4, 2.0, -0.9)), Vec3::new(12.3, 9.8, -23.4), 0.37),
        (Quat::from_rotation_y(2.1), Vec3::new(700.0, 90.0, -400.0), 1.0),
    ];
    let setting =
        |(rotation, origin, scale)| Setting { motion: Motion::Swept, rotation, origin: origin * scale, scale };
    transforms.into_iter().map(setting)
}

pub fn ground() -> Vec<Triangle> {
    block([-60.0, -1.0, -60.0], [60.0, 0.0, 60.0])
}

/// A ramp that rises along x from the origin.
pub fn ramp(degrees: f32, run: f32) -> Vec<Triangle> {
    solid(&[[0.0, 0.0], [run, 0.0], [run, run * degrees.to_radians().tan()]], [-50.0, 50.0])
}

/// A character of radius 0.4 and height 1.8 with a game's frame loop, driven and read in a test's own coordinates.
struct Player {
    setting: Setting,
    mesh: Mesh,
    hero: Character,
}

impl Player {
    fn new(setting: Setting, solids: &[Vec<Triangle>], feet: impl Into<Vec3>) -> Self {
        let hero = Character::new(0.4 * setting.scale, 1.8 * setting.scale, setting.point(feet)).unwrap();
        Self { setting, mesh: setting.mesh(&solids.concat()), hero }
    }

    fn feet(&self) -> Vec3 {
        self.setting.local_point(self.hero.position)
    }

    fn velocity(&self) -> Vec3 {
        self.setting.local_vector(self.hero.velocity)
    }

    /// Runs one frame at a horizontal velocity, and returns whether it ends on the ground.
    fn frame(&mut self, [x, z]: [f32; 2]) -> bool {
        let velocity = self.setting.vector([x, self.velocity().y - GRAVITY * FRAME, z]);
        self.hero.velocity = velocity.into();
        self.hero.walk(&self.mesh, velocity * FRAME);
        self.hero.is_grounded()
    }

    /// Runs several frames, and returns how many end in the air.
    fn run(&mut self, velocity: [f32; 2], frames: usize) -> usize {
        (0..frames).filter(|_| !self.frame(velocity)).count()
    }

    /// Runs several frames, and returns the greatest height of the feet.
    fn peak(&mut self, velocity: [f32; 2], frames: usize) -> f32 {
        (0..frames).fold(f32::MIN, |peak, _| {
            self.frame(velocity);
            peak.max(self.feet().y)
        })
    }

    fn jump(&mut self, speed: f32) {
        self.hero.velocity = self.setting.vector([0.0, speed, 0.0]).into();
    }

    #[track_caller]
    fn assert_at(&self, expected: impl Into<Vec3>, tolerance: f32) {
        let expected = expected.into();
        assert!(self.feet().distance(expected) <= tolerance, "{} is not {expected} in {:?}", self.feet(), self.setting);
    }
}
