//! Where an object is, in `f64`, so that carrying a body on it for hours adds up no error.

use glam::{DMat3, DQuat};
use kcol_core::{Aabb, DVec3, Sphere, Vec3};
use kcol_mover::{DCapsule, Region};

/// An object with a smaller scale vanishes. Lengths in its frame would be too long to square.
const MIN_SCALE: f32 = 1.0 / Sphere::LIMIT;

/// A position, a unit rotation and a uniform scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// Where the origin of its frame is.
    pub position: DVec3,
    /// How that frame is turned.
    pub rotation: DQuat,
    /// How long a unit of that frame is.
    pub scale: f64,
}

impl Placement {
    /// Whether anything can touch an object that is placed so.
    pub fn is_valid(&self) -> bool {
        self.position.is_finite() && self.scale.is_finite() && self.scale >= MIN_SCALE.into()
    }

    /// A point of the world, in the object's frame.
    #[inline]
    pub fn to_local(self, point: DVec3) -> DVec3 {
        self.rotation.conjugate() * (point - self.position) / self.scale
    }

    /// A point of the object's frame, in the world.
    #[inline]
    pub fn to_world(self, point: DVec3) -> DVec3 {
        self.rotation * (point * self.scale) + self.position
    }

    pub(crate) fn capsule_to_local(self, DCapsule { middle, half_axis, radius }: DCapsule) -> DCapsule {
        let half_axis = self.rotation.conjugate() * half_axis / self.scale;
        DCapsule { middle: self.to_local(middle), half_axis, radius: radius / self.scale }
    }

    /// A region of local space that holds `region` of world space.
    pub(crate) fn region_to_local(self, region: &Region) -> Region {
        let bounds = self.bounds_to_local(region.bounds);
        Region { bounds, center: self.to_local(region.center), radius: region.radius / self.scale }
    }

    fn bounds_to_local(self, bounds: Aabb) -> Aabb {
        let [min, max] = [bounds.min, bounds.max].map(|corner| corner.as_dvec3());
        let center = self.to_local(0.5 * (min + max));
        // The mover rounded the box to the nearest `f32`.
        let rounding = f64::from(f32::EPSILON) * min.abs().max(max.abs());
        let half = DMat3::from_quat(self.rotation.conjugate()).abs() * (0.5 * (max - min) + rounding) / self.scale;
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
