//! Finds fences that do not hold karts in: those that are flipped, too low, or have a piece missing.

use kcol_core::Vec3;
use kcol_query::{Cast, Face, Mesh};

use super::Occurrence;
use super::course::{self, CANNON_TRIGGER, FLOORS, Ground, KART_HEIGHT, KART_RADIUS, OBSTACLES, OUT_OF_BOUNDS, WALLS};
use super::reach::Reach;
use crate::wall_edges::{STEEP_COS, edge_ends, edge_normal};
use crate::{Finding, FindingKind};

/// The distance between tries along an edge.
const SPACING: f32 = 200.0;
/// How far from a wall a kart stands.
const STAND_OFF: f32 = 80.0;
/// A kart hops or bounces over a fence that is lower than this.
const MIN_HEIGHT: f32 = 170.0;
/// A wall that stands less than this over a floor is only its side.
const FLUSH: f32 = 10.0;
/// A wall is a fence if the floor ends at one of these distances behind it.
const DROP_DISTANCES: [f32; 3] = [100.0, 300.0, 600.0];
/// An opening is a slip if the fence goes on within this distance on both sides. A wider one is taken to be meant.
const MAX_OPENING: f32 = 800.0;
/// Two walls that face apart are the sides of one solid thing, if they are no further apart than this.
const MAX_THICKNESS: f32 = 800.0;

pub(super) fn check(reach: &Reach<'_>) -> Vec<Occurrence> {
    let mut occurrences = course::for_each_face(reach.mesh, &|face| flipped(reach, face));
    for check in [too_low, opening] {
        occurrences.extend(course::for_each_face(reach.mesh, &|face| check(reach, face).map(Occurrence::met)));
    }
    occurrences
}

/// The level direction that a steep wall faces.
fn front_of(face: &Face) -> Option<Vec3> {
    let is_steep_wall = WALLS.contains(face.attribute) && face.normal[1].abs() < STEEP_COS;
    is_steep_wall.then(|| Vec3::from(face.normal).with_y(0.0).normalize())
}

/// A wall that karts come to from behind, and pass through to where they do not otherwise go.
fn flipped(reach: &Reach<'_>, wall: &Face) -> Option<Occurrence> {
    let mesh = reach.mesh;
    let front = front_of(wall)?;
    let across = |ground: Ground| {
        let kart = ground.point + Vec3::Y * KART_HEIGHT;
        let beyond = kart + front * 2.0 * STAND_OFF;
        let is_through = [Vec3::ZERO, Vec3::NEG_Y * KART_RADIUS]
            .into_iter()
            .find_map(|lower| mesh.cast(Cast::ray(kart + lower, beyond + lower).mask(OBSTACLES).two_sided()));
        let hit = is_through.filter(|hit| hit.prism == wall.prism)?;
        let way_out = course::kart_sweep(kart, beyond + front * STAND_OFF);
        let leaves = reach.includes_kart(kart)
            && !is_inside_solid(mesh, kart, -front)
            && !mesh.is_blocked(way_out)
            && !reach.includes_kart(beyond);
        let message = "it faces away from the road, so a kart drives through it";
        leaves.then(|| {
            let position = Vec3::from(hit.point).round();
            // Where karts may have started inside a building, only a fall beyond shows that this is a fence.
            let is_fence = || DROP_DISTANCES.iter().any(|&distance| is_over_fall(mesh, position + front * distance));
            let finding = Finding::warning(FindingKind::FlippedWall, wall.prism, position, message);
            Occurrence { finding, is_reachable: !reach.is_guessed || is_fence() }
        })
    };
    let points = (0..3).flat_map(|edge| course::points_along(edge_ends(wall, edge), SPACING));
    points.filter_map(|point| reach.ground_beside(wall, point - front * STAND_OFF)).find_map(across)
}

/// Whether the back of another wall is close by in `direction`. Floors often run on under a thick wall or a rock.
fn is_inside_solid(mesh: &Mesh, point: Vec3, direction: Vec3) -> bool {
    let hit = mesh.cast(Cast::ray_along(point, direction, MAX_THICKNESS).mask(WALLS).two_sided());
    hit.and_then(|hit| mesh.face(hit.prism)).is_some_and(|face| direction.dot(face.normal.into()) > 0.0)
}

/// A wall between a floor and a fall, whose top is so little over the floor that a kart gets across.
fn too_low(reach: &Reach<'_>, wall: &Face) -> Option<Finding> {
    let mesh = reach.mesh;
    let front = front_of(wall)?;
    let over = |top: Vec3| {
        let ground = Ground::new(course::look_down(mesh, top + front * STAND_OFF, 0.0, MIN_HEIGHT, OBSTACLES)?)?;
        let height = top.y - ground.height_at(top);
        let clear = top + Vec3::Y * (KART_RADIUS + FLUSH);
        let falls_at = |&distance: &f32| {
            let behind = clear - front * distance;
            !mesh.is_blocked(course::kart_sweep(clear + front * STAND_OFF, behind).mask(OBSTACLES))
                && is_over_fall(mesh, behind)
        };
        // A wall with a floor on top is a kerb, which the game's own courses have along open rims.
        let is_kerb = || course::look_down(mesh, top - front * FLUSH, KART_RADIUS, FLUSH, FLOORS).is_some();
        let is_crossed = (FLUSH..MIN_HEIGHT).contains(&height)
            && !is_kerb()
            && DROP_DISTANCES.iter().any(falls_at)
            && reach.includes_kart(ground.point + Vec3::Y * KART_HEIGHT);
        let message =
            format!("its top is only {height:.0} over prism {}, so a kart gets across and falls", ground.prism);
        is_crossed.then(|| Finding::warning(FindingKind::LowFence, wall.prism, top.round(), message))
    };
    let upper_edges = (0..3).filter(|&edge| edge_normal(wall, edge).y > STEEP_COS);
    upper_edges.flat_map(|edge| course::points_along(edge_ends(wall, edge), SPACING)).find_map(over)
}

/// The free end of a fence, from which a short stretch of open rim leads to the next piece.
fn opening(reach: &Reach<'_>, wall: &Face) -> Option<Finding> {
    let mesh = reach.mesh;
    let front = front_of(wall)?;
    let beside = |edge: usize| {
        let along = edge_normal(wall, edge).with_y(0.0).normalize_or_zero();
        let [from, to] = edge_ends(wall, edge);
        let ground = reach.ground_beside(wall, from.midpoint(to) + front * STAND_OFF)?;
        // A kart that sets out from beside the end of the wall, `offset` further along.
        let kart = |offset: f32| {
            let point = ground.point + along * offset;
            point.with_y(ground.height_at(point) + KART_HEIGHT)
        };
        let is_fenced = |offset: f32| {
            mesh.is_blocked(
                Cast::ray(kart(offset) + front * STAND_OFF, kart(offset) - front * 2.0 * STAND_OFF).mask(WALLS),
            )
        };
        let gap = kart(KART_RADIUS + FLUSH);
        let falls_at = |&distance: &f32| {
            let behind = gap - front * (STAND_OFF + distance);
            !mesh.is_blocked(course::kart_sweep(gap, behind).mask(OBSTACLES | CANNON_TRIGGER).two_sided())
                && is_over_fall(mesh, behind)
        };
        if !(is_fenced(-FLUSH) && DROP_DISTANCES.iter().any(falls_at) && reach.includes_kart(gap)) {
            return None;
        }
        let mut widths =
            (2..).map(|count| count as f32 * KART_RADIUS).take_while(|&width| width <= MAX_OPENING + KART_RADIUS);
        let width = widths.find(|&width| is_fenced(width))?;
        let message = format!("the fence stops here for about {width:.0}, so a kart gets through and falls");
        Some(Finding::warning(FindingKind::FenceGap, wall.prism, (gap - front * STAND_OFF).round(), message))
    };
    (0..3).filter(|&edge| edge_normal(wall, edge).y.abs() < STEEP_COS).find_map(beside)
}

/// Whether a kart that drops from `point` is out of bounds.
fn is_over_fall(mesh: &Mesh, point: Vec3) -> bool {
    course::look_to_bottom(mesh, point, OBSTACLES).is_none_or(|hit| OUT_OF_BOUNDS.contains(hit.attribute))
}
