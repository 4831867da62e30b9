//! Times of impact along one leg.

use kcol_core::DVec3;

use crate::candidates::Pair;
use crate::hitbox::{Hitbox, Tolerance};
use crate::manifold::from_neighbour;
use crate::obstacle::Separation;
use crate::order::greater;
use crate::shape::Shape;
use crate::{ContactPlane, Obstacle, Sides};

/// Only a path that barely grazes a rim needs more than a few iterations.
pub(crate) const MAX_ITERATIONS: usize = 48;

/// A straight move of all the hitboxes.
#[derive(Clone, Copy)]
pub(crate) struct Leg {
    pub start: DVec3,
    pub step: DVec3,
}

impl Leg {
    /// The fraction of the step that is free. The step must keep in front of the planes of `contacts`.
    #[inline(always)]
    pub fn free_fraction(&self, pairs: &[Pair], obstacles: &[Obstacle], contacts: &[ContactPlane]) -> f64 {
        let mut first = 1.0;
        for pair @ Pair { hitbox, .. } in pairs {
            let obstacle = &obstacles[pair.obstacle_index as usize];
            let height = obstacle.height_of(self.start + hitbox.offset);
            let descent = greater(-obstacle.normal.dot(self.step), 0.0);
            if height - descent * first < hitbox.radius - Tolerance::new(hitbox.radius).graze && obstacle.faces(height)
            {
                first = self.unless_buried(pair, obstacle, contacts, first).unwrap_or(first);
            }
        }
        first
    }

    /// The time of impact, unless one of `contacts` stands for the obstacle.
    #[inline(never)]
    fn unless_buried(&self, pair: &Pair, obstacle: &Obstacle, contacts: &[ContactPlane], limit: f64) -> Option<f64> {
        let stands_for_it =
            |contact: &ContactPlane| contact.obstacle == pair.obstacle_index || contact.buries(obstacle);
        if from_neighbour(contacts, pair.obstacle_index)
            .filter(|contact| contact.hitbox == pair.hitbox_index)
            .any(stands_for_it)
        {
            return None;
        }
        self.time_of_impact(&pair.hitbox, obstacle, limit)
    }

    /// When a hitbox touches an obstacle before `limit`, unless it only grazes it.
    pub fn time_of_impact(&self, hitbox: &Hitbox, obstacle: &Obstacle, limit: f64) -> Option<f64> {
        let (t, separation) = self.approach(hitbox, obstacle, hitbox.radius, [0.0, limit])?;
        let graze = Tolerance::along(separation.normal, self.start + self.step * t, hitbox.radius).graze;
        let deeper = separation.distance.min(hitbox.radius) - graze;
        // A centre that is in the face already cannot get nearer to it, only through it.
        if separation.is_face || deeper <= 0.0 {
            return (separation.normal.dot(self.step) < 0.0).then_some(t);
        }
        self.approach(hitbox, obstacle, deeper, [t, 1.0]).map(|_| t)
    }

    /// The first fraction within `range` at which a hitbox's centre is within `distance` of an obstacle.
    ///
    /// This is conservative advancement. The distance is convex in time, so Newton's method never overshoots.
    #[inline]
    fn approach(
        &self,
        hitbox: &Hitbox,
        obstacle: &Obstacle,
        distance: f64,
        range: [f64; 2],
    ) -> Option<(f64, Separation)> {
        let tolerance = Tolerance::new(hitbox.radius);
        let [mut t, limit] = range;
        let mut iterations = 0;
        loop {
            let separation = obstacle.separation(self.start + hitbox.offset + self.step * t, tolerance.graze);
            let gap = separation.distance - distance;
            if gap <= tolerance.contact || iterations == MAX_ITERATIONS {
                return Some((t, separation));
            }
            let closing = -separation.normal.dot(self.step);
            if gap >= closing * (limit - t) {
                return None;
            }
            t += gap / closing;
            iterations += 1;
        }
    }

    /// Visits the contact with each face that a hitbox slides across. One that is flush with the face before it stops
    /// nothing, so it would otherwise go unnoticed.
    #[inline]
    pub fn slide_across(&self, pairs: &[Pair], obstacles: &[Obstacle], mut visit: impl FnMut(ContactPlane)) {
        for pair @ Pair { hitbox, .. } in pairs {
            let obstacle = &obstacles[pair.obstacle_index as usize];
            let center = self.start + hitbox.offset;
            let gap = obstacle.height_of(center) - hitbox.radius;
            let seam = Tolerance::along(obstacle.normal, self.start, hitbox.radius).seam;
            if gap.abs() <= seam
                && (gap + obstacle.normal.dot(self.step)).abs() <= seam
                && let Some(t) = obstacle.first_over(center, self.step)
            {
                visit(ContactPlane::on_face(self.start + self.step * t, pair, obstacle, gap + hitbox.radius));
            }
        }
    }

    /// Visits the contact of each hitbox with each of `sensors` that it touches on the way. One that stays behind a
    /// sensor does not touch it.
    #[inline(never)]
    pub fn sense(&self, shape: &Shape, sensors: &[Obstacle], mut visit: impl FnMut(ContactPlane)) {
        for (sensor_index, sensor) in (0..).zip(sensors) {
            debug_assert_eq!(sensor.sides, Sides::Neither);
            let rise = sensor.normal.dot(self.step);
            for index in shape.indices() {
                let hitbox = &shape.hitbox(index);
                let height = sensor.height_of(self.start + hitbox.offset);
                if height + rise.min(0.0) < hitbox.radius
                    && height + 2.0 * sensor.half_thickness + rise.max(0.0) >= 0.0
                    && let Some((t, _)) = self.approach(hitbox, sensor, hitbox.radius, [0.0, 1.0])
                {
                    let contact =
                        ContactPlane::new(self.start + self.step * t, (index, hitbox), (sensor_index, sensor));
                    let depth = -contact.gap - (1.0 - t) * contact.normal.dot(self.step).min(0.0);
                    visit(ContactPlane { depth: greater(depth, 0.0), ..contact });
                }
            }
        }
    }
}
