//! The contact manifold: the planes that the hitboxes touch at one position, less those that are buried.

use kcol_math::DVec3;

use crate::half_spaces::{HalfSpace, nearest_within};
use crate::hitbox::Tolerance;
use crate::{Hitbox, Obstacle, ObstacleId, Priority, Sides};

/// Rounding tilts a small triangle's plane. A neighbour that rises from it by no more than this slope is still flush.
pub(crate) const FLUSH_SLOPE: f64 = 1e-3;

/// Normals are nearly parallel if the cosine between them is above this. It is the angle at which a sphere meets a
/// step as high as [`Tolerance::seam`].
const NEARLY_PARALLEL: f64 = 0.995;

/// How often the search for the least overlap halves its interval.
const BISECTIONS: usize = 14;

/// A hitbox at or near an obstacle.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    /// The obstacle.
    pub id: ObstacleId,
    /// The hitbox's index.
    pub hitbox: u32,
    /// The obstacle's nearest point.
    pub point: DVec3,
    /// The unit direction from there to the hitbox's centre.
    pub normal: DVec3,
    /// The cosine between that and the face's own normal.
    pub facing: f64,
    /// The distance between the two, which is negative if they overlap.
    pub gap: f64,
    /// How far the hitbox would have gone in.
    pub depth: f64,
    /// Whether the move ended with this contact.
    pub is_final: bool,
    pub(crate) is_face: bool,
    pub(crate) obstacle: u32,
    pub(crate) tolerance: Tolerance,
}

impl Contact {
    /// The contact of a hitbox at `position` with an obstacle, however far apart they are.
    #[inline]
    pub(crate) fn new(position: DVec3, hitbox: (u32, &Hitbox), obstacle: (u32, &Obstacle)) -> Self {
        let Hitbox { offset, radius } = *hitbox.1;
        let center = position + offset;
        let separation = obstacle.1.separation(center, Tolerance::new(radius, 0.0).graze);
        Self {
            id: obstacle.1.id,
            hitbox: hitbox.0,
            point: center - separation.normal * separation.distance,
            normal: separation.normal,
            facing: separation.normal.dot(obstacle.1.normal),
            gap: separation.distance - radius,
            depth: 0.0,
            is_final: false,
            is_face: separation.is_face,
            obstacle: obstacle.0,
            tolerance: Tolerance::along(separation.normal, position, radius),
        }
    }

    /// Whether the hitbox is against the plane once it has moved by `step`.
    #[inline]
    pub(crate) fn holds_after(&self, step: DVec3) -> bool {
        self.gap + self.normal.dot(step) <= 2.0 * self.tolerance.contact
    }

    /// Whether `point` is behind the plane or flush with it, allowing for a tilt of `slope`.
    #[inline]
    fn buries_point(&self, point: DVec3, slope: f64) -> bool {
        let offset = point - self.point;
        let excess = self.normal.dot(offset) - self.tolerance.seam;
        excess <= 0.0 || excess * excess <= slope * slope * offset.length_squared()
    }

    /// Whether a hitbox that stays in front of the plane is safe from `obstacle`.
    #[inline]
    pub(crate) fn buries(&self, obstacle: &Obstacle, slope: f64) -> bool {
        let reach = self.normal * obstacle.radius;
        obstacle.corners.iter().all(|&corner| self.buries_point(corner + reach, slope))
    }

    /// Orders rims by distance. Of the triangles that share one, that which faces the hitbox most squarely is first.
    fn rank(&self) -> f64 {
        self.gap - self.facing * self.tolerance.contact
    }
}

/// The contacts at one position.
#[derive(Default)]
pub(crate) struct Manifold {
    /// Those that restrict a step.
    pub contacts: Vec<Contact>,
    /// Rims that are very near, but that a step may still miss.
    pub near_rims: Vec<Contact>,
    /// Scratch space.
    pub spaces: Vec<HalfSpace>,
    rims: Vec<Contact>,
}

impl Manifold {
    /// Finds the contacts of hitboxes that are at `position` and moving along `heading`.
    pub fn update(&mut self, position: DVec3, heading: DVec3, hitboxes: &[Hitbox], obstacles: &[Obstacle]) {
        self.contacts.clear();
        self.near_rims.clear();
        self.rims.clear();
        for (obstacle_index, obstacle) in (0..).zip(obstacles) {
            let origin_height = obstacle.height_of(position);
            if origin_height > obstacle.extent {
                continue;
            }
            for (hitbox_index, hitbox) in (0..).zip(hitboxes) {
                let height = origin_height + obstacle.normal.dot(hitbox.offset);
                if height > hitbox.radius * Hitbox::REACH || !obstacle.faces(height) {
                    continue;
                }
                let mut contact = Contact::new(position, (hitbox_index, hitbox), (obstacle_index, obstacle));
                if contact.gap > contact.tolerance.seam {
                    continue;
                }
                if obstacle.sides == Sides::OneWay && obstacle.normal.dot(heading) > 0.0 {
                    contact.gap = contact.gap.max(0.0);
                }
                if contact.is_face { &mut self.contacts } else { &mut self.rims }.push(contact);
            }
        }
        self.add_rims(obstacles);
        self.align_opposites(hitboxes);
    }

    /// Takes the rims nearest first, after all faces, and drops each that is buried.
    fn add_rims(&mut self, obstacles: &[Obstacle]) {
        self.rims.sort_unstable_by(|a, b| a.rank().total_cmp(&b.rank()).then(a.obstacle.cmp(&b.obstacle)));
        for mut rim in self.rims.iter().copied() {
            let obstacle = &obstacles[rim.obstacle as usize];
            let mut taken = self.contacts.iter().filter(|contact| contact.hitbox == rim.hitbox);
            if taken.clone().any(|contact| contact.buries(obstacle, FLUSH_SLOPE)) {
                continue;
            }
            if rim.gap > 2.0 * rim.tolerance.contact {
                self.near_rims.push(rim);
                continue;
            }
            // A gentle slope starts at this seam. Its rim would be a bump, so its face stands for it.
            if rim.facing > NEARLY_PARALLEL && taken.any(|contact| contact.buries_point(rim.point, 0.0)) {
                rim.normal = obstacle.normal;
            }
            self.contacts.push(rim);
        }
    }

    /// Makes the two sides of an opening that the hitboxes just fit exactly parallel. Otherwise the least rounding
    /// would turn them into a wedge.
    fn align_opposites(&mut self, hitboxes: &[Hitbox]) {
        for later in 1..self.contacts.len() {
            let (earlier, rest) = self.contacts.split_at_mut(later);
            let second = &mut rest[0];
            for first in earlier {
                let cosine = -first.normal.dot(second.normal);
                if cosine < NEARLY_PARALLEL {
                    continue;
                }
                let room = first.gap + second.gap;
                // How much narrower the opening gets before its rims are passed. Faces come first in the list.
                let sagitta = hitboxes[second.hitbox as usize].radius * (1.0 - cosine);
                let narrowing = match (first.is_face, second.is_face) {
                    (true, true) if 2.0 * (1.0 - cosine) > FLUSH_SLOPE * FLUSH_SLOPE => continue,
                    (true, _) => sagitta,
                    (false, _) => 0.5 * sagitta,
                };
                if room - narrowing < -2.0 * second.tolerance.graze {
                    continue;
                }
                if !first.is_face {
                    first.normal = (first.normal - second.normal).normalize();
                }
                second.normal = -first.normal;
                first.gap -= 0.5 * room.min(0.0);
                second.gap -= 0.5 * room.min(0.0);
            }
        }
    }

    /// Whether some contact overlaps by more than the tolerance that `allowed` picks.
    #[inline]
    pub fn overlaps(&self, allowed: impl Fn(Tolerance) -> f64) -> bool {
        self.contacts.iter().any(|contact| contact.gap < -allowed(contact.tolerance))
    }

    /// The step nearest to `wanted` that goes no deeper into any contact.
    pub fn clip(&mut self, wanted: DVec3) -> DVec3 {
        let space = |contact: &Contact| HalfSpace { normal: contact.normal, min: -contact.gap.max(0.0) };
        self.spaces.clear();
        self.spaces.extend(self.contacts.iter().map(space));
        nearest_within(&self.spaces, wanted).unwrap_or_default()
    }

    /// The shortest step that ends every overlap. If there is none near, the lower priorities are left overlapped.
    pub fn push(&mut self, radius: f64) -> DVec3 {
        let deepest = self.contacts.iter().fold(0.0, |deepest, contact| f64::max(deepest, -contact.gap));
        // Planes that are nearly opposite open up only far away, which is no way out.
        let is_near = |push: &DVec3| push.length() <= radius + 2.0 * deepest;
        let mut push = DVec3::ZERO;
        self.spaces.clear();
        for priority in [Priority::Course, Priority::Object, Priority::Body] {
            let settled = self.spaces.len();
            let mut push_leaving = |overlap: f64| {
                let contacts = self.contacts.iter().filter(|contact| contact.id.priority == priority);
                let space = |contact: &Contact| HalfSpace { normal: contact.normal, min: -contact.gap - overlap };
                self.spaces.truncate(settled);
                self.spaces.extend(contacts.map(space));
                nearest_within(&self.spaces, DVec3::ZERO).filter(is_near)
            };
            if let Some(full) = push_leaving(0.0) {
                push = full;
                continue;
            }
            let mut too_little = 0.0;
            let mut enough = deepest + push.length();
            for _ in 0..BISECTIONS {
                let middle = 0.5 * (too_little + enough);
                *(if push_leaving(middle).is_some() { &mut enough } else { &mut too_little }) = middle;
            }
            // The very least overlap may need a long step sideways, for next to no gain.
            push = push_leaving(enough + Tolerance::new(radius, 0.0).graze).unwrap_or(push);
        }
        push
    }
}
