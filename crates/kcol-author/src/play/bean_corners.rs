//! Finds bean corners: walls whose top edge is level with a floor.
//!
//! A kart's spheres sink a little into the floor, and so overlap that edge. The game gives an edge contact the face's
//! normal, so the kart hits a wall on what looks like open road. Being level is not enough, so each wall is tried, by
//! driving a sphere over it under the game's rules.
//!
//! The face of a kerb or a cliff is left out. It has to be hard, to stop karts on the floor below, and the game's own
//! courses leave it so. So is the side of a ridge that is too narrow to drive on.

use kcol_core::attribute::SOFT;
use kcol_core::{Mask, Sphere, Vec3};
use kcol_game::GameMesh;
use kcol_query::{Cast, Contacts, Face, Mesh, Query};

use super::Occurrence;
use super::course::{self, FLOORS, HORIZONTAL_Y, KART_HEIGHT, KART_RADIUS, OBSTACLES, OFF_ROAD, WALLS};
use super::reach::Reach;
use crate::wall_edges::{edge_ends, edge_normal, height_above};
use crate::{Finding, FindingKind};

/// How far the sphere is sunk into the floor. An edge within this of the floor is level with it.
const SINK: f32 = 10.0;
/// How far the sphere moves in a frame, which is about a kart's top speed.
const STEP: f32 = 80.0;
/// How far past the edge the sphere stops. The first is deepest for a level edge, and the others find a lower one.
const INSETS: [f32; 3] = [30.0, 15.0, 5.0];
/// A contact that is shallower than this is no worse than the floor's own.
const MIN_DEPTH: f32 = 2.0 * SINK;
/// The distance between tries along an edge.
const SPACING: f32 = 150.0;
/// An edge runs along a floor if the sine of the angle between them is under this.
const MAX_EDGE_SINE: f32 = 0.2;
/// A wall that rises from a floor is a kerb up to this height. Above it, a kart that is knocked off a road loses much.
const MAX_KERB_HEIGHT: f32 = 500.0;
/// A floor that is narrower than this is a ridge, from which a kart slides off.
const MIN_FLOOR_WIDTH: f32 = 200.0;
/// A cliff's foot may be this far behind its top. Beyond that, the upper floor is a bridge.
const MAX_OVERHANG: f32 = 1000.0;
/// How far in front of a wall to look for the floor at its foot. The foot of a sloping cliff is far out.
const FOOT_DISTANCES: [f32; 7] = [40.0, 100.0, 200.0, 400.0, 800.0, 1600.0, 3200.0];

/// One finding for each wall that is a bean corner, at a point that a kart can reach if there is one.
pub(super) fn check(reach: &Reach<'_>, game: &GameMesh) -> Vec<Occurrence> {
    course::for_each_face(reach.mesh, &|wall| {
        let with_reachability =
            |finding: Finding| Occurrence { is_reachable: reach.includes(finding.position.into()), finding };
        super::reachable_or_first(catches(reach.mesh, game, wall).map(with_reachability))
    })
}

/// The prisms that are bean corners.
pub(crate) fn walls(mesh: &Mesh, game: &GameMesh) -> Vec<u32> {
    course::for_each_face(mesh, &|wall| catches(mesh, game, wall).next().map(|finding| finding.prism))
}

/// Each move over the top of `wall` that hits it.
fn catches<'a>(mesh: &'a Mesh, game: &'a GameMesh, wall: &'a Face) -> impl Iterator<Item = Finding> {
    let is_hard = WALLS.contains(wall.attribute) && wall.attribute & SOFT == 0;
    let is_steep = wall.normal[1].abs() <= HORIZONTAL_Y;
    (is_hard && is_steep).then(|| Trial::new(mesh, game, wall).catches()).flatten().into_iter().flatten()
}

/// A point that may be on top of a wall.
#[derive(Clone, Copy)]
struct Top {
    point: Vec3,
    /// The direction of its edge, or `None` at a corner.
    along: Option<Vec3>,
}

#[derive(Clone, Copy)]
struct Trial<'a> {
    mesh: &'a Mesh,
    game: &'a GameMesh,
    wall: &'a Face,
    /// The level direction that the wall faces.
    front: Vec3,
}

impl<'a> Trial<'a> {
    fn new(mesh: &'a Mesh, game: &'a GameMesh, wall: &'a Face) -> Self {
        Self { mesh, game, wall, front: Vec3::from(wall.normal).with_y(0.0).normalize() }
    }

    /// The moves that hit the wall, or `None` if there are none or it is a barrier.
    fn catches(self) -> Option<impl Iterator<Item = Finding>> {
        let drive_over = move |top| INSETS.into_iter().find_map(|inset| self.drive_over(top, inset));
        let mut moves = self.tops().filter_map(drive_over).peekable();
        let upper = self.mesh.face(moves.peek()?.floor?)?;
        (self.is_under_seam(&upper) || !self.is_barrier(&upper)).then_some(moves)
    }

    /// Points along the upper edges, and beside each corner. Half of a quad has only a corner at the top.
    fn tops(self) -> impl Iterator<Item = Top> {
        let upper_edges = (0..3).filter(move |&edge| edge_normal(self.wall, edge).y > 0.0);
        let on_edges = upper_edges.flat_map(move |edge| {
            let ends @ [from, to] = edge_ends(self.wall, edge);
            course::points_along(ends, SPACING).map(move |point| Top { point, along: Some((to - from).normalize()) })
        });
        let aside = self.front.cross(Vec3::Y) * 2.0;
        let beside =
            move |corner: [f32; 3]| [aside, -aside].map(|aside| Top { point: Vec3::from(corner) + aside, along: None });
        on_edges.chain(self.wall.corners.into_iter().flat_map(beside))
    }

    /// Moves a sphere from in front of the wall to `inset` past `top`, along the floor that is there.
    fn drive_over(&self, top: Top, inset: f32) -> Option<Finding> {
        let floor = course::look_down(self.mesh, top.point - self.front * inset, KART_RADIUS, KART_RADIUS, FLOORS)?;
        let up = Vec3::from(floor.normal);
        let on_floor = Vec3::from(floor.point);
        if !course::is_drivable(floor.attribute, floor.normal) || !self.hangs_from(top, on_floor, up) {
            return None;
        }
        // Whole numbers are short to print, and read back exactly.
        let center = (on_floor + up * (KART_RADIUS - SINK)).round();
        let previous = (center + self.front.reject_from_normalized(up).normalize_or_zero() * STEP).round();
        let query = Query::moving(Sphere::new(center, KART_RADIUS), previous).mask(WALLS);
        let depth = self
            .game
            .contacts(query, &mut Contacts::new())
            .iter()
            .find(|contact| contact.prism == self.wall.prism)?
            .depth;
        if depth < MIN_DEPTH || !self.is_open(previous, center, up) || self.is_ridge(on_floor, up) {
            return None;
        }
        let message =
            format!("a kart that drives over its top edge onto prism {} hits it {depth:.0} deep", floor.prism);
        Some(Finding {
            radius: Some(KART_RADIUS),
            previous: Some(previous.into()),
            floor: Some(floor.prism),
            ..Finding::warning(FindingKind::BeanCorner, self.wall.prism, center, message)
        })
    }

    /// Whether the wall ends at `top`, level with the floor's plane, and goes down from there.
    fn hangs_from(&self, top: Top, on_floor: Vec3, up: Vec3) -> bool {
        let height = |point: Vec3| (point - on_floor).dot(up);
        let heights = self.wall.corners.map(|corner| height(corner.into()));
        let ends_here = match top.along {
            Some(along) => along.dot(up).abs() < MAX_EDGE_SINE,
            None => heights.iter().all(|&height| height < SINK),
        };
        ends_here && height(top.point).abs() < SINK && heights.iter().any(|&height| height < -SINK)
    }

    /// Whether the floor at `on_floor` ends too soon for a kart, either straight on or to both sides.
    fn is_ridge(&self, on_floor: Vec3, up: Vec3) -> bool {
        let ends_towards = |direction: Vec3| {
            let point = on_floor + direction.reject_from_normalized(up) * MIN_FLOOR_WIDTH;
            course::look_down(self.mesh, point, MIN_FLOOR_WIDTH, MIN_FLOOR_WIDTH, FLOORS).is_none()
        };
        let aside = self.front.cross(Vec3::Y);
        ends_towards(-self.front) || (ends_towards(aside) && ends_towards(-aside))
    }

    /// Whether the road goes on in front of the whole wall, level with `upper`, as it does where two blocks meet.
    fn is_under_seam(&self, upper: &Face) -> bool {
        let rise = |edge: &usize| edge_normal(self.wall, *edge).y;
        let top_edge = (0..3).max_by(|a, b| rise(a).total_cmp(&rise(b))).unwrap_or(0);
        course::points_along(edge_ends(self.wall, top_edge), SPACING).all(|point| {
            let ahead = point + self.front * FOOT_DISTANCES[0];
            let level = ahead - Vec3::Y * height_above(upper, ahead) / upper.normal[1];
            course::look_down(self.mesh, level, KART_RADIUS, SINK, FLOORS).is_some()
        })
    }

    /// Whether any part of the wall is a kerb or a cliff, which stops karts on a floor that is lower than `upper`.
    fn is_barrier(&self, upper: &Face) -> bool {
        self.tops().any(|Top { point, .. }| {
            let Some(foot) = self.foot_of(point) else { return false };
            let height = -height_above(upper, foot);
            let kart = foot + Vec3::Y * KART_RADIUS.min(height / 2.0);
            let meets = |mask: Mask, behind_top: f32| {
                self.mesh.is_blocked(Cast::ray(kart, point.with_y(kart.y) - self.front * behind_top).mask(mask))
            };
            // Races do not go along the top of a cliff that has off-road.
            let is_cliff = height > KART_RADIUS && OFF_ROAD.contains(upper.attribute);
            let is_kerb = (SINK..MAX_KERB_HEIGHT).contains(&height);
            // The ground often rises towards a cliff, so a floor counts there too.
            (is_cliff && meets(OBSTACLES, MAX_OVERHANG)) || (is_kerb && meets(WALLS, KART_RADIUS))
        })
    }

    /// The floor that is reached by going down the walls in front of `point`, unless they end over a pit.
    fn foot_of(&self, point: Vec3) -> Option<Vec3> {
        let depth = course::height_over_bottom(self.mesh, point);
        let under =
            |distance: f32| course::look_down(self.mesh, point + self.front * distance, KART_RADIUS, depth, OBSTACLES);
        let foot = FOOT_DISTANCES.into_iter().map_while(under).find(|hit| !WALLS.contains(hit.attribute))?;
        course::is_drivable(foot.attribute, foot.normal).then_some(foot.point.into())
    }

    /// Whether a kart could make this move if the wall were not there. If not, it is meant to be stopped.
    fn is_open(&self, previous: Vec3, center: Vec3, up: Vec3) -> bool {
        let lift = up * (KART_HEIGHT - KART_RADIUS);
        let body = Cast::sweep(Sphere::new(previous + lift, KART_RADIUS), center + lift).mask(WALLS).two_sided();
        let path = Cast::ray(previous, center).mask(OBSTACLES).two_sided();
        !self.mesh.is_blocked(body) && !self.mesh.is_blocked(path)
    }
}
