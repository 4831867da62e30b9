//! Rays, and sweeps of spheres and capsules.

use kcol_core::{Aabb, DVec3, Vec3, Vec3A, Vec4, wide};
use kcol_mover::{DCapsule, Gap};
use kcol_narrow::ContactMode;
use kcol_narrow::cast::{Path, approach};

use crate::scene::Placement;
use crate::{Capsule, Filter, Hit, Mask, Sphere, Targets};

/// The fewest casts that are worth handing to another thread.
pub(crate) const MIN_CASTS_PER_TASK: usize = 512;

/// Stands in for an infinite length where an end point is needed. It is beyond every mesh, and finite as an `f32`.
const MAX_LENGTH: f32 = 1e30;

/// A ray, or a sphere or a capsule that moves in a straight line, with the [`Filter`] of what it may meet.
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
    /// From a capsule's centre to one end of its axis.
    half_axis: Option<Vec3>,
    pub(crate) filter: Filter,
    pub(crate) two_sided: bool,
}

impl Cast {
    /// A ray from one point to another. It hits the fronts of faces, and cannot slip between two neighbours.
    #[inline]
    pub fn ray(from: impl Into<[f32; 3]>, to: impl Into<[f32; 3]>) -> Self {
        Self::sweep(Sphere::new(from, 0.0), to)
    }

    /// A sphere or a capsule whose centre moves to `to`. It ignores a triangle that it starts by touching and then
    /// slides along or leaves.
    ///
    /// A sphere also ignores a triangle whose plane its centre starts behind, and with a radius of 0 it is a ray. A
    /// capsule can be on both sides of a plane at once, so it meets both, unless the triangle is one-way.
    #[inline]
    pub fn sweep(shape: impl Into<Capsule>, to: impl Into<[f32; 3]>) -> Self {
        let shape = shape.into();
        let start = Vec3::from(shape.center()).extend(shape.radius);
        let half_axis = (!shape.is_sphere()).then(|| 0.5 * (Vec3::from(shape.ends[1]) - Vec3::from(shape.ends[0])));
        let end = Vec3::from(to.into()).extend(0.0);
        Self { start, end, is_by_direction: false, half_axis, filter: Filter::SOLID, two_sided: false }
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

    /// A shape that moves as [`Self::ray_along`] says. [`Self::meets`] and sliding need a finite length.
    #[inline]
    pub fn sweep_along(shape: impl Into<Capsule>, direction: impl Into<[f32; 3]>, length: f32) -> Self {
        let end = Vec3::from(direction.into()).extend(length);
        Self { end, is_by_direction: true, ..Self::sweep(shape, [0.0; 3]) }
    }

    /// Meets these types of triangle, in place of the solid ones.
    #[inline]
    pub fn mask(self, mask: Mask) -> Self {
        self.filter(self.filter.mask(mask))
    }

    /// Meets only these objects and bodies of a world.
    #[inline]
    pub fn targets(self, targets: Targets) -> Self {
        self.filter(self.filter.targets(targets))
    }

    /// Sets both its mask and its targets.
    #[inline]
    pub fn filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// Hits the backs of faces too.
    #[inline]
    pub fn two_sided(self) -> Self {
        Self { two_sided: true, ..self }
    }

    /// When this shape first touches another that moves over the same time. Filters play no part.
    ///
    /// Shapes that start overlapped meet at 0 if they are closing, and otherwise not at all.
    ///
    /// ```
    /// use kcol::{Cast, Sphere};
    ///
    /// let shell = Cast::sweep(Sphere::new([0.0, 0.0, 0.0], 10.0), [100.0, 0.0, 0.0]);
    /// let kart = Cast::sweep(Sphere::new([130.0, 0.0, 0.0], 20.0), [30.0, 0.0, 0.0]);
    /// let hit = shell.meets(kart).expect("they are head on");
    /// assert_eq!((hit.t, hit.point, hit.normal), (0.5, [60.0, 0.0, 0.0], [-1.0, 0.0, 0.0]));
    /// ```
    pub fn meets(self, other: Self) -> Option<Hit<()>> {
        let path = self.path()?;
        self.hit_on(&path, (other.dcapsule()?, other.path()?.step()), ())
    }

    /// The shape, where it starts.
    #[inline]
    pub fn shape(&self) -> Capsule {
        let center = self.start.truncate();
        self.half_axis.map_or(self.sphere().into(), |half| Capsule::new(center - half, center + half, self.start.w))
    }

    /// Where its centre ends. For an infinite cast, that is beyond every mesh.
    #[inline(always)]
    pub fn end(&self) -> [f32; 3] {
        let Some((direction, length)) = self.along() else { return self.end.truncate().into() };
        let step = step_along(direction, length, MAX_LENGTH.into());
        (self.start.truncate().as_dvec3() + step).as_vec3().into()
    }

    /// Its direction and length, if it was given by them.
    #[inline]
    pub(crate) fn along(&self) -> Option<(Vec3, f32)> {
        self.is_by_direction.then(|| (self.end.truncate(), self.end.w))
    }

    /// Its centre and radius.
    #[inline(always)]
    pub(crate) fn sphere(&self) -> Sphere {
        Sphere::new(self.start.truncate(), self.start.w)
    }

    #[inline(always)]
    pub(crate) fn is_capsule(&self) -> bool {
        self.half_axis.is_some()
    }

    #[inline(always)]
    pub(crate) fn is_ray(&self) -> bool {
        (self.start.w == 0.0) & !self.is_capsule()
    }

    /// How far its shape extends from its centre.
    #[inline(always)]
    pub(crate) fn reach(&self) -> f32 {
        self.half_axis.map_or(self.start.w, |half_axis| self.start.w + half_axis.length())
    }

    /// Its shape in `f64`, if that is valid.
    #[inline]
    pub(crate) fn dcapsule(&self) -> Option<DCapsule> {
        let half_axis = self.half_axis.map_or(DVec3::ZERO, wide);
        self.shape().is_valid().then(|| DCapsule {
            middle: wide(self.start.truncate()),
            half_axis,
            radius: self.start.w.into(),
        })
    }

    /// The same for the mover, which takes `step`. Rounding its answer must not put the centre behind a face, so even
    /// a point keeps a little away.
    #[inline]
    pub(crate) fn moved_shape(&self, step: DVec3) -> Option<DCapsule> {
        let shape = self.dcapsule()?;
        let start = shape.middle.abs();
        let coordinates = if shape.radius > 0.0 { start } else { start.max((shape.middle + step).abs()) };
        let least_radius = (2.0 * f64::from(f32::EPSILON) * coordinates.max_element()).max(f32::MIN_POSITIVE.into());
        Some(DCapsule { radius: shape.radius.max(least_radius), ..shape })
    }

    /// The same shape and filter, between other points.
    pub(crate) fn between(self, from: DVec3, to: DVec3) -> Self {
        Self {
            start: from.as_vec3().extend(self.start.w),
            end: to.as_vec3().extend(0.0),
            is_by_direction: false,
            ..self
        }
    }

    /// The same cast in an object's frame, and how much longer its path is there. It is `None` for a shape that a stretch
    /// would distort.
    pub(crate) fn to_local(self, placement: &Placement) -> Option<(Self, f64)> {
        if !self.is_ray() && placement.least_scale() != placement.greatest_scale() {
            return None;
        }
        let point = |point: Vec4| placement.to_local(wide(point.truncate())).as_vec3();
        let direction =
            self.along().map_or(wide(self.end.truncate()) - wide(self.start.truncate()), |(along, _)| wide(along));
        let (direction, growth) = placement.vector_to_local(direction.normalize()).normalize_and_length();
        let local = Self {
            start: point(self.start).extend((f64::from(self.start.w) / placement.least_scale()) as f32),
            end: match self.along() {
                Some((_, length)) => direction.as_vec3().extend((f64::from(length) * growth) as f32),
                None => point(self.end).extend(0.0),
            },
            half_axis: self.half_axis.map(|half_axis| placement.vector_to_local(wide(half_axis)).as_vec3()),
            ..self
        };
        Some((local, growth))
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
        let step = step_along(direction, length, 2.0 * (farthest + f64::from(self.reach())));
        let is_valid = self.sphere().is_valid() && step.is_finite() && !bounds.is_empty();
        is_valid.then(|| Path::with_step(self.sphere().center, step, self.sphere().radius, self.two_sided))
    }

    /// Its hit at the fraction `t` of `path`.
    #[inline(always)]
    pub(crate) fn hit_at<P>(&self, path: &Path, t: f64, with: P, [point, normal]: [Vec3A; 2]) -> Hit<P> {
        let distance = t * path.step().length();
        let t = self.time_at(distance).unwrap_or(t) as f32;
        // Adding zero turns -0 into 0.
        Hit { with, t, distance: distance as f32, point: point.into(), normal: (normal + 0.0).into() }
    }

    /// The time at which a cast by direction has gone `distance`.
    #[inline(always)]
    pub(crate) fn time_at(&self, distance: f64) -> Option<f64> {
        let (direction, length) = self.along()?;
        Some(distance / if length.is_finite() { length.into() } else { wide(direction).length() })
    }

    /// Where it hits a hitbox at rest.
    pub(crate) fn hit_hitbox<P>(&self, hitbox: DCapsule, with: P) -> Option<Hit<P>> {
        let bounds = Aabb::around(hitbox.middle.as_vec3(), (hitbox.radius + hitbox.half_axis.length()) as f32);
        self.hit_on(&self.path_within(&bounds)?, (hitbox, DVec3::ZERO), with)
    }

    /// Where, on `path`, it hits a shape that takes a step of its own.
    fn hit_on<P>(&self, path: &Path, (other, other_step): (DCapsule, DVec3), with: P) -> Option<Hit<P>> {
        let shape = self.dcapsule()?;
        let t = time_of_impact(shape, path.step() - other_step, other)?;
        let Gap { normal, center, .. } = shape.moved(path.step() * t).gap(&other.moved(other_step * t));
        Some(self.hit_at(path, t, with, [(center + normal * other.radius).as_vec3a(), normal.as_vec3a()]))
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

/// The fraction of `step` at which a shape first touches another while closing on it.
fn time_of_impact(shape: DCapsule, step: DVec3, other: DCapsule) -> Option<f64> {
    let radius = shape.radius + other.radius;
    // Capsules are advanced until they all but touch, which tells the two spheres of theirs that do.
    let offset = if [shape.half_axis, other.half_axis] == [DVec3::ZERO; 2] {
        shape.middle - other.middle
    } else {
        let (t, gap) = shape.impact(step, &other)?;
        gap.normal * (gap.width + radius) - step * t
    };
    if offset.length_squared() <= radius * radius {
        return (offset.dot(step) < 0.0).then_some(0.0);
    }
    approach(offset.to_array().into(), step.to_array().into(), radius).filter(|&t| t <= 1.0)
}
