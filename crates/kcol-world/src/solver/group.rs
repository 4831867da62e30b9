//! Solves some islands on one thread.
//!
//! This is Gauss-Seidel: each constraint sees the changes before it. No step here lets one island affect another, so
//! the bits do not depend on how islands are grouped.

use std::collections::VecDeque;

use kcol_core::Vec3A;

use super::constraint::{Change, Constraint, Edge};
use crate::body_entry::BodyEntry;
use crate::log::Record;
use crate::pairs::Crowd;

/// The number of passes over all the constraints.
const PASSES: usize = 2;
/// After those, a body that has been pushed by more than this many radii has its constraints solved again.
const SETTLED: f32 = 1.0 / 16.0;
/// That goes on for at most this many constraints for each body, so that a pile costs only as much as it is large.
const MAX_WORK: u8 = 128;
/// A body that overlaps another by more than this many radii is squeezed.
const MAX_OVERLAP: f32 = 1.0 / 256.0;

/// Its lists of bodies have an item for every body in the world. No two share a cache line.
#[derive(Default)]
#[repr(align(128))]
pub struct Group {
    pub changes: Vec<Change>,
    pub nodes: Vec<Node>,
    pub constraints: Vec<Constraint>,
    /// The edges of the bodies that rest on another, from the ground up.
    pub resting: Vec<Edge>,
    /// The edges of the characters that another body pushes straight up.
    pub standing: Vec<Edge>,
    /// The bodies that are supported by others, each with the normal of the floor under them all.
    supported: Vec<(u32, Vec3A)>,
    queue: VecDeque<u32>,
}

/// A body in the graph of constraints.
#[derive(Clone, Copy)]
pub struct Node {
    pub first_edge: Edge,
    work: u8,
    is_queued: bool,
    is_supported: bool,
    pub is_squeezed: bool,
}

impl Node {
    const LONE: Self =
        Self { first_edge: Edge::NONE, work: 0, is_queued: false, is_supported: false, is_squeezed: false };
}

impl Group {
    pub fn reset(&mut self, body_count: usize) {
        self.changes.clear();
        self.changes.resize(body_count, Change::default());
        self.nodes.clear();
        self.nodes.resize(body_count, Node::LONE);
        self.constraints.clear();
        self.resting.clear();
        self.standing.clear();
    }

    #[inline(always)]
    pub fn add(&mut self, constraint: &Constraint, entries: &[BodyEntry]) {
        let index = self.constraints.len();
        let next = [0, 1].map(|side| {
            std::mem::replace(
                &mut self.nodes[constraint.contact.bodies[side] as usize].first_edge,
                Edge::new(index, side),
            )
        });
        self.constraints.push(*constraint);
        self.constraints[index].next = next;
        if let Some(side) = constraint.upper {
            self.resting.push(Edge::new(index, side.into()));
        }
        if constraint.has_character {
            let stands = |&side: &usize| {
                entries[constraint.contact.bodies[side] as usize].is_pushed_up_by(constraint.normal_for(side))
            };
            self.standing.extend((0..2).filter(stands).map(|side| Edge::new(index, side)));
        }
    }

    /// Works out each body's change.
    ///
    /// Stacks use shock propagation. A supported body is not moved by one that rests on it, and those contacts are solved
    /// from the ground up. One pass then separates a whole stack, where sharing each correction would let it sink.
    pub fn solve(&mut self, crowd: Crowd<'_>) {
        self.find_stacks(crowd.entries);
        for pass in 1..=PASSES {
            for index in 0..self.constraints.len() {
                if self.constraints[index].upper.is_none() {
                    self.solve_one(index, pass == PASSES, crowd);
                }
            }
            (0..self.resting.len()).for_each(|at| self.solve_one(self.resting[at].constraint(), pass == PASSES, crowd));
        }
        self.settle_crowds(crowd);
    }

    #[inline(always)]
    fn solve_one(&mut self, index: usize, queues: bool, crowd: Crowd<'_>) {
        let constraint = &mut self.constraints[index];
        let distance = constraint.solve(&mut self.changes);
        let bodies = constraint.contact.bodies;
        let is_unsettled = distance > SETTLED * constraint.radius;
        if constraint.has_wall | constraint.has_character {
            bodies.into_iter().for_each(|body| {
                keep_out_of_wall(
                    &mut self.changes[body as usize],
                    &crowd.entries[body as usize],
                    crowd,
                    constraint.has_character,
                )
            });
        }
        if queues && is_unsettled {
            for body in bodies {
                let node = &mut self.nodes[body as usize];
                if node.work < MAX_WORK && !std::mem::replace(&mut node.is_queued, true) {
                    self.queue.push_back(body);
                }
            }
        }
    }

    /// Passes a push on through a crowd. Only the bodies that are still moving cost anything.
    fn settle_crowds(&mut self, crowd: Crowd<'_>) {
        while let Some(body) = self.queue.pop_front() {
            let body = body as usize;
            let mut edge = self.nodes[body].first_edge;
            self.nodes[body].is_queued = false;
            while edge != Edge::NONE && self.nodes[body].work < MAX_WORK {
                self.nodes[body].work += 1;
                self.solve_one(edge.constraint(), true, crowd);
                edge = self.constraints[edge.constraint()].next[edge.side()];
            }
        }
    }

    /// Finds, breadth first, what rests on the bodies that rest on grounded ones.
    fn find_stacks(&mut self, entries: &[BodyEntry]) {
        self.supported.clear();
        for at in 0..self.resting.len() {
            let [upper, lower] = self.bodies_at(self.resting[at]);
            self.support(upper, entries[lower as usize].state.floor_normal, entries);
        }
        let mut done = 0;
        while let Some(&(lower, up)) = self.supported.get(done) {
            let mut edge = self.nodes[lower as usize].first_edge;
            while edge != Edge::NONE {
                let (upper, side) = (self.bodies_at(edge)[1], 1 - edge.side());
                let constraint = &mut self.constraints[edge.constraint()];
                let next = constraint.next[edge.side()];
                if constraint.upper.is_none()
                    && constraint.try_rest(side, [upper, lower].map(|body| &entries[body as usize]), up)
                {
                    self.resting.push(Edge::new(edge.constraint(), side));
                    self.support(upper, up, entries);
                }
                edge = next;
            }
            done += 1;
        }
    }

    fn support(&mut self, body: u32, up: Vec3A, entries: &[BodyEntry]) {
        let is_grounded = entries[body as usize].state.floor.is_some();
        if !is_grounded && !std::mem::replace(&mut self.nodes[body as usize].is_supported, true) {
            self.supported.push((body, up));
        }
    }

    /// The body that an edge belongs to, and the other.
    pub fn bodies_at(&self, edge: Edge) -> [u32; 2] {
        let bodies = self.constraints[edge.constraint()].contact.bodies;
        [bodies[edge.side()], bodies[1 - edge.side()]]
    }

    /// Marks the bodies that still overlap another, now that the meshes have had their say. Returns the number of contacts.
    pub fn finish(&mut self, entries: &[BodyEntry]) -> usize {
        let mut contacts = 0;
        for constraint in &self.constraints {
            let bodies = constraint.contact.bodies.map(|body| body as usize);
            let is_squeezed = constraint.depth_now(bodies.map(|body| &entries[body])) > MAX_OVERLAP * constraint.radius;
            bodies.into_iter().for_each(|body| self.nodes[body].is_squeezed |= is_squeezed);
            contacts += 2 * usize::from(constraint.reported_depth() > 0.0);
        }
        contacts
    }
}

/// Takes back the part of a body's push that goes into the wall that it is against. Its neighbours then give way instead.
#[inline(never)]
fn keep_out_of_wall(change: &mut Change, entry: &BodyEntry, crowd: Crowd<'_>, has_character: bool) {
    let log = &crowd.logs[usize::from(entry.state.task)];
    let mut keep_out = |(normal, gap): (Vec3A, f32)| {
        let room = change.position.dot(normal) + gap;
        change.position -= normal * if room < 0.0 { room } else { 0.0 };
    };
    if let Some(own) = &entry.character {
        own.walls.iter().copied().for_each(keep_out);
    } else if let Some(wall) = log.get(entry.state.wall) {
        keep_out((wall.normal, 0.0));
        // A character goes on pressing, and would sink through a body in a corner. Faces of the wall's kind are solid.
        let kind_of = |record: &Record| (record.with.object(), record.with.attribute());
        let records = log.records[entry.state.records.range()].iter().filter(|_| has_character);
        records.filter(|record| kind_of(record) == kind_of(wall)).for_each(|record| keep_out((record.normal, 0.0)));
    }
}
