//! A kart and its driver. Lengths are Mario Kart Wii's, times the track's scale, and time is in frames.

use fastrand::Rng;
use glam::Vec3;
use kcol::world::{Body, BodyId, Shape, World};
use kcol::{Cast, Sphere};

use super::track::{SpawnPoint, Track, horizontal};
use super::{integrate, layers, rotation};
use crate::course::types::*;
use crate::workload::kart_shape;

/// How far the kart's origin is above the road.
const CENTER_HEIGHT: f32 = 55.0;
const TOP_SPEEDS: [f32; 2] = [80.0, 92.0];
const BOOST_SPEED: f32 = 120.0;
const BOOST_FRAMES: u32 = 45;
const ACCELERATION: f32 = 1.5;
const BRAKING: f32 = 3.0;
/// The tangent of the most that the heading turns in a frame.
const STEERING: f32 = 0.06;
/// The same for a player, whose keys can only steer fully.
const PLAYER_STEERING: f32 = 0.025;
/// The share of a sideways slide that is gone after a frame, on the road and on ice.
const GRIP: f32 = 0.25;
const ICE_GRIP: f32 = 0.04;
/// How far out a kart drives, and how far it may drift from one waypoint to the next, where the road's edge is 1.
const OUTER_LANE: f32 = 0.85;
const LANE_DRIFT: f32 = 0.12;
/// A kart that reaches no goal for this long is stuck, and is put back.
const MAX_FRAMES_PER_GOAL: u32 = 300;
/// How near a goal counts as reaching it, and how far ahead a wandering kart sets its goals.
const ARRIVAL_RADIUS: f32 = 700.0;
const WANDER_DISTANCE: f32 = 2000.0;

/// A player's input. Both run from -1 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Controls {
    /// Positive turns right.
    pub steering: f32,
    /// The share of the top speed to aim for. Negative reverses.
    pub throttle: f32,
}

pub(super) struct Kart {
    pub id: BodyId,
    /// Which copy of the course it is on.
    pub copy: usize,
    /// The horizontal direction that it points in.
    heading: Vec3,
    /// The direction of its roof.
    up: Vec3,
    top_speed: f32,
    /// Where it keeps across the road, from -1 to 1.
    lane: f32,
    /// The waypoint that it is heading for, and the point that it aims at.
    next: usize,
    goal: Vec3,
    frames_on_goal: u32,
    boost: u32,
    /// The waypoints that it has driven to in order, and the one that has to come next.
    pub waypoints_passed: usize,
    due: usize,
    /// The input, while a player drives it.
    pub controls: Option<Controls>,
}

pub(super) fn shape(scale: f32) -> Shape {
    let scaled =
        |Sphere { center, radius }| Sphere::new((Vec3::from(center) - Vec3::Y * CENTER_HEIGHT) * scale, radius * scale);
    Shape::new(&kart_shape().map(scaled).collect::<Vec<_>>()).expect("the scale is valid")
}

/// A kart's position on the starting grid.
#[derive(Clone, Copy)]
pub(super) struct GridSlot {
    pub copy: usize,
    pub index: usize,
    /// The number of karts on the grid.
    pub count: usize,
}

impl Kart {
    /// Adds a kart to the world, on the starting grid.
    pub fn new(world: &mut World, track: &Track, shape: &Shape, slot: GridSlot, rng: &mut Rng) -> Self {
        let mut body = Body::new(shape, Vec3::ZERO);
        body.mask = track.kart_mask();
        body.layers = layers::KART;
        body.bounce = 0.2;
        // Steps of the golden ratio spread any number of karts evenly across the road.
        let lane = OUTER_LANE * (2.0 * (slot.index as f64 * 0.618_033_988_749_895).fract() as f32 - 1.0);
        let gap = (200.0 * track.scale).min(track.lap_length() / slot.count as f32);
        let mut kart = Self {
            id: world.add_body(body),
            copy: slot.copy,
            heading: Vec3::Z,
            up: Vec3::Y,
            top_speed: TOP_SPEEDS[0] + (TOP_SPEEDS[1] - TOP_SPEEDS[0]) * rng.f32(),
            lane,
            next: 0,
            goal: Vec3::ZERO,
            frames_on_goal: 0,
            boost: 0,
            waypoints_passed: 0,
            due: 0,
            controls: None,
        };
        kart.move_to(world, track, track.spawn_point(-gap * slot.index as f32, lane, rng));
        kart.due = kart.next;
        kart
    }

    fn move_to(&mut self, world: &mut World, track: &Track, spawn: SpawnPoint) {
        self.heading = spawn.heading;
        self.up = spawn.up;
        self.next = spawn.next;
        self.frames_on_goal = 0;
        self.boost = 0;
        self.goal = if track.has_lap() { track.lane_point(self.next, self.lane) } else { spawn.position };
        world[self.id].velocity = [0.0; 3];
        world[self.id].rotation = rotation(self.heading, self.up);
        world.teleport(self.id, spawn.position + spawn.up * ((CENTER_HEIGHT + 20.0) * track.scale));
    }

    /// Puts the kart back on the track if it has left it or is stuck, and returns whether it did.
    pub fn respawn_if_lost(&mut self, world: &mut World, track: &Track, rng: &mut Rng) -> bool {
        let types = world.outcome(self.id).expect("karts are never removed").types;
        let is_lost = self.frames_on_goal > MAX_FRAMES_PER_GOAL || track.is_out(world[self.id].position.into(), types);
        if is_lost {
            self.move_to(world, track, track.spawn_point_at(self.next, self.lane, rng));
        }
        is_lost
    }

    pub fn boost(&mut self) {
        self.boost = BOOST_FRAMES;
    }

    /// Steers, accelerates, and moves the body to where it wants to be next.
    pub fn drive(&mut self, world: &mut World, track: &Track, rng: &mut Rng) {
        let outcome = world.outcome(self.id).expect("karts are never removed");
        let floor = outcome.floor;
        let is_at_wall = outcome.wall.is_some();
        let body = &mut world[self.id];
        let position = Vec3::from(body.position);
        let mut velocity = Vec3::from(body.velocity);
        // A player may stand still without being put back.
        self.frames_on_goal += u32::from(self.controls.is_none());
        self.boost = self.boost.saturating_sub(1);
        if track.has_lap() {
            self.follow_lap(track, position, rng);
        } else {
            self.wander(track, position, is_at_wall, rng);
        }

        let wanted = horizontal(self.goal - position);
        let right = self.heading.cross(Vec3::Y);
        let alignment = wanted.dot(self.heading);
        let turn = if alignment > 0.0 { wanted.dot(right) } else { 1f32.copysign(wanted.dot(right)) };
        let turn = self.controls.map_or(turn, |controls| controls.steering * PLAYER_STEERING);
        self.heading = horizontal(self.heading + right * turn.clamp(-STEERING, STEERING));
        let ground = floor.map(|floor| Vec3::from(floor.normal)).filter(|normal| normal.y > 0.3);
        self.up =
            self.up.lerp(ground.unwrap_or(Vec3::Y), if ground.is_some() { 0.3 } else { 0.03 }).normalize_or(Vec3::Y);

        if let (Some(floor), Some(normal)) = (floor, ground) {
            let kind = floor.attribute().filter(|_| track.has_wii_types).map_or(ROAD, |attribute| attribute & 31);
            // The driver slows down for a sharp turn.
            let throttle = self.controls.map_or(alignment.max(0.3), |controls| controls.throttle);
            let speed = self.speed_on(kind) * throttle * track.scale;
            let forward = self.heading.reject_from_normalized(normal).normalize_or_zero();
            let right = forward.cross(normal);
            let gain = (speed - velocity.dot(forward)).clamp(-BRAKING * track.scale, ACCELERATION * track.scale);
            velocity += forward * gain - right * (velocity.dot(right) * if kind == ICE { ICE_GRIP } else { GRIP });
        }
        body.rotation = rotation(self.heading, self.up);
        integrate(body, velocity, track.scale);
    }

    fn speed_on(&mut self, kind: u16) -> f32 {
        if let BOOST_PANEL | BOOST_RAMP = kind {
            self.boost();
        }
        match kind {
            _ if self.boost > 0 => BOOST_SPEED,
            WEAK_OFF_ROAD => 0.85 * self.top_speed,
            OFF_ROAD => 0.6 * self.top_speed,
            HEAVY_OFF_ROAD => 0.4 * self.top_speed,
            _ => self.top_speed,
        }
    }

    fn follow_lap(&mut self, track: &Track, position: Vec3, rng: &mut Rng) {
        let [before, at] = [track.lap.len() - 1, 0].map(|on| track.lap[(self.next + on) % track.lap.len()]);
        let offset = (position - self.goal).with_y(0.0);
        let way = Vec3::from(at.position) - Vec3::from(before.position);
        let is_within = |radius: f32| offset.length_squared() < radius * radius;
        let is_past = offset.dot(way) > 0.0 && is_within(4.0 * (at.half_width + ARRIVAL_RADIUS * track.scale));
        if is_past || is_within(ARRIVAL_RADIUS * track.scale) {
            if self.next == self.due {
                self.due = (self.due + 1) % track.lap.len();
                self.waypoints_passed += 1;
            }
            self.next = (self.next + 1) % track.lap.len();
            let drift = LANE_DRIFT * (2.0 * rng.f32() - 1.0);
            self.lane += if (self.lane + drift).abs() < OUTER_LANE { drift } else { -drift };
            self.goal = track.lane_point(self.next, self.lane);
            self.frames_on_goal = 0;
        }
    }

    /// Looks for a goal on the road and in line of sight, straight ahead at first and then at wider angles.
    fn wander(&mut self, track: &Track, position: Vec3, is_at_wall: bool, rng: &mut Rng) {
        let has_arrived = (position - self.goal).with_y(0.0).length() < ARRIVAL_RADIUS * track.scale;
        if !(has_arrived || is_at_wall && self.frames_on_goal.is_multiple_of(30)) {
            return;
        }
        let eye = Vec3::Y * (100.0 * track.scale);
        let found = (1..=8).find_map(|attempt| {
            let swerve = Vec3::new(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * (0.4 * (attempt * attempt) as f32);
            let step = horizontal(self.heading + swerve) * (WANDER_DISTANCE * track.scale);
            track.ground(position + step / 2.0)?;
            let (goal, _) = track.ground(position + step)?;
            let sight = Cast::ray(position + eye, goal + eye).mask(track.kart_walls_and_floors());
            (!track.mesh.is_blocked(sight)).then_some(goal)
        });
        self.goal = found.unwrap_or(position - self.heading * (WANDER_DISTANCE * track.scale));
        if has_arrived {
            self.frames_on_goal = 0;
        }
    }
}
