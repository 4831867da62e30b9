//! The standard queries. Lengths are in Mario Kart Wii's units, and are scaled for any other mesh.

use fastrand::Rng;
use glam::Vec3;
use kcol::{Capsule, Cast, Contacts, Mask, Mesh, Query, Sphere};

use super::calls::WALK_MOVES;
use super::{KART_SPHERES, KARTS, Moves, Workloads};

/// The rays in a fan: eight rows of eight.
pub const FAN_RAYS: usize = 64;
/// The angle between a fan's neighbouring rays, in radians.
const FAN_PITCH: f32 = 0.04;
const FAN_RAY: f32 = 10_000.0;

/// How far a walking ball goes ahead, and is pulled down, in one move.
const WALK_STEP: f32 = 30.0;
const WALK_FALL: f32 = 10.0;

/// How far above a scattered sphere's centre a downward ray or a line of sight starts.
const EYE_HEIGHT: f32 = 100.0;
const DOWNWARD_RAY: f32 = 1000.0;

/// About a shell's flight in one frame.
const SHORT_SWEEP: f32 = 150.0;
const LONG_SWEEP: f32 = 5000.0;

/// From an upright capsule's middle to the end of its axis, in radii. A player 1.8 tall and 0.4 in radius has this.
const HALF_AXIS: f32 = 1.25;

/// Most scattered spheres touch something, so this many are made for each that is wanted clear.
const TRIES_PER_CLEAR_SPHERE: usize = 8;

/// A ray, or a moving sphere.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    /// Where the centre starts.
    pub from: Vec3,
    /// Where it ends.
    pub to: Vec3,
    /// It is 0 for a ray.
    pub radius: f32,
}

impl Segment {
    /// The vector from start to end.
    #[inline]
    pub fn step(&self) -> Vec3 {
        self.to - self.from
    }

    /// The same query as a `Cast`. It meets every type, as a peer's does.
    #[inline]
    pub fn cast(&self) -> Cast {
        Cast::sweep(Sphere::new(self.from, self.radius), self.to).mask(Mask::ALL)
    }

    /// The upright capsule whose foot is its sphere, at the start.
    #[inline]
    pub fn capsule(&self) -> Capsule {
        upright(Sphere::new(self.from, self.radius))
    }
}

/// The upright capsule whose foot is a sphere.
#[inline]
pub fn upright(Sphere { center, radius }: Sphere) -> Capsule {
    Capsule::new(center, Vec3::from(center) + Vec3::Y * (2.0 * HALF_AXIS * radius), radius)
}

/// How many queries of each kind to make.
#[derive(Clone, Copy, Debug)]
pub struct QueryCounts {
    /// Frames of twelve karts. There are as many scattered spheres as these have spheres.
    pub frames: usize,
    /// Rays, sweeps or the moves of walks.
    pub casts: usize,
}

impl QueryCounts {
    /// 240,000 spheres and 40,000 casts: too many for a branch predictor to learn.
    pub const STANDARD: Self = Self { frames: 1000, casts: 40_000 };

    /// A fraction of these counts.
    pub const fn divided_by(self, parts: usize) -> Self {
        Self { frames: self.frames.div_ceil(parts), casts: self.casts.div_ceil(parts) }
    }
}

/// Every kind of query, on the floors of one mesh.
pub struct Queries {
    /// The mesh's length for one unit of Mario Kart Wii.
    pub scale: f32,
    /// Unrelated spheres, with zero steps.
    pub scattered: Moves,
    /// The same, with a kart's step.
    pub moving_scattered: Moves,
    /// Frames of karts, with zero steps.
    pub karts: Moves,
    /// The same, with their steps.
    pub moving_karts: Moves,
    /// Straight down, from just above a floor.
    pub downward_rays: Vec<Segment>,
    /// From near a floor in any direction, as long as the diagonal of the mesh's box.
    pub long_rays: Vec<Segment>,
    /// From above one floor to above another.
    pub sight_lines: Vec<Segment>,
    /// Runs of [`FAN_RAYS`] rays from above a floor, like a driver's sensors.
    pub fans: Vec<Segment>,
    /// In any direction. Engines treat a sphere that starts in contact differently, so these start clear.
    pub short_sweeps: Vec<Segment>,
    /// From the same starts.
    pub long_sweeps: Vec<Segment>,
    /// The short and the long sweeps whose [capsules](Segment::capsule) start clear too.
    pub capsule_sweeps: [Vec<Segment>; 2],
    /// As many of the scattered spheres as there are rays.
    pub probes: Vec<Sphere>,
    /// The first move of each [walk](super::calls::walk), from the same starts.
    pub walks: Vec<Segment>,
}

impl Queries {
    /// It is `None` if the mesh is empty or every triangle is degenerate.
    pub fn new(mesh: &Mesh, counts: QueryCounts, seed: u64) -> Option<Self> {
        Self::on_part(mesh, mesh, counts, seed)
    }

    /// Queries that start on `part`, which holds some of the triangles of `mesh`.
    pub fn on_part(mesh: &Mesh, part: &Mesh, counts: QueryCounts, seed: u64) -> Option<Self> {
        let mut workloads = Workloads::new(part, seed)?;
        let scale = workloads.scale();
        let moving_scattered = workloads.scattered(counts.frames * KARTS * KART_SPHERES);
        let moving_karts = workloads.karts(counts.frames);

        let mut contacts = Contacts::new();
        let mut starts = workloads.scattered(counts.casts * TRIES_PER_CLEAR_SPHERE).spheres.into_iter();
        let is_clear = |sphere: &Sphere| mesh.contacts(Query::overlap(*sphere), &mut contacts).is_empty();
        let points: Vec<_> = starts.by_ref().take(counts.casts).map(|sphere| Sphere::new(sphere.center, 0.0)).collect();
        let clear: Vec<_> = starts.filter(is_clear).take(counts.casts).collect();

        let eyes = || points.iter().map(|point| Vec3::from(point.center) + Vec3::Y * EYE_HEIGHT * scale);
        let ray = |(from, to)| Segment { from, to, radius: 0.0 };
        let [low, high] = mesh.bounds()?.map(Vec3::from);
        let mut rng = Rng::with_seed(!seed);
        let first_move = |ball: &Sphere, forward: Vec3| {
            let from = Vec3::from(ball.center);
            Segment { from, to: from + (forward * WALK_STEP - Vec3::Y * WALK_FALL) * scale, radius: ball.radius }
        };
        let fan_eyes = eyes().take(counts.casts.div_ceil(FAN_RAYS));
        let walkers = clear.iter().take(counts.casts.div_ceil(WALK_MOVES));
        let long_rays = in_random_directions(&points, low.distance(high), &mut rng);
        let sweeps = [SHORT_SWEEP, LONG_SWEEP].map(|length| in_random_directions(&clear, length * scale, &mut rng));
        let has_room = |sweep: &Segment| mesh.nearest(sweep.capsule(), Mask::ALL).is_some_and(|near| near.depth < 0.0);
        let capsule_sweeps = sweeps.each_ref().map(|own| own.iter().copied().filter(has_room).collect());
        let [short_sweeps, long_sweeps] = sweeps;
        Some(Self {
            scale,
            probes: moving_scattered.spheres.iter().copied().take(counts.casts).collect(),
            scattered: Moves::at_rest(moving_scattered.spheres.clone()),
            moving_scattered,
            karts: Moves::at_rest(moving_karts.spheres.clone()),
            moving_karts,
            downward_rays: eyes().map(|eye| ray((eye, eye - Vec3::Y * DOWNWARD_RAY * scale))).collect(),
            long_rays,
            sight_lines: eyes().zip(eyes().cycle().skip(1)).map(ray).collect(),
            short_sweeps,
            long_sweeps,
            capsule_sweeps,
            fans: fan_eyes.flat_map(|eye| fan(eye, level_direction(&mut rng), FAN_RAY * scale)).collect(),
            walks: walkers.map(|ball| first_move(ball, level_direction(&mut rng))).collect(),
        })
    }
}

/// Moves each sphere by `length`, in a direction of its own.
fn in_random_directions(spheres: &[Sphere], length: f32, rng: &mut Rng) -> Vec<Segment> {
    let mut direction = || loop {
        let point = Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
        if (0.01..1.0).contains(&point.length_squared()) {
            break point.normalize();
        }
    };
    let from_each = spheres.iter().map(|sphere| (Vec3::from(sphere.center), sphere.radius));
    from_each.map(|(from, radius)| Segment { from, to: from + direction() * length, radius }).collect()
}

/// A random horizontal unit vector.
fn level_direction(rng: &mut Rng) -> Vec3 {
    let (sine, cosine) = libm::sincosf(rng.f32() * std::f32::consts::TAU);
    Vec3::new(cosine, 0.0, sine)
}

/// A square of rays from one eye, that looks ahead and down. They are in Morton order, so that any packet is a tile.
fn fan(eye: Vec3, forward: Vec3, length: f32) -> impl Iterator<Item = Segment> {
    let even_bits = |index: usize| (index & 1 | index >> 1 & 2 | index >> 2 & 4) as f32;
    (0..FAN_RAYS).map(move |index| {
        let across = (even_bits(index) - 3.5) * FAN_PITCH;
        let down = even_bits(index >> 1) * FAN_PITCH;
        let direction = forward + forward.cross(Vec3::Y) * across - Vec3::Y * down;
        Segment { from: eye, to: eye + direction.normalize() * length, radius: 0.0 }
    })
}
