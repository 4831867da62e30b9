//! Boxes about one unit wide that bounce inside an arena, at the same density whatever their count.

use fastrand::Rng;
use glam::Vec3;
use kcol::broad::Bounds;

const AREA_PER_BOX: f32 = 8.0;
const STRIP_WIDTH: f32 = 10.0;
/// The most that a box moves along an axis in a frame. A kart moves about a third of its length.
const SPEED: f32 = 0.25;

#[derive(Clone, Copy, Debug)]
pub enum Layout {
    Square,
    StripX,
    StripZ,
    Cube,
    /// A column along Y, the one axis that kcol does not sort by.
    Tower,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Variation {
    None,
    /// One box covers the arena.
    HugeBox,
    /// Every box jumps to a random place in every frame.
    Teleport,
    /// One box in a hundred is 10 to 50 times as wide.
    MixedSizes,
    /// Only one box in so many moves.
    OneMovesIn(usize),
}

#[derive(Clone)]
pub struct Scene {
    pub boxes: Vec<Bounds>,
    /// How many of the first boxes move.
    pub moving: usize,
    moving_boxes: Vec<MovingBox>,
    arena_size: Vec3,
    variation: Variation,
    rng: Rng,
}

#[derive(Clone, Copy)]
struct MovingBox {
    center: Vec3,
    half: Vec3,
    velocity: Vec3,
}

impl Scene {
    pub fn new(layout: Layout, count: usize, variation: Variation) -> Self {
        let area = AREA_PER_BOX * count as f32;
        let arena_size = match layout {
            Layout::Square => Vec3::new(area.sqrt(), 1.0, area.sqrt()),
            Layout::StripX => Vec3::new(area / STRIP_WIDTH, 1.0, STRIP_WIDTH),
            Layout::StripZ => Vec3::new(STRIP_WIDTH, 1.0, area / STRIP_WIDTH),
            Layout::Cube => Vec3::splat((2.0 * area).cbrt()),
            Layout::Tower => Vec3::new(STRIP_WIDTH, 2.0 * area / STRIP_WIDTH.powi(2), STRIP_WIDTH),
        };
        let mut rng = Rng::with_seed(1);
        let mut moving_box = |at: usize| {
            let half = match variation {
                Variation::HugeBox if at == 0 => arena_size,
                Variation::MixedSizes if at.is_multiple_of(100) => 5.0 + 20.0 * random(&mut rng),
                _ => 0.25 + 0.5 * random(&mut rng),
            };
            MovingBox { center: random(&mut rng) * arena_size, half, velocity: (2.0 * random(&mut rng) - 1.0) * SPEED }
        };
        let moving_boxes: Vec<_> = (0..count).map(&mut moving_box).collect();
        let moving = if let Variation::OneMovesIn(many) = variation { count / many } else { count };
        Self {
            boxes: moving_boxes.iter().map(MovingBox::bounds).collect(),
            moving,
            moving_boxes,
            arena_size,
            variation,
            rng,
        }
    }

    pub fn advance(&mut self) {
        for (moving_box, bounds) in self.moving_boxes[..self.moving].iter_mut().zip(&mut self.boxes) {
            let next = moving_box.center + moving_box.velocity;
            let leaves = next.cmplt(Vec3::ZERO) | next.cmpgt(self.arena_size);
            moving_box.velocity = Vec3::select(leaves, -moving_box.velocity, moving_box.velocity);
            moving_box.center = match self.variation {
                Variation::Teleport => random(&mut self.rng) * self.arena_size,
                _ => moving_box.center + moving_box.velocity,
            };
            *bounds = moving_box.bounds();
        }
    }
}

impl MovingBox {
    fn bounds(&self) -> Bounds {
        Bounds::new(self.center - self.half, self.center + self.half)
    }
}

fn random(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32())
}
