//! The guess: a move ends on one face, or on none. A wrong guess only costs time.

use kcol_narrow::{Real, V3};

use super::lanes::{Body, Triangle, outermost};

/// A second face is used only if the cosine between it and the first is above this, which is 25 degrees.
pub const GENTLE: f32 = 0.9;

/// The path bends where it meets a face. A straight move may cut that corner by this many radii.
const MAX_CORNER: f32 = 1.0 / 16.0;

/// A straight move from `push` to `end`, both measured from the start.
pub struct Guess<R: Real> {
    /// What takes the body out of a face that it has turned into.
    pub push: V3<R>,
    pub end: V3<R>,
    /// The unit normal of the face that holds it at the end, or zero.
    pub normal: V3<R>,
    /// The number of that face and of the first that was hit, or -1.
    pub holder: R,
    pub first: R,
    /// Whether it has slid from the first face onto another.
    pub has_second: R::Flag,
    /// Whether the real path is so nearly straight that this can stand for it.
    pub is_straight: R::Flag,
}

/// The best face so far by some measure.
#[derive(Clone, Copy)]
struct Choice<R> {
    rank: R,
    number: R,
    normal: V3<R>,
    /// How far the foot in question is from it at the start, and how far it moves along its normal.
    gap: R,
    advance: R,
}

impl<R: Real> Choice<R> {
    #[inline(always)]
    fn none(like: R) -> Self {
        let zero = like.splat_like(0.0);
        let normal = V3 { x: zero, y: zero, z: zero };
        Self { rank: like.splat_like(f32::INFINITY), number: like.splat_like(-1.0), normal, gap: zero, advance: zero }
    }

    #[inline(always)]
    fn keep_least(&mut self, other: Self) {
        let is_less = other.rank.lt(self.rank);
        self.rank = R::select(is_less, other.rank, self.rank);
        self.number = R::select(is_less, other.number, self.number);
        self.normal = V3::select(is_less, other.normal, self.normal);
        self.gap = R::select(is_less, other.gap, self.gap);
        self.advance = R::select(is_less, other.advance, self.advance);
    }

    /// A file's normals are not quite unit, and projecting on one that is long would add speed.
    #[inline(always)]
    fn unit_normal(&self) -> V3<R> {
        self.normal * (self.gap.splat_like(1.0) / self.normal.length().max(self.gap.splat_like(0.5)))
    }
}

/// Projects the step on the first face that a foot hits. If that leaves a foot in the face under its goal, and the two
/// faces are nearly level with each other, it uses that face instead.
#[inline(always)]
pub fn guess<R: Real>(body: &Body<'_, R>, triangles: &[Triangle<R>], feet: &[[R; 4]]) -> Guess<R> {
    let (first, last) = choose_faces(body, triangles, feet);
    let zero = body.radius.splat_like(0.0);
    let contact = body.tolerance * zero.splat_like(1.0 / 8.0);
    // An overlap within the rounding of a position is left as it is, so that a body at rest does not tremble.
    let least_rise = -R::select(first.gap.lt(-contact), first.gap, first.gap.max(zero));
    let first_normal = first.unit_normal();
    let push = first_normal * least_rise.max(zero);
    let end = project(body.step, first_normal, least_rise + first.advance);

    let last_normal = last.unit_normal();
    let last_rise = last.advance - last.gap;
    let sinks = (contact + contact * zero.splat_like(0.5)).lt(last_rise - last_normal.dot(end));
    // A face that the start is behind would lift the body for nothing, and so add energy.
    let starts_in_front = (-body.tolerance * zero.splat_like(0.5)).le(last.gap + last_normal.dot(push));
    let is_gentle = first.number.lt(zero) | zero.splat_like(GENTLE).lt(first_normal.dot(last_normal));
    let has_second = sinks & starts_in_front & is_gentle;

    // The real path bends where it meets each face. A cross product with the move gives that corner's distance from it.
    let one = zero.splat_like(1.0);
    let landing = body.step * first.rank.max(zero).min(one);
    let crease = end * R::select(has_second & last_rise.lt(zero), last_rise / last_normal.dot(end), zero);
    let end = V3::select(has_second, project(body.step, last_normal, last_rise), end);
    let areas = [landing.cross(end), crease.cross(end)];
    let max_corner = body.radius * zero.splat_like(MAX_CORNER);
    Guess {
        push,
        end,
        is_straight: areas[0].dot(areas[0]).max(areas[1].dot(areas[1])).le(max_corner * max_corner * end.dot(end)),
        normal: V3::select(has_second, last_normal, first_normal),
        holder: R::select(has_second, last.number, first.number),
        first: first.number,
        has_second,
    }
}

/// The first face that the step takes a foot into, and the one that it would end deepest in.
#[inline(always)]
fn choose_faces<R: Real>(body: &Body<'_, R>, triangles: &[Triangle<R>], feet: &[[R; 4]]) -> (Choice<R>, Choice<R>) {
    let zero = body.radius.splat_like(0.0);
    let infinity = zero.splat_like(f32::INFINITY);
    let mut first = Choice::none(zero);
    let mut last = first;
    let mut number = zero;
    for (Triangle { planes, shift, snap }, feet) in triangles.iter().zip(feet.chunks_exact(body.feet.len())) {
        let rates = planes.dot(body.step - *shift);
        let descent = -rates[0];
        let time_per_gap = zero.splat_like(1.0) / descent.max(zero.splat_like(f32::MIN_POSITIVE));
        let widest_gap = R::select(zero.lt(descent), descent, -body.tolerance * zero.splat_like(0.5));
        let [mut at_hit, mut at_goal] = [infinity; 2];
        for (distances, foot) in feet.iter().zip(body.feet) {
            let gap = distances[0] - foot.radius;
            let is_met = gap.lt(widest_gap) & zero.le(distances[0]);
            let time = gap.max(zero) * time_per_gap;
            let is_over_at_hit = outermost(distances, &[rates[0], rates[1] * time, rates[2] * time, rates[3] * time]);
            at_hit = at_hit.min(R::select(is_met & is_over_at_hit.le(*snap), gap, infinity));
            at_goal = at_goal.min(R::select(is_met & outermost(distances, &rates).le(*snap), gap, infinity));
        }
        let (normal, advance) = (planes.normal, planes.normal.dot(*shift));
        let rank = R::select(at_hit.le(zero), at_hit, at_hit * time_per_gap);
        first.keep_least(Choice { rank, number, normal, gap: at_hit, advance });
        last.keep_least(Choice { rank: at_goal - descent, number, normal, gap: at_goal, advance });
        number = number + zero.splat_like(1.0);
    }
    (first, last)
}

/// The vector nearest to `step` that goes at least `least_rise` along `normal`. On a level floor it is exact.
#[inline(always)]
fn project<R: Real>(step: V3<R>, normal: V3<R>, least_rise: R) -> V3<R> {
    let rise = normal.dot(step);
    V3::select(rise.lt(least_rise), step - normal * rise + normal * least_rise, step)
}
