//! Where a kart can get to.
//!
//! This is a flood fill over a grid in x and z, with a node for each storey of floor at a grid point. Adjacency of
//! triangles would not do: a fence often stands in the middle of one, and a kart can drop from one floor to another.
//!
//! A wall stops the fill from both sides. In the game its back does not, but that is one fault, a flipped wall, and all
//! that lies beyond it is out of reach once it is mended.

use kcol_core::{Mask, Vec3};
use kcol_query::{Cast, Face, Hit, Mesh};
use kcol_source::Kmp;
use rustc_hash::FxHashMap;

use super::course::{self, FLOORS, Ground, KART_HEIGHT, OBSTACLES, ROUTE_ABOVE, ROUTE_BELOW};

/// The distance between grid points, which is about a kart's length, unless the floors are too large for that.
const MIN_SPACING: f32 = 200.0;
/// The spacing grows until all the floors would have about this many nodes.
const TARGET_NODES: f32 = 200_000.0;
/// The fill stops here. Only floors that are far longer than any course can have so many.
const MAX_NODES: usize = 1 << 20;
/// Without a KMP, karts start on these: road, road 2, boost panels, boost ramps and jump pads.
const ROADS: Mask = Mask(0x0080_01C1);
/// A point counts as seen if nothing is in the way until this close to it, so that it can lie on a face.
const SIGHT_MARGIN: f32 = 15.0;

/// A point of floor that a kart can stand on.
#[derive(Clone, Copy)]
struct Node {
    ground: Ground,
    /// Whether it is at its cell's grid point. A seed lies anywhere in its cell.
    is_on_grid: bool,
    /// The node that was added to the same cell before it.
    older: Option<u32>,
}

/// The floor that karts can get to.
pub(super) struct Reach<'a> {
    pub mesh: &'a Mesh,
    /// Whether karts start on every road, for lack of a KMP that fits. They may then start inside something solid.
    pub is_guessed: bool,
    spacing: f32,
    nodes: Vec<Node>,
    /// The newest node in each cell.
    newest: FxHashMap<[i32; 2], u32>,
}

impl<'a> Reach<'a> {
    /// Fills from the KMP's points, or from the road if there is no KMP or it does not fit the course.
    pub fn new(mesh: &'a Mesh, kmp: Option<&Kmp>) -> Self {
        let floors: Vec<Face> = mesh.faces().filter(|face| course::is_drivable(face.attribute, face.normal)).collect();
        let area: f32 = floors.iter().map(area_from_above).sum();
        let spacing = (area / TARGET_NODES).sqrt().max(MIN_SPACING);
        let mut reach = Self { mesh, is_guessed: false, spacing, nodes: Vec::new(), newest: FxHashMap::default() };

        let points = kmp.map(points_of).unwrap_or_default();
        let floor_under = |&point: &Vec3| course::look_down(mesh, point, ROUTE_ABOVE, ROUTE_BELOW, FLOORS);
        let seeds: Vec<Hit> = points.iter().filter_map(floor_under).collect();
        let drivable = seeds.iter().filter(|hit| course::is_drivable(hit.attribute, hit.normal));
        drivable.filter_map(|&hit| Ground::new(hit)).for_each(|ground| reach.fill_from(ground));
        reach.is_guessed = reach.nodes.is_empty() || 2 * seeds.len() < points.len();
        if reach.is_guessed {
            let has_road = floors.iter().any(|face| ROADS.contains(face.attribute));
            for face @ &Face { prism, attribute, .. } in
                floors.iter().filter(|face| !has_road || ROADS.contains(face.attribute))
            {
                reach.fill_from(Ground { point: course::centroid(face), normal: face.normal.into(), prism, attribute });
            }
        }
        reach
    }

    /// Whether a kart can touch `point`: it is about a kart's height from a node, and nothing is in between.
    pub fn includes(&self, point: Vec3) -> bool {
        self.karts_near(point).any(|kart| self.sees(kart, point))
    }

    /// Whether a kart can drive to `center` with its whole width.
    pub fn includes_kart(&self, center: Vec3) -> bool {
        self.karts_near(center).any(|kart| self.sees(kart, center) && !self.is_stopped(kart, center))
    }

    /// The floor at every node.
    pub fn grounds(&self) -> impl Iterator<Item = Ground> {
        self.nodes.iter().map(|node| node.ground)
    }

    /// The floor at the x and z of `point`, on a storey where karts go and from which they could touch `wall`.
    pub fn ground_beside(&self, wall: &Face, point: Vec3) -> Option<Ground> {
        let [a, b, c] = wall.corners.map(|[_, y, _]| y);
        let heights = a.min(b).min(c) - 2.0 * KART_HEIGHT..a.max(b).max(c);
        let y = self.grounds_near(point).map(|ground| ground.height_at(point)).find(|y| heights.contains(y))?;
        Ground::new(course::look_down(self.mesh, point.with_y(y), KART_HEIGHT, KART_HEIGHT, OBSTACLES)?)
    }

    /// The points of a face that a kart can touch from its front.
    pub fn points_on(&self, face: &Face) -> impl Iterator<Item = Vec3> {
        let normal = Vec3::from(face.normal);
        course::points_on(face, self.spacing).filter(move |&point| {
            self.karts_near(point).any(|kart| (kart - point).dot(normal) > 0.0 && self.sees(kart, point))
        })
    }

    /// The centre of a kart at each node that is next to `point`, with `point` no higher than a kart's top.
    fn karts_near(&self, point: Vec3) -> impl Iterator<Item = Vec3> {
        let heights = -self.spacing / 2.0..2.0 * KART_HEIGHT;
        let is_level = move |ground: &Ground| heights.contains(&(point - ground.point).dot(ground.normal));
        self.grounds_near(point).filter(is_level).map(|ground| ground.point + Vec3::Y * KART_HEIGHT)
    }

    /// The floor at each node that is next to `point`, on every storey.
    fn grounds_near(&self, point: Vec3) -> impl Iterator<Item = Ground> {
        let [x, z] = course::cell_of(point, self.spacing);
        let cells = [0, -1, 1].into_iter().flat_map(move |dx| [0, -1, 1].map(|dz| [x + dx, z + dz]));
        cells.flat_map(|cell| self.nodes_in(cell)).map(|node| node.ground)
    }

    fn is_stopped(&self, from: Vec3, to: Vec3) -> bool {
        self.mesh.is_blocked(course::kart_sweep(from, to).two_sided())
    }

    fn sees(&self, from: Vec3, point: Vec3) -> bool {
        !self.mesh.is_blocked(Cast::ray(from, point.move_towards(from, SIGHT_MARGIN)).mask(OBSTACLES))
    }

    fn fill_from(&mut self, seed: Ground) {
        let cell = course::cell_of(seed.point, self.spacing);
        let is_known = |node: Node| !node.is_on_grid && node.ground.point.distance(seed.point) < course::KART_RADIUS;
        if self.nodes_in(cell).any(is_known) {
            return;
        }
        let mut next = self.nodes.len();
        self.add(cell, seed, false);
        while next < self.nodes.len() && self.nodes.len() < MAX_NODES {
            let ground = self.nodes[next].ground;
            let [x, z] = course::cell_of(ground.point, self.spacing);
            for cell in [[x, z], [x - 1, z], [x + 1, z], [x, z - 1], [x, z + 1]] {
                if let Some(neighbour) = self.drive(ground, cell) {
                    self.add(cell, neighbour, true);
                }
            }
            next += 1;
        }
    }

    /// The new floor that a kart comes to if it drives from `from` to a cell's grid point, and drops to what is there.
    fn drive(&self, from: Ground, cell: [i32; 2]) -> Option<Ground> {
        let level = Vec3::new(cell[0] as f32 * self.spacing, from.point.y, cell[1] as f32 * self.spacing);
        let is_known =
            |y: f32| self.nodes_in(cell).any(|node| node.is_on_grid && (node.ground.point.y - y).abs() < KART_HEIGHT);
        if is_known(from.height_at(level)) {
            return None;
        }
        let overhead = level.with_y(level.y.max(from.height_at(level)) + self.spacing);
        let ground = Ground::new(course::look_to_bottom(self.mesh, overhead, OBSTACLES)?)?;
        let lift = Vec3::Y * KART_HEIGHT;
        let is_open = || course::ways_to(from, ground.point).all(|end| !self.is_stopped(from.point + lift, end + lift));
        (!is_known(ground.point.y) && is_open()).then_some(ground)
    }

    fn add(&mut self, cell: [i32; 2], ground: Ground, is_on_grid: bool) {
        let older = self.newest.insert(cell, self.nodes.len() as u32);
        self.nodes.push(Node { ground, is_on_grid, older });
    }

    fn nodes_in(&self, cell: [i32; 2]) -> impl Iterator<Item = Node> {
        /// Only so many storeys are looked at, so that a tall stack of floors cannot take quadratic time.
        const MAX_NODES_PER_CELL: usize = 64;
        let node = |index: u32| self.nodes[index as usize];
        let newest = self.newest.get(&cell).copied().map(node);
        std::iter::successors(newest, move |newer| newer.older.map(node)).take(MAX_NODES_PER_CELL)
    }
}

/// The points at which a KMP says that karts will be. The routes carry the fill over jumps and through cannons.
fn points_of(kmp: &Kmp) -> Vec<Vec3> {
    let poses = [kmp.starts(), kmp.respawns()].into_iter().flatten().map(|pose| pose.position);
    let waypoints = [kmp.enemy_route(), kmp.item_route()].into_iter().flatten().map(|point| point.position);
    poses.chain(waypoints).map(Vec3::from).collect()
}

fn area_from_above(face: &Face) -> f32 {
    let [a, b, c] = face.corners.map(Vec3::from);
    (b - a).cross(c - a).y / 2.0
}
