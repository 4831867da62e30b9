//! A closed maze, and spheres that bounce in it, to test that fast bodies do not tunnel.

use fastrand::Rng;
use glam::{IVec3, Mat3, Vec3};
use kcol::Mesh;
use kcol::broad::Layers;
use kcol::world::{Body, Motion, Shape, World};

use crate::Course;
use crate::course::types::WALL;

/// The width and height of a corridor, and the thickness of a wall.
pub const TILE: f32 = 400.0;
/// The radius of the spheres.
pub const RADIUS: f32 = 10.0;

/// The maze is rotated and moved, so that no wall lies along an axis or on round numbers.
const ROTATION: Mat3 =
    Mat3::from_cols(Vec3::new(0.8, 0.0, -0.6), Vec3::new(0.168, 0.96, 0.224), Vec3::new(0.576, -0.28, 0.768));
const ORIGIN: Vec3 = Vec3::new(1234.5, -321.0, 5432.1);

/// Corridors under a ceiling, with no direction out. It is a grid of cubes, each open or solid.
pub struct Maze {
    side: i32,
    is_open: Vec<bool>,
}

/// Spheres that bounce in a maze. They do not collide with each other, and each is removed once it escapes.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    /// How the world moves them.
    pub motion: Motion,
    /// How many there are.
    pub spheres: usize,
    /// How many steps to run.
    pub steps: usize,
    /// The lowest and the highest speed, in radii a step.
    pub speeds: [f32; 2],
}

/// The two parts of each step of a trial, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Adding, removing and integrating the spheres.
    Setup,
    /// The world's step.
    Collision,
}

/// The result of a [`Trial`].
#[derive(Clone, Copy, Debug, Default)]
pub struct TrialReport {
    /// The spheres that ended a step outside the corridors.
    pub escaped: usize,
    /// The steps that a sphere began inside, over all spheres.
    pub moves: usize,
    /// The contacts in those steps.
    pub contacts: usize,
}

impl Maze {
    /// A maze of `cells` by `cells` junctions, made by a randomised depth-first search.
    pub fn new(cells: u8, seed: u64) -> Self {
        let side = 2 * i32::from(cells.max(1)) + 1;
        let mut maze = Self { side, is_open: vec![false; (side * side) as usize] };
        let mut rng = Rng::with_seed(seed);
        let mut stack = vec![IVec3::new(1, 0, 1)];
        maze.open(stack[0]);
        while let Some(&cell) = stack.last() {
            let is_new = |direction: &IVec3| maze.index(cell + 2 * direction).is_some_and(|at| !maze.is_open[at]);
            let directions: Vec<_> =
                [IVec3::X, IVec3::Z, IVec3::NEG_X, IVec3::NEG_Z].into_iter().filter(is_new).collect();
            if directions.is_empty() {
                stack.pop();
                continue;
            }
            let direction = directions[rng.u32(..directions.len() as u32) as usize];
            maze.open(cell + direction);
            maze.open(cell + 2 * direction);
            stack.push(cell + 2 * direction);
        }
        maze
    }

    /// Every face between an open cube and a solid one, facing the open one.
    pub fn course(&self) -> Course {
        let mut course = Course::default();
        for tile in self.open_tiles() {
            for (axis, sign) in (0..3).flat_map(|axis| [(axis, -1), (axis, 1)]) {
                let [outward, u, v] = [0, 1, 2].map(|next| IVec3::AXES[(axis + next) % 3]);
                if !self.is_open(tile + sign * outward) {
                    let (corner, u, v) = if sign < 0 { (tile, u, v) } else { (tile + outward, v, u) };
                    course.add_quad(
                        [corner, corner + u, corner + u + v, corner + v].map(|c| to_world(c.as_vec3())),
                        WALL,
                    );
                }
            }
        }
        course
    }

    /// Whether `point` is in a corridor.
    pub fn contains(&self, point: [f32; 3]) -> bool {
        let in_tiles = ROTATION.transpose() * (Vec3::from(point) - ORIGIN) / TILE;
        in_tiles.is_finite() && self.is_open(in_tiles.floor().as_ivec3())
    }

    /// Runs a trial.
    pub fn run(&self, trial: Trial) -> TrialReport {
        self.run_with(trial, |_| {})
    }

    /// Runs a trial, and calls `phase_ended` after each phase so that the caller can time it.
    pub fn run_with(&self, trial: Trial, mut phase_ended: impl FnMut(Phase)) -> TrialReport {
        let Trial { motion, spheres, steps, speeds } = trial;
        let mut world = World::new(Mesh::new(&self.course().source()));
        let ball = Shape::ball(RADIUS).expect("the radius is valid");
        let tiles = Vec::from_iter(self.open_tiles());
        let mut rng = Rng::with_seed(1);
        let random = |rng: &mut Rng| Vec3::new(rng.f32(), rng.f32(), rng.f32());
        for _ in 0..spheres {
            let tile = tiles[rng.u32(..tiles.len() as u32) as usize];
            let mut body = Body::new(&ball, to_world(tile.as_vec3() + 0.1 + 0.8 * random(&mut rng)));
            let speed = RADIUS * (speeds[0] + (speeds[1] - speeds[0]) * rng.f32());
            body.velocity = ((random(&mut rng) - 0.5).normalize_or(Vec3::X) * speed).into();
            body.motion = motion;
            body.bounce = 1.0;
            body.layers = Layers::new(0, 0);
            world.add_body(body);
        }
        let mut report = TrialReport::default();
        for _ in 0..steps {
            for (_, body, _) in world.bodies_mut() {
                body.position = (Vec3::from(body.position) + Vec3::from(body.velocity)).into();
            }
            phase_ended(Phase::Setup);
            report.contacts += world.step().contacts;
            phase_ended(Phase::Collision);
            report.moves += world.bodies().len();
            let outside = world.bodies().filter(|(_, body)| !self.contains(body.position)).map(|(id, _)| id);
            report.escaped += Vec::from_iter(outside).into_iter().filter_map(|id| world.remove_body(id)).count();
        }
        report
    }

    fn index(&self, IVec3 { x, y, z }: IVec3) -> Option<usize> {
        (y == 0 && (0..self.side).contains(&x) && (0..self.side).contains(&z)).then(|| (z * self.side + x) as usize)
    }

    fn is_open(&self, tile: IVec3) -> bool {
        self.index(tile).is_some_and(|at| self.is_open[at])
    }

    fn open(&mut self, tile: IVec3) {
        self.is_open[(tile.z * self.side + tile.x) as usize] = true;
    }

    fn open_tiles(&self) -> impl Iterator<Item = IVec3> {
        let tiles = (0..self.side * self.side).map(|at| IVec3::new(at % self.side, 0, at / self.side));
        tiles.filter(|&tile| self.is_open(tile))
    }
}

fn to_world(in_tiles: Vec3) -> Vec3 {
    ORIGIN + ROTATION * (in_tiles * TILE)
}
