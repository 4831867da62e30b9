//! Points and spheres.

use kcol::Sphere;

/// A point or a direction.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct KcolVec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// A sphere. One with a negative radius, or with a number that is NaN or beyond 1e18, touches nothing.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct KcolSphere {
    pub center: KcolVec3,
    pub radius: f32,
}

impl From<[f32; 3]> for KcolVec3 {
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<KcolVec3> for [f32; 3] {
    fn from(KcolVec3 { x, y, z }: KcolVec3) -> Self {
        [x, y, z]
    }
}

impl From<KcolSphere> for Sphere {
    fn from(sphere: KcolSphere) -> Self {
        Self::new(sphere.center, sphere.radius)
    }
}
