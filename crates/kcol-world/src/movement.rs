//! Takes bodies to their goals, against the course and the objects.

use kcol_broad::Proxy;
use kcol_core::lanes::{prefetch, prefetch_mut, set_bits};
use kcol_core::{Mask, Vec3, Vec3A};

use crate::body_entry::{BodyEntry, BodyState, is_valid};
use crate::carry::Carried;
use crate::impacts::Stop;
use crate::log::{Index, Log, Span};
use crate::proof::{BATCH_LEN, Prover};
use crate::route::Route;
use crate::sleep::Stance;
use crate::solver::{Change, Solver};
use crate::static_geometry::StaticGeometry;
use crate::substeps::{BodyMover, Context};
use crate::{BodyId, Kind};

/// A body that has moved by less than this many radii has all but stopped.
const STOPPED: f32 = 1.0 / 64.0;
/// A move that ends within this many radii of a stop has shown that no face is near a centre there.
const AT_STOP: f32 = 0.125;
/// A body's record is loaded while the one this many before it is read.
const PREFETCH_DISTANCE: usize = 8;

/// One task's bodies, which are neighbours in the world's list. A move takes one from where it is to its `body`'s
/// position, rotation and velocity.
pub(crate) struct Bodies<'a> {
    pub task: usize,
    /// The index in that list of the first.
    pub first: usize,
    pub entries: &'a mut [BodyEntry],
    pub proxies: &'a mut [Proxy],
    pub log: &'a mut Log,
    pub ids: &'a [BodyId],
    pub geometry: &'a StaticGeometry,
    pub carried: &'a Carried,
    /// Whether these are the moves that the caller asked for. Otherwise they are pushes, and the objects have stopped.
    pub is_own: bool,
}

/// What a task has done in a step.
#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    pub moves: usize,
    pub proved_moves: usize,
}

/// Scratch space. Each task has one, on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Movement {
    pub counts: Counts,
    /// The characters, which move once the other bodies have.
    pub characters: Vec<u32>,
    /// The bodies whose moves are yet to be proved.
    batch: Vec<u32>,
    prover: Prover,
    mover: BodyMover,
    near: Vec<u32>,
}

impl Movement {
    pub fn begin_step(&mut self) {
        self.counts = Counts::default();
        self.characters.clear();
    }

    /// Carries each body, turns it, and takes it towards where the caller has put it. `logs` are the last step's.
    pub fn move_bodies(&mut self, bodies: &mut Bodies<'_>, logs: &[Log]) {
        for index in 0..bodies.entries.len() {
            let entry = &mut bodies.entries[index];
            let last_task = std::mem::replace(&mut entry.state.task, bodies.task as u8);
            entry.state.slot = (bodies.first + index) as u32;
            if entry.can_sleep(bodies.geometry, &mut self.near) {
                let state = &mut entry.state;
                state.path = Index::NONE;
                bodies.log.carry_over(
                    &logs[usize::from(last_task)],
                    &mut state.records,
                    [&mut state.floor, &mut state.wall],
                );
                entry.publish();
            } else {
                entry.state.was_supported = entry.state.is_supported();
                self.add(index, bodies);
            }
        }
        self.flush(bodies);
    }

    /// The same for the characters, which [`Self::move_bodies`] has put off.
    pub fn move_characters(&mut self, bodies: &mut Bodies<'_>) {
        (0..self.characters.len()).for_each(|at| self.move_alone(self.characters[at] as usize - bodies.first, bodies));
    }

    /// Makes a body's move again, only as far as a stop, so that it has the velocity and the contacts that it had there.
    pub fn stop_short(&mut self, stop: &Stop, corners: &[Vec3], bodies: &mut Bodies<'_>) {
        let index = stop.slot as usize;
        let entry = &mut bodies.entries[index];
        let (start, goal) = (entry.state.start, entry.given.position);
        let step = Vec3A::from(goal) - start;
        bodies.log.forget(entry.state.records);
        bodies.log.stopped_short.retain(|&slot| slot != stop.slot);
        entry.body.position = (start + step * (stop.distance as f32 / step.length()).min(1.0)).into();
        (entry.body.velocity, entry.state.position) = (entry.given.velocity, start);
        (entry.state.carrier, entry.state.can_be_proved) = (entry.last_carrier, false);
        self.move_alone(index, bodies);

        let entry = &mut bodies.entries[index];
        // The shorter move may have ended elsewhere, and then an object may have closed on the stop.
        let radius = entry.given.shape.compound().smallest_radius;
        entry.state.can_be_proved &= entry.state.position.distance(stop.position.as_vec3a()) < AT_STOP * radius;
        (entry.given.position, entry.state.position) = (goal, stop.position.as_vec3a());
        entry.state.path = bodies.log.push_path(corners.iter().copied());
        entry.state.is_at_rest = false;
        entry.publish();
        entry.update_proxy(&mut bodies.proxies[index], corners);
    }

    /// Gives each body what the solver has changed: its velocity, and a push that is again tested against the meshes.
    pub fn apply_corrections(&mut self, bodies: &mut Bodies<'_>, solver: &Solver) {
        for first in (0..bodies.entries.len()).step_by(u64::BITS as usize) {
            let end = bodies.entries.len().min(first + u64::BITS as usize);
            for index in set_bits(solver.pushed(bodies.first + first..bodies.first + end)).map(|bit| first + bit) {
                prefetch_mut(bodies.entries.as_ptr().wrapping_add(index + PREFETCH_DISTANCE));
                let Change { position: push, velocity } = solver.change(bodies.first + index);
                let entry = &mut bodies.entries[index];
                let state = &mut entry.state;
                state.is_at_rest = false;
                state.velocity += velocity;
                if push.length_squared() <= state.room * state.room.abs() {
                    entry.push_along_floor(push);
                    entry.publish();
                    bodies.proxies[index].move_to(entry.bounds(&[]));
                } else if push.is_finite() {
                    entry.body.position = (state.position + push).into();
                    entry.body.velocity = state.velocity.into();
                    self.add(index, bodies);
                }
            }
        }
        self.flush(bodies);
    }

    #[inline(always)]
    fn add(&mut self, index: usize, bodies: &mut Bodies<'_>) {
        let entry = &bodies.entries[index];
        if !(entry.state.can_be_proved & entry.has_same_shape()) {
            if bodies.is_own && entry.character.is_some() {
                return self.characters.push(entry.state.slot);
            }
            return self.move_alone(index, bodies);
        }
        prefetch(&entry.given.shape.prepared().radii);
        self.batch.push(index as u32);
        if self.batch.len() == BATCH_LEN {
            self.flush(bodies);
        }
    }

    /// Makes the moves of the batch.
    fn flush(&mut self, bodies: &mut Bodies<'_>) {
        if self.batch.is_empty() {
            return;
        }
        let proved = self.prover.run(&self.batch, bodies);
        self.counts.moves += proved.count_ones() as usize;
        self.counts.proved_moves += proved.count_ones() as usize;
        for number in set_bits(!proved & u64::MAX >> (BATCH_LEN - self.batch.len())) {
            self.move_alone(self.batch[number] as usize, bodies);
        }
        self.batch.clear();
    }

    #[inline(never)]
    fn move_alone(&mut self, index: usize, bodies: &mut Bodies<'_>) {
        let entry = &mut bodies.entries[index];
        let goal = Vec3A::from(entry.body.position);
        if !is_valid(entry.state.position) {
            entry.state.position = goal;
            entry.state.is_newly_placed = true;
        }
        let starts_outside = entry.state.can_be_proved && entry.has_same_shape() && entry.has_same_filter();
        let before = entry.begin_move(bodies.is_own);
        entry.take_shape(bodies.geometry);
        let meets_meshes = entry.given.kind != Kind::Trigger && is_valid(goal);
        let mut is_clear = false;
        if meets_meshes {
            self.counts.moves += 1;
            let carry = bodies.carried.get(bodies.ids[index]);
            let context = Context { geometry: bodies.geometry, is_own: bodies.is_own, carry, starts_outside };
            is_clear = self.mover.run(entry, &before, context, bodies.log);
        } else {
            (entry.state.position, entry.state.velocity) = (goal, entry.body.velocity.into());
            entry.state.is_squeezed = false;
        }
        entry.state.can_be_proved = is_clear && entry.character.is_none() && !entry.is_in_corner(bodies.log);
        bodies.log.riders.extend(entry.body_underfoot().map(|_| entry.state.slot));
        // A body that is put on a carrier has a velocity that is relative to that already.
        if entry.state.is_newly_placed {
            entry.last_carrier = entry.state.carrier;
        }
        bodies.end_move(index, &before);
        let entry = &mut bodies.entries[index];
        entry.state.is_at_rest &=
            !std::mem::take(&mut entry.state.is_newly_placed) && entry.character.is_none() && entry.body.up.is_none();
    }
}

/// How a body was before its move.
pub(crate) struct Before {
    pub rotation: [f32; 4],
    pub stance: Stance,
}

impl Bodies<'_> {
    /// Hands a move's results to the caller and to the broad phase.
    #[inline(always)]
    pub fn end_move(&mut self, index: usize, before: &Before) {
        // This loads the next batch a little at a time, so that it overlaps with work.
        if let (Some(entry), Some(proxy)) = (self.entries.get(index + BATCH_LEN), self.proxies.get(index + BATCH_LEN)) {
            prefetch_mut(entry);
            prefetch_mut(proxy);
        }
        let entry = &mut self.entries[index];
        if self.is_own {
            entry.state.is_at_rest = entry.is_back_at_start(before);
            entry.fit_skin();
            if entry.is_fast(self.log) {
                self.log.fast.push(entry.state.slot);
            }
        }
        if entry.state.carrier.is_some() {
            self.log.riders.push(entry.state.slot);
        }
        entry.publish();
        entry.update_proxy(&mut self.proxies[index], self.log.path(entry.state.path));
    }
}

impl BodyEntry {
    /// For its own move, this takes the caller's changes and forgets the last step's contacts.
    #[inline(always)]
    pub fn begin_move(&mut self, is_own: bool) -> Before {
        let before = Before { rotation: self.given.rotation, stance: self.state.stance() };
        if is_own {
            self.take_changes();
            let state = &mut self.state;
            self.last_carrier = state.carrier;
            (state.start, state.carrier, state.records) = (state.position, None, Span::default());
            (state.path, state.floor, state.wall) = (Index::NONE, Index::NONE, Index::NONE);
            (state.types, state.room) = (Mask::NONE, 0.0);
            (state.is_wedged, state.floor_normal) = (false, Vec3A::ZERO);
        }
        before
    }

    /// Whether it is swept, and has gone further than its own size. A character stops at bodies by itself.
    #[inline(always)]
    fn is_fast(&self, log: &Log) -> bool {
        let BodyState { position, start, path, collider, .. } = self.state;
        let is_far = position.distance_squared(start) > collider.radius * collider.radius
            || (path.is_some() && Route::of(self, log).length() > collider.radius.into());
        // One that has only been put out of a solid must not be stopped on the way, or it would never get out.
        let is_put_out = || !self.state.can_be_proved && start.distance(self.given.position.into()) <= collider.radius;
        is_far && self.is_swept() && self.character.is_none() && self.given.kind == Kind::Solid && !is_put_out()
    }

    /// Whether it has all but stopped between two planes. A proof would let it graze one of them, and the mover would push
    /// it back, so that it trembled.
    fn is_in_corner(&self, log: &Log) -> bool {
        let BodyState { position, start, records, .. } = self.state;
        position.distance(start) < STOPPED * self.given.shape.compound().smallest_radius
            && log.records[records.range()].array_windows().any(|[a, b]| a.normal.distance_squared(b.normal) > 1e-5)
    }

    /// Applies a push that is within its room, so that only its floor can be in the way.
    #[inline(always)]
    fn push_along_floor(&mut self, push: Vec3A) {
        // One that is resting already does not bounce on its floor.
        let rebound = 1.0 + self.bounce() * f32::from(!self.state.was_supported);
        let state = &mut self.state;
        let normal = state.floor_normal;
        let (rise, speed) = (push.dot_into_vec(normal), state.velocity.dot_into_vec(normal));
        state.position += Vec3A::select(rise.cmplt(Vec3A::ZERO), push - normal * rise, push);
        // One that is lifted clear of its floor keeps its velocity.
        let closes = rise.cmple(Vec3A::splat(state.collider.skin)) & speed.cmplt(Vec3A::ZERO) & speed.cmpge(Vec3A::MIN);
        state.velocity = Vec3A::select(closes, state.velocity - normal * (speed * rebound), state.velocity);
    }
}
