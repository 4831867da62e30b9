//! Pushes overlapping bodies apart, and passes velocity between them.
//!
//! An island is the bodies that are joined by contacts, so no two affect each other. Each task solves a `group` of them.
//! The groups stay until the next step, and a body's contacts with others are read from them when they are asked for.

mod constraint;
mod group;

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use constraint::Edge;
pub(crate) use constraint::{Change, Constraint};
use group::Group;
use kcol_core::{DisjointSets, Vec3A, threads};

use crate::body_entry::BodyEntry;
use crate::log::{Hitboxes, Log, Record};
use crate::pairs::{Crowd, NarrowPhase};
use crate::step::first_of;
use crate::{BodyId, Part, Touch};

/// Fewer constraints than this are not worth waking another thread for.
const MIN_CONSTRAINTS_PER_TASK: usize = 1024;
/// Each task looks through all the constraints for its own, and has room for every body, so more would gain little.
const MAX_TASKS: usize = 16;

/// Bodies are named here by their *slot*, which is their index in the world's list during the step.
#[derive(Default)]
pub(crate) struct Solver {
    islands: DisjointSets,
    /// For each slot, its body and its group. Both are empty if the step had no contacts.
    keys: Vec<BodyId>,
    group_of: Vec<u8>,
    /// Only the first `group_count` are in use.
    groups: Vec<Group>,
    group_count: usize,
}

impl Solver {
    /// Works out a change for each body that has a contact. Returns whether any has.
    pub fn solve(&mut self, found: &[NarrowPhase], crowd: Crowd<'_>) -> bool {
        let keys = crowd.ids;
        let constraints = || found.iter().flat_map(|part| &part.constraints);
        let count = found.iter().map(|part| part.constraints.len()).sum();
        self.keys.clear();
        self.group_of.clear();
        if count == 0 {
            self.group_count = 0;
            return false;
        }
        self.keys.extend(keys);
        self.group_of.resize(keys.len(), 0);
        self.group_count = threads::worker_count(count, MIN_CONSTRAINTS_PER_TASK).min(MAX_TASKS);
        if self.group_count > 1 {
            self.islands.reset(keys.len());
            constraints().map(|constraint| constraint.contact.bodies).for_each(|[a, b]| self.islands.join(a, b));
            let groups_per_body = ((self.group_count as u64) << 32) / keys.len() as u64;
            for (slot, group) in (0..).zip(&mut self.group_of) {
                *group = ((u64::from(self.islands.root(slot)) * groups_per_body) >> 32) as u8;
            }
        }
        debug_assert!(
            constraints().all(|constraint| {
                let [first, second] = constraint.contact.bodies.map(|body| self.group_of[body as usize]);
                first == second
            }),
            "two tasks would push one body"
        );
        threads::for_each(first_of(&mut self.groups, self.group_count).iter_mut().enumerate(), |(number, group)| {
            group.reset(keys.len());
            let is_own =
                |constraint: &&Constraint| usize::from(self.group_of[constraint.contact.bodies[0] as usize]) == number;
            constraints().filter(is_own).for_each(|constraint| group.add(constraint, crowd.entries));
            group.solve(crowd);
        });
        true
    }

    /// A bit for each of up to 64 slots whose body has been pushed.
    #[inline(always)]
    pub fn pushed(&self, slots: Range<usize>) -> u64 {
        slots.rev().fold(0, |bits, slot| {
            let Change { position, velocity } = self.change(slot);
            bits << 1 | u64::from((position.cmpne(Vec3A::ZERO) | velocity.cmpne(Vec3A::ZERO)).any())
        })
    }

    #[inline(always)]
    pub fn change(&self, slot: usize) -> Change {
        self.groups[usize::from(self.group_of[slot])].changes[slot]
    }

    /// Ends the step, once the bodies have made their corrections. Returns the number of contacts.
    pub fn finish(&mut self, entries: &mut [BodyEntry], logs: &mut [Log]) -> usize {
        let contacts = AtomicUsize::new(0);
        threads::for_each(self.groups[..self.group_count].iter_mut(), |group| {
            contacts.fetch_add(group.finish(entries), Ordering::Relaxed);
        });
        for group in &self.groups[..self.group_count] {
            let resting = group.resting.iter().map(|&edge| (edge, false));
            for (edge, is_character) in resting.chain(group.standing.iter().map(|&edge| (edge, true))) {
                let [upper, lower] = group.bodies_at(edge).map(|body| body as usize);
                let carrier = entries[lower].state.carrier;
                if let Some(record) =
                    self.record(group, edge).filter(|_| entries[upper].character.is_some() == is_character)
                {
                    let entry = &mut entries[upper];
                    entry.stand_on_body(record, carrier, &mut logs[usize::from(entry.state.task)]);
                }
            }
        }
        contacts.into_inner()
    }

    /// Whether the body that was in `slot` still overlaps another.
    #[inline]
    pub fn is_squeezed(&self, slot: u32) -> bool {
        self.group_at(slot).and_then(|group| group.nodes.get(slot as usize)).is_some_and(|node| node.is_squeezed)
    }

    /// The contact of the body that was in `slot` with each body that it overlapped.
    pub fn touches(&self, slot: u32) -> impl Iterator<Item = Touch<Part>> {
        self.group_at(slot).into_iter().flat_map(move |group| {
            let real = |edge: Edge| (edge != Edge::NONE).then_some(edge);
            let next = move |edge: &Edge| real(group.constraints[edge.constraint()].next[edge.side()]);
            std::iter::successors(real(group.nodes[slot as usize].first_edge), next).filter_map(move |edge| {
                let Record { normal, point, with, depth, .. } = self.record(group, edge)?;
                let mut touch = Touch::new(with, depth, point, normal);
                touch.hitbox = group.constraints[edge.constraint()].contact.hitboxes[edge.side()];
                Some(touch)
            })
        })
    }

    #[inline]
    fn group_at(&self, slot: u32) -> Option<&Group> {
        self.groups.get(usize::from(*self.group_of.get(slot as usize)?))
    }

    /// A constraint as the body at `edge` sees it, unless the two never overlapped.
    fn record(&self, group: &Group, edge: Edge) -> Option<Record> {
        let constraint = &group.constraints[edge.constraint()];
        let (contact, own) = (&constraint.contact, edge.side());
        let id = self.keys[contact.bodies[1 - own] as usize];
        (constraint.reported_depth() > 0.0).then(|| Record {
            normal: constraint.normal_for(own),
            point: if own == 0 { contact.point } else { contact.point - contact.normal * contact.depth },
            with: Part::Body { id, hitbox: contact.hitboxes[1 - own] },
            hitboxes: Hitboxes::One(contact.hitboxes[own]),
            depth: constraint.reported_depth(),
        })
    }

    /// Copies what outcomes read, and keeps its buffers.
    pub fn copy_from(&mut self, source: &Self) {
        self.keys.clone_from(&source.keys);
        self.group_of.clone_from(&source.group_of);
        self.group_count = source.group_count;
        for (group, source) in first_of(&mut self.groups, self.group_count).iter_mut().zip(&source.groups) {
            group.nodes.clone_from(&source.nodes);
            group.constraints.clone_from(&source.constraints);
        }
    }
}
