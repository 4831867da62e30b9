//! Finds walls that poke through a road.
//!
//! A kart catches on a wall's top that sticks up a little from the road. So this looks at each hard wall that starts
//! under a road, for a boundary edge (one that no other wall continues) that is low over that road, with road on both
//! sides and nothing over it. The end of a barrier, the face of a kerb and a fence beside a ramp are all meant to stop
//! karts, and have none.

use kcol_core::attribute::SOFT;
use kcol_core::weld::{HalfEdge, half_edges};
use kcol_core::{Mask, Sphere, Vec3};
use kcol_query::{Cast, Contacts, Face, Mesh, Query};
use kcol_source::{Dialect, Source};

use crate::play::course;
use crate::{Finding, FindingKind};

/// An edge is low up to this height in Mario Kart Wii, which is about that of a kart.
const MAX_HEIGHT: f32 = 100.0;
/// A gap smaller than this counts as none, in Mario Kart Wii.
const TOLERANCE: f32 = 0.5;
/// The search ends after this many faces, so that many huge overlapping triangles cannot take quadratic time.
const MAX_TESTED_FACES: usize = 1 << 25;
/// A wall, or an edge, is steep if it is within 45 degrees of upright.
pub(crate) const STEEP_COS: f32 = std::f32::consts::FRAC_1_SQRT_2;
/// An edge runs along a road if the sine of the angle between them is under this.
const MAX_EDGE_SINE: f32 = 0.1;

pub(crate) fn exposed(source: &Source, mesh: &Mesh) -> Vec<Finding> {
    // The other games are built to about a tenth of the scale.
    let scale = if source.dialect().is_none_or(|dialect| dialect == Dialect::Wii) { 1.0 } else { 0.1 };
    let mut search = EdgeSearch {
        mesh,
        kart_mask: if source.has_wii_types() { Mask::KART } else { Mask::ALL },
        soft: if source.has_wii_types() { SOFT } else { 0 },
        max_height: MAX_HEIGHT * scale,
        tolerance: TOLERANCE * scale,
        contacts: Contacts::new(),
        tested_faces: 0,
    };
    let walls: Vec<Face> = mesh.faces().filter(|face| search.is_wall(face)).collect();
    let boundaries = boundary_edges(&walls, search.tolerance);
    let mut findings = Vec::new();
    for (wall, is_boundary) in walls.iter().zip(boundaries) {
        if search.tested_faces > MAX_TESTED_FACES {
            let message = "so many faces are near wall edges that it stopped looking for exposed ones at this wall";
            findings.push(Finding::warning(FindingKind::Unchecked, wall.prism, course::centroid(wall), message));
            break;
        }
        let is_hard = wall.attribute & search.soft == 0;
        let mut top_edges = (0..3).filter(|&edge| is_hard && is_boundary[edge] && edge_normal(wall, edge).y > 0.01);
        findings.extend(top_edges.find_map(|edge| search.check_edge(wall, edge)));
    }
    findings
}

/// The ends of edge number `edge`, which runs from the corner of that number to the next.
pub(crate) fn edge_ends(face: &Face, edge: usize) -> [Vec3; 2] {
    [face.corners[edge].into(), face.corners[(edge + 1) % 3].into()]
}

/// The unit direction in the face's plane that points out across an edge.
pub(crate) fn edge_normal(face: &Face, edge: usize) -> Vec3 {
    let [from, to] = edge_ends(face, edge);
    (to - from).cross(face.normal.into()).normalize_or_zero()
}

/// The signed distance of `point` from the face's plane.
pub(crate) fn height_above(face: &Face, point: Vec3) -> f32 {
    (point - Vec3::from(face.corners[0])).dot(face.normal.into())
}

/// For each edge of each wall, whether no other wall continues from it.
fn boundary_edges(walls: &[Face], tolerance: f32) -> Vec<[bool; 3]> {
    let edges = half_edges((0..).zip(walls.iter().map(|wall| wall.corners)), tolerance);

    let mut is_boundary = vec![[true; 3]; walls.len()];
    for shared in edges.chunk_by(|a, b| a.ends == b.ends) {
        // The back of a two-sided wall shares every edge with its front, but lies on the same side of it.
        let normal_of = |edge: &HalfEdge| edge_normal(&walls[edge.triangle as usize], edge.corner.into());
        let all_end_here = shared.iter().all(|edge| normal_of(edge).dot(normal_of(&shared[0])) > 0.99);
        for edge in shared {
            is_boundary[edge.triangle as usize][usize::from(edge.corner)] = all_end_here;
        }
    }
    is_boundary
}

struct EdgeSearch<'a> {
    mesh: &'a Mesh,
    kart_mask: Mask,
    /// The bit that makes a wall soft, if there is one.
    soft: u16,
    max_height: f32,
    tolerance: f32,
    contacts: Contacts,
    /// How many faces have been near an edge so far.
    tested_faces: usize,
}

impl EdgeSearch<'_> {
    fn is_wall(&self, face: &Face) -> bool {
        let is_steep = face.normal[1].abs() < STEEP_COS;
        is_steep && self.kart_mask.contains(face.attribute) && self.mesh.surfaces().is_wall(face.attribute, face.normal)
    }

    fn is_road(&self, face: &Face) -> bool {
        face.normal[1] > 0.5 && self.mesh.surfaces().is_floor(face.attribute, face.normal)
    }

    /// Looks for a road that `wall` pokes through and that this edge of it is low over.
    fn check_edge(&mut self, wall: &Face, edge: usize) -> Option<Finding> {
        let [from, to] = edge_ends(wall, edge);
        let around = Sphere::new(from.midpoint(to), from.distance(to) / 2.0 + self.max_height);
        self.tested_faces += self.mesh.contacts(Query::overlap(around).mask(self.kart_mask), &mut self.contacts).len();

        let starts_under =
            |road: &Face| wall.corners.iter().any(|&corner| height_above(road, corner.into()) < -self.tolerance);
        // An edge that climbs out of the road and goes on up is where a barrier begins.
        let is_top = |road: &Face| {
            let [start, end] = [from, to].map(|point| height_above(road, point));
            start.max(end) < self.max_height || (end - start).abs() < MAX_EDGE_SINE * from.distance(to)
        };
        let nearby = self.contacts.all().iter().filter_map(|contact| self.mesh.face(contact.prism));
        nearby.filter(|face| self.is_road(face) && starts_under(face) && is_top(face)).find_map(|road| {
            let point = self.low_point(&road, from, to).filter(|&point| self.is_in_open_road(wall, point))?;
            let message =
                format!("its edge is {:.1} above the road of prism {}", height_above(&road, point), road.prism);
            Some(Finding::warning(FindingKind::ExposedWallEdge, wall.prism, point, message))
        })
    }

    /// Whether there is road just under `point` on both sides of the wall, and a kart could drive across above it.
    fn is_in_open_road(&self, wall: &Face, point: Vec3) -> bool {
        let radius = self.max_height / 2.0;
        let front = Vec3::from(wall.normal).with_y(0.0).normalize();
        let is_road_at = |[forward, aside]: [f32; 2]| {
            let beside = point + (front * forward + front.cross(Vec3::Y) * aside) * radius;
            let hit = course::look_down(self.mesh, beside, self.max_height, self.max_height, self.kart_mask);
            let road = hit.and_then(|hit| self.mesh.face(hit.prism)).filter(|face| self.is_road(face));
            road.is_some_and(|road| height_above(&road, point) > self.tolerance)
        };
        // The edge may go on rising beside the point, as to the tip of a spike.
        let rise = wall.corners.iter().map(|corner| corner[1] - point.y).fold(0.0, f32::max).min(radius);
        let over = point + Vec3::Y * (rise + 1.2 * radius);
        let across = Cast::sweep(Sphere::new(over + front * 2.0 * radius, radius), over - front * 2.0 * radius);
        [[2.0, 0.0], [0.1, 0.0], [-0.1, 0.5], [-0.1, -0.5], [-2.0, 0.0]].into_iter().all(is_road_at)
            && !self.mesh.is_blocked(across.mask(self.kart_mask).two_sided())
    }

    /// Clips a segment to the space that is low over `road`, and returns the middle of what is left.
    fn low_point(&self, road: &Face, from: Vec3, to: Vec3) -> Option<Vec3> {
        // A level edge catches a kart even on the road's border. An upright edge there is only the end of a barrier.
        let border = if (to - from).normalize().y.abs() > STEEP_COS { -self.tolerance } else { self.tolerance };
        // How far a point is outside each of the five clipping planes.
        let distances = |point: Vec3| {
            let outside = |edge: usize| (point - Vec3::from(road.corners[edge])).dot(edge_normal(road, edge)) - border;
            let height = height_above(road, point);
            [outside(0), outside(1), outside(2), self.tolerance - height, height - self.max_height]
        };
        let mut enter = 0f32;
        let mut leave = 1f32;
        for (start, end) in distances(from).into_iter().zip(distances(to)) {
            match (start > 0.0, end > 0.0) {
                (true, true) => return None,
                (true, false) => enter = enter.max(start / (start - end)),
                (false, true) => leave = leave.min(start / (start - end)),
                (false, false) => {}
            }
        }
        // An edge that only touches the road at a corner does not count.
        ((leave - enter) * from.distance(to) > 4.0 * self.tolerance).then(|| from.lerp(to, enter.midpoint(leave)))
    }
}
