//! What Mario Kart Wii's surfaces are to a kart, and the probes that the checks share.

use kcol_core::attribute::variant_of;
use kcol_core::{Mask, Sphere, Vec3, threads};
use kcol_query::{Cast, Face, FaceId, Hit, Mesh};
use kcol_source::{Checkpoint, Kmp};

use crate::{Finding, FindingKind};

/// The floors that hold a kart up.
pub(crate) const FLOORS: Mask = Mask(Mask::FLOOR.0 & Mask::KART.0);
/// The walls that stop a kart.
pub(crate) const WALLS: Mask = Mask(Mask::WALL.0 & Mask::KART.0);
/// The types that send a kart to a respawn: fall boundaries, and solid out-of-bounds.
pub(crate) const OUT_OF_BOUNDS: Mask = Mask(FALL_BOUNDARY.0 | Mask::of(0x0A).0);
/// All that ends a kart's way.
pub(crate) const OBSTACLES: Mask = Mask(FLOORS.0 | WALLS.0 | OUT_OF_BOUNDS.0);
/// The three off-road types.
pub(crate) const OFF_ROAD: Mask = Mask(0x0000_001C);
pub(crate) const BOOST_RAMP: Mask = Mask::of(0x07);
pub(crate) const JUMP_PAD: Mask = Mask::of(0x08);
pub(crate) const FALL_BOUNDARY: Mask = Mask::of(0x10);
pub(crate) const CANNON_TRIGGER: Mask = Mask::of(0x11);

/// The radius of the sphere that stands for a kart.
pub(crate) const KART_RADIUS: f32 = 50.0;
/// How high that sphere's centre travels over the floor. A kart gets over a kerb that passes under the sphere.
pub(crate) const KART_HEIGHT: f32 = 100.0;
/// A kart can stand on a floor whose normal's y is above this.
pub(crate) const MIN_FLOOR_Y: f32 = 0.3;
/// A wall is horizontal if its normal's y is above this.
pub(crate) const HORIZONTAL_Y: f32 = 0.85;
/// A route's floor may be this far above it. In courses that play well it is within 130.
pub(crate) const ROUTE_ABOVE: f32 = 300.0;
/// A route's floor may be this far below it, as it is under a jump.
pub(crate) const ROUTE_BELOW: f32 = 5000.0;
/// The most steps along one edge, so that huge triangles cannot take long.
const MAX_STEPS: usize = 256;
/// The most rows of points across one face.
const MAX_ROWS: f32 = 64.0;
/// Fewer faces than this are not worth waking another thread for.
const MIN_FACES_PER_TASK: usize = 256;

/// A point that a kart can stand on.
#[derive(Clone, Copy)]
pub(crate) struct Ground {
    pub point: Vec3,
    pub normal: Vec3,
    pub prism: u32,
    pub attribute: u16,
}

impl Ground {
    /// What a ray from above hit, if that is a floor to race on or a wall that lies flat.
    pub fn new(Hit { point, normal, with: FaceId { prism, attribute }, .. }: Hit) -> Option<Self> {
        let is_flat_wall = WALLS.contains(attribute) && normal[1] > HORIZONTAL_Y;
        let ground = Self { point: point.into(), normal: normal.into(), prism, attribute };
        (is_flat_wall || is_drivable(attribute, normal)).then_some(ground)
    }

    /// The y of its plane at the x and z of `point`.
    pub fn height_at(&self, point: Vec3) -> f32 {
        self.point.y - (point - self.point).with_y(0.0).dot(self.normal) / self.normal.y
    }
}

/// Whether a kart can race on this face.
pub(crate) fn is_drivable(attribute: u16, normal: [f32; 3]) -> bool {
    (FLOORS & !OUT_OF_BOUNDS).contains(attribute) && normal[1] > MIN_FLOOR_Y
}

/// The first face of these types on a line from `above` over `point` to `below` under it.
pub(crate) fn look_down(mesh: &Mesh, point: Vec3, above: f32, below: f32, mask: Mask) -> Option<Hit> {
    mesh.cast(Cast::ray(point + Vec3::Y * above, point - Vec3::Y * below).mask(mask))
}

/// How far it is from `point` down to just under the whole mesh.
pub(crate) fn height_over_bottom(mesh: &Mesh, point: Vec3) -> f32 {
    mesh.bounds().map_or(0.0, |[low, _]| (point.y - low[1]).max(0.0)) + KART_HEIGHT
}

/// The first face of these types under `point`, however far down.
pub(crate) fn look_to_bottom(mesh: &Mesh, point: Vec3, mask: Mask) -> Option<Hit> {
    look_down(mesh, point, 0.0, height_over_bottom(mesh, point), mask)
}

/// A kart whose centre moves between these points, and which walls and fall boundaries stop.
pub(crate) fn kart_sweep(from: Vec3, to: Vec3) -> Cast {
    Cast::sweep(Sphere::new(from, KART_RADIUS), to).mask(WALLS | FALL_BOUNDARY)
}

/// The ends of the lines that must be clear for a kart to drive from `from` to the floor at `to`, or over it and drop.
///
/// A higher floor has two. The line to it could pass over the face of a step, and the kart's own floor could lead under
/// a fence that stands on the higher one.
pub(crate) fn ways_to(from: Ground, to: Vec3) -> impl Iterator<Item = Vec3> {
    let highest = from.point.y.max(from.height_at(to));
    let lowest = from.point.y.min(from.height_at(to));
    std::iter::once(to.with_y(to.y.max(lowest).min(highest))).chain((to.y > highest).then_some(to))
}

/// The x and z of the nearest point of a grid, counted in steps of `spacing`.
pub(crate) fn cell_of(point: Vec3, spacing: f32) -> [i32; 2] {
    // The bound leaves room to add a neighbour's offset.
    [point.x, point.z].map(|along| (along / spacing).round().clamp(-1e9, 1e9) as i32)
}

/// Where the cannon that a trigger belongs to shoots karts, if the KMP has its target. The variant is that index.
pub(crate) fn cannon_target(kmp: &Kmp, trigger: u16) -> Option<Vec3> {
    Some(kmp.cannon_targets().get(usize::from(variant_of(trigger)))?.position.into())
}

/// The index of a checkpoint's respawn, unless it keeps the last one.
pub(crate) fn respawn_of(line: &Checkpoint) -> Option<usize> {
    (line.respawn.cast_signed() >= 0).then_some(line.respawn.into())
}

/// A finding about a point of the KMP, which is given the nearest floor for its prism.
pub(crate) fn near_floor(mesh: &Mesh, kind: FindingKind, position: Vec3, message: String) -> Finding {
    let nearest = mesh.nearest(position, FLOORS).or_else(|| mesh.nearest(position, Mask::ALL));
    Finding::warning(kind, nearest.map_or(0, |nearest| nearest.prism), position, message)
}

pub(crate) fn centroid(face: &Face) -> Vec3 {
    face.corners.map(|corner| Vec3::from(corner) / 3.0).into_iter().sum()
}

/// Points about `spacing` apart between two ends, and clear of both. The first is the middle.
pub(crate) fn points_along([from, to]: [Vec3; 2], spacing: f32) -> impl Iterator<Item = Vec3> {
    let count = ((from.distance(to) / spacing) as usize).min(MAX_STEPS) | 1;
    (0..count).map(move |index| from.lerp(to, (((index + count / 2) % count) as f32 + 0.5) / count as f32))
}

/// Points about `spacing` apart all over a face. The first is its centroid.
pub(crate) fn points_on(face: &Face, spacing: f32) -> impl Iterator<Item = Vec3> + use<> {
    let [a, b, c] = face.corners.map(Vec3::from);
    // Rows from the middle of one edge's steps would all be short in a needle, so the steps follow the longer edge.
    let [b, c] = if a.distance(b) >= a.distance(c) { [b, c] } else { [c, b] };
    let spacing = spacing.max(a.distance(b) / MAX_ROWS);
    let row = move |start: Vec3| points_along([start, a.lerp(c, a.distance(start) / a.distance(b))], spacing);
    std::iter::once(centroid(face)).chain(points_along([a, b], spacing).flat_map(row))
}

/// What `check` finds on each face, in order of prism. With `dyn`, the checks share one compiled parallel loop.
pub(crate) fn for_each_face<T: Send>(mesh: &Mesh, check: &(dyn Fn(&Face) -> Option<T> + Sync)) -> Vec<T> {
    let found = threads::map(0..mesh.prism_count() as u32, MIN_FACES_PER_TASK, |prism| check(&mesh.face(prism)?));
    found.into_iter().flatten().collect()
}
