//! Where an object is, in `f64`, so that carrying a body on it for hours adds up no error.

use glam::{DMat3, DQuat};
use kcol_core::{Aabb, DVec3, Sphere, Vec3};
use kcol_mover::Region;

/// An object with a smaller scale vanishes. Lengths in its frame would be too long to square.
const MIN_SCALE: f32 = 1.0 / Sphere::LIMIT;

/// A position, a unit rotation, and a scale along each of the object's own axes. A negative scale mirrors it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// Where the origin of its frame is.
    pub position: DVec3,
    /// How that frame is turned.
    pub rotation: DQuat,
    /// How long a unit of each axis is.
    pub scale: DVec3,
}

impl Placement {
    /// Whether anything can touch an object that is placed so.
    #[inline]
    pub fn is_valid(&self) -> bool {
        self.position.is_finite() && self.scale.is_finite() && self.least_scale() >= MIN_SCALE.into()
    }

    /// The least that it multiplies any length by.
    #[inline]
    pub fn least_scale(&self) -> f64 {
        self.scale.abs().min_element()
    }

    /// The most that it multiplies any length by.
    #[inline]
    pub fn greatest_scale(&self) -> f64 {
        self.scale.abs().max_element()
    }

    /// Its scale and its rotation.
    #[inline]
    pub fn matrix(&self) -> DMat3 {
        DMat3::from_quat(self.rotation).mul_diagonal_scale(self.scale)
    }

    /// A point of the world, in the object's frame.
    #[inline]
    pub fn to_local(self, point: DVec3) -> DVec3 {
        self.vector_to_local(point - self.position)
    }

    /// A point of the object's frame, in the world.
    #[inline]
    pub fn to_world(self, point: DVec3) -> DVec3 {
        self.rotation * (point * self.scale) + self.position
    }

    #[inline]
    pub(crate) fn vector_to_local(self, vector: DVec3) -> DVec3 {
        self.rotation.conjugate() * vector / self.scale
    }

    pub(crate) fn normal_to_world(self, normal: DVec3) -> DVec3 {
        (self.rotation * (normal / self.scale)).normalize_or_zero()
    }

    /// A box in the world around a box in the object's frame, or an empty one if that is not finite.
    #[inline]
    pub fn bounds_to_world(self, [min, max]: [DVec3; 2]) -> Aabb {
        let matrix = self.matrix();
        let (center, half) = (matrix * (0.5 * (min + max)) + self.position, matrix.abs() * (0.5 * (max - min)));
        // A margin for rounding in the transform. Without it a ray could miss a flat mesh's box.
        let half = half + 1e-5 * (center.abs() + half + self.position.abs()).max_element();
        let [min, max] = [center - half, center + half].map(|corner| corner.as_vec3());
        if min.is_finite() && max.is_finite() { Aabb { min, max } } else { Aabb::EMPTY }
    }

    /// A region of local space that holds `region` of world space.
    pub(crate) fn region_to_local(self, region: &Region) -> Region {
        let bounds = self.bounds_to_local(region.bounds);
        let (center, half_axis) = (self.to_local(region.center), self.vector_to_local(region.half_axis));
        Region { bounds, center, half_axis, radius: region.radius / self.least_scale() }
    }

    /// A box in the object's frame around a box in the world.
    pub fn bounds_to_local(self, bounds: Aabb) -> Aabb {
        let [min, max] = [bounds.min, bounds.max].map(|corner| corner.as_dvec3());
        let center = self.to_local(0.5 * (min + max));
        // The mover rounded the box to the nearest `f32`.
        let rounding = f64::from(f32::EPSILON) * min.abs().max(max.abs());
        let half =
            DMat3::from_quat(self.rotation.conjugate()).abs() * (0.5 * (max - min) + rounding) / self.scale.abs();
        // Seen from a tiny object, the box can be too large for an `f32`.
        let [min, max] = [center - half, center + half].map(|corner| corner.as_vec3().clamp(Vec3::MIN, Vec3::MAX));
        Aabb { min, max }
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
