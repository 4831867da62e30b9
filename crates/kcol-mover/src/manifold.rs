//! The contact manifold: the planes that the hitboxes touch at one position, less those that are buried.

use kcol_core::DVec3;

use crate::candidates::{Candidates, Pair, Proximity};
use crate::contact::{FLUSH_SLOPE, NEARLY_PARALLEL};
use crate::half_spaces::{HalfSpace, PushLimits, nearest_within, push_within};
use crate::hitbox::Tolerance;
use crate::nearby::Nearby;
use crate::order::greater;
use crate::shape::Shape;
use crate::{ContactPlane, Obstacle, Priority, Sides};

/// Contacts are sorted by how far their normals go along this unit direction, which no axis or diagonal ties on.
const SORT_AXIS: DVec3 = DVec3::new(0.48, 0.6, 0.64);

/// The contacts at one position.
#[derive(Default)]
pub(crate) struct Manifold {
    /// Those that restrict a step.
    pub contacts: Vec<ContactPlane>,
    /// Rims that are very near, but that a step may still miss.
    pub near_rims: Vec<ContactPlane>,
    /// Scratch space.
    pub spaces: Vec<HalfSpace>,
    rims: Vec<ContactPlane>,
    sorted: Vec<(f64, usize)>,
}

/// All of some contacts, starting near those with an obstacle. Faces are in order of obstacle, and neighbours in a mesh's
/// order are likely to be neighbours in space, so a search among very many ends soon.
#[inline]
pub(crate) fn from_neighbour(contacts: &[ContactPlane], obstacle: u32) -> impl Iterator<Item = &ContactPlane> {
    let after = contacts.partition_point(|contact| contact.is_face && contact.obstacle < obstacle);
    let (before, rest) = contacts.split_at(after.saturating_sub(1));
    rest.iter().chain(before)
}

impl Manifold {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.contacts.clear();
        self.near_rims.clear();
        self.rims.clear();
    }

    /// Finds the contacts of hitboxes that are at `position` and moving along `heading`.
    #[inline(always)]
    pub fn update(&mut self, position: DVec3, heading: DVec3, shape: &Shape, nearby: &Nearby, candidates: &Candidates) {
        self.clear();
        for pair in &candidates.pairs {
            let obstacle = &nearby.obstacles[pair.obstacle_index as usize];
            let height = obstacle.height_of(position + pair.hitbox.offset);
            match candidates.proximity(pair, nearby, position, height) {
                Proximity::Apart => {}
                Proximity::OverFace if height >= 0.0 => {
                    self.add(ContactPlane::on_face(position, pair, obstacle, height), obstacle, heading);
                }
                _ if obstacle.faces(height) => self.add_anywhere(position, pair, obstacle, heading),
                _ => {}
            }
        }
        if !self.rims.is_empty() {
            self.add_rims(&nearby.obstacles);
        }
        // Normals that are all within 60 degrees of the first are not opposite each other.
        if let [first, others @ ..] = &self.contacts[..]
            && others.iter().any(|other| other.normal.dot(first.normal) < 0.5)
        {
            self.align_opposites(shape);
        }
    }

    /// Adds the contact of a hitbox that may be beside the face. Few are, so this is kept out of the loop.
    #[inline(never)]
    fn add_anywhere(&mut self, position: DVec3, pair: &Pair, obstacle: &Obstacle, heading: DVec3) {
        let contact = ContactPlane::new(position, (pair.hitbox_index, &pair.hitbox), (pair.obstacle_index, obstacle));
        self.add(contact, obstacle, heading);
    }

    #[inline(always)]
    fn add(&mut self, mut contact: ContactPlane, obstacle: &Obstacle, heading: DVec3) {
        if contact.gap > contact.tolerance.seam {
            return;
        }
        debug_assert!(contact.normal.is_normalized(), "{contact:?}");
        if obstacle.sides == Sides::OneWay && obstacle.normal.dot(heading) > 0.0 {
            contact.gap = contact.gap.max(0.0);
        }
        if contact.is_face { &mut self.contacts } else { &mut self.rims }.push(contact);
    }

    /// Takes the rims nearest first, after all faces, and drops each that is buried.
    #[inline(never)]
    fn add_rims(&mut self, obstacles: &[Obstacle]) {
        self.rims.sort_unstable_by(|a, b| a.rank().total_cmp(&b.rank()).then(a.obstacle.cmp(&b.obstacle)));
        for mut rim in self.rims.iter().copied() {
            let obstacle = &obstacles[rim.obstacle as usize];
            let is_over = |taken: &ContactPlane| taken.hitbox == rim.hitbox && taken.buries_point(rim.point);
            if from_neighbour(&self.contacts, rim.obstacle).any(|taken| is_over(taken) && taken.buries(obstacle)) {
                continue;
            }
            if rim.gap > 2.0 * rim.tolerance.contact {
                self.near_rims.push(rim);
                continue;
            }
            // A gentle slope starts at this seam. Its rim would be a bump, so its face stands for it.
            if rim.facing > NEARLY_PARALLEL && self.contacts.iter().any(is_over) {
                rim.normal = obstacle.normal;
            }
            self.contacts.push(rim);
        }
    }

    /// Makes the two sides of an opening that the hitboxes just fit exactly parallel. Otherwise the least rounding
    /// would turn them into a wedge.
    #[inline(never)]
    fn align_opposites(&mut self, shape: &Shape) {
        self.sorted.clear();
        self.sorted.extend(self.contacts.iter().map(|contact| contact.normal.dot(SORT_AXIS)).zip(0..));
        self.sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        // Faces align only if they are all but opposite, and a rim within the angle of `NEARLY_PARALLEL`. Either may have
        // been turned by as much since it was sorted.
        let spread = if self.contacts.iter().all(|contact| contact.is_face) { 4.0 * FLUSH_SLOPE } else { 0.4 };
        let sorted = &self.sorted;
        let near = |normal: DVec3| {
            let [start, end] =
                [-spread, spread].map(|side| sorted.partition_point(|own| own.0 < normal.dot(SORT_AXIS) + side));
            sorted[start..end].iter().map(|&(_, index)| index)
        };
        for later in 1..self.contacts.len() {
            for earlier in near(-self.contacts[later].normal).filter(|&earlier| earlier < later) {
                let first = &self.contacts[earlier];
                let second = &self.contacts[later];
                let Some(axis) = first.axis_of_opening(second, shape) else { continue };
                let sides = [(first.normal, axis), (second.normal, -axis)];
                let shortage = (first.gap + second.gap).min(0.0);
                self.contacts[earlier].gap -= 0.5 * shortage;
                self.contacts[later].gap -= 0.5 * shortage;
                // A side can be several triangles, and they must all turn.
                for (normal, aligned) in sides {
                    for index in near(normal) {
                        if normal.distance(self.contacts[index].normal) <= FLUSH_SLOPE {
                            self.contacts[index].normal = aligned;
                        }
                    }
                }
            }
        }
    }

    /// Whether some contact overlaps by more than the tolerance that `allowed` picks.
    #[inline]
    pub fn overlaps(&self, allowed: impl Fn(Tolerance) -> f64) -> bool {
        self.contacts.iter().any(|contact| contact.gap < -allowed(contact.tolerance))
    }

    /// The step nearest to `wanted` that goes no deeper into any contact.
    #[inline]
    pub fn clip(&mut self, wanted: DVec3) -> DVec3 {
        let space = |contact: &ContactPlane| HalfSpace { normal: contact.normal, min: -greater(contact.gap, 0.0) };
        self.spaces.clear();
        self.spaces.extend(self.contacts.iter().map(space));
        let step = nearest_within(&self.spaces, wanted).unwrap_or_default();
        // Standing still is always allowed, so the nearest step that is allowed is no longer than the wanted one.
        debug_assert!(step.length() <= 1.001 * wanted.length(), "{wanted} is clipped to {step}");
        step
    }

    /// The shortest step that ends every overlap. If there is none near, the lower priorities are left overlapped.
    pub fn push(&mut self, radius: f64) -> DVec3 {
        let deepest = self.contacts.iter().fold(0.0, |deepest, contact| greater(-contact.gap, deepest));
        let mut push = DVec3::ZERO;
        self.spaces.clear();
        for priority in [Priority::Course, Priority::Object, Priority::MovingObject, Priority::Body] {
            let contacts = self.contacts.iter().filter(|contact| contact.id.priority == priority);
            if contacts.clone().next().is_some() {
                let planes = contacts.map(|contact| (contact.normal, -contact.gap));
                let limits = PushLimits {
                    length: radius + 2.0 * deepest,
                    overlap: deepest + push.length(),
                    slack: Tolerance::new(radius).graze,
                };
                push = push_within(&mut self.spaces, planes, limits).unwrap_or(push);
            }
        }
        push
    }
}
