//! Finds floors that do not fit together: cracks, doubled floors and buried panels.

use kcol_core::{Mask, Vec3};
use kcol_query::{Cast, Face, Hit, Mesh};
use rustc_hash::FxHashSet;

use super::Occurrence;
use super::course::{self, BOOST_RAMP, FLOORS, JUMP_PAD, KART_HEIGHT, KART_RADIUS, OBSTACLES, OFF_ROAD, WALLS};
use super::reach::Reach;
use crate::wall_edges::{edge_ends, edge_normal};
use crate::{Finding, FindingKind};

/// The distance between tries.
const SPACING: f32 = 200.0;
/// A KCL's corners are rebuilt from planes, so its floors part by up to this much. No wheel feels that.
const HAIRLINE: f32 = 4.0;
/// How far beyond a rim to look for the other side of a crack. Anything wider is taken to be meant.
const CRACK_WIDTHS: [f32; 6] = [8.0, 16.0, 32.0, 64.0, 128.0, 210.0];
/// Two rims run together if the cosine of the angle between them is above this.
const PARALLEL_COS: f32 = 0.98;
/// Two floors that are this close are in one plane, and rounding decides which a wheel feels.
const COPLANAR: f32 = 0.5;
/// What is deeper than this under a floor is taken to belong to a lower storey.
const STOREY: f32 = 2.0 * KART_HEIGHT;
/// A wheel sinks at least this far into its floor, and touches a panel there.
const MIN_BURIAL: f32 = 2.0;
/// Boost panels, boost ramps and jump pads. They work wherever a wheel touches them, even in a floor's own plane.
const PANELS: Mask = Mask(Mask::of(0x06).0 | BOOST_RAMP.0 | JUMP_PAD.0);
/// The floors on which a kart slows, slips or is out of bounds.
const HINDERING: Mask = Mask(OFF_ROAD.0 | Mask::of(0x01).0 | Mask::of(0x05).0 | Mask::of(0x0A).0);

pub(super) fn check(reach: &Reach<'_>) -> Vec<Occurrence> {
    let checks = [crack, doubled];
    let found = checks.into_iter().flat_map(|check| course::for_each_face(reach.mesh, &|face| check(reach, face)));
    found.chain(buried_panels(reach)).collect()
}

fn crack(reach: &Reach<'_>, face: &Face) -> Option<Occurrence> {
    let mesh = reach.mesh;
    let across = |on_edge: Vec3, outward: Vec3| {
        let under =
            |distance: f32| course::look_down(mesh, on_edge + outward * distance, KART_HEIGHT, KART_RADIUS, OBSTACLES);
        // A ledge over another floor is no crack.
        if course::look_down(mesh, on_edge + outward * HAIRLINE, KART_HEIGHT, STOREY, FLOORS).is_some() {
            return None;
        }
        let (width, other) = CRACK_WIDTHS.into_iter().find_map(|width| Some((width, under(width)?)))?;
        let lift = Vec3::Y * KART_RADIUS;
        let way = Cast::ray(on_edge - outward * KART_RADIUS + lift, on_edge + outward * (width + KART_RADIUS) + lift);
        if !course::is_drivable(other.attribute, other.normal) || mesh.is_blocked(way.mask(WALLS).two_sided()) {
            return None;
        }
        let far_side = mesh.nearest_on(other.prism, on_edge).map_or(on_edge, Vec3::from);
        let (direction, width) = (far_side - on_edge).with_y(0.0).normalize_and_length();
        // The sides of a crack run together. If they part at a wide angle, this is the corner of a pit.
        if direction.dot(outward.with_y(0.0).normalize()) < PARALLEL_COS {
            return None;
        }
        let message = format!("a crack {width:.0} wide lies between it and prism {}", other.prism);
        let finding = Finding::warning(FindingKind::Crack, face.prism, on_edge.midpoint(far_side), message);
        Some(Occurrence { finding, is_reachable: reach.includes(on_edge) })
    };
    let edges = (0..3).filter(|_| course::is_drivable(face.attribute, face.normal));
    super::reachable_or_first(edges.flat_map(|edge| {
        course::points_along(edge_ends(face, edge), SPACING)
            .filter_map(move |point| across(point, edge_normal(face, edge)))
    }))
}

/// A floor that hinders karts, in the plane of a floor of another type. Two of one type feel like one.
fn doubled(reach: &Reach<'_>, face: &Face) -> Option<Occurrence> {
    let mesh = reach.mesh;
    if !HINDERING.contains(face.attribute) || face.normal[1] <= course::MIN_FLOOR_Y {
        return None;
    }
    let own_type = Mask::of(face.attribute);
    let normal = Vec3::from(face.normal);
    let at =
        |point: Vec3, mask: Mask| mesh.cast(Cast::ray(point + normal * COPLANAR, point - normal * COPLANAR).mask(mask));
    let other_at = |point: Vec3| at(point, FLOORS & !PANELS & !own_type).filter(|_| at(point, own_type).is_some());
    // Floors that only meet or cross are in one plane along a line, so the points around must be doubled too.
    let (u, v) = normal.any_orthonormal_pair();
    let overlap = |point: Vec3| {
        let other = other_at(point)?;
        [u, -u, v, -v].iter().all(|&aside| other_at(point + aside * 10.0).is_some()).then(|| {
            let [own, its] = [face.attribute, other.attribute].map(Mask::type_name);
            let message =
                format!("this {own} lies in the plane of the {its} of prism {}, so a kart feels either", other.prism);
            let finding = Finding::warning(FindingKind::DoubledFloor, face.prism, point.round(), message);
            Occurrence { finding, is_reachable: reach.includes(point) }
        })
    };
    super::reachable_or_first(course::points_on(face, SPACING).filter_map(overlap))
}

/// The panels that a floor covers whole. The foot of a ramp may be under the road, so one that joins an open panel is
/// left out.
fn buried_panels(reach: &Reach<'_>) -> Vec<Occurrence> {
    let mesh = reach.mesh;
    let panels = mesh.faces().filter(|face| PANELS.contains(face.attribute) && face.normal[1] > course::MIN_FLOOR_Y);
    let is_buried = |face: &Face| course::points_on(face, SPACING).all(|point| cover_of(mesh, point).is_some());
    let (buried, open): (Vec<Face>, Vec<Face>) = panels.partition(is_buried);
    let vertices = |face: &Face| face.corners.map(|corner| corner.map(|along| (along / 10.0).round() as i32));
    let open_vertices: FxHashSet<[i32; 3]> = open.iter().flat_map(vertices).collect();
    let report = |face: &Face| {
        let point = course::centroid(face);
        let cover = cover_of(mesh, point)?;
        let (name, depth) = (Mask::type_name(face.attribute), cover.point[1] - point.y);
        let message = format!("this {name} is {depth:.0} under prism {}, which karts drive on instead", cover.prism);
        let finding = Finding::warning(FindingKind::BuriedPanel, face.prism, point.round(), message);
        Some(Occurrence { finding, is_reachable: reach.includes(cover.point.into()) })
    };
    let is_apart = |face: &&Face| !vertices(face).iter().any(|vertex| open_vertices.contains(vertex));
    buried.iter().filter(is_apart).filter_map(report).collect()
}

/// The floor that is just over a point of a panel, unless that is a panel too.
fn cover_of(mesh: &Mesh, point: Vec3) -> Option<Hit> {
    course::look_down(mesh, point, STOREY, -MIN_BURIAL, FLOORS).filter(|hit| !PANELS.contains(hit.attribute))
}
