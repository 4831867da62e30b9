//! A race: karts that drive among items and moving platforms.

mod item;
mod kart;
mod platform;
mod track;
mod tunnelling;

use std::collections::HashMap;

use fastrand::Rng;
use glam::{Mat3, Quat, Vec3};
use item::Item;
pub use kart::Controls;
use kart::{GridSlot, Kart};
use kcol::world::{self, Body, BodyId, Event, Object, Shape, World};
use platform::Platform;
pub use platform::platform_mesh;
pub use track::Track;
use tunnelling::TunnellingCheck;

const PLATFORMS: usize = 4;
/// In Mario Kart Wii's units and frames.
const GRAVITY: f32 = 1.3;
const MAX_FALL_SPEED: f32 = 100.0;

mod layers {
    use kcol::broad::Layers;

    pub const KART: Layers = Layers::new(1, 1 | 2 | 4);
    pub const ITEM: Layers = Layers::new(2, 1 | 2);
    pub const ITEM_BOX: Layers = Layers::new(4, 1);
}

/// The parts of a frame that a caller can time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Steering and integrating, which is not collision work.
    Driving,
    /// A phase of the world's step.
    Collision(world::Phase),
}

/// What has happened in a race so far.
#[derive(Clone, Debug, Default)]
pub struct Totals {
    /// The frames run.
    pub frames: u64,
    /// The contacts of every body in every frame.
    pub contacts: u64,
    /// The broad phase's pairs in every frame.
    pub pairs: u64,
    /// The moves that were tested against the meshes.
    pub moves: u64,
    /// Those that were proved clear, and did not need the mover.
    pub proved_moves: u64,
    /// The times that a body's centre crossed a solid face in its mask from the front, and ended the frame behind it.
    pub fell_through: u64,
    /// The times that a kart was put back on the track.
    pub respawns: u64,
    /// A hash of every body's position in every frame.
    pub hash: u64,
}

/// A race in progress. The same track, counts and seed give the same bits on any machine and any number of threads.
pub struct Race {
    /// The copies of the course.
    tracks: Vec<Track>,
    world: World,
    karts: Vec<Kart>,
    kart_numbers: HashMap<BodyId, usize>,
    items: Vec<Item>,
    platforms: Vec<Platform>,
    rng: Rng,
    totals: Totals,
    /// Whether each kart was put back at the start of the last frame.
    respawned: Vec<bool>,
    tunnelling: TunnellingCheck,
}

impl Race {
    /// Lines up the karts and scatters the items. Together they should be no more than [`Track::capacity`].
    pub fn new(track: Track, karts: usize, items: usize, seed: u64) -> Self {
        let tracks = track.copies_for(karts + items);
        let mut world = World::new(tracks[0].mesh.clone());
        let mut rng = Rng::with_seed(seed);
        let shape = kart::shape(tracks[0].scale);
        let ball = Shape::ball(item::RADIUS * tracks[0].scale).expect("the scale is valid");
        let copies = tracks.len();
        let slots = (0..copies).flat_map(|copy| {
            let count = karts * (copy + 1) / copies - karts * copy / copies;
            (0..count).map(move |index| GridSlot { copy, index, count })
        });
        let karts: Vec<_> =
            slots.map(|slot| Kart::new(&mut world, &tracks[slot.copy], &shape, slot, &mut rng)).collect();
        let items = (0..items).map(|number| Item::new(&mut world, &tracks, &ball, number, &mut rng)).collect();
        let deck = platform_mesh();
        let places = tracks.iter().flat_map(|track| (0..PLATFORMS).map(move |number| (track, number)));
        let platforms = places.map(|(track, number)| {
            let home = track.spawn_point(track.lap_length() * (number as f32 + 0.7) / PLATFORMS as f32, 0.0, &mut rng);
            Platform::new(&mut world, &deck, home, track.scale)
        });
        Self {
            platforms: platforms.collect(),
            kart_numbers: karts.iter().map(|kart| kart.id).zip(0..).collect(),
            respawned: vec![false; karts.len()],
            totals: Totals::default(),
            tunnelling: TunnellingCheck::default(),
            tracks,
            world,
            karts,
            items,
            rng,
        }
    }

    /// Runs one frame.
    pub fn frame(&mut self) {
        self.frame_with(|_| {});
    }

    /// Runs one frame, and calls `phase_ended` after each phase so that the caller can time it.
    pub fn frame_with(&mut self, mut phase_ended: impl FnMut(Phase)) {
        self.drive();
        phase_ended(Phase::Driving);
        let report = self.world.step_with(|phase| phase_ended(Phase::Collision(phase)));
        let totals = &mut self.totals;
        totals.frames += 1;
        totals.contacts += report.contacts as u64;
        totals.pairs += report.pairs as u64;
        totals.moves += report.moves as u64;
        totals.proved_moves += report.proved_moves as u64;
        for event in &report.events {
            if let Event::Enter { body, .. } = event {
                self.karts[self.kart_numbers[body]].boost();
            }
        }
        totals.fell_through += self.tunnelling.count(&self.world, self.tracks[0].scale);
        for axis in self.world.bodies().flat_map(|(_, body)| body.position) {
            totals.hash = (totals.hash.rotate_left(23) ^ u64::from(axis.to_bits())).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        }
    }

    fn drive(&mut self) {
        let Self { tracks, world, rng, .. } = self;
        for (kart, respawned) in self.karts.iter_mut().zip(&mut self.respawned) {
            let track = &tracks[kart.copy];
            *respawned = kart.respawn_if_lost(world, track, rng);
            self.totals.respawns += u64::from(*respawned);
            self.tunnelling.record_start(world, kart.id);
            kart.drive(world, track, rng);
        }
        for item in &mut self.items {
            let track = &tracks[item.copy];
            item.respawn_if_spent(world, track, rng);
            self.tunnelling.record_start(world, item.id);
            item.advance(world, track);
        }
        self.platforms.iter().for_each(|platform| platform.advance(world, self.totals.frames));
    }

    /// Gives a kart to a player, or with `None` back to the computer. It does nothing if there is no such kart.
    pub fn set_controls(&mut self, kart: usize, controls: Option<Controls>) {
        if let Some(kart) = self.karts.get_mut(kart) {
            kart.controls = controls;
        }
    }

    /// The track, whose mesh has all its copies.
    pub fn track(&self) -> &Track {
        &self.tracks[0]
    }

    /// How many copies of the course the karts are spread over.
    pub fn copies(&self) -> usize {
        self.tracks.len()
    }

    /// The world that it runs in.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// What has happened so far.
    pub fn totals(&self) -> &Totals {
        &self.totals
    }

    /// How many laps each kart has driven. It gains nothing beyond a stretch that a respawn skipped, until it comes
    /// round and drives that too. It is 0 with no lap.
    pub fn laps(&self) -> impl Iterator<Item = f32> {
        self.karts.iter().map(|kart| kart.waypoints_passed as f32 / self.tracks[0].lap.len().max(1) as f32)
    }

    /// Each kart, and whether it was put back on the track in the last frame. Before its rotation, it faces +z.
    pub fn karts(&self) -> impl Iterator<Item = (&Body, bool)> {
        self.karts.iter().map(|kart| &self.world[kart.id]).zip(self.respawned.iter().copied())
    }

    /// Each item's position.
    pub fn items(&self) -> impl Iterator<Item = [f32; 3]> {
        self.items.iter().map(|item| self.world[item.id].position)
    }

    /// Each platform.
    pub fn platforms(&self) -> impl Iterator<Item = &Object> {
        self.platforms.iter().map(|platform| &self.world[platform.id])
    }
}

/// Adds a frame's gravity to `velocity`, and moves `body` by it.
fn integrate(body: &mut Body, velocity: Vec3, scale: f32) {
    let velocity = velocity.with_y((velocity.y - GRAVITY * scale).max(-MAX_FALL_SPEED * scale));
    body.velocity = velocity.into();
    body.position = (Vec3::from(body.position) + velocity).into();
}

/// The rotation that takes y to `up`, and z as near to `heading` as that allows.
fn rotation(heading: Vec3, up: Vec3) -> [f32; 4] {
    let side = up.cross(heading).normalize_or(up.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(side, up, side.cross(up))).to_array()
}
