//! A closed maze, and spheres that bounce in it: the test of whether fast bodies stay in.

use std::time::{Duration, Instant};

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

/// The maze is turned and moved, so that no wall lies along an axis or on round numbers.
const TURN: Mat3 =
    Mat3::from_cols(Vec3::new(0.8, 0.0, -0.6), Vec3::new(0.168, 0.96, 0.224), Vec3::new(0.576, -0.28, 0.768));
const ORIGIN: Vec3 = Vec3::new(1234.5, -321.0, 5432.1);

/// Corridors under a ceiling, with no way out. It is a grid of cubes, each open or solid.
pub struct Maze {
    side: i32,
    is_open: Vec<bool>,
}

/// How a [`Maze::trial`] went.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    /// The spheres that ended a step outside the corridors.
    pub escaped: usize,
    /// The steps that a sphere began inside, over all spheres.
    pub moves: usize,
    /// The contacts in those steps.
    pub contacts: usize,
    /// The time that the world spent on them.
    pub time: Duration,
}

impl Maze {
    /// A maze of `cells` by `cells` junctions, dug by a random walk that backs out of dead ends.
    pub fn new(cells: u8, seed: u64) -> Self {
        let side = 2 * i32::from(cells.max(1)) + 1;
        let mut maze = Self { side, is_open: vec![false; (side * side) as usize] };
        let (mut rng, mut trail) = (Rng::with_seed(seed), vec![IVec3::new(1, 0, 1)]);
        maze.dig(trail[0]);
        while let Some(&cell) = trail.last() {
            let is_new = |way: &IVec3| maze.index(cell + 2 * way).is_some_and(|at| !maze.is_open[at]);
            let ways: Vec<_> = [IVec3::X, IVec3::Z, IVec3::NEG_X, IVec3::NEG_Z].into_iter().filter(is_new).collect();
            if ways.is_empty() {
                trail.pop();
                continue;
            }
            let way = ways[rng.u32(..ways.len() as u32) as usize];
            maze.dig(cell + way);
            maze.dig(cell + 2 * way);
            trail.push(cell + 2 * way);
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
                    course.add_quad([corner, corner + u, corner + u + v, corner + v].map(|c| place(c.as_vec3())), WALL);
                }
            }
        }
        course
    }

    /// Whether `point` is in a corridor.
    pub fn contains(&self, point: [f32; 3]) -> bool {
        let in_tiles = TURN.transpose() * (Vec3::from(point) - ORIGIN) / TILE;
        in_tiles.is_finite() && self.is_open(in_tiles.floor().as_ivec3())
    }

    /// Lets `spheres` bounce for `steps`. Each moves by between the two `speeds`, in radii a step, and is taken out
    /// once it escapes. They do not meet each other.
    pub fn trial(&self, motion: Motion, spheres: usize, steps: usize, speeds: [f32; 2]) -> Trial {
        let mut world = World::new(Mesh::new(&self.course().source()));
        let (ball, tiles) = (Shape::ball(RADIUS).expect("the radius is valid"), Vec::from_iter(self.open_tiles()));
        let mut rng = Rng::with_seed(1);
        let random = |rng: &mut Rng| Vec3::new(rng.f32(), rng.f32(), rng.f32());
        for _ in 0..spheres {
            let tile = tiles[rng.u32(..tiles.len() as u32) as usize];
            let mut body = Body::new(&ball, place(tile.as_vec3() + 0.1 + 0.8 * random(&mut rng)));
            let speed = RADIUS * (speeds[0] + (speeds[1] - speeds[0]) * rng.f32());
            body.velocity = ((random(&mut rng) - 0.5).normalize_or(Vec3::X) * speed).into();
            (body.motion, body.bounce, body.layers) = (motion, 1.0, Layers::new(0, 0));
            world.add_body(body);
        }
        let mut trial = Trial { escaped: 0, moves: 0, contacts: 0, time: Duration::ZERO };
        for _ in 0..steps {
            for (_, body, _) in world.bodies_mut() {
                body.position = (Vec3::from(body.position) + Vec3::from(body.velocity)).into();
            }
            let began = Instant::now();
            trial.contacts += world.step().contacts;
            trial.time += began.elapsed();
            trial.moves += world.bodies().len();
            let outside = world.bodies().filter(|(_, body)| !self.contains(body.position)).map(|(id, _)| id);
            trial.escaped += Vec::from_iter(outside).into_iter().filter_map(|id| world.remove_body(id)).count();
        }
        trial
    }

    fn index(&self, IVec3 { x, y, z }: IVec3) -> Option<usize> {
        (y == 0 && (0..self.side).contains(&x) && (0..self.side).contains(&z)).then(|| (z * self.side + x) as usize)
    }

    fn is_open(&self, tile: IVec3) -> bool {
        self.index(tile).is_some_and(|at| self.is_open[at])
    }

    fn dig(&mut self, tile: IVec3) {
        self.is_open[(tile.z * self.side + tile.x) as usize] = true;
    }

    fn open_tiles(&self) -> impl Iterator<Item = IVec3> {
        let tiles = (0..self.side * self.side).map(|at| IVec3::new(at % self.side, 0, at / self.side));
        tiles.filter(|&tile| self.is_open(tile))
    }
}

fn place(in_tiles: Vec3) -> Vec3 {
    ORIGIN + TURN * (in_tiles * TILE)
}
