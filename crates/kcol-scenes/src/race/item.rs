//! Shells, bananas and item boxes.

use fastrand::Rng;
use glam::Vec3;
use kcol::world::{Body, BodyId, Kind, Part, Shape, World};

use super::track::{Track, horizontal};
use super::{integrate, layers};

pub(super) const RADIUS: f32 = 45.0;
const SHELL_SPEED: f32 = 150.0;
const SHELL_FRAMES: u32 = 600;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Slides along the ground and bounces off walls.
    Shell,
    /// Lies where it falls.
    Banana,
    /// Floats, and gives a boost to a kart that drives through it.
    ItemBox,
}

pub(super) struct Item {
    pub id: BodyId,
    /// Which copy of the course it is on.
    pub copy: usize,
    role: Role,
    age: u32,
}

impl Item {
    pub fn new(world: &mut World, tracks: &[Track], ball: &Shape, number: usize, rng: &mut Rng) -> Self {
        let copy = number / 3 % tracks.len();
        let track = &tracks[copy];
        let role = [Role::Shell, Role::Banana, Role::ItemBox][number % 3];
        let mut body = Body::new(ball, Vec3::ZERO);
        body.mask = track.item_mask();
        body.layers = layers::ITEM;
        body.mass = 0.2;
        match role {
            Role::Shell => body.bounce = 1.0,
            Role::Banana => {}
            Role::ItemBox => (body.kind, body.layers) = (Kind::Trigger, layers::ITEM_BOX),
        }
        let mut item = Self { id: world.add_body(body), copy, role, age: 0 };
        item.respawn(world, track, rng);
        item
    }

    fn respawn(&mut self, world: &mut World, track: &Track, rng: &mut Rng) {
        let spawn = track.random_spawn_point(rng);
        let aim = horizontal(spawn.heading + Vec3::new(rng.f32() - 0.5, 0.0, rng.f32() - 0.5));
        let speed = if self.role == Role::Shell { SHELL_SPEED * track.scale } else { 0.0 };
        world[self.id].velocity = (aim * speed).into();
        world.teleport(self.id, spawn.position + spawn.up * (1.5 * RADIUS * track.scale));
        self.age = 0;
    }

    /// Puts the item somewhere else if it has hit a body, left the track or expired.
    pub fn respawn_if_spent(&mut self, world: &mut World, track: &Track, rng: &mut Rng) {
        let outcome = world.outcome(self.id).expect("items are never removed");
        let has_hit = world.contacts(self.id).any(|touch| matches!(touch.with, Part::Body { .. }));
        if has_hit || self.age > SHELL_FRAMES || track.is_out(world[self.id].position.into(), outcome.types) {
            self.respawn(world, track, rng);
        }
    }

    /// Moves the body to where it wants to be next.
    pub fn advance(&mut self, world: &mut World, track: &Track) {
        let is_grounded = world.outcome(self.id).expect("items are never removed").is_grounded();
        let body = &mut world[self.id];
        let velocity = Vec3::from(body.velocity);
        self.age += u32::from(self.role == Role::Shell);
        match self.role {
            // A shell's vertical speed is dropped, so that it does not bounce on the ground.
            Role::Shell if is_grounded => {
                integrate(body, horizontal(velocity) * (SHELL_SPEED * track.scale), track.scale)
            }
            Role::Banana if is_grounded => integrate(body, Vec3::ZERO, track.scale),
            Role::Shell | Role::Banana => integrate(body, velocity, track.scale),
            Role::ItemBox => {}
        }
    }
}
