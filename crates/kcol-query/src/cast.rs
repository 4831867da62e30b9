//! Ray casts and sphere sweeps.

use kcol_core::{Aabb, DVec3, Vec3, Vec4};
use kcol_narrow::ContactMode;
use kcol_narrow::cast::{Path, approach};

use crate::{Hit, Impact, Mask, Sphere};

/// The fewest casts that are worth handing to another thread.
pub const MIN_CASTS_PER_TASK: usize = 512;

/// Stands in for an infinite length where an end point is needed. It is beyond every mesh, and finite as an `f32`.
const MAX_LENGTH: f32 = 1e30;

/// A ray, or a sphere that moves in a straight line.
///
/// A cast that does not move hits nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Cast {
    /// The centre and the radius. As a vector it is written by one store. A load that spanned two of a caller's stores
    /// would wait for all earlier work, the last cast included.
    start: Vec4,
    /// The end point, or else a direction and a length. Rounding those to a point would change the direction.
    end: Vec4,
    is_by_direction: bool,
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
        let start = Vec3::from(sphere.center).extend(sphere.radius);
        let end = Vec3::from(to.into()).extend(0.0);
        Self { start, end, is_by_direction: false, mask: None, two_sided: false }
    }

    /// A ray that goes `length` in a direction, which need not be a unit vector. The length may be infinite.
    ///
    /// ```
    /// use kcol::{Cast, Mesh};
    ///
    /// let floor = Mesh::from_triangles(&[[[0.0, 0.0, 0.0], [0.0, 0.0, 700.0], [700.0, 0.0, 0.0]]], &[])?;
    /// let hit = floor.cast(Cast::ray_along([100.0, 40.0, 100.0], [3.0, -4.0, 0.0], f32::INFINITY));
    /// assert_eq!(hit.map(|hit| hit.distance), Some(50.0));
    /// # Ok::<(), kcol::Error>(())
    /// ```
    #[inline]
    pub fn ray_along(from: impl Into<[f32; 3]>, direction: impl Into<[f32; 3]>, length: f32) -> Self {
        Self::sweep_along(Sphere::new(from, 0.0), direction, length)
    }

    /// A sphere that moves as [`Self::ray_along`] says. [`Self::meets`] and sliding need a finite length.
    #[inline]
    pub fn sweep_along(sphere: Sphere, direction: impl Into<[f32; 3]>, length: f32) -> Self {
        let end = Vec3::from(direction.into()).extend(length);
        Self { end, is_by_direction: true, ..Self::sweep(sphere, sphere.center) }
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
        let (t, point, normal) = impact(&self.path()?, &other.path()?)?;
        Some(Impact { t: t as f32, point: point.as_vec3().into(), normal: normal.as_vec3().into() })
    }

    /// Where it hits a sphere at rest. The prism and the attribute are 0.
    #[doc(hidden)]
    pub fn hit_sphere(self, sphere: Sphere) -> Option<Hit> {
        let path = self.path_within(&Aabb::around(sphere.center.into(), sphere.radius))?;
        let (t, point, normal) = impact(&path, &Self::sweep(sphere, sphere.center).path()?)?;
        let (t, distance) = self.progress(&path, t);
        Some(Hit {
            prism: 0,
            t,
            distance,
            point: point.as_vec3().into(),
            normal: normal.as_vec3().into(),
            attribute: 0,
        })
    }

    #[inline]
    pub(crate) fn types(&self) -> Mask {
        self.mask.unwrap_or(Mask::ALL)
    }

    /// Whether the sphere is valid both at its start and at its end.
    #[inline(always)]
    pub(crate) fn is_valid(&self) -> bool {
        ContactMode::Moving(self.end()).is_valid_for(self.sphere())
    }

    /// The whole path, or `None` if the sphere or its end is not valid.
    #[inline(always)]
    pub(crate) fn path(&self) -> Option<Path> {
        self.is_valid().then(|| Path::new(self.sphere().center, self.end(), self.sphere().radius, self.two_sided))
    }

    /// The path against what is inside `bounds`, or `None` if the cast is not valid.
    ///
    /// A cast by direction ends once it is well past the box, because every margin for rounding grows with the length.
    #[inline(always)]
    pub(crate) fn path_within(&self, bounds: &Aabb) -> Option<Path> {
        let Some((direction, length)) = self.along() else { return self.path() };
        let from = Vec3::from(self.sphere().center).as_dvec3();
        let farthest = (bounds.min.as_dvec3() - from).abs().max((bounds.max.as_dvec3() - from).abs()).length();
        let step = step_along(direction, length, 2.0 * (farthest + f64::from(self.sphere().radius)));
        let is_valid = self.sphere().is_valid() && step.is_finite() && !bounds.is_empty();
        is_valid.then(|| Path::with_step(self.sphere().center, step, self.sphere().radius, self.two_sided))
    }

    /// The fraction of the whole cast, and the distance, at `t` on its path.
    #[inline(always)]
    pub(crate) fn progress(&self, path: &Path, t: f64) -> (f32, f32) {
        let distance = t * path.step().length();
        let fraction = self.along().map_or(t, |(_, length)| distance / f64::from(length));
        (fraction as f32, distance as f32)
    }

    #[doc(hidden)]
    #[inline]
    pub fn sphere(&self) -> Sphere {
        Sphere::new(self.start.truncate(), self.start.w)
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn end(&self) -> [f32; 3] {
        let Some((direction, length)) = self.along() else { return self.end.truncate().into() };
        let step = step_along(direction, length, MAX_LENGTH.into());
        (self.start.truncate().as_dvec3() + step).as_vec3().into()
    }

    /// Its direction and length, if it was given by them.
    #[doc(hidden)]
    #[inline]
    pub fn along(&self) -> Option<(Vec3, f32)> {
        self.is_by_direction.then(|| (self.end.truncate(), self.end.w))
    }

    /// The same options, for another sphere and path.
    #[doc(hidden)]
    #[inline]
    pub fn redirected(self, sphere: Sphere, to: Vec3) -> Self {
        Self { mask: self.mask, two_sided: self.two_sided, ..Self::sweep(sphere, to) }
    }

    /// As [`Self::redirected`], by direction.
    #[doc(hidden)]
    #[inline]
    pub fn redirected_along(self, sphere: Sphere, direction: Vec3, length: f32) -> Self {
        Self { mask: self.mask, two_sided: self.two_sided, ..Self::sweep_along(sphere, direction, length) }
    }
}

/// The step in `direction` of `length`, or of `max_length` if that is less. It is NaN if the direction is zero or the
/// length is not 0 or more.
#[inline]
fn step_along(direction: Vec3, length: f32, max_length: f64) -> DVec3 {
    let length = if length >= 0.0 { f64::from(length).min(max_length) } else { f64::NAN };
    let direction = direction.as_dvec3();
    direction * (length / direction.length())
}

/// When two moving spheres first touch, the point on the second, and the direction from the second to the first.
fn impact(first: &Path, second: &Path) -> Option<(f64, DVec3, DVec3)> {
    let offset_at = |t: f64| first.at(t) - second.at(t);
    let offset = offset_at(0.0);
    let step = offset_at(1.0) - offset_at(0.0);
    let radius = first.radius() + second.radius();
    let t = if offset.length_squared() <= radius * radius {
        (offset.dot(step) < 0.0).then_some(0.0)
    } else {
        approach(offset.to_array().into(), step.to_array().into(), radius).filter(|&t| t <= 1.0)
    }?;
    let normal = offset_at(t).normalize_or_zero();
    Some((t, second.at(t) + normal * second.radius(), normal))
}
