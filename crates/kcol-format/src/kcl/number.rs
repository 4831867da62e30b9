//! The ways that a KCL stores a number.

use kcol_core::Vec3;

use crate::bytes::Bytes;

/// How a dialect stores one kind of number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    /// An `f32`.
    Float,
    /// An `i32`, in which this value stands for 1.
    Fixed32(u32),
    /// An `i16`, in which this value stands for 1.
    Fixed16(u32),
}

impl Number {
    /// Its size in bytes.
    pub const fn size(self) -> usize {
        match self {
            Self::Float | Self::Fixed32(_) => 4,
            Self::Fixed16(_) => 2,
        }
    }

    /// The gap between one fixed-point value and the next, or 0 for a float.
    pub fn step(self) -> f32 {
        match self {
            Self::Float => 0.0,
            Self::Fixed32(one) | Self::Fixed16(one) => 1.0 / one as f32,
        }
    }

    /// The exclusive limit on a value's magnitude.
    pub fn limit(self) -> f32 {
        match self {
            Self::Float => f32::INFINITY,
            Self::Fixed32(_) => -(i32::MIN as f32) * self.step(),
            Self::Fixed16(_) => -f32::from(i16::MIN) * self.step(),
        }
    }

    /// `value` as it would be read back, or `None` if it does not fit.
    pub fn round(self, value: f32) -> Option<f32> {
        self.encode(value).map(|bits| self.decode(bits))
    }

    /// `vector` as it would be read back, or `None` if it does not fit.
    pub fn round_vector(self, vector: Vec3) -> Option<Vec3> {
        Some(Vec3::new(self.round(vector.x)?, self.round(vector.y)?, self.round(vector.z)?))
    }

    /// The bits that stand for `value`, in the low [`Self::size`] bytes.
    pub(super) fn encode(self, value: f32) -> Option<u32> {
        if self == Self::Float {
            return Some(value.to_bits());
        }
        // The step is a power of two, so only `round` loses anything.
        let steps = (value / self.step()).round();
        let limit = self.limit() / self.step();
        (-limit..limit).contains(&steps).then_some(steps as i32 as u32)
    }

    #[inline]
    pub(crate) fn read(self, bytes: Bytes<'_>, at: usize) -> Option<f32> {
        let bits = if self.size() == 2 { bytes.u16(at)?.into() } else { bytes.u32(at)? };
        Some(self.decode(bits))
    }

    #[inline]
    pub(crate) fn read_vector(self, bytes: Bytes<'_>, at: usize) -> Option<Vec3> {
        let axis = |axis: usize| self.read(bytes, at + axis * self.size());
        Some(Vec3::new(axis(0)?, axis(1)?, axis(2)?))
    }

    #[inline]
    fn decode(self, bits: u32) -> f32 {
        match self {
            Self::Float => f32::from_bits(bits),
            Self::Fixed32(_) => bits as i32 as f32 * self.step(),
            Self::Fixed16(_) => f32::from(bits as i16) * self.step(),
        }
    }
}
