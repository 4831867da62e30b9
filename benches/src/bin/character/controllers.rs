//! The controllers that the bot plays with.

use glam::Vec3;
use kcol::{Character, Mesh};

use crate::bot::{Controller, HEIGHT, MAX_SLOPE_DEGREES, RADIUS, STEP_HEIGHT};

pub struct Kcol<'a> {
    level: &'a Mesh,
    character: Character,
}

impl<'a> Kcol<'a> {
    pub fn new(level: &'a Mesh) -> Self {
        let mut character = Character::new(RADIUS, HEIGHT, Vec3::ZERO).expect("the bot's size is valid");
        character.step_height = STEP_HEIGHT;
        character.max_slope = Some(MAX_SLOPE_DEGREES);
        Self { level, character }
    }
}

impl Controller for Kcol<'_> {
    fn place(&mut self, feet: Vec3) {
        self.character.position = feet.into();
    }

    fn walk(&mut self, step: Vec3) -> (Vec3, bool) {
        self.character.walk(self.level, step);
        (self.character.position.into(), self.character.is_grounded())
    }
}

/// Box3D's mover, and where its feet are.
#[cfg(feature = "box3d")]
pub struct Box3d(kcol_benches::peers::Box3dMover, Vec3);

#[cfg(feature = "box3d")]
impl Box3d {
    pub fn new(level: &Mesh) -> Self {
        Self(kcol_benches::peers::Box3dMover::new(level, RADIUS, HEIGHT), Vec3::ZERO)
    }
}

#[cfg(feature = "box3d")]
impl Controller for Box3d {
    fn place(&mut self, feet: Vec3) {
        self.1 = feet;
    }

    fn walk(&mut self, step: Vec3) -> (Vec3, bool) {
        let (feet, rise) = self.0.walk(self.1, step);
        self.1 = feet;
        (feet, rise >= MAX_SLOPE_DEGREES.to_radians().cos())
    }
}

#[cfg(feature = "rapier")]
pub use rapier::Rapier;

#[cfg(feature = "rapier")]
mod rapier {
    use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
    use rapier3d::prelude::{Capsule, ColliderBuilder, PhysicsWorld, Pose, Vector};

    use super::*;
    use crate::bot::FRAME_TIME;

    /// Only the controller runs in a frame. Rapier's world is stepped once, to fill its broad phase.
    pub struct Rapier {
        world: PhysicsWorld,
        controller: KinematicCharacterController,
        shape: Capsule,
        middle: Vector,
    }

    impl Rapier {
        pub fn new(level: &Mesh) -> anyhow::Result<Self> {
            let corners = Vec::from_iter(level.faces().flat_map(|face| face.corners).map(Vector::from));
            let triangles = (0..corners.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
            let mut world = PhysicsWorld::new();
            world.insert_collider(ColliderBuilder::trimesh(corners, triangles)?, None);
            world.step();
            let step = CharacterLength::Absolute(STEP_HEIGHT);
            let min_width = CharacterLength::Absolute(0.25 * RADIUS);
            let controller = KinematicCharacterController {
                autostep: Some(CharacterAutostep { max_height: step, min_width, include_dynamic_bodies: false }),
                snap_to_ground: Some(step),
                max_slope_climb_angle: MAX_SLOPE_DEGREES.to_radians(),
                min_slope_slide_angle: MAX_SLOPE_DEGREES.to_radians(),
                ..KinematicCharacterController::default()
            };
            Ok(Self { world, controller, shape: Capsule::new_y(0.5 * HEIGHT - RADIUS, RADIUS), middle: Vector::ZERO })
        }
    }

    impl Controller for Rapier {
        fn place(&mut self, feet: Vec3) {
            self.middle = Vector::from(feet.to_array()) + Vector::Y * 0.5 * HEIGHT;
        }

        fn walk(&mut self, step: Vec3) -> (Vec3, bool) {
            let queries = self.world.query_pipeline();
            let pose = Pose::from_translation(self.middle);
            let step = Vector::from(step.to_array());
            let moved = self.controller.move_shape(FRAME_TIME, &queries, &self.shape, &pose, step, |_| {});
            self.middle += moved.translation;
            (Vec3::from(self.middle.to_array()) - Vec3::Y * 0.5 * HEIGHT, moved.grounded)
        }
    }
}
