//! A triangle in coordinates of its own, which is how the default rules store it.
//!
//! ```text
//!   across
//!     ^          apex
//!     |         / |  `-.
//!     |       /   |height `-.
//!     |     +-----+----------+   --> along
//!            left     right
//! ```
//!
//! The base is the longest edge, so the foot of the apex lies on it and cuts the triangle into two right triangles.
//! The one on a point's own side is always the nearer. That leaves one slanted edge and the base to measure to, with
//! no choice between corners that could go wrong on a needle.

use kcol_core::{Aabb, DVec2, DVec3, Plane, Sphere, Vec3};

use crate::rule_set::Fields;
use crate::{PackedPrism, Real, V3};

/// Bounds the rounding error of a point's coordinates in a frame, as a fraction of the triangle's length.
const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;

/// A stored normal this close to unit length is kept to the bit. Any other is scaled.
const UNIT_TOLERANCE: f64 = 1e-4;

/// A triangle, or one in each lane.
#[derive(Clone, Copy, Debug)]
pub struct LocalTriangle<R> {
    /// The corner A, which is exact, so that the plane is.
    pub(crate) origin: V3<R>,
    pub(crate) normal: V3<R>,
    /// The direction of the base.
    pub(crate) base: V3<R>,
    /// Where the foot of the apex is from the origin: along, then across.
    pub(crate) foot: [R; 2],
    pub(crate) left: R,
    pub(crate) right: R,
    pub(crate) height: R,
    /// A point this close to the outline counts as inside, so that rounding opens no crack along a seam.
    pub(crate) snap: R,
    /// The widest gap that the file's precision can leave between this triangle and a neighbour. At least `snap`.
    pub(crate) slack: R,
}

/// The offset of a point in a triangle's plane from the nearest point of the outline.
pub(crate) struct Outline<R: Real> {
    /// Along the base, and positive away from the foot on either side.
    pub outward: R,
    pub across: R,
    pub is_inside: R::Flag,
    pub at_corner: R::Flag,
}

impl<R: Real> Outline<R> {
    /// The square of the distance to the outline.
    #[inline(always)]
    pub fn distance_sq(&self) -> R {
        self.outward * self.outward + self.across * self.across
    }
}

impl<R: Real> LocalTriangle<R> {
    #[inline(always)]
    pub(crate) fn from_fields(fields: &Fields<R>) -> Self {
        let [[ax, ay, az, snap], [nx, ny, nz, slack], [ux, uy, uz, height], [along, across, left, right]] = *fields;
        let origin = [ax, ay, az].into();
        let normal = [nx, ny, nz].into();
        let base = [ux, uy, uz].into();
        Self { origin, normal, base, foot: [along, across], left, right, height, snap, slack }
    }

    /// A direction in this frame: x is along, y across and z above.
    #[inline(always)]
    pub(crate) fn direction_to_local(&self, direction: V3<R>) -> V3<R> {
        let across = self.normal.cross(self.base);
        V3 { x: direction.dot(self.base), y: direction.dot(across), z: direction.dot(self.normal) }
    }

    /// A point in this frame, whose zero is the foot of the apex.
    #[inline(always)]
    pub(crate) fn point_to_local(&self, point: V3<R>) -> V3<R> {
        let V3 { x, y, z } = self.direction_to_local(point - self.origin);
        V3 { x: x - self.foot[0], y: y - self.foot[1], z }
    }

    /// Mirrors a local point into the right half: its distance from the foot, its distance below the apex, and the
    /// length of the base on its side.
    #[inline(always)]
    fn fold(&self, point: V3<R>) -> (R, R, R) {
        let width = R::select(point.x.lt(point.x.splat_like(0.0)), self.left, self.right);
        (point.x.abs(), self.height - point.y, width)
    }

    /// Whether a point in this frame is in front of, or behind, the triangle.
    #[inline(always)]
    pub(crate) fn is_over(&self, point: V3<R>) -> R::Flag {
        let (out, down, width) = self.fold(point);
        let zero = point.x.splat_like(0.0);
        zero.le(point.y) & zero.le(down) & (out * self.height).le(down * width)
    }

    /// Whether a move of up to `margin` along and across would bring a point in this frame over the triangle.
    #[inline(always)]
    pub(crate) fn is_nearly_over(&self, point: V3<R>, margin: R) -> R::Flag {
        let (out, down, width) = self.fold(point);
        let in_box = (-margin).le(point.y) & (-margin).le(down) & (out - margin).le(width);
        in_box & ((out - margin) * self.height).le((down + margin) * width)
    }

    /// Where a point in this frame is from the triangle's outline.
    #[inline(always)]
    pub(crate) fn outline(&self, point: V3<R>) -> Outline<R> {
        let zero = point.x.splat_like(0.0);
        let one = point.x.splat_like(1.0);
        let height = self.height;
        let (out, down, width) = self.fold(point);
        // How far down the slanted edge the nearest point of its line is: 0 at the apex and 1 at the base.
        let descent = (out * width + down * height) / (width * width + height * height);
        let on_slant = descent.max(zero).min(one);
        let below = point.y.lt(zero);
        Outline {
            outward: R::select(below, (out - width).max(zero), out - on_slant * width),
            across: R::select(below, point.y, on_slant * height - down),
            is_inside: self.is_over(point),
            at_corner: below & width.lt(out) | !below & (descent.le(zero) | one.le(descent)),
        }
    }

    /// The offset of `point`, which is in this frame, from the nearest point of the triangle.
    #[inline(always)]
    pub(crate) fn offset_from(&self, point: V3<R>) -> V3<R> {
        let zero = point.x.splat_like(0.0);
        if !R::any(!self.is_over(point)) {
            return V3 { x: zero, y: zero, z: point.z };
        }
        let Outline { outward, across, is_inside, .. } = self.outline(point);
        let along = R::select(point.x.lt(zero), -outward, outward);
        V3 { x: R::select(is_inside, zero, along), y: R::select(is_inside, zero, across), z: point.z }
    }
}

impl LocalTriangle<f64> {
    /// Lays out a triangle whose plane goes through `corners[0]` with the given normal. `gap` gives the file's
    /// imprecision for a triangle of some length.
    ///
    /// Returns `None` for one that is too large or too thin to square in an `f32`.
    pub fn encode(corners: [DVec3; 3], normal: Vec3, gap: impl FnOnce(f64) -> f64) -> Option<PackedPrism> {
        let is_unit = (normal.as_dvec3().length() - 1.0).abs() <= UNIT_TOLERANCE;
        let normal = if is_unit { normal } else { normal.as_dvec3().try_normalize()?.as_vec3() };
        let [a, b, c] = corners;
        let length_sq = |[from, to, _]: &[DVec3; 3]| from.distance_squared(*to);
        let longer = |best, next| if length_sq(&next) > length_sq(&best) { next } else { best };
        let [mut start, mut end, apex] = longer(longer([a, b, c], [b, c, a]), [c, a, b]);
        if (end - start).cross(apex - start).dot(normal.as_dvec3()) < 0.0 {
            (start, end) = (end, start);
        }
        let length = start.distance(end);
        let base = ((end - start) / length).as_vec3();

        // Measured with the rounded axes, as queries will be.
        let along = base.as_dvec3();
        let across = normal.as_dvec3().cross(base.as_dvec3());
        let foot = apex - (apex - start).reject_from(end - start);
        let [left, right] = [foot - start, end - foot].map(|side| side.dot(along).max(0.0) as f32);
        let height = ((apex - foot).dot(across) as f32).max(1.0 / Sphere::LIMIT);
        let snap = ROUNDING * length;
        let fits = corners.iter().all(|corner| corner.abs().max_element() <= f64::from(Sphere::LIMIT));
        (fits && length >= 1.0 / f64::from(Sphere::LIMIT)).then_some(PackedPrism([
            a.as_vec3().extend(snap as f32).to_array(),
            normal.extend((snap + gap(length)) as f32).to_array(),
            base.extend(height).to_array(),
            [(foot - a).dot(along) as f32, (foot - a).dot(across) as f32, left, right],
        ]))
    }

    /// The triangle of a prism packed by [`Self::encode`].
    #[inline(always)]
    pub fn of(packed: &PackedPrism) -> Self {
        #[inline(always)]
        fn to_f64([x, y, z, w]: [f32; 4]) -> [f64; 4] {
            [x.into(), y.into(), z.into(), w.into()]
        }
        let [a, b, c, d] = packed.0;
        Self::from_fields(&[to_f64(a), to_f64(b), to_f64(c), to_f64(d)])
    }

    /// The length of the triangle's longest edge, and its height over that edge.
    pub fn size(&self) -> (f64, f64) {
        (self.left + self.right, self.height)
    }

    /// The plane of the face, and then the outward planes of the edges.
    pub fn planes(&self) -> [Plane; 4] {
        let point = DVec3::from_array(self.origin.into());
        // Each edge is given by its outward direction and one of its ends, in this frame.
        let edge = |outward: DVec2, end: DVec2| {
            let outward = outward.normalize();
            let normal = self.direction_to_mesh(V3 { x: outward.x, y: outward.y, z: 0.0 });
            Plane { normal, point, offset: outward.dot(end + DVec2::from(self.foot)) }
        };
        let apex = DVec2::new(0.0, self.height);
        [
            Plane { normal: DVec3::from_array(self.normal.into()), point, offset: 0.0 },
            edge(DVec2::NEG_Y, DVec2::ZERO),
            edge(DVec2::new(self.height, self.right), apex),
            edge(DVec2::new(-self.height, self.left), apex),
        ]
    }

    /// A box around everything that can touch the part of the triangle that lies within `points`.
    pub fn bounds(&self, points: impl IntoIterator<Item = Vec3>) -> Aabb {
        let tight = Aabb::of_points(points);
        tight.grown((self.slack + 4.0 * self.snap) as f32 + coordinate_rounding(tight))
    }

    /// [`Self::bounds`] for one of `count` equal slices across the base. Together they cover a slanting needle far more
    /// tightly than one box can.
    pub fn slice_bounds(&self, index: usize, count: usize) -> Aabb {
        let [start, end] = [index, index + 1].map(|cut| self.size().0 * cut as f64 / count as f64 - self.left);
        let corners = [(start, 0.0), (end, 0.0), (start, self.height), (end, self.height)];
        self.bounds(corners.map(|(along, across)| self.point_to_mesh(along, across).as_vec3()))
    }

    /// `bounds`, stretched to cover what is within `thickness` behind them.
    pub fn extrude(&self, bounds: Aabb, thickness: f32) -> Aabb {
        let depth = DVec3::from_array(self.normal.into()).as_vec3() * thickness;
        let both = bounds.union(Aabb { min: bounds.min - depth, max: bounds.max - depth });
        both.grown(thickness * crate::default::MARGIN + coordinate_rounding(both))
    }

    /// A direction given in this frame, in the mesh's coordinates.
    fn direction_to_mesh(&self, direction: V3<f64>) -> DVec3 {
        let across = self.normal.cross(self.base);
        DVec3::from_array((self.base * direction.x + across * direction.y + self.normal * direction.z).into())
    }

    /// How far `point` is from the triangle, and in which direction. From the face that is the normal or its opposite,
    /// to the bit.
    pub fn separation(&self, point: DVec3) -> (f64, DVec3) {
        let away = self.offset_from(self.point_to_local(point.to_array().into()));
        let is_over_face = away.x * away.x + away.y * away.y <= self.snap * self.snap;
        let normal = DVec3::from_array(self.normal.into());
        match is_over_face {
            true if away.z < 0.0 => (-away.z, -normal),
            true => (away.z, normal),
            false => (away.length(), self.direction_to_mesh(away).normalize()),
        }
    }

    /// The point of the triangle that is nearest to `point`.
    pub fn nearest(&self, point: DVec3) -> DVec3 {
        let local = self.point_to_local(point.to_array().into());
        let within = local - self.offset_from(local);
        // Built up from the origin, since a far point would carry its distance's error along.
        self.point_to_mesh(within.x, within.y)
    }

    /// A point of the plane given in this frame, in the mesh's coordinates.
    fn point_to_mesh(&self, along: f64, across: f64) -> DVec3 {
        // The axis across is as long as the normal, which need not be quite unit.
        let across = (across + self.foot[1]) / self.normal.dot(self.normal);
        DVec3::from_array(self.origin.into())
            + self.direction_to_mesh(V3 { x: along + self.foot[0], y: across, z: 0.0 })
    }
}

/// Covers the rounding of a box's corners to `f32`.
fn coordinate_rounding(bounds: Aabb) -> f32 {
    bounds.min.abs().max(bounds.max.abs()).max_element() * 2.0 * f32::EPSILON
}
