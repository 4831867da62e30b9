//! The proof that a straight move is clear.
//!
//! A triangle lies within its plane, and within the half of that plane which each edge bounds. So a sphere that stays
//! clear of either stays clear of the triangle.

use kcol_narrow::Real;
use kcol_narrow::planes::Planes;

use super::guess::Guess;
use super::lanes::{Body, Triangle, outermost};

/// What has been shown about a move and one triangle.
pub struct Verdict<R: Real> {
    pub is_clear: R::Flag,
    /// The feet that end on its face, as a sum of powers of two.
    pub feet_on: R,
    /// Whether some foot ends on its plane.
    pub is_flush: R::Flag,
    /// How far the body can then be pushed along or away from the face that holds it, and still be clear of this one.
    pub room: R,
}

/// The move as seen from a triangle, from the end that is deeper in its plane to the other.
struct Ascent<R> {
    /// How much further outside each plane than the start the deeper end is, and how much that grows on the way.
    offsets: [R; 4],
    rates: [R; 4],
}

#[inline(always)]
pub fn prove<R: Real>(body: &Body<'_, R>, guess: &Guess<R>, triangle: &Triangle<R>, feet: &[[R; 4]]) -> Verdict<R> {
    let Triangle { planes, shift, snap } = triangle;
    let zero = body.radius.splat_like(0.0);
    let ends = planes.dot(guess.end - *shift);
    let ascent = Ascent::new(planes.dot(guess.push), ends);
    // A push that does not go into the holding face nears this plane by at most this sine of its length.
    let across = planes.normal - guess.normal * planes.normal.dot(guess.normal).max(zero);
    let per_sine = zero.splat_like(1.0) / (across.dot(across) + zero.splat_like(1e-6)).sqrt();

    let mut verdict =
        Verdict { is_clear: !zero.all_false(), feet_on: zero, is_flush: zero.all_false(), room: body.leeway };
    for (distances, foot) in feet.iter().zip(body.feet) {
        let least = foot.radius - body.tolerance;
        let above = distances[0] + ends[0];
        let outside = outermost(distances, &ends);
        let beside = outside.max(zero);
        let is_flush = (above - foot.radius).abs().le(body.tolerance * zero.splat_like(0.75));
        let room = ((above - least) * per_sine).max((above * above + beside * beside).sqrt() - least);
        verdict.is_clear = verdict.is_clear & ascent.clears(distances, least);
        verdict.feet_on = verdict.feet_on + R::select(is_flush & outside.le(*snap), foot.bit, zero);
        verdict.is_flush = verdict.is_flush | is_flush;
        verdict.room = verdict.room.min(room);
    }
    if body.has_clusters() {
        let (is_clear, room) = prove_clusters(body, planes, &ascent, &ends, per_sine);
        verdict.is_clear = verdict.is_clear & is_clear;
        verdict.room = verdict.room.min(room);
    }
    verdict
}

impl<R: Real> Ascent<R> {
    #[inline(always)]
    fn new(from: [R; 4], to: [R; 4]) -> Self {
        let descends = to[0].lt(from[0]);
        let offsets = kcol_core::each_of_four!(plane => R::select(descends, to[plane], from[plane]));
        let rates = kcol_core::each_of_four!(plane => R::select(descends, from[plane], to[plane]) - offsets[plane]);
        Self { offsets, rates }
    }

    /// Whether a centre that starts `distances` outside the planes stays behind the face, or `least` from the triangle.
    #[inline(always)]
    fn clears(&self, distances: &[R; 4], least: R) -> R::Flag {
        let Self { offsets, rates } = self;
        let zero = least.splat_like(0.0);
        let [height, first, second, third] = kcol_core::each_of_four!(plane => distances[plane] + offsets[plane]);
        let top = height + rates[0];
        // The edge to try is the one that the deeper end is furthest outside.
        let beside = first.max(second).max(third);
        let slope = R::select(first.max(second).lt(third), rates[3], R::select(first.lt(second), rates[2], rates[1]));
        let speed_sq = rates[0] * rates[0] + slope * slope + zero.splat_like(f32::MIN_POSITIVE);
        let time = (-(height * rates[0] + beside * slope) / speed_sq).max(zero).min(zero.splat_like(1.0));
        let nearest = [height + time * rates[0], beside + time * slope];
        let clears_edge = (least * least).le(nearest[0] * nearest[0] + nearest[1] * nearest[1]);
        // A centre that clears the edge can come over the face only well in front of it, and goes on rising.
        let stays_off_face = zero.le(beside) & (zero.le(beside + slope) | (zero.le(height) & least.le(top)));
        least.le(height) | top.lt(zero) | (clears_edge & stays_off_face)
    }
}

/// Whether the hitboxes that are not feet stay off the triangle, and how much room they have at the end.
#[inline(always)]
fn prove_clusters<R: Real>(
    body: &Body<'_, R>,
    planes: &Planes<R>,
    Ascent { offsets, rates }: &Ascent<R>,
    ends: &[R; 4],
    per_sine: R,
) -> (R::Flag, R) {
    let zero = body.radius.splat_like(0.0);
    let height = planes.distances[0];
    let clearance = height + body.lowest_cluster(planes.normal);
    let gap = clearance + offsets[0];
    let mut is_clear = zero.le(gap);
    let mut room = (clearance + ends[0]) * per_sine;
    if !R::any(!is_clear) {
        return (is_clear, room);
    }
    // They may instead stay beyond one edge for as long as any of them reaches the plane.
    let needs_edge = !is_clear;
    let time = (-gap / rates[0].max(zero.splat_like(f32::MIN_POSITIVE))).min(zero.splat_like(1.0));
    let edge_normals = planes.edge_normals();
    for (edge, normal) in (1..4).zip(edge_normals) {
        let beside = planes.distances[edge] + body.lowest_cluster(normal);
        let deepest = beside + offsets[edge];
        is_clear = is_clear | zero.le(deepest.min(deepest + rates[edge] * time));
        room = R::select(needs_edge, room.max(beside + ends[edge]), room);
    }
    if !R::any(!is_clear) {
        return (is_clear, room);
    }
    // Or their centres stay behind the face, as they do on a floor that has two sides.
    let needs_more = !is_clear;
    let top = height + body.highest_center(planes.normal);
    is_clear = is_clear | (top + offsets[0] + rates[0]).lt(zero);
    let mut more_room = -(top + ends[0]);
    // Or, on a crest, they stay over a plane through an edge that is tilted as the body is. Any blend of the face's plane
    // and an edge's has the triangle behind it.
    let up = body.up();
    let of_face = up.dot(planes.normal).max(zero);
    for (edge, normal) in (1..4).zip(edge_normals) {
        let of_edge = up.dot(normal).max(zero);
        let rows = [&planes.distances, offsets, rates, ends];
        let [distance, offset, rate, end] =
            kcol_core::each_of_four!(row => rows[row][0] * of_face + rows[row][edge] * of_edge);
        let above = distance + body.lowest_cluster(planes.normal * of_face + normal * of_edge);
        is_clear = is_clear | zero.le(above + offset + rate.min(zero));
        more_room = more_room.max(above + end);
    }
    (is_clear, R::select(needs_more, room.max(more_room), room))
}
