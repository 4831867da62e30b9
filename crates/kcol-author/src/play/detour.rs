//! Searches for any way round what stops a kart on its route.
//!
//! This is Dijkstra's algorithm over a grid, with a kart that can do more than a real one. On a circuit, the far side of
//! a wall can also be reached by driving the lap backwards, so a way counts only if it is much shorter than that.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use kcol_core::Vec3;
use kcol_query::{Hit, Mesh};
use kcol_source::Kmp;
use rustc_hash::{FxHashMap, FxHashSet};

use super::course::{self, CANNON_TRIGGER, Ground, KART_HEIGHT, OBSTACLES, ROUTE_ABOVE};
use super::follow::{self, Budget, Follower, Stop};
use super::graph::Graph;
use super::kart::{self, Handling, Kart, Obstacle};

/// The distance between grid points.
const SPACING: f32 = 200.0;
/// The search goes from this share of the lap before the leg to as much after it, since one point may be misplaced.
const MARGIN: f32 = 1.0 / 12.0;
/// A way may be this share of the lap long.
const MAX_SHARE: f32 = 0.4;
/// A way of this length is allowed on any lap.
const MIN_LENGTH: f32 = 10_000.0;

/// Whether the search proves that no kart gets past `stop`, on a lap of this length.
pub(super) fn is_impassable(follower: &Follower<'_>, lap: f32, stop: &Stop, budget: &mut Budget) -> bool {
    let &Follower { mesh, kmp, route, .. } = follower;
    let [from, to] = stop.leg;
    let mut goals: FxHashMap<[i32; 2], Vec<Vec3>> = FxHashMap::default();
    for Ground { point, .. } in ground_along(mesh, route, to, MARGIN * lap, budget) {
        goals.entry(course::cell_of(point, SPACING)).or_default().push(point);
    }
    if goals.is_empty() {
        return false;
    }
    let heading = (route.points[to] - route.points[from]).with_y(0.0).normalize_or_zero();
    let max_length = (MAX_SHARE * lap).max(2.0 * stop.ground.point.distance(route.points[to])).max(MIN_LENGTH);
    let mut search = Search {
        mesh,
        kmp,
        goals,
        heading,
        max_length,
        nodes: Vec::new(),
        queue: BinaryHeap::new(),
        seen: FxHashSet::default(),
    };
    search.push(stop.ground, 0.0);
    ground_along(mesh, &route.reversed(), from, MARGIN * lap, budget)
        .into_iter()
        .for_each(|start| search.push(start, 0.0));
    search.run(budget).is_some()
}

/// The floor under the route from point `first` on, until `length` of it has been passed on each branch.
fn ground_along(mesh: &Mesh, route: &Graph, first: usize, length: f32, budget: &mut Budget) -> Vec<Ground> {
    let mut found = Vec::from_iter(follow::ground_under(mesh, route.points[first]));
    let mut is_visited = vec![false; route.points.len()];
    let mut stack = vec![(first, length)];
    while let Some((index, length)) = stack.pop() {
        if length <= 0.0 || std::mem::replace(&mut is_visited[index], true) {
            continue;
        }
        for &next in &route.next[index] {
            let [from, to] = route.ends([index, next]);
            let grounds = course::points_along([from, to], SPACING)
                .take_while(|_| budget.spend(1))
                .filter_map(|point| follow::ground_under(mesh, point));
            let mut grounds: Vec<Ground> = grounds.collect();
            grounds.sort_by(|a, b| a.point.distance(from).total_cmp(&b.point.distance(from)));
            // A stretch with no floor does not count, so that the search reaches the other side of a jump.
            let skipped = grounds.first().map_or(from.distance(to), |ground| ground.point.distance(from));
            found.extend(grounds.iter().take_while(|ground| ground.point.distance(from) - skipped < length));
            stack.push((next, length + skipped - from.distance(to)));
        }
    }
    found
}

struct Search<'a> {
    mesh: &'a Mesh,
    kmp: &'a Kmp,
    /// Points of the route beyond the obstacle, by cell.
    goals: FxHashMap<[i32; 2], Vec<Vec3>>,
    /// The route's direction. Karts jump along it, as well as along the grid.
    heading: Vec3,
    max_length: f32,
    nodes: Vec<Ground>,
    /// The length of the way to a node, and its index.
    queue: BinaryHeap<Reverse<(u32, usize)>>,
    /// The cells that karts have set out from, each with a storey.
    seen: FxHashSet<([i32; 2], i32)>,
}

impl Search<'_> {
    /// Tries every way. It gives up, with `None`, as soon as one may get through.
    fn run(&mut self, budget: &mut Budget) -> Option<()> {
        while let Some(Reverse((length, index))) = self.queue.pop() {
            let ground = self.nodes[index];
            if self.is_goal(ground.point) {
                return None;
            }
            if self.seen.insert(place_of(ground.point)) {
                let [x, z] = course::cell_of(ground.point, SPACING).map(|along| along as f32 * SPACING);
                for direction in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
                    self.drive(ground, length as f32, Vec3::new(x, 0.0, z), direction, budget)?;
                }
                self.drive(ground, length as f32, ground.point, self.heading, budget)?;
            }
        }
        Some(())
    }

    /// Takes a step from `start` along the line through `origin`, and more for as long as the kart could be flying.
    fn drive(&mut self, start: Ground, length: f32, origin: Vec3, direction: Vec3, budget: &mut Budget) -> Option<()> {
        let mut kart = Kart::new(self.mesh, start, Handling::GENEROUS);
        for index in 1.. {
            let before = kart.position;
            let distance = index as f32 * SPACING;
            budget.spend(1).then_some(())?;
            match kart.step((origin + direction * distance).with_y(f32::MAX)) {
                Ok(()) => {}
                // Where a loop takes a kart is not followed.
                Err(Obstacle::Steep(hit)) if kart::is_sticky(hit.attribute) => return None,
                Err(_) => break,
            }
            if let Some(trigger) = self.trigger_between(before, kart.position) {
                let target = course::cannon_target(self.kmp, trigger.attribute)?;
                let landing = course::look_to_bottom(self.mesh, target + Vec3::Y * ROUTE_ABOVE, OBSTACLES)?;
                self.push(Ground::new(landing)?, length + distance + before.distance(target));
            }
            if let Some(ground) = kart.ground.filter(|ground| !self.seen.contains(&place_of(ground.point))) {
                self.push(ground, length + distance);
            }
            if !kart.can_be_flying() {
                break;
            }
        }
        Some(())
    }

    fn push(&mut self, ground: Ground, length: f32) {
        if length < self.max_length {
            self.queue.push(Reverse((length as u32, self.nodes.len())));
            self.nodes.push(ground);
        }
    }

    fn is_goal(&self, point: Vec3) -> bool {
        let lift = Vec3::Y * KART_HEIGHT;
        let is_beside = |&goal: &Vec3| {
            let way = course::kart_sweep(point + lift, goal + lift).two_sided();
            (goal.y - point.y).abs() < SPACING && !self.mesh.is_blocked(way)
        };
        self.goals.get(&course::cell_of(point, SPACING)).is_some_and(|goals| goals.iter().any(is_beside))
    }

    fn trigger_between(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        let lift = Vec3::Y * KART_HEIGHT;
        self.mesh.cast(course::kart_sweep(from + lift, to + lift).mask(CANNON_TRIGGER))
    }
}

fn place_of(point: Vec3) -> ([i32; 2], i32) {
    (course::cell_of(point, SPACING), (point.y / SPACING) as i32)
}
