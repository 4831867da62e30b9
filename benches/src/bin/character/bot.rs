//! A seeded player, whose inputs depend on nothing but the level and the seed.

use fastrand::Rng;
use glam::Vec3;
use kcol::{Cast, Mask, Mesh};

pub const RADIUS: f32 = 0.4;
pub const HEIGHT: f32 = 1.8;
pub const STEP_HEIGHT: f32 = 0.3;
pub const MAX_SLOPE_DEGREES: f32 = 50.0;
pub const FRAME_TIME: f32 = 1.0 / 60.0;
const GRAVITY: f32 = 20.0;
const JUMP_SPEED: f32 = 7.0;
const SPEEDS: [f32; 6] = [0.0, 1.0, 4.0, 4.0, 8.0, 8.0];

/// It starts afresh somewhere else this often, so that it visits the whole level.
const LIFE_FRAMES: usize = 600;

/// A character controller for a capsule of the bot's size.
pub trait Controller {
    /// Puts its feet at `feet`.
    fn place(&mut self, feet: Vec3);

    /// Moves it by `step`. Returns where its feet are, and whether it is grounded.
    fn walk(&mut self, step: Vec3) -> (Vec3, bool);
}

/// What the player does in one frame.
#[derive(Clone, Copy)]
pub struct Input {
    pub velocity: Vec3,
    /// It has no effect in the air.
    pub jumps: bool,
}

/// What came of one frame.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub from: Vec3,
    pub step: Vec3,
    pub to: Vec3,
    pub is_grounded: bool,
    /// How many frames ago it was placed.
    pub age: usize,
}

pub struct Bot {
    inputs: Vec<Input>,
    /// Where each life starts.
    starts: Vec<Vec3>,
    /// Below this it has left the level, and starts its life again.
    lowest: f32,
}

impl Bot {
    /// A bot for `level`, unless that has no floor with room for it.
    pub fn new(level: &Mesh, frames: usize, seed: u64) -> Option<Self> {
        let mut rng = Rng::with_seed(seed);
        let [min, max] = level.bounds()?.map(Vec3::from);
        let mut find_start = || (0..10_000).find_map(|_| try_start(level, [min, max], &mut rng));
        let starts = (0..frames.div_ceil(LIFE_FRAMES)).map(|_| find_start()).collect::<Option<_>>()?;
        let mut inputs = Vec::new();
        while inputs.len() < frames {
            let (sine, cosine) = (rng.f32() * std::f32::consts::TAU).sin_cos();
            let velocity = Vec3::new(cosine, 0.0, sine) * SPEEDS[rng.usize(..SPEEDS.len())];
            inputs.extend((0..rng.usize(15..120)).map(|_| Input { velocity, jumps: rng.u8(..120) == 0 }));
        }
        inputs.truncate(frames);
        Some(Self { inputs, starts, lowest: min.y - HEIGHT })
    }

    /// Replaces `frames` with what happens when `controller` is given the inputs.
    pub fn play(&self, controller: &mut impl Controller, frames: &mut Vec<Frame>) {
        frames.clear();
        for (inputs, &start) in self.inputs.chunks(LIFE_FRAMES).zip(&self.starts) {
            let mut player = None;
            for &input in inputs {
                let alive = player.take().filter(|player: &Player| player.feet.y >= self.lowest);
                frames.push(
                    player.insert(alive.unwrap_or_else(|| Player::new(controller, start))).step(controller, input),
                );
            }
        }
    }
}

/// A game's side of the frame loop.
pub struct Player {
    pub feet: Vec3,
    pub is_grounded: bool,
    rise_speed: f32,
    age: usize,
}

impl Player {
    pub fn new(controller: &mut impl Controller, feet: Vec3) -> Self {
        controller.place(feet);
        Self { feet, is_grounded: false, rise_speed: 0.0, age: 0 }
    }

    pub fn step(&mut self, controller: &mut impl Controller, input: Input) -> Frame {
        if self.is_grounded && self.rise_speed <= 0.0 {
            self.rise_speed = if input.jumps { JUMP_SPEED } else { 0.0 };
        }
        self.rise_speed -= GRAVITY * FRAME_TIME;
        let step = input.velocity.with_y(self.rise_speed) * FRAME_TIME;
        let (to, is_grounded) = controller.walk(step);
        let frame = Frame { from: self.feet, step, to, is_grounded, age: self.age };
        let has_hit_ceiling = step.y > 0.0 && to.y - self.feet.y < 0.5 * step.y;
        if has_hit_ceiling {
            self.rise_speed = 0.0;
        }
        self.feet = to;
        self.is_grounded = is_grounded;
        self.age += 1;
        frame
    }
}

/// The least distance from the level of several points on the axis, less the radius.
pub fn clearance(level: &Mesh, feet: Vec3) -> f32 {
    let axis = (0..=5u8).map(|index| feet + Vec3::Y * (RADIUS + (HEIGHT - 2.0 * RADIUS) * f32::from(index) / 5.0));
    axis.filter_map(|point| level.nearest(point, Mask::ALL)).fold(f32::MAX, |least, near| least.min(near.distance()))
        - RADIUS
}

/// The height of the walkable face that is first below `point`.
pub fn floor_below(level: &Mesh, point: Vec3) -> Option<f32> {
    let hit = level.cast(Cast::ray_along(point, Vec3::NEG_Y, f32::INFINITY).two_sided())?;
    (level.face(hit.prism)?.normal[1] >= MAX_SLOPE_DEGREES.to_radians().cos()).then_some(hit.point[1])
}

fn try_start(level: &Mesh, [min, max]: [Vec3; 2], rng: &mut Rng) -> Option<Vec3> {
    let point = min + (max + Vec3::Y * HEIGHT - min) * Vec3::new(rng.f32(), rng.f32(), rng.f32());
    let feet = point.with_y(floor_below(level, point)? + STEP_HEIGHT);
    (clearance(level, feet) > 0.1 * RADIUS).then_some(feet)
}
