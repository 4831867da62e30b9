//! Finds the edges of floors from which a kart falls with nothing below.

use kcol_core::{Sphere, Vec3};
use kcol_query::{Cast, Face, Mesh};

use super::Occurrence;
use super::course::{self, CANNON_TRIGGER, KART_HEIGHT, KART_RADIUS, OBSTACLES, WALLS};
use super::reach::Reach;
use crate::wall_edges::{edge_ends, edge_normal};
use crate::{Finding, FindingKind};

/// The distance between tries along an edge.
const SPACING: f32 = 200.0;
/// How far inside the edge the kart starts.
const INSIDE: f32 = 80.0;
/// How far outside the edge it falls. A gap narrower than this and a radius holds it up.
const OUTSIDE: f32 = 80.0;
/// A wall within this distance outside the edge stops the kart before all its wheels are off.
const MAX_WALL_GAP: f32 = 150.0;
/// How far inside an edge that no kart can reach to look for the fence that closes it off.
const MAX_FENCE_DISTANCE: f32 = 5000.0;

/// One finding for each floor with an open rim, at a point that a kart can reach if there is one.
pub(super) fn check(reach: &Reach<'_>) -> Vec<Occurrence> {
    course::for_each_face(reach.mesh, &|face| {
        let edges = (0..3).filter(|_| course::is_drivable(face.attribute, face.normal));
        super::reachable_or_first(edges.flat_map(|edge| {
            let outward = edge_normal(face, edge);
            let points = course::points_along(edge_ends(face, edge), SPACING);
            points.filter_map(move |point| drive_off(reach, face, point, outward))
        }))
    })
}

fn drive_off(reach: &Reach<'_>, face: &Face, on_edge: Vec3, outward: Vec3) -> Option<Occurrence> {
    let mesh = reach.mesh;
    let over_edge = on_edge + Vec3::Y * KART_HEIGHT;
    let level = outward.with_y(0.0).normalize_or_zero();
    let outside = (over_edge + level * OUTSIDE).round();
    // Most edges are seams, and a short ray settles those.
    if course::look_down(mesh, outside, KART_HEIGHT, 3.0 * KART_HEIGHT, OBSTACLES).is_some() {
        return None;
    }
    let inside = over_edge - outward * INSIDE;
    let way_out = Cast::sweep(Sphere::new(inside, KART_RADIUS), over_edge + level * MAX_WALL_GAP);
    if mesh.is_blocked(way_out.mask(OBSTACLES | CANNON_TRIGGER)) || lands(mesh, outside) {
        return None;
    }
    let is_reachable = reach.includes_kart(inside);
    let is_fenced_from = |point: Vec3| mesh.is_blocked(Cast::ray(outside, point).mask(WALLS).two_sided());
    let inland = [over_edge - outward * MAX_FENCE_DISTANCE, course::centroid(face) + Vec3::Y * KART_HEIGHT];
    if !is_reachable && inland.into_iter().any(is_fenced_from) {
        return None;
    }
    let finding =
        Finding::warning(FindingKind::OpenRim, face.prism, outside, "a kart that drives off here has nothing below it");
    Some(Occurrence { finding: Finding { radius: Some(KART_RADIUS), ..finding }, is_reachable })
}

/// Whether a kart that falls from `center` meets anything.
fn lands(mesh: &Mesh, center: Vec3) -> bool {
    let bottom = center - Vec3::Y * course::height_over_bottom(mesh, center);
    mesh.is_blocked(Cast::sweep(Sphere::new(center, KART_RADIUS), bottom).mask(OBSTACLES))
}
