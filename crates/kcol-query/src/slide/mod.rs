//! Move and slide: a sphere gets as near to its goal as the surfaces on its way allow.
//!
//! Each leg heads for the point nearest to the goal that the planes now touched leave open, and is swept, so the
//! sphere cannot tunnel. Only a sweep's hit makes a plane, and a sweep along a floor does not hit its seams.

#![allow(missing_docs)]

mod planes;

use kcol_math::{DVec3, Vec3};
use planes::Planes;

use crate::{Cast, Hit, Mask, Sphere};

/// The most sweeps in one move. A move that needs more stops short.
const LEGS: usize = 64;

/// The most pushes to leave an overlap.
const PUSHES: usize = 12;

/// The gap that a sphere keeps from what it hits, as a part of its radius.
const SKIN: f64 = 1e-4;

/// A sphere touches what is within this part of its radius, beyond its skin.
const TOUCH: f64 = 1.0 / 256.0;

/// A face that the centre is straight behind has a [`Nearby::facing`] below this.
const STRAIGHT_BEHIND: f64 = -0.999;

/// Where a sphere ended up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slide {
    /// Its centre. After an invalid cast, this is where it started.
    pub position: [f32; 3],
    /// Whether it ends on a floor.
    pub grounded: bool,
    /// The nearest floor that it ends touching. Its `t` is 1.
    pub floor: Option<Hit>,
    /// The nearest wall that it ends touching. Its `t` is 1.
    pub wall: Option<Hit>,
}

/// A triangle near a sphere's centre.
#[derive(Clone, Copy, Debug)]
pub struct Nearby {
    /// Its nearest point, and the direction from there to the centre.
    pub hit: Hit,
    pub distance: f64,
    /// The cosine between that direction and the face's normal, which is negative behind the face.
    pub facing: f64,
    pub is_one_way: bool,
    pub is_floor: bool,
    pub is_wall: bool,
}

/// What a sphere can slide on.
pub trait Obstacles {
    /// Says which of several meshes a triangle belongs to.
    type Part: Copy;

    fn first_hit(&self, cast: Cast) -> Option<Hit>;

    /// Visits each triangle with a type in `mask` that is inside `sphere`.
    fn each_nearby(&self, sphere: Sphere, mask: Mask, visit: impl FnMut(Nearby, Self::Part));
}

/// The slide, and the parts that its floor and its wall belong to.
pub fn slide<O: Obstacles>(obstacles: &O, cast: Cast) -> (Slide, [Option<O::Part>; 2]) {
    let start = Vec3::from(cast.sphere.center);
    let goal = Vec3::from(cast.end());
    if !cast.is_valid() {
        return (Slide { position: start.into(), grounded: false, floor: None, wall: None }, [None; 2]);
    }
    let mover = Mover { obstacles, cast, radius: cast.sphere.radius.into() };
    let free = mover.leave_overlap(start);
    mover.report(mover.advance(free, goal))
}

struct Mover<'a, O> {
    obstacles: &'a O,
    cast: Cast,
    radius: f64,
}

impl<O: Obstacles> Mover<'_, O> {
    /// The gap to keep at `position`. It is never lost in the rounding of a coordinate.
    fn skin(&self, position: Vec3) -> f64 {
        let size = position.abs().max_element().max(Vec3::from(self.cast.sphere.center).abs().max_element());
        (SKIN * self.radius).max(f64::from(4.0 * f32::EPSILON * size))
    }

    /// The triangle nearest to `position` of those within `reach` that `counts`. A front wins a tie.
    fn nearest(&self, position: Vec3, reach: f64, counts: impl Fn(&Nearby) -> bool) -> Option<(Nearby, O::Part)> {
        let mut best: Option<(Nearby, O::Part)> = None;
        let tie = self.skin(position);
        let rank = |nearby: &Nearby| (nearby.distance + if nearby.facing < 0.0 { tie } else { 0.0 }, nearby.hit.prism);
        self.obstacles.each_nearby(Sphere::new(position, reach as f32), self.cast.types(), |nearby, part| {
            if counts(&nearby) && best.is_none_or(|(best, _)| rank(&nearby) < rank(&best)) {
                best = Some((nearby, part));
            }
        });
        best
    }

    fn is_seen(&self, nearby: &Nearby) -> bool {
        self.cast.two_sided || nearby.facing >= 0.0
    }

    /// The nearest place to `start` that is clear of what the sphere overlaps there.
    ///
    /// The deepest triangle pushes first. Its push usually clears its neighbours' rims, which would push sideways.
    fn leave_overlap(&self, start: Vec3) -> Vec3 {
        let mut position = start;
        let mut planes = Planes::default();
        for push in 0..PUSHES {
            // A centre that starts behind the nearest face has sunk into it, and comes out at the front.
            let has_sunk = |nearby: &Nearby| push == 0 && nearby.facing < STRAIGHT_BEHIND && !nearby.is_one_way;
            let overlaps =
                |nearby: &Nearby| nearby.distance < self.radius && (self.is_seen(nearby) || has_sunk(nearby));
            let Some((deepest, _)) = self.nearest(position, self.radius, overlaps) else { break };
            let side = if self.is_seen(&deepest) { 1.0 } else { -1.0 };
            let normal = wide(deepest.hit.normal) * side;
            let depth = self.radius - deepest.distance * side + self.skin(position);
            planes.add(normal, depth + normal.dot(wide(position) - wide(start)));
            let Some(step) = planes.nearest_open(DVec3::ZERO) else { break };
            let next = (wide(start) + step).as_vec3();
            // Where the sphere does not fit, its centre must still not be pushed through a wall.
            let ray = self.cast.redirected(Sphere::new(position, 0.0), next);
            if let Some(hit) = self.obstacles.first_hit(ray) {
                return position.lerp(next, hit.t / 2.0);
            }
            position = next;
        }
        position
    }

    fn advance(&self, mut position: Vec3, goal: Vec3) -> Vec3 {
        let mut planes = Planes::default();
        let mut has_slid = false;
        for _ in 0..LEGS {
            let wish = wide(goal) - wide(position);
            let skin = self.skin(position);
            // Where there is no room for a skin on every side, sliding goes on without one.
            let step =
                planes.nearest_open(wish).or_else(|| planes.without_lift().nearest_open(wish)).unwrap_or_default();
            if has_slid && !planes.is_empty() && step.length() <= skin {
                break;
            }
            let end = if planes.is_empty() { goal } else { (wide(position) + step).as_vec3() };
            let Some(hit) =
                self.obstacles.first_hit(self.cast.redirected(Sphere::new(position, self.cast.sphere.radius), end))
            else {
                position = end;
                if planes.is_empty() {
                    break;
                }
                // The surface may have ended or curved away, so try for the goal again.
                planes = Planes::default();
                has_slid = true;
                continue;
            };
            // Stop a skin short, on the path that is known to be free.
            let normal = wide(hit.normal);
            let step = wide(end) - wide(position);
            let skin = skin.max(self.skin(hit.point.into()));
            let closing = (-normal.dot(step)).max(f64::MIN_POSITIVE);
            let t = f64::from(hit.t) * (1.0 - f64::from(f32::EPSILON));
            let moved = step * (t - skin / closing).max(0.0);
            planes.follow(moved, self.radius / 64.0 + 4.0 * skin);
            planes.add(normal, (skin - t * closing).max(0.0));
            position = (wide(position) + moved).as_vec3();
        }
        position
    }

    fn report(&self, position: Vec3) -> (Slide, [Option<O::Part>; 2]) {
        let reach = self.radius * (1.0 + TOUCH) + 3.0 * self.skin(position);
        let floor = self.nearest(position, reach, |nearby| self.is_seen(nearby) && nearby.is_floor);
        let wall = self.nearest(position, reach, |nearby| self.is_seen(nearby) && nearby.is_wall);
        let [floor_hit, wall_hit] = [floor, wall].map(|found| found.map(|(nearby, _)| Hit { t: 1.0, ..nearby.hit }));
        let slide = Slide { position: position.into(), grounded: floor.is_some(), floor: floor_hit, wall: wall_hit };
        (slide, [floor, wall].map(|found| found.map(|(_, part)| part)))
    }
}

fn wide(point: impl Into<Vec3>) -> DVec3 {
    point.into().as_dvec3()
}
