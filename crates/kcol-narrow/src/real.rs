//! Arithmetic that reads the same, and rounds the same, for one number and for a vector of them.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};
use kcol_core::lanes::set_bits;

/// A float, or a vector of floats. Every operation is exactly rounded, so each lane gets the bits of the scalar.
pub trait Real:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    /// A boolean for each lane.
    type Flag: Copy + BitAnd<Output = Self::Flag> + BitOr<Output = Self::Flag> + Not<Output = Self::Flag>;

    /// `value` in every lane. `self` only proves that the processor has such vectors.
    fn splat_like(self, value: f32) -> Self;
    /// `self < other`, which is false for a NaN.
    fn lt(self, other: Self) -> Self::Flag;
    /// `self <= other`, which is false for a NaN.
    fn le(self, other: Self) -> Self::Flag;
    /// `yes` where the flag is set, and `no` elsewhere.
    fn select(flag: Self::Flag, yes: Self, no: Self) -> Self;
    /// `self * factor + term`, rounded once.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    /// The IEEE square root.
    fn sqrt(self) -> Self;
    /// The absolute value.
    fn abs(self) -> Self;
    /// The larger. Processors disagree about a NaN and about the sign of a zero, so neither may matter.
    fn max(self, other: Self) -> Self;
    /// The smaller, on the same terms.
    fn min(self, other: Self) -> Self;
    /// Applies `function` where the flag is set, a lane at a time.
    fn map_where(self, flag: Self::Flag, function: impl Fn(f32) -> f32) -> Self;
    /// Whether the flag is set in any lane.
    fn any(flag: Self::Flag) -> bool;
    /// The flag that is clear in every lane.
    fn all_false(self) -> Self::Flag;
}

macro_rules! scalar {
    ($float:ty) => {
        impl Real for $float {
            type Flag = bool;

            #[inline(always)]
            fn splat_like(self, value: f32) -> Self {
                value.into()
            }
            #[inline(always)]
            fn lt(self, other: Self) -> bool {
                self < other
            }
            #[inline(always)]
            fn le(self, other: Self) -> bool {
                self <= other
            }
            #[inline(always)]
            fn select(flag: bool, yes: Self, no: Self) -> Self {
                if flag { yes } else { no }
            }
            #[inline(always)]
            fn mul_add(self, factor: Self, term: Self) -> Self {
                <$float>::mul_add(self, factor, term)
            }
            #[inline(always)]
            fn sqrt(self) -> Self {
                <$float>::sqrt(self)
            }
            #[inline(always)]
            fn abs(self) -> Self {
                <$float>::abs(self)
            }
            #[inline(always)]
            fn max(self, other: Self) -> Self {
                if self > other { self } else { other }
            }
            #[inline(always)]
            fn min(self, other: Self) -> Self {
                if self < other { self } else { other }
            }
            #[inline(always)]
            fn any(flag: bool) -> bool {
                flag
            }
            #[inline(always)]
            fn all_false(self) -> bool {
                false
            }
            #[inline(always)]
            fn map_where(self, flag: bool, function: impl Fn(f32) -> f32) -> Self {
                if flag { function(self as f32).into() } else { self }
            }
        }
    };
}

scalar!(f32);
scalar!(f64);

impl<S: Simd> Real for f32x8<S> {
    type Flag = mask32x8<S>;

    #[inline(always)]
    fn splat_like(self, value: f32) -> Self {
        Self::splat(self.simd, value)
    }
    #[inline(always)]
    fn lt(self, other: Self) -> Self::Flag {
        self.simd_lt(other)
    }
    #[inline(always)]
    fn le(self, other: Self) -> Self::Flag {
        self.simd_le(other)
    }
    #[inline(always)]
    fn select(flag: Self::Flag, yes: Self, no: Self) -> Self {
        flag.select(yes, no)
    }
    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        self.mul_add_precise(factor, term)
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        SimdFloat::sqrt(self)
    }
    #[inline(always)]
    fn abs(self) -> Self {
        SimdBase::abs(self)
    }
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        SimdBase::max(self, other)
    }
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        SimdBase::min(self, other)
    }
    #[inline(always)]
    fn any(flag: Self::Flag) -> bool {
        flag.any_true()
    }
    #[inline(always)]
    fn all_false(self) -> Self::Flag {
        mask32x8::splat(self.simd, false)
    }
    #[inline(always)]
    fn map_where(mut self, flag: Self::Flag, function: impl Fn(f32) -> f32) -> Self {
        for lane in set_bits(flag.to_bitmask()) {
            self[lane] = function(self[lane]);
        }
        self
    }
}

/// A point or direction, or one in each lane.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct V3<R> {
    pub x: R,
    pub y: R,
    pub z: R,
}

impl<R: Real> V3<R> {
    /// The dot product, with nothing fused.
    #[inline(always)]
    pub fn dot(self, other: Self) -> R {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The cross product.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    /// The length.
    #[inline(always)]
    pub fn length(self) -> R {
        self.dot(self).sqrt()
    }

    /// The absolute value of each component.
    #[inline(always)]
    pub fn abs(self) -> Self {
        Self { x: self.x.abs(), y: self.y.abs(), z: self.z.abs() }
    }

    /// The sum of the absolute values, which is at least the length and needs no square root.
    #[inline(always)]
    pub fn l1_norm(self) -> R {
        self.x.abs() + self.y.abs() + self.z.abs()
    }

    /// `yes` where the flag is set, and `no` elsewhere.
    #[inline(always)]
    pub fn select(flag: R::Flag, yes: Self, no: Self) -> Self {
        Self { x: R::select(flag, yes.x, no.x), y: R::select(flag, yes.y, no.y), z: R::select(flag, yes.z, no.z) }
    }
}

impl<R> From<[R; 3]> for V3<R> {
    #[inline(always)]
    fn from([x, y, z]: [R; 3]) -> Self {
        Self { x, y, z }
    }
}

impl<R> From<V3<R>> for [R; 3] {
    #[inline(always)]
    fn from(V3 { x, y, z }: V3<R>) -> Self {
        [x, y, z]
    }
}

impl<R: Real> Add for V3<R> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<R: Real> Sub for V3<R> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<R: Real> Mul<R> for V3<R> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: R) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}
