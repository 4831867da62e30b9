//! The pairs of a hitbox and an obstacle that may touch along one path.

use glam::Vec4;
use kcol_core::DVec3;

use crate::cull::{CULL_ROUNDING, is_within};
use crate::hitbox::{Hitbox, Tolerance};
use crate::nearby::Nearby;
use crate::order::{greater, lesser};
use crate::shape::Shape;

/// A hitbox and an obstacle that have survived culling.
#[derive(Clone, Copy)]
pub(crate) struct Pair {
    pub hitbox: Hitbox,
    pub hitbox_index: u32,
    pub obstacle_index: u32,
    /// How far the hitbox is outside the obstacle's cull planes, at the origin of culling.
    distances: Vec4,
    /// Whether its centre is over the face at every position on the path.
    stays_over_face: bool,
}

/// How a hitbox at one position lies to an obstacle.
pub(crate) enum Proximity {
    /// It has no contact.
    Apart,
    /// Its centre is over the face, and it may have a contact.
    OverFace,
    /// It may have a contact with the face or with the rim.
    Unknown,
}

/// Every pair that can have a contact, or a hit, while the position stays near one straight step.
#[derive(Default)]
pub(crate) struct Candidates {
    /// In order of obstacle, and then of hitbox.
    pub pairs: Vec<Pair>,
    /// The positions that they serve, unless the obstacles or the shape have changed since.
    pub path: Option<Path>,
    /// The widest gap that is a contact, and the rounding of culling.
    tolerance: f32,
}

/// The positions within a radius of a straight step.
#[derive(Clone, Copy)]
pub(crate) struct Path {
    start: DVec3,
    step: DVec3,
    /// The reciprocal of the step's squared length.
    scale: f64,
    radius_sq: f64,
}

impl Path {
    #[inline(always)]
    pub fn contains(&self, position: DVec3) -> bool {
        let offset = position - self.start;
        let along = lesser(greater(offset.dot(self.step) * self.scale, 0.0), 1.0);
        offset.distance_squared(self.step * along) <= self.radius_sq
    }
}

impl Candidates {
    /// Culls the hitboxes against the obstacles, for a step from `start` and any position within the shape's leeway of it.
    #[inline(always)]
    pub fn find(&mut self, shape: &Shape, nearby: &Nearby, start: DVec3, step: DVec3) {
        let leeway = shape.leeway();
        let scale = 1.0 / greater(step.length_squared(), f64::MIN_POSITIVE);
        self.path = Some(Path { start, step, scale, radius_sq: leeway * leeway });
        self.pairs.clear();
        let ends = [(start - nearby.origin).as_vec3a(), (start + step - nearby.origin).as_vec3a()];
        let size = (ends[0].abs() + ends[1].abs()).element_sum() + 2.0 * shape.bounding_radius;
        let farthest = Tolerance::at(start.abs() + step.abs() + leeway, shape.largest_radius);
        self.tolerance = (farthest.seam + farthest.graze) as f32 + CULL_ROUNDING * size;
        let margin = self.tolerance + leeway as f32;
        for (obstacle_index, planes) in (0..).zip(&nearby.planes) {
            let [from, to] = [planes.dot(ends[0]), planes.dot(ends[1])];
            let least = from.min(to) + planes.distances - margin;
            let greatest = from.max(to) + planes.distances + margin;
            if !is_within(least, shape.bounding_radius) | (-greatest.x - planes.thickness > shape.bounding_radius) {
                continue;
            }
            let mut add = |hitbox_index: u32, hitbox: Hitbox, offsets: Vec4| {
                let distances = planes.distances + offsets;
                let stays_over_face = planes.is_over_face(greatest + offsets);
                self.pairs.push(Pair { hitbox, hitbox_index, obstacle_index, distances, stays_over_face });
            };
            if shape.is_ball() {
                add(0, Hitbox::ball(shape.largest_radius), Vec4::ZERO);
            } else {
                shape.for_each_near(planes, least, add);
            }
        }
    }

    /// How a pair lies at a position on the path, where the hitbox's centre is `height` in front of the face.
    #[inline(always)]
    pub fn proximity(&self, pair: &Pair, nearby: &Nearby, position: DVec3, height: f64) -> Proximity {
        if height - pair.hitbox.radius > self.tolerance.into() {
            return Proximity::Apart;
        }
        if pair.stays_over_face {
            return Proximity::OverFace;
        }
        let planes = &nearby.planes[pair.obstacle_index as usize];
        let distances = pair.distances + planes.dot((position - nearby.origin).as_vec3a());
        if !is_within(distances - self.tolerance, pair.hitbox.radius as f32) {
            Proximity::Apart
        } else if planes.is_over_face(distances + self.tolerance) {
            Proximity::OverFace
        } else {
            Proximity::Unknown
        }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use glam::DQuat;
    use kcol_core::Sphere;

    use super::*;
    use crate::cull::CullPlanes;
    use crate::{Compound, ContactPlane, DCapsule, Obstacle, ObstacleId, Priority, Sides};

    fn point(rng: &mut Rng, size: f64) -> DVec3 {
        (DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5) * size
    }

    /// A ball or up to 40 hitboxes, about 100 `units` wide.
    fn random_shape(rng: &mut Rng, unit: f64) -> Shape {
        let count = rng.usize(1..40);
        let spread = if count < 8 { 0.0 } else { 100.0 * unit };
        let mut sphere = || Sphere::new(point(rng, spread).as_vec3(), (5.0 + 30.0 * rng.f32()) * unit as f32);
        let spheres = Vec::from_iter((0..if count < 8 { 1 } else { count }).map(|_| sphere()));
        let mut shape = Shape::default();
        shape.set_compound(&Compound::new(&spheres), DQuat::from_scaled_axis(point(rng, 6.0)));
        shape
    }

    /// A ball, or a triangle that may be a needle and may have a margin.
    fn random_obstacle(rng: &mut Rng, near: DVec3, unit: f64) -> Obstacle {
        let id = ObstacleId { priority: Priority::Course, owner: 0, index: 0, attribute: 0 };
        if rng.u8(..8) == 0 {
            return Obstacle::capsule(DCapsule::sphere(near + point(rng, 200.0 * unit), 20.0 * unit), id);
        }
        let corners = [300.0, 300.0, [300.0, 1e4][rng.usize(..2)]].map(|size| near + point(rng, size * unit));
        Obstacle::triangle(corners, DVec3::Y, [0.0, unit][rng.usize(..2)], Sides::Both, id).unwrap()
    }

    #[test]
    fn culling_loses_no_contact_that_the_true_distance_finds() {
        let mut rng = Rng::with_seed(5);
        let mut candidates = Candidates::default();
        let [mut faces, mut others] = [0; 2];
        for case in 0..3000 {
            let unit = [1.0, 1e-3, 1e3][case % 3];
            let shape = random_shape(&mut rng, unit);
            let origin = point(&mut rng, 1e5 * unit);
            let obstacle = random_obstacle(&mut rng, origin, unit);
            let planes = vec![CullPlanes::new(&obstacle, origin)];
            let nearby = Nearby { origin, obstacles: vec![obstacle], planes, ..Nearby::default() };
            let [start, step] = [origin + point(&mut rng, 100.0 * unit), point(&mut rng, 60.0 * unit)];
            candidates.find(&shape, &nearby, start, step);
            let stray = point(&mut rng, 1.0).normalize() * (0.999 * shape.leeway());
            let position = start + step * [0.0, rng.f64(), 1.0][rng.usize(..3)] + stray;
            assert!(candidates.path.unwrap().contains(position));
            for index in shape.indices() {
                let hitbox = shape.hitbox(index);
                let exact = ContactPlane::new(position, (index, &hitbox), (0, &obstacle));
                if exact.gap > exact.tolerance.seam {
                    continue;
                }
                let pair = candidates.pairs.iter().find(|pair| pair.hitbox_index == index).expect("it was culled");
                let height = obstacle.height_of(position + hitbox.offset);
                match candidates.proximity(pair, &nearby, position, height) {
                    Proximity::Apart => panic!("case {case} loses {exact:?}"),
                    Proximity::OverFace if height >= 0.0 => {
                        let fast = ContactPlane::on_face(position, pair, &obstacle, height);
                        assert_eq!(format!("{fast:?}"), format!("{exact:?}"), "case {case}");
                        faces += 1;
                    }
                    _ => others += 1,
                }
            }
        }
        assert!(faces > 300 && others > 1000, "{faces} and {others}");
    }
}
