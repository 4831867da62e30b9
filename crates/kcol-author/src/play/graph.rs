//! A route or the checkpoints, as a directed graph.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use kcol_core::Vec3;
use kcol_source::Waypoint;
use rustc_hash::FxHashMap;

/// The indices of a point and of one that follows it.
pub(super) type Leg = [usize; 2];

pub(super) struct Graph {
    pub points: Vec<Vec3>,
    /// For each point, those that follow it.
    pub next: Vec<Vec<usize>>,
}

impl Graph {
    pub fn of_route(route: &[Waypoint]) -> Self {
        let (points, next) = route.iter().map(|point| (Vec3::from(point.position), point.next.clone())).unzip();
        Self { points, next }
    }

    /// The same points, joined by other legs.
    pub fn with_legs(&self, legs: impl Iterator<Item = Leg>) -> Self {
        let mut next = vec![Vec::new(); self.points.len()];
        legs.for_each(|[from, to]| next[from].push(to));
        Self { points: self.points.clone(), next }
    }

    /// For each point, the first that is at the same position.
    pub fn firsts_by_position(&self) -> Vec<usize> {
        let mut firsts = FxHashMap::default();
        let first = |(index, point): (usize, &Vec3)| *firsts.entry(point.to_array().map(f32::to_bits)).or_insert(index);
        self.points.iter().enumerate().map(first).collect()
    }

    pub fn reversed(&self) -> Self {
        self.with_legs(self.legs().map(|[from, to]| [to, from]))
    }

    pub fn legs(&self) -> impl Iterator<Item = Leg> {
        self.next.iter().enumerate().flat_map(|(from, next)| next.iter().map(move |&to| [from, to]))
    }

    pub fn ends(&self, leg: Leg) -> [Vec3; 2] {
        leg.map(|index| self.points[index])
    }

    pub fn length(&self, [from, to]: Leg) -> f32 {
        self.points[from].distance(self.points[to])
    }

    /// The length of the shortest way from `start` to each point, or infinity. This is Dijkstra's algorithm.
    pub fn distances_from(&self, start: usize) -> Vec<f32> {
        let mut distances = vec![f32::INFINITY; self.points.len()];
        // The bits of numbers that are not negative are in the same order as the numbers.
        let mut queue = BinaryHeap::from([Reverse((0f32.to_bits(), start))]);
        while let Some(Reverse((bits, index))) = queue.pop() {
            let distance = f32::from_bits(bits);
            if distance < distances[index] {
                distances[index] = distance;
                let further = |&next: &usize| Reverse(((distance + self.length([index, next])).to_bits(), next));
                queue.extend(self.next[index].iter().map(further));
            }
        }
        distances
    }

    /// The length of the shortest lap from `start` back to it, or infinity.
    pub fn lap_length(&self, start: usize) -> f32 {
        let distances = self.distances_from(start);
        let closing = self.legs().filter(|&[_, to]| to == start);
        closing.map(|leg| distances[leg[0]] + self.length(leg)).fold(f32::INFINITY, f32::min)
    }
}

/// How far along a segment, from 0 to 1, it is nearest to `point`.
pub(super) fn fraction_along([from, to]: [Vec3; 2], point: Vec3) -> f32 {
    let fraction = (point - from).dot(to - from) / from.distance_squared(to);
    if fraction > 0.0 { fraction.min(1.0) } else { 0.0 }
}
