//! Sorts a character's contacts into floors, steps and walls, and finds which holds it up.

use kcol_core::DVec3;

use super::ground::{Ground, rise_from};
use super::{WalkSettings, Walker};
use crate::half_spaces::{HalfSpace, nearest_within};
use crate::order::greater;
use crate::{ContactPlane, Obstacles};

/// A contact whose normal rises by less than this is at the capsule's side or above it, and not under it.
const MIN_UNDERFOOT: f64 = 0.05;

/// What a contact is to a character.
#[derive(Clone, Copy, Debug)]
pub(super) enum Footing {
    /// It can walk on this.
    Floor(Ground),
    /// This is too steep, but has a top that it can step up to.
    Step(Ground),
    /// A wall or a ceiling.
    Wall,
}

impl Walker {
    /// Lists what the capsule is against, each with its footing.
    pub(super) fn sort_contacts(&mut self, scene: &mut dyn Obstacles) {
        self.contacts.clear();
        for index in 0..self.mover.manifold.contacts.len() {
            let contact = self.mover.manifold.contacts[index];
            if contact.holds_after(DVec3::ZERO) {
                let depth = greater(-contact.normal.dot(self.mover.heading), 0.0);
                let contact = ContactPlane { depth, ..contact };
                let footing = self.footing(scene, &contact);
                self.contacts.push((contact, footing));
                self.mover.touched.record(contact);
            }
        }
    }

    fn footing(&mut self, scene: &mut dyn Obstacles, contact: &ContactPlane) -> Footing {
        let settings = self.settings;
        let is_walkable = settings.is_walkable(contact.normal);
        if is_walkable && contact.is_face {
            return Footing::Floor(Ground::face(*contact, &settings));
        }
        let is_underfoot = contact.normal.dot(settings.up) > MIN_UNDERFOOT;
        let is_too_high =
            if is_underfoot { self.is_on_tall_face(contact) } else { !self.is_within_step(contact, contact.point) };
        if is_too_high {
            return Footing::Wall;
        }
        let Some(top) = self.probe.top(scene, &settings, contact) else { return Footing::Wall };
        // Shallow treads can put the next step but one first, so a step may also be measured from its own foot.
        let is_low = self.is_within_step(contact, top.point)
            || (is_walkable && (self.ground.is_none() || !self.probe.has_riser(scene, &settings, contact)))
            || (is_underfoot && self.probe.has_foot(scene, &settings, contact, top.point));
        match (is_low, is_walkable) {
            (true, true) => Footing::Floor(Ground::edge(top)),
            (true, false) => Footing::Step(Ground::edge(top)),
            (false, _) => Footing::Wall,
        }
    }

    /// Whether a steep contact is with a face that itself goes on up for more than a step, so that no probe is needed.
    fn is_on_tall_face(&self, contact: &ContactPlane) -> bool {
        let WalkSettings { up, step_height, radius, .. } = self.settings;
        let uphill = up.reject_from_normalized(contact.normal);
        let above = contact.point + uphill * ((step_height + radius) / uphill.dot(up));
        let face = self.mover.nearby.obstacles.get(contact.obstacle as usize).filter(|_| contact.is_face);
        face.is_some_and(|face| face.point_separation(above, contact.tolerance.graze).is_face)
    }

    /// Whether `point` is no more than a step above the ground, or above the feet where there is none.
    fn is_within_step(&self, contact: &ContactPlane, point: DVec3) -> bool {
        let rise = match &self.ground {
            Some(ground) => rise_from(&ground.surface, point, self.settings.up),
            None => (point - self.feet()).dot(self.settings.up),
        };
        rise <= self.settings.step_height + contact.tolerance.seam
    }

    /// What holds the character up where it is.
    ///
    /// The side of a step does only if it `is_climbing` or the step has a foot. It would otherwise hang from any cliff.
    pub(super) fn find_ground(&mut self, scene: &mut dyn Obstacles, is_climbing: bool) -> Option<Ground> {
        let settings = self.settings;
        let mut best = None;
        let mut best_rank = 0.0;
        for (contact, footing) in &self.contacts {
            let (Footing::Floor(ground) | Footing::Step(ground)) = footing else { continue };
            let is_floor = matches!(footing, Footing::Floor(_));
            // Faces come before edges, and then the one that is most nearly under the axis.
            let rank = contact.normal.dot(settings.up) + f64::from(is_floor && contact.is_face);
            if rank > best_rank
                && (is_floor || is_climbing || self.probe.has_foot(scene, &settings, contact, ground.surface.point))
            {
                best = Some(*ground);
                best_rank = rank;
            }
        }
        best.or_else(|| self.find_trough())
    }

    /// The nearest walkable face that the capsule is flush with.
    ///
    /// Rounding a position can lift it just off its floor. A low edge that it has been pressing against must not then
    /// take the floor's place, or it would climb that edge whatever its height.
    pub(super) fn near_floor(&self) -> Option<Ground> {
        if self.contacts.iter().any(|(contact, footing)| contact.is_face && matches!(footing, Footing::Floor(_))) {
            return None;
        }
        let contacts = self.mover.manifold.contacts.iter();
        let floors = contacts.filter(|contact| contact.is_face && self.settings.is_walkable(contact.normal));
        floors.min_by(|a, b| a.gap.total_cmp(&b.gap)).map(|&floor| Ground::face(floor, &self.settings))
    }

    /// Stands on the step that the last move left it part of the way up, if there is one, and returns its top.
    ///
    /// That move measured the step from the ground before it, and it may be more than a step above the feet. The
    /// character would climb and slip back in turn if it were now taken for a wall.
    pub(super) fn resume_step(&mut self, scene: &mut dyn Obstacles) -> Option<Ground> {
        let contacts = self.contacts.iter().map(|(contact, _)| contact);
        let mut underfoot = contacts.filter(|contact| contact.normal.dot(self.settings.up) > MIN_UNDERFOOT);
        let top = underfoot.find_map(|contact| self.probe.top(scene, &self.settings, contact))?;
        self.ground = Some(Ground::edge(top));
        self.sort_contacts(scene);
        self.ground
    }

    /// The ground that several steep contacts make together, if they do.
    fn find_trough(&mut self) -> Option<Ground> {
        let up = self.settings.up;
        let contacts = self.contacts.iter().map(|(contact, _)| contact);
        let lowest = *contacts.max_by(|a, b| a.normal.dot(up).total_cmp(&b.normal.dot(up)))?;
        let normal = (self.slide_along_contacts(-up) + up).try_normalize()?;
        let surface = ContactPlane { normal, ..lowest };
        self.settings
            .is_walkable_edge(normal)
            .then(|| Ground { is_trough: true, ..Ground::face(surface, &self.settings) })
    }

    /// The vector nearest to `wanted` that goes into nothing that the capsule is against.
    pub(super) fn slide_along_contacts(&mut self, wanted: DVec3) -> DVec3 {
        self.spaces.clear();
        self.spaces.extend(self.contacts.iter().map(|(contact, _)| HalfSpace { normal: contact.normal, min: 0.0 }));
        nearest_within(&self.spaces, wanted).unwrap_or_default()
    }
}
