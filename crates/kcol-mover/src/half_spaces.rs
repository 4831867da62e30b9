//! The vector nearest to a wanted one that lies in several half-spaces.

use arrayvec::ArrayVec;
use kcol_core::{DVec3, scratch};

use crate::order::greater;

/// A shortfall below this fraction of the lengths involved is rounding.
const ROUNDING: f64 = 1e-10;

/// Unit normals are parallel if the square of the sine between them is below this.
const PARALLEL: f64 = 1e-22;

/// How often the search for the least overlap halves its interval.
const BISECTIONS: usize = 14;

/// [`least_push`] goes at most this many times the greatest depth, which is enough for a corner of 4 degrees.
const MAX_PUSH_DEPTHS: f64 = 32.0;

/// More half-spaces than this are taken the worst first. So many seldom bound one answer.
const MAX_IN_ORDER: usize = 32;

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
#[inline(always)]
pub(crate) fn nearest_within(spaces: &[HalfSpace], wanted: DVec3) -> Option<DVec3> {
    let longest_axis = greater(wanted.x.abs(), greater(wanted.y.abs(), wanted.z.abs()));
    let rounding = ROUNDING * spaces.iter().fold(longest_axis, |scale, space| greater(space.min.abs(), scale));
    if spaces.len() > MAX_IN_ORDER { worst_first(spaces, wanted, rounding) } else { in_order(spaces, wanted, rounding) }
}

/// An active-set method. In their own order, the sides of a pipe would each move the answer a little.
#[inline(never)]
fn worst_first(spaces: &[HalfSpace], wanted: DVec3, rounding: f64) -> Option<DVec3> {
    let mut active = ArrayVec::<_, MAX_IN_ORDER>::new();
    let mut nearest = wanted;
    while !active.is_full() {
        let shortfalls = spaces.iter().map(|space| (space.shortfall(nearest), space));
        let (shortfall, &worst) = shortfalls.reduce(|worst, next| if next.0 > worst.0 { next } else { worst })?;
        if shortfall <= rounding {
            return Some(nearest);
        }
        active.push(worst);
        nearest = in_order(&active, wanted, rounding)?;
    }
    in_order(spaces, wanted, rounding)
}

/// Seidel's incremental method. If the answer for the first few is outside the next half-space, then the answer with that
/// one lies on its boundary, which leaves the same problem in one dimension fewer.
#[inline(always)]
fn in_order(spaces: &[HalfSpace], wanted: DVec3, rounding: f64) -> Option<DVec3> {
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

/// What bounds the search for a push.
pub(crate) struct PushLimits {
    /// The longest push. Planes that are nearly opposite open up only far away, which is no way out.
    pub length: f64,
    /// An overlap that is sure to leave room.
    pub overlap: f64,
    /// What is added to the least overlap, which may need a long push sideways for next to no gain.
    pub slack: f64,
}

/// The shortest push within `spaces` that leaves some planes, each given by its normal and the depth behind it. If there
/// is no room, they all keep the least overlap that there is room for. The planes are added to `spaces`.
pub(crate) fn push_within(
    spaces: &mut Vec<HalfSpace>,
    planes: impl Iterator<Item = (DVec3, f64)> + Clone,
    limits: PushLimits,
) -> Option<DVec3> {
    let settled = spaces.len();
    let mut push_leaving = |overlap: f64| {
        spaces.truncate(settled);
        spaces.extend(planes.clone().map(|(normal, depth)| HalfSpace { normal, min: depth - overlap }));
        nearest_within(spaces, DVec3::ZERO).filter(|push| push.length() <= limits.length)
    };
    push_leaving(0.0).or_else(|| {
        let [mut too_little, mut enough] = [0.0, limits.overlap];
        for _ in 0..BISECTIONS {
            let middle = 0.5 * (too_little + enough);
            *(if push_leaving(middle).is_some() { &mut enough } else { &mut too_little }) = middle;
        }
        push_leaving(enough + limits.slack)
    })
}

/// The shortest push that leaves some planes, each given by its unit normal and the depth behind it. If there is no
/// room, it ends midway between them.
pub fn least_push(planes: impl Iterator<Item = (DVec3, f64)> + Clone) -> DVec3 {
    let Some((normal, deepest)) = planes.clone().max_by(|a, b| a.1.total_cmp(&b.1)) else { return DVec3::ZERO };
    // Most often, leaving the deepest leaves them all.
    if planes.clone().all(|(other, depth)| other == normal || other.dot(normal) * deepest >= depth) {
        return normal * deepest;
    }
    let spaces = &mut *scratch!(Vec<HalfSpace>);
    spaces.clear();
    let limits = PushLimits { length: MAX_PUSH_DEPTHS * deepest, overlap: deepest, slack: deepest / 2048.0 };
    push_within(spaces, planes, limits).unwrap_or_default()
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
    fn the_worst_first_gives_what_their_own_order_gives() {
        let mut rng = Rng::with_seed(4);
        let mut random = || DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5;
        let mut found = 0;
        for _ in 0..200 {
            let (inside, wanted) = (random(), random() * 9.0);
            let around = |normal: DVec3, room: f64| HalfSpace { normal, min: normal.dot(inside) - room };
            let spaces = Vec::from_iter((0..100).map(|_| around(random().normalize(), random().x + 0.47)));
            let [fast, slow] = [worst_first, in_order].map(|method| method(&spaces, wanted, ROUNDING));
            assert_eq!(fast.is_some(), slow.is_some());
            assert!(fast.zip(slow).is_none_or(|(fast, slow)| fast.distance(slow) < 1e-6));
            found += usize::from(fast.is_some());
        }
        assert!((20..195).contains(&found), "{found}");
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
