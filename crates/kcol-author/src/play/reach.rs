//! Where a kart can get to.
//!
//! This is a flood fill over a grid in x and z, with a node for each storey of floor at a grid point. Adjacency of
//! triangles would not do: a fence often stands in the middle of one, and a kart can drop from one floor to another.

use kcol_math::Vec3;
use kcol_query::{Cast, Face, Hit, Mesh};
use kcol_source::{Kmp, Mask};
use rustc_hash::FxHashMap;

use super::course::{self, FLOORS, HORIZONTAL_Y, KART_HEIGHT, OBSTACLES, WALLS};
use super::kmp::{ROUTE_ABOVE, ROUTE_BELOW};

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
    point: Vec3,
    normal: Vec3,
    /// Whether it is at its cell's grid point. A seed lies anywhere in its cell.
    is_on_grid: bool,
    /// The node that was added to the same cell before it.
    older: Option<u32>,
}

/// The floor that karts can get to.
pub(super) struct Reach<'a> {
    pub mesh: &'a Mesh,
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
        let mut reach = Self { mesh, spacing, nodes: Vec::new(), newest: FxHashMap::default() };

        let points = kmp.map(points_of).unwrap_or_default();
        let floor_under = |&point: &Vec3| course::look_down(mesh, point, ROUTE_ABOVE, ROUTE_BELOW, FLOORS);
        let seeds: Vec<Hit> = points.iter().filter_map(floor_under).collect();
        for hit in seeds.iter().filter(|hit| course::is_drivable(hit.attribute, hit.normal)) {
            reach.fill_from(hit.point.into(), hit.normal.into());
        }
        if reach.nodes.is_empty() || 2 * seeds.len() < points.len() {
            let has_road = floors.iter().any(|face| ROADS.contains(face.attribute));
            for face in floors.iter().filter(|face| !has_road || ROADS.contains(face.attribute)) {
                reach.fill_from(course::centroid(face), face.normal.into());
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
        self.karts_near(center).any(|kart| self.sees(kart, center) && !course::is_kart_stopped(self.mesh, kart, center))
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
        let [x, z] = self.cell_of(point);
        let cells = [0, -1, 1].into_iter().flat_map(move |dx| [0, -1, 1].map(|dz| [x + dx, z + dz]));
        let is_level = move |node: &Node| {
            (-self.spacing / 2.0..2.0 * KART_HEIGHT).contains(&(point - node.point).dot(node.normal))
        };
        cells.flat_map(|cell| self.nodes_in(cell)).filter(is_level).map(|node| node.point + Vec3::Y * KART_HEIGHT)
    }

    fn sees(&self, from: Vec3, point: Vec3) -> bool {
        !self.mesh.is_blocked(Cast::ray(from, point.move_towards(from, SIGHT_MARGIN)).mask(OBSTACLES))
    }

    fn fill_from(&mut self, point: Vec3, normal: Vec3) {
        let cell = self.cell_of(point);
        let is_known = |node: Node| !node.is_on_grid && node.point.distance(point) < course::KART_RADIUS;
        if self.nodes_in(cell).any(is_known) {
            return;
        }
        let mut next = self.nodes.len();
        self.add(cell, Node { point, normal, is_on_grid: false, older: None });
        while next < self.nodes.len() && self.nodes.len() < MAX_NODES {
            let node = self.nodes[next];
            let [x, z] = self.cell_of(node.point);
            for cell in [[x, z], [x - 1, z], [x + 1, z], [x, z - 1], [x, z + 1]] {
                if let Some(neighbour) = self.drive(node, cell) {
                    self.add(cell, neighbour);
                }
            }
            next += 1;
        }
    }

    /// The new node that a kart comes to if it drives from `from` to a cell's grid point, and drops to what is there.
    fn drive(&self, from: Node, cell: [i32; 2]) -> Option<Node> {
        let level = Vec3::new(cell[0] as f32 * self.spacing, from.point.y, cell[1] as f32 * self.spacing);
        let on_slope = level.with_y(level.y - (level - from.point).dot(from.normal) / from.normal.y);
        let is_known =
            |y: f32| self.nodes_in(cell).any(|node| node.is_on_grid && (node.point.y - y).abs() < KART_HEIGHT);
        if is_known(on_slope.y) {
            return None;
        }
        let ahead = level.with_y(level.y.max(on_slope.y));
        let hit =
            course::look_down(self.mesh, ahead, self.spacing, course::height_over_bottom(self.mesh, ahead), OBSTACLES)?;
        let is_flat_wall = WALLS.contains(hit.attribute) && hit.normal[1] > HORIZONTAL_Y;
        if !(is_flat_wall || course::is_drivable(hit.attribute, hit.normal)) || is_known(hit.point[1]) {
            return None;
        }
        let is_stopped = |end_y: f32| {
            let lift = Vec3::Y * KART_HEIGHT;
            course::is_kart_stopped(self.mesh, from.point + lift, level.with_y(end_y) + lift)
        };
        // Both ways must be clear. The line to a higher floor could pass over the face of a step, and the kart's own
        // floor could lead under a fence that stands on the higher one.
        let floor_y = hit.point[1];
        if is_stopped(floor_y.clamp(level.y, ahead.y)) || (floor_y > ahead.y && is_stopped(floor_y)) {
            return None;
        }
        Some(Node { point: level.with_y(floor_y), normal: hit.normal.into(), is_on_grid: true, older: None })
    }

    fn add(&mut self, cell: [i32; 2], node: Node) {
        let older = self.newest.insert(cell, self.nodes.len() as u32);
        self.nodes.push(Node { older, ..node });
    }

    fn nodes_in(&self, cell: [i32; 2]) -> impl Iterator<Item = Node> {
        /// Only so many storeys are looked at, so that a tall stack of floors cannot take quadratic time.
        const MAX_NODES_PER_CELL: usize = 64;
        let node = |index: u32| self.nodes[index as usize];
        let newest = self.newest.get(&cell).copied().map(node);
        std::iter::successors(newest, move |newer| newer.older.map(node)).take(MAX_NODES_PER_CELL)
    }

    fn cell_of(&self, point: Vec3) -> [i32; 2] {
        // The bound leaves room to add a neighbour's offset.
        [point.x, point.z].map(|along| (along / self.spacing).round().clamp(-1e9, 1e9) as i32)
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
