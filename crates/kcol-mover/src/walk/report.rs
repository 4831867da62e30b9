//! What a move tells its caller.

use kcol_core::DVec3;

use super::Walker;
use super::footing::Footing;
use crate::{ContactPlane, Mover};

impl Walker {
    /// What it stands on, with the normal of the surface and not of the contact.
    pub fn floor(&self) -> Option<ContactPlane> {
        self.ground.map(|ground| ground.surface)
    }

    /// The walls that it ends against.
    pub fn walls(&self) -> impl Iterator<Item = &ContactPlane> {
        self.obstructions().filter(|contact| !self.settings.is_walkable(-contact.normal))
    }

    /// The ceiling that it ends against. A ceiling is what would be a floor upside down.
    pub fn ceiling(&self) -> Option<&ContactPlane> {
        self.obstructions().find(|contact| self.settings.is_walkable(-contact.normal))
    }

    /// The mover that has taken its legs, which knows what it has touched and whether it is squeezed.
    pub fn mover(&self) -> &Mover {
        &self.mover
    }

    /// Where its feet were at the end of each leg since [`Self::start`].
    pub fn path(&self) -> impl ExactSizeIterator<Item = DVec3> {
        self.mover.path().iter().map(|&middle| self.first_feet + (middle - self.capsule.middle))
    }

    /// What is left of a velocity against the contacts that it ends with. On the ground, that is horizontal. In the
    /// air, no contact slows its fall or speeds its rise.
    pub fn clip_velocity(&mut self, velocity: DVec3) -> DVec3 {
        if (self.contacts.is_empty() && self.ground.is_none()) || !velocity.is_finite() {
            return velocity;
        }
        if self.ground.is_some() {
            let clipped = self.clip_over_ground(self.settings.horizontal(velocity));
            return self.settings.horizontal(clipped);
        }
        // A game sets the horizontal velocity anew in each frame. If contacts traded speed between that and the
        // vertical, a slide would lose its speed in every frame, and a jump that clips a ledge would gain some.
        let up = self.settings.up;
        let rise = velocity.dot(up);
        let clipped = self.clip_in_air(velocity - up * rise.min(0.0));
        self.settings.horizontal(clipped) + up * clipped.dot(up).min(rise)
    }

    fn obstructions(&self) -> impl Iterator<Item = &ContactPlane> {
        let obstructs = |footing: &Footing| match footing {
            Footing::Floor(_) => false,
            Footing::Step(_) => self.is_step_blocked || self.ground.is_none(),
            Footing::Wall => true,
        };
        self.contacts.iter().filter(move |(_, footing)| obstructs(footing)).map(|(contact, _)| contact)
    }
}
