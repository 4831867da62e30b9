//! The character controller: an upright capsule that walks, steps, falls and jumps.
//!
//! Every leg is the mover's, so none can pass through anything. This module only chooses the legs:
//!
//! - `footing` sorts the contacts into floors, steps and walls, with `probe` to look at the shape of a step.
//! - `stride` moves a character that is on the ground, and `air` moves one that is not.
//! - `report` says what the move ended against.

mod air;
mod footing;
mod ground;
mod probe;
mod report;
mod settings;
mod stride;

use footing::Footing;
use ground::Ground;
use kcol_core::DVec3;
use probe::Probe;
pub use settings::WalkSettings;

use crate::extruded::Extruded;
use crate::half_spaces::HalfSpace;
use crate::hitbox::Tolerance;
use crate::mover::Mark;
use crate::sweep::Leg;
use crate::{ContactPlane, DCapsule, Mover, Obstacles};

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

/// Moves a character among [`Obstacles`]. It keeps its buffers from move to move, and nothing else.
#[derive(Default)]
pub struct Walker {
    mover: Mover,
    probe: Probe,
    settings: WalkSettings,
    /// Where the feet and the capsule were at the start.
    first_feet: DVec3,
    capsule: DCapsule,
    least_step: f64,
    stance: Stance,
    /// What it stands on. During a stride, this is what it last stood on or is stepping up to.
    ground: Option<Ground>,
    /// What the capsule is against.
    contacts: Vec<(ContactPlane, Footing)>,
    /// Whether the last stride met a step that it could not take, as for lack of headroom.
    is_step_blocked: bool,
    /// Scratch space.
    spaces: Vec<HalfSpace>,
}

impl Walker {
    /// Begins a frame, which may have several moves.
    pub fn start(&mut self, settings: WalkSettings, feet: DVec3, stance: Stance) {
        debug_assert!(settings.up.is_normalized() && settings.slope_cos > 0.0, "{settings:?}");
        debug_assert!(settings.radius > 0.0 && settings.height >= 2.0 * settings.radius, "{settings:?}");
        self.settings = settings;
        self.first_feet = feet;
        self.capsule = settings.capsule(feet);
        self.least_step = LEAST_STEP_RADII * settings.radius;
        self.stance = stance;
        self.mover.start(self.capsule.middle);
        if stance != Stance::Placed {
            self.mover.pass_one_way_faces(f64::INFINITY);
        }
    }

    /// Slides by `step` without walking, as when a platform carries it.
    pub fn carry(&mut self, scene: &mut dyn Obstacles, step: DVec3) {
        self.mover.set_ball(self.capsule.radius);
        self.mover.slide(&mut self.extruded(scene), self.mover.position + step);
    }

    /// As [`Mover::try_slide`].
    pub fn try_slide(&mut self, scene: &mut dyn Obstacles, push: DVec3, least: f64) -> bool {
        self.mover.set_ball(self.capsule.radius);
        self.mover.try_slide(&mut self.extruded(scene), push, least)
    }

    /// Leaves any overlap, and then moves by `step` as far as it can. No object has come more than `approach` nearer
    /// since its last move.
    pub fn walk(&mut self, scene: &mut dyn Obstacles, step: DVec3, approach: f64) {
        if self.stance != Stance::Placed {
            self.mover.pass_one_way_faces(approach);
        }
        let across = self.settings.horizontal(step);
        let drop = (-step.dot(self.settings.up)).max(0.0);
        let was_grounded = self.stance == Stance::Grounded;
        self.probe.bounds = None;
        self.ground = None;
        self.is_step_blocked = false;
        self.mover.set_ball(self.capsule.radius);
        self.leave_overlaps(scene, step);
        self.sort_contacts(scene);
        let ground = if was_grounded {
            self.near_floor().or_else(|| self.find_ground(scene, true)).or_else(|| self.resume_step(scene))
        } else {
            self.find_ground(scene, false)
        };
        self.land(ground, step);
        // A floor that has sunk or tilted since the last move is looked for as it is after a stride.
        let mut has_lost_ground = was_grounded && ground.is_none() && !self.is_jump(step, DVec3::ZERO);

        let stride_share =
            1.0 / (across.length() / (STRIDE_RADII * self.settings.radius)).ceil().clamp(1.0, MAX_STRIDES);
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
            } else if self.contacts.is_empty() {
                share = left * self.advance(scene, step * left);
                let ground = self.find_ground(scene, false);
                self.land(ground, step);
            } else {
                let ground = self.slide_in_air(scene, step * share);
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

    /// Stands on `ground`, unless `step` jumps off it.
    fn land(&mut self, ground: Option<Ground>, step: DVec3) {
        self.ground = ground.filter(|ground| !self.is_jump(step, ground.gradient));
    }

    /// Whether `step` rises, and by more than ground of this gradient does.
    fn is_jump(&self, step: DVec3, gradient: DVec3) -> bool {
        let rise = step.dot(self.settings.up) - gradient.dot(step).max(0.0);
        rise > 0.0 && rise > MIN_JUMP_GRADIENT * step.length() + 2.0 * self.tolerance().contact
    }

    /// Prepares for a move by `step`, and frees the capsule as far as there is room.
    fn leave_overlaps(&mut self, scene: &mut dyn Obstacles, step: DVec3) {
        let scene = &mut self.extruded(scene);
        let Self { mover, settings, .. } = self;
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
            if depth < settings.radius {
                mover.position += face.normal * (depth + nearest.tolerance.contact);
                mover.prepare_move(scene, mover.position + step);
                mover.update_manifold();
            }
        }
        // A floor lifts it straight up. A push along the normal would move it downhill.
        let floors = mover.manifold.contacts.iter().filter(|contact| settings.is_walkable(contact.normal));
        let lift = floors.fold(0.0, |lift, floor| f64::max(lift, -floor.gap / floor.normal.dot(settings.up)));
        let lift = mover.manifold.clip(settings.up * lift);
        mover.travel(scene, lift);
        mover.push_out(scene);
    }

    /// Moves along `step`, which goes into nothing that it is against, until it meets something else. Returns the
    /// fraction moved.
    fn advance(&mut self, scene: &mut dyn Obstacles, step: DVec3) -> f64 {
        // The mover leaves a face that is almost touched to its caller.
        let almost_touched = self.mover.manifold.contacts.iter().filter(|contact| !contact.holds_after(DVec3::ZERO));
        let share = almost_touched.fold(1.0, |share, contact| {
            let closing = -contact.normal.dot(step);
            if closing * share > contact.gap { contact.gap / closing } else { share }
        });
        debug_assert!((0.0..=1.0).contains(&share), "a leg is cut to {share} of its way");
        let extruded = &mut self.extruded(scene);
        let start = self.mover.position;
        let fraction = share * self.mover.travel(extruded, step * share);
        self.mover.record_slid_across(Leg { start, step: self.mover.position - start });
        self.mover.push_out(extruded);
        self.sort_contacts(scene);
        fraction
    }

    fn rewind(&mut self, scene: &mut dyn Obstacles, mark: Mark) {
        self.mover.rewind(mark);
        self.mover.ensure_culled(&mut self.extruded(scene), DVec3::ZERO);
        self.mover.update_manifold();
        self.sort_contacts(scene);
    }

    fn tolerance(&self) -> Tolerance {
        Tolerance::along(self.settings.up, self.mover.position, self.settings.radius)
    }

    fn extruded<'a>(&self, plain: &'a mut dyn Obstacles) -> Extruded<'a> {
        Extruded { plain, half_axis: self.capsule.half_axis }
    }
}
