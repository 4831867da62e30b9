//! A move through the air.

use kcol_core::DVec3;

use super::footing::Footing;
use super::ground::Ground;
use super::{MAX_LEGS, Walker};
use crate::Obstacles;
use crate::half_spaces::{HalfSpace, nearest_within};

/// A fall follows the tangent of an edge for at most this many radii, so that it rolls off and is not thrown off.
const MAX_ROLL: f64 = 0.25;

/// An edge whose normal rises by less than this is passed, and not rolled over.
const MIN_ROLL_RISE: f64 = 0.25;

impl Walker {
    /// Moves along what it is against by `step`: across and up first, and then down.
    ///
    /// Taken as one, a push against a steep face would hold the character up, or even lift it.
    pub(super) fn slide_in_air(&mut self, scene: &mut dyn Obstacles, step: DVec3) -> Option<Ground> {
        let drop = (-step.dot(self.settings.up)).max(0.0);
        let mut wanted = step + self.settings.up * drop;
        for legs in 1..=MAX_LEGS {
            self.mover.has_stopped_short |= legs == MAX_LEGS;
            let step = self.clip_in_air(wanted);
            if step.length_squared() <= self.least_step * self.least_step {
                break;
            }
            let fraction = self.advance(scene, step);
            if fraction == 1.0 {
                break;
            }
            wanted *= 1.0 - fraction;
        }
        self.fall(scene, drop, None)
    }

    /// The vector nearest to `wanted`, which does not descend, that the contacts allow. No steep one adds to its rise.
    pub(super) fn clip_in_air(&mut self, wanted: DVec3) -> DVec3 {
        let up = self.settings.up;
        self.spaces.clear();
        for (contact, footing) in &self.contacts {
            self.spaces.push(HalfSpace { normal: contact.normal, min: 0.0 });
            let rise = contact.normal.dot(up);
            let (outward, length) = self.settings.horizontal(contact.normal).normalize_and_length();
            if rise > 0.0 && length > f64::from(f32::EPSILON) && !matches!(footing, Footing::Floor(_)) {
                self.spaces.push(HalfSpace { normal: outward, min: -rise * wanted.dot(up).max(0.0) / length });
            }
        }
        nearest_within(&self.spaces, wanted).unwrap_or_default()
    }

    /// Falls by up to `drop`, sliding down what is steep, and returns the ground that stops it. The character counts
    /// as climbing while it is no lower than `climbs_from`.
    pub(super) fn fall(
        &mut self,
        scene: &mut dyn Obstacles,
        mut drop: f64,
        climbs_from: Option<DVec3>,
    ) -> Option<Ground> {
        let up = self.settings.up;
        for legs in 0..=MAX_LEGS {
            let is_climbing =
                climbs_from.is_some_and(|start| (start - self.mover.position).dot(up) <= self.tolerance().contact);
            let ground = self.find_ground(scene, is_climbing);
            if ground.is_some() || drop <= self.least_step || legs == MAX_LEGS {
                return ground;
            }
            let is_rolling =
                self.contacts.iter().any(|(contact, _)| !contact.is_face && contact.normal.dot(up) > MIN_ROLL_RISE);
            let leg = if is_rolling { drop.min(MAX_ROLL * self.settings.radius) } else { drop };
            let step = self.slide_along_contacts(-up * leg);
            drop -= leg * self.advance(scene, step);
        }
        None
    }
}
