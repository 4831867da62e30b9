//! Fast balls that bounce in a closed maze, to time continuous collision. They do not collide with each other.

use std::iter::repeat_with;
use std::sync::Arc;

use fastrand::Rng;
use glam::Vec3;
use kcol::Mesh;
use kcol::broad::Layers;
use kcol::world::{Body, Shape, World};
use kcol_scenes::maze::{Maze, RADIUS};

/// The start of a flight. Each engine then moves the balls itself, with no gravity, friction or loss of speed.
pub struct Balls {
    maze: Maze,
    /// The maze's walls.
    pub course: Arc<Mesh>,
    /// Each ball's position, and its velocity in lengths a step.
    pub start: Vec<[Vec3; 2]>,
    /// How long the flight lasts.
    pub steps: usize,
}

/// What happened in a flight.
#[derive(Clone, Copy, Debug)]
pub struct Flight {
    /// The contacts, over all steps.
    pub contacts: usize,
    /// The balls that ended any step outside the corridors.
    pub escaped: usize,
    /// The mean straight distance of a move. It shows whether an engine drops the rest of a move after a hit.
    pub radii_a_step: f64,
}

impl Balls {
    /// Scatters balls clear of the walls, heading in any direction.
    pub fn new(count: usize, radii_a_step: f32, steps: usize, seed: u64) -> Self {
        let maze = Maze::new(8, seed);
        let course = Mesh::new(&maze.course().source());
        let corners = course.faces().flat_map(|face| face.corners).map(Vec3::from);
        let (min, max) = corners.fold((Vec3::MAX, Vec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
        let mut rng = Rng::with_seed(seed);
        let mut random = || Vec3::new(rng.f32(), rng.f32(), rng.f32());
        let ball = || [min + (max - min) * random(), (random() - 0.5).normalize_or(Vec3::X) * radii_a_step * RADIUS];
        let is_clear = |&[center, _]: &[Vec3; 2]| {
            let mut offsets = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            offsets.all(|offset| maze.contains((center + 3.0 * RADIUS * offset).into()))
        };
        let start = repeat_with(ball).filter(is_clear).take(count).collect();
        Self { maze, course: course.into(), start, steps }
    }

    /// Runs every step. This is the work to time.
    pub fn fly(&self, engine: &mut dyn BallEngine) {
        (0..self.steps).for_each(|_| engine.step());
    }

    /// The same, and looks at the balls after each step.
    pub fn count(&self, engine: &mut dyn BallEngine) -> Flight {
        let mut has_escaped = vec![false; self.start.len()];
        let (mut contacts, mut distance) = (0, 0.0);
        for _ in 0..self.steps {
            let before = engine.positions();
            engine.step();
            contacts += engine.contacts();
            for ((from, to), has_escaped) in before.into_iter().zip(engine.positions()).zip(&mut has_escaped) {
                distance += f64::from(from.distance(to) / RADIUS);
                *has_escaped |= !self.maze.contains(to.into());
            }
        }
        let escaped = has_escaped.into_iter().filter(|&has_escaped| has_escaped).count();
        Flight { contacts, escaped, radii_a_step: distance / (self.steps * self.start.len()) as f64 }
    }
}

/// An engine that holds the maze and the balls.
pub trait BallEngine {
    /// Moves each ball by its velocity, and bounces it off the walls.
    fn step(&mut self);

    /// Where each ball is.
    fn positions(&self) -> Vec<Vec3>;

    /// The contacts of the last step.
    fn contacts(&self) -> usize;
}

/// kcol's world.
pub struct KcolBalls {
    world: World,
    contacts: usize,
}

impl KcolBalls {
    /// Puts the balls at their start.
    pub fn new(balls: &Balls) -> Self {
        let mut world = World::new(Arc::clone(&balls.course));
        let shape = Shape::ball(RADIUS).expect("the radius is valid");
        for &[position, velocity] in &balls.start {
            let mut body = Body::new(&shape, position);
            body.velocity = velocity.into();
            body.bounce = 1.0;
            body.layers = Layers::new(0, 0);
            world.add_body(body);
        }
        world.step();
        Self { world, contacts: 0 }
    }
}

impl BallEngine for KcolBalls {
    fn step(&mut self) {
        for (_, body, _) in self.world.bodies_mut() {
            body.position = (Vec3::from(body.position) + Vec3::from(body.velocity)).into();
        }
        self.contacts = self.world.step().contacts;
    }

    fn positions(&self) -> Vec<Vec3> {
        self.world.bodies().map(|(_, body)| body.position.into()).collect()
    }

    fn contacts(&self) -> usize {
        self.contacts
    }
}
