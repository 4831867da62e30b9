//! Checks that the routes can be driven, and that a lap can be at all.

use kcol_core::Vec3;
use kcol_query::Mesh;
use kcol_source::{Kmp, sections_of};
use rustc_hash::FxHashMap;

use super::course::{self, CANNON_TRIGGER, FALL_BOUNDARY, FLOORS, Ground, KART_HEIGHT};
use super::follow::{self, Budget, Follower, SAME_PLACE, Stop};
use super::graph::{self, Graph};
use super::kart::{Handling, Obstacle};
use super::{checkpoints, detour};
use crate::{Finding, FindingKind};

/// The most steps that karts take in all. A full-size course needs about 20,000, and 200,000 to prove a lap impossible.
const MAX_STEPS: usize = 1 << 21;
/// An object or a cannon within this distance of a leg may carry karts along it.
const CARRIER_REACH: f32 = 5000.0;
/// A floor that is up to this high over a rim is the route's, even if its next point is lower.
const MIN_LEDGE_SEARCH: f32 = 600.0;
/// The one object that stands along every road, and carries nobody.
const ITEM_BOX: u16 = 0x65;

pub(super) fn check(mesh: &Mesh, kmp: &Kmp) -> Vec<Finding> {
    let mut budget = Budget(MAX_STEPS);
    let mut findings = Vec::new();
    let mut blocked: Vec<Vec3> = Vec::new();
    // A lap is judged by the drivers' route, or else by the items'. An arena has none.
    let mut is_lap = !kmp.is_arena();
    for (whose, route) in [("enemy", kmp.enemy_route()), ("item", kmp.item_route())] {
        let route = &Graph::of_route(route);
        let follower = Follower { mesh, kmp, route, handling: Handling::USUAL };
        let stops = follower.stops(&mut budget);
        let dead_ends = if is_lap && !stops.is_empty() { dead_ends(&follower, &mut budget) } else { Vec::new() };
        is_lap &= route.legs().next().is_none();

        let describe = |stop: &Stop| describe(mesh, route, whose, stop);
        findings.extend(dead_ends.iter().map(describe).map(|finding| {
            let message = format!("no lap can be driven: {}, and there is no way round", finding.message);
            Finding { kind: FindingKind::NoLap, message, ..finding }.into_error()
        }));
        blocked.extend(dead_ends.iter().map(|end| end.ground.point));
        // What makes a lap impossible is in the way of both routes, and is reported once.
        let is_new = |stop: &&Stop| blocked.iter().all(|point| point.distance(stop.ground.point) > SAME_PLACE);
        findings.extend(stops.iter().filter(is_new).map(describe));
        if budget.0 == 0 {
            let message = format!("it stopped following the {whose} route after {MAX_STEPS} steps");
            findings.push(course::near_floor(mesh, FindingKind::Unchecked, route.points[0], message));
            break;
        }
    }
    findings
}

/// The stops that no kart gets past, unless some branch of the route avoids them all.
fn dead_ends(follower: &Follower<'_>, budget: &mut Budget) -> Vec<Stop> {
    let &Follower { mesh, kmp, route, .. } = follower;
    let stops = Follower { handling: Handling::GENEROUS, ..*follower }.stops(budget);
    let lap = lap_length(kmp, route);
    // Authors copy a branch to make drivers choose it more often. The copies share one search, from and to all of them.
    let firsts = route.firsts_by_position();
    let joined = &route.with_legs(route.legs().map(|leg| leg.map(|index| firsts[index])));
    let mut verdicts = FxHashMap::default();
    let mut is_dead_end = |stop: &&Stop| {
        let stop = &Stop { leg: stop.leg.map(|index| firsts[index]), ..**stop };
        *verdicts.entry((stop.leg, stop.ground.point.round().to_array().map(f32::to_bits))).or_insert_with(|| {
            budget.0 > 0
                && !is_carrier_near(mesh, kmp, route, stop)
                && detour::is_impassable(&Follower { route: joined, ..*follower }, lap, stop, budget)
        })
    };
    // The end of a leg is out of reach from before every stop that comes ahead of the one to blame.
    let on_each_leg = stops.chunk_by(|a, b| a.leg == b.leg);
    let ends: Vec<Stop> = on_each_leg.filter_map(|stops| stops.iter().rfind(&mut is_dead_end)).copied().collect();
    let open = route.with_legs(route.legs().filter(|&leg| ends.iter().all(|end| end.leg != leg)));
    if open.lap_length(0).is_finite() { Vec::new() } else { ends }
}

/// The length of a lap. A route of a few points cuts corners, so the checkpoints have a say.
fn lap_length(kmp: &Kmp, route: &Graph) -> f32 {
    let whole = |graph: &Graph| graph.legs().map(|leg| graph.length(leg)).sum::<f32>();
    // A graph that does not close has no lap, and one that does is at least a lap long.
    let length = |graph: &Graph| graph.lap_length(0).min(whole(graph));
    length(route).max(length(&checkpoints::graph(kmp)))
}

/// Whether an object or a cannon may take karts past the stop. An object's floors are not in the course's KCL.
fn is_carrier_near(mesh: &Mesh, kmp: &Kmp, route: &Graph, stop: &Stop) -> bool {
    let way @ [from, to] = [stop.ground.point, route.points[stop.leg[1]]];
    let is_near = |point: Vec3| from.lerp(to, graph::fraction_along(way, point)).distance(point) < CARRIER_REACH;
    let cannon = mesh.nearest(from, CANNON_TRIGGER).map(|nearest| nearest.point);
    let objects = sections_of(kmp).objects.iter().filter(|object| object.id != ITEM_BOX).map(|object| object.position);
    objects.chain(cannon).map(Vec3::from).any(is_near)
}

fn describe(mesh: &Mesh, route: &Graph, whose: &str, stop: &Stop) -> Finding {
    let finding = |kind, prism, position: Vec3, what: &str| {
        let [from, to] = stop.leg;
        Finding::warning(kind, prism, position.round(), format!("the {whose} route from point {from} to {to} {what}"))
    };
    let step = |prism, position, height: f32| {
        finding(FindingKind::Step, prism, position, &format!("meets a step {height:.0} high"))
    };
    match stop.obstacle {
        Obstacle::Wall(hit) | Obstacle::Steep(hit) => {
            finding(FindingKind::BlockedRoute, hit.prism, hit.point.into(), "runs into this wall")
        }
        Obstacle::OutOfBounds(hit) => {
            let what = if FALL_BOUNDARY.contains(hit.attribute) { "fall boundary" } else { "out-of-bounds floor" };
            finding(FindingKind::BlockedRoute, hit.prism, hit.point.into(), &format!("runs into this {what}"))
        }
        Obstacle::Step(hit, height) => step(hit.prism, hit.point.into(), height),
        Obstacle::Gap => match ledge_ahead(mesh, stop.ground, route.points[stop.leg[1]]) {
            Some(ledge) => step(ledge.prism, ledge.point, ledge.point.y - stop.ground.point.y),
            None => {
                let what = "leaves the floor here, with no ramp, jump pad or cannon that takes a kart across";
                finding(FindingKind::Gap, stop.ground.prism, stop.ground.point, what)
            }
        },
    }
}

/// The route's floor, if it goes on right over the end of `rim`. A kart drives in under so high a step, and falls.
fn ledge_ahead(mesh: &Mesh, rim: Ground, next_point: Vec3) -> Option<Ground> {
    let ahead = rim.point + (next_point - rim.point).with_y(0.0).normalize_or_zero() * KART_HEIGHT;
    let height = follow::ground_under(mesh, next_point)?.point.y - rim.point.y + KART_HEIGHT;
    Ground::new(course::look_down(mesh, ahead, height.max(MIN_LEDGE_SEARCH), -KART_HEIGHT, FLOORS)?)
}
