//! A move over the ground.

use kcol_core::DVec3;

use super::footing::Footing;
use super::ground::Ground;
use super::{MAX_LEGS, Walker};
use crate::Obstacles;
use crate::half_spaces::{HalfSpace, nearest_within};

/// The solver counts a rise as this many times shorter than it is. Floors then lift a move, and do not turn or slow it.
const RISE_DISCOUNT: f64 = 1024.0;

/// In a trough, a move may run into the sides by this fraction of its length. The trough may bend or level off, and
/// rounding alone would otherwise close it.
const TROUGH_SLACK: f64 = 0.1;

/// A step is not taken if what is overhead leaves less than this of the lift.
const MIN_LIFT_SHARE: f64 = 0.7;

/// The ground is followed down no gradient steeper than this, except along a face.
const MAX_SNAP_GRADIENT: f64 = 3.0;

impl Walker {
    /// Moves by the horizontal vector `across`, up any steps, and then down to the ground if it is near.
    pub(super) fn stride(&mut self, scene: &mut dyn Obstacles, across: DVec3) {
        self.is_step_blocked = false;
        let is_step = |(_, footing): &(_, Footing)| matches!(footing, Footing::Step(_));
        if !self.try_stride(scene, across) && self.contacts.iter().any(is_step) {
            // The step leads nowhere, so the character slides along it as along a wall.
            self.is_step_blocked = true;
            self.try_stride(scene, across);
        }
    }

    /// Takes a stride. If that ends further back than it began, it is undone and this returns `false`.
    fn try_stride(&mut self, scene: &mut dyn Obstacles, across: DVec3) -> bool {
        let start = self.mover.position;
        let before = self.mover.mark();
        let first_ground = self.ground;
        let mut wanted = across;
        let mut lifted = 0.0;
        self.sort_contacts(scene);
        for legs in 1..=MAX_LEGS {
            self.mover.has_stopped_short |= legs == MAX_LEGS;
            self.follow_floor(wanted);
            let step = self.clip_over_ground(wanted);
            if let Some((lift, top)) = self.lift_for(step) {
                let step = self.slide_along_contacts(self.settings.up * lift);
                self.is_step_blocked = step.dot(self.settings.up) < MIN_LIFT_SHARE * lift;
                if !self.is_step_blocked {
                    self.ground = Some(top);
                    lifted += lift * self.advance(scene, step);
                }
                continue;
            }
            if step.length_squared() <= self.least_step * self.least_step {
                break;
            }
            let fraction = self.advance(scene, step);
            if fraction == 1.0 {
                break;
            }
            wanted *= 1.0 - fraction;
        }
        let descent = across.length() * self.settings.max_gradient().min(MAX_SNAP_GRADIENT);
        self.snap(scene, start, across, lifted + descent + self.settings.step_height);
        // In a corner of curved surfaces, a stride can overshoot and the next come back, for ever. No such cycle is
        // possible if every stride gains something in the wanted direction.
        let has_gone_back = (self.mover.position - start).dot(across) < -self.least_step * across.length();
        if has_gone_back && first_ground.is_some() && self.ground.is_some() {
            self.ground = first_ground;
            self.rewind(scene, before);
            return false;
        }
        true
    }

    /// Takes as the ground the floor that lifts a move along `across` most.
    fn follow_floor(&mut self, across: DVec3) {
        let up = self.settings.up;
        let floors = self.contacts.iter().filter_map(|(contact, footing)| match footing {
            Footing::Floor(ground) => Some((-contact.normal.dot(across) / contact.normal.dot(up), *ground)),
            Footing::Step(_) | Footing::Wall => None,
        });
        if let Some((_, ground)) = floors.max_by(|a, b| a.0.total_cmp(&b.0)) {
            self.ground = Some(ground);
        }
    }

    /// The move over the ground whose horizontal part is nearest to `across`. Only a blocked step limits it.
    ///
    /// The unknowns are that horizontal part, and how far the move rises from the ground's plane. Only a floor can
    /// make it rise, so a steep face acts as a vertical wall along the line where it meets the ground.
    pub(super) fn clip_over_ground(&mut self, across: DVec3) -> DVec3 {
        let up = self.settings.up;
        let gradient = self.ground.map_or(DVec3::ZERO, |ground| ground.gradient);
        let is_trough = self.ground.is_some_and(|ground| ground.is_trough);
        self.spaces.clear();
        let mut add = |normal: DVec3, min: f64| {
            // The ground's own plane leaves only rounding, which has no direction.
            if normal.length_squared() > f64::EPSILON {
                self.spaces.push(HalfSpace { normal: normal.normalize(), min });
            }
        };
        for (contact, footing) in &self.contacts {
            let rise = contact.normal.dot(up);
            let upright = contact.normal + (gradient - up) * rise;
            let slanting = upright + up * (rise * RISE_DISCOUNT);
            match footing {
                Footing::Step(_) if !self.is_step_blocked => {}
                Footing::Floor(_) => add(slanting, 0.0),
                _ if rise <= 0.0 => add(slanting, 0.0),
                _ if is_trough => {
                    add(slanting, 0.0);
                    add(upright, -TROUGH_SLACK * rise * across.length());
                }
                _ => add(upright, 0.0),
            }
        }
        add(up, 0.0);
        let nearest = nearest_within(&self.spaces, across).unwrap_or_default();
        let horizontal = self.settings.horizontal(nearest);
        horizontal + up * (gradient.dot(horizontal) + nearest.dot(up).max(0.0) * RISE_DISCOUNT)
    }

    /// How far the capsule must rise for `step` to clear the steps that it is against, and the top of the one that
    /// needs most.
    fn lift_for(&self, step: DVec3) -> Option<(f64, Ground)> {
        let up = self.settings.up;
        let lifts = self.contacts.iter().filter_map(|(contact, footing)| {
            let Footing::Step(top) = footing else { return None };
            let depth = -contact.normal.dot(step);
            // A lift that left the contact within its tolerance would only be asked for again.
            let clearance = 4.0 * contact.tolerance.contact;
            let to_top = (top.surface.point - self.feet()).dot(up).max(0.0) + clearance;
            let over_plane = depth.max(clearance) / contact.normal.dot(up).max(f64::EPSILON);
            (depth > self.least_step && !self.is_step_blocked).then_some((over_plane.min(to_top), *top))
        });
        lifts.max_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Ends a stride from `start`: brings the character down by up to `reach`, if that puts it on the ground.
    fn snap(&mut self, scene: &mut dyn Obstacles, start: DVec3, across: DVec3, reach: f64) {
        let mark = self.mover.mark();
        let flush = self.tolerance().seam;
        let mut ground = self.fall(scene, reach + flush, Some(start));
        let moved = self.settings.horizontal(self.mover.position - start);
        let has_slipped_back = (mark.position - start).dot(self.settings.up) > flush && moved.dot(across) < 0.0;
        // Sliding off an edge on the way down must not add to its speed. A failed climb is for the caller to undo.
        if moved.length() > across.length() + flush && !has_slipped_back {
            ground = None;
        }
        self.ground = ground;
        if ground.is_none() {
            self.rewind(scene, mark);
        }
    }
}
