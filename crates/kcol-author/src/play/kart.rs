//! Drives a kart-sized sphere along the floor, a step at a time.
//!
//! A driver can choose any speed up to the highest, so a jump is not one curve but all the space under the longest
//! flight. The kart therefore keeps to the highest floor in that space, and remembers each flight until it comes down.

use kcol_core::{Mask, Vec3};
use kcol_query::{Hit, Mesh};

use super::course::{self, BOOST_RAMP, FALL_BOUNDARY, FLOORS, Ground, JUMP_PAD, KART_HEIGHT, KART_RADIUS};
use super::course::{OBSTACLES, OUT_OF_BOUNDS};

/// In units per frame squared.
const GRAVITY: f32 = 1.3;
/// A floor that rises more steeply than this is a ramp.
const RAMP_SLOPE: f32 = 0.15;
/// What a boost ramp adds to the slope of a take-off.
const BOOST_RAMP_LIFT: f32 = 0.3;
/// The least slope of a take-off from a jump pad.
const JUMP_PAD_SLOPE: f32 = 1.0;
/// A floor that is more than this over a kart is another storey.
const MAX_RISE: f32 = 2.0 * KART_HEIGHT;
/// A lower floor that ends within this distance of where a kart fell onto it is the bottom of a pit.
const MAX_PIT: f32 = 10_000.0;

/// What a kart is taken to be able to do.
#[derive(Clone, Copy)]
pub(super) struct Handling {
    /// The highest step that it climbs, where no wall stands in the way.
    max_step: f32,
    /// How high the centre of its sphere is.
    height: f32,
    /// How far below the other side of a gap it may arrive.
    max_shortfall: f32,
    /// How fast it leaves a rim, in units per frame.
    speed: f32,
    /// How fast it leaves a ramp.
    ramp_speed: f32,
}

impl Handling {
    /// What any kart does with ease. A sound route asks for no more.
    pub const USUAL: Self =
        Self { max_step: 40.0, height: KART_HEIGHT, max_shortfall: 2.0, speed: 90.0, ramp_speed: 120.0 };
    /// More than any kart can do, so that what stops it is certain to stop a race.
    pub const GENEROUS: Self =
        Self { max_step: 300.0, height: 150.0, max_shortfall: 100.0, speed: 150.0, ramp_speed: 180.0 };
}

/// What stops a kart.
#[derive(Clone, Copy)]
pub(super) enum Obstacle {
    Wall(Hit),
    /// A fall boundary or solid out-of-bounds, at the level of the road.
    OutOfBounds(Hit),
    /// A higher floor, and by how much.
    Step(Hit, f32),
    /// The floor ends, and no flight reaches another.
    Gap,
    /// A floor that is too steep to follow from above, such as the side of a loop.
    Steep(Hit),
}

/// The longest flight from one point.
#[derive(Clone, Copy)]
struct Flight {
    origin: Vec3,
    slope: f32,
    level_speed: f32,
}

impl Flight {
    fn new(ground: Ground, towards: Vec3, handling: Handling) -> Self {
        let heading = (towards - ground.point).with_y(0.0).normalize_or_zero();
        let slope = match -ground.normal.dot(heading) / ground.normal.y {
            slope if JUMP_PAD.contains(ground.attribute) => slope.max(JUMP_PAD_SLOPE),
            slope if BOOST_RAMP.contains(ground.attribute) => slope.max(0.0) + BOOST_RAMP_LIFT,
            slope => slope,
        };
        let speed = if slope > RAMP_SLOPE { handling.ramp_speed } else { handling.speed };
        Self { origin: ground.point, slope, level_speed: speed / (1.0 + slope * slope).sqrt() }
    }

    fn height_at(&self, point: Vec3) -> f32 {
        let distance = (point - self.origin).with_y(0.0).length();
        let frames = distance / self.level_speed;
        self.origin.y + self.slope * distance - GRAVITY / 2.0 * frames * frames
    }
}

#[derive(Clone)]
pub(super) struct Kart<'a> {
    mesh: &'a Mesh,
    handling: Handling,
    /// The point under its wheels.
    pub position: Vec3,
    /// Its floor, unless it is over nothing.
    pub ground: Option<Ground>,
    /// The last floor that it fell from, other than a pit's.
    pub rim: Option<Ground>,
    /// The flights that have not come down.
    flights: Vec<Flight>,
}

impl<'a> Kart<'a> {
    pub fn new(mesh: &'a Mesh, ground: Ground, handling: Handling) -> Self {
        Self { mesh, handling, position: ground.point, ground: Some(ground), rim: None, flights: Vec::new() }
    }

    /// Whether it could be in the air.
    pub fn can_be_flying(&self) -> bool {
        !self.flights.is_empty()
    }

    /// The highest that it could be over `point`.
    pub fn ceiling_at(&self, point: Vec3) -> f32 {
        self.flights.iter().map(|flight| flight.height_at(point)).fold(f32::NEG_INFINITY, f32::max)
    }

    /// Takes a short step, to the x and z of `to`. A jump lands on no floor that is higher than its y.
    pub fn step(&mut self, to: Vec3) -> Result<(), Obstacle> {
        self.flights.extend(self.ground.map(|ground| Flight::new(ground, to, self.handling)));
        let ceiling = self.ceiling_at(to);
        let rolled = self.ground.map_or(Err(Obstacle::Gap), |ground| self.roll(ground, to));
        let may_fly = match rolled {
            Ok(Ground { point, .. }) => ceiling > point.y + KART_RADIUS,
            Err(Obstacle::OutOfBounds(hit) | Obstacle::Step(hit, _) | Obstacle::Steep(hit)) => ceiling > hit.point[1],
            Err(Obstacle::Wall(_) | Obstacle::Gap) => true,
        };
        let ground = match may_fly.then(|| self.fly(to, ceiling)) {
            Some(Ok(ground)) => ground,
            _ => Some(rolled?),
        };
        let has_fallen = |old: &Ground| ground.is_none_or(|new| new.point.y < old.height_at(to) - KART_HEIGHT);
        if let Some(rim) = self.ground.filter(has_fallen) {
            let is_pit_edge =
                |old: &Ground| old.point.y > rim.point.y + MAX_RISE && old.point.distance(rim.point) < MAX_PIT;
            self.rim = self.rim.filter(is_pit_edge).or(Some(rim));
        }
        self.ground = ground;
        self.position = ground.map_or(to.with_y(ceiling), |ground| ground.point);
        if let Some(Ground { point, .. }) = ground {
            self.flights.retain(|flight| flight.height_at(point) > point.y + 1.0);
        }
        Ok(())
    }

    /// The floor that it comes to by driving on, and dropping to what is there.
    fn roll(&self, from: Ground, to: Vec3) -> Result<Ground, Obstacle> {
        let level = to.with_y(from.height_at(to));
        let hit = self.look_under(level.with_y(level.y.max(from.point.y)), MAX_RISE.max(self.handling.max_step));
        let floor_y = hit.map_or(level.y, |hit| hit.point[1]);
        let wall = course::ways_to(from, to.with_y(floor_y)).find_map(|end| self.first_wall(from.point, end));
        if let Some(wall) = wall {
            let is_boundary = FALL_BOUNDARY.contains(wall.attribute);
            return Err(if is_boundary { Obstacle::OutOfBounds(wall) } else { Obstacle::Wall(wall) });
        }
        let hit = hit.ok_or(Obstacle::Gap)?;
        let Some(ground) = Ground::new(hit) else {
            return Err(match hit.attribute {
                _ if floor_y < level.y - KART_RADIUS => Obstacle::Gap,
                attribute if OUT_OF_BOUNDS.contains(attribute) => Obstacle::OutOfBounds(hit),
                attribute if FLOORS.contains(attribute) => Obstacle::Steep(hit),
                _ => Obstacle::Wall(hit),
            });
        };
        // Where a slope begins, the new floor is over the old one's plane too, but the old is not under the new one's.
        let rise = (floor_y - level.y).min(ground.height_at(from.point) - from.point.y);
        if rise > self.handling.max_step { Err(Obstacle::Step(hit, rise)) } else { Ok(ground) }
    }

    /// The floor under it, if there is one, after a step through the air.
    fn fly(&self, to: Vec3, ceiling: f32) -> Result<Option<Ground>, Obstacle> {
        let highest = ceiling.min(to.y.max(self.position.y));
        let is_clear = |y: f32| self.first_wall(self.position.with_y(y), to.with_y(y)).is_none();
        let is_in_course = self.mesh.bounds().is_some_and(|[low, _]| ceiling + self.handling.max_shortfall > low[1]);
        if !(is_in_course && [ceiling, highest, highest.min(self.position.y)].into_iter().any(is_clear)) {
            return Err(Obstacle::Gap);
        }
        match self.look_under(to.with_y(highest), self.handling.max_shortfall) {
            Some(hit) if OUT_OF_BOUNDS.contains(hit.attribute) && hit.point[1] > ceiling => Err(Obstacle::Gap),
            hit => Ok(hit.and_then(Ground::new)),
        }
    }

    /// The first thing under wheels that are at `wheels`, or up to `rise` over them.
    ///
    /// A fall boundary that lies exactly on a floor comes before it, and one that the kart passes under does not count.
    fn look_under(&self, wheels: Vec3, rise: f32) -> Option<Hit> {
        let solid = course::look_to_bottom(self.mesh, wheels + Vec3::Y * rise, OBSTACLES & !FALL_BOUNDARY);
        let depth = solid.map_or(course::height_over_bottom(self.mesh, wheels), |hit| wheels.y - hit.point[1]);
        course::look_down(self.mesh, wheels, KART_HEIGHT - depth.min(0.0), depth + 1.0, FALL_BOUNDARY).or(solid)
    }

    fn first_wall(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        let lift = Vec3::Y * self.handling.height;
        self.mesh.cast(course::kart_sweep(from + lift, to + lift))
    }
}

/// Whether a kart can hold on to this floor at any slope: it is sticky road, or a half-pipe.
pub(super) fn is_sticky(attribute: u16) -> bool {
    (Mask::of(0x16) | Mask::of(0x13)).contains(attribute)
}
