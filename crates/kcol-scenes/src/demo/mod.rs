//! The demo course: a cross-section swept along a closed curve.
//!
//! It uses only arithmetic and square roots, which are rounded alike everywhere, so its bits are too.

mod line;

use std::ops::Range;

use glam::{DVec3, Vec3};

use crate::course::types::*;
use crate::{Course, Waypoint};
use line::Station;

const SEGMENTS: usize = 220;
const ROAD_HALF_WIDTH: f64 = 1700.0;
const KERB_WIDTH: f64 = 250.0;
const WALL_HEIGHT: f32 = 700.0;
/// The curvature of the tightest turns, where banking and run-off are at their greatest.
const TIGHT_TURN: f64 = 1.0 / 7000.0;

/// The floor's strips from left to right: a verge, a kerb, four lanes, a kerb and a verge.
const STRIPS: usize = 8;
const LANES: Range<usize> = 2..6;

const RAMP_SEGMENT: usize = 10;
const RAMP_HEIGHT: f64 = 220.0;
/// Where a kart that took the ramp is in the air, and invisible walls stand on the real ones.
const FLIGHT: Range<usize> = RAMP_SEGMENT..RAMP_SEGMENT + 10;

/// What is painted on the lanes: its segments, strips and type.
const MARKINGS: [(Range<usize>, Range<usize>, u16); 8] = [
    (0..1, LANES, ROAD_2),
    (RAMP_SEGMENT..RAMP_SEGMENT + 1, LANES, BOOST_RAMP),
    (62..63, 3..5, BOOST_PANEL),
    (84..85, 2..3, BOOST_PANEL),
    (87..88, 5..6, BOOST_PANEL),
    (147..152, 2..4, ICE),
    (150..155, 4..6, ICE),
    (186..187, 3..5, BOOST_PANEL),
];

/// The edges of the strips at one station, from left to right.
type Section = [Vec3; STRIPS + 1];

/// A closed circuit at Mario Kart Wii's scale, with hills, a bridge, banked turns, walls, off-road, ice, boost panels
/// and a ramp. It has the same bits on every machine.
pub fn demo_course() -> Course {
    let stations = line::stations(SEGMENTS);
    let mut course = Course::default();
    for (segment, station) in stations.iter().enumerate() {
        let next = &stations[(segment + 1) % SEGMENTS];
        let lift = if segment == RAMP_SEGMENT { RAMP_HEIGHT } else { 0.0 };
        let (near, far, ground) = (section(station, 0.0), section(next, lift), section(next, 0.0));
        for strip in 0..STRIPS {
            let attribute = floor_type(segment, strip, station.curvature);
            course.add_quad([near[strip], near[strip + 1], far[strip + 1], far[strip]], attribute);
            // The back of the ramp. Elsewhere this has no area, and adds nothing.
            course.add_quad([far[strip], far[strip + 1], ground[strip + 1], ground[strip]], WALL);
        }
        add_wall(&mut course, segment, near[0], far[0]);
        add_wall(&mut course, segment, far[STRIPS], near[STRIPS]);
        if segment % 2 == 0 {
            course.route.push(Waypoint { position: near[STRIPS / 2].into(), half_width: ROAD_HALF_WIDTH as f32 });
        }
    }
    course
}

/// The cross-section at `station`, with the road and kerbs raised by `lift`.
fn section(station: &Station, lift: f64) -> Section {
    let turn = (station.curvature / TIGHT_TURN).clamp(-1.0, 1.0);
    // The outside of a turn is higher, and has the wider verge.
    let across = station.right + DVec3::Y * (0.2 * turn);
    let verge = |outward: f64| 700.0 + 900.0 * outward.max(0.0);
    let (road, kerb) = (ROAD_HALF_WIDTH, ROAD_HALF_WIDTH + KERB_WIDTH);
    let offsets = [-kerb - verge(-turn), -kerb, -road, -road / 2.0, 0.0, road / 2.0, road, kerb, kerb + verge(turn)];
    offsets.map(|offset| {
        let lift = if offset.abs() <= kerb { lift } else { 0.0 };
        let exact = station.position + across * offset + DVec3::Y * lift;
        // Quarters keep the numbers short in an OBJ, and adding zero turns -0 into 0.
        ((exact * 4.0).round() / 4.0).as_vec3() + 0.0
    })
}

fn floor_type(segment: usize, strip: usize, curvature: f64) -> u16 {
    let in_turn = curvature.abs() > 0.55 * TIGHT_TURN;
    let outside = (strip >= STRIPS / 2) == (curvature > 0.0);
    let marking = MARKINGS.iter().find(|(segments, strips, _)| segments.contains(&segment) && strips.contains(&strip));
    match strip {
        0 | 7 if in_turn && outside => HEAVY_OFF_ROAD,
        0 | 7 => OFF_ROAD,
        1 | 6 if in_turn && segment.is_multiple_of(2) => ROAD_2,
        1 | 6 => WEAK_OFF_ROAD,
        _ => marking.map_or(ROAD, |&(.., attribute)| attribute),
    }
}

/// Adds a wall that faces right as one goes from `from` to `to`.
fn add_wall(course: &mut Course, segment: usize, from: Vec3, to: Vec3) {
    let panel = |bottom: f32, top: f32| {
        [from + Vec3::Y * bottom, to + Vec3::Y * bottom, to + Vec3::Y * top, from + Vec3::Y * top]
    };
    course.add_quad(panel(0.0, WALL_HEIGHT), WALL);
    if FLIGHT.contains(&segment) {
        course.add_quad(panel(WALL_HEIGHT, 3.0 * WALL_HEIGHT), INVISIBLE_WALL);
    }
}
