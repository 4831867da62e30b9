//! Questions about what lies ahead.

use kcol_bvh::Segment;
use kcol_math::{Vec3, Vec3A};
use kcol_narrow::cast::{PackedCast, Path, approach};

use crate::{Mask, Sphere};

/// The fewest casts that are worth handing to another thread.
pub const MIN_CASTS_PER_TASK: usize = 512;

/// A ray, or a sphere that moves in a straight line.
///
/// A cast that does not move hits nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Cast {
    pub(crate) sphere: Sphere,
    pub(crate) to: [f32; 3],
    pub(crate) mask: Option<Mask>,
    pub(crate) two_sided: bool,
}

impl Cast {
    /// A ray from one point to another. It hits the fronts of faces, and cannot slip between two neighbours.
    #[inline]
    pub fn ray(from: impl Into<[f32; 3]>, to: impl Into<[f32; 3]>) -> Self {
        Self::sweep(Sphere::new(from, 0.0), to)
    }

    /// A sphere whose centre moves to `to`. It ignores a triangle whose plane its centre starts behind, and one that
    /// it starts by touching and then slides along or leaves. With a radius of 0 it is a ray.
    #[inline]
    pub fn sweep(sphere: Sphere, to: impl Into<[f32; 3]>) -> Self {
        Self { sphere, to: to.into(), mask: None, two_sided: false }
    }

    /// Meets only these types.
    #[inline]
    pub fn mask(self, mask: Mask) -> Self {
        Self { mask: Some(mask), ..self }
    }

    /// Hits the backs of faces too.
    #[inline]
    pub fn two_sided(self) -> Self {
        Self { two_sided: true, ..self }
    }

    /// When this sphere first touches another that moves over the same time. Masks play no part.
    ///
    /// Spheres that start overlapped meet at 0 if they are closing, and otherwise not at all.
    ///
    /// ```
    /// use kcol::{Cast, Sphere};
    ///
    /// let shell = Cast::sweep(Sphere::new([0.0, 0.0, 0.0], 10.0), [100.0, 0.0, 0.0]);
    /// let kart = Cast::sweep(Sphere::new([130.0, 0.0, 0.0], 20.0), [30.0, 0.0, 0.0]);
    /// let impact = shell.meets(kart).expect("they are head on");
    /// assert_eq!((impact.t, impact.point, impact.normal), (0.5, [60.0, 0.0, 0.0], [-1.0, 0.0, 0.0]));
    /// ```
    pub fn meets(self, other: Self) -> Option<Impact> {
        let mine = self.path()?;
        let theirs = other.path()?;
        let offset_at = |t: f64| mine.at(t) - theirs.at(t);
        let offset = offset_at(0.0);
        let step = offset_at(1.0) - offset_at(0.0);
        let radius = f64::from(self.sphere.radius) + f64::from(other.sphere.radius);
        let t = if offset.length_squared() <= radius * radius {
            (offset.dot(step) < 0.0).then_some(0.0)
        } else {
            approach(offset.to_array().into(), step.to_array().into(), radius).filter(|&t| t <= 1.0)
        }?;
        let normal = offset_at(t).normalize_or_zero();
        let point = theirs.at(t) + normal * f64::from(other.sphere.radius);
        Some(Impact { t: t as f32, point: point.as_vec3().into(), normal: normal.as_vec3().into() })
    }

    #[inline]
    pub(crate) fn types(&self) -> Mask {
        self.mask.unwrap_or(Mask::ALL)
    }

    #[inline]
    pub(crate) fn is_valid(&self) -> bool {
        let from = Vec3A::from(self.sphere.center);
        let to = Vec3A::from(self.to);
        let limit = Vec3A::splat(Sphere::LIMIT);
        (from.abs().cmple(limit) & to.abs().cmple(limit)).all() && (0.0..=Sphere::LIMIT).contains(&self.sphere.radius)
    }

    /// `None` if the sphere or its end is not valid.
    #[inline]
    pub(crate) fn path(&self) -> Option<Path> {
        self.is_valid().then(|| self.valid_path())
    }

    /// The path of a cast that is known to be valid.
    #[inline]
    pub(crate) fn valid_path(&self) -> Path {
        Path::new(self.sphere.center, self.to, self.sphere.radius, self.two_sided)
    }

    #[inline]
    pub(crate) fn segment(&self) -> Segment {
        Segment::new(self.sphere.center.into(), self.to.into(), self.sphere.radius)
    }

    #[inline]
    pub(crate) fn packed_cast(&self) -> PackedCast {
        PackedCast::new(self.sphere.center.into(), self.to.into(), self.sphere.radius, self.two_sided)
    }

    #[doc(hidden)]
    #[inline]
    pub fn sphere(&self) -> Sphere {
        self.sphere
    }

    #[doc(hidden)]
    #[inline]
    pub fn end(&self) -> [f32; 3] {
        self.to
    }

    /// The same options, for another sphere and path.
    #[doc(hidden)]
    #[inline]
    pub fn redirected(self, sphere: Sphere, to: Vec3) -> Self {
        Self { sphere, to: to.into(), ..self }
    }

    /// Sets the mask, unless the caller has.
    #[doc(hidden)]
    #[inline]
    pub fn or_mask(self, mask: Mask) -> Self {
        self.mask(self.mask.unwrap_or(mask))
    }
}

/// Where a cast meets a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The prism's index, from 0.
    pub prism: u32,
    /// The fraction of the way at which they meet, from 0 to 1.
    pub t: f32,
    /// The point touched.
    pub point: [f32; 3],
    /// The direction from that point to the sphere's centre. For a ray, it is the normal of the side that was hit.
    pub normal: [f32; 3],
    /// The prism's attribute.
    pub attribute: u16,
}

impl Hit {
    #[doc(hidden)]
    #[inline]
    pub fn new(prism: u32, t: f32, point: [f32; 3], normal: [f32; 3], attribute: u16) -> Self {
        Self { prism, t, point, normal, attribute }
    }
}

/// Where one moving sphere meets another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// The fraction of the way at which they meet, from 0 to 1.
    pub t: f32,
    /// The point touched, on the other sphere.
    pub point: [f32; 3],
    /// The direction from the other sphere's centre to this one's.
    pub normal: [f32; 3],
}
