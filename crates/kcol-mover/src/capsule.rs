//! Slides, sweeps and overlaps of a capsule.

use kcol_core::{Aabb, Capsule, DVec3, wide};

use crate::extruded::Extruded;
use crate::hitbox::{Hitbox, Tolerance};
use crate::sweep::{Leg, MAX_ITERATIONS};
use crate::{ContactPlane, Mover, Obstacle, Obstacles, Region};

/// A [`Capsule`] in `f64`.
#[derive(Clone, Copy, Debug, Default)]
pub struct DCapsule {
    /// The middle of the axis.
    pub middle: DVec3,
    /// From there to one end of the axis.
    pub half_axis: DVec3,
    /// Its radius.
    pub radius: f64,
}

/// Where one capsule is from another.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// The distance between their surfaces, which is negative if they overlap.
    pub width: f64,
    /// The unit direction from the second's axis to the first's. It is zero if the axes meet.
    pub normal: DVec3,
    /// The point of the second's axis that is nearest to the first's.
    pub center: DVec3,
}

impl From<Capsule> for DCapsule {
    #[inline]
    fn from(Capsule { ends, radius }: Capsule) -> Self {
        let [start, end] = ends.map(wide);
        Self { middle: 0.5 * (start + end), half_axis: 0.5 * (end - start), radius: radius.into() }
    }
}

impl DCapsule {
    /// A capsule with no length.
    #[inline]
    pub fn sphere(middle: DVec3, radius: f64) -> Self {
        Self { middle, half_axis: DVec3::ZERO, radius }
    }

    /// The same, moved by `offset`.
    #[inline]
    #[must_use]
    pub fn moved(self, offset: DVec3) -> Self {
        Self { middle: self.middle + offset, ..self }
    }

    /// The space around it.
    pub fn region(&self) -> Region {
        let half_size = self.half_axis.abs() + self.radius;
        let bounds = Aabb { min: (self.middle - half_size).as_vec3(), max: (self.middle + half_size).as_vec3() };
        Region { bounds, center: self.middle, half_axis: self.half_axis, radius: self.radius }
    }

    /// Where it is from `other`.
    #[inline]
    pub fn gap(&self, other: &Self) -> Gap {
        let are_spheres = self.half_axis == DVec3::ZERO && other.half_axis == DVec3::ZERO;
        let [own, others] = if are_spheres { [0.0; 2] } else { self.nearest_along(other) };
        let center = other.middle + other.half_axis * others;
        let offset = self.middle + self.half_axis * own - center;
        let (distance, radii) = (offset.length(), self.radius + other.radius);
        let normal = if distance > Tolerance::new(radii).contact { offset / distance } else { DVec3::ZERO };
        Gap { width: distance - radii, normal, center }
    }

    /// Its axis counts as over a face that it is beside by no more than this.
    #[inline]
    pub fn graze(&self) -> f64 {
        Tolerance::new(self.radius).graze
    }

    /// Its contact with an obstacle, however far apart they are.
    #[inline(always)]
    pub fn contact_with(&self, obstacle: Obstacle) -> ContactPlane {
        ContactPlane::new(self.middle, (0, &Hitbox::ball(self.radius)), (0, &obstacle.extruded(self.half_axis)))
    }

    /// The fraction of `step` at which it touches an obstacle, unless it only grazes it.
    #[inline]
    pub fn time_of_impact(&self, step: DVec3, obstacle: Obstacle) -> Option<f64> {
        let obstacle = if self.half_axis == DVec3::ZERO { obstacle } else { obstacle.met_by_capsule(self.half_axis) };
        let height = obstacle.height_of(self.middle);
        let (depth, rise) = (-height - 2.0 * obstacle.half_thickness, obstacle.normal.dot(step));
        // It can touch nothing before it touches the plane, from whichever side it is on.
        let (distance, closing) = if height > depth { (height, -rise) } else { (depth, rise) };
        let clearance = self.radius - Tolerance::at(self.middle, self.radius).graze;
        if !obstacle.faces(height) || distance - closing.max(0.0) >= clearance {
            return None;
        }
        let free = if distance > self.radius { (distance - self.radius) / closing } else { 0.0 };
        let rest = Leg { start: self.middle + step * free, step: step * (1.0 - free) };
        Some(free + (1.0 - free) * rest.time_of_impact(&Hitbox::ball(self.radius), &obstacle, 1.0)?)
    }

    /// The fraction of `step` at which it first touches `other` while closing on it, and the gap then.
    ///
    /// This is conservative advancement. The distance is convex in time, so Newton's method never overshoots.
    pub fn impact(&self, step: DVec3, other: &Self) -> Option<(f64, Gap)> {
        let mut t = 0.0;
        for _ in 0..MAX_ITERATIONS {
            let gap = self.moved(step * t).gap(other);
            let closing = -gap.normal.dot(step);
            if closing <= 0.0 || gap.width > closing * (1.0 - t) {
                break;
            }
            if gap.width <= Tolerance::new(self.radius + other.radius).contact {
                return Some((t, gap));
            }
            t += gap.width / closing;
        }
        None
    }

    /// Where on its axis and on the other's, each from -1 to 1, the two are nearest.
    pub(crate) fn nearest_along(&self, other: &Self) -> [f64; 2] {
        let along = |offset: DVec3, axis: DVec3| {
            if axis == DVec3::ZERO { 0.0 } else { (offset.dot(axis) / axis.length_squared()).clamp(-1.0, 1.0) }
        };
        let offset = other.middle - self.middle;
        // Seen along the other axis, that is a point. The point of this axis nearest to it is the nearest to its line.
        let across = self.half_axis - self.half_axis.project_onto_normalized(other.half_axis.normalize_or_zero());
        let others = along(self.half_axis * along(offset, across) - offset, other.half_axis);
        [along(offset + other.half_axis * others, self.half_axis), others]
    }
}

impl Mover {
    /// Begins a move of a sphere or a capsule, which leaves any overlap and slides its middle towards `goal`.
    pub fn slide_capsule(&mut self, scene: &mut dyn Obstacles, capsule: DCapsule, goal: DVec3) {
        self.start(capsule.middle);
        self.set_ball(capsule.radius);
        if capsule.half_axis == DVec3::ZERO {
            self.lift_to_front(scene, goal);
            self.slide_prepared(scene, goal);
        } else {
            self.slide(&mut Extruded { plain: scene, half_axis: capsule.half_axis }, goal);
        }
    }

    /// Whether a capsule can grow into a larger one without going further into anything.
    pub fn has_room(&mut self, scene: &mut dyn Obstacles, smaller: DCapsule, larger: DCapsule) -> bool {
        let mut fits = true;
        self.for_each_overlap(scene, larger, |obstacle, contact| {
            let old_gap =
                obstacle.extruded(smaller.half_axis).separation(smaller.middle, 0.0).distance - smaller.radius;
            fits &= contact.gap >= old_gap.min(0.0) - contact.tolerance.graze;
        });
        fits
    }

    /// Visits each obstacle that a capsule overlaps, with its contact.
    pub fn for_each_overlap(
        &mut self,
        scene: &mut dyn Obstacles,
        capsule: DCapsule,
        mut visit: impl FnMut(&Obstacle, ContactPlane),
    ) {
        self.start(capsule.middle);
        self.set_ball(capsule.radius);
        self.ensure_gathered(&mut Extruded { plain: scene, half_axis: capsule.half_axis }, DVec3::ZERO);
        for (index, obstacle) in (0..).zip(&self.nearby.obstacles) {
            let contact = ContactPlane::new(capsule.middle, (0, &Hitbox::ball(capsule.radius)), (index, obstacle));
            if contact.gap < 0.0 && obstacle.faces(obstacle.height_of(capsule.middle)) {
                visit(obstacle, contact);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_and_impacts_are_those_of_rows_of_spheres() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut point = |size: f64| (DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5) * size;
        let mut hits = 0;
        for round in 0..300 {
            let first = DCapsule { middle: point(6.0), half_axis: point(2.0), radius: 0.4 };
            let half_axis = [point(2.0), first.half_axis, DVec3::ZERO][round % 3];
            let second = DCapsule { middle: point(1.0), half_axis, radius: 0.6 };
            let row = |own: DCapsule| (-50..=50).map(move |at| own.middle + own.half_axis * f64::from(at) / 50.0);
            let distances = row(first).flat_map(|a| row(second).map(move |b| a.distance(b)));
            assert!((distances.fold(f64::MAX, f64::min) - 1.0 - first.gap(&second).width).abs() < 0.02);

            let step = point(3.0) - first.middle;
            let width_at = |time: f64| first.moved(step * time).gap(&second).width;
            let impact = first.impact(step, &second).map(|(time, _)| time);
            if width_at(0.0) > 0.0 {
                assert!((0..100).all(|at| width_at(impact.unwrap_or(1.0) * f64::from(at) / 100.0) > -1e-9));
                assert!(impact.is_none_or(|time| width_at(time) < 1e-3));
                hits += usize::from(impact.is_some());
            }
        }
        assert!(hits > 100, "{hits}");
    }
}
