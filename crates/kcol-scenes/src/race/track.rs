//! What a race needs to know of its course: the scale, the lap, and places to put things.

use std::ops::Range;
use std::sync::Arc;

use fastrand::Rng;
use glam::Vec3;
use kcol::author::Kmp;
use kcol::{Cast, Mask, Mesh, Settings, Source, Sphere};

use crate::course::types::{FALL_BOUNDARY, OUT_OF_BOUNDS, PLAYER_ONLY_WALLS};
use crate::{Waypoint, demo_course};

/// Mario Kart Wii's sphere radius, and the floor area of a usual course. Every length in the race
/// is in that game's units, times the track's scale.
const WII_RADIUS: f32 = 250.0;
const WII_FLOOR_AREA: f64 = 1e9;
/// What a route point's width of 1 stands for.
const ROUTE_WIDTH_UNIT: f32 = 50.0;
/// The least floor that a kart or an item needs. Any closer, and each would overlap a great many others.
const AREA_PER_BODY: f32 = 15_000.0;
/// This many are allowed on any track, even if they overlap.
const MIN_CAPACITY: usize = 500;

/// Where one course cannot hold them, each copy takes this many times fewer, so that they have room to drive.
const ROOM_ON_COPIES: usize = 4;
/// The most prisms in all the copies together.
const MAX_COPIED_PRISMS: usize = 8_000_000;
/// The space between two copies.
const GAP_BETWEEN_COPIES: f32 = 5000.0;

/// A course to race on.
pub struct Track {
    pub(super) mesh: Arc<Mesh>,
    pub(super) scale: f32,
    pub(super) lap: Vec<Waypoint>,
    /// The length of the lap up to the end of each stretch between two waypoints.
    lap_lengths: Vec<f32>,
    /// The prisms to start on, each with the cumulative area.
    floors: Vec<(u32, f64)>,
    pub(super) has_wii_types: bool,
    /// The height below which a body has fallen off.
    bottom: f32,
}

/// A position on the ground, and the heading to start with.
#[derive(Clone, Copy, Debug)]
pub(super) struct SpawnPoint {
    pub position: Vec3,
    pub up: Vec3,
    pub heading: Vec3,
    /// The next waypoint.
    pub next: usize,
}

impl Track {
    /// The demo course, with its lap.
    pub fn demo() -> Self {
        let course = demo_course();
        Self::without_lap(&course.source(), Some(1.0)).with_lap(course.route)
    }

    /// Any course. Karts follow the lap of `kmp` if at least half of its points are on the road, and otherwise wander.
    ///
    /// Karts are sized by the sphere radius in the file's header, or else by the area of its floors.
    pub fn new(source: &Source, kmp: Option<&Kmp>) -> Self {
        let track = Self::without_lap(source, source.sphere_radius().map(|radius| radius / WII_RADIUS));
        let half_width = |width: f32| (width * ROUTE_WIDTH_UNIT).clamp(100.0, 2000.0) * track.scale;
        let points = kmp.into_iter().flat_map(Kmp::lap);
        let lap = points.map(|point| Waypoint { position: point.position, half_width: half_width(point.width) });
        let lap = lap.collect();
        track.with_lap(lap)
    }

    fn without_lap(source: &Source, scale: Option<f32>) -> Self {
        let mesh = Mesh::new(source);
        let floors = floors(&mesh, 0..mesh.prism_count() as u32, source.has_wii_types());
        let by_area = floors.last().map(|&(_, area)| (area / WII_FLOOR_AREA).sqrt() as f32);
        let scale = [scale, by_area].into_iter().flatten().find(|scale| (1e-9..1e9).contains(scale)).unwrap_or(1.0);
        let bottom = mesh.bounds().map_or(0.0, |[min, _]| min[1]) - 1000.0 * scale;
        let mesh = Arc::new(mesh);
        let has_wii_types = source.has_wii_types();
        Self { mesh, scale, lap: Vec::new(), lap_lengths: Vec::new(), floors, has_wii_types, bottom }
    }

    /// Takes `lap` as the way round, unless it is mostly off the road, as a route made for another course would be.
    pub fn with_lap(self, mut lap: Vec<Waypoint>) -> Self {
        lap.retain(|point| Sphere::new(point.position, point.half_width).is_valid());
        lap.dedup_by_key(|point| point.position);
        let on_road = lap.iter().filter(|point| self.ground(point.position.into()).is_some()).count();
        if lap.len() < 2 || 2 * on_road < lap.len() {
            return self;
        }
        let stretches = lap.iter().zip(lap.iter().cycle().skip(1));
        let lap_lengths = stretches.scan(0.0, |length, (from, to)| {
            *length += Vec3::from(from.position).distance(to.position.into());
            Some(*length)
        });
        Self { lap_lengths: lap_lengths.collect(), lap, ..self }
    }

    /// The course's mesh.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// The course's length for one of Mario Kart Wii's units.
    pub fn scale(&self) -> f32 {
        self.scale
    }

    /// Whether karts follow a route, rather than wander.
    pub fn has_lap(&self) -> bool {
        !self.lap.is_empty()
    }

    /// How many karts and items a race on it can have, on as many copies of it as they need.
    pub fn capacity(&self) -> usize {
        let max_copies = MAX_COPIED_PRISMS / self.mesh.prism_count().max(1);
        self.own_capacity().max(max_copies.saturating_mul(self.own_capacity() / ROOM_ON_COPIES))
    }

    /// The track alone if `bodies` fit on it, and otherwise copies side by side, which share one mesh.
    pub(super) fn copies_for(self, bodies: usize) -> Vec<Self> {
        if bodies <= self.own_capacity() {
            return vec![self];
        }
        let count = bodies.div_ceil(self.own_capacity() / ROOM_ON_COPIES);
        let [min, max] = self.mesh.bounds().unwrap_or_default().map(Vec3::from);
        let spacing = max - min + GAP_BETWEEN_COPIES * self.scale;
        let side = (count - 1).isqrt() + 1;
        // The square of copies is centred on the course, where `f32` is finest.
        let place = |at: usize| at as f32 - (side / 2) as f32;
        let offsets =
            Vec::from_iter((0..count).map(|copy| Vec3::new(place(copy % side), 0.0, place(copy / side)) * spacing));
        let mesh = Arc::new(self.copied_mesh(&offsets));
        let len = mesh.prism_count() / count;
        let copy = |(number, &offset): (usize, &Vec3)| Self {
            mesh: Arc::clone(&mesh),
            lap: self
                .lap
                .iter()
                .map(|&point| Waypoint { position: (offset + Vec3::from(point.position)).into(), ..point })
                .collect(),
            lap_lengths: self.lap_lengths.clone(),
            floors: floors(&mesh, (number * len) as u32..((number + 1) * len) as u32, self.has_wii_types),
            ..self
        };
        offsets.iter().enumerate().map(copy).collect()
    }

    fn copied_mesh(&self, offsets: &[Vec3]) -> Mesh {
        let moved = |offset: Vec3| {
            self.mesh
                .faces()
                .map(move |face| (face.corners.map(|corner| (offset + Vec3::from(corner)).into()), face.attribute))
        };
        let (triangles, attributes): (Vec<_>, Vec<_>) = offsets.iter().copied().flat_map(moved).unzip();
        let source = Source::from_triangles(&triangles, &attributes).expect("copies of valid triangles are valid");
        let mut settings = Settings::default();
        settings.surfaces = Some(*self.mesh.surfaces());
        Mesh::with_settings(&if self.has_wii_types { source.with_wii_types() } else { source }, &settings)
            .expect("no thickness is set")
    }

    /// How many karts and items fit on it with no copies.
    pub fn own_capacity(&self) -> usize {
        let widths = self.lap.iter().map(|point| 2.0 * point.half_width).sum::<f32>();
        let area = match self.has_lap() {
            true => self.lap_length() * widths / self.lap.len() as f32,
            false => self.floors.last().map_or(0.0, |&(_, area)| area as f32),
        };
        MIN_CAPACITY.max((area / self.scale / self.scale / AREA_PER_BODY) as usize)
    }

    pub(super) fn lap_length(&self) -> f32 {
        self.lap_lengths.last().copied().unwrap_or(0.0)
    }

    pub(super) fn kart_mask(&self) -> Mask {
        if self.has_wii_types { Mask::KART } else { Mask::ALL }
    }

    pub(super) fn item_mask(&self) -> Mask {
        if self.has_wii_types { Mask(Mask::SOLID.0 & !PLAYER_ONLY_WALLS) } else { Mask::ALL }
    }

    /// Whether a body at `position` that touches `types` has left the track.
    pub(super) fn is_out(&self, position: Vec3, types: Mask) -> bool {
        let is_on_boundary = self.has_wii_types && (types.contains(FALL_BOUNDARY) || types.contains(OUT_OF_BOUNDS));
        is_on_boundary || position.y < self.bottom || !position.is_finite()
    }

    /// The point on `lane` beside a waypoint, where -1 is the road's left edge and 1 its right.
    pub(super) fn lane_point(&self, waypoint: usize, lane: f32) -> Vec3 {
        let at = |offset: usize| Vec3::from(self.lap[(waypoint + offset) % self.lap.len()].position);
        let right = (at(1) - at(self.lap.len() - 1)).cross(Vec3::Y).normalize_or_zero();
        at(0) + right * (lane * self.lap[waypoint].half_width)
    }

    /// The spawn point on `lane` at `distance` along the lap, or a random one if there is no lap.
    pub(super) fn spawn_point(&self, distance: f32, lane: f32, rng: &mut Rng) -> SpawnPoint {
        if !self.has_lap() {
            return self.spawn_point_on_any_floor(rng);
        }
        let distance = distance.rem_euclid(self.lap_length());
        let last = self.lap_lengths.partition_point(|&length| length <= distance).min(self.lap.len() - 1);
        let next = (last + 1) % self.lap.len();
        let start = if last == 0 { 0.0 } else { self.lap_lengths[last - 1] };
        let along = (distance - start) / (self.lap_lengths[last] - start).max(f32::MIN_POSITIVE);
        let on_lane = |lane: f32| self.lane_point(last, lane).lerp(self.lane_point(next, lane), along);
        // A route can be wider than its road, and can cross a gap.
        let (position, up) =
            [lane, 0.0].into_iter().find_map(|lane| self.ground(on_lane(lane))).unwrap_or((on_lane(lane), Vec3::Y));
        SpawnPoint { position, up, heading: horizontal(self.lane_point(next, 0.0) - self.lane_point(last, 0.0)), next }
    }

    /// The spawn point at a waypoint.
    pub(super) fn spawn_point_at(&self, waypoint: usize, lane: f32, rng: &mut Rng) -> SpawnPoint {
        self.spawn_point(waypoint.checked_sub(1).map_or(0.0, |stretch| self.lap_lengths[stretch]), lane, rng)
    }

    pub(super) fn random_spawn_point(&self, rng: &mut Rng) -> SpawnPoint {
        self.spawn_point(rng.f32() * self.lap_length(), 1.6 * rng.f32() - 0.8, rng)
    }

    fn spawn_point_on_any_floor(&self, rng: &mut Rng) -> SpawnPoint {
        let area = rng.f64() * self.floors.last().map_or(0.0, |&(_, area)| area);
        let floor = self.floors.get(self.floors.partition_point(|&(_, end)| end < area));
        let face = floor.and_then(|&(prism, _)| self.mesh.face(prism));
        let [a, b, c] = face.map(|face| face.corners).unwrap_or_default().map(Vec3::from);
        let position = a.lerp(b.lerp(c, rng.f32()), rng.f32().sqrt());
        let up = face.map_or(Vec3::Y, |face| face.normal.into());
        SpawnPoint { position, up, heading: horizontal(Vec3::new(rng.f32() - 0.5, 0.0, rng.f32() - 0.5)), next: 0 }
    }

    /// The point and normal of the drivable floor a little above or below `point`.
    pub(super) fn ground(&self, point: Vec3) -> Option<(Vec3, Vec3)> {
        let height = Vec3::Y * (600.0 * self.scale);
        let hit = self.mesh.cast(Cast::ray(point + height, point - 2.0 * height).mask(self.kart_walls_and_floors()))?;
        let is_drivable = is_drivable(&self.mesh, self.has_wii_types, hit.attribute, hit.normal);
        is_drivable.then(|| (hit.point.into(), hit.normal.into()))
    }

    pub(super) fn kart_walls_and_floors(&self) -> Mask {
        Mask(self.kart_mask().0 & self.mesh.surfaces().solid().0)
    }
}

/// `direction` without its vertical part, normalised.
pub(super) fn horizontal(direction: Vec3) -> Vec3 {
    direction.with_y(0.0).normalize_or(Vec3::Z)
}

fn is_drivable(mesh: &Mesh, has_wii_types: bool, attribute: u16, normal: [f32; 3]) -> bool {
    let is_barred = has_wii_types && (!Mask::KART.contains(attribute) || Mask::of(attribute).contains(OUT_OF_BOUNDS));
    !is_barred && normal[1] > 0.5 && mesh.surfaces().is_floor(attribute, normal)
}

/// The drivable ones of `prisms`, or all of them if none is, each with the cumulative area.
fn floors(mesh: &Mesh, prisms: Range<u32>, has_wii_types: bool) -> Vec<(u32, f64)> {
    let areas = |any: bool| {
        let faces = prisms.clone().filter_map(|prism| mesh.face(prism));
        let faces = faces.filter(|face| any || is_drivable(mesh, has_wii_types, face.attribute, face.normal));
        let running = faces.scan(0.0, |total, face| {
            let [a, b, c] = face.corners.map(|corner| Vec3::from(corner).as_dvec3());
            *total += (b - a).cross(c - a).length() / 2.0;
            Some((face.prism, *total))
        });
        running.collect::<Vec<_>>()
    };
    Some(areas(false)).filter(|floors| !floors.is_empty()).unwrap_or_else(|| areas(true))
}
