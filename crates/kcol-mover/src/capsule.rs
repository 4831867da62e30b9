//! Sweeps and overlaps of a capsule.

use kcol_math::DVec3;

use crate::extruded::Extruded;
use crate::hitbox::{Hitbox, Tolerance};
use crate::sweep::Leg;
use crate::{Contact, Mover, Obstacle, Scene};

/// A sweep is cut into legs of this many times the capsule's size, so that it stops gathering at the first hit.
const LEG_SIZES: f64 = 8.0;

/// A very long sweep is cut into no more legs than this.
const MAX_LEGS: f64 = 256.0;

/// The points within a radius of a line segment, which is its axis.
#[derive(Clone, Copy, Debug, Default)]
pub struct Capsule {
    /// The middle of the axis.
    pub middle: DVec3,
    /// From there to one end of the axis.
    pub half_axis: DVec3,
    /// Its radius, which is above 0.
    pub radius: f64,
}

impl Mover {
    /// Visits the contact with each obstacle that a capsule overlaps.
    pub fn overlap_capsule(&mut self, scene: &mut dyn Scene, capsule: Capsule, mut visit: impl FnMut(Contact)) {
        self.for_each_overlap(scene, capsule, |_, contact| visit(contact));
    }

    /// Whether a capsule can grow into a larger one without going further into anything.
    pub fn has_room(&mut self, scene: &mut dyn Scene, smaller: Capsule, larger: Capsule) -> bool {
        let mut fits = true;
        self.for_each_overlap(scene, larger, |obstacle, contact| {
            let old_gap =
                obstacle.extruded(smaller.half_axis).separation(smaller.middle, 0.0).distance - smaller.radius;
            fits &= contact.gap >= old_gap.min(0.0) - contact.tolerance.graze;
        });
        fits
    }

    fn for_each_overlap(&mut self, scene: &mut dyn Scene, capsule: Capsule, mut visit: impl FnMut(&Obstacle, Contact)) {
        self.start(capsule.middle);
        self.set_ball(capsule.radius);
        self.ensure_gathered(&mut Extruded { plain: scene, half_axis: capsule.half_axis }, DVec3::ZERO);
        for (index, obstacle) in (0..).zip(&self.nearby.obstacles) {
            let contact = Contact::new(capsule.middle, (0, &Hitbox::ball(capsule.radius)), (index, obstacle));
            if contact.gap < 0.0 && obstacle.faces(obstacle.height_of(capsule.middle)) {
                visit(obstacle, contact);
            }
        }
    }

    /// The fraction of `step` at which a capsule first hits something, and the contact there.
    pub fn cast_capsule(&mut self, scene: &mut dyn Scene, capsule: Capsule, step: DVec3) -> Option<(f64, Contact)> {
        let scene = &mut Extruded { plain: scene, half_axis: capsule.half_axis };
        let leg_length = LEG_SIZES * (capsule.radius + capsule.half_axis.length());
        let legs = (step.length() / leg_length).ceil().min(MAX_LEGS);
        self.start(capsule.middle);
        self.set_ball(capsule.radius);
        (0..legs as u32).map(f64::from).find_map(|done| {
            self.position = capsule.middle + step * (done / legs);
            self.ensure_gathered(scene, step / legs);
            // The sweep runs on to its very end, since whether it only grazes a rim may depend on a later leg.
            let share = 1.0 - done / legs;
            let (t, contact) = self.first_hit(Hitbox::ball(capsule.radius), step * share, 1.0 / (legs - done))?;
            Some((done / legs + t * share, contact))
        })
    }

    /// The first of the gathered obstacles that `step` hits before the fraction `limit`.
    fn first_hit(&self, hitbox: Hitbox, step: DVec3, mut limit: f64) -> Option<(f64, Contact)> {
        let leg = Leg { start: self.position, step };
        let clearance = hitbox.radius - Tolerance::at(self.position, hitbox.radius).graze;
        let mut first: Option<(f64, Contact)> = None;
        for (index, obstacle) in (0..).zip(&self.nearby.obstacles) {
            let height = obstacle.height_of(self.position);
            let rise = obstacle.normal.dot(step);
            let stays_in_front = height + rise.min(0.0) >= clearance;
            let stays_behind = height + 2.0 * obstacle.half_thickness + rise.max(0.0) <= -clearance;
            if stays_in_front || stays_behind || !obstacle.faces(height) {
                continue;
            }
            if let Some(t) = leg.time_of_impact(&hitbox, obstacle, limit) {
                let contact = Contact::new(self.position + step * t, (0, &hitbox), (index, obstacle));
                if first.is_none_or(|(earliest, other)| (t, contact.rank()) < (earliest, other.rank())) {
                    first = Some((t, contact));
                    limit = t;
                }
            }
        }
        first
    }
}
