//! Finds walls that poke through a road.
//!
//! A kart catches on the rim of a wall that it does not expect to meet. So this looks at each wall that starts under a
//! road, for an edge that no other wall continues and that is low over that road. A barrier that rises high, or that
//! merely stands on the road, has none.

use kcol_math::{Sphere, Vec3};

use crate::{Finding, FindingKind};
use kcol_encode::Pool;
use kcol_query::{Contacts, Mesh, Query};
use kcol_source::{Dialect, Mask, Source};

/// An edge is low up to this height in Mario Kart Wii, which is about that of a kart.
const LOW: f32 = 100.0;
/// Lengths below this are flush, in Mario Kart Wii.
const FLUSH: f32 = 0.5;
/// The search ends after this many faces, lest a heap of huge triangles take quadratic time.
const MAX_TRIED: usize = 1 << 25;
/// A wall, or an edge, is steep if it is within 45 degrees of upright.
const STEEP: f32 = std::f32::consts::FRAC_1_SQRT_2;

#[derive(Clone, Copy)]
struct Face {
    prism: u32,
    corners: [Vec3; 3],
    normal: Vec3,
    attribute: u16,
}

impl Face {
    fn of(mesh: &Mesh, prism: u32) -> Option<Self> {
        Some(Self {
            prism,
            corners: mesh.triangle(prism)?.map(Vec3::from),
            normal: mesh.normal(prism)?.into(),
            attribute: mesh.attribute(prism)?,
        })
    }

    fn edge(&self, index: usize) -> (Vec3, Vec3) {
        (self.corners[index], self.corners[(index + 1) % 3])
    }

    fn outward(&self, edge: usize) -> Vec3 {
        let (from, to) = self.edge(edge);
        (to - from).cross(self.normal).normalize_or_zero()
    }

    fn above(&self, point: Vec3) -> f32 {
        (point - self.corners[0]).dot(self.normal)
    }
}

pub(crate) fn exposed(source: &Source, mesh: &Mesh) -> Vec<Finding> {
    // The other games are built to about a tenth of the scale.
    let scale = if source.dialect().is_none_or(|dialect| dialect == Dialect::Wii) { 1.0 } else { 0.1 };
    let for_karts = if source.has_wii_types() { Mask::KART } else { Mask::ALL };
    let mut search =
        Search { mesh, for_karts, low: LOW * scale, flush: FLUSH * scale, contacts: Contacts::new(), tried: 0 };

    let faces = (0..mesh.prism_count() as u32).filter_map(|prism| Face::of(mesh, prism));
    let walls: Vec<Face> = faces.filter(|face| search.is_wall(face)).collect();
    let check = |(wall, is_free): (&Face, [bool; 3])| {
        let tops_and_ends = (0..3).filter(|&edge| wall.outward(edge).y > -STEEP);
        tops_and_ends.filter(|&edge| is_free[edge]).find_map(|edge| search.along(wall, edge))
    };
    walls.iter().zip(free_edges(&walls, FLUSH * scale)).filter_map(check).collect()
}

/// For each wall, whether the edge from each corner to the next is one that no other wall goes on from.
fn free_edges(walls: &[Face], flush: f32) -> Vec<[bool; 3]> {
    let mut pool = Pool::new(flush);
    let mut edges = Vec::with_capacity(3 * walls.len());
    for (wall, face) in walls.iter().enumerate() {
        let [a, b, c] = face.corners.map(|corner| pool.merge(corner, |_| true));
        let ends = [(a, b), (b, c), (c, a)].map(|(from, to)| (from.min(to), from.max(to)));
        edges.extend((0..3).map(|edge| (ends[edge], wall, edge)));
    }
    edges.sort_unstable();

    let mut is_free = vec![[true; 3]; walls.len()];
    for sharers in edges.chunk_by(|a, b| a.0 == b.0) {
        // The back of a two-sided wall shares every edge with its front, but lies on the same side of it.
        let outward = |&(_, wall, edge): &(_, usize, usize)| walls[wall].outward(edge);
        let all_end_here = sharers.iter().all(|sharer| outward(sharer).dot(outward(&sharers[0])) > 0.99);
        for &(_, wall, edge) in sharers {
            is_free[wall][edge] = all_end_here;
        }
    }
    is_free
}

struct Search<'a> {
    mesh: &'a Mesh,
    for_karts: Mask,
    low: f32,
    flush: f32,
    contacts: Contacts,
    /// How many faces have been near an edge so far.
    tried: usize,
}

impl Search<'_> {
    fn is_wall(&self, face: &Face) -> bool {
        let is_steep = face.normal.y.abs() < STEEP;
        is_steep && self.for_karts.contains(face.attribute) && self.mesh.surfaces().is_wall(face.attribute, face.normal)
    }

    fn is_road(&self, face: &Face) -> bool {
        face.normal.y > 0.5 && self.mesh.surfaces().is_floor(face.attribute, face.normal)
    }

    /// Looks for a road that one edge of `wall` pokes through.
    fn along(&mut self, wall: &Face, edge: usize) -> Option<Finding> {
        if self.tried > MAX_TRIED {
            return None;
        }
        let (from, to) = wall.edge(edge);
        let around = Sphere::new(from.midpoint(to), from.distance(to) / 2.0 + self.low);
        self.tried += self.mesh.contacts(Query::overlap(around).mask(self.for_karts), &mut self.contacts).len();
        let near = self.contacts.all();
        let roads =
            near.iter().filter_map(|contact| Face::of(self.mesh, contact.prism)).filter(|face| self.is_road(face));
        let mut pierced = roads.filter(|road| wall.corners.iter().any(|&corner| road.above(corner) < -self.flush));
        pierced.find_map(|road| {
            let point = self.low_over(&road, from, to)?;
            let message = format!("its edge is {:.1} above the road of prism {}", road.above(point), road.prism);
            Some(Finding::warning(FindingKind::ExposedWallEdge, wall.prism, point, message))
        })
    }

    /// The middle of the part of a segment that is low over `road`, if there is any.
    fn low_over(&self, road: &Face, from: Vec3, to: Vec3) -> Option<Vec3> {
        // A lip counts at the road's border too. An upright edge there is only the end of a barrier.
        let border = if (to - from).normalize().y.abs() > STEEP { -self.flush } else { self.flush };
        let excesses = |point: Vec3| {
            let outside = |edge: usize| (point - road.corners[edge]).dot(road.outward(edge)) - border;
            [outside(0), outside(1), outside(2), self.flush - road.above(point), road.above(point) - self.low]
        };
        let (mut enter, mut leave) = (0f32, 1f32);
        for (start, end) in excesses(from).into_iter().zip(excesses(to)) {
            match (start > 0.0, end > 0.0) {
                (true, true) => return None,
                (true, false) => enter = enter.max(start / (start - end)),
                (false, true) => leave = leave.min(start / (start - end)),
                (false, false) => {}
            }
        }
        // Meeting the road at a corner is not enough.
        ((leave - enter) * from.distance(to) > 4.0 * self.flush).then(|| from.lerp(to, enter.midpoint(leave)))
    }
}
