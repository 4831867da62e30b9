//! A ray or a moving sphere against one triangle.
//!
//! This works in `f64`: a cast can start very far from what it hits, and few triangles are tried for each.

mod line;
mod sift;

use kcol_math::DVec3;
use line::Line;
pub use line::approach;
pub use sift::Outset;

use crate::{Frame, Real, V3};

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
        let wide = |[x, y, z]: [f32; 3]| V3 { x: f64::from(x), y: f64::from(y), z: f64::from(z) };
        Self { from: wide(from), step: wide(to) - wide(from), radius: radius.into(), two_sided }
    }

    /// Where the centre is at `t`.
    #[inline(always)]
    pub fn at(&self, t: f64) -> DVec3 {
        DVec3::from_array((self.from + self.step * t).into())
    }

    /// The fraction at which the path first meets the triangle.
    #[inline(always)]
    pub fn first_hit(&self, frame: &Frame<f64>) -> Option<f64> {
        let (above, rise) = ((self.from - frame.origin).dot(frame.normal), self.step.dot(frame.normal));
        if self.radius >= frame.slack {
            return self.sweep(frame, above, rise);
        }
        // A sphere that is thin enough for the gap between two triangles is also stopped as a ray is.
        let swept = if self.radius > 0.0 { self.sweep(frame, above, rise) } else { None };
        if swept.is_some() { swept } else { self.ray(frame, above, rise) }
    }

    /// For a hit at `t`: the point touched, and the unit direction from there towards the centre.
    #[inline]
    pub fn describe(&self, frame: &Frame<f64>, t: f64) -> (DVec3, DVec3) {
        let center = self.at(t);
        if self.radius >= frame.slack {
            return (frame.nearest(center), frame.separation(center).1);
        }
        let normal = DVec3::from_array(frame.normal.into());
        let is_from_behind = self.two_sided && self.step.dot(frame.normal) > 0.0;
        let normal = if is_from_behind { -normal } else { normal };
        (center - normal * self.radius, normal)
    }

    /// A ray hits where it crosses the face, or else where it passes within the slack of an edge. Neighbours lie
    /// within each other's slack, so no ray slips between them.
    #[inline(always)]
    fn ray(&self, frame: &Frame<f64>, above: f64, rise: f64) -> Option<f64> {
        // Adding zero turns -0 into 0.
        let crossing = -above / rise + 0.0;
        let t = crossing.at_least(0.0).at_most(1.0);
        let point = frame.point_in(self.from + self.step * t);
        // While it is within the slack of the plane, a shallow ray travels far along it.
        let drift = frame.slack * (1.0 + 2.0 * self.step.taxicab() / rise.abs());
        let faces_it = (rise < 0.0) | (self.two_sided & (rise > 0.0));
        if !(faces_it & (point.z.abs() <= frame.slack) & frame.is_nearly_over(point, drift)) {
            return None;
        }
        if frame.is_over(point) & (t == crossing) { Some(t) } else { self.line(frame).graze(frame, t) }
    }

    #[inline(always)]
    fn line(&self, frame: &Frame<f64>) -> Line {
        Line { start: frame.point_in(self.from), step: frame.direction_in(self.step) }
    }

    #[inline(always)]
    fn sweep(&self, frame: &Frame<f64>, above: f64, rise: f64) -> Option<f64> {
        let (start, end) = if above < 0.0 { (-above, -above - rise) } else { (above, above + rise) };
        if (above < 0.0 && !self.two_sided) || start.at_most(end) > self.radius {
            return None;
        }
        let mut line = self.line(frame);
        if above < 0.0 {
            (line.start.z, line.step.z) = (-line.start.z, -line.step.z);
        }
        let t = line.first_touch(frame, self.radius)?;
        // A sphere at rest on a surface is in or above it by rounding alone. It is free until it sinks by more.
        let rounding = 2.0 * f64::from(f32::EPSILON) * self.at(0.0).abs().max(self.at(1.0).abs()).max_element();
        let allowance = (frame.slack + rounding).min(self.radius / 16.0);
        let rests_at = |distance: f64| (distance - self.radius).abs() <= allowance;
        let is_resting = rests_at(line.start.z) || rests_at(frame.away(line.start).length());
        (!is_resting || line.first_touch(frame, self.radius - allowance).is_some()).then_some(t)
    }
}
