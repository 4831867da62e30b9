//! Where an object is, in `f64`, so that carrying a body on it for hours adds up no error.

use glam::{DMat3, DQuat};
use kcol_math::{Aabb, DVec3, Vec3};

/// A position, a unit rotation and a uniform scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    pub position: DVec3,
    pub rotation: DQuat,
    pub scale: f64,
}

impl Placement {
    pub fn is_valid(&self) -> bool {
        self.position.is_finite() && self.scale.is_finite() && self.scale > 0.0
    }

    pub fn to_local(self, point: DVec3) -> DVec3 {
        self.rotation.conjugate() * (point - self.position) / self.scale
    }

    pub fn to_world(self, point: DVec3) -> DVec3 {
        self.rotation * (point * self.scale) + self.position
    }

    /// A box in local space around the box `bounds` of world space.
    pub fn bounds_to_local(self, bounds: Aabb) -> Aabb {
        let [min, max] = [bounds.min, bounds.max].map(|corner| corner.as_dvec3());
        let center = self.to_local(0.5 * (min + max));
        // The mover rounded the box to the nearest `f32`.
        let rounding = f64::from(f32::EPSILON) * min.abs().max(max.abs());
        let half = DMat3::from_quat(self.rotation.conjugate()).abs() * (0.5 * (max - min) + rounding) / self.scale;
        Aabb { min: (center - half).as_vec3(), max: (center + half).as_vec3() }
    }

    /// The placement a fraction `t` of the way to `end`.
    pub fn towards(self, end: Self, t: f64) -> Self {
        if t == 1.0 {
            return end;
        }
        Self {
            position: self.position.lerp(end.position, t),
            rotation: self.rotation.lerp(end.rotation, t),
            scale: self.scale + (end.scale - self.scale) * t,
        }
    }
}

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

pub(crate) fn wide(point: impl Into<Vec3>) -> DVec3 {
    point.into().as_dvec3()
}
