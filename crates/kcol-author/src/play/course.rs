//! What Mario Kart Wii's surfaces are to a kart, and the probes that the checks share.

use kcol_math::{Sphere, Vec3};
use kcol_query::{Cast, Face, Hit, Mesh};
use kcol_source::Mask;

/// The floors that hold a kart up.
pub(crate) const FLOORS: Mask = Mask(Mask::FLOOR.0 & Mask::KART.0);
/// The walls that stop a kart.
pub(crate) const WALLS: Mask = Mask(Mask::WALL.0 & Mask::KART.0);
/// The types that send a kart to a respawn: fall boundaries, and solid out-of-bounds.
pub(crate) const OUT_OF_BOUNDS: Mask = Mask(Mask::of(0x10).0 | Mask::of(0x0A).0);
/// All that ends a kart's way.
pub(crate) const OBSTACLES: Mask = Mask(FLOORS.0 | WALLS.0 | OUT_OF_BOUNDS.0);
pub(crate) const CANNON_TRIGGER: Mask = Mask::of(0x11);
/// The attribute's bit that makes a wall soft. A soft wall pushes a kart, but does not count as a hit.
pub(crate) const SOFT: u16 = 0x8000;

/// The radius of the sphere that stands for a kart.
pub(crate) const KART_RADIUS: f32 = 50.0;
/// How high that sphere's centre travels over the floor. A kart gets over a kerb that passes under the sphere.
pub(crate) const KART_HEIGHT: f32 = 100.0;
/// A kart can stand on a floor whose normal's y is above this.
const MIN_FLOOR_Y: f32 = 0.3;
/// A wall is horizontal if its normal's y is above this.
pub(crate) const HORIZONTAL_Y: f32 = 0.85;
/// The most steps along one edge, so that huge triangles cannot take long.
const MAX_STEPS: usize = 64;
/// Fewer faces than this are not worth waking another thread for.
const MIN_FACES_PER_TASK: usize = 256;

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

/// Whether a wall or a fall boundary stops a kart whose centre moves between these points.
pub(crate) fn is_kart_stopped(mesh: &Mesh, from: Vec3, to: Vec3) -> bool {
    mesh.is_blocked(Cast::sweep(Sphere::new(from, KART_RADIUS), to).mask(WALLS | Mask::of(0x10)))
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
    let row = move |start: Vec3| points_along([start, a.lerp(c, a.distance(start) / a.distance(b))], spacing);
    std::iter::once(centroid(face)).chain(points_along([a, b], spacing).flat_map(row))
}

/// What `check` finds on each face, in order of prism.
pub(crate) fn for_each_face<T: Send>(mesh: &Mesh, check: impl Fn(&Face) -> Option<T> + Sync) -> Vec<T> {
    let found = kcol_threads::map(0..mesh.prism_count() as u32, MIN_FACES_PER_TASK, |prism| check(&mesh.face(prism)?));
    found.into_iter().flatten().collect()
}
