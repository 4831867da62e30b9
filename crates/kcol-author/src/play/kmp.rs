//! Checks a KMP against the course: points with no floor, and targets that do not exist.

use kcol_math::Vec3;
use kcol_query::{Cast, Face, Mesh};
use kcol_source::{Checkpoint, Kmp, Mask, Pose, Waypoint};

use super::course::{self, CANNON_TRIGGER, FLOORS, OUT_OF_BOUNDS};
use super::reach::Reach;
use super::{Occurrence, faces, spawns};
use crate::{Finding, FindingKind};

/// The game puts a starting kart on a floor that is within this distance.
const START_SNAP: f32 = 100.0;
/// The road may fall away this steeply behind the start, since a kart that is a little above it just settles.
const MAX_GRID_SLOPE: f32 = 0.1;
/// Karts are dropped from this far above a respawn.
const RESPAWN_ABOVE: f32 = 700.0;
/// A respawn's floor may be this far below it. In courses that play well it is within 200.
const RESPAWN_BELOW: f32 = 1000.0;
/// A route's floor may be this far above it. In courses that play well it is within 130.
pub(super) const ROUTE_ABOVE: f32 = 300.0;
/// A route's floor may be this far below it, as it is under a jump.
pub(super) const ROUTE_BELOW: f32 = 5000.0;
/// A jump can take this many points in a row over nothing.
const MAX_JUMP_POINTS: usize = 3;
/// The last of those can be this far from the first.
const MAX_JUMP_LENGTH: f32 = 5000.0;

pub(super) fn check(reach: &Reach<'_>, kmp: &Kmp) -> Vec<Occurrence> {
    let mesh = reach.mesh;
    let checkpoints = kmp.checkpoints().iter().enumerate();
    let mut findings: Vec<Finding> =
        checkpoints.filter_map(|(index, line)| missing_respawn(mesh, kmp, index, line)).collect();
    findings.extend(starts(mesh, kmp));
    findings.extend(stretches(mesh, kmp.enemy_route(), "enemy"));
    findings.extend(stretches(mesh, kmp.item_route(), "item"));

    let mut occurrences: Vec<Occurrence> =
        findings.into_iter().map(|finding| Occurrence { finding, is_reachable: true }).collect();
    occurrences.extend(respawns(mesh, kmp));
    occurrences.extend(course::for_each_face(mesh, |face| missing_cannon_target(reach, kmp, face)));
    occurrences
}

/// Whether the first thing that a falling kart meets is a floor that it can race on.
fn has_floor(mesh: &Mesh, point: Vec3, above: f32, below: f32) -> bool {
    let hit = course::look_down(mesh, point, above, below, FLOORS | OUT_OF_BOUNDS);
    hit.is_some_and(|hit| !OUT_OF_BOUNDS.contains(hit.attribute))
}

fn near_floor(mesh: &Mesh, kind: FindingKind, position: Vec3, message: String) -> Finding {
    let nearest = mesh.nearest(position, FLOORS).or_else(|| mesh.nearest(position, Mask::ALL));
    Finding::warning(kind, nearest.map_or(0, |nearest| nearest.prism), position, message)
}

/// One finding for a start or a respawn, at the first of its places that `is_sound` refuses.
fn unsound_places(mesh: &Mesh, what: &str, places: &[Vec3], is_sound: impl Fn(Vec3) -> bool) -> Option<Finding> {
    let unsound: Vec<Vec3> = places.iter().map(|place| place.round()).filter(|&place| !is_sound(place)).collect();
    let message = match places.len() {
        1 => format!("{what} has no floor"),
        count => format!("{what} has no floor at {} of its {count} places", unsound.len()),
    };
    Some(near_floor(mesh, FindingKind::NoFloor, *unsound.first()?, message))
}

fn starts(mesh: &Mesh, kmp: &Kmp) -> Vec<Finding> {
    let is_battle = kmp.is_arena();
    let used = kmp.starts().iter().enumerate().take(if is_battle { usize::MAX } else { 1 });
    let check = |(index, start): (usize, &Pose)| {
        let places = if is_battle { vec![Vec3::from(start.position)] } else { spawns::grid(start, kmp.sections()) };
        let what = if is_battle { format!("start {index}") } else { "the starting grid".to_owned() };
        let below = |place: Vec3| START_SNAP + MAX_GRID_SLOPE * place.distance(places[0]);
        unsound_places(mesh, &what, &places, |place| has_floor(mesh, place, START_SNAP, below(place)))
    };
    used.filter_map(check).collect()
}

fn respawns(mesh: &Mesh, kmp: &Kmp) -> impl Iterator<Item = Occurrence> {
    kmp.respawns().iter().enumerate().filter_map(|(index, pose)| {
        let is_sound = |place| has_floor(mesh, place, RESPAWN_ABOVE, RESPAWN_BELOW);
        let finding = unsound_places(mesh, &format!("respawn {index}"), &spawns::respawn(pose), is_sound)?;
        // A battle has no checkpoints, and uses every respawn.
        let names_it = |line: &Checkpoint| usize::from(line.respawn) == index;
        let is_used =
            kmp.checkpoints().is_empty() || (index <= u8::MAX.into() && kmp.checkpoints().iter().any(names_it));
        Some(Occurrence { finding, is_reachable: is_used })
    })
}

/// One finding for each run of points with no floor that is not a jump or a cannon's flight.
fn stretches(mesh: &Mesh, route: &[Waypoint], whose: &str) -> Vec<Finding> {
    let is_over_nothing =
        |point: &Waypoint| course::look_down(mesh, point.position.into(), ROUTE_ABOVE, ROUTE_BELOW, FLOORS).is_none();
    let mut is_pending: Vec<bool> = route.iter().map(is_over_nothing).collect();
    for point in route {
        let is_shot = |&&next: &&usize| {
            mesh.is_blocked(Cast::ray(point.position, route[next].position).mask(CANNON_TRIGGER).two_sided())
        };
        for &next in point.next.iter().filter(is_shot) {
            take_run(route, next, &mut is_pending);
        }
    }
    // Runs are taken from where they leave the floor. What is left after that never touches it.
    let take_offs =
        route.iter().zip(&is_pending).filter(|(_, is_pending)| !**is_pending).flat_map(|(point, _)| &point.next);
    let firsts: Vec<usize> = take_offs.copied().chain(0..route.len()).collect();
    let check = |first: usize| {
        let run = take_run(route, first, &mut is_pending);
        let position = Vec3::from(route[first].position);
        let is_short = run.iter().all(|&point| point.distance(position) < MAX_JUMP_LENGTH);
        let count = run.len();
        let message = match count {
            _ if count == route.len() => format!("none of the {count} {whose} points has a floor"),
            0..=MAX_JUMP_POINTS if is_short => return None,
            _ => format!("{count} {whose} points in a row, from point {first}, have no floor"),
        };
        Some(near_floor(mesh, FindingKind::NoFloor, position, message))
    };
    firsts.into_iter().filter_map(check).collect()
}

/// Clears the pending points that follow on from `first`, and gives their positions.
fn take_run(route: &[Waypoint], first: usize, is_pending: &mut [bool]) -> Vec<Vec3> {
    let mut run = Vec::new();
    let mut stack = vec![first];
    while let Some(index) = stack.pop() {
        if std::mem::take(&mut is_pending[index]) {
            run.push(route[index].position.into());
            stack.extend(&route[index].next);
        }
    }
    run
}

fn missing_respawn(mesh: &Mesh, kmp: &Kmp, index: usize, line: &Checkpoint) -> Option<Finding> {
    let count = kmp.respawns().len();
    if usize::from(line.respawn) < count {
        return None;
    }
    // A checkpoint has no height, so it is shown on the top floor under its middle.
    let [left, right] = line.ends.map(|[x, z]| Vec3::new(x, mesh.bounds().map_or(0.0, |[_, high]| high[1]), z));
    let middle = left / 2.0 + right / 2.0;
    let floor = course::look_down(mesh, middle, 1.0, course::height_over_bottom(mesh, middle), FLOORS);
    let message = format!("checkpoint {index} names respawn {}, but the KMP has {count}", line.respawn);
    Some(near_floor(mesh, FindingKind::MissingTarget, floor.map_or(middle, |hit| hit.point.into()).round(), message))
}

fn missing_cannon_target(reach: &Reach<'_>, kmp: &Kmp, face: &Face) -> Option<Occurrence> {
    let target = usize::from(face.attribute >> 5 & 7);
    let count = kmp.cannon_targets().len();
    (CANNON_TRIGGER.contains(face.attribute) && target >= count).then(|| {
        let message = format!("this cannon trigger names target {target}, but the KMP has {count}");
        // Karts often fly into a trigger, so one that is far from any floor still counts.
        Occurrence { is_reachable: true, ..faces::on_face(reach, face, FindingKind::MissingTarget, message) }
    })
}
