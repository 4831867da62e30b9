//! The character controller: an upright capsule that walks, steps, falls and jumps.
//!
//! Every leg is the mover's, so none can pass through anything. This module only chooses the legs:
//!
//! - `footing` sorts the contacts into floors, steps and walls, with `probe` to look at the shape of a step.
//! - `stride` moves a character that is on the ground, and `air` moves one that is not.

mod air;
mod footing;
mod gait;
mod ground;
mod probe;
mod stride;

use footing::Footing;
pub use gait::Gait;
use ground::Ground;
use kcol_math::DVec3;
use probe::Probe;

use crate::extruded::Extruded;
use crate::half_spaces::HalfSpace;
use crate::hitbox::Tolerance;
use crate::{Capsule, Contact, Mover, Scene};

/// The most legs in one stride or fall. One that needs more stops short.
const MAX_LEGS: usize = 48;

/// A move is cut into strides of at most this many radii, so that speed does not change what it climbs or crosses.
const STRIDE_RADII: f64 = 0.5;

/// A very long move is cut into no more strides than this.
const MAX_STRIDES: f64 = 1024.0;

/// A move that rises from the ground by less than this fraction of its length is not a jump.
const MIN_JUMP_GRADIENT: f64 = 1e-3;

/// A leg of fewer radii than this is rounding.
const LEAST_STEP_RADII: f64 = 1e-6;

/// How the last move left a character.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stance {
    /// It has been put somewhere since.
    #[default]
    Placed,
    /// In the air.
    Airborne,
    /// On the ground.
    Grounded,
}

/// Moves a character through a [`Scene`]. It keeps its buffers from move to move, and nothing else.
#[derive(Default)]
pub struct Walker {
    mover: Mover,
    probe: Probe,
    gait: Gait,
    /// Where the feet and the capsule were at the start.
    first_feet: DVec3,
    capsule: Capsule,
    least_step: f64,
    stance: Stance,
    /// What it stands on. During a stride, this is what it last stood on or is stepping up to.
    ground: Option<Ground>,
    /// What the capsule is against.
    held: Vec<(Contact, Footing)>,
    /// Whether the last stride had no headroom for a step.
    is_step_blocked: bool,
    /// Scratch space.
    spaces: Vec<HalfSpace>,
}

/// A point in a move that it can go back to.
struct Mark {
    position: DVec3,
    touched: usize,
    legs: usize,
}

impl Walker {
    /// Begins a frame, which may have several moves.
    pub fn start(&mut self, gait: Gait, feet: DVec3, stance: Stance) {
        self.gait = gait;
        self.first_feet = feet;
        self.capsule = gait.capsule(feet);
        self.least_step = LEAST_STEP_RADII * gait.radius;
        self.stance = stance;
        self.mover.start(self.capsule.middle);
    }

    /// Slides by `step` without walking, as when a platform carries it.
    pub fn carry(&mut self, scene: &mut dyn Scene, step: DVec3) {
        self.mover.set_hitboxes([self.capsule.hitbox()]);
        self.mover.slide(&mut self.extruded(scene), self.mover.position + step);
    }

    /// Leaves any overlap, and then moves by `step` as far as it can.
    pub fn walk(&mut self, scene: &mut dyn Scene, step: DVec3) {
        let across = self.gait.level(step);
        let drop = (-step.dot(self.gait.up)).max(0.0);
        let was_grounded = self.stance == Stance::Grounded;
        self.probe.bounds = None;
        self.ground = None;
        self.is_step_blocked = false;
        self.mover.set_hitboxes([self.capsule.hitbox()]);
        self.leave_overlaps(scene, step);
        self.sort_contacts(scene);
        let ground = self.near_floor().filter(|_| was_grounded).or_else(|| self.find_ground(scene, was_grounded));
        self.land(ground, step);
        // A floor that has sunk or tilted since the last move is looked for as it is after a stride.
        let mut has_lost_ground = was_grounded && ground.is_none() && !self.is_jump(step, DVec3::ZERO);

        let stride_share = 1.0 / (across.length() / (STRIDE_RADII * self.gait.radius)).ceil().clamp(1.0, MAX_STRIDES);
        let mut left = 1.0;
        for _ in 0..2 * MAX_STRIDES as usize + MAX_LEGS {
            let mut share = stride_share.min(left);
            if self.ground.is_some() && across.length() * left <= self.least_step {
                break;
            }
            if std::mem::take(&mut has_lost_ground) || self.ground.is_some() {
                self.stride(scene, across * share);
                if self.ground.is_none() {
                    self.ground = self.fall(scene, drop * share, None);
                }
            } else if self.held.is_empty() {
                share = left * self.go(scene, step * left);
                let ground = self.find_ground(scene, false);
                self.land(ground, step);
            } else {
                let ground = self.brush(scene, step * share);
                self.land(ground, step);
            }
            left -= share;
            if left <= f64::from(f32::EPSILON) {
                break;
            }
        }
        self.stance = if self.ground.is_some() { Stance::Grounded } else { Stance::Airborne };
    }

    /// Where its feet are.
    pub fn feet(&self) -> DVec3 {
        // Going by the difference keeps every bit of the position of a character that has not moved.
        self.first_feet + (self.mover.position - self.capsule.middle)
    }

    /// What it stands on, with the normal of the surface and not of the contact.
    pub fn floor(&self) -> Option<Contact> {
        self.ground.map(|ground| ground.surface)
    }

    /// The walls that it ends against.
    pub fn walls(&self) -> impl Iterator<Item = &Contact> {
        self.obstructions().filter(|contact| !self.gait.is_walkable(-contact.normal))
    }

    /// The ceiling that it ends against. A ceiling is what would be a floor upside down.
    pub fn ceiling(&self) -> Option<&Contact> {
        self.obstructions().find(|contact| self.gait.is_walkable(-contact.normal))
    }

    /// Everything that it has touched since [`Self::start`], once each.
    pub fn touched(&self) -> &[Contact] {
        self.mover.touched()
    }

    /// Where its feet were at the end of each leg since [`Self::start`].
    pub fn path(&self) -> impl ExactSizeIterator<Item = DVec3> {
        self.mover.path().iter().map(|&middle| self.first_feet + (middle - self.capsule.middle))
    }

    /// Whether it is left overlapping something, for lack of room.
    pub fn is_squeezed(&self) -> bool {
        self.mover.is_squeezed()
    }

    /// What is left of a velocity against the contacts that it ends with. On the ground, that is horizontal.
    pub fn clip_velocity(&mut self, velocity: DVec3) -> DVec3 {
        if self.held.is_empty() || !velocity.is_finite() {
            return velocity;
        }
        if self.ground.is_some() {
            let clipped = self.clip_over_ground(self.gait.level(velocity));
            return self.gait.level(clipped);
        }
        let fall = self.gait.up * velocity.dot(self.gait.up).min(0.0);
        let without_fall = self.clip_in_air(velocity - fall);
        self.slide_along_held(without_fall + fall)
    }

    fn obstructions(&self) -> impl Iterator<Item = &Contact> {
        let obstructs = |footing: &Footing| match footing {
            Footing::Floor(_) => false,
            Footing::Step(_) => self.is_step_blocked || self.ground.is_none(),
            Footing::Wall => true,
        };
        self.held.iter().filter(move |(_, footing)| obstructs(footing)).map(|(contact, _)| contact)
    }

    /// Stands on `ground`, unless `step` jumps off it.
    fn land(&mut self, ground: Option<Ground>, step: DVec3) {
        self.ground = ground.filter(|ground| !self.is_jump(step, ground.gradient));
    }

    /// Whether `step` rises, and by more than ground of this gradient does.
    fn is_jump(&self, step: DVec3, gradient: DVec3) -> bool {
        let rise = step.dot(self.gait.up) - gradient.dot(step).max(0.0);
        rise > 0.0 && rise > MIN_JUMP_GRADIENT * step.length() + 2.0 * self.tolerance().contact
    }

    /// Prepares for a move by `step`, and frees the capsule as far as there is room.
    fn leave_overlaps(&mut self, scene: &mut dyn Scene, step: DVec3) {
        let scene = &mut self.extruded(scene);
        let Self { mover, gait, .. } = self;
        mover.prepare_move(scene, mover.position + step);
        mover.update_manifold();
        if !mover.manifold.overlaps(|tolerance| tolerance.contact) {
            return;
        }
        // One that has been put just inside a wall belongs in front of it, although its back would stop it too.
        if self.stance == Stance::Placed
            && let Some(&nearest) = mover.manifold.contacts.iter().min_by(|a, b| a.gap.total_cmp(&b.gap))
            && nearest.is_face
            && nearest.facing < 0.0
            && nearest.gap < -nearest.tolerance.seam
        {
            let face = mover.nearby.obstacles[nearest.obstacle as usize];
            let depth = -face.height_of(mover.position);
            if depth < gait.radius {
                mover.position += face.normal * (depth + nearest.tolerance.contact);
                mover.prepare_move(scene, mover.position + step);
                mover.update_manifold();
            }
        }
        // A floor lifts it straight up. A push along the normal would move it downhill.
        let floors = mover.manifold.contacts.iter().filter(|contact| gait.is_walkable(contact.normal));
        let lift = floors.fold(0.0, |lift, floor| f64::max(lift, -floor.gap / floor.normal.dot(gait.up)));
        let lift = mover.manifold.clip(gait.up * lift);
        mover.travel(scene, lift);
        mover.push_out(scene);
    }

    /// Moves along `step`, which goes into nothing that it is against, until it meets something else. Returns the
    /// fraction moved.
    fn go(&mut self, scene: &mut dyn Scene, step: DVec3) -> f64 {
        // The mover leaves a face that is almost touched to its caller.
        let almost_held = self.mover.manifold.contacts.iter().filter(|contact| !contact.holds_after(DVec3::ZERO));
        let share = almost_held.fold(1.0, |share, contact| {
            let closing = -contact.normal.dot(step);
            if closing * share > contact.gap { contact.gap / closing } else { share }
        });
        let extruded = &mut self.extruded(scene);
        let fraction = share * self.mover.travel(extruded, step * share);
        self.mover.push_out(extruded);
        self.sort_contacts(scene);
        fraction
    }

    fn mark(&self) -> Mark {
        Mark { position: self.mover.position, touched: self.mover.touched.len(), legs: self.mover.path.len() }
    }

    fn rewind(&mut self, scene: &mut dyn Scene, mark: Mark) {
        self.mover.position = mark.position;
        self.mover.touched.truncate(mark.touched);
        self.mover.path.truncate(mark.legs);
        self.mover.ensure_gathered(&mut self.extruded(scene), DVec3::ZERO);
        self.mover.update_manifold();
        self.sort_contacts(scene);
    }

    fn tolerance(&self) -> Tolerance {
        Tolerance::along(self.gait.up, self.mover.position, self.gait.radius)
    }

    fn extruded<'a>(&self, plain: &'a mut dyn Scene) -> Extruded<'a> {
        Extruded { plain, half_axis: self.capsule.half_axis }
    }
}
