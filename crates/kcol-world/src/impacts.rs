//! Stops each fast body at the first body that is in its way.
//!
//! The narrow phase takes every move for a straight line, and every contact for one at the end of the step. That will not
//! do for a body that goes further than its own size: it may have bounced on the way, and what it hits first hides what
//! is behind. Such a body's pairs are tested here, along their routes and in order of time.

use kcol_core::{DVec3, Vec3, threads};

use crate::Kind;
use crate::body_entry::BodyEntry;
use crate::pairs::exact::{self, Impact};
use crate::pairs::{Crowd, passes_within};
use crate::solver::Constraint;
use crate::step::first_of;

/// A route is bent if it strays from the straight line by this many of the body's smallest radius. An impact stops a body
/// only if the rest of the step would take it as many further in.
const SLIGHT: f64 = 0.5;

/// A body that is stopped at an impact is reported as this many of its smallest radius deep, so that it has a contact.
const LEAST_DEPTH: f32 = 1.0 / 1024.0;

/// Impacts within this fraction of a step are simultaneous.
const SAME_TIME: f32 = 1e-6;

/// What is known of a body's route.
#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Slow,
    Straight,
    Bent,
    /// At this fraction of the step.
    Stopped(f32),
}

/// Where a body is to end its move.
pub(crate) struct Stop {
    pub slot: u32,
    pub position: DVec3,
    /// The length of its route as far as there.
    pub distance: f64,
    /// The range in [`Impacts::corners`] of the corners on the way, and the end.
    pub corners: std::ops::Range<usize>,
}

/// Scratch space, and what has been found.
#[derive(Default)]
pub(crate) struct Impacts {
    pub stops: Vec<Stop>,
    pub corners: Vec<Vec3>,
    /// For each slot.
    progress: Vec<Progress>,
    parts: Vec<PartImpacts>,
    /// The impacts of fast bodies, in order of time.
    impacts: Vec<([u32; 2], Impact)>,
    /// The pairs that have been taken from the narrow phase.
    taken: Vec<[u32; 2]>,
}

/// What has been found in one part of the pairs, on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct PartImpacts {
    /// The index of each pair with a fast body.
    fast_pairs: Vec<usize>,
    impacts: Vec<([u32; 2], Impact)>,
}

impl PartImpacts {
    fn find(&mut self, pairs: &[[u32; 2]], progress: &[Progress], crowd: Crowd<'_>) {
        // Which pairs have a fast body is unpredictable, so this does not branch on it.
        self.fast_pairs.resize(pairs.len(), 0);
        let mut len = 0;
        for (at, pair) in pairs.iter().enumerate() {
            let [a, b] = pair.map(|slot| matches!(progress[slot as usize], Progress::Slow));
            self.fast_pairs[len] = at;
            len += usize::from(!(a & b));
        }
        self.fast_pairs.truncate(len);
        for pair in self.fast_pairs.iter().map(|&at| pairs[at]) {
            if (is_rerouted(progress, pair) || passes_fast(pair, crowd)) && are_solid(pair, crowd) {
                self.impacts.extend(deep_impact(pair, crowd).map(|impact| (pair, impact)));
            }
        }
    }
}

impl Impacts {
    /// Finds the stops, and takes from `pairs` those of solid bodies that have stopped or gone a bent way.
    pub fn find(&mut self, pairs: &mut [Vec<[u32; 2]>], crowd: Crowd<'_>) {
        self.stops.clear();
        self.corners.clear();
        self.impacts.clear();
        self.taken.clear();
        if crowd.logs.iter().all(|log| log.fast.is_empty()) || pairs.iter().all(Vec::is_empty) {
            return;
        }
        self.progress.clear();
        self.progress.resize(crowd.entries.len(), Progress::Slow);
        let mut is_any_bent = false;
        for &slot in crowd.logs.iter().flat_map(|log| &log.fast) {
            let entry = &crowd.entries[slot as usize];
            let is_bent = entry.state.path.is_some() && crowd.route_of(entry).bend() > slight(entry);
            self.progress[slot as usize] = if is_bent { Progress::Bent } else { Progress::Straight };
            is_any_bent |= is_bent;
        }
        let parts = first_of(&mut self.parts, pairs.len());
        threads::for_each(parts.iter_mut().zip(&*pairs), |(part, pairs)| part.find(pairs, &self.progress, crowd));
        parts.iter_mut().for_each(|part| self.impacts.append(&mut part.impacts));
        self.impacts.sort_unstable_by(|a, b| a.1.time.total_cmp(&b.1.time).then(a.0.cmp(&b.0)));
        self.stop_bodies(crowd);
        if is_any_bent || !self.stops.is_empty() {
            for (pairs, part) in pairs.iter_mut().zip(&self.parts) {
                for &at in part.fast_pairs.iter().rev() {
                    if is_rerouted(&self.progress, pairs[at]) && are_solid(pairs[at], crowd) {
                        self.taken.push(pairs.swap_remove(at));
                    }
                }
            }
            self.impacts.retain(|&(pair, _)| is_rerouted(&self.progress, pair));
            self.impacts.sort_unstable_by_key(|&(pair, _)| pair);
        }
    }

    /// Goes through the impacts in order, and drops those that come after one of their bodies has stopped.
    fn stop_bodies(&mut self, crowd: Crowd<'_>) {
        let Self { stops, corners, progress, impacts, .. } = self;
        impacts.retain(|&(pair, ref impact)| {
            let is_over = |slot: u32| matches!(progress[slot as usize], Progress::Stopped(time) if time + SAME_TIME < impact.time as f32);
            if pair.into_iter().any(is_over) {
                return false;
            }
            let normal = exact::contact_at(pair, impact, crowd).normal.as_dvec3();
            for (side, away) in [(0, normal), (1, -normal)] {
                let [entry, other] = [side, 1 - side].map(|side| &crowd.entries[pair[side] as usize]);
                // One that has bounced has lost the velocity that it hit with, so it is stopped by a lighter body too.
                let is_stopped = match progress[pair[side] as usize] {
                    Progress::Straight => other.given.mass >= entry.given.mass,
                    Progress::Bent => true,
                    Progress::Slow | Progress::Stopped(_) => false,
                };
                if is_stopped && impact.steps[side].dot(away) < 0.0 {
                    let (route, first, position) = (crowd.route_of(entry), corners.len(), impact.positions[side]);
                    let passed = route.legs().take_while(|leg| leg.times[1] < impact.time).map(|leg| leg.ends[1]);
                    corners.extend(passed.chain([position]).map(|corner| corner.as_vec3()));
                    let distance = impact.time * route.length();
                    stops.push(Stop { slot: pair[side], position, distance, corners: first..corners.len() });
                    progress[pair[side] as usize] = Progress::Stopped(impact.time as f32);
                }
            }
            true
        });
    }

    /// Adds the constraints of the pairs that were taken, once the bodies are at their stops.
    pub fn add_constraints(&self, crowd: Crowd<'_>, constraints: &mut Vec<Constraint>) {
        for &pair in &self.taken {
            let entries = pair.map(|slot| &crowd.entries[slot as usize]);
            let contact = match self.impacts.binary_search_by_key(&pair, |&(pair, _)| pair) {
                Ok(at) => {
                    let mut contact = exact::contact_at(pair, &self.impacts[at].1, crowd);
                    let [a, b] = entries.map(|entry| entry.given.shape.compound().smallest_radius);
                    let rounding = f32::EPSILON * contact.point.abs().max_element();
                    contact.depth = contact.depth.max(LEAST_DEPTH * a.min(b) + rounding);
                    Some(contact)
                }
                Err(_) => exact::contact_at_end(pair, crowd),
            };
            contact.into_iter().for_each(|contact| Constraint::add(constraints, contact, entries));
        }
    }
}

/// Whether two bodies come near on straight routes, while one goes further past the other than the smaller is large.
/// Otherwise they meet as slow bodies do, however fast they go together.
#[inline]
fn passes_fast(pair: [u32; 2], crowd: Crowd<'_>) -> bool {
    let [a, b] = pair.map(|slot| &crowd.entries[slot as usize].state);
    let (offset, radii) = (a.position - b.position, [a.collider.radius, b.collider.radius]);
    let step = offset - (a.start - b.start);
    step.length() > radii[0].min(radii[1])
        && passes_within(offset.to_array().into(), step.to_array().into(), radii[0] + radii[1])
}

/// The first impact of two bodies, if the rest of the step would take them well into each other.
fn deep_impact(pair: [u32; 2], crowd: Crowd<'_>) -> Option<Impact> {
    let entries @ [a, b] = pair.map(|slot| &crowd.entries[slot as usize]);
    let least = slight(a).min(slight(b));
    let impact = exact::first_impact(entries, entries.map(|entry| crowd.route_of(entry)))?;
    let normal = exact::contact_at(pair, &impact, crowd).normal.as_dvec3();
    let depth = (impact.steps[1] - impact.steps[0]).dot(normal) * (1.0 - impact.time);
    // No later test would find a bent route's impact, however slight.
    (depth > least || entries.iter().any(|entry| crowd.route_of(entry).bend() > slight(entry))).then_some(impact)
}

fn are_solid(pair: [u32; 2], crowd: Crowd<'_>) -> bool {
    pair.iter().all(|&slot| crowd.entries[slot as usize].given.kind == Kind::Solid) && !crowd.are_kin(pair)
}

fn is_rerouted(progress: &[Progress], pair: [u32; 2]) -> bool {
    pair.iter().any(|&slot| matches!(progress[slot as usize], Progress::Bent | Progress::Stopped(_)))
}

fn slight(entry: &BodyEntry) -> f64 {
    SLIGHT * f64::from(entry.given.shape.compound().smallest_radius)
}
