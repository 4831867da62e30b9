//! Faults that one face has by itself: horizontal walls, floors below zero, and slivers.

use kcol_core::triangle::least_height;
use kcol_core::{Vec3, wide};
use kcol_query::Face;

use super::Occurrence;
use super::course::{self, HORIZONTAL_Y, WALLS};
use super::reach::Reach;
use crate::{Finding, FindingKind};

/// A floor is below zero if a corner is under this. A KCL's corners are rebuilt, so one at 0 can come out lower.
const ZERO: f32 = -0.5;
/// A sliver's area or least height is under this.
const MIN_SIZE: f64 = 1.0;

pub(super) fn check(reach: &Reach<'_>) -> Vec<Occurrence> {
    let checks = [horizontal_wall, below_zero, sliver];
    checks.into_iter().flat_map(|check| course::for_each_face(reach.mesh, &|face| check(reach, face))).collect()
}

pub(crate) fn is_horizontal_wall(face: &Face) -> bool {
    WALLS.contains(face.attribute) && face.normal[1] > HORIZONTAL_Y
}

pub(crate) fn is_sliver(face: &Face) -> bool {
    let (area, least_height) = area_and_least_height(face);
    area.min(least_height) < MIN_SIZE
}

/// A finding at a point of `face` that a kart can touch, or else at its centroid.
pub(super) fn on_face(reach: &Reach<'_>, face: &Face, kind: FindingKind, message: String) -> Occurrence {
    let touched = reach.points_on(face).next();
    let finding = Finding::warning(kind, face.prism, touched.unwrap_or(course::centroid(face)), message);
    Occurrence { finding, is_reachable: touched.is_some() }
}

fn horizontal_wall(reach: &Reach<'_>, face: &Face) -> Option<Occurrence> {
    let message = "it is a wall that faces up, so a kart that lands on it glitches";
    is_horizontal_wall(face).then(|| on_face(reach, face, FindingKind::HorizontalWall, message.to_owned()))
}

fn below_zero(reach: &Reach<'_>, face: &Face) -> Option<Occurrence> {
    let lowest = face.corners.map(Vec3::from).into_iter().min_by(|a, b| a.y.total_cmp(&b.y))?;
    if lowest.y >= ZERO || !course::is_drivable(face.attribute, face.normal) {
        return None;
    }
    let touched =
        reach.includes(lowest).then_some(lowest).or_else(|| reach.points_on(face).find(|point| point.y < ZERO));
    let message = format!("it goes down to y = {:.0}, and a kart below 0 is out of bounds", lowest.y.floor());
    let finding = Finding::warning(FindingKind::BelowZero, face.prism, touched.unwrap_or(lowest), message);
    Some(Occurrence { finding, is_reachable: touched.is_some() })
}

fn sliver(reach: &Reach<'_>, face: &Face) -> Option<Occurrence> {
    is_sliver(face).then(|| {
        let (area, least_height) = area_and_least_height(face);
        on_face(reach, face, FindingKind::Sliver, format!("it is {least_height:.2} wide, with an area of {area:.2}"))
    })
}

fn area_and_least_height(face: &Face) -> (f64, f64) {
    let corners @ [a, b, c] = face.corners.map(wide);
    ((b - a).cross(c - a).length() / 2.0, least_height(corners))
}
