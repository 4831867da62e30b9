//! The vector nearest to a wanted one that lies in several half-spaces.

use kcol_core::DVec3;

use crate::order::greater;

/// A shortfall below this fraction of the lengths involved is rounding.
const ROUNDING: f64 = 1e-10;

/// Unit normals are parallel if the square of the sine between them is below this.
const PARALLEL: f64 = 1e-22;

/// The vectors that go at least `min` along a unit normal.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HalfSpace {
    pub normal: DVec3,
    pub min: f64,
}

impl HalfSpace {
    #[inline]
    fn shortfall(&self, vector: DVec3) -> f64 {
        self.min - self.normal.dot(vector)
    }
}

/// The vector nearest to `wanted` that is in all of `spaces`, if there is one.
///
/// This is Seidel's incremental method. If the answer for the first few is outside the next half-space, then the
/// answer with that one lies on its boundary, which leaves the same problem in one dimension fewer.
#[inline(always)]
pub(crate) fn nearest_within(spaces: &[HalfSpace], wanted: DVec3) -> Option<DVec3> {
    let longest_axis = greater(wanted.x.abs(), greater(wanted.y.abs(), wanted.z.abs()));
    let rounding = ROUNDING * spaces.iter().fold(longest_axis, |scale, space| greater(space.min.abs(), scale));
    let mut nearest = wanted;
    for (i, first) in spaces.iter().enumerate() {
        if first.shortfall(nearest) > rounding {
            nearest = wanted + first.normal * first.shortfall(wanted);
            if spaces[..i].iter().any(|earlier| earlier.shortfall(nearest) > rounding) {
                nearest = nearest_in_plane(&spaces[..i], first.normal, nearest, rounding)?;
            }
        }
    }
    Some(nearest)
}

/// As [`nearest_within`], among the vectors in the plane through `wanted` that has the given `normal`.
#[inline(never)]
fn nearest_in_plane(spaces: &[HalfSpace], normal: DVec3, wanted: DVec3, rounding: f64) -> Option<DVec3> {
    let excludes = |space: &HalfSpace, vector: DVec3| space.shortfall(vector) > rounding;
    let mut nearest = wanted;
    for (j, second) in spaces.iter().enumerate() {
        if !excludes(second, nearest) {
            continue;
        }
        let crease = normal.cross(second.normal);
        let sine_sq = crease.length_squared();
        if sine_sq < PARALLEL {
            return None;
        }
        nearest = wanted + crease.cross(normal) * (second.shortfall(wanted) / sine_sq);
        for (k, third) in spaces[..j].iter().enumerate() {
            if !excludes(third, nearest) {
                continue;
            }
            let rate = third.normal.dot(crease);
            if rate * rate < PARALLEL * sine_sq {
                return None;
            }
            nearest += crease * (third.shortfall(nearest) / rate);
            if spaces[..k].iter().any(|space| excludes(space, nearest)) {
                return None;
            }
        }
    }
    Some(nearest)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    /// Dykstra's alternating projections, which converge on the nearest vector if there is one.
    fn reference(spaces: &[HalfSpace], wanted: DVec3) -> DVec3 {
        let mut pushes = vec![0.0; spaces.len()];
        let mut vector = wanted;
        for _ in 0..3000 {
            for (space, push) in spaces.iter().zip(&mut pushes) {
                let change = space.shortfall(vector).max(-*push);
                *push += change;
                vector += space.normal * change;
            }
        }
        vector
    }

    #[test]
    fn it_finds_what_alternating_projections_find() {
        let mut rng = Rng::with_seed(3);
        let mut counts = [0; 2];
        for _ in 0..500 {
            let count = rng.usize(1..8);
            let mut random = || DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5;
            let spaces =
                Vec::from_iter((0..count).map(|_| HalfSpace { normal: random().normalize(), min: random().x }));
            let wanted = random();
            let slow = reference(&spaces, wanted);
            let is_within = |vector: DVec3| spaces.iter().all(|space| space.shortfall(vector) < 1e-9);
            match nearest_within(&spaces, wanted) {
                Some(fast) => assert!(is_within(fast) && (!is_within(slow) || fast.distance(slow) < 1e-6)),
                None => assert!(!is_within(slow)),
            }
            counts[usize::from(is_within(slow))] += 1;
        }
        assert!(counts[0] > 20 && counts[1] > 200, "{counts:?}");
    }
}
