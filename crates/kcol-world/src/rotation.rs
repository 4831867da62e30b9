//! Rotations, in `f64` and with one in each lane.

use glam::DQuat;
use kcol_narrow::{Real, V3};

/// The unit quaternion of one of any length. One that is zero or not finite gives the identity.
pub(crate) fn unit_rotation(quaternion: [f32; 4]) -> DQuat {
    let wide = DQuat::from_array(quaternion.map(f64::from));
    if wide.length_squared().is_normal() { wide.normalize() } else { DQuat::IDENTITY }
}

/// A bound on how fast a point at a distance of 1 moves as one rotation is blended into another.
pub(crate) fn turn_between(from: DQuat, to: DQuat) -> f64 {
    // A blend is fastest at its middle, where it turns at four times the tangent of a quarter of the angle.
    let cosine = from.dot(to).abs().min(1.0);
    if from == to { 0.0 } else { 4.0 * ((1.0 - cosine) / (1.0 + cosine)).sqrt() }
}

/// A rotation matrix, as the images of the three axes.
#[derive(Clone, Copy)]
pub(crate) struct Rotation<R>([V3<R>; 3]);

impl<R: Real> Rotation<R> {
    /// The rotation of a quaternion that [`is_usable`].
    #[inline(always)]
    pub fn new(quaternion @ [x, y, z, w]: [R; 4]) -> Self {
        let one = x.splat_like(1.0);
        let scale = x.splat_like(2.0) / dot(quaternion, quaternion);
        let [sx, sy, sz] = [x * scale, y * scale, z * scale];
        Self([
            V3 { x: one - (y * sy + z * sz), y: x * sy + w * sz, z: x * sz - w * sy },
            V3 { x: x * sy - w * sz, y: one - (x * sx + z * sz), z: y * sz + w * sx },
            V3 { x: x * sz + w * sy, y: y * sz - w * sx, z: one - (x * sx + y * sy) },
        ])
    }

    #[inline(always)]
    pub fn apply(&self, vector: V3<R>) -> V3<R> {
        self.0[0] * vector.x + self.0[1] * vector.y + self.0[2] * vector.z
    }

    #[inline(always)]
    pub fn undo(&self, vector: V3<R>) -> V3<R> {
        V3 { x: self.0[0].dot(vector), y: self.0[1].dot(vector), z: self.0[2].dot(vector) }
    }

    /// The axes of another rotation, as seen from this rotation's frame.
    #[inline(always)]
    pub fn undo_all(&self, Self([x, y, z]): &Self) -> [V3<R>; 3] {
        [self.undo(*x), self.undo(*y), self.undo(*z)]
    }
}

/// Whether a quaternion is neither zero nor so far from unit that `f32` could not square its length twice.
#[inline(always)]
pub(crate) fn is_usable<R: Real>(quaternion: [R; 4]) -> R::Flag {
    let length_sq = dot(quaternion, quaternion);
    length_sq.splat_like(1e-6).le(length_sq) & length_sq.le(length_sq.splat_like(1e6))
}

/// A bound on the chord that a point at a distance of 1 moves along, from one quaternion's rotation to another's. It is
/// NaN unless both are usable.
#[inline(always)]
pub(crate) fn chord_between<R: Real>(from: [R; 4], to: [R; 4]) -> R {
    let cosine_sq = dot(from, to) * dot(from, to) / (dot(from, from) * dot(to, to));
    let sine = (cosine_sq.splat_like(1.0 + 8.0 * f32::EPSILON) - cosine_sq).abs().sqrt();
    R::select(is_usable(from) & is_usable(to), sine + sine, sine.splat_like(f32::NAN))
}

#[inline(always)]
fn dot<R: Real>(a: [R; 4], b: [R; 4]) -> R {
    (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])
}
