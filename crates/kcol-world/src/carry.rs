//! What a body takes from one step into the next besides its own fields: the motion of what carries it, the momentum
//! that it has left that with, and the face of a solid that it cannot leave by.
//!
//! Few bodies have any of these, so they are kept apart from the bodies' own records.

use kcol_core::Vec3A;

use crate::arena::Arena;
use crate::body_entry::BodyEntry;
use crate::log::Log;
use crate::object_entry::has_reappeared;
use crate::pairs::Crowd;
use crate::solver::Constraint;
use crate::static_geometry::StaticGeometry;
use crate::{BodyId, ObjectId};

/// A motion, as a velocity and as how far that goes in one step. A step knows no time, so it needs both.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Drift {
    pub shift: Vec3A,
    pub velocity: Vec3A,
}

/// What one body takes into the next step.
#[derive(Clone, Copy)]
pub(crate) struct Carry {
    id: BodyId,
    pub drift: Drift,
    /// Whether the drift is momentum, which goes on by itself. Otherwise it is that of what the body stands on.
    pub is_momentum: bool,
    /// The object that it is in, and the prism that it cannot leave by.
    pub exit: Option<(ObjectId, u32)>,
}

/// Each [`Carry`], in order of body.
#[derive(Default)]
pub(crate) struct Carried {
    list: Vec<Carry>,
    next: Vec<Carry>,
    slots: Vec<(u32, Option<(ObjectId, u32)>)>,
    /// For each slot in this step, whether its body has momentum. It is empty if none has.
    has_momentum: Vec<bool>,
}

impl Carried {
    pub fn get(&self, id: BodyId) -> Option<&Carry> {
        self.list.binary_search_by_key(&id, |carry| carry.id).ok().map(|at| &self.list[at])
    }

    /// The motion that a body has besides its own.
    #[inline]
    pub fn drift_of(&self, id: BodyId) -> Drift {
        self.get(id).map_or(Drift::default(), |carry| carry.drift)
    }

    /// Notes which slots have momentum.
    pub fn begin_step(&mut self, bodies: &Arena<BodyId, BodyEntry>) {
        self.has_momentum.clear();
        for slot in self.list.iter().filter(|carry| carry.is_momentum).filter_map(|carry| bodies.index_of(carry.id)) {
            self.has_momentum.resize(bodies.len(), false);
            self.has_momentum[slot] = true;
        }
    }

    #[inline(always)]
    pub fn has_momentum(&self, slot: usize) -> bool {
        self.has_momentum.get(slot) == Some(&true)
    }

    pub fn forget(&mut self, id: BodyId) {
        if let Ok(at) = self.list.binary_search_by_key(&id, |carry| carry.id) {
            self.list.remove(at);
        }
    }

    /// Has each momentum last for `dt` in the next step.
    pub fn set_duration(&mut self, dt: f32) {
        self.list.iter_mut().for_each(|carry| carry.drift.shift = carry.drift.velocity * dt);
    }

    /// Has bodies meet at their true speeds where one of them has momentum. That leaves out the vertical part, since one
    /// that lands on another is then carried with it.
    pub fn add_momentum_to(&self, constraints: &mut [Constraint], crowd: Crowd<'_>) {
        if self.has_momentum.is_empty() {
            return;
        }
        for constraint in constraints {
            let pair = constraint.contact.bodies.map(|slot| slot as usize);
            if let Some(slot) = pair.into_iter().find(|&slot| self.has_momentum[slot]) {
                let [first, second] = pair.map(|slot| self.drift_of(crowd.ids[slot]).velocity);
                let up = crowd.entries[slot].own_up().unwrap_or(crowd.up);
                constraint.add_velocity((second - first).reject_from_normalized(up.into()));
            }
        }
    }

    /// Ends a step: notes who rides, who has taken off and who has landed.
    pub fn update(&mut self, bodies: &mut Arena<BodyId, BodyEntry>, geometry: &StaticGeometry, logs: &[Log]) {
        self.slots.clear();
        self.slots.extend(self.list.iter().filter_map(|carry| Some((bodies.index_of(carry.id)? as u32, None))));
        self.slots.extend(logs.iter().flat_map(|log| &log.riders).map(|&slot| (slot, None)));
        self.slots.extend(
            logs.iter().flat_map(|log| &log.engulfed).map(|&(slot, object, prism)| (slot, Some((object, prism)))),
        );
        // Of a body's entries, one with an exit comes first.
        self.slots.sort_unstable_by_key(|&(slot, exit)| (slot, std::cmp::Reverse(exit)));
        self.slots.dedup_by_key(|&mut (slot, _)| slot);

        self.next.clear();
        for &(slot, exit) in &self.slots {
            let id = bodies.as_slices().0[slot as usize];
            let floor = self.drift_of_floor(&bodies.values()[slot as usize], bodies, geometry);
            let before = self.drift_of(id);
            let entry = &mut bodies.as_mut_slices().1[slot as usize];
            let is_momentum = !entry.state.is_supported();
            let drift = if is_momentum {
                entry.momentum_after(before, geometry, &logs[usize::from(entry.state.task)])
            } else {
                entry.land(before, floor)
            };
            if drift != Drift::default() || exit.is_some() {
                self.next.push(Carry { id, drift, is_momentum, exit });
                // Only a body that the mover moves keeps its exit.
                entry.state.can_be_proved &= exit.is_none();
                entry.state.is_at_rest &= exit.is_none() && !is_momentum;
            }
        }
        self.next.sort_unstable_by_key(|carry| carry.id);
        std::mem::swap(&mut self.list, &mut self.next);
    }

    /// The motion of the object that carries a body, or of the body that a character stands on.
    fn drift_of_floor(&self, entry: &BodyEntry, bodies: &Arena<BodyId, BodyEntry>, geometry: &StaticGeometry) -> Drift {
        if let Some(id) = entry.body_underfoot()
            && let Some(lower) = bodies.get(id)
        {
            let state = &lower.state;
            return Drift {
                shift: state.position - state.start,
                velocity: state.velocity + self.drift_of(id).velocity,
            }
            .if_finite();
        }
        entry.state.carrier.and_then(|id| drift_of_object(geometry, id, entry.state.position)).unwrap_or_default()
    }
}

kcol_core::impl_clone!(Carried { list; ..Self::default() });

/// The motion of an object at `point`, if it moves.
fn drift_of_object(geometry: &StaticGeometry, id: ObjectId, point: Vec3A) -> Option<Drift> {
    let index = geometry.objects.index_of(id)?;
    let velocity = geometry.objects.values()[index].given.velocity_at(point).into();
    Some(Drift { shift: geometry.move_of(index as u32)?.shift_at(point), velocity }.if_finite())
}

impl Drift {
    fn if_finite(self) -> Self {
        if self.shift.is_finite() && self.velocity.is_finite() { self } else { Self::default() }
    }
}

impl BodyEntry {
    /// What is left of a momentum after the step's contacts. A wall takes what goes into it, unless it draws back as fast.
    fn momentum_after(&mut self, before: Drift, geometry: &StaticGeometry, log: &Log) -> Drift {
        let of_object = |id: Option<ObjectId>, point: Vec3A| drift_of_object(geometry, id?, point);
        let mut momentum = of_object(self.last_carrier, self.state.position).unwrap_or(before);
        let rebound = if self.character.is_some() { 1.0 } else { 1.0 + self.bounce() };
        let mut given = Vec3A::from(self.given.velocity);
        for record in &log.records[self.state.records.range()] {
            let mesh = record
                .with
                .object()
                .and_then(|id| geometry.objects.get(id))
                .map_or(&geometry.course, |object| &object.given.mesh);
            if record.with.attribute().is_some_and(|attribute| mesh.surfaces().solid().contains(attribute)) {
                let wall = of_object(record.with.object(), self.state.position).unwrap_or_default();
                // Where the momentum and its own velocity are opposed, only their difference has met the wall.
                let normal = record.normal;
                let [along, walls, before, after] =
                    [momentum.velocity, wall.velocity, given, self.state.velocity].map(|velocity| velocity.dot(normal));
                let inward = (walls.min(0.0) - along).min(before.min(after) - walls.max(0.0)).max(0.0);
                let outward = (along - walls.max(0.0)).min((after - before) / rebound).min(-before).max(0.0);
                if inward + outward > 0.0 {
                    momentum.shift += normal * (momentum.shift.dot(normal) * (inward - outward) / along);
                    momentum.velocity += normal * (inward - outward);
                    given -= normal * (inward - outward);
                    self.state.velocity -= normal * (inward + outward * (rebound - 1.0));
                    self.publish();
                }
                for (own, walls) in [(&mut momentum.shift, wall.shift), (&mut momentum.velocity, wall.velocity)] {
                    let closing = (walls.dot(record.normal).min(0.0) - own.dot(record.normal)).max(0.0);
                    *own += record.normal * (closing * rebound);
                }
            }
        }
        momentum
    }

    /// Keeps the true velocity of a body that has come onto a floor with another motion than it had. A character does
    /// not slip, so it keeps its own. Returns the motion that it now has besides.
    fn land(&mut self, before: Drift, mut floor: Drift) -> Drift {
        let (own_bounce, state) = (self.bounce(), &mut self.state);
        if state.carrier.is_some() && state.carrier == self.last_carrier {
            return floor;
        }
        if state.carrier.is_some()
            && has_reappeared(floor.shift - before.shift, self.given.shape.compound().smallest_radius)
        {
            (state.carrier, floor) = (None, Drift::default());
        }
        if self.character.is_some() {
            return floor;
        }
        let (normal, mut excess) = (state.floor_normal, before.velocity - floor.velocity);
        // One that was rising by itself has met the floor only as fast as its momentum was the greater.
        let own_rise = Vec3A::from(self.given.velocity).dot(normal).min(state.velocity.dot(normal));
        let opposed = normal * own_rise.min(-excess.dot(normal)).max(0.0);
        state.is_at_rest &= excess == Vec3A::ZERO;
        (state.velocity, excess) = (state.velocity - opposed, excess + opposed);
        let rise = state.velocity.dot(normal);
        let bounce = if state.was_supported || rise <= 0.0 { 0.0 } else { own_bounce };
        // A bounce was made as if the floor stood still.
        state.velocity += excess - normal * (excess.dot(normal) + (bounce * excess.dot(normal)).min(rise.max(0.0)));
        self.publish();
        floor
    }
}
