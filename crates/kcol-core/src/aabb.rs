use glam::{Vec3, Vec3A};

/// A box aligned with the axes. Its faces belong to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

/// An [`Aabb`] whose corners are each one SIMD vector, as [`Vec3A`] is to [`Vec3`]. It is for hot loops.
#[derive(Clone, Copy, Debug, Default)]
pub struct AabbA {
    /// The lowest corner.
    pub min: Vec3A,
    /// The highest corner.
    pub max: Vec3A,
}

// glam's vectors share no trait.
macro_rules! impl_aabb {
    ($aabb:ty, $vector:ident) => {
        impl $aabb {
            /// The box that holds nothing, and that a union leaves out.
            pub const EMPTY: Self = Self { min: $vector::INFINITY, max: $vector::NEG_INFINITY };

            /// The cube that extends this far from `center` along each axis.
            #[inline(always)]
            pub fn around(center: $vector, half_side: f32) -> Self {
                Self { min: center - half_side, max: center + half_side }
            }

            /// The smallest box around two points.
            #[inline(always)]
            pub fn between(first: $vector, second: $vector) -> Self {
                Self { min: first.min(second), max: first.max(second) }
            }

            /// The smallest box around `points`.
            #[inline(always)]
            pub fn of_points(points: impl IntoIterator<Item = $vector>) -> Self {
                points.into_iter().fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
            }

            /// The smallest box around both.
            #[inline(always)]
            #[must_use]
            pub fn union(self, other: Self) -> Self {
                Self { min: self.min.min(other.min), max: self.max.max(other.max) }
            }

            /// This box with each face moved out by `margin`.
            #[inline(always)]
            #[must_use]
            pub fn grown(self, margin: f32) -> Self {
                Self { min: self.min - margin, max: self.max + margin }
            }

            /// Whether the two share a point.
            #[inline(always)]
            pub fn overlaps(self, other: Self) -> bool {
                (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
            }

            /// Whether all of `other` is inside.
            #[inline(always)]
            pub fn contains(self, other: Self) -> bool {
                (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
            }

            /// Whether it holds no point. A box with a NaN is empty.
            #[inline(always)]
            pub fn is_empty(self) -> bool {
                !self.min.cmple(self.max).all()
            }

            /// The middle.
            #[inline(always)]
            pub fn center(self) -> $vector {
                self.min * 0.5 + self.max * 0.5
            }

            /// The length along each axis.
            #[inline(always)]
            pub fn size(self) -> $vector {
                self.max - self.min
            }
        }
    };
}

impl_aabb!(Aabb, Vec3);
impl_aabb!(AabbA, Vec3A);

impl AabbA {
    /// The box that holds every finite point.
    pub const FINITE: Self = Self { min: Vec3A::MIN, max: Vec3A::MAX };

    /// Half the surface area. It is in `f64`, so that it cannot overflow.
    #[inline(always)]
    pub fn half_area(self) -> f64 {
        let size = (self.max - self.min).as_dvec3();
        size.x * (size.y + size.z) + size.y * size.z
    }
}

impl From<Aabb> for AabbA {
    #[inline(always)]
    fn from(Aabb { min, max }: Aabb) -> Self {
        Self { min: min.into(), max: max.into() }
    }
}

impl From<AabbA> for Aabb {
    #[inline(always)]
    fn from(AabbA { min, max }: AabbA) -> Self {
        Self { min: min.into(), max: max.into() }
    }
}
