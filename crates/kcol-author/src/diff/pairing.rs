//! Decides which triangle of one course is which of the other.
//!
//! Files do not record that, so it is inferred in passes, from the surest likeness to the loosest. Each pass sees only
//! the triangles that the earlier ones left over.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use kcol_core::{DVec3, threads};

use super::triangle::Triangle;

/// The most candidates that a search tries in each direction, so that a pile of like triangles cannot take
/// quadratic time.
const MAX_CANDIDATES: usize = 512;
/// Keys are sorted along this unit vector. It is slanted, so that a row of a grid does not fall on one spot.
const SWEEP_AXIS: DVec3 = DVec3::new(0.7411, 0.3217, 0.5893);
/// Places along that axis are rounded to this step, so that they can be sorted as integers.
const SWEEP_STEP: f64 = 1.0 / 1024.0;

pub struct Pairing<'a> {
    pub pairs: Vec<(&'a Triangle, &'a Triangle)>,
    /// The first course's triangles that are in no pair.
    pub removed: Vec<&'a Triangle>,
    /// The second course's.
    pub added: Vec<&'a Triangle>,
}

/// Where a pass looks for a triangle's partner: among those whose key is within its radius of its own key plus `shift`.
#[derive(Clone, Copy)]
struct Search {
    key: fn(&Triangle) -> DVec3,
    radius: fn(&Triangle) -> f64,
    shift: DVec3,
}

const SAME_PLACE: Search = Search { key: |it| it.centroid, radius: |it| it.slack, shift: DVec3::ZERO };
const NEARBY: Search = Search { radius: |it| it.longest_edge, ..SAME_PLACE };
const SAME_SIZE: Search = Search { key: Triangle::size, radius: |it| 4.0 * it.slack, shift: DVec3::ZERO };

/// Pairs the triangles of two courses, each sorted by [`Triangle::order`].
pub fn pair_up<'a>(old: &'a [Triangle], new: &'a [Triangle]) -> Pairing<'a> {
    let same_attribute = |a: &Triangle, b: &Triangle| a.face.attribute == b.face.attribute;
    let same_shape = |a: &Triangle, b: &Triangle| a.shifts_onto(b, b.centroid - a.centroid);

    let mut pairing = Pairing::of_identical(old, new);
    pairing.pass(SAME_PLACE, &|a, b| same_attribute(a, b) && a.coincides_with(b));
    pairing.pass(SAME_PLACE, &Triangle::coincides_with);
    // If all the rest moved together, then the nearest triangle of the same shape may well be another one.
    if pairing.removed.len() == pairing.added.len() {
        let shift = mean_centroid(&pairing.added) - mean_centroid(&pairing.removed);
        pairing.pass(Search { shift, ..SAME_PLACE }, &|a, b| same_attribute(a, b) && a.shifts_onto(b, shift));
    }
    pairing.pass(NEARBY, &same_shape);
    pairing.pass(SAME_SIZE, &|a, b| same_attribute(a, b) && same_shape(a, b));
    pairing.pass(NEARBY, &|a, b| same_attribute(a, b) && a.reshapes_into(b));
    pairing.pass(NEARBY, &Triangle::reshapes_into);
    pairing
}

fn mean_centroid(triangles: &[&Triangle]) -> DVec3 {
    triangles.iter().map(|triangle| triangle.centroid).sum::<DVec3>() / triangles.len().max(1) as f64
}

impl<'a> Pairing<'a> {
    /// Pairs the triangles that are equal to the bit, by merging the two sorted lists.
    fn of_identical(mut old: &'a [Triangle], mut new: &'a [Triangle]) -> Self {
        let mut pairing = Self { pairs: Vec::new(), removed: Vec::new(), added: Vec::new() };
        while let (Some(a), Some(b)) = (old.first(), new.first()) {
            match a.order(b) {
                Ordering::Less => pairing.removed.extend(old.split_off_first()),
                Ordering::Greater => pairing.added.extend(new.split_off_first()),
                Ordering::Equal => pairing.pairs.extend(old.split_off_first().zip(new.split_off_first())),
            }
        }
        pairing.removed.extend(old);
        pairing.added.extend(new);
        pairing
    }

    /// Pairs the leftover triangles that are `alike`, the closest pairs first.
    fn pass(&mut self, search: Search, alike: &(dyn Fn(&Triangle, &Triangle) -> bool + Sync)) {
        let mut free = Sweep::new(&self.added, search);
        let first_choices = threads::map(&self.removed, 256, |old| free.closest(old, alike));
        let mut choices: Vec<(usize, Candidate)> =
            first_choices.into_iter().enumerate().filter_map(|(index, choice)| Some((index, choice?))).collect();
        choices.sort_by(|a, b| a.1.distance.total_cmp(&b.1.distance));

        let mut is_paired = vec![false; self.removed.len()];
        for (index, first_choice) in choices {
            let old = self.removed[index];
            let is_free = free.sorted.contains(&first_choice.entry);
            if let Some(choice) = if is_free { Some(first_choice) } else { free.closest(old, alike) } {
                free.sorted.remove(&choice.entry);
                self.pairs.push((old, self.added[choice.entry.1]));
                is_paired[index] = true;
            }
        }
        self.removed =
            self.removed.iter().zip(is_paired).filter(|(_, is_paired)| !is_paired).map(|(&old, _)| old).collect();
        self.added = free.sorted.iter().map(|&(_, index)| self.added[index]).collect();
    }
}

/// Triangles sorted by their keys along one axis.
struct Sweep<'t> {
    triangles: &'t [&'t Triangle],
    search: Search,
    /// The place along the axis, and the index, of each triangle that is still free.
    sorted: BTreeSet<(i64, usize)>,
}

#[derive(Clone, Copy)]
struct Candidate {
    entry: (i64, usize),
    /// The sum of the distances that the corners would have moved.
    distance: f64,
}

impl<'t> Sweep<'t> {
    fn new(triangles: &'t [&'t Triangle], search: Search) -> Self {
        let sorted = triangles.iter().map(|triangle| place((search.key)(triangle))).zip(0..).collect();
        Self { triangles, search, sorted }
    }

    /// The closest free triangle within the search radius that is `alike`.
    fn closest(&self, old: &Triangle, alike: &dyn Fn(&Triangle, &Triangle) -> bool) -> Option<Candidate> {
        let key = (self.search.key)(old) + self.search.shift;
        let radius = (self.search.radius)(old);
        let middle = place(key);
        let is_in_range = |entry: &&(i64, usize)| entry.0.abs_diff(middle) as f64 <= radius / SWEEP_STEP + 2.0;
        let above = self.sorted.range((middle, 0)..).take_while(is_in_range).take(MAX_CANDIDATES);
        let below = self.sorted.range(..(middle, 0)).rev().take_while(is_in_range).take(MAX_CANDIDATES);
        let candidate = |&entry: &(i64, usize)| {
            let new = self.triangles[entry.1];
            let is_match = (self.search.key)(new).distance_squared(key) <= radius * radius && alike(old, new);
            is_match.then(|| Candidate { entry, distance: old.distances_to(old.counterparts_in(new)).iter().sum() })
        };
        above.chain(below).filter_map(candidate).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}

fn place(key: DVec3) -> i64 {
    (key.dot(SWEEP_AXIS) / SWEEP_STEP) as i64
}
