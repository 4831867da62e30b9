use bytemuck::{Pod, Zeroable};

/// A sphere, laid out as the four floats x, y, z and radius. A point is a sphere of radius 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sphere {
    /// The centre.
    pub center: [f32; 3],
    /// The radius.
    pub radius: f32,
}

impl Sphere {
    /// A sphere of `radius` around `center`.
    #[inline]
    pub fn new(center: impl Into<[f32; 3]>, radius: f32) -> Self {
        Self { center: center.into(), radius }
    }

    /// Whether every number is finite and the radius is not negative. Any other sphere touches nothing.
    #[inline]
    pub fn is_valid(&self) -> bool {
        self.center.iter().all(|axis| axis.is_finite()) && (0.0..f32::INFINITY).contains(&self.radius)
    }
}
