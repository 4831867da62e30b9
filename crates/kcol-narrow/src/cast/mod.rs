//! A ray or a moving sphere against one triangle.
//!
//! The exact test works in `f64`: a cast can start very far from what it hits, and few triangles are tried for each.

mod crossing;
mod cull;
mod line;

pub use crossing::Crossing;
pub use cull::{PackedCast, may_hit};
use kcol_core::{DVec3, Vec3, Vec3A};
use line::Line;
pub use line::approach;

use crate::{LocalTriangle, PackedPrism, Real, V3};

/// A sphere, or a point, that moves along a straight line as a fraction `t` goes from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub struct Path {
    from: V3<f64>,
    step: V3<f64>,
    radius: f64,
    two_sided: bool,
}

impl Path {
    /// The path of a sphere's centre. A radius of 0 makes it a ray.
    #[inline(always)]
    pub fn new(from: [f32; 3], to: [f32; 3], radius: f32, two_sided: bool) -> Self {
        let to_f64 = |[x, y, z]: [f32; 3]| V3 { x: f64::from(x), y: f64::from(y), z: f64::from(z) };
        Self { from: to_f64(from), step: to_f64(to) - to_f64(from), radius: radius.into(), two_sided }
    }

    /// As [`Self::new`], for an end that an `f32` cannot hold.
    #[inline(always)]
    pub fn with_step(from: [f32; 3], step: DVec3, radius: f32, two_sided: bool) -> Self {
        Self { step: step.to_array().into(), ..Self::new(from, from, radius, two_sided) }
    }

    /// The same path, which also hits the backs of faces if `two_sided` is set.
    #[inline(always)]
    #[must_use]
    pub fn two_sided_if(self, two_sided: bool) -> Self {
        Self { two_sided: self.two_sided | two_sided, ..self }
    }

    /// From the start to the end.
    #[inline(always)]
    pub fn step(&self) -> DVec3 {
        DVec3::from_array(self.step.into())
    }

    /// Where the centre is at `t`.
    #[inline(always)]
    pub fn at(&self, t: f64) -> DVec3 {
        DVec3::from_array((self.from + self.step * t).into())
    }

    /// The fraction at which the path first meets the triangle.
    #[inline(always)]
    pub fn first_hit(&self, triangle: &LocalTriangle<f64>) -> Option<f64> {
        let (above, rise) = self.above_and_rise(triangle);
        if self.radius >= triangle.slack {
            return self.sweep(triangle, above, rise);
        }
        // A sphere that is thin enough for the gap between two triangles is also stopped as a ray is.
        let swept = if self.radius > 0.0 { self.sweep(triangle, above, rise) } else { None };
        if swept.is_some() { swept } else { self.ray(triangle, rise) }
    }

    /// The fraction at which the centre crosses the triangle's plane.
    #[inline(always)]
    pub fn crossing(&self, triangle: &LocalTriangle<f64>) -> f64 {
        let (above, rise) = self.above_and_rise(triangle);
        // Adding zero turns -0 into 0.
        -above / rise + 0.0
    }

    /// For a hit at `t` on a prism that may be `two_sided`: the point touched, and the unit direction from there towards
    /// the centre. They are whole vectors, since a load that spanned two stores would wait for both.
    #[inline(always)]
    pub fn describe(&self, prism: &PackedPrism, two_sided: bool, t: f64) -> [Vec3A; 2] {
        if self.radius >= prism.slack().into() {
            return self.describe_sweep(prism, t);
        }
        let normal = Vec3::from(prism.normal()).as_dvec3();
        let is_from_behind = (self.two_sided | two_sided) & (self.step.dot(normal.to_array().into()) > 0.0);
        let normal = normal * std::hint::select_unpredictable(is_from_behind, -1.0, 1.0);
        [(self.at(t) - normal * self.radius).as_vec3a(), normal.as_vec3a()]
    }

    /// Out of line, so that a ray does not wait for the whole triangle to be converted.
    #[inline(never)]
    fn describe_sweep(&self, prism: &PackedPrism, t: f64) -> [Vec3A; 2] {
        let triangle = LocalTriangle::of(prism);
        let center = self.at(t);
        [triangle.nearest(center).as_vec3a(), triangle.separation(center).1.as_vec3a()]
    }

    /// The start's height over the plane, and how much it gains on the way.
    #[inline(always)]
    fn above_and_rise(&self, triangle: &LocalTriangle<f64>) -> (f64, f64) {
        ((self.from - triangle.origin).dot(triangle.normal), self.step.dot(triangle.normal))
    }

    /// A ray hits where it crosses the face, or else where it passes within the slack of an edge. Neighbours lie
    /// within each other's slack, so no ray slips between them.
    #[inline(always)]
    fn ray(&self, triangle: &LocalTriangle<f64>, rise: f64) -> Option<f64> {
        let crossing = self.crossing(triangle);
        let t = Real::min(Real::max(crossing, 0.0), 1.0);
        let point = triangle.point_to_local(self.from + self.step * t);
        // While it is within the slack of the plane, a shallow ray travels far along it.
        let drift = triangle.slack * (1.0 + 2.0 * self.step.l1_norm() / rise.abs());
        let faces_it = (rise < 0.0) | (self.two_sided & (rise > 0.0));
        if !(faces_it & (point.z.abs() <= triangle.slack) & triangle.is_nearly_over(point, drift)) {
            return None;
        }
        if triangle.is_over(point) & (t == crossing) { Some(t) } else { self.line(triangle).graze(triangle, t) }
    }

    #[inline(always)]
    fn line(&self, triangle: &LocalTriangle<f64>) -> Line {
        Line { start: triangle.point_to_local(self.from), step: triangle.direction_to_local(self.step) }
    }

    #[inline(always)]
    fn sweep(&self, triangle: &LocalTriangle<f64>, above: f64, rise: f64) -> Option<f64> {
        let (start, end) = if above < 0.0 { (-above, -above - rise) } else { (above, above + rise) };
        if (above < 0.0 && !self.two_sided) || Real::min(start, end) > self.radius {
            return None;
        }
        let mut line = self.line(triangle);
        if above < 0.0 {
            line.start.z = -line.start.z;
            line.step.z = -line.step.z;
        }
        let t = line.time_of_impact(triangle, self.radius)?;
        // A sphere at rest on a surface is in or above it by rounding alone. It is free until it sinks by more.
        let rounding = 2.0 * f64::from(f32::EPSILON) * self.at(0.0).abs().max(self.at(1.0).abs()).max_element();
        let allowance = (triangle.slack + rounding).min(self.radius / 16.0);
        let rests_at = |distance: f64| (distance - self.radius).abs() <= allowance;
        let is_resting = rests_at(line.start.z) || rests_at(triangle.offset_from(line.start).length());
        (!is_resting || line.time_of_impact(triangle, self.radius - allowance).is_some()).then_some(t)
    }
}
