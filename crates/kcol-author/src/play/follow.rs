//! Drives along each leg of a route, and notes what stops the kart.

use kcol_core::{Sphere, Vec3};
use kcol_query::{Cast, Mesh};
use kcol_source::Kmp;

use super::course::{self, CANNON_TRIGGER, FLOORS, Ground, KART_RADIUS, MIN_FLOOR_Y, OBSTACLES, ROUTE_ABOVE};
use super::graph::{self, Graph, Leg};
use super::kart::{Handling, Kart, Obstacle};

/// The length of a step.
const STEP: f32 = KART_RADIUS;
/// How far to each side of a leg a kart tries, since a driver steers round what the line only clips.
const LANES: [f32; 4] = [100.0, -100.0, 200.0, -200.0];
/// Stops within this distance of each other have one cause.
pub(super) const SAME_PLACE: f32 = 1000.0;
/// After a stop, another kart sets out at least this much further on.
const RESTART_DISTANCE: f32 = 300.0;
/// Judging a stop takes about as long as this many steps.
const STEPS_PER_STOP: usize = 1000;
/// A point that is higher than this over its floor is taken to be in a jump, and no kart starts there.
const MAX_POINT_HEIGHT: f32 = 2000.0;
/// A leg that passes this close to a cannon trigger enters it.
const CANNON_REACH: f32 = 500.0;

/// What stopped a kart on one leg.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub leg: Leg,
    pub obstacle: Obstacle,
    /// The last floor that the kart had.
    pub ground: Ground,
}

/// How many more steps karts may take, so that a vast route cannot take long.
pub(super) struct Budget(pub usize);

impl Budget {
    /// Takes some steps, and says whether any are left.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.0 = self.0.saturating_sub(steps);
        self.0 > 0
    }
}

/// How a kart comes to a point of the route.
#[derive(Clone)]
enum Arrival<'a> {
    Driving(Kart<'a>),
    /// From a cannon, on its way to this target.
    Shot(Vec3),
    /// It was stopped or went where it cannot be followed, so another starts from here.
    Lost,
}

pub(super) struct Follower<'a> {
    pub mesh: &'a Mesh,
    pub kmp: &'a Kmp,
    pub route: &'a Graph,
    pub handling: Handling,
}

impl<'a> Follower<'a> {
    /// Drives every leg once, in the route's order, so that a jump can span several.
    pub fn stops(&self, budget: &mut Budget) -> Vec<Stop> {
        let mut stops = Vec::new();
        let mut is_visited = vec![false; self.route.points.len()];
        let mut stack: Vec<_> = (0..is_visited.len()).rev().map(|index| (index, Arrival::Lost)).collect();
        while let Some((from, arrival)) = stack.pop() {
            if std::mem::replace(&mut is_visited[from], true) {
                continue;
            }
            for &to in &self.route.next[from] {
                stack.push((to, self.drive_leg(&arrival, [from, to], &mut stops, budget)));
            }
        }
        stops
    }

    fn drive_leg(&self, arrival: &Arrival<'a>, leg: Leg, stops: &mut Vec<Stop>, budget: &mut Budget) -> Arrival<'a> {
        let ends @ [from, to] = self.route.ends(leg);
        let kart_on = |ground| Kart::new(self.mesh, ground, self.handling);
        let mut kart = match (arrival, self.cannon_target(ends)) {
            (_, Some(target)) => return Arrival::Shot(target),
            (&Arrival::Shot(target), _) if to.distance(target) < from.distance(target) => return arrival.clone(),
            _ if ends.iter().any(|&end| self.is_in_loop(end)) => None,
            (Arrival::Driving(kart), _) => Some(kart.clone()),
            _ => ground_under(self.mesh, from).map(kart_on),
        };
        let mut start = from;
        while let Some(driver) = kart.take() {
            let stop = match self.drive_lanes(&driver, leg, start, budget) {
                Ok(arrival) => return arrival,
                Err(Stop { obstacle: Obstacle::Steep(_), .. }) => break,
                Err(stop) => stop,
            };
            stops.push(stop);
            budget.spend(STEPS_PER_STOP);
            if let Some((point, ground)) = self.ground_beyond(&stop, [start, to], budget) {
                (start, kart) = (point, Some(kart_on(ground)));
            }
        }
        Arrival::Lost
    }

    /// Drives from `start` to the end of the leg, in whichever lane gets furthest.
    fn drive_lanes(&self, kart: &Kart<'a>, leg: Leg, start: Vec3, budget: &mut Budget) -> Result<Arrival<'a>, Stop> {
        let end = self.route.points[leg[1]];
        let heading = (end - start).with_y(0.0).normalize_or_zero();
        let mut drive = |lane: f32| {
            let line = [start, end].map(|point| point + heading.cross(Vec3::Y) * lane);
            self.drive_lane(kart.clone(), leg, line, budget)
        };
        let mut best = drive(0.0);
        for lane in LANES {
            // Steering gets round the edge of a wall or a pit, but a step is a slip wherever it is.
            let Err(Stop { obstacle: Obstacle::Wall(_) | Obstacle::OutOfBounds(_) | Obstacle::Gap, ground, .. }) = best
            else {
                break;
            };
            let tried = drive(lane);
            if tried.as_ref().err().is_none_or(|stop| (stop.ground.point - ground.point).dot(heading) > SAME_PLACE) {
                best = tried;
            }
        }
        best
    }

    /// The next point of the line beyond a stop where the road goes on, and its floor.
    fn ground_beyond(&self, stop: &Stop, line @ [from, to]: [Vec3; 2], budget: &mut Budget) -> Option<(Vec3, Ground)> {
        let mut point = from.lerp(to, graph::fraction_along(line, stop.ground.point));
        let max_height = point.y - stop.ground.point.y + ROUTE_ABOVE;
        loop {
            point = point.move_towards(to, RESTART_DISTANCE);
            if point == to || !budget.spend(1) {
                return None;
            }
            if let Some(ground) = ground_under(self.mesh, point).filter(|ground| point.y - ground.point.y < max_height)
            {
                return Some((point, ground));
            }
        }
    }

    fn drive_lane(
        &self,
        mut kart: Kart<'a>,
        leg: Leg,
        [from, to]: [Vec3; 2],
        budget: &mut Budget,
    ) -> Result<Arrival<'a>, Stop> {
        let stop = |kart: &Kart<'_>, obstacle| Stop {
            leg,
            obstacle,
            ground: kart.ground.or(kart.rim).expect("a kart has a floor or has left one"),
        };
        for [start, end] in [[kart.position.with_y(from.y), from], [from, to]] {
            let count = ((end - start).with_y(0.0).length() / STEP).round() as usize;
            for index in 1..=count {
                if !budget.spend(1) {
                    return Ok(Arrival::Lost);
                }
                let point = start.lerp(end, index as f32 / count as f32);
                kart.step(point + Vec3::Y * ROUTE_ABOVE).map_err(|obstacle| stop(&kart, obstacle))?;
            }
        }
        // The kart may have dropped to another storey, and driven along under the route.
        let floor_y = ground_under(self.mesh, to).map_or(kart.position.y, |ground| ground.point.y);
        match kart.rim {
            Some(rim) if floor_y > kart.position.y.max(kart.ceiling_at(to)) + ROUTE_ABOVE => {
                Err(Stop { leg, obstacle: Obstacle::Gap, ground: rim })
            }
            _ if kart.ground.is_some() && (floor_y - kart.position.y).abs() > ROUTE_ABOVE => Ok(Arrival::Lost),
            _ => Ok(Arrival::Driving(kart)),
        }
    }

    /// Where a kart is shot to, if this leg enters a cannon.
    fn cannon_target(&self, [from, to]: [Vec3; 2]) -> Option<Vec3> {
        let trigger =
            self.mesh.cast(Cast::sweep(Sphere::new(from, CANNON_REACH), to).mask(CANNON_TRIGGER).two_sided())?;
        Some(course::cannon_target(self.kmp, trigger.attribute).unwrap_or(to))
    }

    /// Whether the point is on a floor that is upright or overhead, where looking down finds some other floor.
    fn is_in_loop(&self, point: Vec3) -> bool {
        let face = self.mesh.nearest(point, FLOORS).and_then(|nearest| self.mesh.face(nearest.prism));
        face.is_some_and(|face| face.normal[1] <= MIN_FLOOR_Y && super::kart::is_sticky(face.attribute))
    }
}

/// The floor that a point of a route stands on.
pub(super) fn ground_under(mesh: &Mesh, point: Vec3) -> Option<Ground> {
    Ground::new(course::look_down(mesh, point, ROUTE_ABOVE, MAX_POINT_HEIGHT, OBSTACLES)?)
}
