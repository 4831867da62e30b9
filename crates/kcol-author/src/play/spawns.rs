//! Checks the places where the game puts twelve karts, at the start and after a fall.

use kcol_core::{Sphere, Vec3};
use kcol_format::kmp::{KmpPose, Sections};
use kcol_query::{Contacts, Mesh, Query};
use kcol_source::{Kmp, sections_of};

use super::Occurrence;
use super::course::{self, FLOORS, OUT_OF_BOUNDS};
use super::graph::{self, Graph, Leg};
use crate::{Finding, FindingKind};

/// The game puts a starting kart on a floor that a still sphere of this radius touches.
const START_RADIUS: f32 = 100.0;
/// That sphere may be behind the floor by up to the usual thickness, 300, less its radius.
const START_ABOVE: f32 = 200.0;
/// The road may fall away this steeply behind the start, since a kart that is a little above it just settles.
const MAX_GRID_SLOPE: f32 = 0.1;
/// Karts are dropped from this far above a respawn.
const RESPAWN_ABOVE: f32 = 700.0;
/// A respawn's floor may be this far below it. In courses that play well it is within 200.
const RESPAWN_BELOW: f32 = 1000.0;
/// A kart faces against the route if it would have to turn by more than this, in degrees.
const MAX_TURN: f32 = 100.0;
/// A kart may be meant for any leg that is up to this much further away than the nearest.
const LEG_SLACK: f32 = 500.0;

pub(super) fn check(mesh: &Mesh, kmp: &Kmp) -> Vec<Occurrence> {
    let route = Graph::of_route(if kmp.enemy_route().is_empty() { kmp.item_route() } else { kmp.enemy_route() });
    let legs: Vec<Leg> = route.legs().filter(|_| !kmp.is_arena()).collect();
    let mut occurrences = Vec::new();
    let mut report = |what: &str, pose: &KmpPose, no_floor: Option<Finding>, is_used: bool| {
        let wrong_way = is_used.then(|| wrong_way(mesh, &route, &legs, what, pose)).flatten();
        let findings = no_floor.into_iter().chain(wrong_way);
        occurrences.extend(findings.map(|finding| Occurrence { finding, is_reachable: is_used }));
    };

    let is_for_one_player = &sections_of(kmp).is_for_one_player;
    if kmp.is_arena() && is_for_one_player.contains(&true) {
        // An arena may keep the start of the race that it was made from.
        for (index, start) in kmp.starts().iter().enumerate().filter(|&(index, _)| is_for_one_player[index]) {
            let what = format!("start {index}");
            report(&what, start, start_floor(mesh, &what, &[start.position.into()]), true);
        }
    } else if let Some(start) = kmp.starts().first() {
        let what = "the starting grid";
        let places = if kmp.is_arena() { vec![start.position.into()] } else { grid(start, sections_of(kmp)) };
        report(what, start, start_floor(mesh, what, &places), true);
    }

    let mut is_named = [false; 128];
    kmp.checkpoints().iter().filter_map(course::respawn_of).for_each(|index| is_named[index] = true);
    for (index, pose) in kmp.respawns().iter().enumerate() {
        let what = format!("respawn {index}");
        let is_sound = |place| has_floor(mesh, place, RESPAWN_ABOVE, RESPAWN_BELOW);
        // An arena uses every respawn.
        let is_used = kmp.is_arena() || is_named.get(index) == Some(&true);
        report(&what, pose, unsound_places(mesh, &format!("{what} has no floor"), &respawn(pose), is_sound), is_used);
    }
    occurrences
}

/// An error if a kart would start over nothing, or else a warning if it would start with a drop.
fn start_floor(mesh: &Mesh, what: &str, places: &[Vec3]) -> Option<Finding> {
    let snaps = |place| {
        let sphere = Query::still(Sphere::new(place, START_RADIUS)).mask(FLOORS & !OUT_OF_BOUNDS);
        !mesh.contacts(sphere, &mut Contacts::new()).is_empty()
    };
    let lands_within = |place, below| snaps(place) || has_floor(mesh, place, START_ABOVE, below);
    let lands = |place| lands_within(place, course::height_over_bottom(mesh, place));
    let stands = |place| lands_within(place, START_RADIUS + MAX_GRID_SLOPE * places[0].distance(place));
    let over_nothing = unsound_places(mesh, &format!("{what} has no floor"), places, lands).map(Finding::into_error);
    over_nothing.or_else(|| unsound_places(mesh, &format!("{what} is high over its floor"), places, stands))
}

/// Whether the first thing that a falling kart meets is a floor that it can race on.
fn has_floor(mesh: &Mesh, point: Vec3, above: f32, below: f32) -> bool {
    let hit = course::look_down(mesh, point, above, below, FLOORS | OUT_OF_BOUNDS);
    hit.is_some_and(|hit| !OUT_OF_BOUNDS.contains(hit.attribute))
}

/// One finding for a start or a respawn, at the first of its places that `is_sound` refuses.
fn unsound_places(mesh: &Mesh, fault: &str, places: &[Vec3], is_sound: impl Fn(Vec3) -> bool) -> Option<Finding> {
    let unsound: Vec<Vec3> = places.iter().map(|place| place.round()).filter(|&place| !is_sound(place)).collect();
    let message = match places.len() {
        1 => fault.to_owned(),
        count => format!("{fault} at {} of its {count} places", unsound.len()),
    };
    Some(course::near_floor(mesh, FindingKind::NoFloor, *unsound.first()?, message))
}

fn wrong_way(mesh: &Mesh, route: &Graph, legs: &[Leg], what: &str, pose: &KmpPose) -> Option<Finding> {
    let position = Vec3::from(pose.position);
    let distance =
        |&ends @ [from, to]: &[Vec3; 2]| from.lerp(to, graph::fraction_along(ends, position)).distance(position);
    let all = || legs.iter().map(|&leg| route.ends(leg));
    let nearest = all().map(|ends| distance(&ends)).reduce(f32::min)?;
    let forward = Vec3::from(pose.forward).with_y(0.0).try_normalize()?;
    let headings = all()
        .filter(|ends| distance(ends) <= nearest + LEG_SLACK)
        .filter_map(|[from, to]| (to - from).with_y(0.0).try_normalize());
    let turn = libm::acosf(headings.map(|heading| heading.dot(forward)).reduce(f32::max)?.max(-1.0)).to_degrees();
    let message = format!("{what} faces {turn:.0} degrees away from the route");
    (turn > MAX_TURN).then(|| course::near_floor(mesh, FindingKind::WrongWay, position.round(), message))
}

/// The places of a race's grid, from pole position back.
fn grid(start: &KmpPose, kmp: &Sections) -> Vec<Vec3> {
    const COLUMNS: [f32; 6] = [-10.0, -2.0, 6.0, -6.0, 2.0, 10.0];
    const COLUMN_WIDTH: f32 = 80.0;
    const ROW_LENGTH: f32 = 1200.0;
    // What even rows and odd rows add to the distance back, and the slant of a row.
    let [even_gap, odd_gap, degrees]: [f32; 3] =
        if kmp.is_grid_narrow { [250.0, 0.0, 25.0] } else { [400.0, 100.0, 30.0] };
    let pole_side = if kmp.is_pole_right { -1.0 } else { 1.0 };
    let place = |kart: u8| {
        let row = kart / 3;
        let column = COLUMNS[usize::from(kart) % COLUMNS.len()];
        let slant = COLUMN_WIDTH * (column - COLUMNS[0]) * libm::tanf(degrees.to_radians());
        let gaps = even_gap * f32::from(row / 2) + odd_gap * f32::from(row.div_ceil(2));
        offset(start, -COLUMN_WIDTH * pole_side * column, ROW_LENGTH * f32::from(row) + gaps + slant)
    };
    (0..12).map(place).collect()
}

/// The places over which karts are dropped at a respawn.
fn respawn(pose: &KmpPose) -> Vec<Vec3> {
    let row = |back: f32| [-150.0, 150.0, -450.0, 450.0].map(|aside| offset(pose, aside, back));
    [0.0, 300.0, 600.0].into_iter().flat_map(row).collect()
}

fn offset(pose: &KmpPose, aside: f32, back: f32) -> Vec3 {
    Vec3::from(pose.position) + Vec3::from(pose.turn([aside, 0.0, -back]))
}
