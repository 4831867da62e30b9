//! Checks a KMP against the course: stretches of route with no floor, and targets that do not exist.

use kcol_core::Vec3;
use kcol_core::attribute::variant_of;
use kcol_query::{Cast, Face, Mesh};
use kcol_source::{Checkpoint, Kmp, Waypoint};

use super::course::{self, CANNON_TRIGGER, FLOORS, ROUTE_ABOVE, ROUTE_BELOW};
use super::reach::Reach;
use super::{checkpoints, faces};
use crate::{Finding, FindingKind};

/// A jump can take this many points in a row over nothing.
const MAX_JUMP_POINTS: usize = 3;
/// The last of those can be this far from the first.
const MAX_JUMP_LENGTH: f32 = 5000.0;

pub(super) fn check(reach: &Reach<'_>, kmp: &Kmp) -> Vec<Finding> {
    let mesh = reach.mesh;
    let checkpoints = kmp.checkpoints().iter().enumerate();
    let mut findings: Vec<Finding> =
        checkpoints.filter_map(|(index, line)| missing_respawn(mesh, kmp, index, line)).collect();
    findings.extend(stretches(mesh, kmp.enemy_route(), "enemy"));
    findings.extend(stretches(mesh, kmp.item_route(), "item"));
    findings.extend(course::for_each_face(mesh, &|face| missing_cannon_target(reach, kmp, face)));
    findings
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
        Some(course::near_floor(mesh, FindingKind::NoFloor, position, message))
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
    let respawn = course::respawn_of(line).filter(|&respawn| respawn >= count)?;
    let message = format!("checkpoint {index} names respawn {respawn}, but the KMP has {count}");
    Some(checkpoints::finding(mesh, FindingKind::MissingTarget, line, message).into_error())
}

fn missing_cannon_target(reach: &Reach<'_>, kmp: &Kmp, face: &Face) -> Option<Finding> {
    let target = usize::from(variant_of(face.attribute));
    let count = kmp.cannon_targets().len();
    (CANNON_TRIGGER.contains(face.attribute) && target >= count).then(|| {
        let message = format!("this cannon trigger names target {target}, but the KMP has {count}");
        // Karts often fly into a trigger, so one that is far from any floor still counts.
        faces::on_face(reach, face, FindingKind::MissingTarget, message).finding.into_error()
    })
}
