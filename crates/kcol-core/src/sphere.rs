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
    /// The largest coordinate or radius. It keeps the square of any distance finite.
    pub const LIMIT: f32 = 1e18;

    /// A sphere of `radius` around `center`.
    #[inline]
    pub fn new(center: impl Into<[f32; 3]>, radius: f32) -> Self {
        Self { center: center.into(), radius }
    }

    /// Whether the radius is not negative and every number is within [`Self::LIMIT`]. Any other sphere, such as one
    /// with a NaN, touches nothing.
    #[inline]
    pub fn is_valid(&self) -> bool {
        // As bits, infinity, NaN and a negative radius are all very large. Adding zero turns -0 into 0.
        let [x, y, z] = self.center.map(|axis| axis.abs().to_bits());
        x.max(y).max(z).max((self.radius + 0.0).to_bits()) <= Self::LIMIT.to_bits()
    }
}
